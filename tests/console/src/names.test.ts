// Tables, completion and renaming, without a browser.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  type Row,
  type Sheet,
  addRow,
  readSheet,
  removeRow,
  setCell,
} from "../../../server/console/web/src/editor/csv";
import * as names from "../../../server/console/web/src/editor/game_names";
import { followTree, withFollowed } from "../../../server/console/web/src/editor/renaming";

const sheetOf = (text: string): Sheet => readSheet(text, ["id", "max_hp"]) as Sheet;
const values = ({ rows }: Sheet): string[][] => rows.map((row) => row.cells.map(({ value }) => value));

test("a table reads alike however a spreadsheet saved it", () => {
  for (const text of [
    "id,max_hp\n1,2\n3,4",
    'Mobs, all of them\r\n\r\nID;"Max HP"\r\n 1 ;"2"\r\n3;4\r\n',
    "id\tmax hp\r1\t2\r3\t4\r",
    "ｉｄ|MaxHp\n1|2\n3|4\n",
  ]) {
    assert.deepEqual(values(sheetOf(text)).join(" "), "1,2 3,4", text);
  }
});

test("a cell takes any text, and no other cell changes", () => {
  const sheet = sheetOf('id,max_hp,notes\r\n1,"two\r\nlines", x \r\n3\r\n');
  assert.deepEqual(
    sheet.rows.map(({ line }) => line),
    [2, 4],
  );
  const [first, short] = sheet.rows as [Row, Row];
  for (const typed of ["", "a,b", 'say "hi"', " padded ", "狼\n羊", '"']) {
    assert.deepEqual(values(sheetOf(setCell(sheet, first, 1, typed))), [["1", typed, "x"], ["3"]]);
    assert.deepEqual(values(sheetOf(setCell(sheet, short, 2, typed)))[1], ["3", "", typed]);
  }
  const longer = sheetOf(addRow(sheet));
  assert.equal(removeRow(longer, longer.rows[2] as Row), sheet.text);
});

test("each place offers its own kind of name", () => {
  const game = names.readGameNames(
    "boss/my.game.json",
    `{"vars": {"hp": "int", "max_hp": "int", "group.focus": "id", "血量": "int"}, // A comment.
      "entities": {"team": "int"}, "events": {"hurt": {}}, "commands": {"Cast": {"args": {"spell": ["cleave"]}}},
      "tables": {"mobs": {"file": "../mobs.csv", "columns": {"leash": "float"}}}}`,
  );
  assert.equal(game.tables[0]?.path, "mobs.csv");
  const { completeExpression: expression, completeLua: lua, completeJson: json } = names;
  for (const [complete, before, wanted] of [
    [expression, "1 + h", "hp max_hp"],
    [expression, "hp", undefined],
    [expression, "group.", "group.focus"],
    [expression, "not 血", "血量"],
    [expression, "event.", "hurt"],
    [expression, "mood == 'h", undefined],
    [lua, 'if bb:get("m', "max_hp"],
    [lua, "bb:request('", "Cast"],
    [lua, 'bb:send(bb:id(), "', "hurt"],
    [lua, 'bb:entity(bb:get("hp"), "', "team"],
    [lua, 'bb:row("', "mobs"],
    [lua, 'bb:get("hp") .. "m', undefined],
    [json, '{"expect": ["ca', "Cast"],
    [json, '{"spell": "cl', "cleave"],
    [json, '{"when": "2 < mobs[1].', "leash"],
    [json, '{"a": h', undefined],
  ] as const) {
    assert.equal(
      complete(game, before)
        ?.names.map(({ name }) => name)
        .join(" "),
      wanted,
      before,
    );
  }
});

test("a call follows a renamed tree in its own spelling", () => {
  const calls = (...paths: string[]): string =>
    JSON.stringify({ desc: "a/b", children: paths.map((path) => ({ path })) });
  assert.equal(
    withFollowed(
      calls("trees/a/b.json", "a/b", "a\\b.json", "a/bb"),
      "path",
      followTree("a/b.json", "c.json", "trees/a/b.json"),
    ),
    calls("trees/c.json", "c", "c.json", "a/bb"),
  );
  assert.equal(followTree("boss/b.json", "boss/lib/c.json", "b.json")("b.json"), "lib/c.json");
});

test("a scenario follows a renamed tree, but what it sends and expects stays", () => {
  const scenario = (tree: string): string => {
    const spawn = [{ agent: 2, tree, vars: { tree: "bat" } }];
    return JSON.stringify({
      tree,
      steps: [{ spawn, expect: [{ action: "Summon", args: { tree: "bat" } }] }],
    });
  };
  assert.equal(withFollowed(scenario("bat"), "tree", followTree("bat.json", "owl.json")), scenario("owl"));
});
