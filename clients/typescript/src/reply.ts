import { CommandLists, type Run } from "./commands.js";
import {
  AgentField,
  AgentsField,
  AwaitedField,
  CommandsField,
  ErrorField,
  ExportedField,
  OpenedField,
  ReplyField,
  TickErrorField,
} from "./fields.js";
import type { AgentSummary, Command, Notice } from "./types.js";
import { readMap, readValue } from "./values.js";
import { Reader, type Whole } from "./wire.js";

/** The ops of Reply that a world acts on, by field. */
const OPS = {
  [ReplyField.welcome]: "welcome",
  [ReplyField.opened]: "opened",
  [ReplyField.commands]: "commands",
  [ReplyField.agents]: "agents",
  [ReplyField.exported]: "exported",
  [ReplyField.closed]: "closed",
  [ReplyField.error]: "error",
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
  hasBulkForms = false;
  readonly runs: Run[] = [];
  readonly errors: Notice[] = [];
  errorsLeftOut = 0;

  readonly agents: AgentSummary[] = [];
  readonly brains: (string | null)[] = [];

  readonly refusal: Notice = { code: "", message: "" };
  address = "";

  addPart(frame: Buffer): void {
    this.more = false;
    for (const reader = new Reader(frame); reader.next();) {
      if (reader.field === ReplyField.ref) this.ref = Number(readValue(reader.message()));
      else if (reader.field === ReplyField.more) this.more = reader.whole !== 0;
      else if (reader.field in OPS) this.#readOp(reader);
    }
  }

  #readOp(reader: Reader): void {
    const op = (this.op = OPS[reader.field as keyof typeof OPS]);
    const body = reader.message();
    if (op === "commands") return this.#readCommands(body);
    while (body.next()) {
      const { field } = body;
      if (op === "opened" && field === OpenedField.tick) this.tick = Number(body.whole);
      if (op === "opened" && field === OpenedField.time) this.time = body.double();
      if (op === "opened" && field === OpenedField.epoch) this.epoch = body.whole;
      if (op === "opened" && field === OpenedField.bulkForms) this.hasBulkForms = body.whole !== 0;
      if (op === "agents" && field === AgentsField.agents) this.agents.push(readSummary(body.message()));
      if (op === "exported" && field === ExportedField.brains) this.brains.push(body.text() || null);
      if (op === "error" && field === ErrorField.code) this.refusal.code = body.text();
      if (op === "error" && field === ErrorField.message) this.refusal.message = body.text();
      if (op === "error" && field === ErrorField.address) this.address = body.text();
    }
  }

  #readCommands(reader: Reader): void {
    const lists = new CommandLists();
    while (reader.next()) {
      const { field } = reader;
      if (field === CommandsField.argumentValues) lists.values.push(readValue(reader.message()));
      else if (field === CommandsField.tick) this.tick = Number(reader.whole);
      else if (field === CommandsField.version) this.version = reader.text();
      else if (field === CommandsField.durable) this.durable = Number(reader.whole);
      else if (field === CommandsField.errorsLeftOut) this.errorsLeftOut = Number(reader.whole);
      else if (field === CommandsField.names) lists.names.push(reader.text());
      else if (field === CommandsField.errors) this.errors.push(readTickError(reader.message()));
      else if (field === CommandsField.agents) reader.appendWholes(lists.agents);
      else if (field === CommandsField.actions) reader.appendWholes(lists.actions);
      else if (field === CommandsField.ids) reader.appendWholes(lists.ids);
      else if (field === CommandsField.argumentCounts) reader.appendWholes(lists.counts);
      else if (field === CommandsField.argumentKeys) reader.appendWholes(lists.keys);
      else if (field === CommandsField.tables) lists.tables.push(reader.message());
      else if (field === CommandsField.runs) reader.appendWholes(lists.runs);
    }
    lists.appendListed(this.runs);
    lists.appendTables(this.runs);
  }
}

function readTickError(reader: Reader): Notice {
  const notice: Notice = { code: "", message: "" };
  while (reader.next()) {
    if (reader.field === TickErrorField.code) notice.code = reader.text();
    if (reader.field === TickErrorField.message) notice.message = reader.text();
    if (reader.field === TickErrorField.agent) notice.agent = BigInt(reader.whole);
  }
  return notice;
}

function readSummary(reader: Reader): AgentSummary {
  const summary: AgentSummary = { agent: 0n, tree: "", awaiting: [] };
  while (reader.next()) {
    if (reader.field === AgentField.agent) summary.agent = BigInt(reader.whole);
    if (reader.field === AgentField.tree) summary.tree = reader.text();
    if (reader.field === AgentField.awaiting) summary.awaiting.push(readAwaited(reader.message()));
  }
  for (const command of summary.awaiting) command.agent = summary.agent;
  return summary;
}

function readAwaited(reader: Reader): Command {
  const command: Command = { agent: 0n, action: "", args: {}, id: undefined };
  while (reader.next()) {
    if (reader.field === AwaitedField.id) command.id = BigInt(reader.whole);
    if (reader.field === AwaitedField.action) command.action = reader.text();
    if (reader.field === AwaitedField.args) command.args = readMap(reader.message());
  }
  return command;
}
