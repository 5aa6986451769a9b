// Replays many scenarios through one `brainyard run` process.

import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

import type { Command, Vars } from "./mailbox";
import { TICK_TIMES, canonical, traceLine } from "./scenario";
import type { Scenario } from "./scenario";

/** Few enough that a reply's errors are never cut short. */
const AGENTS_IN_A_WORLD = 20;

interface Reply {
  op: string;
  ref?: number;
  commands?: (Command & { agent: number; cancel?: number })[];
  errors?: { agent: number }[];
  vars?: Vars;
}

/** An agent's id is its scenario's seed, and so is its tree's name. */
function requestsFor(world: string, scenarios: Scenario[]): object[] {
  const requests: object[] = [{ op: "open", world }];
  TICK_TIMES.forEach((time, index) => {
    const steps = scenarios.flatMap(({ seed, changes }) =>
      changes.slice(index, index + 1).map((step) => ({ seed, step })),
    );
    requests.push({
      op: "tick",
      world,
      tick: index + 1,
      time,
      spawn: index === 0 ? scenarios.map(({ seed }) => ({ agent: seed, tree: `tree${seed}` })) : [],
      set: steps.map(({ seed, step }) => ({ agent: seed, vars: step.vars })),
      results: steps.flatMap(({ seed, step }) => step.results.map((result) => ({ agent: seed, ...result }))),
      events: steps.flatMap(({ seed, step }) => step.events.map((event) => ({ agent: seed, ...event }))),
      ref: scenarios[0]?.seed,
    });
  });
  return [...requests, ...scenarios.map(({ seed }) => ({ op: "inspect", world, agent: seed, ref: seed }))];
}

function run(scenarios: Scenario[], requests: object[]): Reply[] {
  const binary = process.env.BRAINYARD;
  if (!binary) throw new Error("set BRAINYARD to the path of the brainyard binary");
  const folder = mkdtempSync(join(tmpdir(), "brainyard-oracle-"));
  try {
    mkdirSync(join(folder, "trees"));
    for (const { seed, file } of scenarios) {
      writeFileSync(join(folder, "trees", `tree${seed}.json`), JSON.stringify(file));
    }
    const done = spawnSync(resolve(binary), ["run", "--threads", "1"], {
      cwd: folder,
      input: requests.map((request) => JSON.stringify(request) + "\n").join(""),
      encoding: "utf8",
      maxBuffer: 1 << 30,
      timeout: 300_000,
    });
    if (done.status !== 0) {
      throw new Error(
        `brainyard run failed (${done.status ?? done.error ?? done.signal}): ${done.stderr?.slice(-3000)}`,
      );
    }
    return done.stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line) as Reply);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Each scenario's trace, by seed. Cancellations are left out: the peers drop a node without a word. */
export function replay(scenarios: Scenario[]): Map<number, string[]> {
  const worlds = new Map<number | undefined, Scenario[]>();
  for (let first = 0; first < scenarios.length; first += AGENTS_IN_A_WORLD) {
    worlds.set(scenarios[first]?.seed, scenarios.slice(first, first + AGENTS_IN_A_WORLD));
  }
  const requests = [...worlds].flatMap(([name, members]) => requestsFor(`world${name}`, members));

  const traces = new Map(scenarios.map(({ seed }) => [seed, [] as string[]]));
  for (const reply of run(scenarios, requests)) {
    if (reply.op === "error") throw new Error(`a request was refused: ${JSON.stringify(reply)}`);
    if (reply.op === "agent") traces.get(reply.ref ?? 0)?.push(canonical(reply.vars ?? {}));
    if (reply.op !== "commands") continue;
    for (const { seed } of worlds.get(reply.ref) ?? []) {
      const commands = reply.commands?.filter(({ agent, cancel }) => agent === seed && !cancel) ?? [];
      traces
        .get(seed)
        ?.push(traceLine(commands, reply.errors?.filter(({ agent }) => agent === seed).length ?? 0));
    }
  }
  return traces;
}
