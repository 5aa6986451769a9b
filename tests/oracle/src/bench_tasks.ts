// The benchmark's Lua leaves, written again for npm behavior3.

import { compileFunction } from "node:vm";

import { Node } from "behavior3";
import type { Blackboard, NodeContructor, NodeDef, Status } from "behavior3";

import type { Brain } from "./bench_nodes";
import type { Mailbox } from "./mailbox";

export interface Entity {
  hp: number;
  place: number;
}

interface Args {
  action: string;
  amount: number;
  below: number;
  key: string;
  power: number;
  slack: number;
}

/** True for success. `leaf` has the node's args, input and output. */
export type Task = (bb: Blackboard, game: Mailbox, leaf: Node & { args: Args }) => boolean;

export function leafFor(name: string, task: Task): NodeContructor<Node> {
  return class extends Node {
    declare readonly args: Args;

    static override get descriptor(): NodeDef {
      return { name, type: "Action", children: 0, desc: name };
    }

    override onTick(brain: Brain): Status {
      return task(brain.blackboard, brain.owner, this) ? "success" : "failure";
    }
  };
}

/** One of the zoo's generated tasks. */
export function compileTask(body: string): Task {
  return compileFunction(body, ["bb", "game"]) as Task;
}

/** The same as tests/bench/engine/raid.lua. */
export function raidTasks(entities: Map<number, Entity>): Record<string, Task> {
  const entity = (id: unknown) => entities.get(id as number) as Entity;
  const read = (bb: Blackboard, key: string) => bb.get(key) as number;
  return {
    PickTarget(bb, _, { input, output }) {
      const place = read(bb, "place");
      let least = Infinity;
      for (const id of input[0] as number[]) {
        const candidate = entity(id);
        const cost = candidate.hp + 2 * Math.abs(candidate.place - place);
        if (cost < least) {
          least = cost;
          output[0] = id;
        }
      }
      return true;
    },
    PickWounded(_, __, { args, input, output }) {
      output[0] = (input[0] as number[]).find((id) => entity(id).hp < args.below);
      return output[0] !== undefined;
    },
    TargetWeak: (_, __, { args, input }) => entity(input[0]).hp < args.below,
    InRange: (bb, _, { args }) => read(bb, "dist") <= read(bb, "range") + args.slack,
    Outnumbered: (bb) => read(bb, "enemies") > read(bb, "allies") + read(bb, "courage"),
    Spend(bb, _, { args }) {
      const left = read(bb, args.key) - args.amount;
      if (left < 0) return false;
      bb.set(args.key, left);
      return true;
    },
    Strike(bb, game, { args, input }) {
      game.send(args.action, { target: input[0], power: args.power * read(bb, "level") + read(bb, "combo") });
      return true;
    },
    Steer(bb, _, { output }) {
      output[0] = Math.max(-10, Math.min(10, read(bb, "home") - read(bb, "place")));
      return true;
    },
  };
}
