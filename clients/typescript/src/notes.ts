// The changes that wait for the next tick, and their encoding.
import { Block } from "./blocks.js";
import { Column, type Columns, entriesOf, type Flags } from "./columns.js";
import {
  BlockField,
  ChangesField,
  ColumnField,
  ControlField,
  EventField,
  ResultField,
  SpawnField,
  VarField,
} from "./fields.js";
import { Holder, type Slot, Table } from "./holders.js";
import { type Pieces, Splicer } from "./splicer.js";
import type { Control, Id, Input, SpawnOptions } from "./types.js";
import { type Cell, checkCount, checkId, checkText, isInt32, toCell, writeCell, zigzag32 } from "./values.js";
import { type Whole, Writer } from "./wire.js";

interface Cells {
  ids: Writer;
  cells: Writer;
}

/** A Changes message in the making. */
export class Changes extends Splicer {
  readonly #names = new Map<string, number>();

  name(field: number, name: string): void {
    if (!this.#names.has(name)) this.#names.set(name, this.#names.size);
    this.uint(field, this.#names.get(name) ?? 0);
  }

  takeTable(table: Table, removals: number, blocks: number): void {
    if (table.removed.size > 0) this.message(removals, () => table.removed.forEach((id) => this.varint(id)));
    table.removed.clear();
    table.blocks.take(this);
    const columns = new Map<string, Cells[]>();
    const add = (id: Whole, slot: Slot) => addToColumn(columns, id, slot);
    for (const holder of table.touched) {
      for (const item of holder.items ?? []) item(this);
      holder.takeChanged(add);
      holder.items = undefined;
      holder.place = -1;
      holder.unborn = false;
    }
    table.touched = [];
    for (const [key, lists] of columns)
      lists.forEach((column, list) => this.#block(blocks, key, list, column));
  }

  /** Gives the message, and starts another. */
  finish(): Pieces {
    const names = new Writer();
    for (const name of this.#names.keys()) names.text(ChangesField.names, name);
    this.#names.clear();
    return this.takePieces(names.view());
  }

  #block(field: number, key: string, list: number, { ids, cells }: Cells): void {
    this.message(field, () => {
      this.bytes(BlockField.ids, ids.view());
      this.message(BlockField.vars, () => {
        this.name(ColumnField.key, key);
        if (list === ColumnField.values) this.raw(cells.view());
        else this.bytes(list, cells.view());
      });
    });
  }
}

function listFor(cell: Cell): number {
  if (typeof cell === "number") return isInt32(cell) ? ColumnField.integers : ColumnField.numbers;
  return typeof cell === "boolean" ? ColumnField.booleans : ColumnField.values;
}

function addToColumn(columns: Map<string, Cells[]>, id: Whole, { key, cell }: Slot): void {
  let lists = columns.get(key);
  if (!lists) columns.set(key, (lists = []));
  const list = listFor(cell);
  const { ids, cells } = (lists[list] ??= { ids: new Writer(), cells: new Writer() });
  ids.varint(id);
  if (list === ColumnField.numbers) cells.fixed(cell as number);
  else if (list === ColumnField.integers) cells.varint(zigzag32(cell as number));
  else if (list === ColumnField.booleans) cells.varint(cell ? 1 : 0);
  else writeCell(cells, ColumnField.values, cell);
}

function checkPlacement({ group, every }: Control): void {
  if (group !== undefined) checkText(group);
  if (every !== undefined) checkCount("every", every, 1, 2 ** 32 - 1);
}

export class Notes {
  readonly agents = new Table();
  readonly entities = new Table();
  readonly shared = new Holder(0);
  events = 0;
  /** Results and events, and blocks of them. */
  #messages: { agent?: Holder; write(changes: Changes): void }[] = [];
  readonly #changes = new Changes();

  spawn(agent: Id, kind: "tree" | "brain", source: string, { vars = {}, group, every }: SpawnOptions): void {
    checkText(source);
    checkPlacement({ group, every });
    const cells = Object.entries(vars).map(([key, value]) => [checkText(key), toCell(value)] as const);
    const isNew = !this.agents.holders.has(checkId(agent));
    const holder = this.agents.find(agent);
    holder.unborn ||= isNew;
    holder.forgetSlots((slot) => !slot.changed);
    for (const [key, cell] of cells) holder.set(key, cell, false);
    this.agents.addItem(agent, ChangesField.spawn, SpawnField.agent, (changes) => {
      if (kind === "tree") changes.name(SpawnField.tree, source);
      else changes.text(SpawnField.brain, source);
      if (group !== undefined) changes.name(SpawnField.group, group);
      if (every !== undefined) changes.uint(SpawnField.every, every);
    });
  }

  control(agent: Id, { tree, reset, enabled, paused, group, every }: Control): void {
    if (tree !== undefined) checkText(tree);
    checkPlacement({ group, every });
    this.agents.addItem(agent, ChangesField.control, ControlField.agent, (changes) => {
      if (enabled !== undefined) changes.uint(ControlField.enabled, enabled ? 1 : 0);
      if (tree !== undefined) changes.name(ControlField.tree, tree);
      if (reset) changes.uint(ControlField.reset, 1);
      if (group !== undefined) changes.name(ControlField.group, group);
      if (paused !== undefined) changes.uint(ControlField.paused, paused ? 1 : 0);
      if (every !== undefined) changes.uint(ControlField.every, every);
    });
  }

  result(agent: Id, id: Id, success: boolean, values: readonly Input[]): void {
    checkId(agent);
    const command = checkId(id);
    const cells = Array.from(values, (value) => toCell(value));
    this.#send(ChangesField.results, ResultField.agent, agent, (changes) => {
      changes.uint(ResultField.id, command);
      changes.uint(ResultField.success, success ? 1 : 0);
      for (const cell of cells) writeCell(changes, ResultField.values, cell);
    });
  }

  emit(name: string, data: Input, { agent, group }: { agent?: Id; group?: string }): void {
    if (agent !== undefined && group !== undefined) {
      throw new TypeError("an event goes to an agent or to a group, not both");
    }
    checkPlacement({ group });
    checkText(name);
    const cell = toCell(data);
    this.#send(ChangesField.events, EventField.agent, agent, (changes) => {
      if (group !== undefined) changes.name(EventField.group, group);
      changes.name(EventField.name, name);
      if (cell !== null) writeCell(changes, EventField.data, cell);
    });
    this.events++;
  }

  resultMany(agents: ArrayLike<Id>, ids: ArrayLike<Id>, successes: Flags, values: readonly Column[]): void {
    this.#sendBlock(
      new Block(ChangesField.resultBlocks, agents, [
        ["ids", Column.ids(ids)],
        ["successes", Column.bools(successes)],
        ...values.map((column, at): [string, Column] => [`value ${at + 1}`, column]),
      ]),
    );
  }

  emitMany(name: string, agents: ArrayLike<Id>, columns: Columns, maxEvents: number): boolean {
    const block = new Block(ChangesField.eventBlocks, agents, entriesOf(columns), checkText(name));
    if (this.events + block.ids.length > maxEvents) return false;
    this.events += block.ids.length;
    this.#sendBlock(block);
    return true;
  }

  take(): Pieces {
    const changes = this.#changes;
    changes.takeTable(this.agents, ChangesField.despawn, ChangesField.columns);
    changes.takeTable(this.entities, ChangesField.forget, ChangesField.entities);
    this.shared.takeChanged((_, { key, cell }) =>
      changes.message(ChangesField.shared, () => {
        changes.name(VarField.key, key);
        writeCell(changes, VarField.value, cell);
      }),
    );
    for (const message of this.#messages) if (!message.agent?.gone) message.write(changes);
    this.#messages = [];
    this.events = 0;
    return changes.finish();
  }

  #send(field: number, agentField: number, to: Id | undefined, writeRest: (changes: Changes) => void): void {
    const agent = to === undefined ? undefined : this.agents.touch(this.agents.find(to));
    const write = (changes: Changes) =>
      changes.message(field, () => {
        if (agent) changes.uint(agentField, agent.id);
        writeRest(changes);
      });
    this.#messages.push({ agent, write });
  }

  #sendBlock(block: Block): void {
    if (block.ids.length === 0) return;
    this.#messages.push(block);
    this.agents.blocks.add(block);
  }
}
