import { Writer } from "./wire.js";

/** Below this, a copy costs less than a piece. */
const LEAST_PIECE_BYTES = 4096;
const PADDING = new Uint8Array(3);

/** The bytes of a message, in order. They do not change. */
export type Pieces = readonly Uint8Array[];

export function sizeOf(pieces: Pieces): number {
  return pieces.reduce((size, piece) => size + piece.length, 0);
}

/** A writer that takes large arrays as they are, so that a bulk call's copy is their only one. */
export class Splicer extends Writer {
  #arrays: Uint8Array[] = [];
  /** Where each belongs among the bytes written. */
  #places: number[] = [];

  /** As `bytes`, for data that will not change. Only `spliced` may write the messages around it. */
  array(field: number, data: Uint8Array): void {
    if (data.length < LEAST_PIECE_BYTES) return this.bytes(field, data);
    this.header(field, data.length);
    this.#arrays.push(data);
    this.#places.push(this.length);
  }

  /** Writes a message of under 256 MiB. Its length is padded to four bytes, so that nothing has to move. */
  spliced(field: number, writeFields: () => void): void {
    this.header(field, 0);
    this.raw(PADDING);
    const start = this.length;
    const first = this.#arrays.length;
    writeFields();
    const size = this.length - start + sizeOf(this.#arrays.slice(first));
    this.view().set([size | 128, (size >> 7) | 128, (size >> 14) | 128, size >> 21], start - 4);
  }

  /** Gives the head and then the message, and starts another. */
  takePieces(head: Buffer): Pieces {
    // Not from Node's pool, since a kept tick would pin a whole slab.
    const whole = Buffer.allocUnsafeSlow(head.length + this.length);
    this.view().copy(whole, head.copy(whole));
    const pieces: Uint8Array[] = [];
    let from = 0;
    this.#arrays.forEach((array, at) => {
      pieces.push(whole.subarray(from, (from = head.length + (this.#places[at] ?? 0))), array);
    });
    pieces.push(from > 0 ? whole.subarray(from) : whole);
    [this.#arrays, this.#places] = [[], []];
    this.clear();
    return pieces;
  }
}
