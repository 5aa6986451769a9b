import { copyIds } from "./columns.js";
import { type Argument, AXES, type CommandTable } from "./commands.js";
import type { Id, Value } from "./types.js";

/**
 * Commands of one action that stand together in a reply. Row n is a command for `agents[n]`.
 *
 * The methods give an argument of every row, with 0, "" or false where that is absent or of another kind.
 * Only `values` allocates for each row. Do not change the arrays.
 */
export class Batch {
  readonly action: string;
  readonly agents: BigUint64Array;
  /** Set if the brains await results. */
  readonly commandIds: BigUint64Array | undefined;
  readonly #table: CommandTable;
  readonly #from: number;
  readonly #to: number;

  /** @internal */
  constructor(table: CommandTable, from: number, to: number) {
    this.action = table.action ?? "";
    this.agents = table.agents.subarray(from, to);
    this.commandIds = table.ids?.subarray(from, to);
    this.#table = table;
    this.#from = from;
    this.#to = to;
  }

  numbers(key: string): Float64Array {
    return this.points(key, 0);
  }

  /** A list of numbers, or a map of x, y and z, as `width` numbers for each row. */
  points(key: string, width: number): Float64Array {
    const argument = this.#table.find(key);
    const all = (argument?.width === width && argument.numbers) || this.#convertNumbers(key, width);
    return all.subarray(this.#from * (width || 1), this.#to * (width || 1));
  }

  ids(key: string): BigUint64Array {
    const all = this.#table.find(key)?.ids ?? this.#view("ids", key, idsOf);
    return all.subarray(this.#from, this.#to);
  }

  texts(key: string): string[] {
    const argument = this.#table.find(key);
    if (argument?.areTexts) return argument.values.slice(this.#from, this.#to) as string[];
    return this.#list("texts", key, (value) => (typeof value === "string" ? value : ""));
  }

  bools(key: string): boolean[] {
    return this.#list("bools", key, (value) => value === true);
  }

  /** As a command's `args` would have it, or null. */
  values(key: string): Value[] {
    return this.#list("values", key, (value) => value);
  }

  #convertNumbers(key: string, width: number): Float64Array {
    const stride = width || 1;
    return this.#view(`numbers ${width}`, key, (argument, rows) => {
      const numbers = new Float64Array(rows * stride);
      for (let at = 0; argument && at < numbers.length; at++) {
        const row = Math.floor(at / stride);
        const item = width ? coordinate(argument, row, at % width) : argument.value(row);
        if (typeof item === "number" || typeof item === "bigint") numbers[at] = Number(item);
      }
      return numbers;
    });
  }

  #list<Item>(kind: string, key: string, convert: (value: Value) => Item): Item[] {
    return this.#view(kind, key, (argument, rows) => each(argument, rows, convert)).slice(
      this.#from,
      this.#to,
    );
  }

  /** Converts the whole table's argument, once for all of its batches. */
  #view<View>(
    kind: string,
    key: string,
    convert: (argument: Argument | undefined, rows: number) => View,
  ): View {
    const { views, agents } = this.#table;
    const name = `${kind} ${key}`;
    if (!views.has(name)) views.set(name, convert(this.#table.find(key), agents.length));
    return views.get(name) as View;
  }
}

function each<Item>(argument: Argument | undefined, rows: number, convert: (value: Value) => Item): Item[] {
  const items: Item[] = [];
  for (let row = 0; row < rows; row++) items.push(convert(argument?.value(row) ?? null));
  return items;
}

function idsOf(argument: Argument | undefined, rows: number): BigUint64Array {
  return copyIds(each(argument, rows, toId));
}

function toId(value: Value): Id {
  const isWhole = typeof value === "bigint" || Number.isSafeInteger(value);
  return isWhole && (value as Id) > 0 ? (value as Id) : 0;
}

function coordinate({ numbers, width, values }: Argument, row: number, axis: number): Value | undefined {
  if (numbers) return axis < width ? numbers[row * width + axis] : 0;
  const point = values[row];
  if (typeof point !== "object") return 0;
  return Array.isArray(point) ? point[axis] : point?.[AXES[axis] ?? ""];
}
