// The editor's changes to a file's text, without a browser.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { typedJson } from "../../../server/console/web/src/editor/arguments";
import * as changes from "../../../server/console/web/src/editor/changes";
import {
  type FileNode,
  type NestedDocument,
  readDocument,
} from "../../../server/console/web/src/editor/document";
import { merge } from "../../../server/console/web/src/editor/merge_lines";
import { fromTyped, toTyped } from "../../../server/console/web/src/json/edit";
import { JsonError, offsetAt, parseSyntax, positionAt } from "../../../server/console/web/src/json/syntax";
import { parseValue, toValue } from "../../../server/console/web/src/json/value";
import { WOLF } from "./fixtures";
import { REPOSITORY, treeFiles } from "./harness";

function nested(text: string | undefined): NestedDocument {
  const document = readDocument(text ?? "");
  assert.ok(document.form === "nested", text);
  return document;
}

function at(document: NestedDocument, key: string | undefined): FileNode {
  const node = document.nodes.get(key ?? "");
  assert.ok(node, `no node ${key}`);
  return node;
}

const nestedFiles = treeFiles().filter(([, text]) => readDocument(text).form === "nested");
const WAIT = { fields: { name: "Wait", args: { time: 2 } } };

interface Plain {
  id?: number | string;
  name?: string;
  children?: Plain[];
  [field: string]: unknown;
}

function nodesOf(node: Plain): Plain[] {
  return [node, ...(node.children ?? []).flatMap(nodesOf)];
}

/** behavior3editor reads with JSON.parse, and needs a name on each node and ids of one type. */
function openInBehavior3Editor(text: string): { root: Plain } {
  const tree = JSON.parse(text.replace(/^\ufeff/, "")) as { root: Plain };
  for (const node of nodesOf(tree.root)) {
    assert.equal(typeof node.name, "string");
    assert.equal(typeof node.id, typeof tree.root.id);
    for (const stable of ["uuid", "$id"]) assert.equal(typeof node[stable], typeof tree.root[stable]);
  }
  return tree;
}

test("every file parses to what JSON.parse gives, and passes through a text area unchanged", () => {
  for (const [path, text] of treeFiles()) {
    const numbers = (_: string, value: unknown) => (typeof value === "bigint" ? Number(value) : value);
    const expected = JSON.stringify(JSON.parse(text.replace(/^\ufeff/, "")));
    assert.equal(JSON.stringify(toValue(parseSyntax(text)), numbers), expected, path);
    assert.equal(fromTyped(text, toTyped(text)), text, path);
  }
});

test("a change and its opposite leave every file's bytes as they were", (t) => {
  t.diagnostic(`${nestedFiles.length} nested files`);
  assert.ok(nestedFiles.length >= 15);
  for (const [path, original] of [
    ...nestedFiles,
    ["wolf", `\ufeff${WOLF.replaceAll("\n", "\r\n")}`] as const,
  ]) {
    const document = nested(original);
    for (const node of document.nodes.values()) {
      if (!node.syntax.entries.some((entry) => entry.key === "disabled")) {
        const disabled = nested(changes.setFlag(document, node, "disabled", true).text);
        assert.ok(at(disabled, node.key).disabled);
        assert.equal(
          changes.setFlag(disabled, at(disabled, node.key), "disabled", false).text,
          original,
          path,
        );
      }
      for (let index = 0; node.children.length > 0 && index <= node.children.length; index++) {
        const added = changes.addNode(document, { parent: node, index }, WAIT);
        const after = nested(added.text);
        assert.equal(changes.removeNode(after, at(after, added.select))?.text, original, path);
      }
    }
  }
});

test("random changes do to the text what they do to the data, and behavior3editor can open the result", () => {
  let seed = 1;
  const pick = <T>(items: T[]): T => items[(seed = (seed * 48271) % 2147483647) % items.length] as T;
  for (const [path, original] of nestedFiles) {
    let text = original;
    const expected = openInBehavior3Editor(text);
    for (let round = 0; round < 25; round++) {
      const document = nested(text);
      const nodes = [...document.nodes.values()];
      const plain = nodesOf(expected.root);
      const twin = (node: FileNode): Plain => plain[nodes.indexOf(node)] as Plain;
      const [node, parent] = [pick(nodes), pick(nodes)];
      const index = pick([...parent.children.keys(), parent.children.length]);
      const detach = (): void => {
        if (node.parent)
          twin(node.parent).children = twin(node.parent).children?.filter((each) => each !== twin(node));
      };
      const kind = pick(["add", "move", "move", "remove", "argument"]);
      let change: changes.Change | undefined;
      if (kind === "add") {
        change = changes.addNode(document, { parent, index }, WAIT);
        const made = at(nested(change.text), change.select).syntax;
        const fields = JSON.parse(change.text.slice(made.start, made.end)) as Plain;
        assert.ok(!plain.some((each) => each.id === fields.id));
        (twin(parent).children ??= []).splice(index, 0, { ...fields, ...WAIT.fields });
      } else if (kind === "argument") {
        change = changes.setArg(document, node, "引数", '{"a": [1, "<b>"]}');
        twin(node).args = { ...(twin(node).args as object), 引数: { a: [1, "<b>"] } };
      } else if (kind === "remove") {
        change = changes.removeNode(document, node);
        detach();
      } else if ((change = changes.moveNode(document, node, { parent, index }))) {
        const moved = { ...twin(node) };
        (twin(parent).children ??= []).splice(index, 0, moved);
        detach();
        assert.equal(at(nested(change.text), change.select).id, node.id);
      }
      text = change?.text ?? text;
      assert.deepEqual(openInBehavior3Editor(text), expected, `${path}: ${kind} in round ${round}`);
    }
    if (original.includes("\r\n")) assert.doesNotMatch(text, /[^\r]\n/, path);
  }
});

test("a new node is written like its neighbours", () => {
  const added = (text: string): string => {
    const document = nested(text);
    return changes.addNode(document, { parent: document.root, index: document.root.children.length }, WAIT)
      .text;
  };
  const last = '"await": true}}\n  ]}';
  assert.equal(
    added(WOLF),
    WOLF.replace(last, '"await": true}},\n    {"id": 9, "name": "Wait", "args": {"time": 2}}\n  ]}'),
  );
  const spread = (children?: object[]) =>
    JSON.stringify({ root: { id: "1", name: "Sequence", children } }, null, "\t");
  assert.equal(added(spread()), spread([{ id: "2", ...WAIT.fields }]));
});

test("comments and trailing commas outlast changes around them", () => {
  const text =
    '{"root": {"name": "Sequence", "children": [ // first\n  {"name": "A"}, // a\n  // b\n  {"name": "B"},]}}';
  const document = nested(text);
  for (const node of document.root.children) {
    const removed = changes.removeNode(document, node)?.text ?? "";
    assert.equal(nested(removed).root.children.length, 1);
    assert.deepEqual(removed.match(/\/\/ \w+/g), ["// first", "// a", "// b"]);
  }
  assert.match(
    changes.addNode(document, { parent: document.root, index: 1 }, WAIT).text,
    /"A"}, \/\/ a\n {2}{"id": 4.*},\n {2}\/\/ b/,
  );
});

test("a pasted branch gets new ids, and keeps its other fields", () => {
  const document = nested(WOLF);
  const copied = changes.copyNode(document, at(document, "0.1"));
  const pasted = changes.pasteNode(document, { parent: document.root, index: 0 }, copied)?.text ?? "";
  assert.deepEqual(
    [...nested(pasted).nodes.values()].map((node) => node.id).join(),
    "1,9,10,11,2,3,4,5,6,7,8",
  );
  assert.equal(pasted.match(/"colour": "red"|1\.50/g)?.length, 4);
  for (const junk of ["", "[]", "hello", '{"a": 1}']) {
    assert.equal(changes.pasteNode(document, { parent: document.root, index: 0 }, junk), undefined);
  }
});

test("wrapping and unwrapping are opposites, at the root too", () => {
  for (const key of ["0", "0.1"]) {
    const document = nested(WOLF);
    const wrapped = nested(changes.wrapNode(document, at(document, key), { fields: { name: "Not" } }).text);
    assert.equal(at(wrapped, `${key}.0`).id, at(document, key).id);
    assert.equal(changes.unwrapNode(wrapped, at(wrapped, key))?.text, WOLF);
  }
});

test("renaming a state renames what leads to it", () => {
  const text = readFileSync(join(REPOSITORY, "trees/mob/wolf.json"), "utf8");
  const document = nested(text);
  assert.equal(
    changes.renameState(document, at(document, "0.2.0"), "休息").text,
    text.replaceAll('"idle"', '"休息"'),
  );
});

test("typed numbers keep their digits, and other text in their place is an expression", () => {
  assert.equal(typedJson(" 18446744073709551615", "int"), "18446744073709551615");
  assert.equal(typedJson("1.50", "float"), "1.50");
  assert.equal(typedJson("1 + x", "float"), '"1 + x"');
  assert.equal(typedJson("12", "string"), '"12"');
  assert.equal(typedJson("1\n\nx\n", "float[]"), '[1, "x"]');
  assert.ok(typedJson('{"a":', "json") instanceof JsonError);
  assert.deepEqual(parseValue('{"id":9007199254740993,"x":0.1}'), { id: 9007199254740993n, x: 0.1 });
});

test("typing keeps the BOM and each line's own end", () => {
  assert.equal(fromTyped("\ufeffa\r\nb\nc\r\n", "a\nb\nc\nd\n"), "\ufeffa\r\nb\nc\r\nd\r\n");
});

test("positions count characters, as the server's do", () => {
  const text = "\ufeff{\r\n  狼🐺x";
  assert.deepEqual(positionAt(text, text.indexOf("x")), { line: 2, column: 5 });
  assert.equal(offsetAt(text, { line: 2, column: 5 }), text.indexOf("x"));
});

test("a merge keeps both sides' changes, and asks where they meet", () => {
  assert.equal(merge("a\nb\nc\n", "A\nb\nc\n", "a\nB\nc\nd\n").join(""), "A\nB\nc\nd\n");
  assert.equal(merge("a\nb\n", "a\nB\n", "a\nB\n").join(""), "a\nB\n");
  assert.deepEqual(merge("a\nb\nc\n", "a\nmine\nc\n", "a\nc\n"), [
    "a\n",
    { line: 2, mine: "mine\n", theirs: "" },
    "c\n",
  ]);
  assert.deepEqual(merge("a\n", "a\nx\n", "a\ny\n"), ["a\n", { line: 2, mine: "x\n", theirs: "y\n" }, ""]);
});

test("a tree's parameters are written in custom, beside the team's own data", () => {
  const root = { id: 1, name: "Sequence" };
  const set = (tree: object, names: string[]) =>
    changes.setTreeNames(nested(JSON.stringify({ ...tree, root })), "input", names);
  const cases: [object, string[], object][] = [
    [{}, ["a"], { custom: { input: ["a"] } }],
    [{ input: ["old"], custom: { owner: "Li" } }, ["a"], { custom: { owner: "Li", input: ["a"] } }],
    [{ custom: { input: ["a"], output: ["b"] } }, [], { custom: { output: ["b"] } }],
    [{ custom: { input: ["a"] } }, [], {}],
    [{ custom: "text" }, ["a"], { custom: "text", input: ["a"] }],
  ];
  for (const [before, names, after] of cases) {
    const text = set(before, names);
    assert.deepEqual(JSON.parse(text), { ...after, root });
    assert.deepEqual(changes.treeNames(nested(text), "input"), names);
  }
  assert.deepEqual(changes.treeNames(nested(JSON.stringify({ input: ["old"], root })), "input"), ["old"]);
});
