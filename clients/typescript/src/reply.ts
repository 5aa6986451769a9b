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
import type { AgentSummary, Notice } from "./types.js";
import { readMap, readValue } from "./values.js";
import { Reader, type Whole } from "./wire.js";

/** One reply, joined from its parts. */
export class Reply {
  /** Its field of Reply. */
  op = 0;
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

  refusal: Notice = { code: "", message: "" };
  address = "";

  addPart(frame: Buffer): void {
    this.more = false;
    for (const reader = new Reader(frame); reader.next();) {
      if (reader.field === ReplyField.ref) this.ref = Number(readValue(reader.message()));
      else if (reader.field === ReplyField.more) this.more = reader.whole !== 0;
      else if (reader.field >= ReplyField.welcome && reader.field <= ReplyField.error) this.#readOp(reader);
    }
  }

  #readOp(body: Reader): void {
    this.op = body.field;
    if (this.op === ReplyField.commands) {
      this.#readCommands(body.message());
    } else if (this.op === ReplyField.opened) {
      this.tick = Number(body.last(OpenedField.tick).whole);
      this.time = body.all(OpenedField.time).at(-1)?.double() ?? 0;
      this.epoch = body.last(OpenedField.epoch).whole;
      this.hasBulkForms = body.last(OpenedField.bulkForms).whole !== 0;
    } else if (this.op === ReplyField.error) {
      this.refusal = {
        code: body.last(ErrorField.code).text(),
        message: body.last(ErrorField.message).text(),
      };
      this.address = body.last(ErrorField.address).text();
    } else if (this.op === ReplyField.agents) {
      for (const agent of body.all(AgentsField.agents)) this.agents.push(readSummary(agent));
    } else if (this.op === ReplyField.exported) {
      for (const brain of body.all(ExportedField.brains)) this.brains.push(brain.text() || null);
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

function readSummary(body: Reader): AgentSummary {
  const agent = BigInt(body.last(AgentField.agent).whole);
  const awaiting = body.all(AgentField.awaiting).map((awaited) => ({
    agent,
    action: awaited.last(AwaitedField.action).text(),
    args: readMap(awaited.last(AwaitedField.args).message()),
    id: BigInt(awaited.last(AwaitedField.id).whole),
  }));
  return { agent, tree: body.last(AgentField.tree).text(), awaiting };
}
