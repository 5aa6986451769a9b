// npm behavior3, as it ships, with a Command leaf like brainyard's:
//   const context = new GameContext();
//   context.addTree("wolf", JSON.parse(file));
//   const agent = context.spawn("wolf");
//   context.advanceTo(0.1); agent.blackboard.set("hp", 5); agent.tick(); agent.owner.commands;

import { Context, Node, Tree } from "behavior3";
import type { NodeDef, Status, TreeData } from "behavior3";

import { Mailbox } from "./mailbox";
import type { Vars } from "./mailbox";

export type Agent = Tree<GameContext, Mailbox>;

/** A node of the nested dialect. Ids must differ within a tree, since behavior3 keys memory by them. */
export interface NestedNode {
  id: string | number;
  name: string;
  args?: Vars;
  input?: string[];
  output?: string[];
  children?: NestedNode[];
  disabled?: boolean;
}

class CommandLeaf extends Node {
  declare readonly args: { action: string; params?: Vars; await?: boolean };

  static override get descriptor(): NodeDef {
    return { name: "Command", type: "Action", children: 0, desc: "Sends a command to the game" };
  }

  override onTick(agent: Agent): Status {
    if (!this.args.await) {
      agent.owner.send(this.args.action, this.commandArgs());
      return "success";
    }
    const id = agent.resume<number>(this);
    if (id === undefined) return agent.yield(this, agent.owner.request(this.args.action, this.commandArgs()));
    const result = agent.owner.takeResult(id);
    if (!result) return "running";
    this.output.push(...(result.values ?? []));
    return result.status;
  }

  private commandArgs(): Vars | undefined {
    let args = this.args.params;
    this.cfg.input.forEach((name, slot) => {
      const value = this.input[slot];
      // Lists and objects are copied, because later nodes change them in place.
      if (value !== undefined)
        (args ??= {})[name] = typeof value === "object" ? structuredClone(value) : value;
    });
    return args;
  }
}

export class GameContext extends Context {
  constructor() {
    super();
    this.registerNode(CommandLeaf);
  }

  addTree(name: string, file: { root: NestedNode }): void {
    this.trees[name] = this._createTree({ ...structuredClone(file), name } as unknown as TreeData);
  }

  spawn(tree: string): Agent {
    return new Tree(this, new Mailbox(), tree);
  }

  /** Moves the clock, and runs the children of Delay nodes that have come due. */
  advanceTo(seconds: number): void {
    this.update(seconds - this.time);
  }

  override loadTree(name: string): Promise<Node> {
    const root = this.trees[name];
    if (!root) throw new Error(`no tree named ${name} was added`);
    return Promise.resolve(root);
  }
}
