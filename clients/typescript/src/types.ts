/** An unsigned 64-bit id. A number must be a safe integer. */
export type Id = bigint | number;

/** A value from the server. An integer is a bigint only if a number cannot hold it safely. */
export type Value = null | boolean | number | bigint | string | Value[] | { [key: string]: Value };

/** A value for the server. An object is an array, a typed array, a Map, or a record of its own fields. */
export type Input = undefined | null | boolean | number | bigint | string | object;

export interface Command<Args = Record<string, Value>> {
  agent: bigint;
  action: string;
  args: Args;
  /** Set if the brain awaits a result. */
  id: bigint | undefined;
}

/** Withdraws an awaited command. */
export interface Cancel {
  agent: bigint;
  id: bigint;
}

/** News of the connection, an error in a tick, or a refusal. docs/clients.md lists the codes. */
export interface Notice {
  code: string;
  message: string;
  agent?: bigint;
}

export interface AgentSummary {
  agent: bigint;
  tree: string;
  awaiting: Command[];
}

export interface SpawnOptions {
  /** These count as calls of `set`. */
  vars?: Record<string, Input>;
  group?: string;
  /** The agent runs only in every so many ticks. */
  every?: number;
}

export interface Control {
  /** Aborts what the agent is doing, as `reset` and `enabled: false` do. It keeps its variables. */
  tree?: string;
  reset?: boolean;
  enabled?: boolean;
  /** Holds the agent where it is. Its results and events wait for it. */
  paused?: boolean;
  /** With "", none. */
  group?: string;
  every?: number;
}

/** PEM text. These go to Node's `tls.connect`. */
export interface TlsOptions {
  ca?: string;
  cert?: string;
  key?: string;
  servername?: string;
}

export interface Options {
  /** Servers as HOST:PORT, tried in turn. By default $BRAINYARD_ADDRESS, or else 127.0.0.1:7400. */
  addresses?: string | readonly string[];
  /** Takes over what the server has of the world, instead of starting afresh. */
  resume?: boolean;
  seed?: Id;
  token?: string;
  /** True trusts Node's authorities. */
  tls?: boolean | TlsOptions;
  /** How long a server may be silent while it owes a reply: 10,000. */
  timeoutMs?: number;
  /** Ticks whose replies have not been polled: 4. */
  maxInFlight?: number;
  /** Answered ticks kept for resending after a crash: 64 MiB. */
  bufferBytes?: number;
  /** Events that wait for the next tick: 100,000. */
  maxEvents?: number;
}

/** The world has failed or is closed, or the server refused a request. */
export class WorldError extends Error {
  override readonly name = "WorldError";
  readonly code: string;

  constructor({ code, message }: Notice) {
    super(`${code}: ${message}`);
    this.code = code;
  }
}
