// The game's arrays, and the copies of them that wait for a tick.
import { ColumnField } from "./fields.js";
import type { Id } from "./types.js";
import { checkId, checkText } from "./values.js";

/** With more, one call's tick could pass a server's default `frame_bytes`, which is final. */
const MOST_CALL_MIB = 48;

/** A copy of a column as it goes on the wire. All items have one size, so rows are easy to drop. */
export interface Packed {
  /** The field of Column that takes the data. */
  list: number;
  size: number;
  data: Uint8Array;
  key?: string;
  width?: number;
  xyz?: boolean;
  texts?: string[];
  unset?: Uint8Array;
}

/** Booleans, or numbers of which 0 is false. */
export type Flags = ArrayLike<boolean | number>;

export type Columns = Record<string, Column>;

/** Names one of the game's arrays, which has a row for each id of a bulk call. That call copies it. */
export class Column {
  private constructor(
    /** @internal */
    readonly pack: () => Packed,
  ) {}

  static numbers(numbers: ArrayLike<number>): Column {
    return new Column(() => packNumbers(numbers));
  }

  /** Each row is a list of 2 or 3 numbers, from coordinates laid out as x, y, z, x, y, z... */
  static points(width: number, coordinates: ArrayLike<number>): Column {
    return new Column(() => {
      if (width !== 2 && width !== 3) throw new RangeError(`its width is ${width}, not 2 or 3`);
      return { ...packNumbers(coordinates), width };
    });
  }

  /** As `points`, with each row as the map {x, y} or {x, y, z}. */
  static pointMaps(width: number, coordinates: ArrayLike<number>): Column {
    return new Column(() => ({ ...Column.points(width, coordinates).pack(), xyz: true }));
  }

  static ids(ids: ArrayLike<Id>): Column {
    return new Column(() => ({
      list: ColumnField.fixedIds,
      size: 8,
      data: bytesOf(copyIds(checkList(ids, "its ids", 8))),
    }));
  }

  static bools(flags: Flags): Column {
    return new Column(() => ({ list: ColumnField.booleans, size: 1, data: copyFlags(flags) }));
  }

  /** Each row is `dictionary[indexes[row]]`. */
  static texts(dictionary: readonly string[], indexes: ArrayLike<number>): Column {
    return new Column(() => {
      const texts = Array.from(checkList(dictionary, "its dictionary", 1), checkText);
      checkList(indexes, "its indexes", 1);
      let size = 1;
      while (texts.length > 128 ** size) size++;
      if (size === 1 && indexes instanceof Uint8Array && areAllBelow(indexes, texts.length))
        return { list: ColumnField.textIndexes, size, data: new Uint8Array(indexes), texts };
      const data = new Uint8Array(size * indexes.length);
      for (let row = 0, at = 0; row < indexes.length; row++) {
        let index = indexes[row] ?? -1;
        if (index >>> 0 !== index || index >= texts.length)
          throw new RangeError(`it has the index ${indexes[row]}, but ${texts.length} texts`);
        for (let left = size; left > 1; left--, index >>>= 7) data[at++] = index | 128;
        data[at++] = index;
      }
      return { list: ColumnField.textIndexes, size, data, texts };
    });
  }

  /** This column, with null in the rows whose flag is true. */
  unset(flags: Flags): Column {
    return new Column(() => ({ ...this.pack(), unset: copyFlags(flags) }));
  }
}

export function packRows(key: string, column: Column, rows: number): Packed {
  try {
    if (!(column instanceof Column)) throw new TypeError("it is no Column");
    const packed = { ...column.pack(), key: checkText(key) };
    const [items, wanted] = [packed.data.length / packed.size, rows * (packed.width ?? 1)];
    if (items !== wanted) throw new RangeError(`it has ${items} items, but ${rows} ids need ${wanted}`);
    if (packed.unset && packed.unset.length !== rows)
      throw new RangeError(`it has ${packed.unset.length} unset flags for ${rows} ids`);
    return packed;
  } catch (error) {
    (error as Error).message = `the column "${key}" is refused: ${(error as Error).message}`;
    throw error;
  }
}

export function checkCallBytes(bytes: number): void {
  if (bytes > MOST_CALL_MIB * 2 ** 20)
    throw new RangeError(`a bulk call may hold ${MOST_CALL_MIB} MiB; spread its rows over several ticks`);
}

export function checkList<Item>(
  items: ArrayLike<Item>,
  what: string,
  leastItemBytes: number,
): ArrayLike<Item> {
  if (typeof items !== "object" || !Number.isInteger(items?.length) || items.length < 0)
    throw new TypeError(`${what} must be an array or a typed array`);
  checkCallBytes(items.length * leastItemBytes);
  return items;
}

export function entriesOf(columns: Columns): [string, Column][] {
  if (Object.prototype.toString.call(columns) !== "[object Object]" || columns instanceof Column)
    throw new TypeError("the columns must be an object with a Column for each key");
  return Object.entries(columns);
}

export function bytesOf(items: ArrayBufferView): Uint8Array {
  return new Uint8Array(items.buffer, items.byteOffset, items.byteLength);
}

export function copyIds(ids: ArrayLike<Id>): BigUint64Array {
  if (ids instanceof BigUint64Array) return ids.slice();
  const copy = new BigUint64Array(ids.length);
  const halves = new Uint32Array(copy.buffer);
  for (let row = 0; row < ids.length; row++) {
    const id = checkId(ids[row] as Id);
    if (typeof id === "bigint") copy[row] = id;
    else [halves[2 * row], halves[2 * row + 1]] = [id % 2 ** 32, id / 2 ** 32];
  }
  return copy;
}

function areAllBelow(indexes: Uint8Array, limit: number): boolean {
  for (let at = 0; at < indexes.length; at++) if ((indexes[at] ?? 0) >= limit) return false;
  return true;
}

function copyFlags(flags: Flags): Uint8Array {
  const copy = new Uint8Array(checkList(flags, "its flags", 1).length);
  for (let row = 0; row < copy.length; row++) {
    const flag = flags[row];
    if (typeof flag !== "boolean" && typeof flag !== "number")
      throw new TypeError(`its flag ${row} is no boolean`);
    copy[row] = flag ? 1 : 0;
  }
  return copy;
}

function packNumbers(numbers: ArrayLike<number>): Packed {
  checkList(numbers, "its numbers", 4);
  if (numbers instanceof Float32Array)
    return { list: ColumnField.floats, size: 4, data: bytesOf(numbers.slice()) };
  for (let at = ArrayBuffer.isView(numbers) ? numbers.length : 0; at < numbers.length; at++)
    if (typeof numbers[at] !== "number") throw new TypeError(`its item ${at} is no number`);
  return { list: ColumnField.numbers, size: 8, data: bytesOf(new Float64Array(numbers)) };
}
