"""Measures each client's CPU time for an agent-tick, on one workload whose answer is checked."""
import argparse
import json
import os
import tempfile
from pathlib import Path

import packages
from game import Game
from harness import Server, command, node, tree

BRAIN = node(
    "Sequence", node("Check", value="visible && dist < 10"), command("strike", input=["hp", "target"])
)
WARM_UP = 20  # Ticks.
BATCH = 20


def right_answer(agents, first, last):
    strikes = [
        a + (a + t) // 10 % 100 + 1000 + a % 50
        for t in range(first, last + 1)
        for a in range(1, agents + 1)
        if (7 * a + 13 * t) % 400 < 80 and (a + t) // 20 % 2 == 0
    ]
    return f"{len(strikes)} {sum(strikes)}"


def cpu_seconds(process):
    """User and system time, of all its threads."""
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(name, program, server, agents, seconds):
    """Gives the seconds of CPU for an agent-tick, and the ticks that were timed."""
    game = Game(program)

    def play(first, last):
        answer, expected = game.call("bench", agents, first, last, patience=600), right_answer(
            agents, first, last
        )
        if answer != expected:
            raise SystemExit(f"{name} gave the count and sum {answer}, not {expected}")

    try:
        game.open("bench", addresses=server.address, timeout=600)
        play(1, WARM_UP)
        began, ticks = cpu_seconds(game.process), 0
        while (spent := cpu_seconds(game.process) - began) < seconds:
            play(WARM_UP + ticks + 1, WARM_UP + ticks + BATCH)
            ticks += BATCH
        return spent / (agents * ticks), ticks
    finally:
        game.end()


def main():
    parser = argparse.ArgumentParser(prog="clients/scenarios/bench", description=__doc__)
    packages.add_arguments(parser)
    parser.add_argument("--agents", type=int, default=10_000, help="default: 10000")
    parser.add_argument("--seconds", type=float, default=1, help="the least CPU time to measure (default: 1)")
    arguments = parser.parse_args()
    drivers = packages.drivers(packages.prepare(parser, arguments))
    with tempfile.TemporaryDirectory(prefix="brainyard-") as folder:
        Path(folder, "trees").mkdir()
        Path(folder, "trees", "bench.json").write_text(json.dumps(tree(BRAIN)))
        server = Server(folder, [])
        try:
            costs = {
                name: measure(name, program, server, arguments.agents, arguments.seconds)
                for name, program in drivers.items()
            }
        finally:
            server.close()
    least = min(cost for cost, _ in costs.values())
    print("| Client | CPU for an agent-tick | Against the cheapest | Ticks timed |\n|---|--:|--:|--:|")
    for name, (cost, ticks) in sorted(costs.items(), key=lambda item: item[1]):
        print(f"| {name} | {cost * 1e9:,.0f} ns | {cost / least:.1f}× | {ticks:,} |")


main()
