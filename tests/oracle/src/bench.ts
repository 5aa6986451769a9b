// Plays a recording from `bench --record FILE` on npm behavior3, and prints its time as JSON. It fails unless
// it sends the same number of each command as brainyard did.

import { deepStrictEqual } from "node:assert";
import { readFileSync } from "node:fs";

import { Tree } from "behavior3";

import { GameContext } from "./behavior3_context";
import type { NestedNode } from "./behavior3_context";
import { Cooldown, Creature, Guard, QueuedEvent } from "./bench_nodes";
import type { Brain } from "./bench_nodes";
import { compileTask, leafFor, raidTasks } from "./bench_tasks";
import type { Entity } from "./bench_tasks";
import type { Command, Result, Vars } from "./mailbox";

interface Block {
  ids: number[];
  vars: Record<string, unknown[]>;
}

/** Agents are numbered from 0. */
interface Tick {
  time: number;
  spawn: { agent: number; tree: string; vars: Vars }[];
  entities: Block[];
  columns: Block[];
  results: (Result & { agent: number })[];
  events: { agent: number; name: string; data: unknown }[];
}

interface Recording {
  trees: Record<string, string>;
  tasks: Record<string, string>;
  ticks: Tick[];
  warmUpTicks: number;
  counts: Record<string, number>;
}

/** Puts subtrees in place and numbers the nodes afresh, as the editor's build step does. */
function builtTree(files: Recording["trees"], path: string): NestedNode {
  let lastId = 0;
  const rootOf = (file: string) => build((JSON.parse(files[file] as string) as { root: NestedNode }).root);
  const build = (node: NestedNode): NestedNode =>
    node.name === "Subtree"
      ? rootOf(node.args?.path as string)
      : { ...node, id: ++lastId, children: node.children?.map(build) };
  return rootOf(path);
}

class Game {
  readonly brains: Brain[] = [];
  private readonly context = new GameContext();
  private readonly entities = new Map<number, Entity>();

  constructor({ trees, tasks }: Recording) {
    const { context } = this;
    context.registerNode(Guard);
    context.registerNode(Cooldown);
    context.registerNode(QueuedEvent);
    for (const [name, task] of Object.entries(raidTasks(this.entities)))
      context.registerNode(leafFor(name, task));
    for (const [name, body] of Object.entries(tasks)) context.registerNode(leafFor(name, compileTask(body)));
    for (const path of Object.keys(trees))
      context.addTree(path.replace(/\.json$/, ""), { root: builtTree(trees, path) });
  }

  tick(tick: Tick): Command[] {
    this.apply(tick);
    const commands: Command[] = [];
    for (const brain of this.brains) {
      brain.tick();
      for (const command of brain.owner.commands) commands.push(command);
      brain.owner.commands.length = 0;
    }
    return commands;
  }

  private apply({ time, spawn, entities, columns, results, events }: Tick): void {
    const brainOf = (agent: number) => this.brains[agent] as Brain;
    this.context.advanceTo(time);
    for (const { agent, tree, vars } of spawn) {
      this.brains[agent] = new Tree(this.context, new Creature(), tree);
      for (const [key, value] of Object.entries(vars)) brainOf(agent).blackboard.set(key, value);
    }
    for (const { ids, vars } of entities) {
      ids.forEach((id, row) =>
        this.entities.set(id, { hp: vars.hp?.[row], place: vars.place?.[row] } as Entity),
      );
    }
    for (const { ids, vars } of columns) {
      const keyed = Object.entries(vars);
      ids.forEach((agent, row) => {
        const { blackboard } = brainOf(agent);
        for (const [key, values] of keyed) blackboard.set(key, values[row]);
      });
    }
    for (const result of results) brainOf(result.agent).owner.deliver(result);
    for (const event of events) brainOf(event.agent).owner.events.push(event);
  }
}

function cpuNanoseconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) * 1000;
}

function play(recording: Recording): void {
  const game = new Game(recording);
  const counts: Recording["counts"] = {};
  let nanoseconds = 0;
  let agentTicks = 0;
  recording.ticks.forEach((tick, index) => {
    const start = cpuNanoseconds();
    const commands = game.tick(tick);
    if (index >= recording.warmUpTicks) {
      nanoseconds += cpuNanoseconds() - start;
      agentTicks += game.brains.length;
    }
    for (const { action } of commands) counts[action] = (counts[action] ?? 0) + 1;
  });
  deepStrictEqual(counts, recording.counts);
  console.log(JSON.stringify({ peer_ns: nanoseconds / agentTicks }));
}

const [, , file] = process.argv;
if (!file) throw new Error("name a recording from `bench --record FILE`");
play(JSON.parse(readFileSync(file, "utf8")) as Recording);
