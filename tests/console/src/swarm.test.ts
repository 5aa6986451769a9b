// The console of a swarm of bots, in Chromium.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { BRAINYARD, type Owner, button, closeBrowser, openTab, region, until } from "./harness";

after(closeBrowser);

const ADAPTER = `local swarm = require "swarm"
return {
  framing = { delimiter = "\\n" },
  command = function(bot, _, action) bot:send(swarm.to_json { id = action.id, say = "<b>hi</b>" }) end,
  receive = function(bot, packet) bot:action(swarm.from_json(packet).id):succeed() end,
}`;
const TREE = { root: { id: 1, name: "Command", args: { action: "greet", await: true } } };

/** Two bots play a game that sends everything back. Gives the console's address. */
async function startSwarm(owner: Owner): Promise<string> {
  const game = createServer((socket) => socket.on("error", () => socket.destroy()).pipe(socket));
  await once(game.listen(0, "127.0.0.1"), "listening");
  const folder = mkdtempSync(join(tmpdir(), "brainyard-console-"));
  mkdirSync(join(folder, "trees"));
  writeFileSync(join(folder, "trees/bot.json"), JSON.stringify(TREE));
  writeFileSync(join(folder, "adapter.lua"), ADAPTER);
  const target = `127.0.0.1:${(game.address() as AddressInfo).port}`;
  const flags = "--adapter adapter.lua --tree bot --bots 2 --seconds 600 --admin 127.0.0.1:0".split(" ");
  const swarm = spawn(BRAINYARD, ["swarm", "--target", target, ...flags], { cwd: folder });
  const ended = once(swarm, "close");
  owner.after(async () => {
    swarm.kill();
    await ended;
    game.close();
    rmSync(folder, { recursive: true });
  });
  let output = "";
  for (const stream of [swarm.stdout, swarm.stderr]) stream.on("data", (chunk) => (output += chunk));
  return until(() => /console is at (\S+)\s/.exec(output)?.[1]);
}

test("a swarm's console shows its actions, and a bot's packets as text", async (t) => {
  const url = await startSwarm(t);
  const { page, trouble } = await openTab(t, { url });
  await region(page, "Swarm").getByText("2 bots playing").waitFor();
  await region(page, "Swarm").getByRole("cell", { name: "greet" }).waitFor();

  await page.goto(`${url}#/debugger?world=bots-1&agent=2`);
  const packets = region(page, "Packets");
  await packets.getByText('"say":"<b>hi</b>"').first().waitFor();
  await button(packets, "Hold").click();
  await button(packets, "Follow").waitFor();
  assert.deepEqual(trouble, []);
});
