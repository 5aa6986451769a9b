// Walks through the editor, the history and the overview with the raid boss, for the screenshots.
import type { Page } from "playwright-core";
import { type Owner, button, card, goTo, openTab, openWorld, region, save, start } from "./harness";
import { pullTheWarden, raidFiles } from "./raid";

const TOLL =
  'brainyard.task("Toll", function(bb)\n  bb:emit("Cast", { spell = "toll" })\n  return true\nend)\n';
const ADDS = "name;hp;speed\ngargoyle;400;5,5\nbat;60;9\n";

export async function tourTheEditor(owner: Owner, shoot: (page: Page, name: string) => Promise<void>) {
  const files = raidFiles();
  const game = JSON.parse(String(files["trees/raid.game.json"]));
  const columns = { name: "string", hp: "int", speed: "float" };
  game.tables = { adds: { file: "adds.csv", key: "name", columns } };
  const more = { "trees/raid.game.json": game, "trees/adds.csv": ADDS, "scripts/toll.lua": TOLL };
  const server = await start(owner, "serve", { ...files, ...more }, "--reload", "manual");
  await pullTheWarden(await openWorld(owner, server, "belfry"));
  const { page } = await openTab(owner, server, "#/editor?file=warden.json");
  const open = async (path: string): Promise<void> => {
    await page.getByRole("link", { name: path }).click();
    await page.getByRole("heading", { name: path }).waitFor();
  };
  const shootDialog = async (name: string): Promise<void> => {
    await page.getByRole("dialog").waitFor();
    await shoot(page, name);
    await page.keyboard.press("Escape");
  };
  const edit = (path: string, from: string | RegExp, to: string): void =>
    server.write(path, server.read(path).replace(from, to));

  await page.getByText("No problems").waitFor();
  await shoot(page, "tree");
  await page.goto(`${server.url}#/editor?file=warden.json&line=13&column=10`);
  const when = page.getByLabel("when", { exact: true });
  await when.fill("thret and h");
  await page.getByText(/^\d+ (error|warning)/).waitFor();
  await shoot(page, "form");
  await when.fill("threat and hp > 100");
  await button(page, "Run scenarios").click();
  await button(region(page, "Scenarios"), "Trace").first().click();
  await shoot(page, "scenarios");
  await button(page, "Close the results").click();
  await when.fill("threat and hp > 0");
  edit("trees/gargoyle.json", /"desc": "/, '"desc": "Stone. ');
  await button(page, "Save…").click();
  await page.getByLabel("Publish them too").waitFor();
  await shootDialog("save");
  edit("trees/warden.json", '"when": "threat"', '"when": "threat and home"');
  await button(page, "Merge…").click();
  await page.getByLabel(/^Keep mine/).check();
  await shoot(page, "merge");
  await button(page, "Merge").click();
  await page.getByLabel("Note").fill("A dead warden must not start the fight again");
  await button(page, "Save and go live").click();
  await page.getByText(/^Saved\. Version/).waitFor();
  await button(page, "Text").click();
  await shoot(page, "text");

  await open("gargoyle.json");
  await card(page, 1).click();
  await button(page, "Rename the file").click();
  await page.getByLabel("New name").fill("adds/gargoyle");
  await shootDialog("rename");
  await open("warden.json");
  await button(page, "Remove the file").click();
  await shootDialog("remove");
  await button(page, "New file").click();
  await shootDialog("new");
  await open("raid.game.json");
  await shoot(page, "game");
  await open("adds.csv");
  await page.getByLabel("Row 3, hp").fill("many");
  await page.getByText("1 error").waitFor();
  await shoot(page, "table");
  await page.getByLabel("Row 3, hp").fill("80");
  await save(page);
  await open("toll.lua");
  await page.locator(".CodeMirror").getByText("true").click();
  await page.keyboard.press("End");
  await page.keyboard.type('\nbb:set("h');
  await page.locator(".in-place").first().waitFor();
  await shoot(page, "script");

  await goTo(page, "Overview");
  await button(page, "Roll back").click();
  await page.getByLabel("Note").fill("The bats were too strong");
  await shoot(page, "rollback");
  await button(page.getByRole("dialog"), "Roll back").click();
  await page.getByText(/^Rolled back to/).waitFor();
  await shoot(page, "overview");
  await button(page, "Restore its files").last().click();
  await shootDialog("restore");
  await button(page, "History").click();
  await button(page, "Changes").nth(2).click();
  await page.locator("summary").click();
  await shootDialog("history");
}
