// Merging two people's edits of one tree, without a browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as changes from "../../../server/console/web/src/editor/changes";
import {
  type FileNode,
  type NestedDocument,
  readDocument,
} from "../../../server/console/web/src/editor/document";
import { merge } from "../../../server/console/web/src/editor/merge";
import { type TreeNode, ancestors, flatten } from "../../../server/console/web/src/tree/model";
import { WOLF } from "./fixtures";
import { treeFiles } from "./harness";

function nested(text: string | undefined): NestedDocument {
  const document = readDocument(text ?? "");
  assert.ok(document.form === "nested", text);
  return document;
}

type Edit = (document: NestedDocument) => changes.Change | undefined;

function numbered(document: NestedDocument, id: number | string): FileNode {
  const node = [...document.nodes.values()].find((each) => each.id === String(id));
  assert.ok(node, `no node ${id}`);
  return node;
}

const edited = (text: string, ...edits: Edit[]): string =>
  edits.reduce((so, edit) => edit(nested(so))?.text ?? so, text);
const add =
  (parent: number | string, index: number, name: string): Edit =>
  (document) =>
    changes.addNode(document, { parent: numbered(document, parent), index }, { fields: { name } });
const move =
  (id: number | string, parent: number | string, index: number): Edit =>
  (document) =>
    changes.moveNode(document, numbered(document, id), { parent: numbered(document, parent), index });
const remove =
  (id: number | string): Edit =>
  (document) =>
    changes.removeNode(document, numbered(document, id));
const wrap =
  (id: number | string, name: string): Edit =>
  (document) =>
    changes.wrapNode(document, numbered(document, id), { fields: { name } });
const setArg =
  (id: number | string, name: string, json: string): Edit =>
  (document) =>
    changes.setArg(document, numbered(document, id), name, json);

function outline(node: FileNode, label = (each: FileNode) => each.id): string {
  const children = node.children.map((child) => outline(child, label));
  return label(node) + (children.length > 0 ? `[${children.join(" ")}]` : "");
}

function merged(mine: Edit[], theirs: Edit[], keep?: "mine" | "theirs"): string {
  const texts = [WOLF, edited(WOLF, ...mine), edited(WOLF, ...theirs)] as const;
  const { text, clashes } = merge(...texts);
  assert.equal(clashes.length, keep ? 1 : 0);
  return keep ? merge(...texts, new Map(clashes.map(({ key }) => [key, keep]))).text : text;
}

const shape = (text: string): string => outline(nested(text).root);

test("two fields of one node merge, though they share a line", () => {
  const text = merged([setArg(4, "action", '"hide"')], [setArg(4, "await", "false")]);
  assert.equal(text, WOLF.replace('"flee", "await": true', '"hide", "await": false'));
});

test("nodes that both append to one parent are both kept, under different ids", () => {
  const text = merged([add(2, 2, "Mine")], [add(2, 2, "Theirs")]);
  assert.equal(shape(text), "1[2[3 4 9 12] 5[6 7] 8]");
  assert.deepEqual(
    [9, 12].map((id) => numbered(nested(text), id).name),
    ["Theirs", "Mine"],
  );
});

test("a moved branch stays one branch, and takes the other's edit with it", () => {
  const edits = [[move(5, 2, 0)], [setArg(7, "time", "9")]] as [Edit[], Edit[]];
  for (const text of [merged(edits[0], edits[1]), merged(edits[1], edits[0])]) {
    assert.equal(shape(text), "1[2[5[6 7] 3 4] 8]");
    assert.equal(numbered(nested(text), 7).args.time, 9);
  }
});

test("the root can be wrapped while the other adds to it", () => {
  assert.equal(shape(merged([wrap(1, "Once")], [add(1, 0, "Log")])), "12[1[9 2[3 4] 5[6 7] 8]]");
});

test("removing a branch that the other worked on is a clash, and either side can be kept", () => {
  assert.equal(shape(merged([remove(5)], [add(5, 2, "Log")], "mine")), "1[2[3 4] 8]");
  assert.equal(shape(merged([remove(5)], [add(5, 2, "Log")], "theirs")), "1[2[3 4] 5[6 7 9] 8]");
  assert.equal(shape(merged([move(8, 5, 0)], [remove(5)], "theirs")), "1[2[3 4] 8]");
  assert.equal(shape(merged([setArg(7, "time", "9")], [remove(5)], "mine")), "1[2[3 4] 5[6 7] 8]");
});

test("moves that cannot both hold are a clash", () => {
  assert.equal(shape(merged([move(8, 2, 0)], [move(8, 5, 0)], "mine")), "1[2[8 3 4] 5[6 7]]");
  assert.equal(shape(merged([move(2, 5, 0)], [move(5, 2, 0)], "mine")), "1[5[2[3 4] 6 7] 8]");
  assert.equal(shape(merged([move(2, 5, 0)], [move(5, 2, 0)], "theirs")), "1[2[5[6 7] 3 4] 8]");
});

test("nodes are found again after an editor renumbers them, and in a file with no ids", () => {
  const withoutIds = (text: string): string => text.replace(/"id": \d+, /g, "");
  const renumbered = (text: string): string => {
    let id = 0;
    return text.replace(/"id": \d+/g, () => `"id": ${++id}`);
  };
  const [mine, theirs] = [edited(WOLF, setArg(7, "time", "9")), edited(WOLF, add(1, 0, "Log"))];
  const both = edited(theirs, setArg(7, "time", "9"));
  assert.deepEqual(merge(WOLF, mine, renumbered(theirs)), { text: renumbered(both), clashes: [] });
  assert.deepEqual(merge(withoutIds(WOLF), withoutIds(mine), withoutIds(theirs)), {
    text: withoutIds(both),
    clashes: [],
  });
});

test("a comment that I added is not lost", () => {
  const comment = (text: string): string => text.replace('  "root"', '  // Mine.\n  "root"');
  const theirs = edited(WOLF, setArg(7, "time", "9"));
  assert.equal(merge(WOLF, comment(WOLF), theirs).text, comment(theirs));
});

interface RandomEdit {
  edit: Edit;
  /** The nodes that it names. */
  needs: TreeNode[];
  /** The node that it moves, wraps or removes. */
  subject?: TreeNode;
  removes?: TreeNode[];
  /** The nodes that it moves its subject under, at any depth. */
  under?: TreeNode[];
  /** The nodes whose children or arguments it changes. */
  changes: TreeNode[];
}

function randomEdit(document: NestedDocument, name: string, random: (below: number) => number): RandomEdit {
  const nodes = [...document.nodes.values()];
  const node = nodes[random(nodes.length)] as FileNode;
  const target = nodes[random(nodes.length)] as FileNode;
  const index = random(target.children.length + 1);
  // The other edit may have taken a child away.
  const placeIn = (now: NestedDocument) => Math.min(index, numbered(now, target.id).children.length);
  const { parent } = node;
  const kind = parent ? random(5) : random(2);
  if (kind === 0)
    return { edit: (now) => add(target.id, placeIn(now), name)(now), needs: [target], changes: [target] };
  if (kind === 1 || !parent) return { edit: setArg(node.id, name, "7"), needs: [node], changes: [node] };
  const own = { needs: [node], subject: node, changes: [parent] };
  if (kind === 2) return { ...own, edit: remove(node.id), removes: flatten(node) };
  if (kind === 3) return { ...own, edit: wrap(node.id, name) };
  return {
    edit: (now) => move(node.id, target.id, placeIn(now))(now),
    needs: [node, target],
    subject: node,
    under: [target, ...ancestors(target)],
    changes: [parent, target],
  };
}

/** Whether they move one node, or `one` removes or moves what `other` relies on. */
function getsInTheWay(one: RandomEdit, other: RandomEdit): boolean {
  const { subject, removes = [] } = one;
  if (!subject) return false;
  return (
    subject === other.subject ||
    other.needs.some((node) => removes.includes(node)) ||
    (one.under !== undefined && other.under?.includes(subject) === true)
  );
}

const isNew = ({ name }: FileNode): boolean => name === "Mine" || name === "Theirs";

/** Each node's parent and arguments, whatever their order. */
function facts({ nodes }: NestedDocument): string[] {
  const label = (node: FileNode | undefined) => node && (isNew(node) ? node.name : node.id);
  return [...nodes.values()]
    .map((node) => JSON.stringify([label(node), label(node.parent), Object.entries(node.args).sort()]))
    .sort();
}

/** The lines of `base` that both sides kept, and that the merged text has fewer of. */
function lostLines(base: string, sides: string[], merged: string): string[] {
  const times = (text: string, line: string): number => text.split(line).length - 1;
  // A node loses its comma when those after it go.
  return [...new Set(base.split(/,?\r?\n/))].filter(
    (line) =>
      /\w/.test(line) &&
      sides.every((side) => times(side, line) >= times(base, line)) &&
      times(merged, line) < times(base, line),
  );
}

test("random edits to different nodes or fields merge into what making one after the other gives", (t) => {
  const documents = treeFiles()
    .map(([path, text]) => ({ path, document: readDocument(text) }))
    .flatMap(({ path, document }) => (document.form === "nested" ? [{ path, document }] : []))
    .filter(({ document: { nodes } }) => nodes.size > 3 && nodes.size < 150)
    .filter(
      ({ document: { nodes } }) =>
        new Set(["", ...[...nodes.values()].map(({ id }) => id)]).size > nodes.size,
    );
  let seed = 1;
  const random = (below: number): number => (seed = (seed * 48271) % 2147483647) % below;
  // New nodes get other ids, and a random uuid, when they are added to another text.
  const newIds = /"(id|uuid|\$id)": ?("\w+"|\d+)(?=[^{}]*"name": ?"(Mine|Theirs)")/g;
  const squeezed = (text: string): string => text.replace(newIds, "").replace(/\s+/g, "");
  let [pairs, meeting] = [0, 0];
  while (pairs < 3000) {
    const { path, document } = documents[random(documents.length)] as (typeof documents)[0];
    const [mine, theirs] = [randomEdit(document, "Mine", random), randomEdit(document, "Theirs", random)];
    if (getsInTheWay(mine, theirs) || getsInTheWay(theirs, mine)) continue;
    const [myText, theirText] = [edited(document.text, mine.edit), edited(document.text, theirs.edit)];
    const { text, clashes } = merge(document.text, myText, theirText);
    const where = `${path}, pair ${++pairs}`;
    assert.deepEqual(clashes, [], where);
    const wanted = edited(theirText, mine.edit);
    const result = nested(text);
    assert.deepEqual(facts(result), facts(nested(wanted)), where);
    // Where both change one list, either order is right.
    if (mine.changes.some((node) => theirs.changes.includes(node))) meeting++;
    else assert.equal(squeezed(text), squeezed(wanted), where);
    assert.deepEqual(lostLines(document.text, [myText, theirText], text), [], where);
    assert.equal(new Set([...result.nodes.values()].map(({ id }) => id)).size, result.nodes.size, where);
  }
  const fromCorpus = documents.filter(({ path }) => path.includes("/corpus/")).length;
  t.diagnostic(`${pairs} pairs, of which ${meeting} change one node's children or arguments together`);
  t.diagnostic(`${documents.length} trees, of which ${fromCorpus} are from the corpus`);
});
