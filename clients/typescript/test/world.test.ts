// What the scenario suite cannot reach through its driver.
import assert from "node:assert/strict";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { test } from "node:test";

import { ChangesField } from "../src/fields.js";
import { Column, type Input, World } from "../src/index.js";
import { Notes } from "../src/notes.js";
import { sizeOf } from "../src/splicer.js";
import { readValue, sameCell, toCell, writeCell } from "../src/values.js";
import { Reader, Writer } from "../src/wire.js";

function roundTrip(value: Input) {
  const out = new Writer();
  writeCell(out, 1, toCell(value));
  const reader = new Reader(out.view());
  reader.next();
  return readValue(reader.message());
}

test("JavaScript's types become values", () => {
  class Point {
    x = 1.5;
    y = undefined;
  }
  assert.deepEqual(
    roundTrip([new Float32Array([1.5, -2]), new Map([[7n, 5n]]), new Point(), 2 ** 40, -(2n ** 60n)]),
    [[1.5, -2], { 7: 5 }, { x: 1.5, y: null }, 2 ** 40, -(2n ** 60n)],
  );
});

test("a message of any length keeps its bytes", () => {
  for (const size of [124, 125, 126, 127, 128, 16378, 16381, 16384, 2 ** 21]) {
    assert.deepEqual(roundTrip(["x".repeat(size), 1]), ["x".repeat(size), 1]);
  }
});

test("values are compared by content, and copied", () => {
  const position = { x: 1, y: 2 };
  const before = toCell(position);
  assert.ok(sameCell(before, toCell({ y: 2n, x: 1 })) && sameCell(NaN, NaN));
  position.x = 3;
  assert.ok(!sameCell(before, toCell(position)));
});

test("what cannot be sent is refused, and leaves no note", () => {
  const cycle: unknown[] = [];
  cycle.push(cycle);
  const notes = new Notes();
  for (const x of ["\ud800", 2n ** 64n, new Date(), new Set(), () => 1, new Map([[1.5, 1]]), cycle]) {
    assert.throws(() => notes.spawn(1, "tree", "t", { vars: { a: 1, x } }));
    assert.throws(() => notes.emit("e", x, { agent: 1 }));
    assert.throws(() => notes.result(1, 1, true, [x]));
  }
  for (const id of [-1, 1.5, 2 ** 53, 2n ** 64n, "1" as never, undefined as never]) {
    assert.throws(() => notes.agents.set(id, "x", 1, false), RangeError);
  }
  assert.equal(sizeOf(notes.take()), 0);
});

test("a bad bulk call is refused in plain words, and leaves no note", () => {
  const notes = new Notes();
  const many = new BigUint64Array(3 * 2 ** 20 + 1);
  const cases: [unknown, unknown, RegExp][] = [
    [[1], { x: [1] }, /"x".*no Column/],
    [[1], { x: Column.numbers(1 as never) }, /"x".*must be an array/],
    [[1], { x: Column.numbers(["1"] as never) }, /"x".*item 0 is no number/],
    [[1], { x: Column.numbers(new BigInt64Array(1) as never) }, /"x".*BigInt/],
    [[1], { x: Column.bools(["false"] as never) }, /"x".*flag 0 is no boolean/],
    [[1], { x: Column.texts("ab" as never, [0]) }, /"x".*dictionary must be an array/],
    [[1], { x: Column.texts(["a"], [0.5]) }, /"x".*index 0.5/],
    [[1], { x: Column.ids([-1]) }, /"x".*an id is/],
    [[1], new Map([["x", Column.ids([1])]]), /columns must be an object/],
    [new Set([1]), {}, /ids must be an array/],
    [[2 ** 53], {}, /an id is/],
    [{ length: 1e12 }, {}, /48 MiB/],
    [many, { x: Column.ids(many) }, /48 MiB/],
  ];
  for (const [ids, columns, words] of cases) {
    assert.throws(() => notes.agents.setMany(ChangesField.columns, ids as never, columns as never), words);
    assert.throws(() => notes.emitMany("hit", ids as never, columns as never, 10), words);
  }
  assert.deepEqual([notes.events, sizeOf(notes.take())], [0, 0]);
});

test("a step ends with its signal, and a request with close", async () => {
  const silent = createServer().listen(0, "127.0.0.1").unref();
  await once(silent, "listening");
  silent.on("connection", (socket) => socket.on("error", () => undefined).unref());
  const world = new World("w", { addresses: `127.0.0.1:${(silent.address() as AddressInfo).port}` });
  await assert.rejects(world.step(0, { signal: AbortSignal.timeout(1) }), { name: "TimeoutError" });
  const waiting = [world.list(), world.step(0)].map((one) => assert.rejects(one, { code: "closed" }));
  world.close();
  await Promise.all(waiting);
});
