"""Plays hunt through each client, checks the answer, and gives the game's own CPU time for an agent-tick."""
import argparse
import json
import os
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

import hunt
import packages
from game import Game
from harness import REPOSITORY, Server

BASELINE = Path(os.environ.get("BRAINYARD_BUILD", REPOSITORY / "build")) / "bench"


def hand_written_ns():
    printed = subprocess.check_output([BASELINE, "hunt", "--json", "--rounds", "1"])
    return json.loads(printed)["hand_written_ns"]


def write_project(folder, is_lua):
    tree = json.loads((REPOSITORY / "trees/hunt" / ("hunt-lua.json" if is_lua else "hunt.json")).read_text())
    for part in "trees", "scripts":
        (folder / part).mkdir()
    (folder / "trees/hunt.json").write_text(json.dumps({**tree, "name": "hunt"}))
    if is_lua:
        shutil.copy(REPOSITORY / "scripts/hunt.lua", folder / "scripts")


def play(name, program, server, size, expected):
    """Gives the nanoseconds of CPU for an agent-tick."""
    game, variant = Game(program), ["lists"] if name.endswith("-lists") else []
    try:
        game.open("hunt", addresses=server.address, timeout=600)
        spent, *answer = map(int, game.call("hunt", *size, *variant, patience=600).split())
    finally:
        game.end()
    if answer != expected:
        raise SystemExit(f"{name} gave {answer}, not {expected}; notices: {game.notices[:5]}")
    return spent / (size[0] * (size[1] - 1))


def measure(drivers, server, arguments):
    """Each round has the baseline and every client, so that a busy spell falls on all alike."""
    size = (500, 12) if arguments.quick else (10_000, 300)
    expected, rounds = hunt.right_answer(*size), []
    for _ in range(1 if arguments.quick else arguments.rounds):
        figures = {} if arguments.quick else {"hand_written_ns": hand_written_ns()}
        for name, program in drivers.items():
            figures[f"{name}_ns"] = play(name, program, server, size, expected)
        rounds.append(figures)
    medians = {name: statistics.median(figures[name] for figures in rounds) for name in rounds[0]}
    for name in [] if arguments.quick else drivers:
        medians[f"{name}_ratio"] = medians[f"{name}_ns"] / medians["hand_written_ns"]
    return medians


def print_table(drivers, figures):
    print("| Client | CPU for an agent-tick | Times hand-written |\n|---|--:|--:|")
    print(f"| hand-written | {figures['hand_written_ns']:.1f} ns | 1.0 |")
    for name in sorted(drivers, key=lambda name: figures[f"{name}_ns"]):
        print(f"| {name} | {figures[f'{name}_ns']:,.0f} ns | {figures[f'{name}_ratio']:.1f} |")


def main():
    parser = argparse.ArgumentParser(prog="clients/scenarios/bench", description=__doc__)
    packages.add_arguments(parser)
    parser.add_argument("--driver", type=Path, help="measure this program, and package nothing")
    parser.add_argument("--lua", action="store_true", help="play hunt-lua")
    parser.add_argument("--rounds", type=int, default=5, help="default: 5")
    parser.add_argument("--quick", action="store_true", help="only check the right answer, on a tiny size")
    parser.add_argument("--json", action="store_true", help="print the figures for tests/bench/run")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if not arguments.quick and not BASELINE.exists():
        parser.error(f"the baseline is in {BASELINE}, which has not been built")
    if arguments.driver:
        name = "cpp" if arguments.driver.name == "client_driver" else arguments.driver.name
        drivers = {name: arguments.driver.resolve()}
    else:
        drivers = packages.drivers(packages.prepare(parser, arguments))
    if "lua-jit" in drivers:
        drivers["lua-jit-lists"] = drivers["lua-jit"]
    with tempfile.TemporaryDirectory(prefix="brainyard-") as folder:
        write_project(Path(folder), arguments.lua)
        server = Server(folder, [])
        try:
            figures = measure(drivers, server, arguments)
        finally:
            server.close()
    if arguments.json:
        print(json.dumps(figures))
    elif arguments.quick:
        print(f"{', '.join(drivers)}: hunt gave the right answer")
    else:
        print_table(drivers, figures)


main()
