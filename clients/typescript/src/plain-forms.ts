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
import { Reader, Writer } from "./wire.js";

const BULK_FIELDS = [ColumnField.fixedIds, ColumnField.textIndexes, ColumnField.unset, ColumnField.xyz];

/** Takes a Changes message of ours. */
export function withoutBulkForms(changes: Buffer): Buffer {
  const out = new Writer();
  const names: string[] = [];
  for (const reader = new Reader(changes); reader.next();) {
    const { field } = reader;
    if (field === ChangesField.names) names.push(reader.text());
    if (field === ChangesField.columns || field === ChangesField.entities)
      out.message(field, () => writeBlock(out, reader, names));
    else if (field === ChangesField.eventBlocks) writeEvents(out, reader, names);
    else if (field === ChangesField.resultBlocks) writeResults(out, reader, names);
    else out.bytes(field, reader.content());
  }
  return out.view();
}

function readRows(column: Reader, rows: number, names: string[]): { key: string; values: Value[] } {
  const argument = readArgument(column.message(), names);
  const values = Array.from({ length: rows }, (_, row) => argument.value(row));
  for (const unset of column.all(ColumnField.unset))
    for (const row of unset.appendWholes([])) values[Number(row)] = null;
  return { key: argument.key, values };
}

function writeBlock(out: Writer, block: Reader, names: string[]): void {
  const ids = block.last(BlockField.fixedIds).content();
  if (ids.length === 0) return out.raw(block.content());
  out.message(BlockField.ids, () => out.varints(ids));
  for (const column of block.all(BlockField.vars)) {
    if (BULK_FIELDS.some((field) => column.all(field).length > 0)) {
      const { key, values } = readRows(column, ids.length / 8, names);
      out.message(BlockField.vars, () => {
        out.uint(ColumnField.key, names.indexOf(key));
        for (const value of values) writeCell(out, ColumnField.values, toCell(value));
      });
    } else {
      out.bytes(BlockField.vars, column.content());
    }
  }
}

function writeEvents(out: Writer, block: Reader, names: string[]): void {
  const name = block.last(EventBlockField.name).whole;
  const agents = new BigUint64Array(block.last(EventBlockField.agents).copy());
  const columns = block.all(EventBlockField.fields).map((column) => readRows(column, agents.length, names));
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
  const agents = new BigUint64Array(block.last(ResultBlockField.agents).copy());
  const ids = block.last(ResultBlockField.ids).appendWholes([]);
  const successes = block.last(ResultBlockField.successes).content();
  const columns = block.all(ResultBlockField.values).map((column) => readRows(column, agents.length, names));
  agents.forEach((agent, row) =>
    out.message(ChangesField.results, () => {
      out.uint(ResultField.agent, agent);
      out.uint(ResultField.id, ids[row] ?? 0);
      out.uint(ResultField.success, successes[row] ?? 0);
      for (const { values } of columns) writeCell(out, ResultField.values, toCell(values[row]));
    }),
  );
}
