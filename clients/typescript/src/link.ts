import net from "node:net";
import tls from "node:tls";

import { Reply } from "./reply.js";
import type { TlsOptions } from "./types.js";

const CHUNK_BYTES = 1 << 20;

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
  #unsent: Buffer[] = [Buffer.from("BRNY")];
  #writing = false;
  #unread: Buffer[] = [];
  #missing = 4; // The bytes that must come before there is more to do.
  #reply = new Reply();

  constructor(
    readonly address: string,
    secure: TlsOptions | undefined,
    /** The certificate must be for this address's host. */
    certified: string,
    events: LinkEvents,
  ) {
    const place = { host: "", port: 0, ...splitAddress(address), autoSelectFamily: true };
    const name = secure?.servername || (splitAddress(certified)?.host ?? "");
    const identity = {
      servername: net.isIP(name) ? undefined : name,
      checkServerIdentity: (_: string, shown: tls.PeerCertificate) => tls.checkServerIdentity(name, shown),
    };
    const socket = secure ? tls.connect({ ...identity, ...secure, ...place }) : net.connect(place);
    this.#socket = socket.setNoDelay();
    this.#events = events;
    socket.on("data", (chunk: Buffer) => this.#read(chunk));
    socket.on("close", () => this.#break("the server closed the connection"));
    socket.on("error", (error: NodeJS.ErrnoException) =>
      this.#break(
        error.message || String(error.code),
        "authorizationError" in socket && !!socket.authorizationError,
      ),
    );
  }

  /** The pieces must not change afterwards. */
  send(...pieces: Buffer[]): void {
    this.#unsent.push(...pieces);
    if (!this.#writing) this.#write();
  }

  close(): void {
    this.#closed = true;
    this.#socket.destroy();
  }

  /** One chunk at a time, so that a long resend is spread over turns of the event loop. */
  #write(): void {
    const batch: Buffer[] = [];
    let room = CHUNK_BYTES;
    for (let piece; room > 0 && (piece = this.#unsent.shift()); room -= piece.length) {
      if (piece.length > room) this.#unsent.unshift(piece.subarray(room));
      batch.push(piece.subarray(0, room));
    }
    this.#writing = batch.length > 0;
    if (!this.#writing) return;
    this.#socket.write(Buffer.concat(batch), (error) => {
      if (error || this.#closed) return;
      // A dead server's socket takes small writes too, so only large ones show life.
      if (room <= 0) this.#events.progressed();
      if (this.#unsent.length === 0) this.#writing = false;
      else setImmediate(() => this.#closed || this.#write());
    });
  }

  #read(chunk: Buffer): void {
    if (this.#closed) return;
    this.#events.progressed();
    this.#unread.push(chunk);
    if ((this.#missing -= chunk.length) > 0) return;
    let rest = this.#unread.length === 1 ? chunk : Buffer.concat(this.#unread);
    for (;;) {
      const end = 4 + (rest.length < 4 ? 0 : rest.readUInt32BE());
      this.#missing = end - rest.length;
      if (this.#missing > 0 || this.#closed) break;
      this.#takeFrame(rest.subarray(4, end));
      rest = rest.subarray(end);
    }
    this.#unread = rest.length > 0 ? [rest] : [];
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
