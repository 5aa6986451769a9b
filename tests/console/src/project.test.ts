// Scripts, tables, the game file and scenarios in the editor, in Chromium.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import {
  type Owner,
  button,
  card,
  closeBrowser,
  openTab,
  openWorld,
  region,
  save,
  start,
  until,
} from "./harness";

after(closeBrowser);

const HOWL = 'brainyard.task("Howl", function(bb)\r\n  bb:emit("howl")\r\n  return "success"\r\nend)\r\n';
const MOBS = '\ufeffMonsters\r\nID;Name;Leash;Notes\r\n1; wolf ;1,5;"a; b"\r\n2;bear;3;\r\n';
const GAME = {
  vars: { hp: "int", hunger: "float", kind: "mobs" },
  entities: { height: "float" },
  tables: { mobs: { file: "mobs.csv", key: "id", columns: { id: "int", name: "string", leash: "float" } } },
};
const FILES = {
  "scripts/howl.lua": HOWL,
  "trees/mobs.csv": MOBS,
  "trees/my.game.json": GAME,
  "trees/call.json": { root: { id: 1, name: "Howl" } },
  "trees/call.test.json": { steps: [{ expect: ["howl"] }] },
  "trees/pack.test.json": { tree: "call", steps: [{ expect: ["howl"] }] },
  "trees/wolf.json": {
    root: {
      id: 1,
      name: "Sequence",
      children: [
        { id: 2, name: "Check", args: { value: "true" } },
        { id: 3, name: "Subtree", args: { path: "call.json" } },
      ],
    },
  },
};

async function edit(owner: Owner, address: string, files: object = FILES) {
  const server = await start(owner, "serve", { ...files });
  return { server, ...(await openTab(owner, server, `#/editor?file=${address}`)) };
}

async function open(page: Page, path: string): Promise<void> {
  await page.getByRole("link", { name: path }).click();
  await page.getByRole("heading", { name: path }).waitFor();
}

/** Types once a link to a line has put the caret there. */
async function typeAtCaret(page: Page, text: string): Promise<void> {
  await page.locator(".CodeMirror-focused").waitFor();
  await page.keyboard.type(text);
}

test("a script shows its error in place, completes names, merges, and keeps its line ends", async (t) => {
  const { server, page, trouble } = await edit(t, "howl.lua&line=2&column=18");
  await typeAtCaret(page, " )");
  await page
    .locator(".in-place.error")
    .getByText(/expected an expression/)
    .waitFor();
  await page.keyboard.press("Control+z");
  await page.getByText("No problems").waitFor();
  await page.keyboard.type('\nbb:set("hu');
  await page.getByRole("option", { name: "hunger float" }).waitFor();
  await page.keyboard.type('\n", 1)');
  server.write("scripts/howl.lua", `-- Theirs.\r\n${HOWL}`);
  await button(page, "Merge…").click();
  await button(page, "Merge").click();
  await button(page, "Save and go live").click();
  await page.getByText(/^Saved\. Version/).waitFor();
  const mine = HOWL.replace("  return", '  bb:set("hunger", 1)\r\n  return');
  assert.equal(server.read("scripts/howl.lua"), `-- Theirs.\r\n${mine}`);
  assert.deepEqual(trouble, []);
});

test("a table is edited as a grid, a bad cell is marked, and the rest of its text stays", async (t) => {
  const { server, page, trouble } = await edit(t, "mobs.csv");
  const leash = page.getByLabel("Row 4, Leash");
  await leash.fill("far");
  await leash.and(page.locator("[aria-invalid=true]")).waitFor();
  await leash.fill("4");
  await button(page, "Add a row").click();
  for (const typed of ["3", "big; bad", "9"]) {
    await page.keyboard.type(typed);
    await page.keyboard.press("Tab");
  }
  await save(page);
  assert.equal(server.read("trees/mobs.csv"), `${MOBS.replace("bear;3", "bear;4")}3;"big; bad";9;\r\n`);
  assert.deepEqual(trouble, []);
});

test("a node's form completes names from the game file, as soon as that is saved", async (t) => {
  const { server, page, trouble } = await edit(t, "my.game.json&line=2&column=12");
  await typeAtCaret(page, '"mana": "int",');
  await save(page);
  await open(page, "wolf.json");
  await card(page, 2).click();
  await page.getByLabel("value", { exact: true }).fill("");
  for (const [typed, offered] of [
    ["mobs[kind].l", "leash float"],
    [" > entity(1).", "height float"],
    [" + man", "mana int"],
  ] as const) {
    await page.keyboard.type(typed);
    await page.getByRole("option", { name: offered }).waitFor();
    await page.keyboard.press("Enter");
  }
  await save(page);
  assert.match(server.read("trees/wolf.json"), /"mobs\[kind\].leash > entity\(1\).height \+ mana"/);
  assert.deepEqual(trouble, []);
});

test("scenarios run with unsaved drafts, and a failure leads to its line and trace", async (t) => {
  const { server, page, trouble } = await edit(t, "howl.lua&line=2&column=12");
  const results = region(page, "Scenarios");
  await button(page, "Run scenarios").click();
  await results.getByText("2 passed, 0 failed").waitFor();
  await page.goto(`${server.url}#/editor?file=howl.lua&line=2&column=16`);
  await typeAtCaret(page, "ing");
  await results.getByText("before your last change").waitFor();
  await page.keyboard.press("Control+Enter");
  await results.getByText("0 passed, 2 failed").waitFor();
  await button(results, "Trace").first().click();
  await results.getByLabel("Trace").getByText("agent 1: howling").waitFor();
  await results
    .getByRole("button", { name: /call.test.json:/ })
    .last()
    .click();
  await page
    .locator(".in-place.error")
    .getByText(/howling/)
    .waitFor();
  assert.equal(server.read("scripts/howl.lua"), HOWL);

  await button(page, "New file").click();
  await button(page, "Scenario").click();
  await page.getByLabel("Name", { exact: true }).fill("wolf");
  await button(page, "Start").click();
  await page.getByRole("heading", { name: "wolf.test.json" }).waitFor();
  await page.keyboard.press("Control+s");
  await button(page, "Save").click();
  await page.getByText("Saved. The live version is unchanged.").waitFor();
  assert.match(server.read("trees/wolf.test.json"), /steps/);
  assert.deepEqual(trouble, []);
});

test("renaming takes callers, scenarios, the game file and a draft along, and a file in use stays", async (t) => {
  const { server, page, trouble } = await edit(t, "call.json");
  const rename = async (name: string, path: string): Promise<void> => {
    await button(page, "Rename the file").click();
    await page.getByLabel("New name").fill(name);
    await button(page, "Rename").click();
    await page.getByRole("heading", { name: path }).waitFor();
  };
  await page.getByLabel("Description").fill("Mine");
  await rename("lib/cry", "lib/cry.json");
  assert.equal(await page.getByLabel("Description").inputValue(), "Mine");
  assert.equal(await page.getByRole("link", { name: "call.json" }).count(), 0);
  assert.match(server.read("trees/wolf.json"), /"path": "lib\/cry.json"/);
  await button(page, "Run scenarios").click();
  await page.getByText("1 passed, 0 failed").waitFor();
  await button(page, "Run all").click();
  await page.getByText("2 passed, 0 failed").waitFor();
  await button(page, "Remove the file").click();
  await page
    .getByRole("dialog")
    .getByRole("button", { name: /wolf.json:/ })
    .waitFor();
  assert.ok(await button(page.getByRole("dialog"), "Remove").isDisabled());
  await button(page, "Cancel").click();

  await open(page, "mobs.csv");
  await rename("data/kinds", "data/kinds.csv");
  assert.equal(JSON.parse(server.read("trees/my.game.json")).tables.mobs.file, "data/kinds.csv");

  await open(page, "wolf.json");
  await button(page, "Remove the file").click();
  await button(page.getByRole("dialog"), "Remove").click();
  await page.getByText(/^Saved\. Version/).waitFor();
  assert.throws(() => server.read("trees/wolf.json"));
  const game = await openWorld(t, server, "w");
  assert.deepEqual(await game.tick({ spawn: [{ agent: 1, tree: "lib/cry" }] }), ["howl"]);
  assert.deepEqual(trouble, []);
});

test("a note does not look like a warning, and the save dialog asks for the diff once", async (t) => {
  const root = { id: 1, name: "Check", args: { value: "leash > 1 and leash < 9 and leahs" } };
  const { page } = await edit(t, "t.json", { "trees/t.json": { root } });
  await page.locator(".problem.note .icon-note").first().waitFor();
  assert.equal(await page.locator(".warning, .icon-warning, .has-warning").count(), 0);

  const asked: string[] = [];
  page.on("request", (request) => asked.push(new URL(request.url()).pathname));
  await page.keyboard.press("Control+s");
  const times = (path: string): number => asked.filter((each) => each === path).length;
  await until(() => times("/api/files") >= 2);
  assert.equal(times("/api/diff"), 1);
});

test("a call takes as many children as its fragment has branches", async (t) => {
  const { server, page } = await edit(t, "t.json", {
    "trees/my.game.json": { rules: 2 },
    "trees/frame.json": { root: { id: 1, name: "Branch" } },
    "trees/t.json": {
      root: { id: 1, name: "Sequence", children: [{ id: 2, name: "Subtree", args: { path: "frame.json" } }] },
    },
  });
  for (const typed of ["aalwaysfail\n", "aalwayssuccess\n"]) {
    await card(page, 2).click();
    await page.keyboard.type(typed);
  }
  await save(page);
  const [call, after] = JSON.parse(server.read("trees/t.json")).root.children;
  assert.deepEqual([call.children[0].name, after.name], ["AlwaysFail", "AlwaysSuccess"]);
});
