// One agent's life on a peer runtime, recorded so that brainyard can be put through the same.

import type { Command, Mailbox, Result, Vars } from "./mailbox";
import type { Random } from "./random";

export interface GameEvent {
  name: string;
  data: number;
}

export interface Changes {
  vars: Vars;
  results: Result[];
  events: GameEvent[];
}

export interface Peer {
  readonly mailbox: Mailbox;
  tick(seconds: number, changes: Changes): void;
  blackboard(): Vars;
}

/** What a generator makes from one seed. */
export interface Subject {
  file: object;
  kinds: Set<string>;
  events: string[];
  perceive(tick: number): Vars;
}

export interface Scenario {
  seed: number;
  file: object;
  changes: Changes[];
  /** A line for each tick, then the blackboard. */
  trace: string[];
}

/** Uneven steps, all exact in binary, so that every runtime's clock agrees. */
export const TICK_TIMES = Array.from({ length: 30 }, (_, tick) => 0.5 * tick + (tick % 3 === 0 ? 0.25 : 0));

/** JSON with sorted keys. Numbers keep 12 digits, since V8's sin and libm's can differ in the last bit. */
export function canonical(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) => {
    if (typeof part === "number") return Number(part.toPrecision(12));
    if (typeof part !== "object" || part === null || Array.isArray(part)) return part;
    return Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)));
  });
}

export function traceLine(commands: Command[], faults: number): string {
  const words = commands.map(
    ({ action, id, args }) => action + (id ? `#${id}` : "") + (args ? canonical(args) : ""),
  );
  return [...words, ...Array<string>(faults).fill("!fault")].join(" ");
}

/** The game answers each awaited command sooner or later, even one whose node has been dropped. */
export function record(seed: number, subject: Subject, peer: Peer, random: Random): Scenario {
  const scenario: Scenario = { seed, file: subject.file, changes: [], trace: [] };
  const unanswered = new Set<number>();
  TICK_TIMES.forEach((seconds, tick) => {
    const results: Result[] = [];
    for (const id of unanswered) {
      if (!random.percent(55)) continue;
      unanswered.delete(id);
      const status = random.percent(65) ? "success" : "failure";
      results.push({ id, status, values: random.list(0, 2, () => random.below(10)) });
    }
    const names = subject.events.length > 0 ? random.list(0, 2, () => random.pick(subject.events)) : [];
    const events = names.map((name) => ({ name, data: random.below(10) }));
    const changes = { vars: subject.perceive(tick), results, events };
    scenario.changes.push(changes);

    peer.tick(seconds, structuredClone(changes));
    const commands = peer.mailbox.commands.splice(0);
    for (const { id } of commands) if (id) unanswered.add(id);
    scenario.trace.push(traceLine(commands, peer.mailbox.faults));
    peer.mailbox.faults = 0;
  });
  scenario.trace.push(canonical(peer.blackboard()));
  return scenario;
}
