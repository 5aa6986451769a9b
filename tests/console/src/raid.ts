// Plays the game's part against the raid boss of the examples.
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { type Files, type Game, REPOSITORY } from "./harness";

export function raidFiles(): Files {
  const folder = join(REPOSITORY, "examples/raid_boss");
  const paths = readdirSync(join(folder, "trees"), { recursive: true }).map((path) =>
    join("trees", String(path)),
  );
  return Object.fromEntries(
    paths.filter((path) => path.endsWith(".json")).map((path) => [path, readFileSync(join(folder, path))]),
  );
}

/** Player 7 is the tank, and player 10 is dead. */
export async function pullTheWarden(game: Game): Promise<{ untilItPicks(): Promise<void> }> {
  const pos = [
    [3, 1],
    [18, -12],
    [-22, 14],
    [9, 25],
    [35, 20],
  ];
  await game.tick({
    spawn: [{ agent: 1, tree: "warden", group: "belfry", vars: { hp: 100, pos: [0, 0], home: [-6, 0] } }],
    entities: [{ ids: [7, 8, 9, 10, 11], vars: { pos, hp: [9, 9, 9, 0, 9] } }],
  });
  const hit = (from: number, amount: number) => ({ agent: 1, name: "damaged", data: { from, amount } });
  await game.tick({ events: [hit(7, 100), hit(8, 90), hit(9, 40)] });
  await game.tick();
  return {
    // Its first cleave is left unanswered until both of its spells are overdue.
    async untilItPicks() {
      for (let tick = 0; tick < 210; tick++) await game.tick();
      for (const id of [2, 3]) await game.tick({ results: [{ agent: 1, id, status: "success" }] });
    },
  };
}
