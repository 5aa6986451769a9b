#!/usr/bin/python3
"""What `serve --record` costs, as a Markdown table:  tests/bench/record/cost.py [build/brainyard]

A server with it and one without take turns under `brainyard swarm`. Times are processor time, from /proc.
"""
import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[3]
PROGRAM = str(Path(sys.argv[1] if len(sys.argv) > 1 else CHECKOUT / "build/brainyard").resolve())
WORKLOADS = [(100_000, 1), (100_000, 1000)]  # Agents, and worlds.
ROUNDS = 3
HZ = 20
SECONDS = 2.5
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("BRAINYARD_")}

Figures = dict[str, float]


def sample(pid: int, admin: str) -> Figures:
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://{admin}/metrics") as page:
        lines = [line.split() for line in page.read().decode().splitlines() if not line.startswith("#")]
    figures = {line[0].removeprefix("brainyard_"): float(line[-1]) for line in lines}
    figures.update(writer=0, rest=0)
    for thread in Path(f"/proc/{pid}/task").iterdir():
        kind = "writer" if (thread / "comm").read_text() == "record\n" else "rest"
        figures[kind] += int((thread / "schedstat").read_text().split()[0])
    return figures


def serve(agents: int, worlds: int, flags: list[str]) -> Figures:
    """What a steady stretch of ticks adds to each figure, for one agent-tick."""
    words = [PROGRAM, "serve", "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--state", "none"]
    words += ["--threads", "1", "--log-level", "warn", *flags]
    with subprocess.Popen(words, cwd=CHECKOUT, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            listen, admin = (word.split("=")[1] for word in server.stdout.readline().split()[1:3])
            words = [PROGRAM, "swarm", "--connect", listen, "--agents", str(agents), "--worlds", str(worlds)]
            words += ["--hz", str(HZ), "--ticks", str(int(HZ * (SECONDS + 0.75)))]
            with subprocess.Popen(words, env=ENVIRONMENT, stdout=subprocess.DEVNULL) as swarm:

                def sample_at(tick: float) -> Figures:
                    while (now := sample(server.pid, admin))["ticks_total"] < tick * worlds:
                        if swarm.poll():
                            sys.exit("the swarm failed")
                        time.sleep(0.1)
                    return now

                first, last = sample_at(HZ * 0.5), sample_at(HZ * (SECONDS + 0.5))
            if swarm.returncode != 0 or sample(server.pid, admin)["record_missed_ticks_total"] > 0:
                sys.exit("the swarm failed, or the recording has a gap")
        finally:
            server.terminate()
    agent_ticks = (last["ticks_total"] - first["ticks_total"]) * agents / worlds
    return {name: (last[name] - first[name]) / agent_ticks for name in ("writer", "rest")}


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def one_round(agents: int, worlds: int) -> Figures:
    plain = serve(agents, worlds, [])
    with tempfile.TemporaryDirectory() as folder:
        recording = serve(agents, worlds, ["--record", folder])
        before = children_seconds()
        report = json.loads(subprocess.check_output([PROGRAM, "replay", "--json", folder], env=ENVIRONMENT))
        replay_seconds = children_seconds() - before
        size = sum(file.stat().st_size for file in Path(folder).iterdir())
    agent_ticks = sum(run["last_tick"] for run in report["runs"]) * agents / worlds
    return {
        "plain": plain["rest"],
        "ticks": recording["rest"] / plain["rest"] - 1,
        "writer": recording["writer"] / plain["rest"],
        "bytes": size / agent_ticks,
        "replay": replay_seconds * 1e9 / agent_ticks,
    }


def main() -> None:
    print("| Agents | Worlds | Not recording | Added to ticks | Writer thread | On disk | Replay |")
    print("|---|---|---|---|---|---|---|")
    for agents, worlds in WORKLOADS:
        rounds = [one_round(agents, worlds) for _ in range(ROUNDS)]
        row = {name: statistics.median(one[name] for one in rounds) for name in rounds[0]}
        print(
            f"| {agents:,} | {worlds:,} | {row['plain']:.0f} ns | {row['ticks']:.0%} | {row['writer']:.0%} "
            f"| {row['bytes']:.1f} bytes | {row['replay']:.0f} ns |",
            flush=True,
        )


if __name__ == "__main__":
    main()
