// Takes a picture of every view, light and dark:  npm run screenshots -- FOLDER [PATTERN]
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import type { Page } from "playwright-core";
import { tourTheEditor } from "./editor_pictures";
import { largeTree } from "./fixtures";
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

const [folder = ".", pattern = ""] = process.argv.slice(2);
const cleanUps: (() => unknown)[] = [];
const owner = { after: (cleanUp: () => unknown) => void cleanUps.unshift(cleanUp) };

async function shootBothThemes(page: Page, name: string): Promise<void> {
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    await pause(300);
    await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`) });
  }
}

async function shootBothWidths(page: Page, view: string): Promise<void> {
  for (const width of [900, 1440]) {
    const name = `tour-${view}-${width}`;
    if (!new RegExp(pattern).test(name)) continue;
    await page.setViewportSize({ width, height: 900 });
    await shootBothThemes(page, name);
  }
}

async function shoot(
  name: string,
  server: Server,
  address: string,
  prepare: (page: Page) => Promise<unknown>,
): Promise<void> {
  if (!new RegExp(pattern).test(name)) return;
  const { page, trouble } = await openTab(owner, server, address);
  await prepare(page);
  await shootBothThemes(page, name);
  if (trouble.length > 0) throw new Error(trouble.join("\n"));
  await page.close();
}

/** Bosses on the large tree, and dragons on a state machine. */
async function populate(server: Server): Promise<void> {
  const game = await openWorld(owner, server, "黑石山");
  const agents = Array.from({ length: 400 }, (_, agent) => agent);
  const vars = (agent: number, tick: number) => ({
    阶段: 1 + ((agent * agent + 1) % 5),
    距离: Math.round(18 + 16 * Math.sin(agent + tick / 25)),
    hp: 100 - ((agent + tick / 2) % 90),
    pos: [
      Math.cos(agent * 2.4 + tick / 200) * Math.sqrt(agent) * 2,
      Math.sin(agent * 2.4) * Math.sqrt(agent),
    ],
  });
  const constants = { 目标: "玩家·李逍遥", max_hp: 100, target: 1 };
  const tree = (agent: number): string => (agent % 10 === 9 ? "boss/dragon" : "世界首领");
  await game.tick({
    spawn: agents.map((agent) => ({ agent, tree: tree(agent), vars: { ...constants, ...vars(agent, 0) } })),
    entities: [{ ids: [1], vars: { pos: [[0, 0]], hp: [100] } }],
  });
  let tick = 0;
  const timer = setInterval(() => {
    tick++;
    void game.tick({ set: agents.map((agent) => ({ agent, vars: vars(agent, tick) })) });
  }, 200);
  owner.after(() => clearInterval(timer));
}

async function shootTheWarden(): Promise<void> {
  const server = await start(owner, "serve", raidFiles(), "--record", "recordings");
  const game = await openWorld(owner, server, "belfry");
  const fight = await pullTheWarden(game);
  await fetch(`${server.url}api/watch?world=belfry&agent=1`);
  await fetch(`${server.url}api/crowd?world=belfry&tree=warden`);
  await fight.untilItPicks();
  const recorded = await until(async () => {
    const { recordings } = await (await fetch(`${server.url}api/recordings`)).json();
    return recordings.find((each: { last_tick: number }) => each.last_tick > 200)?.recording as string;
  });
  const views = {
    debugger: "#/debugger?world=belfry&agent=1",
    crowd: "#/crowd?world=belfry&tree=warden",
    map: "#/overview?world=belfry&agent=1",
    recording: `#/debugger?recording=${recorded}&agent=1&tick=100`,
  };
  for (const [view, address] of Object.entries(views)) {
    for (const width of [1440, 900]) {
      await shoot(`warden-${view}-${width}`, server, address, async (page) => {
        await page.setViewportSize({ width, height: 900 });
        await region(page, { map: "Chosen agent", crowd: "Never reached" }[view] ?? "Threat").waitFor();
        if (view === "recording") await page.getByLabel("Action", { exact: true }).fill("*");
        await pause(1000);
      });
    }
  }
}

async function shootTheDemo(): Promise<void> {
  // The examples' own game file would refuse the large tree's names.
  const files = {
    "trees/examples.game.json": { rules: 2, space: { position: "pos" } },
    "trees/世界首领.json": largeTree(),
  };
  const demo = await start(owner, "demo", files, "--speed", "2");
  const raid = encodeURIComponent("黑石山");
  await shoot("overview", demo, "", () => pause(9000));
  await shoot("debugger", demo, "#/debugger?agent=10000000000000000003", async (page) => {
    await pause(7000);
    await withStatus(page, 14, "running").waitFor();
    await button(page, "Pause view").click();
  });
  await shoot("crowd", demo, "#/crowd", () => pause(5000));
  await shoot("editor", demo, "#/editor?file=monster.json", async (page) => {
    await card(page, 13).click();
    await page.getByLabel("value", { exact: true }).fill("dist <=");
    await card(page, 6).click();
    await page.getByText("1 error").waitFor();
  });
  await shoot("editor-save", demo, "#/editor?file=monster.json", async (page) => {
    await card(page, 13).click();
    await page.getByLabel("value", { exact: true }).fill("dist <= 50");
    await card(page, 5).click();
    for (const key of ["Delete", "Control+s"]) await page.keyboard.press(key);
  });
  await shoot("editor-machine", demo, "#/editor?file=mob/wolf.json", (page) => card(page, 5).click());
  await shoot("editor-text", demo, "#/editor?file=世界首领.json", (page) => button(page, "Text").click());
  await shoot("editor-large", demo, "#/editor?file=世界首领.json&line=400&column=17", () => pause(1500));
  await shoot("keys", demo, "", (page) => button(page, "Keys").click());

  await shoot("editor-narrow", demo, "#/editor?file=guard/machine.json", async (page) => {
    await page.setViewportSize({ width: 1024, height: 640 });
    await page.locator(".state").first().click();
  });

  await populate(demo);
  await shoot("overview-chinese", demo, `#/overview?world=${raid}`, () => pause(4000));
  await shoot("debugger-large", demo, `#/debugger?world=${raid}&agent=4`, () => pause(5000));
  await shoot("debugger-machine", demo, `#/debugger?world=${raid}&agent=29`, () => pause(4000));
  await shoot("crowd-large", demo, `#/crowd?world=${raid}`, async (page) => {
    await pause(3000);
    await button(page, "Unfold all").click();
    await page.locator(".rank").first().click();
  });
  await shoot("crowd-machine", demo, "#/crowd?tree=boss/dragon", () => pause(3000));
  await shoot("editor-merge", demo, "#/editor?file=monster.json", async (page) => {
    await card(page, 13).click();
    await page.getByLabel("value", { exact: true }).fill("dist <= 50");
    demo.write("trees/monster.json", demo.read("trees/monster.json").replaceAll("dist <= 10", "dist <= 12"));
    await button(page, "Merge…").click();
  });
}

try {
  if (!pattern || pattern.startsWith("tour")) await tourTheEditor(owner, shootBothWidths);
  if (!pattern.startsWith("tour")) {
    await shootTheWarden();
    await shootTheDemo();
  }
} finally {
  for (const cleanUp of cleanUps) await cleanUp();
  await closeBrowser();
}
