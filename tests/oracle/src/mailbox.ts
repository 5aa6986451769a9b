// What passes between one agent and its game, for the runtimes that have no commands of their own.

export type Vars = Record<string, unknown>;

export interface Command {
  action: string;
  args?: Vars;
  id?: number;
}

export interface Result {
  id: number;
  status: "success" | "failure";
  values?: unknown[];
}

export class Mailbox {
  /** The game empties this after each tick. */
  readonly commands: Command[] = [];
  faults = 0;
  private readonly results = new Map<number, Result>();
  private lastId = 0;

  send(action: string, args?: Vars): void {
    this.commands.push({ action, args });
  }

  request(action: string, args?: Vars): number {
    this.commands.push({ action, args, id: ++this.lastId });
    return this.lastId;
  }

  deliver(result: Result): void {
    this.results.set(result.id, result);
  }

  takeResult(id: number): Result | undefined {
    const result = this.results.get(id);
    this.results.delete(id);
    return result;
  }
}
