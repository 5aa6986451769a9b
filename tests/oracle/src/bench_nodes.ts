// The nodes that the benchmark's brains need and npm behavior3 lacks, written as its own nodes are.

import { Blackboard, Node, StackSlice } from "behavior3";
import type { NodeDef, Status, Tree } from "behavior3";

import type { GameContext } from "./behavior3_context";
import { Mailbox } from "./mailbox";

/** An agent as its game sees it. */
export class Creature extends Mailbox {
  readonly events: { name: string; data: unknown }[] = [];
}

export type Brain = Tree<GameContext, Creature>;

/** Ends the nodes that a Guard has set aside, and cancels what they await. */
function abort(brain: Brain, running: StackSlice): void {
  const { stack, owner } = brain;
  const level = stack.length;
  running.move(stack, 0);
  while (stack.length > level) {
    const node = stack.top() as Node;
    if (node instanceof Guard) abort(brain, brain.resume(node) as StackSlice);
    if (node.name === "Command" && !owner.takeResult(brain.resume(node) as number)) owner.send("cancel");
    stack.pop();
  }
}

/** Holds its running descendants off the stack, so that each tick reaches it first. */
export class Guard extends Node {
  declare readonly args: { value: string };

  static override get descriptor(): NodeDef {
    return { name: "Guard", type: "Decorator", children: 1, desc: "Runs its child while a condition holds" };
  }

  override onTick(brain: Brain): Status {
    const { stack } = brain;
    const level = stack.length;
    let running = brain.resume<StackSlice>(this);
    if (!brain.blackboard.eval(this.args.value)) {
      if (running) abort(brain, running);
      return "failure";
    }
    let status: Status;
    if (running) {
      running.move(stack, 0);
      do status = (stack.top() as Node).tick(brain);
      while (status !== "running" && stack.length > level);
    } else {
      status = (this.children[0] as Node).tick(brain);
    }
    if (status !== "running") return status;
    running ??= new StackSlice();
    stack.move(running, level);
    return brain.yield(this, running);
  }
}

export class Cooldown extends Node {
  declare readonly args: { duration: number };
  private readonly readyKey = Blackboard.makePrivateVar(this, "ready");

  static override get descriptor(): NodeDef {
    return { name: "Cooldown", type: "Decorator", children: 1, desc: "Fails for a while after a success" };
  }

  override onTick(brain: Brain, childStatus: Status): Status {
    const now = brain.context.time;
    let status = childStatus;
    if (!brain.resume(this)) {
      if (now < (brain.blackboard.get<number>(this.readyKey) ?? now)) return "failure";
      status = (this.children[0] as Node).tick(brain);
    }
    if (status === "success") brain.blackboard.set(this.readyKey, now + this.args.duration);
    return status;
  }
}

export class QueuedEvent extends Node {
  declare readonly args: { name: string };

  static override get descriptor(): NodeDef {
    return { name: "Event", type: "Condition", children: 0, desc: "Takes the oldest event of a name" };
  }

  override onTick({ owner: { events } }: Brain): Status {
    const index = events.findIndex(({ name }) => name === this.args.name);
    if (index < 0) return "failure";
    this.output.push(events.splice(index, 1)[0]?.data);
    return "success";
  }
}
