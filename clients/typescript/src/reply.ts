import type { AgentSummary, Cancel, Command, Notice, Value } from "./types.js";
import { put, readMap, readValue } from "./values.js";
import { malformed, Reader, type Whole } from "./wire.js";

/** The ops of Reply that a world acts on, by field. */
const OPS = {
  3: "welcome",
  4: "opened",
  5: "commands",
  8: "agents",
  9: "exported",
  10: "closed",
  12: "error",
} as const;

/** One reply, joined from its parts. */
export class Reply {
  op: (typeof OPS)[keyof typeof OPS] | undefined;
  ref = 0;
  more = false;

  tick = 0;
  time = 0;
  epoch: Whole = 0;
  durable = 0;
  version = "";
  readonly orders: (Command | Cancel)[] = [];
  readonly errors: Notice[] = [];
  errorsLeftOut = 0;

  readonly agents: AgentSummary[] = [];
  readonly brains: (string | null)[] = [];

  readonly refusal: Notice = { code: "", message: "" };
  address = "";

  addPart(frame: Buffer): void {
    this.more = false;
    for (const reader = new Reader(frame); reader.next();) {
      if (reader.field === 1) this.ref = Number(readValue(reader.message()));
      else if (reader.field === 13) this.more = reader.whole !== 0;
      else if (reader.field in OPS) this.#readOp(reader);
    }
  }

  #readOp(reader: Reader): void {
    const op = (this.op = OPS[reader.field as keyof typeof OPS]);
    const body = reader.message();
    if (op === "commands") return this.#readCommands(body);
    while (body.next()) {
      const { field } = body;
      if (op === "opened" && field === 1) this.tick = Number(body.whole);
      if (op === "opened" && field === 2) this.time = body.double();
      if (op === "opened" && field === 5) this.epoch = body.whole;
      if (op === "agents" && field === 1) this.agents.push(readSummary(body.message()));
      if (op === "exported" && field === 2) this.brains.push(body.text() || null);
      if (op === "error" && field === 1) this.refusal.code = body.text();
      if (op === "error" && field === 2) this.refusal.message = body.text();
      if (op === "error" && field === 4) this.address = body.text();
    }
  }

  #readCommands(reader: Reader): void {
    const names: string[] = [];
    const values: Value[] = [];
    const columns: [Whole[], Whole[], Whole[], Whole[], Whole[]] = [[], [], [], [], []]; // Fields 7 to 11.
    while (reader.next()) {
      const { field } = reader;
      if (field === 12) values.push(readValue(reader.message()));
      else if (field === 1) this.tick = Number(reader.whole);
      else if (field === 3) this.version = reader.text();
      else if (field === 4) this.durable = Number(reader.whole);
      else if (field === 5) this.errorsLeftOut = Number(reader.whole);
      else if (field === 6) names.push(reader.text());
      else if (field === 13) this.errors.push(readTickError(reader.message()));
      else if (field >= 7 && field <= 11) reader.appendWholes(columns[field - 7] ?? []);
    }
    const [agents, actions, ids, counts, keys] = columns;
    const name = (index: Whole | undefined) => names[Number(index)] ?? malformed();
    let argument = 0;
    agents.forEach((whole, at) => {
      const agent = BigInt(whole);
      const id = ids[at] ?? 0;
      const args = {};
      for (const end = argument + Number(counts[at] ?? 0); argument < end; argument++) {
        put(args, name(keys[argument]), values[argument] ?? null);
      }
      if (actions[at] === 0) this.orders.push({ agent, id: BigInt(id) });
      else this.orders.push({ agent, action: name(actions[at]), args, id: id ? BigInt(id) : undefined });
    });
  }
}

function readTickError(reader: Reader): Notice {
  const notice: Notice = { code: "", message: "" };
  while (reader.next()) {
    if (reader.field === 1) notice.code = reader.text();
    if (reader.field === 2) notice.message = reader.text();
    if (reader.field === 3) notice.agent = BigInt(reader.whole);
  }
  return notice;
}

function readSummary(reader: Reader): AgentSummary {
  const summary: AgentSummary = { agent: 0n, tree: "", awaiting: [] };
  while (reader.next()) {
    if (reader.field === 1) summary.agent = BigInt(reader.whole);
    if (reader.field === 2) summary.tree = reader.text();
    if (reader.field === 3) summary.awaiting.push(readAwaited(reader.message()));
  }
  for (const command of summary.awaiting) command.agent = summary.agent;
  return summary;
}

function readAwaited(reader: Reader): Command {
  const command: Command = { agent: 0n, action: "", args: {}, id: undefined };
  while (reader.next()) {
    if (reader.field === 1) command.id = BigInt(reader.whole);
    if (reader.field === 2) command.action = reader.text();
    if (reader.field === 3) command.args = readMap(reader.message());
  }
  return command;
}
