import { type Pieces, sizeOf } from "./splicer.js";
import type { Notice } from "./types.js";

/** What a kept tick counts for beside its changes, so that empty ones are bounded too. */
const OVERHEAD_BYTES = 256;

export interface Tick {
  readonly number: number;
  readonly time: number;
  readonly changes: Pieces;
  /** Known once it is answered. */
  version: string;
}

/** The ticks that may have to be sent again. */
export class KeptTicks {
  readonly unanswered: Tick[] = [];
  readonly undurable: Tick[] = [];
  answered = 0;
  #durable = 0;
  #undurableBytes = 0;
  /** The last tick dropped too early, until it is durable. */
  #dropped = 0;

  get leastResumable(): number {
    return this.answered - this.undurable.length;
  }

  add(time: number, changes: Pieces): Tick {
    const tick = { number: this.answered + this.unanswered.length + 1, time, changes, version: "" };
    this.unanswered.push(tick);
    return tick;
  }

  /** Says whether this is the first reply to that tick. */
  answer(number: number, version: string): boolean {
    const tick = this.unanswered[0];
    if (tick?.number !== number) return false;
    this.unanswered.shift();
    this.undurable.push(tick);
    this.#undurableBytes += sizeOf(tick.changes) + OVERHEAD_BYTES;
    this.answered = number;
    tick.version = version;
    return true;
  }

  trim(durable: number, mostBytes: number, notify: (notice: Notice) => void): void {
    this.#durable = Math.max(this.#durable, durable);
    if (this.#dropped > 0 && this.#dropped <= this.#durable) {
      this.#dropped = 0;
      notify({ code: "resume_restored", message: "the server has stored the ticks that were dropped" });
    }
    for (let tick; (tick = this.undurable[0]); this.undurable.shift()) {
      if (tick.number > this.#durable) {
        if (this.#undurableBytes <= mostBytes) return;
        if (this.#dropped === 0) {
          notify({ code: "resume_lost", message: "the ticks that are not yet durable pass bufferBytes" });
        }
        this.#dropped = tick.number;
      }
      this.#undurableBytes -= sizeOf(tick.changes) + OVERHEAD_BYTES;
    }
  }
}
