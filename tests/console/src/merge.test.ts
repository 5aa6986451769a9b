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
  /** The nodes that it changes, moves or removes, and those whose children it changes. */
  touched: TreeNode[];
}

function randomEdit(document: NestedDocument, name: string, random: (below: number) => number): RandomEdit {
  const nodes = [...document.nodes.values()];
  const node = nodes[random(nodes.length)] as FileNode;
  const target = nodes[random(nodes.length)] as FileNode;
  const index = random(target.children.length + 1);
  const { parent } = node;
  const kind = parent ? random(5) : random(2);
  if (kind === 0) return { edit: add(target.id, index, name), touched: [target] };
  if (kind === 1 || !parent) return { edit: setArg(node.id, name, "7"), touched: [node] };
  if (kind === 2) return { edit: remove(node.id), touched: [parent, ...flatten(node)] };
  if (kind === 3) return { edit: wrap(node.id, name), touched: [parent, node] };
  return { edit: move(node.id, target.id, index), touched: [parent, node, target, ...ancestors(target)] };
}

test("random edits to different nodes merge into what making one after the other gives", (t) => {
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
  const newIds = /"(id|uuid|\$id)": ("\w+"|\d+)(?=[^{}]*"name": "(Mine|Theirs)")/g;
  const comparable = (text: string): string => text.replace(newIds, "");
  let pairs = 0;
  while (pairs < 3000) {
    const { path, document } = documents[random(documents.length)] as (typeof documents)[0];
    const [mine, theirs] = [randomEdit(document, "Mine", random), randomEdit(document, "Theirs", random)];
    if (mine.touched.some((node) => theirs.touched.includes(node))) continue;
    const theirText = edited(document.text, theirs.edit);
    const result = merge(document.text, edited(document.text, mine.edit), theirText);
    const where = `${path}, pair ${++pairs}`;
    assert.deepEqual(result.clashes, [], where);
    const wanted = edited(theirText, mine.edit);
    const squeezed = (text: string): string => comparable(text).replace(/\s+/g, "");
    assert.equal(squeezed(result.text), squeezed(wanted), where);
    const lines = new Set(result.text.split("\n"));
    const untouched = new Set(theirText.split("\n"));
    const lost = wanted
      .split("\n")
      .filter((line) => untouched.has(line) && !lines.has(line) && line.includes('"name"'));
    assert.deepEqual(
      lost.filter((line) => !result.text.includes(line.trim())),
      [],
      where,
    );
    const ids = [...nested(result.text).nodes.values()].map(({ id }) => id);
    assert.equal(new Set(ids).size, ids.length, where);
  }
  const fromCorpus = documents.filter(({ path }) => path.includes("/corpus/")).length;
  t.diagnostic(`${pairs} pairs in ${documents.length} trees, of which ${fromCorpus} are from the corpus`);
});
