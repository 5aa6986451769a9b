// npm behavior3 as an oracle. Two of its bugs would touch most random trees, so they are mended from
// outside; the generator steers around the others.

import { Blackboard } from "behavior3";
import type { Node, NodeContructor, Status } from "behavior3";

import { GameContext } from "./behavior3_context";
import type { Agent, NestedNode } from "./behavior3_context";
import type { Mailbox, Vars } from "./mailbox";
import type { Changes, Peer } from "./scenario";

type Step = (agent: Agent, status: Status) => Status;

function descendants(node: Node): Node[] {
  return node.children.flatMap((child) => [child, ...descendants(child)]);
}

/** Timeout, Race and Watchdog leave the memory of the nodes that they drop, which then resume midway. */
function forgettingDroppedNodes(node: Node, step: Step): Step {
  return (agent, status) => {
    const result = step(agent, status);
    if (result === "running") return result;
    for (const dropped of descendants(node)) {
      for (const key of ["YIELD", "trigger"])
        agent.blackboard.set(Blackboard.makeTempVar(dropped, key), undefined);
      if (dropped.name === "WaitForEvent") agent.context.off(dropped.cfg.args.event as string, agent);
    }
    return result;
  };
}

/** Between two tries, a retry node takes whichever node ended last, anywhere, for its own child. */
function deafBetweenTries(node: Node, step: Step): Step {
  let childIsRunning = false;
  return (agent, status) => {
    const result = step(agent, childIsRunning ? status : "running");
    childIsRunning = agent.stack.top() !== node;
    return result;
  };
}

const MENDS: Record<string, (node: Node, step: Step) => Step> = {
  Timeout: forgettingDroppedNodes,
  Race: forgettingDroppedNodes,
  Watchdog: forgettingDroppedNodes,
  RetryUntilSuccess: deafBetweenTries,
  RetryUntilFailure: deafBetweenTries,
};

/** The name of every node that behavior3 ships. */
export function nestedKinds(): string[] {
  return Object.values<NodeContructor<Node>>(new GameContext().nodeCtors).map(
    ({ descriptor }) => descriptor.name,
  );
}

export class NestedPeer implements Peer {
  readonly mailbox: Mailbox;
  // Events reach every tree of a context, so each agent has its own.
  private readonly context = new GameContext();
  private readonly agent: Agent;

  constructor(file: { root: NestedNode }) {
    this.context.addTree("tree", file);
    this.agent = this.context.spawn("tree");
    this.mailbox = this.agent.owner;
    const root = this.agent.root as Node;
    for (const node of [root, ...descendants(root)]) {
      node.error = () => this.mailbox.faults++;
      node.warn = node.debug = () => undefined;
      const mend = MENDS[node.name];
      if (mend) node.onTick = mend(node, node.onTick.bind(node)) as Node["onTick"];
    }
  }

  tick(seconds: number, { vars, results, events }: Changes): void {
    for (const [key, value] of Object.entries(vars)) this.agent.blackboard.set(key, value);
    for (const result of results) this.mailbox.deliver(result);
    this.context.advanceTo(seconds);
    for (const { name, data } of events) this.context.dispatch(name, undefined, data);
    if (this.agent.tick() === "interrupted")
      throw new Error("a node threw, which no generated tree should do");
  }

  blackboard(): Vars {
    const entries = Object.entries(this.agent.blackboard.values);
    return Object.fromEntries(
      entries.filter(([key]) => !Blackboard.isTempVar(key) && !Blackboard.isPrivateVar(key)),
    );
  }
}
