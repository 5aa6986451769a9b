// Reads a tree file's text into nodes that know their place in it.
import type { Declared } from "../api/types";
import { type Container, type Syntax, JsonError, member, trySyntax } from "../json/syntax";
import { isMap, toValue } from "../json/value";
import { type TreeNode, flatten, kindOf } from "../tree/model";

/** A node's key is its route from the root, such as "0.2.1". */
export interface FileNode extends TreeNode {
  syntax: Container;
  debug: boolean;
  parent?: FileNode;
  children: FileNode[];
}

export interface NestedDocument {
  form: "nested";
  text: string;
  top: Container;
  root: FileNode;
  nodes: ReadonlyMap<string, FileNode>;
}

export type TreeDocument =
  | NestedDocument
  | { form: "task" | "classic" | "other"; text: string }
  | { form: "broken"; text: string; error: JsonError };

export const ROOT_KEY = "0";

export function textOf(syntax: Syntax | undefined): string {
  if (syntax?.kind === "string") return syntax.value;
  return syntax?.kind === "number" ? syntax.text : "";
}

export function namesOf(syntax: Syntax | undefined): string[] {
  if (syntax?.kind === "string") return [syntax.value];
  return syntax?.kind === "list" ? syntax.entries.map((entry) => textOf(entry.value)) : [];
}

function isSet(syntax: Syntax | undefined): boolean {
  return syntax !== undefined && /^(true|yes|on|1)$/i.test(String(toValue(syntax)));
}

type Find = (name: string) => Declared | undefined;

function readNode(syntax: Syntax, key: string, find: Find, parent?: FileNode): FileNode {
  if (syntax.kind !== "object") throw new JsonError("a node must be an object", syntax.start);
  const id = textOf(member(syntax, "id"));
  const name = textOf(member(syntax, "name"));
  const path = textOf(member(syntax, "path"));
  const argsSyntax = member(syntax, "args");
  const args = argsSyntax && toValue(argsSyntax);
  const node: FileNode = {
    key,
    syntax,
    parent,
    path,
    id,
    lasting: id ? `#${id}` : undefined,
    name: name || (path ? "Subtree" : ""),
    kind: path ? "subtree" : kindOf(find(name)),
    declared: find(name),
    desc: textOf(member(syntax, "desc")),
    args: isMap(args) ? args : {},
    input: namesOf(member(syntax, "input")),
    output: namesOf(member(syntax, "output")),
    disabled: isSet(member(syntax, "disabled")),
    debug: isSet(member(syntax, "debug")),
    children: [],
  };
  const children = member(syntax, "children");
  if (children?.kind === "list") {
    node.children = children.entries.map((entry, at) => readNode(entry.value, `${key}.${at}`, find, node));
  } else if (children?.kind === "object" && children.entries.length > 0) {
    throw new JsonError("children must be a list", children.start);
  }
  return node;
}

// Some editors leave a node's category in `type`, beside its name.
function isTaskNode(node: Syntax | undefined): boolean {
  const type = textOf(member(node, "type"));
  const isCategory = /^(action|condition|decorator|composite)[^_]*$/i.test(type);
  const named = member(node, "name") && !member(node, "task") && !member(node, "evaluator");
  return type !== "" && !(isCategory && named);
}

export function readDocument(text: string, find: Find = () => undefined): TreeDocument {
  const top = trySyntax(text);
  if (top instanceof JsonError) return { form: "broken", text, error: top };
  if (top.kind !== "object") return { form: "other", text };
  const root = member(top, "root");
  if (isTaskNode(root)) return { form: "task", text };
  if (!root || !["name", "id", "children", "path"].some((field) => member(root, field))) {
    if (member(top, "nodes") ?? member(member(top, "data") ?? top, "trees")) return { form: "classic", text };
    return { form: isTaskNode(top) ? "task" : "other", text };
  }
  try {
    const rootNode = readNode(root, ROOT_KEY, find);
    const nodes = new Map(flatten(rootNode).map((node) => [node.key, node]));
    return { form: "nested", text, top, root: rootNode, nodes };
  } catch (error) {
    if (error instanceof JsonError) return { form: "broken", text, error };
    throw error;
  }
}

/** The innermost node whose text holds the offset. */
export function nodeAt(node: FileNode, offset: number): FileNode | undefined {
  if (offset < node.syntax.start || offset >= node.syntax.end) return undefined;
  for (const child of node.children) {
    const found = nodeAt(child, offset);
    if (found) return found;
  }
  return node;
}

export function indexIn(node: FileNode): number {
  return node.parent?.children.indexOf(node) ?? 0;
}
