// What a save publishes, rollbacks and the history, in Chromium.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { WOLF } from "./fixtures";
import {
  type Server,
  button,
  card,
  closeBrowser,
  goTo,
  openTab,
  openWorld,
  region,
  save,
  start,
  until,
} from "./harness";

after(closeBrowser);

const ADDRESS = "#/editor?file=wolf.json";

function sheep(action: string): string {
  return JSON.stringify({ root: { id: 1, name: "Command", args: { action } } });
}

async function push(server: Server, action: string): Promise<void> {
  server.write("trees/sheep.json", sheep(action));
  assert.ok((await fetch(`${server.url}api/reload`, { method: "POST" })).ok);
}

async function setCondition(page: Page, value: string): Promise<void> {
  await card(page, 3).click();
  await page.getByLabel("value", { exact: true }).first().fill(value);
}

const FILES = { "trees/wolf.json": WOLF, "trees/sheep.json": sheep("graze") };

test("a save shows other people's files, and publishes them only if asked", async (t) => {
  const server = await start(t, "serve", FILES, "--reload", "manual");
  const game = await openWorld(t, server, "w");
  const { page, trouble } = await openTab(t, server, ADDRESS);
  server.write("trees/sheep.json", sheep("staged"));
  await setCondition(page, "hp < 1");
  await save(page);
  assert.deepEqual(await game.tick({ spawn: [{ agent: 1, tree: "sheep" }] }), ["graze"]);

  await setCondition(page, "hp < 2");
  await page.keyboard.press("Control+s");
  await page.getByText('node 1 (Command): args.action is "staged", and was "graze"').waitFor();
  await page.getByLabel("Publish them too").check();
  await page.getByLabel("Note").fill("<b>braver</b>");
  await button(page, "Save and go live").click();
  await until(async () => (await game.tick()).includes("staged"));

  await goTo(page, "Overview");
  await button(page, "History").click();
  await button(page.getByRole("row").filter({ hasText: "<b>braver</b>" }), "Changes").click();
  await page.getByText('node 3 (Check): args.value is "hp < 2", and was "hp < 1"').waitFor();
  assert.deepEqual(trouble, []);
});

test("a save leaves out a tree that was rolled back, and says so first", async (t) => {
  const server = await start(t, "serve", FILES);
  await push(server, "bad");
  assert.ok((await fetch(`${server.url}api/rollback`, { method: "POST" })).ok);
  const { page } = await openTab(t, server, ADDRESS);
  await setCondition(page, "hp < 1");
  await page.keyboard.press("Control+s");
  await page.getByText('args.action is "bad", and was "graze"').waitFor();
  await button(page, "Save and go live").click();
  await page.getByText(/^Saved\. Version/).waitFor();
  const notLive = page.getByRole("link", { name: "not live" });
  assert.equal(await notLive.count(), 0);
  await page.getByRole("link", { name: "sheep.json" }).click();
  await notLive.waitFor();
  const game = await openWorld(t, server, "w");
  assert.deepEqual(await game.tick({ spawn: [{ agent: 1, tree: "sheep" }] }), ["graze"]);
});

test("two people who confirm a rollback go back one version, and its files can be restored", async (t) => {
  const server = await start(t, "serve", FILES, "--reload", "manual");
  await push(server, "good");
  await push(server, "bad");
  const [{ page: first }, { page: second }] = [await openTab(t, server), await openTab(t, server)];
  for (const page of [first, second]) await button(page, "Roll back").click();
  await button(first.getByRole("dialog"), "Roll back").click();
  await first.getByText(/^Rolled back to/).waitFor();
  await button(second.getByRole("dialog"), "Roll back").click();
  await second.getByText(/nothing was rolled back/).waitFor();

  await first.getByText("The files on disk still have what was rolled back.").waitFor();
  assert.equal(await first.getByText(/do not load/).count(), 0);
  await button(first, "Restore its files").first().click();
  await first.getByText('args.action is "good", and was "bad"').waitFor();
  await button(first, "Restore").click();
  await until(() => server.read("trees/sheep.json") === sheep("good"));
});

test("the editor says when the server has rolled a save back, and why", async (t) => {
  const server = await start(t, "serve", FILES, "--rollback-faults", "1");
  const game = await openWorld(t, server, "w");
  const { page } = await openTab(t, server, ADDRESS);
  await setCondition(page, "name + 1 > 0");
  await save(page);
  await game.tick({ spawn: [{ agent: 1, tree: "wolf", vars: { name: "x" } }] });
  await page
    .getByText(/^Saved, but version \w+ was rolled back by the server, as it has .* faults/)
    .waitFor();
  await goTo(page, "Overview");
  await page.getByText(/^The server rolled back by itself/).waitFor();
});

test("a canary that was rolled back stays in the list, and can be loaded again", async (t) => {
  const server = await start(t, "serve", FILES, "--reload", "manual");
  const game = await openWorld(t, server, "w");
  server.write("trees/sheep.json", sheep("tried"));
  assert.ok((await fetch(`${server.url}api/reload?canary=w`, { method: "POST" })).ok);
  const { page } = await openTab(t, server);
  await button(page, "Roll back").click();
  await button(page.getByRole("dialog"), "Roll back").click();
  await region(page, "Versions").getByText("rolled back", { exact: true }).waitFor();
  assert.deepEqual(await game.tick({ spawn: [{ agent: 1, tree: "sheep" }] }), ["graze"]);
  await button(page, "Load it again").click();
  await until(async () => (await game.tick()).includes("tried"));
});
