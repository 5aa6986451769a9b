// The values that the server has of each agent and entity, and which of them have changed since.
import { Block, Blocks } from "./blocks.js";
import { type Columns, entriesOf } from "./columns.js";
import type { Changes } from "./notes.js";
import type { Id } from "./types.js";
import { type Cell, checkId, checkText, sameCell } from "./values.js";
import { shrink, type Whole } from "./wire.js";

/** Cleared keys remembered for one holder. Keys that come and go must not pile up. */
const MOST_CLEARED = 64;

export interface Slot {
  readonly key: string;
  cell: Cell;
  changed: boolean;
}

/** An agent, an entity, or the world's shared variables. */
export class Holder {
  /** Its spawns and controls. */
  items: ((changes: Changes) => void)[] | undefined;
  /** In its table's `touched`, or -1. */
  place = -1;
  /** Spawned since the last tick, so the server has never heard of it. */
  unborn = false;
  gone = false;
  readonly #slots = new Map<string, Slot>();

  constructor(
    readonly id: Whole,
    /** How many of its table's holders have a slot for each. */
    readonly keys = new Map<string, number>(),
  ) {}

  /** Says whether there is something to send. */
  set(key: string, cell: Cell, always: boolean): boolean {
    const slot = this.#slots.get(key);
    if (!slot) {
      this.#slots.set(checkText(key), { key, cell, changed: true });
      this.keys.set(key, (this.keys.get(key) ?? 0) + 1);
    } else if (always || !sameCell(slot.cell, cell)) {
      slot.cell = cell;
      slot.changed = true;
    } else {
      return false;
    }
    return true;
  }

  forgetSlot(key: string): void {
    if (!this.#slots.delete(key)) return;
    const others = (this.keys.get(key) ?? 0) - 1;
    if (others > 0) this.keys.set(key, others);
    else this.keys.delete(key);
  }

  forgetSlots(unwanted: (slot: Slot) => boolean): void {
    for (const slot of this.#slots.values()) if (unwanted(slot)) this.forgetSlot(slot.key);
  }

  takeChanged(take: (id: Whole, slot: Slot) => void): void {
    let cleared = 0;
    for (const slot of this.#slots.values()) {
      if (slot.changed) take(this.id, slot);
      slot.changed = false;
      if (slot.cell === null) cleared++;
    }
    if (cleared > MOST_CLEARED) this.forgetSlots((slot) => slot.cell === null);
  }
}

/** The agents, or the entities. */
export class Table {
  readonly holders = new Map<Whole, Holder>();
  readonly removed = new Set<Whole>();
  readonly blocks = new Blocks();
  touched: Holder[] = [];
  readonly #keys = new Map<string, number>();
  // Games set several keys of one agent in a row.
  #lastId: Id = 0;
  #last: Holder | undefined;

  find(id: Id): Holder {
    if (this.#last && id === this.#lastId) return this.#last;
    const whole = checkId(id);
    let holder = this.holders.get(whole);
    if (!holder) this.holders.set(whole, (holder = new Holder(whole, this.#keys)));
    this.#lastId = id;
    return (this.#last = holder);
  }

  touch(holder: Holder): Holder {
    if (holder.place < 0) holder.place = this.touched.push(holder) - 1;
    return holder;
  }

  set(id: Id, key: string, cell: Cell, always: boolean): void {
    const holder = this.find(id);
    if (holder.set(key, cell, always)) this.touch(holder);
  }

  /** Forgets what `set` gave these keys. So such a value in the tick is newer, and goes after the blocks. */
  setMany(field: number, ids: ArrayLike<Id>, columns: Columns): void {
    const block = new Block(field, ids, entriesOf(columns));
    const keys = Object.keys(columns);
    if (ids.length === 0 || keys.length === 0) return;
    for (const key of keys)
      if (this.#keys.has(key)) for (const id of block.ids) this.holders.get(shrink(id))?.forgetSlot(key);
    this.blocks.add(block);
  }

  /** Notes a message of Changes about an agent. */
  addItem(id: Id, field: number, agentField: number, writeRest: (changes: Changes) => void): void {
    const holder = this.touch(this.find(id));
    (holder.items ??= []).push((changes) =>
      changes.message(field, () => {
        changes.uint(agentField, holder.id);
        writeRest(changes);
      }),
    );
  }

  remove(id: Id): Holder {
    const holder = this.find(id);
    const moved = holder.place < 0 ? undefined : this.touched.pop();
    if (moved && moved !== holder) this.touched[(moved.place = holder.place)] = moved;
    if (!holder.unborn) this.removed.add(holder.id);
    this.#drop(holder);
    this.blocks.remove(id);
    return holder;
  }

  /** For an id that the server does not know, so that stray calls leave nothing behind. */
  dropIdle(id: Id): void {
    const holder = this.find(id);
    if (holder.place < 0) this.#drop(holder);
  }

  #drop(holder: Holder): void {
    holder.gone = true;
    holder.forgetSlots(() => true);
    this.holders.delete(holder.id);
    this.#last = undefined;
  }
}
