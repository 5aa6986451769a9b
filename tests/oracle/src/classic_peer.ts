// behavior3js as an oracle, with Command and Check leaves, the game's clock, and two of its bugs mended.

import { ExpressionEvaluator } from "behavior3";
import * as b3 from "behavior3js";
import type { BaseNode, Tick } from "behavior3js";

import { Mailbox } from "./mailbox";
import type { Vars } from "./mailbox";
import type { Changes, Peer } from "./scenario";

// Its Repeater looks for the library in a global.
Object.assign(globalThis, { b3 });

function childrenOf(node: BaseNode): BaseNode[] {
  return node.children ?? (node.child ? [node.child] : []);
}

function subtree(node: BaseNode): BaseNode[] {
  return [node, ...childrenOf(node).flatMap(subtree)];
}

/** The topmost node of a pre-empted branch is left open, and would later resume midway. */
function closePreemptedBranches(node: BaseNode): void {
  const execute = node._execute.bind(node);
  node._execute = (tick) => {
    const depth = tick._openNodes.length;
    const status = execute(tick);
    if (status !== b3.RUNNING) tick._openNodes.length = depth;
    const preempted = childrenOf(node).filter((child) => child !== tick._openNodes[depth + 1]);
    for (const { id } of preempted.flatMap(subtree)) tick.blackboard.set("isOpen", false, tick.tree.id, id);
    return status;
  };
}

/** Limiter resets its count each time that it opens, and so never limits. */
function keepLimiterCount(node: BaseNode): void {
  const open = node.open.bind(node);
  node.open = (tick) => {
    if (tick.blackboard.get("i", tick.tree.id, node.id) === undefined) open(tick);
  };
}

/** behavior3js reads the time with `new Date().getTime()`. */
function withClockAt(milliseconds: number, work: () => void): void {
  const RealDate = Date;
  const StoppedDate = class {
    getTime = () => milliseconds;
  };
  Object.assign(globalThis, { Date: StoppedDate });
  try {
    work();
  } finally {
    globalThis.Date = RealDate;
  }
}

/** The name of every node that behavior3js ships. */
export function classicKinds(): string[] {
  const classes = Object.values(b3) as { prototype?: Partial<BaseNode> }[];
  return classes.flatMap(({ prototype }) => (typeof prototype?.name === "string" ? [prototype.name] : []));
}

export class ClassicPeer implements Peer {
  readonly mailbox = new Mailbox();
  private readonly vars: Vars = {};
  private readonly tree = new b3.BehaviorTree();
  private readonly memory = new b3.Blackboard();

  constructor(file: object) {
    this.tree.load(file, { Command: this.commandLeaf(), Check: this.checkLeaf() });
    for (const node of subtree(this.tree.root)) {
      closePreemptedBranches(node);
      if (node.name === "Limiter") keepLimiterCount(node);
      if (node.name === "Error") this.countFaults(node);
    }
  }

  tick(seconds: number, { vars, results }: Changes): void {
    Object.assign(this.vars, vars);
    for (const result of results) this.mailbox.deliver(result);
    withClockAt(seconds * 1000, () => this.tree.tick(null, this.memory));
  }

  blackboard(): Vars {
    return this.vars;
  }

  private countFaults(node: BaseNode): void {
    node.open = () => this.mailbox.faults++;
  }

  private commandLeaf(): b3.NodeClass {
    const { mailbox } = this;
    return b3.Class(b3.Action, {
      name: "Command",
      open(tick: Tick) {
        const action = this.properties.action as string;
        if (this.properties.await)
          tick.blackboard.set("command", mailbox.request(action), tick.tree.id, this.id);
        else mailbox.send(action);
      },
      tick(tick: Tick) {
        if (!this.properties.await) return b3.SUCCESS;
        const result = mailbox.takeResult(tick.blackboard.get("command", tick.tree.id, this.id) as number);
        if (!result) return b3.RUNNING;
        return result.status === "success" ? b3.SUCCESS : b3.FAILURE;
      },
    });
  }

  private checkLeaf(): b3.NodeClass {
    const { vars } = this;
    return b3.Class(b3.Action, {
      name: "Check",
      tick() {
        return new ExpressionEvaluator(this.properties.value as string).evaluate(vars)
          ? b3.SUCCESS
          : b3.FAILURE;
      },
    });
  }
}
