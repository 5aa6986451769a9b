import net from "node:net";
import tls from "node:tls";

import { Reply } from "./reply.js";
import type { Pieces } from "./splicer.js";
import type { TlsOptions } from "./types.js";
import { Writer } from "./wire.js";

const CHUNK_BYTES = 1 << 20;
/** All links read into this, and take what they keep before the next read. */
const landing = Buffer.allocUnsafeSlow(1 << 18);

export function splitAddress(address: string): { host: string; port: number } | undefined {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(address.trim()) ?? [];
  const host = bracketed ?? plain;
  return host && Number(port) > 0 && Number(port) < 65536 ? { host, port: Number(port) } : undefined;
}

export interface LinkEvents {
  received(reply: Reply): void;
  /** Bytes have come, or a part of a large frame has gone. */
  progressed(): void;
  broke(cause: string, isBadCertificate: boolean): void;
}

/** One connection. It reports nothing once it is closed. */
export class Link {
  readonly #socket: net.Socket;
  readonly #events: LinkEvents;
  #closed = false;
  #unsent: Uint8Array[] = [Buffer.from("BRNY")];
  #writing = false;
  readonly #unread = new Writer();
  #reply = new Reply();

  constructor(
    readonly address: string,
    secure: TlsOptions | undefined,
    /** The certificate must be for this address's host. */
    certified: string,
    events: LinkEvents,
  ) {
    const onread = { buffer: landing, callback: (size: number) => this.#read(landing.subarray(0, size)) };
    const place = { host: "", port: 0, ...splitAddress(address), autoSelectFamily: true, onread };
    const name = secure?.servername || (splitAddress(certified)?.host ?? "");
    const identity = {
      servername: net.isIP(name) ? undefined : name,
      checkServerIdentity: (_: string, shown: tls.PeerCertificate) => tls.checkServerIdentity(name, shown),
    };
    const socket = secure ? tls.connect({ ...identity, ...secure, ...place }) : net.connect(place);
    this.#socket = socket.setNoDelay();
    this.#events = events;
    socket.on("close", () => this.#break("the server closed the connection"));
    socket.on("error", (error: NodeJS.ErrnoException) =>
      this.#break(
        error.message || String(error.code),
        "authorizationError" in socket && !!socket.authorizationError,
      ),
    );
  }

  send(pieces: Pieces): void {
    for (const piece of pieces) this.#unsent.push(piece);
    if (!this.#writing) this.#write();
  }

  close(): void {
    this.#closed = true;
    this.#socket.destroy();
  }

  /** One chunk at a time, so that a long resend is spread over turns of the event loop. */
  #write(): void {
    const batch: Uint8Array[] = [];
    let room = CHUNK_BYTES;
    for (let piece; room > 0 && (piece = this.#unsent.shift()); room -= piece.length) {
      if (piece.length > room) this.#unsent.unshift(piece.subarray(room));
      batch.push(piece.subarray(0, room));
    }
    const last = batch.pop();
    this.#writing = last !== undefined;
    if (!last) return;
    this.#socket.cork();
    for (const piece of batch) this.#socket.write(piece);
    this.#socket.write(last, (error) => {
      if (error || this.#closed) return;
      // A dead server's socket takes small writes too, so only large ones show life.
      if (room <= 0) this.#events.progressed();
      if (this.#unsent.length === 0) this.#writing = false;
      else setImmediate(() => this.#closed || this.#write());
    });
    this.#socket.uncork();
  }

  /** Says whether to read on. */
  #read(chunk: Buffer): boolean {
    if (this.#closed) return false;
    this.#events.progressed();
    const unread = this.#unread;
    if (unread.length > 0) unread.raw(chunk);
    let rest = unread.length > 0 ? unread.view() : chunk;
    const before = rest.length;
    for (let end; rest.length >= 4 && rest.length >= (end = 4 + rest.readUInt32BE()) && !this.#closed;) {
      this.#takeFrame(rest.subarray(4, end));
      rest = rest.subarray(end);
    }
    if (rest.length < before || unread.length === 0) {
      unread.clear();
      unread.raw(rest);
    }
    return true;
  }

  #takeFrame(frame: Buffer): void {
    const reply = this.#reply;
    try {
      reply.addPart(frame);
    } catch (error) {
      return this.#break(String(error));
    }
    if (reply.more) return;
    this.#reply = new Reply();
    this.#events.received(reply);
  }

  #break(cause: string, isBadCertificate = false): void {
    if (this.#closed) return;
    this.close();
    this.#events.broke(cause, isBadCertificate);
  }
}
