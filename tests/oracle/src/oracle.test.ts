// brainyard against the home runtimes of its dialects. ORACLE_TREES and ORACLE_FIRST_SEED choose the trees.

import assert from "node:assert/strict";
import { mock, test } from "node:test";

import { replay } from "./brainyard";
import { ClassicPeer, classicKinds } from "./classic_peer";
import { ClassicSubject } from "./classic_trees";
import { NestedPeer, nestedKinds } from "./nested_peer";
import { NestedSubject } from "./nested_trees";
import { Random } from "./random";
import { record } from "./scenario";
import type { Peer, Scenario, Subject } from "./scenario";

const TREES = Number(process.env.ORACLE_TREES ?? 2000);
const FIRST_SEED = Number(process.env.ORACLE_FIRST_SEED ?? 1);
const TREES_IN_A_PROCESS = 500;

interface Dialect {
  peer: string;
  kinds: string[];
  make(random: Random): [Subject, Peer];
}

const DIALECTS: Record<string, Dialect> = {
  nested: {
    peer: "npm behavior3",
    kinds: nestedKinds(),
    make(random) {
      const subject = new NestedSubject(random);
      return [subject, new NestedPeer(subject.file)];
    },
  },
  classic: {
    peer: "behavior3js",
    kinds: classicKinds(),
    make(random) {
      const subject = new ClassicSubject(random);
      return [subject, new ClassicPeer(subject.file)];
    },
  },
};

function scenarios(dialect: Dialect, firstSeed: number, count: number): Scenario[] {
  return Array.from({ length: count }, (_, index) => {
    const random = new Random(firstSeed + index);
    return record(firstSeed + index, ...dialect.make(random), random);
  });
}

function firstDifference({ seed, file, changes, trace }: Scenario, ours: string[]): string | undefined {
  const at = trace.findIndex((line, index) => line !== ours[index]);
  if (at < 0) return undefined;
  const history = changes
    .slice(0, at + 1)
    .map((step, index) => `${index + 1}: ${JSON.stringify(step)} => ${trace[index]}`);
  const place = at < changes.length ? `tick ${at + 1}` : "the final blackboard";
  return [
    `seed ${seed}, ${place}`,
    `peer:      ${trace[at]}`,
    `brainyard: ${ours[at]}`,
    JSON.stringify(file),
    ...history,
  ].join("\n");
}

// behavior3's Log node prints there.
mock.method(console, "debug", () => undefined);

for (const [name, dialect] of Object.entries(DIALECTS)) {
  test(`the ${name} generator reaches every node of ${dialect.peer}`, () => {
    const subjects = Array.from({ length: 300 }, (_, seed) => dialect.make(new Random(seed))[0]);
    const missed = dialect.kinds.filter((kind) => !subjects.some(({ kinds }) => kinds.has(kind)));
    assert.ok(dialect.kinds.length > 10);
    assert.deepEqual(missed, []);
  });

  test(`random ${name} trees give the same traces as on ${dialect.peer}`, () => {
    const differences: string[] = [];
    for (let done = 0; done < TREES; done += TREES_IN_A_PROCESS) {
      const batch = scenarios(dialect, FIRST_SEED + done, Math.min(TREES_IN_A_PROCESS, TREES - done));
      const traces = replay(batch);
      differences.push(
        ...batch.flatMap((scenario) => firstDifference(scenario, traces.get(scenario.seed) ?? []) ?? []),
      );
    }
    const [shortest] = differences.sort((a, b) => a.length - b.length);
    if (shortest)
      assert.fail(`${differences.length} of ${TREES} trees differ; the shortest story is ${shortest}`);
  });
}
