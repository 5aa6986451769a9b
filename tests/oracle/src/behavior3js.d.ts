// The parts of behavior3js 0.2.2 that the oracle uses; the package has no types of its own.
declare module "behavior3js" {
  export const SUCCESS: number, FAILURE: number, RUNNING: number;

  export class Blackboard {
    get(key: string, tree: string, node: string): unknown;
    set(key: string, value: unknown, tree: string, node: string): void;
  }

  export interface Tick {
    tree: BehaviorTree;
    blackboard: Blackboard;
    _openNodes: BaseNode[];
  }

  export interface BaseNode {
    id: string;
    name: string;
    properties: Record<string, unknown>;
    children?: BaseNode[];
    child?: BaseNode;
    open(tick: Tick): void;
    tick(tick: Tick): number;
    _execute(tick: Tick): number;
  }

  export type NodeClass = new () => BaseNode;
  export const Action: NodeClass;
  export function Class(base: NodeClass, members: Partial<BaseNode> & ThisType<BaseNode>): NodeClass;

  export class BehaviorTree {
    id: string;
    root: BaseNode;
    load(file: object, names: Record<string, NodeClass>): void;
    tick(target: unknown, blackboard: Blackboard): number;
  }
}
