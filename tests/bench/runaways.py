#!/usr/bin/python3
"""Pushes runaway brains to a world of 100,000 agents, and measures what each costs a real server.

The server has default limits and 2 GiB. A sound tree shares the world, and a light world ticks beside it.
It fails if the sound tree misses a tick or a push is not rolled back. A missed time is only marked.

The two clients stand for games on other machines, but share the processors here. So that the figures are the
server's, the light world's client comes before the server's threads, and the large world's after them.
"""
import argparse
import contextlib
import json
import multiprocessing
import os
import random
import resource
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
import harness  # noqa: E402
from harness import command, node, tree  # noqa: E402

MEMORY_CAP = 2 << 30
MOST_ORDINARY_TICKS = 400
MOST_P99_RATIO = 3
LIGHT_PERIOD = 0.002
SOUND_AGENTS = 10
SERVER_NICENESS = 10

TASKS = {
    "Endless": "while true do end",
    "Tables": "local last while true do last = { 1, 2, 3 } end",
    "NilIndex": "return bb:get('nobody').hp > 0",
    "Long": "local sum = 0 for turn = 1, 900000 do sum = sum + turn % 7 end return sum > 0",
    "GroupWrites": "while not bb:get('group.target') do bb:set('group.target', 9) end",
    "Emits": "while true do bb:emit('shout', { volume = 11 }) end",
    "Grids": "local grid = {} for cell = 1, 3600 do grid[cell] = { cost = cell } end "
    "kept[#kept + 1] = grid return true",
    "Literals": "while true do kept[#kept + 1] = { " + "0," * 65536 + " } end",
    "Strings": "bb:set('note', string.rep('x', 10000) .. math.random(1e9)) return true",
}
RUNAWAYS = {
    "retry around an endless Lua loop": node("LoopUntilSuccess", node("Endless")),
    "endless Lua loop": node("Endless"),
    "endless tree loop": node("LoopUntilSuccess", node("Check", value="1 > 2")),
    "endless loop that makes tables": node("Tables"),
    "nil index under a retry": node("LoopUntilSuccess", node("NilIndex")),
    "Repeat 3000 over 900,000 turns": node("Repeat", node("Long"), count=3000),
    "endless group writes": node("GroupWrites"),
    "endless bb:emit": node("Emits"),
    "a cached grid for each agent": node("Grids"),
    "kept copies of a large literal": node("Literals"),
    "a new 10 KB string each tick": node("Strings"),
}
HARMLESS = node("Check", value="1 < 2")


class Failure(Exception):
    pass


class Outcome(NamedTuple):
    slowest_tick: float
    light_times: list[float]
    resident_after: float


@contextlib.contextmanager
def served(quick: bool) -> Iterator[tuple[harness.Server, Path]]:
    def cap() -> None:
        os.nice(SERVER_NICENESS)
        if not (harness.built_with("address") or harness.built_with("thread")):  # These reserve terabytes.
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))

    with tempfile.TemporaryDirectory(prefix="brainyard-") as name:
        folder = Path(name)
        (folder / "trees").mkdir()
        (folder / "scripts").mkdir()
        shutil.copy(harness.REPOSITORY / "trees/bench/skirmish-lua.json", folder / "trees")
        shutil.copy(harness.REPOSITORY / "scripts/skirmish.lua", folder / "scripts")
        (folder / "trees/sound.json").write_text(json.dumps(tree(command("sound"))))
        write_mob(folder, HARMLESS)
        flags = ["--state", "none", "--reload", "manual"]
        if quick:
            flags += ["--max-memory-bytes", "2MiB", "--max-script-bytes", "8MiB", "--max-agent-steps", "1000"]
            flags += ["--max-agent-work", "50000", "--max-script-steps", "20000"]
            flags += ["--max-world-work", "400000", "--max-runaway-agents", "2"]
            flags += ["--rollback-faults", "5", "--rollback-rate", "0"]
        server = harness.Server(folder, flags, preexec_fn=cap)
        try:
            yield server, folder
        finally:
            server.close()


def write_mob(folder: Path, root: dict[str, Any]) -> None:
    content = json.dumps(tree(root))
    used = (name for name in TASKS if f'"{name}"' in content)
    tasks = "".join(f"brainyard.task('{name}', function(bb) {TASKS[name]} end)\n" for name in used)
    (folder / "scripts/mob.lua").write_text("local kept = {}\n" + tasks)
    (folder / "trees/mob.json").write_text(content)


def tick_lightly(server: harness.Server, parent: Connection) -> None:
    client = server.connect()
    client.open("light", fresh=True)
    client.tick("light", spawn=[{"agent": agent, "tree": "sound"} for agent in range(10)])
    parent.send("ready")
    times = []
    while not parent.poll(LIGHT_PERIOD) or not times:
        began = time.monotonic()
        client.tick("light")
        times.append(time.monotonic() - began)
    parent.send(times)


@contextlib.contextmanager
def light_world(server: harness.Server, times: list[float]) -> Iterator[None]:
    """Adds to `times` the round trips of a small world, which another process plays meanwhile."""
    near, far = multiprocessing.Pipe()
    player = multiprocessing.get_context("fork").Process(target=tick_lightly, args=(server, far), daemon=True)
    player.start()
    far.close()
    near.recv()
    try:
        yield
    finally:
        near.send("stop")
        times += near.recv()
        player.join()


def ordinary_tick(server: harness.Server, agents: int) -> float:
    """The server's own time for a tick of skirmish-lua."""
    client = server.connect()
    client.open()
    ids = list(range(agents))
    client.tick(spawn=[{"agent": agent, "tree": "skirmish-lua"} for agent in ids])
    chance = random.Random(1)
    times = []
    for tick in range(20):
        values = {"hp": [chance.randrange(100) for _ in ids], "dist": [chance.randrange(20) for _ in ids]}
        before = server.metric("brainyard_tick_seconds_sum")
        reply = client.tick(time=1 + tick / 10, columns=[{"agents": ids, "vars": values}])
        check(reply["commands"] and not reply.get("errors"), "skirmish-lua did not play")
        server.http("GET", "/api/inspect?world=w&agent=0")  # This waits until the tick has been counted.
        times.append(server.metric("brainyard_tick_seconds_sum") - before)
    client.ask("close", world="w")
    return statistics.median(times[5:])


def check(holds: bool, what: str) -> None:
    if not holds:
        raise Failure(what)


def tick_until_rolled_back(client: harness.Client, good: str) -> float:
    """Gives the slowest round trip. The calling thread keeps the lowest priority afterwards."""
    os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
    slowest = 0.0
    deadline = time.monotonic() + harness.PATIENCE
    while time.monotonic() < deadline:
        began = time.monotonic()
        reply = client.tick()
        slowest = max(slowest, time.monotonic() - began)
        check(reply["op"] == "commands", str(reply))
        acted = sum(one.get("action") == "sound" for one in reply["commands"])
        check(acted == SOUND_AGENTS, f"{acted} of {SOUND_AGENTS} sound agents acted")
        if reply["version"] == good:
            return slowest
    raise Failure("it was not rolled back")


def push_runaway(name: str, agents: int, rounds: int, quick: bool) -> Outcome:
    with served(quick) as (server, folder):
        good = server.status()["version"]
        write_mob(folder, RUNAWAYS[name])
        client = server.connect()
        spawn = [{"agent": agent, "tree": "mob", "group": f"pack{agent // 10}"} for agent in range(agents)]
        spawn += [{"agent": agents + agent, "tree": "sound"} for agent in range(SOUND_AGENTS)]
        slowest = 0.0
        light: list[float] = []
        for _ in range(rounds):
            client.open(fresh=True)
            client.tick(spawn=spawn)
            with light_world(server, light), ThreadPoolExecutor(1) as thread:
                answer = server.http("POST", "/api/reload?force=true")[1]
                check(answer["outcome"] == "live", str(answer))
                slowest = max(slowest, thread.submit(tick_until_rolled_back, client, good).result())
        client.ask("close", world="w")
        time.sleep(0 if quick else 0.5)
        return Outcome(slowest, light, server.metric("brainyard_resident_bytes"))


def p99(times: list[float]) -> float:
    return sorted(times)[len(times) * 99 // 100]


def marked(ratio: float, most: float, quick: bool) -> str:
    return f"{ratio:.1f}" + (" (missed)" if ratio > most and not quick else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", nargs="?", default=harness.BRAINYARD)
    parser.add_argument("--quick", action="store_true", help="tiny sizes and limits, which measure nothing")
    parser.add_argument("--only", default="", metavar="TEXT", help="the runaways whose names hold this")
    options = parser.parse_args()
    harness.BRAINYARD = str(Path(options.program).resolve())
    quick = options.quick
    agents, rounds = (300, 1) if quick else (100_000, 5)

    alone: list[float] = []
    with served(quick) as (server, _):
        ordinary = ordinary_tick(server, agents)
        with light_world(server, alone):
            time.sleep(0 if quick else 3)
    print(f"{agents:,} agents. A tick of skirmish-lua takes {ordinary * 1e3:.2f} ms.", end=" ")
    print(f"The light world's p99 alone is {p99(alone) * 1e3:.2f} ms.\n")
    print("| Runaway | Slowest tick, ms | In ordinary ticks | Light world's p99, times its own | MiB after |")
    print("|---|---|---|---|---|")
    failed = False
    for name in (name for name in RUNAWAYS if options.only in name):
        try:
            outcome = push_runaway(name, agents, rounds, quick)
        except (Failure, TimeoutError) as failure:
            print(f"| {name} | failed: {failure} | | | |", flush=True)
            failed = True
            continue
        ticks = marked(outcome.slowest_tick / ordinary, MOST_ORDINARY_TICKS, quick)
        light = marked(p99(outcome.light_times) / p99(alone), MOST_P99_RATIO, quick)
        memory = outcome.resident_after / (1 << 20)
        print(f"| {name} | {outcome.slowest_tick * 1e3:.0f} | {ticks} | {light} | {memory:.0f} |", flush=True)
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
