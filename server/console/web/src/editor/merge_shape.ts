// Joins two sets of additions, removals and moves in one tree, into the shape that the tree should have.
import { diffArrays } from "diff";
import { positionAt } from "../json/syntax";
import type { FileNode, NestedDocument } from "./document";
import { matchNodes } from "./match_nodes";
import { type Settle, type Side, changedFields } from "./merge_fields";

/** One node, in each version that has it. */
export interface MergedNode extends Partial<Record<Side | "base", FileNode>> {
  children: MergedNode[];
}

export type Versions = Record<Side | "base", NestedDocument>;

const SIDES = ["theirs", "mine"] as const;
const other = (side: Side): Side => (side === "mine" ? "theirs" : "mine");

export function describe(node: FileNode | undefined): string {
  if (!node?.parent) return "the top of the tree";
  return node.id ? `node ${node.id} (${node.name})` : node.name;
}

/** The items of `after` that keep their order in `before`. */
export function inOrder<T>(before: T[], after: T[]): Set<T> {
  const kept = diffArrays(before, after).filter((part) => !part.added && !part.removed);
  return new Set(kept.flatMap((part) => part.value));
}

/** The roots of the three versions must stand for the same node. */
export class ShapeMerger {
  private readonly merged = new Map<FileNode, MergedNode>();
  /** The nodes that each side added, moved, or put in another order. */
  private readonly placed = { mine: new Set<MergedNode>(), theirs: new Set<MergedNode>() };
  /** For each node that is kept, the version that says where it goes. */
  private readonly placedBy = new Map<MergedNode, Side | "base">();

  constructor(
    private readonly versions: Versions,
    private readonly settle: Settle,
  ) {
    for (const base of versions.base.nodes.values()) this.merged.set(base, { base, children: [] });
    for (const side of SIDES) {
      const origins = matchNodes(versions.base, versions[side]);
      for (const node of versions[side].nodes.values()) {
        const origin = origins.get(node);
        this.merged.set(node, Object.assign(origin ? this.of(origin) : { children: [] }, { [side]: node }));
      }
      for (const parent of versions[side].nodes.values()) {
        const stayed = inOrder(this.childrenOf(this.of(parent).base), this.childrenOf(parent));
        for (const child of this.childrenOf(parent)) if (!stayed.has(child)) this.placed[side].add(child);
      }
    }
  }

  /** Nothing if the changes cannot be joined by node. */
  merge(): MergedNode | undefined {
    const all = new Set(this.merged.values());
    for (const node of all) this.choosePlace(node);
    for (const side of SIDES) this.settleRemovals(this.versions.base.root, side);
    for (const node of all) this.leaveRemovedParent(node);
    for (const node of all) if (!this.settleRing(node)) return undefined;
    const top = this.of(this.versions.base.root);
    this.gatherChildren(top);
    return top;
  }

  private of(node: FileNode): MergedNode {
    return this.merged.get(node) as MergedNode;
  }

  private childrenOf(node: FileNode | undefined): MergedNode[] {
    return node?.children.map((child) => this.of(child)) ?? [];
  }

  private parentIn(node: MergedNode, version: Side | "base" | undefined): MergedNode | undefined {
    const parent = version && node[version]?.parent;
    return parent && this.of(parent);
  }

  private parentOf(node: MergedNode): MergedNode | undefined {
    return this.parentIn(node, this.placedBy.get(node));
  }

  private ask(kind: string, base: FileNode, outcome: (side: Side) => string): Side {
    const { line } = positionAt(this.versions.base.text, base.syntax.start);
    const [mine, theirs] = [outcome("mine"), outcome("theirs")];
    return this.settle({ key: `${kind} ${base.key}`, what: describe(base), line, mine, theirs });
  }

  private askWhere(node: MergedNode, base: FileNode): Side {
    return this.ask("place", base, (side) => `Under ${describe(node[side]?.parent)}`);
  }

  private choosePlace(node: MergedNode): void {
    if (node.base && !(node.mine && node.theirs)) return;
    const placers = SIDES.filter((side) => this.placed[side].has(node));
    const movers = placers.filter((side) => this.parentIn(node, side) !== this.parentIn(node, "base"));
    const apart = movers.length === 2 && this.parentIn(node, "mine") !== this.parentIn(node, "theirs");
    this.placedBy.set(
      node,
      apart && node.base ? this.askWhere(node, node.base) : (movers[0] ?? placers[0] ?? "base"),
    );
  }

  /** A branch that one side removed is a clash if the other side worked on it. */
  private settleRemovals(base: FileNode, remover: Side): void {
    const removed: MergedNode[] = [];
    const walk = (node: FileNode): void => {
      if (this.of(node)[remover]) return this.settleRemovals(node, remover);
      removed.push(this.of(node));
      node.children.forEach(walk);
    };
    const keeper = other(remover);
    const workedOn = (node: MergedNode): boolean =>
      node[keeper] !== undefined &&
      (this.parentIn(node, keeper) !== this.parentIn(node, "base") ||
        changedFields(node.base?.syntax, node[keeper].syntax, ["id", "children"]).length > 0 ||
        this.childrenOf(node[keeper]).some((child) => this.parentIn(child, "base") !== node));
    for (const top of base.children) {
      removed.length = 0;
      walk(top);
      if (!removed.some(workedOn)) continue;
      if (this.ask("removal", top, (side) => (side === keeper ? "Changed" : "Removed")) !== keeper) continue;
      for (const node of removed) if (node[keeper]) this.placedBy.set(node, keeper);
    }
  }

  /** A node that was moved into a branch that is removed stays where the remover has it. */
  private leaveRemovedParent(node: MergedNode): void {
    const side = this.placedBy.get(node);
    if (side === undefined || side === "base" || !node[other(side)]) return;
    let parent = this.parentOf(node);
    while (parent && !parent.base) parent = this.parentOf(parent);
    if (parent && !this.placedBy.has(parent)) this.placedBy.set(node, other(side));
  }

  /** Each side may have moved a node under the other's. False if choosing a side does not undo that. */
  private settleRing(start: MergedNode): boolean {
    const ringFrom = (): MergedNode[] => {
      const path = new Set([start]);
      let node = this.parentOf(start);
      for (; node && !path.has(node); node = this.parentOf(node)) path.add(node);
      return node === start ? [...path] : [];
    };
    const ring = ringFrom();
    if (ring.length === 0 || !start.base) return true;
    const side = this.askWhere(start, start.base);
    for (const node of ring) if (node[side]) this.placedBy.set(node, side);
    return ringFrom().length === 0;
  }

  private gatherChildren(parent: MergedNode): void {
    const from = (version: Side | "base") => (child: MergedNode) => this.placedBy.get(child) === version;
    const children = this.childrenOf(parent.base).filter(from("base"));
    for (const side of SIDES) {
      let at = 0;
      for (const child of this.childrenOf(parent[side])) {
        if (from(side)(child)) {
          // Where both put something in one place, theirs goes first.
          while (side === "mine" && children[at] && from("theirs")(children[at] as MergedNode)) at++;
          children.splice(at++, 0, child);
        } else if (from("base")(child)) {
          at = children.indexOf(child) + 1;
        }
      }
    }
    parent.children = children;
    for (const child of children) this.gatherChildren(child);
  }
}
