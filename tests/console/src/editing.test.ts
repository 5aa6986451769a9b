// The editor, in Chromium.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { DOOR, WOLF } from "./fixtures";
import {
  type Files,
  type Owner,
  button,
  card,
  closeBrowser,
  openTab,
  openWorld,
  region,
  save,
  start,
} from "./harness";

after(closeBrowser);

async function edit(owner: Owner, files: Files, ...flags: string[]) {
  const server = await start(owner, "serve", files, ...flags);
  const file = Object.keys(files)[0]?.replace("trees/", "");
  return { server, ...(await openTab(owner, server, `#/editor?file=${file}`)) };
}

/** The cards in order, each as its id after a dot for each level. */
async function outline(page: Page): Promise<string> {
  const cards = await page
    .getByRole("treeitem")
    .evaluateAll((all) => all.map((each) => [each.ariaLevel, each.ariaLabel]));
  return cards.map(([level, label]) => ".".repeat(Number(level) - 1) + label?.split("#")[1]).join(" ");
}

async function press(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}

test("a save changes only what was edited, whatever the file's encoding and line ends", async (t) => {
  const windows = `\ufeff${WOLF.replaceAll("\n", "\r\n")}`;
  const encodings = { "a.json": "utf8", "b.json": "utf16le" } as const;
  const files = Object.entries(encodings).map(([path, encoding]) => [
    `trees/${path}`,
    Buffer.from(windows, encoding),
  ]);
  const { server, page, trouble } = await edit(t, Object.fromEntries(files));
  for (const [path, encoding] of Object.entries(encodings)) {
    await page.getByRole("link", { name: path }).click();
    await page.getByRole("heading", { name: path }).waitFor();
    await card(page, 3).click();
    await page.getByLabel("value", { exact: true }).fill("血量 < 45");
    await press(page, "Control+s");
    assert.deepEqual(await page.locator(".diff mark").allTextContents(), ["hp < 30", "血量 < 45"]);
    await press(page, "Escape");
    await save(page);
    assert.deepEqual(
      server.bytes(`trees/${path}`),
      Buffer.from(windows.replace("hp < 30", "血量 < 45"), encoding),
    );
    await press(page, "Control+z");
    await save(page);
    assert.deepEqual(server.bytes(`trees/${path}`), Buffer.from(windows, encoding));
  }
  assert.deepEqual(trouble, []);
});

test("the keyboard alone adds, moves, wraps, copies, disables and removes nodes, and undoes it all", async (t) => {
  const { page, trouble } = await edit(t, { "trees/wolf.json": WOLF });
  await page.getByRole("tree").focus();
  const steps: [string[], string][] = [
    [["Home", "ArrowRight", "Alt+ArrowDown"], "1 .5 ..6 ..7 .2 ..3 ..4 .8"],
    [["ArrowDown", "Alt+ArrowRight"], "1 .5 ..6 ..7 .2 ..3 ..4 ..8"],
    [["ArrowUp", "Alt+ArrowLeft"], "1 .5 ..6 ..7 .2 ..3 ..8 .4"],
    [["w", ..."not", "Enter"], "1 .5 ..6 ..7 .2 ..3 ..8 .9 ..4"],
    [["Shift+A", ..."now", "Enter"], "1 .5 ..6 ..7 .2 ..3 ..8 .9 ..4 .10"],
    [["ArrowUp", "Control+c", "ArrowUp", "Control+v"], "1 .5 ..6 ..7 .2 ..3 ..8 ..11 ...12 .9 ..4 .10"],
    [["u", "ArrowLeft", "ArrowUp", "Delete"], "1 .2 ..3 ..8 ..12 .9 ..4 .10"],
    [["ArrowDown", "Control+x", "ArrowUp", "Control+v"], "1 .2 ..3 ..8 ..12 ..9 ...4 .10"],
  ];
  for (const [keys, expected] of steps) {
    await press(page, ...keys);
    assert.equal(await outline(page), expected, keys.join());
  }
  await press(page, "d");
  assert.equal(await page.locator(".card.disabled").count(), 2);
  await press(page, ...Array<string>(11).fill("Control+z"));
  assert.ok(await button(page, "Save…").isDisabled());
  await press(page, "Control+y");
  assert.equal(await outline(page), steps[0]?.[1]);
  assert.deepEqual(trouble, []);
});

test("dragging moves nodes, adds fragments and joins states", async (t) => {
  const howl = { input: ["pitch"], root: { name: "Command", args: { action: "howl" }, input: ["pitch"] } };
  const { server, page, trouble } = await edit(t, {
    "trees/wolf.json": WOLF,
    "trees/lib/howl.json": howl,
    "trees/door.json": DOOR,
  });
  await card(page, 7).dragTo(card(page, 3), { targetPosition: { x: 60, y: 3 } });
  await card(page, 2).dragTo(card(page, 4));
  assert.equal(await outline(page), "1 .2 ..7 ..3 ..4 .5 ..6 .8");
  await page.getByRole("combobox", { name: "Node or fragment" }).fill("howl");
  await page.getByRole("option", { name: "lib/howl" }).dragTo(card(page, 5));
  await page.getByLabel("pitch").fill("mood");
  await save(page);
  assert.match(server.read("trees/wolf.json"), /"args": {"path": "lib\/howl.json"}, "input": \["mood"\]}/);

  await page.getByRole("link", { name: "door.json" }).click();
  const machine = region(page, "State machine");
  await button(machine, "open").dragTo(machine.getByRole("button", { name: "shut" }));
  await page.getByLabel("done", { exact: true }).selectOption("");
  await page.getByLabel("after", { exact: true }).fill("0.1");
  await button(machine, "after 0.1 s").waitFor();
  await save(page);
  assert.deepEqual(JSON.parse(server.read("trees/door.json")).root.children[1].children, [
    { id: 5, name: "Transition", args: { to: "shut", after: 0.1 } },
  ]);
  assert.deepEqual(trouble, []);
});

test("problems show as you type and block a save, and a draft outlasts the page", async (t) => {
  const { server, page, trouble } = await edit(t, { "trees/wolf.json": WOLF });
  await card(page, 3).click();
  await page.getByLabel("value", { exact: true }).fill("hp <");
  await card(page, 3).and(page.locator(".has-error")).waitFor();
  await page.reload();
  await region(page, "Problems")
    .getByRole("button", { name: /line 6/ })
    .click();
  assert.equal(await page.getByLabel("value", { exact: true }).inputValue(), "hp <");
  await press(page, "Control+s");
  assert.ok(await button(page, "Save and go live").isDisabled());
  await press(page, "Escape");
  await button(page, "Discard").click();
  await page.getByText("No problems").waitFor();
  assert.equal(server.read("trees/wolf.json"), WOLF);
  assert.deepEqual(trouble, []);
});

test("somebody else's newer change is merged, never overwritten", async (t) => {
  const { server, page, trouble } = await edit(t, { "trees/wolf.json": WOLF });
  await card(page, 3).click();
  await page.getByLabel("value", { exact: true }).fill("hp < 1");
  await card(page, 7).click();
  await page.getByLabel("time", { exact: true }).first().fill("9");
  // Without the list of files, the page first hears of the change from the refusal of its save.
  await page.route("**/api/files", (route) => route.abort());
  await page.waitForEvent("requestfailed", (request) => request.url().endsWith("/api/files"));
  await press(page, "Control+s");
  const theirs = WOLF.replace("graze", "nap").replace("1.50", "4");
  server.write("trees/wolf.json", theirs);
  await button(page, "Save and go live").click();
  assert.ok(await button(page, "Merge").isDisabled());
  assert.equal(server.read("trees/wolf.json"), theirs);
  await page.getByLabel("Keep theirs at line 11").check();
  await button(page, "Merge").click();
  await button(page, "Save and go live").click();
  await page.getByText(/^Saved\./).waitFor();
  assert.equal(server.read("trees/wolf.json"), theirs.replace("hp < 30", "hp < 1"));

  await page.unrouteAll();
  server.write("trees/wolf.json", WOLF);
  await card(page, 8).getByText("graze").waitFor();
  assert.deepEqual(trouble, []);
});

test("another dialect opens as text and converts, and a new tree is made", async (t) => {
  const task = '{"type": "sequence", "children": [{"type": "Command", "action": "sit"}]}\n';
  const { server, page, trouble } = await edit(t, { "trees/dog.json": task });
  await page.locator(".CodeMirror").getByText("sit").dblclick();
  await page.keyboard.type("beg");
  await save(page);
  assert.equal(server.read("trees/dog.json"), task.replace("sit", "beg"));
  await button(page, "Convert it to edit as a tree").click();
  await page.getByRole("treeitem", { name: "Command beg" }).waitFor();
  await save(page);

  await button(page, "New file").click();
  await page.keyboard.type("../out\n");
  await page.getByText("The name must lie inside the trees folder").waitFor();
  await page.getByLabel("Name", { exact: true }).fill("pets/小狗");
  await press(page, "Enter");
  await page.getByRole("heading", { name: "pets/小狗.json" }).waitFor();
  await page.getByRole("option", { name: "dog", exact: true }).click();
  await save(page);
  const game = await openWorld(t, server, "home");
  assert.deepEqual(await game.tick({ spawn: [{ agent: 1, tree: "pets/小狗" }] }), ["beg"]);
  assert.deepEqual(trouble, []);
});

test("with two projects in one folder, each one's nodes have their own definitions", async (t) => {
  const project = (name: string, arg: string): Files => ({
    [`trees/${name}/t.json`]: { root: { id: 1, name: "Bite" } },
    [`trees/${name}/own.b3-setting`]: [
      { name: "Bite", type: "Action", command: "send", args: [{ name: arg, type: "int?" }] },
    ],
  });
  const { page } = await edit(t, { ...project("cats", "claws"), ...project("dogs", "teeth") });
  for (const [path, own, other] of [
    ["cats/t.json", "claws", "teeth"],
    ["dogs/t.json", "teeth", "claws"],
  ] as const) {
    await page.getByRole("link", { name: path }).click();
    await page.getByRole("heading", { name: path }).waitFor();
    await card(page, 1).click();
    await page.getByLabel(own).waitFor();
    assert.equal(await page.getByLabel(other).count(), 0);
  }
});
