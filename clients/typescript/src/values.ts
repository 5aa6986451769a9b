// Checks and copies what the game gives, so that the server never has to refuse a tick over it.
import { ValueField, ValueListField, ValueMapField } from "./fields.js";
import type { Id, Input, Value } from "./types.js";
import { malformed, type Reader, shrink, type Whole, Writer } from "./wire.js";

const DEEPEST = 32;

/** A checked value. A list or map is its encoded Value message. */
export type Cell = null | boolean | number | bigint | string | Buffer;

export function checkId(id: Id): Whole {
  const whole = typeof id === "bigint" ? shrink(id) : id;
  if (whole >= 0 && (typeof whole === "bigint" ? whole < 2n ** 64n : Number.isSafeInteger(whole)))
    return whole;
  throw new RangeError(`an id is a bigint from 0 to 2^64 - 1, or a safe integer, not ${id}`);
}

export function checkCount(name: string, count: number, least: number, most = Infinity): number {
  if (count >= least && count <= most && count === Math.floor(count)) return count;
  throw new RangeError(`${name} must be a whole number from ${least} to ${most}, not ${count}`);
}

export function checkText(text: string): string {
  if (typeof text !== "string") throw new TypeError(`expected a string, not ${typeof text}`);
  if (/\p{Surrogate}/u.test(text)) throw new TypeError("a string holds half of a surrogate pair");
  return text;
}

export function toCell(value: Input, depth = DEEPEST): Cell {
  if (typeof value === "number" || typeof value === "boolean") return value;
  if (value === undefined || value === null) return null;
  if (typeof value === "string") return checkText(value);
  if (typeof value === "bigint") {
    if (value < -(2n ** 63n) || value >= 2n ** 64n) throw new RangeError(`${value} does not fit in 64 bits`);
    return shrink(value);
  }
  if (depth === 0) throw new RangeError(`a value may be nested ${DEEPEST} deep at most`);
  const out = new Writer();
  if (Array.isArray(value) || (ArrayBuffer.isView(value) && Symbol.iterator in value)) {
    out.message(ValueField.list, () => {
      for (const item of value as Iterable<Input>)
        writeCell(out, ValueListField.items, toCell(item, depth - 1));
    });
  } else {
    out.message(ValueField.map, () => {
      for (const [key, item] of sortedEntries(value)) {
        writeCell(out, ValueMapField.keys, checkText(key));
        writeCell(out, ValueMapField.values, toCell(item, depth - 1));
      }
    });
  }
  return out.view();
}

/** Sorted, so that equal maps give equal bytes. The server reads the key "12" as 12. */
function sortedEntries(map: object): [string, Input][] {
  const kind = Object.prototype.toString.call(map).slice(8, -1);
  if (kind !== "Map" && kind !== "Object") throw new TypeError(`cannot send a ${kind}`);
  const entries: [string, Input][] =
    map instanceof Map ? [...map].map(([key, item]) => [mapKey(key), item]) : Object.entries(map);
  return entries.sort(([one], [other]) => (one < other ? -1 : 1));
}

function mapKey(key: unknown): string {
  if (typeof key === "string" || typeof key === "bigint" || Number.isSafeInteger(key)) return String(key);
  throw new TypeError("a map's keys must be strings or integers");
}

export function sameCell(one: Cell, other: Cell): boolean {
  if (one === other) return true;
  if (typeof one === "number") return Object.is(one, other);
  return one instanceof Buffer && other instanceof Buffer && one.equals(other);
}

export function isInt32(number: number): boolean {
  return (number | 0) === number;
}

export function zigzag32(number: number): number {
  return ((number << 1) ^ (number >> 31)) >>> 0;
}

export function writeCell(out: Writer, field: number, cell: Cell): void {
  out.message(field, () => {
    if (typeof cell === "boolean") out.uint(ValueField.boolean, Number(cell));
    else if (typeof cell === "bigint")
      out.uint(
        cell < 0n ? ValueField.integer : ValueField.unsignedInteger,
        cell < 0n ? -2n * cell - 1n : cell,
      );
    else if (typeof cell === "string") out.text(ValueField.text, cell);
    else if (typeof cell !== "number") out.raw(cell ?? new Uint8Array());
    else if (isInt32(cell)) out.uint(ValueField.integer, zigzag32(cell));
    else out.double(ValueField.number, cell);
  });
}

function unzigzag(whole: Whole): Whole {
  if (typeof whole === "bigint") return shrink((whole >> 1n) ^ -(whole & 1n));
  return whole % 2 === 0 ? whole / 2 : -(whole + 1) / 2;
}

export function readValue(reader: Reader): Value {
  let value: Value = null;
  while (reader.next()) {
    if (reader.field === ValueField.boolean) value = reader.whole !== 0;
    else if (reader.field === ValueField.integer) value = unzigzag(reader.whole);
    else if (reader.field === ValueField.unsignedInteger) value = reader.whole;
    else if (reader.field === ValueField.number) value = reader.double();
    else if (reader.field === ValueField.text) value = reader.text();
    else if (reader.field === ValueField.list) value = readValues(reader.message(), ValueListField.items);
    else if (reader.field === ValueField.map) value = readMap(reader.message());
  }
  return value;
}

function readValues(reader: Reader, field: number): Value[] {
  const values: Value[] = [];
  while (reader.next()) if (reader.field === field) values.push(readValue(reader.message()));
  return values;
}

export function readMap(reader: Reader): Record<string, Value> {
  const keys: Value[] = [];
  const values: Value[] = [];
  while (reader.next()) {
    if (reader.field === ValueMapField.keys) keys.push(readValue(reader.message()));
    if (reader.field === ValueMapField.values) values.push(readValue(reader.message()));
  }
  if (keys.length !== values.length) malformed();
  const map = {};
  keys.forEach((key, at) => put(map, String(key), values[at] ?? null));
  return map;
}

/** Unlike assignment, treats "__proto__" as any other key. */
export function put(map: Record<string, Value>, key: string, value: Value): void {
  if (key !== "__proto__") map[key] = value;
  else Object.defineProperty(map, key, { value, enumerable: true, writable: true, configurable: true });
}
