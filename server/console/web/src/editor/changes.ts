// Every change that the editor makes to a nested tree, each as the smallest edit of its text.
import {
  formatLike,
  insertEntry,
  isSpread,
  lift,
  removeEntry,
  replaceValue,
  setMember,
  splice,
} from "../json/edit";
import { type Container, JsonError, member, trySyntax } from "../json/syntax";
import { type ValueMap, toJson } from "../json/value";
import { ancestors, flatten } from "../tree/model";
import { type FileNode, type NestedDocument, indexIn, namesOf, readDocument, textOf } from "./document";

/** The new text, and the node to select in it. */
export interface Change {
  text: string;
  select?: string;
}

/** Among the children of `parent`, counted before the change. */
export interface Place {
  parent: FileNode;
  index: number;
}

export function reread(text: string, key: string): [NestedDocument, FileNode] {
  const document = readDocument(text);
  const node = document.form === "nested" ? document.nodes.get(key) : undefined;
  if (document.form !== "nested" || !node) throw new Error("The change would damage the file.");
  return [document, node];
}

function setOn(text: string, object: Container, key: string, json: string | undefined): string {
  const lifted = json === undefined ? undefined : formatLike(text, object, json);
  return setLifted(text, object, [key], lifted);
}

/** Sets a field such as ["desc"] or ["args", "time"] to lifted text, or removes it. */
export function setLifted(
  text: string,
  object: Container,
  [field = "", inner]: string[],
  lifted?: string,
): string {
  const before = member(object, "root") ? "root" : "children";
  if (inner === undefined) return setMember(text, object, field, lifted, { before });
  const holder = member(object, field);
  if (holder?.kind === "object")
    return setMember(text, holder, inner, lifted, { ownLine: isSpread(text, object) });
  return lifted === undefined ? text : setOn(text, object, field, `{${JSON.stringify(inner)}: ${lifted}}`);
}

/** `json` is the field's new value; without it the field is removed. */
export function setField({ text }: NestedDocument, node: FileNode, field: string, json?: string): Change {
  return { text: setOn(text, node.syntax, field, json), select: node.key };
}

export function setTreeField({ text, top }: NestedDocument, field: string, json?: string): string {
  return setOn(text, top, field, json);
}

export function setFlag(
  document: NestedDocument,
  node: FileNode,
  flag: "disabled" | "debug",
  on: boolean,
): Change {
  return setField(document, node, flag, on ? "true" : undefined);
}

export function setArg(document: NestedDocument, node: FileNode, name: string, json?: string): Change {
  const { text } = document;
  const args = member(node.syntax, "args");
  if (args?.kind !== "object") {
    if (json === undefined) return { text, select: node.key };
    return setField(document, node, "args", `{${JSON.stringify(name)}: ${json}}`);
  }
  if (json === undefined && args.entries.length === 1 && member(args, name)) {
    return setField(document, node, "args");
  }
  const lifted = json === undefined ? undefined : formatLike(text, args, json);
  const ownLine = isSpread(text, node.syntax);
  return { text: setMember(text, args, name, lifted, { ownLine }), select: node.key };
}

export function setSlot(
  document: NestedDocument,
  node: FileNode,
  side: "input" | "output",
  slot: number,
  variable: string,
): Change {
  const list = member(node.syntax, side);
  const old = list?.kind === "list" ? list.entries[slot] : undefined;
  if (old && variable)
    return { text: splice(document.text, old, JSON.stringify(variable)), select: node.key };
  const length = Math.max(node[side].length, slot + 1);
  const names = Array.from({ length }, (_, at) => (at === slot ? variable : (node[side][at] ?? "")));
  while (names.at(-1) === "") names.pop();
  return setField(document, node, side, names.length > 0 ? JSON.stringify(names) : undefined);
}

/** Why a state cannot have a name, if it cannot. */
export function stateNameFault(state: FileNode, name: string): string | undefined {
  if (!name) return "a state needs a name";
  const isTaken = state.parent?.children.some((other) => other !== state && other.args.state === name);
  return isTaken ? `another state is named ${name}` : undefined;
}

/** Renames a state, and with it the transitions and the machine's `initial` that name it. */
export function renameState(document: NestedDocument, state: FileNode, name: string): Change {
  const machine = state.parent;
  const old = state.args.state;
  const others = machine?.children.filter((node) => node !== state && node.name === "State") ?? [];
  const ambiguous = others.some((other) => other.args.state === old || other.args.state === name);
  if (!machine || !old || !name || ambiguous) return setArg(document, state, "state", JSON.stringify(name));

  const transitions = machine.children
    .flatMap((child) => (child.name === "State" ? child.children : [child]))
    .filter((node) => node.name === "Transition");
  const mention = (node: FileNode, arg: string) =>
    node.args[arg] === old ? (member(member(node.syntax, "args"), arg) ?? []) : [];
  const text = [
    mention(state, "state"),
    mention(machine, "initial"),
    ...transitions.map((t) => mention(t, "to")),
  ]
    .flat()
    .sort((a, b) => b.start - a.start)
    .reduce((edited, span) => splice(edited, span, JSON.stringify(name)), document.text);
  return { text, select: state.key };
}

export function insertLifted(document: NestedDocument, { parent, index }: Place, lifted: string): Change {
  const list = member(parent.syntax, "children");
  if (list?.kind !== "list") {
    const [withList, node] = reread(setMember(document.text, parent.syntax, "children", "[]"), parent.key);
    return insertLifted(withList, { parent: node, index: 0 }, lifted);
  }
  const hasLines = document.text.trim().includes("\n");
  return {
    text: insertEntry(document.text, list, index, lifted, hasLines),
    select: `${parent.key}.${index}`,
  };
}

/** Hands out ids in the file's own form: behavior3editor 1 needs numbers, and 2 writes text and a uuid. */
export function identities({ root, nodes }: NestedDocument): () => ValueMap {
  const numbers = [...nodes.values()].map((node) => Number(node.id)).filter((id) => id < 2 ** 31);
  let last = Math.floor(numbers.reduce((a, b) => Math.max(a, b), nodes.size));
  const asText = member(root.syntax, "id")?.kind === "string";
  const stableKey = ["uuid", "$id"].find((key) => member(root.syntax, key));
  return () => {
    const id = asText ? String(++last) : ++last;
    const random = [...crypto.getRandomValues(new Uint8Array(12))].map((byte) => (byte % 36).toString(36));
    return stableKey ? { id, [stableKey]: random.join("") } : { id };
  };
}

/** A node to be made: its fields but for ids. */
export interface Template {
  fields: ValueMap;
  children?: Template[];
}

function fromTemplate({ fields, children }: Template, identity: () => ValueMap): ValueMap {
  const node = { ...identity(), ...fields };
  return children ? { ...node, children: children.map((child) => fromTemplate(child, identity)) } : node;
}

export function addNode(document: NestedDocument, place: Place, template: Template): Change {
  const model = place.parent.children[Math.max(place.index - 1, 0)] ?? place.parent;
  const json = toJson(fromTemplate(template, identities(document)));
  return insertLifted(document, place, formatLike(document.text, model.syntax, json));
}

/** Puts a new node in the place of `node`, which becomes its child. */
export function wrapNode(document: NestedDocument, node: FileNode, { fields }: Template): Change {
  const json = toJson(fromTemplate({ fields }, identities(document)));
  const text = replaceValue(document.text, node.syntax, formatLike(document.text, node.syntax, json));
  const [wrapped, parent] = reread(text, node.key);
  return { ...insertLifted(wrapped, { parent, index: 0 }, copyNode(document, node)), select: node.key };
}

/** Puts a node's only child in its place. */
export function unwrapNode(document: NestedDocument, node: FileNode): Change | undefined {
  const [child, second] = node.children;
  if (!child || second) return undefined;
  return { text: replaceValue(document.text, node.syntax, copyNode(document, child)), select: node.key };
}

export function copyNode({ text }: NestedDocument, node: FileNode): string {
  return lift(text, node.syntax);
}

/**
 * Inserts copied text under new ids. What was `cut` from this file keeps them, since overrides and reloads know
 * nodes by them. Nothing comes of text that is not a node.
 */
export function pasteNode(
  document: NestedDocument,
  place: Place,
  copied: string,
  cut = false,
): Change | undefined {
  const plain = copied.replaceAll("\r\n", "\n").trim().replace(/,$/, "");
  const syntax = trySyntax(plain);
  if (syntax instanceof JsonError) return undefined;
  const head = '{"root":';
  const holder = readDocument(`${head}${lift(plain, member(syntax, "root") ?? syntax)}}`);
  if (holder.form !== "nested") return undefined;

  const identity = identities(document);
  let text = holder.text;
  const taken = new Set([...document.nodes.values()].map((node) => node.id));
  const pasted = flatten(holder.root);
  for (const { key } of cut && !pasted.some(({ id }) => taken.has(id)) ? [] : pasted) {
    const fresh = identity();
    for (const field of ["id", "uuid", "$id"]) {
      const value = fresh[field];
      if (value === undefined && !holder.text.includes(`"${field}"`)) continue;
      text = setOn(text, reread(text, key)[1].syntax, field, value === undefined ? value : toJson(value));
    }
  }
  return insertLifted(document, place, text.slice(head.length, -1));
}

export function removeNode(document: NestedDocument, node: FileNode): Change | undefined {
  const list = member(node.parent?.syntax, "children");
  if (!node.parent || list?.kind !== "list") return undefined;
  const index = Math.min(indexIn(node), list.entries.length - 2);
  const select = index < 0 ? node.parent.key : `${node.parent.key}.${index}`;
  return { text: removeEntry(document.text, list, indexIn(node)), select };
}

export function canMove(node: FileNode, parent: FileNode): boolean {
  return parent !== node && !ancestors(parent).includes(node);
}

export function moveNode(document: NestedDocument, node: FileNode, place: Place): Change | undefined {
  const shifted = (parent: FileNode | undefined, index: number): number =>
    parent === node.parent && index > indexIn(node) ? index - 1 : index;
  const keyAfter = (moved: FileNode): string =>
    moved.parent ? `${keyAfter(moved.parent)}.${shifted(moved.parent, indexIn(moved))}` : moved.key;

  const index = shifted(place.parent, place.index);
  if (!canMove(node, place.parent) || (place.parent === node.parent && index === indexIn(node)))
    return undefined;
  const removed = removeNode(document, node);
  if (!removed) return undefined;
  const [rest, parent] = reread(removed.text, keyAfter(place.parent));
  return insertLifted(rest, { parent, index }, copyNode(document, node));
}

export function treeField({ top }: NestedDocument, field: string): string {
  return textOf(member(top, field));
}

type Side = "input" | "output";

/** A tree's parameters or results. Older files have them at the top, where the behavior3 editors lose them. */
export function treeNames({ top }: NestedDocument, side: Side): string[] {
  const custom = member(top, "custom");
  return namesOf(member(top, side) ?? (custom?.kind === "object" ? member(custom, side) : undefined));
}

export function setTreeNames(document: NestedDocument, side: Side, names: string[]): string {
  const json = names.length > 0 ? JSON.stringify(names) : undefined;
  const [{ text, top }] = reread(setTreeField(document, side), document.root.key);
  const custom = member(top, "custom");
  if (custom?.kind !== "object")
    return custom ? setOn(text, top, side, json) : setLifted(text, top, ["custom", side], json);
  if (json === undefined && custom.entries.length === 1 && member(custom, side))
    return setOn(text, top, "custom", undefined);
  return setOn(text, custom, side, json);
}

export function newTreeText(name: string): string {
  return `${JSON.stringify({ name, root: { id: 1, name: "Sequence", children: [] } }, undefined, 2)}\n`;
}
