// The driver's `hunt`. clients/scenarios/README.md describes it.
import { type Batch, Column, type World } from "brainyard";

const PLAYERS = 1000;
const MOODS = ["brave", "calm", "afraid"];

const guid = (n: number) => BigInt.asUintN(64, BigInt(n) * 0x9e3779b97f4a7c15n);
const place = (j: number, t: number) => [(j % 32) * 50, (j >> 5) * 50 + t / 4, j % 4] as const;

function cpuNanoseconds(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) * 1000;
}

function total(numbers: Float64Array): number {
  let sum = 0;
  for (let at = 0; at < numbers.length; at++) sum += numbers[at] ?? 0;
  return sum;
}

function totalOfIds({ buffer, byteOffset, length }: BigUint64Array): number {
  const quarters = new Uint16Array(buffer, byteOffset, 4 * length);
  let sum = 0;
  for (let at = 0; at < quarters.length; at += 4) sum += quarters[at] ?? 0;
  return sum;
}

const READERS: Record<string, (batch: Batch) => number> = {
  flee: (batch) => total(batch.points("from", 3)),
  attack: (batch) =>
    batch.texts("skill").reduce((sum, skill) => sum + skill.length, totalOfIds(batch.ids("target"))),
  chase: (batch) => totalOfIds(batch.ids("target")) + total(batch.numbers("speed")),
  wander: (batch) => total(batch.points("around", 3)),
};

export async function hunt(world: World, count: number, ticks: number): Promise<string> {
  const counts = [0, 0, 0, 0];
  let [sum, spent] = [0, 0];
  Object.entries(READERS).forEach(([action, read], at) =>
    world.onMany(action, (batch) => {
      counts[at] = (counts[at] ?? 0) + batch.agents.length;
      sum += totalOfIds(batch.agents) + read(batch);
    }),
  );
  const players = BigUint64Array.from({ length: PLAYERS }, (_, j) => guid(1000000 + j));
  const all = BigUint64Array.from({ length: count }, (_, i) => guid(i + 1));
  all.forEach((agent, i) => world.spawn(agent, "hunt", { vars: { target: players[(i * 31) % PLAYERS] } }));

  const [agents, mood] = [new BigUint64Array(count), new Uint8Array(count)];
  const [hp, pos, places] = [
    new Float32Array(count),
    new Float32Array(3 * count),
    new Float32Array(3 * PLAYERS),
  ];
  const perceive = (t: number) => {
    let rows = 0;
    for (let j = 0; j < PLAYERS; j++) places.set(place(j, t), 3 * j);
    for (let k = 0; k < count; k++) {
      const i = (k * 3571) % count;
      if (t > 1 && (i + t * t) % 5 === 0) continue;
      const h = ((i * 7919 + ((t + i) >> 3) * 104729) % 1000003) ** 2 % 1000003;
      const target = 3 * ((i * 31) % PLAYERS);
      pos[3 * rows] = (places[target] ?? 0) + (Math.floor(h / 96) % 80) / 4;
      pos[3 * rows + 1] = (places[target + 1] ?? 0) + (Math.floor(h / 7680) % 4) / 4;
      pos[3 * rows + 2] = places[target + 2] ?? 0;
      hp[rows] = 5 + (h % 96);
      mood[rows] = Math.floor(h / 30720) % 3;
      agents[rows++] = all[i] ?? 0n;
    }
    return rows;
  };
  for (let t = 1; t <= ticks; t++) {
    const rows = perceive(t);
    const began = cpuNanoseconds();
    world.setEntities(players, { pos: Column.points(3, places) });
    world.setMany(agents.subarray(0, rows), {
      hp: Column.numbers(hp.subarray(0, rows)),
      pos: Column.points(3, pos.subarray(0, 3 * rows)),
      mood: Column.texts(MOODS, mood.subarray(0, rows)),
    });
    await world.step(t);
    if (t > 1) spent += cpuNanoseconds() - began;
  }
  return [spent, ...counts, 4 * sum].join(" ");
}
