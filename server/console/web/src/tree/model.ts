// A tree as the console draws it, whether it came from a running version or from a file being edited.
import type { Declared } from "../api/types";
import { type ValueMap, brief } from "../json/value";

export type NodeKind = "composite" | "decorator" | "condition" | "action" | "subtree" | "state" | "unknown";
export type Status = "running" | "success" | "failure" | "aborted";

export interface TreeNode {
  /** Unique in its tree, which `id` need not be. */
  key: string;
  /** Names it across edits, where `key` does not. */
  lasting?: string;
  id: string;
  name: string;
  kind: NodeKind;
  declared?: Declared;
  desc: string;
  args: ValueMap;
  input: string[];
  output: string[];
  /** The file that stands in this node's place. */
  path?: string;
  disabled?: boolean;
  parent?: TreeNode;
  children: TreeNode[];
}

/** What a view adds to a node. It is flat, so that an unchanged node is not drawn again. */
export interface Look {
  status?: Status;
  /** The status is from an earlier tick. */
  stale?: boolean;
  note?: string;
  badge?: string;
  /** From 0 to 1: how strongly the node is tinted. */
  heat?: number;
  /** From 0 to 1: the share of successes, drawn as a bar. */
  rate?: number;
  unreached?: boolean;
  breakpoint?: boolean;
  problem?: "error" | "warning";
}

export type Looks = ReadonlyMap<string, Look>;

export function kindOf({ type, role }: Partial<Declared> = {}): NodeKind {
  if (role === "state" || role === "transition") return "state";
  if (role === "subtree") return "subtree";
  const kinds = ["composite", "decorator", "condition", "action"] as const;
  return kinds.find((kind) => type?.toLowerCase().startsWith(kind)) ?? "unknown";
}

/** Depth first, and not below a node that `enter` refuses. */
export function flatten<Node extends { children: Node[] }>(
  root: Node,
  enter: (node: Node) => boolean = () => true,
): Node[] {
  const nodes: Node[] = [];
  const visit = (node: Node): void => {
    nodes.push(node);
    if (enter(node)) node.children.forEach(visit);
  };
  visit(root);
  return nodes;
}

/** Nearest first. */
export function ancestors(node: TreeNode): TreeNode[] {
  const above: TreeNode[] = [];
  for (let parent = node.parent; parent; parent = parent.parent) above.push(parent);
  return above;
}

export function argText(node: TreeNode, name: string): string {
  const value = node.args[name] ?? "";
  return typeof value === "string" ? value : brief(value);
}

export function subject(node: TreeNode): string {
  const arg = node.declared?.subject;
  return arg ? argText(node, arg) : "";
}

export function title(node: TreeNode): string {
  return `${node.name} ${subject(node)}`.trim();
}

/** The arguments and variables, as at most three short lines. */
export function summary(node: TreeNode): string[] {
  const args = Object.entries(node.args)
    .filter(([name, value]) => value !== null && name !== node.declared?.subject)
    .map(([name, value]) => {
      if (value === true) return name;
      const bare = typeof value === "string" && (name === "value" || name === "path");
      return bare ? value : `${name}: ${argText(node, name)}`;
    });
  const lines = args.length > 2 ? [args[0] ?? "", args.slice(1).join(", ")] : args;
  if (node.path) lines.splice(0, lines.length, node.path);
  const input = node.input.filter(Boolean).join(", ");
  const output = node.output.filter(Boolean).join(", ");
  if (input || output) lines.push([input && `(${input})`, output && `→ ${output}`].filter(Boolean).join(" "));
  return lines;
}

export function matches(node: TreeNode, query: string): boolean {
  const wanted = query.trim().toLowerCase();
  if (wanted.startsWith("#")) return node.id.toLowerCase() === wanted.slice(1);
  return [title(node), node.desc, ...summary(node)].some((text) => text.toLowerCase().includes(wanted));
}
