import { once } from "node:events";

import { Batch } from "./batch.js";
import type { Column, Columns, Flags } from "./columns.js";
import type { Run } from "./commands.js";
import { ChangesField, ExportField } from "./fields.js";
import { splitAddress } from "./link.js";
import { Notes } from "./notes.js";
import { Reply } from "./reply.js";
import { CLOSED, Session, type Settings } from "./session.js";
import type {
  AgentSummary,
  Cancel,
  Command,
  Control,
  Id,
  Input,
  Notice,
  Options,
  SpawnOptions,
  Value,
} from "./types.js";
import { WorldError } from "./types.js";
import { checkCount, checkId, checkText, toCell } from "./values.js";
import { Writer } from "./wire.js";

const LATEST_TIME = 9e9;
const MOST_WARNINGS = 100; // Scripts can make up any number of actions.

function settingsFor(world: string, options: Options): Settings {
  const given = options.addresses?.length
    ? options.addresses
    : process.env.BRAINYARD_ADDRESS || "127.0.0.1:7400";
  const addresses = typeof given === "string" ? given.split(",") : [...given];
  const bad = addresses.find((address) => !splitAddress(address));
  if (bad !== undefined) throw new TypeError(`expected HOST:PORT, not "${bad}"`);
  return {
    world: checkText(world),
    addresses,
    resume: options.resume ?? false,
    seed: checkId(options.seed ?? 0),
    token: options.token,
    tls: options.tls === true ? {} : options.tls || undefined,
    timeoutMs: checkCount("timeoutMs", options.timeoutMs ?? 10_000, 1, 2 ** 31 - 1),
    bufferBytes: checkCount("bufferBytes", options.bufferBytes ?? 64 * 2 ** 20, 0),
  };
}

function printNotice({ code, message, agent }: Notice): void {
  if (code === "connected") return;
  console.error(`brainyard: ${code}: ${message}${agent === undefined ? "" : ` (agent ${agent})`}`);
}

/**
 * One world on a brainyard server. In each frame, tell it what changed, call `tick`, and call `poll`.
 * It reconnects and resends by itself. docs/clients.md describes the behaviour.
 */
export class World {
  /** For the actions that `on` has no handler for. */
  onCommand: ((command: Command) => void) | undefined;
  onCancel: ((cancel: Cancel) => void) | undefined;
  /** By default, all but `connected` go to standard error. */
  onNotice: ((notice: Notice) => void) | undefined = printNotice;

  readonly #handlers = new Map<string, { one?: (command: Command) => void; many?: (batch: Batch) => void }>();
  /** The actions that have been warned of. */
  readonly #unhandled = new Set<string>();
  readonly #notes = new Notes();
  readonly #session: Session;
  readonly #maxInFlight: number;
  readonly #maxEvents: number;
  #ticksSent = 0;
  #ticksHandled = 0;
  #runsHandled = 0; // Of the inbox's first reply.
  /** How many ticks had been sent when each id lost its holder. */
  readonly #despawned = new Map<bigint, number>();

  /** Starts connecting. The world keeps the process alive until it is closed or fails. */
  constructor(name: string, options: Options = {}) {
    this.#maxInFlight = checkCount("maxInFlight", options.maxInFlight ?? 4, 1);
    this.#maxEvents = checkCount("maxEvents", options.maxEvents ?? 100_000, 0);
    this.#session = new Session(settingsFor(name, options));
  }

  /** Why the world can go no further, unless it was closed. */
  get failure(): Notice | undefined {
    return this.#session.ended === CLOSED ? undefined : this.#session.ended;
  }

  /** The time of the last tick; for a resumed world, once it is open. */
  get time(): number {
    return this.#session.time;
  }

  /** Sets the handler of an action. `Args` is your word for what the trees send; it is not checked. */
  on<Args = Record<string, Value>>(action: string, handler: (command: Command<Args>) => void): this {
    this.#handlers.set(action, { one: handler as (command: Command) => void });
    return this;
  }

  /** Sets a handler that takes the action's commands in batches, with no allocation for each. */
  onMany(action: string, handler: (batch: Batch) => void): this {
    this.#handlers.set(action, { many: handler });
    return this;
  }

  spawn(agent: Id, tree: string, options: SpawnOptions = {}): void {
    this.#notes.spawn(agent, "tree", tree, options);
  }

  /** Adds an agent that carries on from a brain that `export` gave. */
  import(agent: Id, brain: string, options: SpawnOptions = {}): void {
    this.#notes.spawn(agent, "brain", brain, options);
  }

  /** None of the agent's commands reaches a handler from now on, and its id is free. */
  despawn(agent: Id): void {
    const { unborn } = this.#notes.agents.remove(agent);
    if (!unborn && this.#ticksSent > this.#ticksHandled) this.#despawned.set(BigInt(agent), this.#ticksSent);
  }

  control(agent: Id, change: Control): void {
    this.#notes.control(agent, change);
  }

  /** Sets a variable, unless that is the value last given. Null or undefined clears it. */
  set(agent: Id, key: string, value: Input): void {
    this.#notes.agents.set(agent, key, toCell(value), false);
  }

  /** For a key that the brain writes too: sends even a value that has not changed. */
  overwrite(agent: Id, key: string, value: Input): void {
    this.#notes.agents.set(agent, key, toCell(value), true);
  }

  setShared(key: string, value: Input): void {
    this.#notes.shared.set(key, toCell(value), false);
  }

  setEntity(entity: Id, key: string, value: Input): void {
    this.#notes.entities.set(entity, key, toCell(value), false);
  }

  forget(entity: Id): void {
    this.#notes.entities.remove(entity);
  }

  /** Answers an awaited command. The values become its node's outputs. */
  result(agent: Id, id: Id, success = true, values: readonly Input[] = []): void {
    this.#notes.result(agent, id, success, values);
  }

  /** Sends an event to an agent, a group, or by default all. False if `maxEvents` are waiting. */
  emit(name: string, data?: Input, to: { agent?: Id; group?: string } = {}): boolean {
    if (this.#notes.events >= this.#maxEvents) return false;
    this.#notes.emit(name, data, to);
    return true;
  }

  /** As `overwrite` for each agent and column, at a fraction of the cost. The agents may be in any order. */
  setMany(agents: ArrayLike<Id>, columns: Columns): void {
    this.#notes.agents.setMany(ChangesField.columns, agents, columns);
  }

  setEntities(entities: ArrayLike<Id>, columns: Columns): void {
    this.#notes.entities.setMany(ChangesField.entities, entities, columns);
  }

  /** As `result` for each row. The columns hold each row's first value, its second, and so on. */
  resultMany(
    agents: ArrayLike<Id>,
    ids: ArrayLike<Id>,
    successes: Flags,
    values: readonly Column[] = [],
  ): void {
    this.#notes.resultMany(agents, ids, successes, values);
  }

  /** Sends each agent an event whose data is a map of its row. False if they would pass `maxEvents`. */
  emitMany(name: string, agents: ArrayLike<Id>, columns: Columns = {}): boolean {
    return this.#notes.emitMany(name, agents, columns, this.#maxEvents);
  }

  /** Sends the changes as a tick, at a time in seconds. False if it cannot yet; they then wait. */
  tick(time: number): boolean {
    if (!(typeof time === "number" && time >= this.time && time <= LATEST_TIME)) {
      throw new RangeError(`time must be from ${this.time} to ${LATEST_TIME} seconds, not ${time}`);
    }
    if (!this.#canTick()) return false;
    this.#ticksSent++;
    this.#session.tick(time, this.#notes.take());
    return true;
  }

  /** Runs the handlers for what has arrived. If one throws, the next call carries on after it. */
  poll(): void {
    const { inbox } = this.#session;
    for (let first; (first = inbox[0]);) {
      if (!(first instanceof Reply)) {
        inbox.shift();
        this.#notice(first);
        continue;
      }
      const run = first.runs[this.#runsHandled];
      if (run) this.#obeyNext(run);
      else this.#endReply(first);
    }
  }

  /** Ticks as soon as it can, and polls until all is answered. Rejects with a WorldError if the world ends. */
  async step(time: number, { signal }: { signal?: AbortSignal } = {}): Promise<void> {
    await this.#pollUntil(() => this.tick(time), signal);
    await this.#pollUntil(
      () => this.#ticksSent === this.#ticksHandled && this.#session.requests.size === 0 && !this.failure,
      signal,
    );
  }

  /** Each agent's brain, for `import`, or null for an unknown agent. */
  async export(agents: Iterable<Id>): Promise<(string | null)[]> {
    const body = new Writer();
    body.message(ExportField.agents, () => {
      for (const agent of agents) body.varint(checkId(agent));
    });
    return (await this.#session.ask("export", body)).brains;
  }

  async list(): Promise<AgentSummary[]> {
    return (await this.#session.ask("list")).agents;
  }

  /** Deletes the world from the server and its store, and then closes. */
  async destroy(): Promise<void> {
    await this.#session.ask("close");
  }

  /** Hangs up at once, and leaves the world on the server. */
  close(): void {
    this.#session.end(CLOSED);
    this.#session.inbox.length = 0;
  }

  #canTick(): boolean {
    const { epoch, ended } = this.#session;
    return epoch !== undefined && !ended && this.#ticksSent - this.#ticksHandled < this.#maxInFlight;
  }

  async #pollUntil(condition: () => boolean, signal: AbortSignal | undefined): Promise<void> {
    for (;;) {
      signal?.throwIfAborted();
      this.poll();
      if (condition()) return;
      if (this.#session.ended) throw new WorldError(this.#session.ended);
      // After an abort, the next turn throws the signal's own reason.
      await once(this.#session.news, "change", { signal }).catch(() => undefined);
    }
  }

  #isGone({ agents }: Run["table"], row: number): boolean {
    return this.#despawned.size > 0 && (this.#despawned.get(agents[row] ?? 0n) ?? 0) > this.#ticksHandled;
  }

  /** Takes one command, or one batch, from the run. */
  #obeyNext(run: Run): void {
    const { table, from: row } = run;
    const handler = table.action === undefined ? undefined : this.#handlers.get(table.action);
    const isGone = this.#isGone(table, run.from++);
    if (handler?.many && !isGone) {
      if (this.#despawned.size === 0) run.from = run.to;
      while (run.from < run.to && !this.#isGone(table, run.from)) run.from++;
    }
    if (run.from === run.to) this.#runsHandled++;
    if (isGone) return;
    if (handler?.many) return handler.many(new Batch(table, row, run.from));
    const command = table.command(row);
    if (table.action === undefined) return this.onCancel?.({ agent: command.agent, id: command.id ?? 0n });
    const one = handler?.one ?? this.onCommand;
    if (one) one(command);
    else if (command.id) this.#warnOfUnhandled(command);
  }

  #warnOfUnhandled({ agent, action }: Command): void {
    if (this.#unhandled.size === MOST_WARNINGS || this.#unhandled.has(action)) return;
    this.#unhandled.add(action);
    this.#notice({
      code: "unhandled_command",
      message: `nothing handles the awaited command ${action}`,
      agent,
    });
  }

  #notice(notice: Notice): void {
    if (notice.code === "unknown_agent" && notice.agent !== undefined)
      this.#notes.agents.dropIdle(notice.agent);
    this.onNotice?.(notice);
  }

  #endReply({ errors, errorsLeftOut }: Reply): void {
    const rest = errorsLeftOut ? [{ code: "errors_left_out", message: `${errorsLeftOut} more errors` }] : [];
    this.#session.inbox.splice(0, 1, ...errors, ...rest);
    this.#runsHandled = 0;
    this.#ticksHandled++;
    for (const [agent, sent] of this.#despawned)
      if (sent <= this.#ticksHandled) this.#despawned.delete(agent);
  }
}
