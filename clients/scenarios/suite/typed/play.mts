import { World } from "brainyard";
import { TypedWorld } from "./brains.mjs";

const world = new World("forest");
const typed = new TypedWorld(world);
typed.handle({
  onMoveTo: (c) => console.log(`${c.agent} runs at ${c.target}`),
  onAttack: (c) => console.log(`${c.agent} hits for ${c.damage}`),
  onFlee() {}, // forget
  onWander() {},
  cancelled: (agent) => console.log(`${agent} stops`),
  onMirror(c) {
    typed.succeedMirror(c.agent, c.id, { ...c, calm: c.mood === "very calm", id: c.id_ });
    typed.emitHit(c.agent, { from: c.id_, how: "soft" });
  },
});
world.spawn(7, "monster");
typed.setHp(7, 100);
typed.setTarget(7, 9n);

world.spawn(8, "mirror");
typed.setPos(8, [1.5, 2]);
typed.setPath(8, [[1, 2, 3], [4, 5]]);
typed.setMood(8, "very calm");
typed.setClass(8, "狼");
typed.setU8840U91cf(8, [-1, 2]);
typed.setBag(8, { 1: "key" });
typed.setId(8, 2n ** 64n - 1n);
typed.overwriteOn(8, true);
typed.setSpare(8, true);
typed.clearSpare(8);
typed.setSharedWorldNight(true);
typed.setEntityTeam(9, "red");
typed.emitWipeToAll();

for (let frame = 0; frame < 4; frame++) {
  typed.setDist(7, 4 - frame);
  await world.step(frame / 10);
}
world.close();
