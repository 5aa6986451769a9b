// Rewrites a tick for a server without the bulk forms. Ticks are kept in those forms, since the server that
// gets one again may not be the one that got it first.
import { readArgument } from "./commands.js";
import {
  BlockField,
  ChangesField,
  ColumnField,
  EventBlockField,
  EventField,
  ResultBlockField,
  ResultField,
} from "./fields.js";
import type { Value } from "./types.js";
import { toCell, writeCell } from "./values.js";
import { Reader, type Whole, Writer } from "./wire.js";

const BULK_FIELDS: number[] = [
  ColumnField.fixedIds,
  ColumnField.textIndexes,
  ColumnField.unset,
  ColumnField.xyz,
];

/** Takes a Changes message of ours. */
export function withoutBulkForms(changes: Buffer): Buffer {
  const out = new Writer();
  const names: string[] = [];
  for (const reader = new Reader(changes); reader.next();) {
    const { field } = reader;
    if (field === ChangesField.names) names.push(reader.text());
    if (field === ChangesField.columns || field === ChangesField.entities)
      out.message(field, () => writeBlock(out, reader.message(), names));
    else if (field === ChangesField.eventBlocks) writeEvents(out, reader.message(), names);
    else if (field === ChangesField.resultBlocks) writeResults(out, reader.message(), names);
    else out.bytes(field, reader.content());
  }
  return out.view();
}

/** Takes a reader that is at a Column. */
function readRows(at: Reader, rows: number, names: string[]): { key: string; values: Value[] } {
  const argument = readArgument(at.message(), names);
  const values = Array.from({ length: rows }, (_, row) => argument.value(row));
  const unset: Whole[] = [];
  for (const column = at.message(); column.next();)
    if (column.field === ColumnField.unset) column.appendWholes(unset);
  for (const row of unset) values[Number(row)] = null;
  return { key: argument.key, values };
}

function hasBulkField(column: Reader): boolean {
  while (column.next()) if (BULK_FIELDS.includes(column.field)) return true;
  return false;
}

function writeBlock(out: Writer, block: Reader, names: string[]): void {
  let rows = 0;
  while (block.next()) {
    if (block.field === BlockField.fixedIds) {
      rows = block.content().length / 8;
      out.message(BlockField.ids, () => out.varints(block.content()));
    } else if (rows > 0 && hasBulkField(block.message())) {
      const { key, values } = readRows(block, rows, names);
      out.message(BlockField.vars, () => {
        out.uint(ColumnField.key, names.indexOf(key));
        for (const value of values) writeCell(out, ColumnField.values, toCell(value));
      });
    } else {
      out.bytes(block.field, block.content());
    }
  }
}

function writeEvents(out: Writer, block: Reader, names: string[]): void {
  let name: Whole = 0;
  let agents = new BigUint64Array();
  const columns: ReturnType<typeof readRows>[] = [];
  while (block.next()) {
    if (block.field === EventBlockField.name) name = block.whole;
    else if (block.field === EventBlockField.agents) agents = new BigUint64Array(block.copy());
    else columns.push(readRows(block, agents.length, names));
  }
  agents.forEach((agent, row) => {
    const data = new Map<string, Value | undefined>();
    for (const { key, values } of columns) if (values[row] !== null) data.set(key, values[row]);
    out.message(ChangesField.events, () => {
      out.uint(EventField.agent, agent);
      out.uint(EventField.name, name);
      if (columns.length > 0) writeCell(out, EventField.data, toCell(data));
    });
  });
}

function writeResults(out: Writer, block: Reader, names: string[]): void {
  let agents = new BigUint64Array();
  const [ids, successes, columns]: [Whole[], Whole[], Value[][]] = [[], [], []];
  while (block.next()) {
    if (block.field === ResultBlockField.agents) agents = new BigUint64Array(block.copy());
    else if (block.field === ResultBlockField.ids) block.appendWholes(ids);
    else if (block.field === ResultBlockField.successes) block.appendWholes(successes);
    else columns.push(readRows(block, agents.length, names).values);
  }
  agents.forEach((agent, row) =>
    out.message(ChangesField.results, () => {
      out.uint(ResultField.agent, agent);
      out.uint(ResultField.id, ids[row] ?? 0);
      out.uint(ResultField.success, successes[row] ?? 0);
      for (const values of columns) writeCell(out, ResultField.values, toCell(values[row]));
    }),
  );
}
