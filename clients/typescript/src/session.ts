// Keeps one world open across broken connections, moves and server crashes.
import { EventEmitter } from "node:events";

import { HelloField, OpenField, ReplyField, RequestField, TickField } from "./fields.js";
import { KeptTicks, type Tick } from "./kept-ticks.js";
import { Link, splitAddress } from "./link.js";
import { withoutBulkForms } from "./plain-forms.js";
import type { Reply } from "./reply.js";
import { type Pieces, sizeOf } from "./splicer.js";
import { type Notice, type TlsOptions, WorldError } from "./types.js";
import { writeCell } from "./values.js";
import { type Whole, Writer } from "./wire.js";

const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 2000;
const PASSING = ["moved", "draining", "unavailable", "unknown_world"];
export const CLOSED: Notice = { code: "closed", message: "the world is closed" };

type Op = Exclude<keyof typeof RequestField, "ref" | "world">;

export interface Settings {
  world: string;
  addresses: readonly string[];
  resume: boolean;
  seed: Whole;
  token: string | undefined;
  tls: TlsOptions | undefined;
  timeoutMs: number;
  bufferBytes: number;
}

interface Request {
  op: Op;
  body: Writer;
  resolve(reply: Reply): void;
  reject(error: WorldError): void;
}

export class Session {
  epoch: Whole | undefined;
  time = 0;
  ended: Notice | undefined;
  /** What waits for `poll`. */
  readonly inbox: (Reply | Notice)[] = [];
  readonly requests = new Map<number, Request>();
  /** Emits "change" when something may have changed. */
  readonly news = new EventEmitter().setMaxListeners(0);

  readonly #settings: Settings;
  #ticks = new KeptTicks();
  #lastRef = 0;

  #link: Link | undefined;
  #isOpen = false;
  #hasBulkForms = false;
  #wasMoved = false;
  /** Whether an address from `moved` needs a certificate for its own host, not the one that led to it. */
  #movedHasOwnName = false;
  #inOutage = false;
  #tries = 0;
  #pauseMs = FIRST_PAUSE_MS;
  #lastActivity = 0;
  /** With a link, its timeout; without, the next try. */
  #timer: NodeJS.Timeout | undefined;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.#connect();
  }

  tick(time: number, changes: Pieces): void {
    if (!this.#isOwed()) this.#restartClock();
    this.time = time;
    const tick = this.#ticks.add(time, changes);
    if (this.#isOpen) this.#sendTick(tick);
  }

  ask(op: Op, body = new Writer()): Promise<Reply> {
    return new Promise((resolve, reject) => {
      if (this.ended) return reject(new WorldError(this.ended));
      if (!this.#isOwed()) this.#restartClock();
      this.requests.set(++this.#lastRef, { op, body, resolve, reject });
      if (this.#isOpen) this.#send(op, body, this.#lastRef);
    });
  }

  end(reason: Notice): void {
    this.ended ??= reason;
    this.#hangUp();
    this.#ticks = new KeptTicks();
    for (const request of this.requests.values()) request.reject(new WorldError(reason));
    this.requests.clear();
    this.news.emit("change");
  }

  #isOwed(): boolean {
    return !this.#isOpen || this.#ticks.unanswered.length > 0 || this.requests.size > 0;
  }

  #restartClock(): void {
    this.#lastActivity = performance.now();
  }

  #watchClock(link: Link): void {
    if (link !== this.#link) return;
    const { timeoutMs } = this.#settings;
    const left = this.#isOwed() ? this.#lastActivity + timeoutMs - performance.now() : timeoutMs;
    if (left <= 0) return this.#retry(`no reply for ${timeoutMs} ms`);
    // After a long frame, timers run before sockets are read; an immediate runs after.
    this.#timer = setTimeout(() => setImmediate(() => this.#watchClock(link)), left);
  }

  #connect(movedTo?: string): void {
    const { addresses, tls, token } = this.#settings;
    const address = movedTo ?? addresses[this.#tries++ % addresses.length] ?? "";
    const certified = (movedTo && !this.#movedHasOwnName && this.#link?.address) || address;
    this.#hangUp();
    this.#wasMoved = movedTo !== undefined;
    this.#link = new Link(address, tls, certified, {
      received: (reply) => {
        this.#receive(reply);
        this.news.emit("change");
      },
      progressed: () => this.#restartClock(),
      broke: (cause, isBadCertificate) => {
        if (isBadCertificate && !movedTo) return this.#fail({ code: "tls", message: `${address}: ${cause}` });
        if (isBadCertificate) this.#movedHasOwnName = !this.#movedHasOwnName;
        this.#retry(cause);
      },
    });
    this.#restartClock();
    this.#watchClock(this.#link);
    const hello = new Writer();
    hello.uint(HelloField.v, 1);
    hello.text(HelloField.token, token ?? "");
    this.#send("hello", hello);
  }

  /** Only after welcome: a stalled server would act on an open long after we had given up on it. */
  #open(): void {
    const { seed, resume } = this.#settings;
    const open = new Writer();
    if (this.epoch === undefined) {
      open.uint(OpenField.seed, seed);
      open.uint(OpenField.fresh, resume ? 0 : 1);
    } else {
      open.uint(OpenField.epoch, this.epoch);
      open.uint(OpenField.minTick, this.#ticks.leastResumable);
    }
    this.#send("open", open);
  }

  #hangUp(): void {
    clearTimeout(this.#timer);
    this.#link?.close();
    this.#link = undefined;
    this.#isOpen = false;
  }

  #retry(cause: string): void {
    if (!this.#inOutage)
      this.inbox.push({ code: "disconnected", message: `${this.#link?.address}: ${cause}` });
    this.#inOutage = true;
    this.#hangUp();
    this.#timer = setTimeout(() => this.#connect(), (this.#pauseMs * (1 + Math.random())) / 2);
    this.#pauseMs = Math.min(2 * this.#pauseMs, LONGEST_PAUSE_MS);
    this.news.emit("change");
  }

  #fail(reason: Notice): void {
    this.inbox.push(reason);
    this.end(reason);
  }

  /** The op's message is the body and then the tail. */
  #send(op: Op, body: Writer, ref = 0, tail: Pieces = []): void {
    const frame = new Writer();
    frame.raw(new Uint8Array(4));
    if (ref > 0) writeCell(frame, RequestField.ref, ref);
    if (op !== "hello") frame.text(RequestField.world, this.#settings.world);
    frame.header(RequestField[op], body.length + sizeOf(tail));
    frame.raw(body.view());
    const head = frame.view();
    head.writeUInt32BE(head.length - 4 + sizeOf(tail));
    this.#link?.send([head, ...tail]);
  }

  #sendTick({ number, time, version, changes }: Tick): void {
    const body = new Writer();
    body.uint(TickField.tick, number);
    body.double(TickField.time, time);
    body.uint(TickField.ack, Math.min(this.#ticks.answered, number - 1));
    if (version) body.text(TickField.version, version);
    if (this.#hasBulkForms) body.uint(TickField.tables, 1);
    const sent = this.#hasBulkForms ? changes : [withoutBulkForms(Buffer.concat(changes))];
    body.header(TickField.changes, sizeOf(sent));
    this.#send("tick", body, 0, sent);
  }

  #receive(reply: Reply): void {
    if (reply.op === ReplyField.error) {
      this.#refused(reply);
    } else if (reply.op === ReplyField.welcome) {
      this.#open();
    } else if (reply.op === ReplyField.opened) {
      this.#opened(reply);
    } else if (reply.op === ReplyField.commands) {
      if (this.#ticks.answer(reply.tick, reply.version)) {
        this.inbox.push(reply);
        this.#pauseMs = FIRST_PAUSE_MS;
      }
      this.#ticks.trim(reply.durable, this.#settings.bufferBytes, (notice) => this.inbox.push(notice));
    } else {
      this.#answer(reply.ref, reply);
    }
  }

  #answer(ref: number, reply: Reply): void {
    const request = this.requests.get(ref);
    this.requests.delete(ref);
    request?.resolve(reply);
    if (request?.op === "close") this.end(CLOSED);
  }

  #refused(reply: Reply): void {
    const { code, message } = reply.refusal;
    const asked = this.requests.get(reply.ref);
    const closing = [...this.requests].find(([, request]) => request.op === "close");
    if (code === "moved" && splitAddress(reply.address) && !this.#wasMoved) {
      this.#connect(reply.address);
    } else if (code === "state_lost" && closing) {
      this.#answer(closing[0], reply); // The reply to close was lost, not the request.
    } else if (PASSING.includes(code) || code === (this.#isOpen ? "not_owner" : "limit")) {
      // A connection that we gave up may have taken the world late. Only open can tell.
      this.#retry(`${code}: ${message}`);
    } else if (asked) {
      this.requests.delete(reply.ref);
      asked.reject(new WorldError(reply.refusal));
    } else {
      this.#fail(reply.refusal);
    }
  }

  #opened({ epoch, tick, time, hasBulkForms }: Reply): void {
    if (this.epoch === undefined) {
      this.epoch = epoch;
      this.time = time;
      this.#ticks.answered = tick;
    }
    this.#isOpen = true;
    this.#hasBulkForms = hasBulkForms;
    this.#inOutage = false;
    this.inbox.push({ code: "connected", message: this.#link?.address ?? "" });
    for (const kept of this.#ticks.undurable) if (kept.number > tick) this.#sendTick(kept);
    for (const kept of this.#ticks.unanswered) this.#sendTick(kept);
    for (const [ref, { op, body }] of this.requests) this.#send(op, body, ref);
  }
}
