// The Protobuf primitives.

/** An integer in its one form: a number if that is safe, and a bigint only if not. */
export type Whole = number | bigint;

const VARINT = 0;
const FIXED64 = 1;
const BYTES = 2;
const FIXED32 = 5;

export function shrink(whole: bigint): Whole {
  const number = Number(whole);
  return Number.isSafeInteger(number) ? number : whole;
}

export function malformed(): never {
  throw new Error("the server sent a malformed reply");
}

export class Writer {
  #buffer = Buffer.allocUnsafe(64);
  #length = 0;

  get length(): number {
    return this.#length;
  }

  /** What has been written, until the next write. */
  view(): Buffer {
    return this.#buffer.subarray(0, this.#length);
  }

  clear(): void {
    this.#length = 0;
  }

  varint(whole: Whole): void {
    this.#reserve(10);
    const buffer = this.#buffer;
    let rest = whole;
    if (typeof rest === "bigint") {
      for (; rest > 0x7fffffffn; rest >>= 7n) buffer[this.#length++] = Number(rest & 127n) | 128;
      rest = Number(rest);
    }
    for (; rest > 0x7fffffff; rest = Math.floor(rest / 128)) buffer[this.#length++] = (rest % 128) | 128;
    for (; rest > 127; rest >>>= 7) buffer[this.#length++] = rest | 128;
    buffer[this.#length++] = rest;
  }

  /** Takes 64-bit integers. */
  varints(fixed: Uint8Array): void {
    const view = new DataView(fixed.buffer, fixed.byteOffset, fixed.length);
    for (let at = 0; at < fixed.length; at += 8)
      this.varint(view.getUint32(at + 4, true) ? view.getBigUint64(at, true) : view.getUint32(at, true));
  }

  fixed(number: number): void {
    this.#reserve(8);
    this.#length = this.#buffer.writeDoubleLE(number, this.#length);
  }

  raw(bytes: Uint8Array): void {
    this.#reserve(bytes.length);
    this.#buffer.set(bytes, this.#length);
    this.#length += bytes.length;
  }

  uint(field: number, whole: Whole): void {
    this.varint((field << 3) | VARINT);
    this.varint(whole);
  }

  double(field: number, number: number): void {
    this.varint((field << 3) | FIXED64);
    this.fixed(number);
  }

  /** Starts a field whose `size` bytes follow. */
  header(field: number, size: number): void {
    this.varint((field << 3) | BYTES);
    this.varint(size);
  }

  bytes(field: number, bytes: Uint8Array): void {
    this.header(field, bytes.length);
    this.raw(bytes);
  }

  text(field: number, text: string): void {
    const size = Buffer.byteLength(text);
    this.header(field, size);
    this.#reserve(size);
    this.#length += this.#buffer.write(text, this.#length, size);
  }

  message(field: number, writeFields: () => void): void {
    this.header(field, 0);
    const start = this.#length;
    writeFields();
    const size = this.#length - start;
    let extra = 0;
    while (size >= 128 ** (extra + 1)) extra++;
    if (extra > 0) {
      this.#reserve(extra + 10);
      this.#buffer.copyWithin(start + extra, start, start + size);
      this.#length = start - 1;
      this.varint(size);
      this.#length += size;
    } else {
      this.#buffer[start - 1] = size;
    }
  }

  #reserve(size: number): void {
    if (this.#length + size <= this.#buffer.length) return;
    const grown = Buffer.allocUnsafe(2 * (this.#length + size));
    this.#buffer.copy(grown, 0, 0, this.#length);
    this.#buffer = grown;
  }
}

/** Walks one message's fields. */
export class Reader {
  field = 0;
  whole: Whole = 0;
  readonly #buffer: Buffer;
  readonly #end: number;
  #at: number;
  #contentStart = 0;
  #wireType = VARINT;

  constructor(buffer: Buffer, start = 0, end = buffer.length) {
    this.#buffer = buffer;
    this.#at = start;
    this.#end = end;
  }

  next(): boolean {
    if (this.#at === this.#end) return false;
    const tag = Number(this.#varint());
    this.field = tag >>> 3;
    this.#wireType = tag & 7;
    let size = 0;
    if (this.#wireType === VARINT) this.whole = this.#varint();
    else if (this.#wireType === BYTES) size = Number(this.#varint());
    else size = this.#wireType === FIXED64 ? 8 : this.#wireType === FIXED32 ? 4 : malformed();
    this.#contentStart = this.#at;
    this.#at += size;
    return this.#at <= this.#end || malformed();
  }

  double(): number {
    return this.#wireType === FIXED64 ? this.#buffer.readDoubleLE(this.#contentStart) : malformed();
  }

  text(): string {
    return this.#buffer.toString("utf8", this.#contentStart, this.#at);
  }

  content(): Buffer {
    return this.#buffer.subarray(this.#contentStart, this.#at);
  }

  /** The content, aligned for any typed array. */
  copy(): ArrayBuffer {
    return new Uint8Array(this.content()).buffer;
  }

  message(): Reader {
    return new Reader(this.#buffer, this.#contentStart, this.#at);
  }

  /** Takes this field as a message, and gives a reader at each of its fields of that number. */
  all(field: number): Reader[] {
    const found: Reader[] = [];
    for (let reader = this.message(); reader.next(); reader = new Reader(this.#buffer, reader.#at, this.#at))
      if (reader.field === field) found.push(reader);
    return found;
  }

  /** The last of those, or else a reader with 0 and no content. */
  last(field: number): Reader {
    return this.all(field).at(-1) ?? new Reader(this.#buffer, 0, 0);
  }

  /** Reads a repeated field, packed or not. */
  appendWholes(wholes: Whole[]): Whole[] {
    if (this.#wireType === VARINT) wholes.push(this.whole);
    for (const packed = this.message(); packed.#at < packed.#end;) wholes.push(packed.#varint());
    return wholes;
  }

  #byte(): number {
    return (this.#at < this.#end ? this.#buffer[this.#at++] : undefined) ?? malformed();
  }

  #varint(): Whole {
    let low = 0;
    for (let scale = 1; scale < 2 ** 49; scale *= 128) {
      const byte = this.#byte();
      low += (byte & 127) * scale;
      if (byte < 128) return low;
    }
    let whole = BigInt(low);
    for (let shift = 49n; shift < 64n; shift += 7n) {
      const byte = this.#byte();
      whole |= BigInt(byte & 127) << shift;
      if (byte < 128) return shrink(whole);
    }
    return malformed();
  }
}
