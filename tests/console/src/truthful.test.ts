// The debugger shows only what happened, and can explain a boss. In Chromium.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { WOLF } from "./fixtures";
import {
  type Server,
  button,
  card,
  closeBrowser,
  openTab,
  openWorld,
  region,
  start,
  until,
  withStatus,
} from "./harness";
import { pullTheWarden, raidFiles } from "./raid";

after(closeBrowser);

const set = (agent: number, vars: object) => ({ set: [{ agent, vars }] });
const spawn = (agent: number, tree: string, vars: object = {}) => ({ spawn: [{ agent, tree, vars }] });
const check = (id: number, value: string) => ({ id, name: "Check", args: { value } });
const send = (id: number, action: string, more: object = {}) => ({
  id,
  name: "Command",
  args: { action, ...more },
});
const tree = (name: string, ...children: object[]) => ({ root: { id: 1, name, children } });

const blamed = (page: Page) =>
  page.getByRole("list", { name: "Failed" }).locator(".values").allTextContents();
const changed = (page: Page, name: string) => region(page, name).locator(".changed dd > *").allTextContents();
const atTick = (page: Page, tick: number) =>
  region(page, "Timeline").getByText(`Tick ${tick}`, { exact: true }).waitFor();

async function finishedRecording(server: Server): Promise<void> {
  await until(async () => /"finished":true/.test(await (await fetch(`${server.url}api/recordings`)).text()));
}

test("a capture shows what a condition read before it was overwritten, and marks what changed", async (t) => {
  const spend = { id: 3, name: "Calculate", args: { value: "ammo - 1" }, output: ["ammo"] };
  const gun = tree("Sequence", check(2, "ammo > 0"), spend, send(4, "shoot"));
  const server = await start(t, "serve", { "trees/gun.json": gun });
  const game = await openWorld(t, server, "range");
  await game.tick(spawn(1, "gun", { ammo: 2 }));
  const { page, trouble } = await openTab(t, server, "#/debugger");
  await card(page, 4).click();
  await Promise.all([page.waitForResponse(/api\/breakpoint/), page.keyboard.press("b")]);
  assert.deepEqual(await game.tick(), ["shoot"]);
  await game.tick();
  await button(page, "Agent 1 at tick 2").click();
  await withStatus(page, 2, "success").getByText("ammo = 1", { exact: true }).waitFor();
  assert.deepEqual(await changed(page, "Blackboard"), ["0", "1"]);
  assert.deepEqual(trouble, []);
});

test("a gap in the frames is shown as one, nothing from before it is blamed, and a paused sleeper keeps its reasons", async (t) => {
  const walker = tree("Selector", check(2, "near"), check(3, "hp < 30"), send(4, "walk", { await: true }));
  const [first, second] = [
    await start(t, "serve", { "trees/t.json": walker }),
    await start(t, "serve", { "trees/t.json": walker }),
  ];
  const game = await openWorld(t, first, "w");
  await game.tick(spawn(1, "t", { near: true, hp: 80 }));
  const { page, trouble } = await openTab(t, first, "#/debugger?world=w&agent=1");
  await atTick(page, 1);
  await game.tick(set(1, { near: false }));
  await game.tick();
  await atTick(page, 3);
  assert.deepEqual(await blamed(page), ["near = false in tick 2", "hp = 80 in tick 2"]);

  // As after a restart or a lapse, the watch that answers has seen none of the ticks so far.
  const later = await openWorld(t, second, "w");
  await later.tick(spawn(1, "t", { hp: 80 }));
  for (let tick = 2; tick <= 6; tick++) await later.tick(set(1, { near: true, hp: 70 }));
  await page.route(/api\/watch/, async (route) =>
    route.fulfill({
      response: await route.fetch({ url: route.request().url().replace(first.url, second.url) }),
    }),
  );
  await page.getByText("A gap: the agent was not watched all the way from tick 2 to 6.").waitFor();
  await region(page, "Timeline")
    .getByRole("img", { name: /^A gap/ })
    .waitFor();
  await region(page, "Commands").getByText("ticks that were not watched").waitFor();
  assert.deepEqual(await blamed(page), ["now hp = 70"]);
  await button(page, "Pause view").click();
  await page.getByText("view paused").waitFor();
  assert.deepEqual(await blamed(page), ["later: hp = 70"]);
  await page.unrouteAll({ behavior: "ignoreErrors" });
  assert.deepEqual(trouble, []);
});

test("a recording shows a sleeper that despawns later, finds a later spawn, and pages both ways", async (t) => {
  const server = await start(t, "serve", { "trees/wolf.json": WOLF }, "--record", "recordings");
  const game = await openWorld(t, server, "forest");
  await game.tick(spawn(1, "wolf", { hp: 80 }));
  for (let tick = 2; tick <= 4; tick++) await game.tick();
  await game.tick({ despawn: [1], ...spawn(2, "wolf", { hp: 5 }) });
  await game.close();
  await finishedRecording(server);

  const { page, trouble } = await openTab(t, server, "#/debugger?agent=1&tick=3");
  await region(page, "Why").getByText("It waits for the game to finish graze").waitFor();
  await button(page, "Earlier ticks").click();
  await withStatus(page, 3, "failure").getByText("hp = 80", { exact: true }).waitFor();
  await atTick(page, 1);

  await page.getByLabel("Id", { exact: true }).fill("2");
  await page.getByRole("link", { name: /2 spawns as wolf/ }).click();
  await withStatus(page, 4, "running").waitFor();
  await page.getByLabel("Action", { exact: true }).fill("graze");
  await page
    .getByRole("navigation", { name: "Finds" })
    .getByRole("link", { name: /^1 graze/ })
    .click();
  await page.getByRole("heading", { name: "Agent 1" }).waitFor();
  await page.getByLabel("From time").fill("2020-01-01T00:00");
  await button(page, "Go to tick 1").waitFor();
  assert.deepEqual(trouble, []);
});

test("the crowd leads to the world that has a node's agents, and a search says when it cannot answer", async (t) => {
  const server = await start(t, "serve", { "trees/wolf.json": WOLF }, "--reload", "manual");
  await (await openWorld(t, server, "a")).tick(spawn(1, "wolf", { hp: 80 }));
  const game = await openWorld(t, server, "b");
  await game.tick(spawn(2, "wolf", { hp: 5, name: "grey" }));
  const { page, trouble } = await openTab(t, server, "#/crowd");
  await card(page, 4).click();
  await page.getByRole("link", { name: "Find the agents here in b" }).click();
  await page.getByRole("link", { name: "Agent 2" }).waitFor();

  server.write("trees/wolf.json", WOLF.replace('{"id": 3,', '{"id": 9, "name": "JustSuccess"}, {"id": 3,'));
  await fetch(`${server.url}api/reload`, { method: "POST" });
  await game.tick();
  await page.getByText("The tree has changed since this node was chosen.").waitFor();
  assert.equal(await page.getByRole("navigation", { name: "Agents" }).getByRole("link").count(), 0);
  await button(page, "At any node").click();
  await page.getByLabel("Where").fill("name + 1 > 0");
  await page.getByText(/no answer for 1 agent, such as agent 2: .*needs a number/).waitFor();
  assert.deepEqual(trouble, []);
});

test("Previous change stops where the command changed, and a reused id has none of the last holder's", async (t) => {
  const chase = send(2, "chase", { await: true, restartOnChange: true, bind: { target: "foe" } });
  const server = await start(t, "serve", { "trees/t.json": tree("Sequence", chase) });
  const game = await openWorld(t, server, "w");
  await game.tick(spawn(1, "t", { foe: 7 }));
  const { page, trouble } = await openTab(t, server, "#/debugger?world=w&agent=1");
  await atTick(page, 1);
  for (const vars of [{ foe: 8 }, { n: 1 }, { foe: 9 }, { n: 2 }]) await game.tick(set(1, vars));
  await atTick(page, 5);
  await button(page, "Previous change").click();
  await atTick(page, 4);
  await button(page, "Go live").click();

  await game.tick({ despawn: [1], ...spawn(1, "t", { foe: 3 }) });
  await page.getByText("Another agent took this id in tick 6.").waitFor();
  assert.deepEqual(await region(page, "Commands").locator("code").allTextContents(), [
    "target=3",
    "target=3",
  ]);
  assert.deepEqual(await changed(page, "Blackboard"), []);
  assert.deepEqual(trouble, []);
});

test("values keep their digits, shared and entity values are marked, and ids and titles can be read", async (t) => {
  const tests = [check(2, "dist <= 1.5"), check(3, "alarm > 2 or entity(foe).hp < 5")];
  const server = await start(t, "serve", {
    "trees/t.json": tree("ReactiveSelector", ...tests, send(4, "walk", { await: true })),
  });
  const game = await openWorld(t, server, "w");
  const facts = (hp: number) => ({ entities: [{ ids: [9], vars: { hp: [hp] } }] });
  await game.tick({ ...spawn(1, "t", { dist: 1.5004, foe: 9 }), shared: { alarm: 1 }, ...facts(50) });
  const { page, trouble } = await openTab(t, server, "#/debugger?world=w&agent=1", {
    viewport: { width: 900, height: 700 },
  });
  await atTick(page, 1);
  await game.tick({ shared: { alarm: 2 }, ...facts(40) });
  await withStatus(page, 2, "failure").getByText("dist = 1.5004").waitFor();
  await region(page, "Blackboard").getByText("≈1.5", { exact: true }).waitFor();
  assert.deepEqual(await changed(page, "Read from the world"), ["2", "1", "shared", "40", "50", "entity"]);

  const heading = page.getByRole("heading", { name: "Agent 1" });
  assert.ok(await heading.evaluate((element) => element.clientWidth >= element.scrollWidth));
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await page.locator(`:root[data-theme=${colorScheme}]`).waitFor();
    const [ink, paper] = await card(page, 4).evaluate((element) => {
      const pen = new OffscreenCanvas(1, 1).getContext("2d");
      const id = element.querySelector(".card-id") ?? element;
      return [getComputedStyle(id).color, getComputedStyle(element).backgroundColor].map((colour) => {
        Object.assign(pen ?? {}, { fillStyle: colour });
        pen?.fillRect(0, 0, 1, 1);
        return [...(pen?.getImageData(0, 0, 1, 1).data ?? [])];
      });
    });
    assert.ok(contrast(ink ?? [], paper ?? []) >= 4.5, `${colorScheme}: ${ink} on ${paper}`);
  }
  assert.deepEqual(trouble, []);
});

/** As WCAG 2 defines it. */
function contrast(...colours: number[][]): number {
  const linear = (part = 0) => (part <= 10 ? part / 255 / 12.92 : ((part / 255 + 0.055) / 1.055) ** 2.4);
  const lights = colours.map(
    ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05,
  );
  return Math.max(...lights) / Math.min(...lights);
}

test("the raid boss shows its threat, timers and candidates, and on the map its radii and target", async (t) => {
  const server = await start(t, "serve", raidFiles());
  const game = await openWorld(t, server, "belfry");
  const fight = await pullTheWarden(game);
  const { page, trouble } = await openTab(t, server, "#/debugger?world=belfry&agent=1");
  const threats = region(page, "Threat").getByRole("listitem");
  await threats.first().waitFor();
  assert.deepEqual(await threats.allTextContents(), ["7victim100100%", "89090%", "94040%"]);
  await region(page, "Timers")
    .getByRole("button", { name: /^Every .*cleave 4\.9 s$/ })
    .waitFor();

  await fight.untilItPicks();
  const candidates = page.getByRole("region", { name: /^Pick #/ }).getByRole("listitem");
  await candidates.getByText("picked").waitFor();
  await candidates.filter({ hasText: /^7 fails where/ }).waitFor();
  await candidates.getByText("not drawn").first().waitFor();
  await game.tick({ events: [{ agent: 1, name: "taunted", data: { from: 9 } }] });
  await threats.filter({ hasText: /^9victimtaunt 3 s/ }).waitFor();

  await page.getByRole("link", { name: "Map", exact: true }).click();
  const key = region(page, "Chosen agent").getByRole("listitem");
  await key.filter({ hasText: /^Target 9 victim/ }).waitFor();
  await key.filter({ hasText: /^100 near\(100.*senses 7, 8, 9, 11$/ }).waitFor();
  await key.filter({ hasText: /^60 distance\(pos, home\) > 60$/ }).waitFor();
  assert.deepEqual(trouble, []);
});
