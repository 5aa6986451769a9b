// The overview, the debugger and the crowd view, in Chromium.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { DOOR, WOLF, largeTree } from "./fixtures";
import {
  REPOSITORY,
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
  withStatus,
} from "./harness";

after(closeBrowser);

const wolves = (...hps: number[]) => ({
  spawn: hps.map((hp, at) => ({ agent: at + 1, tree: "wolf", vars: { hp } })),
});
const hurt = (agent: number, hp: number) => ({ set: [{ agent, vars: { hp } }] });

test("in the demo, an agent is found, watched, given a new tree, and rolled back", async (t) => {
  const gameFile = "trees/examples.game.json";
  const withDance = readFileSync(join(REPOSITORY, gameFile), "utf8").replace(
    '"commands": {',
    '"commands": {"dance": {"await": true},',
  );
  const demo = await start(t, "demo", { [gameFile]: withDance }, "--speed", "4");
  const { page, trouble } = await openTab(t, demo);
  await page.getByRole("img", { name: "A map of 16 agents" }).waitFor();

  await goTo(page, "Debugger");
  await page.getByLabel("Id", { exact: true }).fill("10000000000000000003");
  await page.getByText("1 agent", { exact: true }).waitFor();
  await page.getByRole("link", { name: "Agent 10000000000000000003", exact: true }).click();
  const running = page.locator("[role=treeitem][data-status=running]:not([aria-expanded])");
  await withStatus(page, 15, "running").waitFor();
  await withStatus(page, 15, "running").waitFor({ state: "detached" });

  await page.getByRole("link", { name: "Edit tree" }).click();
  await card(page, 104).click();
  await page.getByRole("link", { name: "Open the subtree" }).click();
  const before = demo.read("trees/monster.json");
  await card(page, 1).click();
  await page.keyboard.press("a");
  await page.keyboard.type("command\n");
  await page.keyboard.press("Enter");
  await page.keyboard.type("dance");
  await page.getByLabel("await", { exact: true }).check();
  await page.keyboard.press("Escape");
  for (let above = 0; above < 4; above++) await page.keyboard.press("Alt+ArrowUp");
  await save(page);
  const added = '      { "id": 16, "name": "Command", "args": { "action": "dance", "await": true } },\n';
  assert.equal(demo.read("trees/monster.json"), before.replace('"children": [\n', `"children": [\n${added}`));

  await goTo(page, "Debugger");
  await withStatus(page, 16, "running").waitFor();
  await region(page, "Commands").getByText("dance").first().waitFor();

  await goTo(page, "Overview");
  await region(page, "Map").getByText(/dance/).waitFor();
  await button(page, "Roll back").click();
  await button(page.getByRole("dialog"), "Roll back").click();
  await page.getByText(/^Rolled back to/).waitFor();
  await goTo(page, "Debugger");
  await running.and(page.locator(":not([aria-label*=dance])")).waitFor();
  assert.equal(await card(page, 16).count(), 0);
  assert.deepEqual(trouble, []);
});

test("the debugger says why, and its timeline steps back", async (t) => {
  const server = await start(t, "serve", { "trees/wolf.json": WOLF });
  const game = await openWorld(t, server, "forest");
  await game.tick(wolves(80, 10, 90));
  const { page, trouble } = await openTab(t, server, "#/debugger");
  const agents = page.getByRole("navigation", { name: "Agents" }).getByRole("link");
  const finds = (ids: string) =>
    until(async () => (await agents.locator("b").allTextContents()).join() === ids);
  await page.getByLabel("Running", { exact: true }).fill("flee");
  await finds("2");
  await page.getByLabel("Running", { exact: true }).fill("");
  await page.getByLabel("Where").fill("hp > 50");
  await finds("1,3");

  await agents.first().click();
  await region(page, "Why").getByText("It waits for the game to finish graze").waitFor();
  const reasons = page.getByRole("list", { name: "Failed" }).locator(".values");
  assert.deepEqual(await reasons.allTextContents(), ["now hp = 80", "now night unset"]);
  await game.tick(hurt(1, 50));
  await withStatus(page, 3, "failure").getByText("hp = 50").waitFor();
  await game.tick(hurt(1, 20));
  await withStatus(page, 4, "running").getByRole("img", { name: "running" }).waitFor();
  await withStatus(page, 8, "aborted").waitFor();
  assert.deepEqual(await region(page, "Blackboard").locator(".changed dd > *").allTextContents(), [
    "20",
    "50",
  ]);

  await button(page, "Previous tick").click();
  await withStatus(page, 8, "running").waitFor();
  await page.getByRole("list", { name: "Failed" }).getByText("hp = 50").waitFor();
  await button(page, "Go live").click();
  await withStatus(page, 4, "running").waitFor();
  assert.deepEqual(trouble, []);
});

test("a breakpoint catches the tick at which any agent reaches a node, while the world runs on", async (t) => {
  const server = await start(t, "serve", { "trees/wolf.json": WOLF });
  const game = await openWorld(t, server, "forest");
  await game.tick(wolves(80, 80, 80));
  const { page, trouble } = await openTab(t, server, "#/debugger");
  await card(page, 4).click();
  await Promise.all([page.waitForResponse(/api\/breakpoint/), page.keyboard.press("b")]);
  await card(page, 4).getByRole("img", { name: "breakpoint" }).waitFor();
  await game.tick();
  assert.deepEqual(await game.tick(hurt(2, 7)), ["flee"]);
  await game.tick({ ...hurt(2, 99), results: [{ agent: 2, id: 2, status: "success" }] });
  assert.deepEqual(await game.tick(), ["graze"]);
  await button(page, "Agent 2 at tick 3").click();
  await withStatus(page, 3, "success").getByText("hp = 7").waitFor();
  await button(page, "Go live").click();
  await withStatus(page, 8, "running").waitFor();
  assert.deepEqual(trouble, []);
});

test("a recording opens in the debugger, with its state machine as states and arrows", async (t) => {
  const server = await start(t, "serve", { "trees/door.json": DOOR }, "--record", "recordings");
  const game = await openWorld(t, server, "castle");
  await game.tick({ spawn: [{ agent: 5, tree: "door", vars: { push: 1 } }] });
  for (const push of [3, 9]) await game.tick({ set: [{ agent: 5, vars: { push } }] });
  await game.close();
  await until(async () => /"last_tick":3\b/.test(await (await fetch(`${server.url}api/recordings`)).text()));

  const { page, trouble } = await openTab(t, server, "#/debugger");
  await page.getByRole("link", { name: "Agent 5" }).click();
  const state = region(page, "State machine").locator("[aria-current=true]");
  await state.getByText("shut").waitFor();
  await button(region(page, "State machine"), "push > 5").waitFor();
  await button(page, "Next change").click();
  await state.getByText("open").waitFor();
  await region(page, "Timeline").getByText("Tick 3").waitFor();
  assert.deepEqual(trouble, []);
});

test("the crowd view counts agents, rates and unreached branches, and leads to those agents", async (t) => {
  const server = await start(t, "serve", { "trees/wolf.json": WOLF });
  const game = await openWorld(t, server, "forest");
  const { page, trouble } = await openTab(t, server, "#/crowd");
  await card(page, 1).getByText("never reached").waitFor();
  await game.tick(wolves(10, 80, 80, 80));
  await card(page, 3).getByText("4 visits, 25% ✓").waitFor();
  await card(page, 8).locator(".card-badge").getByText("3").waitFor();
  assert.match(
    (await region(page, "Never reached").getByRole("listitem").allTextContents()).join("|"),
    /^Wait #7[^|]*$/,
  );
  await card(page, 4).click();
  await page.getByRole("link", { name: "Find the agents here" }).click();
  await page.getByText("1 agent", { exact: true }).waitFor();
  await page.getByRole("link", { name: "Agent 1" }).waitFor();
  assert.deepEqual(trouble, []);
});

test("a 500-node tree starts folded, opens where the agent is, and can be searched", async (t) => {
  const server = await start(t, "serve", { "trees/首领.json": largeTree() });
  const game = await openWorld(t, server, "艾泽");
  await game.tick({ spawn: [{ agent: "18446744073709551615", tree: "首领", vars: { 阶段: 7, 距离: 66 } }] });
  const { page, trouble } = await openTab(t, server, "#/debugger");
  await page.getByRole("link", { name: "Agent 18446744073709551615" }).click();
  await withStatus(page, 498, "running").click();
  assert.ok((await page.getByRole("treeitem").count()) < 60);
  await page.getByLabel("Find a node").fill("距离 < 8");
  await page.keyboard.press("Enter");
  await card(page, 10).and(page.locator("[aria-selected=true]")).waitFor();
  await button(page, "Unfold all").click();
  await until(async () => (await page.getByRole("treeitem").count()) === 500);
  assert.deepEqual(trouble, []);
});

test("markup in names, descriptions and values stays text in every view", async (t) => {
  const markup = "<img src=x onerror=alert(1)><b id=made>&amp;#?";
  const body = {
    id: 3,
    name: "Command",
    desc: markup,
    args: { action: markup, await: true },
    input: [markup],
  };
  const state = { id: 2, name: "State", args: { state: markup }, children: [body] };
  const tree = {
    desc: markup,
    root: { id: 1, name: "StateMachine", args: { initial: markup }, children: [state] },
  };
  const server = await start(t, "serve", { [`trees/${markup}.json`]: tree });
  const game = await openWorld(t, server, markup);
  await game.tick({ spawn: [{ agent: 1, tree: markup, vars: { [markup]: markup, x: 1, y: 2 } }] });
  const { page, trouble } = await openTab(t, server);
  const showsAsText = async (...places: ReturnType<typeof card>[]): Promise<void> => {
    for (const place of places) await place.getByText(markup).first().waitFor();
    assert.equal(await page.locator("#made, img[src=x]").count(), 0);
  };

  await showsAsText(region(page, "Worlds"), region(page, "Map"));
  await goTo(page, "Crowd");
  await showsAsText(card(page, 3), region(page, "Where they stand"));
  await goTo(page, "Debugger");
  await page.getByRole("link", { name: "Agent 1" }).click();
  await showsAsText(...["Blackboard", "Commands", "State machine", "Why"].map((name) => region(page, name)));
  await page.getByRole("link", { name: "Edit tree" }).click();
  await page.getByLabel("Kind of node").fill(markup);
  await page.keyboard.press("Control+s");
  await showsAsText(
    page.getByRole("group", { name: "Changes" }),
    region(page.getByRole("dialog"), "Problems"),
  );
  assert.deepEqual(trouble, []);
});

test("a token is asked for, and one that may only read can change nothing", async (t) => {
  const files = { "trees/wolf.json": WOLF, writer: "secret-for-writing\n", reader: "secret-for-reading\n" };
  const server = await start(
    t,
    "serve",
    files,
    "--admin-token-file",
    "writer",
    "--admin-read-token-file",
    "reader",
  );
  const { page, trouble } = await openTab(t, server, "#/editor?file=wolf.json");
  const enter = async (token: string): Promise<void> => {
    await page.getByLabel("Token", { exact: true }).fill(token);
    await page.keyboard.press("Enter");
  };
  await enter("wrong");
  await page.getByText("The server did not accept that token.").waitFor();
  await enter("secret-for-reading");
  await card(page, 7).click();
  await page.keyboard.press("Delete");
  assert.ok(await page.getByLabel("time", { exact: true }).first().isDisabled());
  assert.ok(await button(page, "Save…").isDisabled());
  await goTo(page, "Overview");
  assert.ok(await button(page, "Reload").isDisabled());

  await button(page, "Forget the token").click();
  await enter("secret-for-writing");
  await goTo(page, "Editor");
  await page.getByRole("link", { name: "wolf.json" }).click();
  await card(page, 7).click();
  await page.keyboard.press("Delete");
  await save(page);
  assert.doesNotMatch(server.read("trees/wolf.json"), /Wait/);
  assert.deepEqual(trouble, []);
});

test("a reload error leads to its line, and a click on the map to its agent", async (t) => {
  const server = await start(t, "serve", { "trees/wolf.json": WOLF });
  const game = await openWorld(t, server, "forest");
  const corner = (agent: number, pos: number[]) => ({ agent, tree: "wolf", vars: { pos } });
  await game.tick({ spawn: [corner(1, [0, 0]), corner(2, [5, 5]), corner(3, [10, 10])] });
  const { page, trouble } = await openTab(t, server);
  await page.getByRole("img", { name: "A map of 3 agents" }).click();
  await page.getByRole("heading", { name: "Agent 2" }).waitFor();

  server.write("trees/wolf.json", WOLF.replace('"Wait"', '"Wiat"'));
  await page.getByRole("link", { name: "1 reload error" }).click();
  await page.getByRole("link", { name: /did you mean "Wait"/ }).click();
  await card(page, 7).and(page.locator("[aria-selected=true]")).waitFor();
  await page.getByLabel("Kind of node").fill("Wait");
  await save(page);
  assert.equal(server.read("trees/wolf.json"), WOLF);
  await page.getByRole("link", { name: "1 reload error" }).waitFor({ state: "detached" });
  assert.deepEqual(trouble, []);
});
