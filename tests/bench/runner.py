"""Builds and runs the benchmark programs, the server that they talk to, and the npm peer."""
import argparse
import contextlib
import json
import os
import select
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import report
from report import Figures

CHECKOUT = Path(__file__).resolve().parents[2]
ORACLE = CHECKOUT / "tests" / "oracle"
PATIENCE = 300  # Seconds, for one program.
CLIENTS_PATIENCE = 1800  # They are packaged first.

ENGINE = ["hunt", "hunt-lua", "hunt-threads", "hunt-memory", "skirmish", "skirmish-lua", "idle", "threads",
          "memory", "scaling", "reload", "snapshot", "growth", "runaways",
          "melee", "melee-corner", "melee-tenfold", "wild", "pack-engine"]
WITH_PEER = ["skirmish-short", "raid", "zoo"]
HUNTS = [f"{game}-{form}" for game in ("hunt", "hunt-lua", "million")
         for form in ("bulk", "protobuf", "json")]
NETWORK = HUNTS + ["shapes", "protobuf", "json", "matches", "fairness", "latency", "checkpoints", "pack"]
CLIENTS = ["hunt-clients", "hunt-lua-clients"]
WORKLOADS = ENGINE + WITH_PEER + NETWORK + CLIENTS


class Failure(Exception):
    pass


def figures_from(*command: object, env: dict[str, str] | None = None, patience: int = PATIENCE) -> Figures:
    words = [str(word) for word in command]
    printed = json.loads(subprocess.check_output(words, env=env, timeout=patience))
    return {name: float(figure) for name, figure in printed.items() if name != "workload"}


def medians_of(rounds: list[Figures]) -> Figures:
    return {figure: statistics.median(one[figure] for one in rounds) for figure in rounds[0]}


def build_programs(folder: Path, names: list[str]) -> None:
    if not (folder / "CMakeCache.txt").exists():
        subprocess.run(["cmake", "-S", CHECKOUT, "-B", folder, "-G", "Ninja", "-DCMAKE_UNITY_BUILD=ON"],
                       stdout=sys.stderr, check=True)
    targets = ["bench"]
    for kind, programs in ((NETWORK, ["brainyard", "bench_net"]), (CLIENTS, ["brainyard", "client_driver"])):
        targets += programs if set(names) & set(kind) else []
    jobs = str(len(os.sched_getaffinity(0)))
    subprocess.run(["cmake", "--build", str(folder), "--parallel", jobs, "--target", *targets],
                   stdout=sys.stderr, check=True)


def build_peer() -> None:
    if not (ORACLE / "node_modules").exists():
        subprocess.run(["npm", "ci", "--no-audit", "--no-fund"], cwd=ORACLE, stdout=sys.stderr, check=True)
    subprocess.run(["npm", "run", "--silent", "build:bench"], cwd=ORACLE, stdout=sys.stderr, check=True)


def is_optimised(folder: Path) -> bool:
    cache = (folder / "CMakeCache.txt").read_text().splitlines()
    return "CMAKE_BUILD_TYPE:STRING=Release" in cache and "BRAINYARD_SANITIZE:STRING=" in cache


@dataclass
class Runner:
    folder: Path
    rounds: int
    quick: bool
    peer: bool
    all_clients: bool

    def measure(self, name: str) -> Figures:
        if name == "checkpoints":
            return self.checkpoints()
        if name in CLIENTS:
            return self.through_clients(name)
        if name in NETWORK:
            return self.against_server(name, self.rounds)
        if name in WITH_PEER and self.peer:
            return self.beside_peer(name)
        return self.call("bench", name, self.rounds)

    def call(self, program: str, name: str, rounds: int, *flags: object) -> Figures:
        sizes = ["--quick"] if self.quick else []
        return figures_from(self.folder / program, name, "--json", "--rounds", rounds, *sizes, *flags)

    def against_server(self, name: str, rounds: int, state: str = "none") -> Figures:
        trees = "trees" if name == "pack" else "trees/hunt" if name in HUNTS else "trees/bench"
        with self.server(state, trees) as (port, process_id):
            return self.call("bench_net", name, rounds, "--port", port, "--server-pid", process_id)

    def through_clients(self, name: str) -> Figures:
        flags: list[object] = ["--lua"] if name == "hunt-lua-clients" else []
        flags += ["--quick"] if self.quick else []
        flags += [] if self.all_clients else ["--driver", self.folder / "client_driver"]
        places = {"BRAINYARD": str(self.folder / "brainyard"), "BRAINYARD_BUILD": str(self.folder)}
        return figures_from(CHECKOUT / "clients" / "scenarios" / "bench", "--json", "--rounds", self.rounds,
                            *flags, env=os.environ | places, patience=CLIENTS_PATIENCE)

    def checkpoints(self) -> Figures:
        rounds: list[Figures] = []
        for _ in range(self.rounds):
            with tempfile.TemporaryDirectory() as state:
                one = self.against_server("checkpoints", 1, state) | self.against_server("resume", 1, state)
            tick = one["tick_cpu_ms"]
            rounds.append(one | {"added_ticks": (one["slowest_ms"] - one["slowest_plain_ms"]) / tick,
                                 "resume_ticks": one["resume_ms"] / tick})
        return medians_of(rounds)

    def beside_peer(self, name: str) -> Figures:
        rounds: list[Figures] = []
        with tempfile.TemporaryDirectory() as scratch:
            recording = Path(scratch) / "recording.json"
            for _ in range(self.rounds):
                engine = self.call("bench", name, 1, *([] if rounds else ["--record", recording]))
                rounds.append(engine | figures_from("node", ORACLE / "dist" / "bench.cjs", recording))
        medians = medians_of(rounds)
        return medians | {"times_faster": medians["peer_ns"] / medians["engine_ns"]}

    @contextlib.contextmanager
    def server(self, state: str, trees: str) -> Iterator[tuple[int, int]]:
        """A server with one worker thread on a free loopback port. Gives that port and its process id."""
        command = [str(self.folder / "brainyard"), "serve", "--trees", trees, "--scripts", "scripts",
                   "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--threads", "1", "--state", state,
                   "--checkpoint-ticks", "200"]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("BRAINYARD_")}
        with tempfile.TemporaryFile("w+") as log, subprocess.Popen(
                command, cwd=CHECKOUT, env=environment, stdout=subprocess.PIPE, stderr=log,
                text=True) as process:
            try:
                assert process.stdout
                printed = select.select([process.stdout], [], [], PATIENCE)[0]
                ready = process.stdout.readline().split() if printed else []
                if ready[:1] != ["ready"]:
                    log.seek(0)
                    raise Failure(f"the server did not start:\n{log.read()}")
                yield int(ready[1].rsplit(":", 1)[1]), process.pid
                process.terminate()  # It stores its worlds.
                process.wait(PATIENCE)
            finally:
                process.kill()


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description="Runs the benchmarks beside their baselines, and prints ratios against the targets. "
        "A wrong command count fails the run; a missed target does not.")
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help=f"default: {', '.join(WORKLOADS)}")
    parser.add_argument("--rounds", type=int, help="default: 5, or 1 with --quick")
    parser.add_argument("--quick", action="store_true", help="only check the right answers, on tiny sizes")
    parser.add_argument("--no-build", action="store_true", help="use the programs as they are")
    parser.add_argument("--no-peer", action="store_true", help="leave out npm behavior3")
    parser.add_argument("--cpp-only", action="store_true", help="leave out the clients in other languages")
    parser.add_argument("--build-dir", type=Path, default=CHECKOUT / "build", help="default: build")
    parser.add_argument("--write-docs", action="store_true", help="put the figures in docs/performance.md")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in WORKLOADS]:
        parser.error(f"no workload is named {unknown[0]}; choose from {', '.join(WORKLOADS)}")
    if arguments.rounds is None:
        arguments.rounds = 1 if arguments.quick else 5
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    partial = arguments.names or arguments.quick or arguments.no_peer or arguments.cpp_only
    if arguments.write_docs and (partial or arguments.rounds < 5):
        parser.error("--write-docs needs a full run of at least five rounds")
    return arguments


def run(arguments: argparse.Namespace) -> None:
    names = arguments.names or WORKLOADS
    runner = Runner(arguments.build_dir.resolve(), arguments.rounds, arguments.quick, not arguments.no_peer,
                    not arguments.cpp_only)
    if not arguments.no_build:
        build_programs(runner.folder, names)
        if runner.peer and any(name in WITH_PEER for name in names):
            build_peer()
    if not runner.quick and not is_optimised(runner.folder):
        raise Failure(f"{runner.folder} is no plain Release build, so its times would mean nothing")

    results: dict[str, Figures] = {}
    for name in names:
        start = time.monotonic()
        results[name] = runner.measure(name)
        print(f"{name}: right answer ({time.monotonic() - start:.1f} s)", file=sys.stderr)
    if not runner.quick:
        print(report.tables(results))
    if arguments.write_docs:
        report.write_docs(CHECKOUT / "docs", results, runner.rounds)


def main() -> int:
    try:
        run(read_arguments())
    except (Failure, OSError, subprocess.SubprocessError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0
