// Unsaved work is neither lost nor mixed up, in Chromium.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { DOOR, WOLF } from "./fixtures";
import { type Owner, button, card, closeBrowser, goTo, openTab, save, start } from "./harness";

after(closeBrowser);

const ADDRESS = "#/editor?file=wolf.json";

async function edit(owner: Owner, text: string | object = WOLF) {
  const server = await start(owner, "serve", { "trees/wolf.json": text });
  return { server, ...(await openTab(owner, server, ADDRESS)) };
}

async function field(page: Page, node: number, label: string) {
  await card(page, node).click();
  return page.getByLabel(label, { exact: true }).first();
}

test("each tab keeps its own draft, and a closed tab's goes to the next that opens the file", async (t) => {
  const { server, page } = await edit(t);
  await (await field(page, 3, "value")).fill("hp < 1");
  const second = await page.context().newPage();
  await second.goto(server.url + ADDRESS);
  assert.equal(await (await field(second, 3, "value")).inputValue(), "hp < 30");
  await (await field(second, 3, "value")).fill("hp < 2");
  await page.reload();
  assert.equal(await (await field(page, 3, "value")).inputValue(), "hp < 1");

  await second.goto("about:blank");
  const third = await page.context().newPage();
  await third.goto(server.url + ADDRESS);
  assert.equal(await (await field(third, 3, "value")).inputValue(), "hp < 2");
});

test("another project at the same address does not inherit a draft", async (t) => {
  const { server, page } = await edit(t);
  await (await field(page, 3, "value")).fill("hp < 1");
  const other = await start(t, "serve", { "trees/wolf.json": WOLF });
  await page.route("**/api/**", async (route) =>
    route.fulfill({
      response: await route.fetch({ url: route.request().url().replace(server.url, other.url) }),
    }),
  );
  await page.reload();
  assert.equal(await (await field(page, 3, "value")).inputValue(), "hp < 30");
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await page.reload();
  assert.equal(await (await field(page, 3, "value")).inputValue(), "hp < 1");
});

test("undo goes on after another view and after a merge, and never takes back the other's change", async (t) => {
  const { server, page, trouble } = await edit(t);
  await (await field(page, 3, "value")).fill("hp < 1");
  await (await field(page, 7, "time")).fill("9");
  await goTo(page, "Overview");
  await page.goto(server.url + ADDRESS);
  const theirs = WOLF.replace("graze", "nap");
  server.write("trees/wolf.json", theirs);
  await button(page, "Merge…").click();
  await button(page, "Merge").click();
  await button(page, "Cancel").click();
  await button(page, "Undo").click();
  await save(page);
  assert.equal(server.read("trees/wolf.json"), theirs.replace("hp < 30", "hp < 1"));
  await button(page, "Undo").click();
  assert.ok(await button(page, "Undo").isDisabled());
  await save(page);
  assert.equal(server.read("trees/wolf.json"), theirs);
  assert.deepEqual(trouble, []);
});

test("a field that is emptied and typed again keeps its place, and bad JSON in one stops a save", async (t) => {
  const { server, page } = await edit(t);
  const action = await field(page, 4, "action");
  await action.fill("");
  await action.pressSequentially("hide");
  await save(page);
  assert.equal(server.read("trees/wolf.json"), WOLF.replace("flee", "hide"));

  await action.fill("run");
  await page.getByLabel("params", { exact: true }).fill("{");
  await button(page, "Save…").click();
  await page.getByText("This field was not taken. Mend it before you save.").waitFor();
  assert.equal(await page.getByRole("dialog").count(), 0);
});

test("my new node and my move merge with the node that somebody else appended", async (t) => {
  const { server, page } = await edit(t);
  await card(page, 2).click();
  await page.keyboard.type("anow\n");
  await card(page, 5).click();
  await page.keyboard.press("Alt+ArrowUp");
  const last = '"await": true}}\n    ]}';
  server.write("trees/wolf.json", WOLF.replace(last, '"await": true}}, {"id": 9, "name": "AlwaysFail"}]}'));
  await button(page, "Merge…").click();
  await button(page, "Merge").click();
  await button(page, "Save and go live").click();
  await page.getByText(/^Saved\./).waitFor();
  const ids = [...server.read("trees/wolf.json").matchAll(/"id": (\d+)/g)].map(([, id]) => Number(id));
  assert.deepEqual(ids.slice(0, 8), [1, 5, 6, 7, 2, 3, 4, 9]);
  assert.equal(new Set(ids).size, 10);
});

test("a state's name may be neither empty nor taken, and a field that was not taken stops a save", async (t) => {
  const { server, page } = await edit(t, DOOR);
  const name = await field(page, 4, "state");
  for (const [typed, fault] of [
    ["", "a state needs a name"],
    ["shut", "another state is named shut"],
  ] as const) {
    await name.fill(typed);
    await page.keyboard.press("Control+s");
    await page.getByText(`Not taken: ${fault}.`).waitFor();
    assert.equal(await page.getByRole("dialog").count(), 0);
  }
  await name.fill("ajar");
  await save(page);
  assert.equal(server.read("trees/wolf.json"), JSON.stringify(DOOR, null, 2).replaceAll('"open"', '"ajar"'));
});

test("at 900 pixels a draft's name and its Save button are whole", async (t) => {
  const { page } = await edit(t);
  await page.setViewportSize({ width: 900, height: 700 });
  await (await field(page, 3, "value")).fill("hp < 1");
  await page.getByText("unsaved").waitFor();
  for (const part of [page.getByRole("heading", { name: "wolf.json" }), page.locator(".file-bar")])
    assert.ok(await part.evaluate(({ scrollWidth, clientWidth }) => scrollWidth <= clientWidth));
});
