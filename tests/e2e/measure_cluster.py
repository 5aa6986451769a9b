"""Prints what a cluster costs Redis, and how long worlds take to move. docs/performance.md has the figures.

BRAINYARD=build/brainyard /usr/bin/python3 tests/e2e/measure_cluster.py
"""
import contextlib
import random
import re
import statistics
import tempfile
import time
from pathlib import Path

from fleet import PASSWORD, Redis
from harness import REPOSITORY, Server, wait_for

WORLDS = 100
AGENTS = 1000
ROUNDS = 5
TICKS = 6
NAMES = [f"zone{number}" for number in range(WORLDS)]


def ask_all(client, op, **fields):
    for name in NAMES:
        client.send({"op": op, "world": name, **fields})
    replies = [client.receive() for _ in NAMES]
    assert all(reply["op"] != "error" for reply in replies), replies
    return replies


def redis_figure(redis, name):
    return float(re.search(rf"\n{name}:([\d.]+)", redis.ask("INFO").decode())[1])


def redis_seconds(redis):
    return redis_figure(redis, "used_cpu_sys") + redis_figure(redis, "used_cpu_user")


def play(server, client, first):
    """Every tick brings a checkpoint."""
    chance = random.Random(first)
    agents = list(range(AGENTS))
    for tick in range(first, first + TICKS):
        spawn = [{"agent": agent, "tree": "bench/skirmish"} for agent in agents] if tick == 1 else []
        seen = {"hp": [chance.randrange(100) for _ in agents], "dist": [chance.random() * 30 for _ in agents]}
        ask_all(
            client, "tick", tick=tick, time=tick / 10, spawn=spawn, columns=[{"agents": agents, "vars": seen}]
        )
        wait_for(lambda: server.metric("brainyard_checkpoint_queued_bytes") == 0)


def measure_round(redis, giver, taker, client, first):
    """Gives its figures, and the connection to the worlds' new server."""
    counters = ["brainyard_checkpoint_bytes_total", "brainyard_checkpoints_total"]
    before = [redis_seconds(redis), *map(giver.metric, counters)]
    play(giver, client, first)
    after = [redis_seconds(redis), *map(giver.metric, counters)]
    seconds, written, checkpoints = (new - old for new, old in zip(after, before))
    memory = sum(redis.ask("MEMORY", "USAGE", key) for key in redis.ask("KEYS", "brainyard:world:*"))

    began = time.perf_counter()
    giver.http("POST", "/api/drain")
    wait_for(lambda: giver.status()["worlds"] == 0)
    client = taker.connect()
    assert {reply["agents"] for reply in ask_all(client, "open")} == {AGENTS}
    moving = time.perf_counter() - began
    giver.http("POST", "/api/drain?cancel=true")
    return {
        "A checkpoint with one reply, bytes an agent": written / checkpoints / AGENTS,
        "Redis's memory, bytes an agent": memory / WORLDS / AGENTS,
        "Redis's processor time, ms for each MB stored": seconds * 1e9 / written,
        "Draining all the worlds and taking them over on another server, ms": moving * 1e3,
    }, client


def main():
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="brainyard-")))
        redis = Redis(folder)
        stack.callback(redis.kill)
        redis.settle()
        flags = ["--state", f"redis://:{PASSWORD}@127.0.0.1:{redis.listen()}", "--checkpoint-ticks", 1]
        flags += ["--trees", REPOSITORY / "trees", "--scripts", REPOSITORY / "scripts"]
        servers = [stack.enter_context(contextlib.closing(Server(folder, flags))) for _ in range(2)]
        client = servers[0].connect()
        ask_all(client, "open")
        rounds = []
        for number in range(ROUNDS):
            figures, client = measure_round(redis, *servers, client, number * TICKS + 1)
            rounds.append(figures)
            servers.reverse()
    print("| Measure | Median |\n|---|---|")
    for name in rounds[0]:
        print(f"| {name} | {statistics.median(figures[name] for figures in rounds):.3g} |")


if __name__ == "__main__":
    main()
