// The bulk calls that wait for the next tick.
import {
  bytesOf,
  checkCallBytes,
  checkList,
  type Column,
  copyIds,
  type Packed,
  packRows,
} from "./columns.js";
import { BlockField, ChangesField, ColumnField, EventBlockField, ResultBlockField } from "./fields.js";
import type { Changes } from "./notes.js";
import type { Id } from "./types.js";

function keepRows(data: Uint8Array, stride: number, rows: number[]): Uint8Array {
  let to = 0;
  for (const row of rows)
    for (let at = row * stride; at < (row + 1) * stride; at++) data[to++] = data[at] ?? 0;
  return data.subarray(0, to);
}

function idsOf({ buffer, byteOffset, length }: Uint8Array): BigUint64Array {
  return new BigUint64Array(buffer, byteOffset, length / 8);
}

function countBytes({ data, unset, texts = [] }: Packed): number {
  return texts.reduce((sum, text) => sum + Buffer.byteLength(text), data.length + (unset?.length ?? 0));
}

function writeColumn(changes: Changes, field: number, column: Packed): void {
  changes.spliced(field, () => {
    changes.name(ColumnField.key, column.key ?? "");
    changes.uint(ColumnField.width, column.width ?? 0);
    if (column.xyz) changes.uint(ColumnField.xyz, 1);
    for (const text of column.texts ?? []) changes.text(ColumnField.texts, text);
    if (column.unset?.includes(1))
      changes.message(ColumnField.unset, () => column.unset?.forEach((is, row) => is && changes.varint(row)));
    changes.array(column.list, column.data);
  });
}

/** One bulk call. The first two columns of results are their ids and successes. */
export class Block {
  ids: BigUint64Array;
  /** Its keys, if it sets variables. */
  readonly sets: string | undefined;
  readonly #columns: Packed[];

  constructor(
    /** Of Changes. */
    readonly field: number,
    ids: ArrayLike<Id>,
    columns: [string, Column][],
    readonly name = "",
  ) {
    this.ids = copyIds(checkList(ids, "the ids", 8));
    this.#columns = columns.map(([key, column]) => packRows(key, column, ids.length));
    checkCallBytes(this.#columns.reduce((sum, column) => sum + countBytes(column), this.ids.byteLength));
    if (field === ChangesField.columns || field === ChangesField.entities)
      this.sets = JSON.stringify(columns.map(([key]) => key));
  }

  /** Asks about the last row first. */
  keep(isWanted: (id: bigint) => boolean): void {
    const rows: number[] = [];
    for (let row = this.ids.length - 1; row >= 0; row--) if (isWanted(this.ids[row] ?? 0n)) rows.push(row);
    if (rows.reverse().length === this.ids.length) return;
    this.ids = idsOf(keepRows(bytesOf(this.ids), 8, rows));
    for (const column of this.#columns) {
      column.data = keepRows(column.data, column.size * (column.width ?? 1), rows);
      column.unset &&= keepRows(column.unset, 1, rows);
    }
  }

  write(changes: Changes): void {
    if (this.ids.length === 0) return;
    const ids = bytesOf(this.ids);
    changes.spliced(this.field, () => {
      if (this.field === ChangesField.eventBlocks) {
        changes.name(EventBlockField.name, this.name);
        changes.array(EventBlockField.agents, ids);
        for (const column of this.#columns) writeColumn(changes, EventBlockField.fields, column);
      } else if (this.field === ChangesField.resultBlocks) {
        const [commands, successes, ...values] = this.#columns as [Packed, Packed, ...Packed[]];
        changes.array(ResultBlockField.agents, ids);
        changes.message(ResultBlockField.ids, () => changes.varints(commands.data));
        changes.array(ResultBlockField.successes, successes.data);
        for (const column of values) writeColumn(changes, ResultBlockField.values, column);
      } else {
        changes.array(BlockField.fixedIds, ids);
        for (const column of this.#columns) writeColumn(changes, BlockField.vars, column);
      }
    });
  }
}

/** The bulk calls about agents, or about entities, in their order. */
export class Blocks {
  #all: Block[] = [];
  /** How many blocks there were when each id was despawned or forgotten. */
  readonly #removed = new Map<bigint, number>();
  /** Rows and removals. */
  #load = 0;
  /** The most that have been left after dropping replaced rows. */
  #mostRows = 0;

  add(block: Block): void {
    this.#all.push(block);
    this.#grow(block.ids.length);
  }

  remove(id: Id): void {
    if (this.#all.length === 0) return;
    this.#removed.set(BigInt(id), this.#all.length);
    this.#grow(1);
  }

  /** Writes those that set variables. The others have their places among the results and events. */
  take(changes: Changes): void {
    this.#dropRemoved();
    for (const block of this.#all) if (block.sets) block.write(changes);
    this.#all = [];
    this.#load = 0;
  }

  /** Keeps frames from piling up while no tick can go. A game whose ticks do go soon stops paying for that. */
  #grow(load: number): void {
    if ((this.#load += load) <= 1.5 * this.#mostRows + 1024) return;
    this.#dropRemoved();
    this.#dropReplaced();
    this.#all = this.#all.filter((block) => block.ids.length > 0);
    this.#load = this.#all.reduce((rows, block) => rows + block.ids.length, 0);
    this.#mostRows = Math.max(this.#mostRows, this.#load);
  }

  #dropRemoved(): void {
    if (this.#removed.size === 0) return;
    this.#all.forEach((block, at) => block.keep((id) => (this.#removed.get(id) ?? 0) <= at));
    this.#removed.clear();
  }

  #dropReplaced(): void {
    const later = new Map<string, Set<bigint>>();
    for (const block of [...this.#all].reverse()) {
      if (!block.sets) continue;
      const seen = later.get(block.sets) ?? new Set();
      later.set(block.sets, seen);
      block.keep((id) => seen.size < seen.add(id).size);
    }
  }
}
