// Joins a draft with somebody else's newer file, by making my changes to their text.
import { lift, removeEntry, splice } from "../json/edit";
import { type Container, type Syntax, member, positionAt } from "../json/syntax";
import { toJson } from "../json/value";
import { flatten } from "../tree/model";
import { identities, insertLifted, moveNode, removeNode, reread, setLifted } from "./changes";
import { type FileNode, type NestedDocument, ROOT_KEY, readDocument } from "./document";
import {
  type Clash,
  type FieldChange,
  type Settle,
  type Side,
  type Written,
  mergeFields,
} from "./merge_fields";
import { merge as mergeLines } from "./merge_lines";
import { type MergedNode, ShapeMerger, type Versions, describe, inOrder } from "./merge_shape";

export interface Merged {
  text: string;
  clashes: Clash[];
}

// The root goes into a holder for the merge, so that it can be wrapped or replaced like any other node.
const HOLDER = ['{"uuid":"holder","children":[', "]}"] as const;

function withHolder(text: string): NestedDocument | undefined {
  const document = readDocument(text);
  if (document.form !== "nested") return undefined;
  const { start, end } = document.root.syntax;
  return reread(splice(text, { start, end }, HOLDER.join(text.slice(start, end))), ROOT_KEY)[0];
}

function withoutHolder({ text, root }: NestedDocument): string | undefined {
  const [only, second] = root.children;
  return only && !second
    ? splice(text, root.syntax, text.slice(only.syntax.start, only.syntax.end))
    : undefined;
}

/** Their text, as it is changed step by step into the merged one. */
class MergedText {
  /** By the nodes' order in the text, which is also that of `document.nodes`. */
  private order: (MergedNode | undefined)[];

  constructor(
    public document: NestedDocument,
    private readonly mine: NestedDocument,
    top: MergedNode,
  ) {
    const kept = new Map(flatten(top).map((node) => [node.theirs, node]));
    this.order = [...document.nodes.values()].map((node) => kept.get(node));
    this.arrange(top);
    for (let at = this.order.indexOf(undefined); at >= 0; at = this.order.indexOf(undefined)) {
      const node = this.nodes()[at] as FileNode;
      this.order.splice(at, flatten(node).length);
      this.take(removeNode(this.document, node)?.text);
    }
  }

  find(node: MergedNode): FileNode {
    return this.nodes()[this.order.indexOf(node)] as FileNode;
  }

  change(object: (document: NestedDocument) => Container, { path, lifted }: FieldChange): void {
    this.take(setLifted(this.document.text, object(this.document), path, lifted));
  }

  private nodes(): FileNode[] {
    return [...this.document.nodes.values()];
  }

  private take(text: string | undefined): void {
    if (text !== undefined) [this.document] = reread(text, ROOT_KEY);
  }

  private arrange(parent: MergedNode): void {
    const nodes = this.nodes();
    const present = this.find(parent).children.map((child) => this.order[nodes.indexOf(child)]);
    const stay = inOrder(present, parent.children);
    parent.children.forEach((child, at) => {
      if (!stay.has(child)) this.put(child, parent, parent.children[at - 1]);
    });
    for (const child of parent.children) if (child.children.length > 0) this.arrange(child);
  }

  private put(node: MergedNode, under: MergedNode, after: MergedNode | undefined): void {
    const parent = this.find(under);
    const place = { parent, index: after ? parent.children.indexOf(this.find(after)) + 1 : 0 };
    const from = this.order.indexOf(node);
    const [text, branch] = from < 0 ? this.newBranch(node) : [undefined, []];
    const change = text
      ? insertLifted(this.document, place, text)
      : moveNode(this.document, this.find(node), place);
    if (!change) return;
    const moved = from < 0 ? branch : this.order.splice(from, flatten(this.find(node)).length);
    this.take(change.text);
    this.order.splice([...this.document.nodes.keys()].indexOf(change.select ?? ""), 0, ...moved);
  }

  /** My text for a node that theirs lacks: with its branch if all of that is new, and else without children. */
  private newBranch(node: MergedNode): [string, MergedNode[]] {
    const own = node.mine as FileNode;
    const branch = flatten(node);
    const isAsWritten = (each: MergedNode): boolean =>
      !each.theirs &&
      each.children.length === each.mine?.children.length &&
      each.children.every((child, at) => child.mine === each.mine?.children[at]);
    if (branch.every(isAsWritten)) return [lift(this.mine.text, own.syntax), branch];
    let [document, emptied] = [this.mine, own];
    while (emptied.children.length > 0) {
      const list = member(emptied.syntax, "children") as Container;
      [document, emptied] = reread(removeEntry(document.text, list, 0), own.key);
    }
    return [lift(document.text, emptied.syntax), [node]];
  }
}

function mergeNodes(versions: Versions, settle: Settle): string | undefined {
  const top = new ShapeMerger(versions, settle).merge();
  if (!top) return undefined;
  const merged = new MergedText(versions.theirs, versions.mine, top);
  const changesTo = (objects: Container[], owner: string, skipped: string[]): FieldChange[] => {
    const { base, mine, theirs } = versions;
    const written = [base, mine, theirs].map(({ text }, at) => ({ text, syntax: objects[at] }));
    return mergeFields(written as [Written, Written, Written], skipped, (path, own, other) => {
      const place = path.reduce<Syntax | undefined>(member, objects[0]) ?? objects[0];
      const { line } = positionAt(base.text, place?.start ?? 0);
      const key = JSON.stringify([objects[0]?.start, path]);
      return settle({ key, what: `"${path.at(-1)}" of ${owner}`, line, mine: own, theirs: other });
    });
  };
  const tops = [versions.base.top, versions.mine.top, versions.theirs.top];
  for (const change of changesTo(tops, "the file", ["root"]))
    merged.change((document) => document.top, change);

  const nodes = flatten(top);
  const theirIds = new Set(nodes.map((node) => node.theirs?.id));
  for (const node of nodes) {
    const { base, mine, theirs } = node;
    const changes =
      base && mine && theirs
        ? changesTo([base.syntax, mine.syntax, theirs.syntax], describe(base), ["id", "children"])
        : [];
    if (!theirs && mine?.id && theirIds.has(mine.id)) {
      changes.push({ path: ["id"], lifted: toJson(identities(merged.document)().id ?? null) });
    }
    for (const change of changes) merged.change(() => merged.find(node).syntax, change);
  }
  return withoutHolder(merged.document);
}

function commentsIn(text: string): string[] {
  return (text.match(/"(?:[^"\\]|\\.)*"|\/\/[^\r\n]*|\/\*[^]*?\*\//g) ?? []).filter(
    (found) => found[0] === "/",
  );
}

/** Whether each comment that a side added is in the merged text. */
function keepsNewComments(base: string, sides: string[], merged: string): boolean {
  const known = new Set([...commentsIn(base), ...commentsIn(merged)]);
  return sides.flatMap(commentsIn).every((comment) => known.has(comment));
}

/**
 * A nested tree is merged by node and field. Any other file is merged by line, and so is a tree whose new comments
 * would have no place. A clash that `picks` does not settle goes their way.
 */
export function merge(
  baseText: string,
  mineText: string,
  theirText: string,
  picks = new Map<string, Side>(),
): Merged {
  let clashes: Clash[] = [];
  const settle: Settle = (clash) => {
    clashes.push(clash);
    return picks.get(clash.key) ?? "theirs";
  };
  const [base, mine, theirs] = [baseText, mineText, theirText].map(withHolder);
  const byNode = base && mine && theirs && mergeNodes({ base, mine, theirs }, settle);
  if (byNode && keepsNewComments(baseText, [mineText, theirText], byNode)) return { text: byNode, clashes };

  clashes = [];
  const parts = mergeLines(baseText, mineText, theirText).map((part, at) =>
    typeof part === "string" ? part : part[settle({ ...part, key: `lines ${at}`, what: "the text" })],
  );
  return { text: parts.join(""), clashes };
}
