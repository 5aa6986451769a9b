// A reply's commands, kept as tables in whichever form the server sent them.
import { copyIds } from "./columns.js";
import { ColumnField, CommandTableField } from "./fields.js";
import type { Command, Value } from "./types.js";
import { put, readValue } from "./values.js";
import { malformed, type Reader, shrink, type Whole } from "./wire.js";

export const AXES = ["x", "y", "z"];

/** A column of a CommandTable. It has one of `numbers`, `ids` and `values`. */
export class Argument {
  width = 0;
  xyz = false;
  numbers: Float64Array | undefined;
  ids: BigUint64Array | undefined;
  values: Value[] = [];
  areTexts = false;

  constructor(public key = "") {}

  value(row: number): Value {
    if (this.ids) return shrink(this.ids[row] ?? 0n);
    if (!this.numbers) return this.values[row] ?? null;
    if (this.width === 0) return fromNumber(this.numbers[row] ?? 0);
    const list: Value[] = [];
    for (let at = 0; at < this.width; at++) list.push(fromNumber(this.numbers[row * this.width + at] ?? 0));
    return this.xyz ? Object.fromEntries(list.map((item, axis) => [AXES[axis], item])) : list;
  }
}

/** Commands with one action and the same argument names. With no action, cancellations. */
export class CommandTable {
  action: string | undefined;
  agents: BigUint64Array = new BigUint64Array();
  ids: BigUint64Array | undefined;
  args: Argument[] = [];
  /** The arguments as Batch's methods have given them. */
  readonly views = new Map<string, unknown>();

  find(key: string): Argument | undefined {
    return this.args.find((argument) => argument.key === key);
  }

  command(row: number): Command {
    const args = {};
    for (const argument of this.args) put(args, argument.key, argument.value(row));
    return {
      agent: this.agents[row] ?? 0n,
      action: this.action ?? "",
      args,
      id: this.ids?.[row] || undefined,
    };
  }
}

/** Rows of a table that are next in the reply's order. */
export interface Run {
  table: CommandTable;
  from: number;
  to: number;
}

/** The lists of a Commands message. */
export class CommandLists {
  readonly names: string[] = [];
  readonly agents: Whole[] = [];
  readonly actions: Whole[] = [];
  readonly ids: Whole[] = [];
  readonly counts: Whole[] = [];
  readonly keys: Whole[] = [];
  readonly values: Value[] = [];
  readonly tables: Reader[] = [];
  readonly runs: Whole[] = [];

  /** Reads the bulk form. */
  appendTables(runs: Run[]): void {
    const taken = this.tables.map((reader) => ({ table: this.#readTable(reader), to: 0 }));
    for (let at = 0; at < this.runs.length; at += 2) {
      const last = taken[Number(this.runs[at])] ?? malformed();
      const from = last.to;
      last.to += Number(this.runs[at + 1] ?? malformed());
      if (last.to > last.table.agents.length) malformed();
      if (last.to > from) runs.push({ table: last.table, from, to: last.to });
    }
  }

  /** Sorts the commands of a server without the bulk form into tables. */
  appendListed(runs: Run[]): void {
    const tables: { table: CommandTable; agents: Whole[]; ids: Whole[] }[] = [];
    const latest = new Map<Whole, (typeof tables)[number]>(); // For each action.
    let argument = 0;
    this.agents.forEach((agent, at) => {
      const [action, id] = [this.actions[at] ?? malformed(), this.ids[at] ?? 0];
      const keys = this.keys.slice(argument, argument + Number(this.counts[at] ?? 0)).map(this.#name);
      let rows = latest.get(action);
      const hasKeys = rows?.table.args.every(({ key }, place) => key === keys[place]);
      if (!rows || !hasKeys || rows.table.args.length !== keys.length || !rows.ids[0] !== !id) {
        tables.push((rows = { table: new CommandTable(), agents: [], ids: [] }));
        rows.table.action = action === 0 ? undefined : this.#name(action);
        rows.table.args = keys.map((key) => new Argument(key));
        latest.set(action, rows);
      }
      for (const { values } of rows.table.args) values.push(this.values[argument++] ?? null);
      rows.ids.push(id);
      const [to, last] = [rows.agents.push(agent), runs.at(-1)];
      if (last?.table === rows.table) last.to = to;
      else runs.push({ table: rows.table, from: to - 1, to });
    });
    for (const { table, agents, ids } of tables) {
      table.agents = copyIds(agents);
      if (ids[0]) table.ids = copyIds(ids);
    }
  }

  readonly #name = (index: Whole): string => this.names[Number(index)] ?? malformed();

  #readTable(reader: Reader): CommandTable {
    const table = new CommandTable();
    const ids: Whole[] = [];
    while (reader.next()) {
      const { field } = reader;
      if (field === CommandTableField.action && reader.whole) table.action = this.#name(reader.whole);
      else if (field === CommandTableField.agents) table.agents = new BigUint64Array(reader.copy());
      else if (field === CommandTableField.ids) reader.appendWholes(ids);
      else if (field === CommandTableField.arguments)
        table.args.push(readArgument(reader.message(), this.names));
    }
    const rows = table.agents.length;
    if (ids.length > 0) table.ids = ids.length === rows ? copyIds(ids) : malformed();
    for (const { numbers, ids, values, width } of table.args)
      if ((ids ?? numbers ?? values).length !== rows * (width || 1)) malformed();
    return table;
  }
}

export function readArgument(reader: Reader, names: string[]): Argument {
  const argument = new Argument(names[0]);
  const texts: string[] = [];
  const indexes: Whole[] = [];
  const flags: Whole[] = [];
  while (reader.next()) {
    const { field } = reader;
    if (field === ColumnField.values) argument.values.push(readValue(reader.message()));
    else if (field === ColumnField.key) argument.key = names[Number(reader.whole)] ?? malformed();
    else if (field === ColumnField.width) argument.width = Number(reader.whole);
    else if (field === ColumnField.xyz) argument.xyz = reader.whole !== 0;
    else if (field === ColumnField.numbers) argument.numbers = new Float64Array(reader.copy());
    else if (field === ColumnField.floats)
      argument.numbers = new Float64Array(new Float32Array(reader.copy()));
    else if (field === ColumnField.fixedIds) argument.ids = new BigUint64Array(reader.copy());
    else if (field === ColumnField.booleans) reader.appendWholes(flags);
    else if (field === ColumnField.textIndexes) reader.appendWholes(indexes);
    else if (field === ColumnField.texts) texts.push(reader.text());
  }
  argument.areTexts = indexes.length > 0;
  if (flags.length > 0) argument.values = flags.map((flag) => flag !== 0);
  if (argument.areTexts) argument.values = indexes.map((index) => texts[Number(index)] ?? malformed());
  return argument;
}

/** 2^53 is the one integer that comes as a double and is not safe as a number. */
function fromNumber(number: number): Value {
  return Math.abs(number) === 2 ** 53 ? BigInt(number) : number;
}
