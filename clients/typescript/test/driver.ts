// Drives the TypeScript client for the scenario suite. clients/scenarios/README.md has the protocol.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

import {
  type Batch,
  Column,
  type Columns,
  type Command,
  type Id,
  type Input,
  type Options,
  type Value,
  World,
  type WorldError,
} from "brainyard";

import { hunt } from "./hunt.js";

let world: World;
let words: string[] = [];

const next = () => words.shift() ?? "";
const id = () => BigInt(next());
const optional = (word: string) => (word === "-" ? undefined : word);
const print = (...parts: unknown[]) => void process.stdout.write(parts.join(" ") + "\n");

function value(): Value {
  const word = next();
  const rest = word.slice(1);
  const several = <Item>(read: () => Item) => Array.from({ length: Number(rest) }, read);
  if (word[0] === "i") return Number.isSafeInteger(Number(rest)) ? Number(rest) : BigInt(rest);
  if (word[0] === "d") return Number(rest.replace("inf", "Infinity"));
  if (word[0] === "s") return Buffer.from(rest, "hex").toString();
  if (word[0] === "l") return several(value);
  if (word[0] === "m") return Object.fromEntries(several(() => [value(), value()]));
  return word === "n" ? null : word === "t";
}

function show(item: Input): string {
  if (item === null || item === undefined) return "n";
  if (typeof item === "boolean") return item ? "t" : "f";
  if (typeof item === "bigint" || Number.isSafeInteger(item)) return `i${item}`;
  if (typeof item === "number") return `d${item}`;
  if (typeof item === "string") return "s" + Buffer.from(item).toString("hex");
  if (Array.isArray(item)) return [`l${item.length}`, ...item.map(show)].join(" ");
  return [`m${Object.keys(item).length}`, ...Object.entries(item).flat().map(show)].join(" ");
}

const SETTINGS: Record<string, (text: string) => Options> = {
  addresses: (addresses) => ({ addresses }),
  resume: () => ({ resume: true }),
  seed: (text) => ({ seed: BigInt(text) }),
  token: (token) => ({ token }),
  ca: (path) => ({ tls: { ca: readFileSync(path, "utf8") } }),
  timeout: (text) => ({ timeoutMs: Number(text) * 1000 }),
  max_in_flight: (text) => ({ maxInFlight: Number(text) }),
  buffer_bytes: (text) => ({ bufferBytes: Number(text) }),
  max_events: (text) => ({ maxEvents: Number(text) }),
};

function open(): void {
  const name = next();
  const options = words.map((word) => word.split("=")).map(([key = "", text = ""]) => SETTINGS[key]?.(text));
  const printCommand = (kind: string, one: Command) =>
    print(kind, one.agent, one.action, one.id ?? 0, show(one.args));
  world?.close();
  world = new World(name, Object.assign({}, ...options));
  world.onCommand = (command) => printCommand("command", command);
  world.onCancel = (cancel) => print("cancel", cancel.agent, cancel.id);
  world.onNotice = ({ code, agent, message }) =>
    print("notice", code, agent ?? "-", message.replaceAll("\n", " "));
  world.on("vanish", (command) => {
    printCommand("handled", command);
    world.despawn(command.agent);
  });
}

function printLater<Answer>(asked: Promise<Answer>, describe: (answer: Answer) => string): void {
  asked.then(describe, (error: WorldError) => `failed ${error.code}`).then(print);
}

const ids = () => value() as Id[];
const numbers = () => value() as number[];
const flags = () => value() as boolean[];

function column(): Column {
  const kind = next();
  if (kind === "numbers") return Column.numbers(numbers());
  if (kind === "floats") return Column.numbers(Float32Array.from(numbers()));
  if (kind === "points") return Column.points(Number(next()), Float32Array.from(numbers()));
  if (kind === "point_maps") return Column.pointMaps(Number(next()), numbers());
  if (kind === "ids") return Column.ids(ids());
  if (kind === "bools") return Column.bools(flags());
  if (kind === "texts") return Column.texts(value() as string[], numbers());
  const unset = flags();
  return column().unset(unset);
}

function untilEnd<Item>(read: () => Item): Item[] {
  const items = [];
  while (words.length > 0) items.push(read());
  return items;
}

const columns = (): Columns => Object.fromEntries(untilEnd(() => [next(), column()]));

function printBatch(batch: Batch, asked: string[][]): void {
  const args = asked.map(([kind = "", key = ""]) =>
    kind.startsWith("points") ? batch.points(key, Number(kind.at(-1))) : batch[kind as "values"](key),
  );
  print(
    "batch",
    batch.action,
    show([batch.agents, batch.commandIds ?? [], ...args].map((list) => [...list])),
  );
}

const VERBS: Record<string, () => unknown> = {
  open,
  spawn: () =>
    world.spawn(id(), next(), {
      group: optional(next()),
      every: Number(next()),
      vars: value() as Record<string, Value>,
    }),
  import: () => world.import(id(), value() as string),
  despawn: () => world.despawn(id()),
  forget: () => world.forget(id()),
  control: () => world.control(id(), { [next()]: value() }),
  set: () => world.set(id(), next(), value()),
  overwrite: () => world.overwrite(id(), next(), value()),
  shared: () => world.setShared(next(), value()),
  entity: () => world.setEntity(id(), next(), value()),
  result: () => world.result(id(), id(), value() as boolean, value() as Value[]),
  emit: () => {
    const [agent, group] = [optional(next()), optional(next())];
    return show(world.emit(next(), value(), { agent: agent ? BigInt(agent) : undefined, group }));
  },
  tick: () => show(world.tick(Number(next()))),
  ignore: () => void (world.onCommand = undefined),
  poll: () => world.poll(),
  step: () => world.step(Number(next())),
  export: () => printLater(world.export(words.map(BigInt)), (brains) => `exported ${show(brains)}`),
  list: () =>
    printLater(world.list(), (agents) => {
      const rows = agents.map((one) => [
        one.agent,
        one.tree,
        one.awaiting.map((c) => [c.id, c.action, c.args]),
      ]);
      return `listed ${show(rows)}`;
    }),
  destroy: () => printLater(world.destroy(), () => "destroyed"),
  failure: () => world.failure?.code ?? "-",
  close: () => world.close(),
  set_many: () => world.setMany(ids(), columns()),
  set_entities: () => world.setEntities(ids(), columns()),
  emit_many: () => show(world.emitMany(next(), ids(), columns())),
  result_many: () => world.resultMany(ids(), ids(), flags(), untilEnd(column)),
  on_many: () => {
    const [action, asked] = [next(), untilEnd(() => [next(), next()])];
    world.onMany(action, (batch) => printBatch(batch, asked));
  },
  hunt: () => hunt(world, Number(next()), Number(next())),
};

for await (const line of createInterface({ input: process.stdin })) {
  words = line.split(" ");
  const obey = VERBS[next()];
  if (!obey) throw new Error(`unknown request: ${line}`);
  try {
    const answer = await obey();
    print(answer ? `ok ${answer}` : "ok");
  } catch (error) {
    print("refused", error);
  }
}
// The process must then end by itself, which shows that close leaves no timer or socket behind.
VERBS.close?.();
