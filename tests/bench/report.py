"""Turns the benchmark's figures into Markdown tables and a plot."""
import math
import os
import platform
import re
from dataclasses import dataclass
from pathlib import Path

Figures = dict[str, float]

BLOCK_START = "<!-- figures: written by tests/bench/run --write-docs -->"
BLOCK_END = "<!-- end of figures -->"


@dataclass
class Measure:
    title: str
    workload: str
    figure: str
    detail: str = ""  # A format over the workload's figures, with "_" for "." in their names.
    first: float | None = None
    goal: float | None = None
    higher_is_better: bool = False

    def verdict(self, figure: float) -> str:
        for name, target in (("goal", self.goal), ("first", self.first)):
            if target is not None and (figure >= target if self.higher_is_better else figure <= target):
                return f"{name} met"
        return "" if self.goal is None else "missed"


ENGINE_TIMES = "{engine_ns} ns against {hand_written_ns}"
SERVER_TIMES = "{server_ns} ns against {hand_written_ns}; {bytes_an_agent_tick} bytes"
PEER_TIMES = "{engine_ns} ns against {peer_ns}"
MILLION_TIMES = SERVER_TIMES + "; {cores_at_10_hz} cores at 10 Hz"
MELEE_TIMES = "{engine_ns} ns against nanoflann's {nanoflann_ns} and the R-tree's {rtree_ns}"
MEASURES = [
    Measure("hunt, times hand-written", "hunt", "ratio", ENGINE_TIMES, goal=2),
    Measure("hunt-lua, times hand-written", "hunt-lua", "ratio", ENGINE_TIMES, goal=6),
    Measure("hunt over bulk Protobuf, times hand-written", "hunt-bulk", "ratio", SERVER_TIMES, goal=5),
    Measure("hunt over plain Protobuf, times hand-written", "hunt-protobuf", "ratio", SERVER_TIMES, goal=8),
    Measure("hunt over JSON, times hand-written", "hunt-json", "ratio", SERVER_TIMES, goal=30),
    Measure("hunt-lua over bulk Protobuf, times hand-written", "hunt-lua-bulk", "ratio", SERVER_TIMES),
    Measure("hunt-lua over plain Protobuf, times hand-written", "hunt-lua-protobuf", "ratio", SERVER_TIMES),
    Measure("hunt-lua over JSON, times hand-written", "hunt-lua-json", "ratio", SERVER_TIMES),
    Measure("hunt, a million agents over bulk Protobuf", "million-bulk", "ratio", MILLION_TIMES, goal=5),
    Measure("hunt, a million agents over plain Protobuf", "million-protobuf", "ratio", MILLION_TIMES, goal=8),
    Measure("hunt, a million agents over JSON", "million-json", "ratio", MILLION_TIMES, goal=30),
    Measure("hunt, speed-up on two threads", "hunt-threads", "speed_up",
            "{two_threads_ns} ns against {one_thread_ns}", None, 1.8, True),
    Measure("hunt, resident bytes an agent", "hunt-memory", "bytes_an_agent", goal=192),
    Measure("pack over bulk Protobuf, times hand-written", "pack", "ratio", SERVER_TIMES, goal=8),
    Measure("pack, times hand-written", "pack-engine", "ratio", ENGINE_TIMES),
    Measure("melee, times a hand-written grid", "melee", "ratio", ENGINE_TIMES, goal=2),
    Measure("melee, times the faster library", "melee", "library_ratio", MELEE_TIMES, goal=1),
    Measure("melee in one corner, times the grid", "melee-corner", "ratio", ENGINE_TIMES, goal=2),
    Measure("melee in one corner, times the faster library", "melee-corner", "library_ratio", MELEE_TIMES,
            goal=1),
    Measure("melee, cost of ten times the things", "melee-tenfold", "ratio",
            "{large_ns} ns against {small_ns}", goal=12),
    Measure("wild, cost of all the mobs over a tenth", "wild", "ratio",
            "{all_ms} ms a tick against {tenth_ms}", goal=1.5),
    Measure("skirmish, times hand-written", "skirmish", "ratio", ENGINE_TIMES, 4, 1.5),
    Measure("skirmish-lua, times hand-written", "skirmish-lua", "ratio", ENGINE_TIMES, 12, 5),
    Measure("skirmish over Protobuf, times hand-written", "protobuf", "ratio", SERVER_TIMES, 15, 6),
    Measure("skirmish over JSON, times hand-written", "json", "ratio", SERVER_TIMES, 100, 30),
    Measure("idle, times hand-written", "idle", "ratio", ENGINE_TIMES, goal=0.25),
    Measure("idle, cost of ten times the sleepers", "idle", "sleepers_ratio", goal=2),
    Measure("skirmish, times faster than behavior3", "skirmish-short", "times_faster", PEER_TIMES),
    Measure("raid, times faster than behavior3", "raid", "times_faster", PEER_TIMES, None, 50, True),
    Measure("zoo, times faster than behavior3", "zoo", "times_faster", PEER_TIMES, None, 50, True),
    Measure("matches, p99 in times a bare echo", "matches", "ratio",
            "{server_p99_ms} ms against {echo_p99_ms}", goal=3),
    Measure("Light world beside a heavy one, times its p50", "fairness", "p50_ratio",
            "{beside_p50_ms} ms against {alone_p50_ms}", goal=2),
    Measure("Light world beside a heavy one, times its p99", "fairness", "p99_ratio",
            "{beside_p99_ms} ms against {alone_p99_ms}", goal=2),
    Measure("Speed-up on two threads", "threads", "speed_up", "{two_threads_ns} ns against {one_thread_ns}",
            1.4, 1.8, True),
    Measure("Resident bytes an agent", "memory", "bytes_an_agent", "", 400, 128),
    Measure("Ticks' time that a reload adds", "reload", "added_ticks", "a tick takes {tick_ns} ns", goal=1),
    Measure("Checkpoints, percent added to the CPU time", "checkpoints", "added_percent",
            "{checkpoint_cpu_ms} ms each; {tick_cpu_ms} a tick", goal=10),
    Measure("Ticks' time that one adds to any tick", "checkpoints", "added_ticks",
            "slowest round trip {slowest_ms} ms against {slowest_plain_ms}; median {round_trip_ms}", goal=1),
    Measure("Ticks' time to resume from one", "checkpoints", "resume_ticks", "{resume_ms} ms", goal=20),
    Measure("Engine ticks' time to copy a world", "snapshot", "freeze_ticks", "a tick takes {tick_ns} ns"),
    Measure("Engine ticks' time to save the copy", "snapshot", "save_ticks",
            "{bytes_an_agent} bytes an agent"),
    Measure("Engine ticks' time to restore it", "snapshot", "restore_ticks"),
    Measure("Ticks' time of the slowest runaway", "runaways", "slowest", "a tick takes {tick_ns} ns",
            goal=400),
    Measure("Cost of ten times the agents sending to the world", "growth", "world_events", goal=20),
    Measure("Sleepers' memory after 300 ignored events, times", "growth", "ignored_events", goal=1.2),
    Measure("Checkpoint size with a shared route ten times as long", "growth", "shared_value", goal=1.2),
    Measure("Small worlds' memory with 5,000 unused keys, times", "growth", "unused_keys", goal=1.2),
    Measure("Cost of ten times the pushes", "growth", "push", goal=15),
    Measure("Share of saving entities that stops the world", "growth", "entities_standing", goal=0.2),
]

CLIENT_GOALS = {"cpp": 3, "go": 6, "csharp": 6, "typescript": 12, "lua-jit": 12}

SHAPE_GOAL = 6
SHAPES = {
    "plain": "Nothing changed",
    "ids": "64-bit ids",
    "shuffled": "64-bit ids, in a new order each tick",
    "arguments": "Two arguments on each command",
    "set": "`set` in place of `columns`",
    "three_strings": "A column of one of three strings",
    "dozen_strings": "A column of one of a dozen strings",
    "unset": "A column with a quarter of its values unset",
    "positions": "Positions, and `distance(pos, entity(target).pos)`",
    "flat_positions": "The same in 2D",
    "xyz": "The same with `{x, y, z}` maps",
    "results": "Another tree: an awaited command and its result every second tick",
    "events": "Another tree: one `{from, amount}` event for each agent",
}


def shown(figure: float | None) -> str:
    if figure is None:
        return ""
    return f"{figure:,.0f}" if abs(figure) >= 100 else f"{figure:.3g}"


def table(rows: list[list[str]]) -> str:
    widths = [max(len(cell) for cell in column) for column in zip(*rows)]
    lines = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join("| " + " | ".join(map(str.ljust, line, widths)) + " |" for line in lines)


def target_table(results: dict[str, Figures]) -> str:
    rows = [["Measure", "Result", "First", "Goal", "Verdict", "From"]]
    for measure in MEASURES:
        figures = results.get(measure.workload, {})
        if measure.figure in figures:
            figure = figures[measure.figure]
            texts = {name.replace(".", "_"): shown(one) for name, one in figures.items()}
            rows.append([measure.title, shown(figure), shown(measure.first), shown(measure.goal),
                         measure.verdict(figure), measure.detail.format_map(texts)])
        elif "engine_ns" in figures:
            rows.append([measure.title, "", "", "", "", f"{shown(figures['engine_ns'])} ns; no peer"])
    return table(rows) if len(rows) > 1 else ""


def scaling_table(figures: Figures) -> str:
    costs = ["load", "spawn", "tick", "despawn", "memory"]
    rows = [[grown] + [shown(figures[f"{grown}.{cost}"]) for cost in costs]
            for grown in ("agents", "agents, past the cache", "worlds", "worlds, past the cache", "nodes",
                          "keys")]
    return table([["Ten times the", *(f"Times the {cost}" for cost in costs)], *rows])


def shapes_table(figures: Figures) -> str:
    rows = [["Skirmish, but with", "Plain Protobuf, ns", "Times the first", "Bulk, ns", "Times the first",
             f"Goal of {SHAPE_GOAL}"]]
    for shape, title in SHAPES.items():
        costs = [figures[f"{shape}.{form}_{unit}"]
                 for form in ("protobuf", "bulk") for unit in ("ns", "ratio")]
        plain_met, bulk_met = (ratio <= SHAPE_GOAL for ratio in costs[1::2])
        verdict = "missed" if not bulk_met else "met" if plain_met else "met in bulk only"
        rows.append([title, *map(shown, costs), verdict])
    return table(rows)


def clients_table(figures: Figures) -> str:
    rows = [["hunt through", "The game's CPU time, ns", "Times hand-written", "Goal", "Verdict"]]
    names = [name.removesuffix("_ratio") for name in figures if name.endswith("_ratio")]
    for name in sorted(names, key=lambda name: figures[f"{name}_ratio"]):
        ratio, goal = figures[f"{name}_ratio"], CLIENT_GOALS.get(name)
        verdict = "" if goal is None else "goal met" if ratio <= goal else "missed"
        rows.append([name, shown(figures[f"{name}_ns"]), shown(ratio), shown(goal), verdict])
    return table(rows)


def latency_curve(figures: Figures, percentile: str) -> list[tuple[int, float]]:
    return sorted((int(name.split(".")[0]), figure) for name, figure in figures.items()
                  if name.endswith(f".{percentile}_ms"))


def latency_table(figures: Figures) -> str:
    rows = [[f"{agents:,}", shown(median), shown(figures[f"{agents}.p99_ms"])]
            for agents, median in latency_curve(figures, "p50")]
    return table([["Agents at 10 Hz", "Round trip p50, ms", "p99, ms"], *rows])


def tables(results: dict[str, Figures]) -> str:
    parts = [target_table(results)]
    if "shapes" in results:
        parts.append(shapes_table(results["shapes"]))
    if "hunt-clients" in results:
        parts.append(clients_table(results["hunt-clients"]))
    if "scaling" in results:
        parts.append(scaling_table(results["scaling"]))
    if "latency" in results:
        parts.append(latency_table(results["latency"]))
    return "\n\n".join(part for part in parts if part)


def latency_plot(figures: Figures) -> str:
    """SVG, with a logarithmic scale of time."""
    left, right, top, bottom = 70, 590, 40, 290
    most_agents = latency_curve(figures, "p50")[-1][0]
    lowest = math.floor(math.log10(min(figures.values())))
    highest = math.floor(math.log10(max(figures.values()))) + 1

    def x(agents: float) -> float:
        return round(left + (right - left) * agents / most_agents, 1)

    def y(milliseconds: float) -> float:
        return round(bottom - (bottom - top) * (math.log10(milliseconds) - lowest) / (highest - lowest), 1)

    def label(at_x: float, at_y: float, text: str, anchor: str = "middle", colour: str = "#222") -> str:
        return f'<text x="{at_x:g}" y="{at_y:g}" text-anchor="{anchor}" fill="{colour}">{text}</text>'

    parts = ['<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 340" '
             'font-family="sans-serif" font-size="12">',
             '<rect width="640" height="340" fill="white"/>',
             label((left + right) / 2, 22, "Round trip of a world's tick, with one worker thread"),
             label((left + right) / 2, 330, "Agents ticked at 10 Hz")]
    for power in range(lowest, highest + 1):
        height = y(10.0**power)
        parts.append(f'<path d="M{left} {height}H{right}" stroke="#ddd"/>')
        parts.append(label(left - 8, height + 4, f"{10.0**power:g} ms", "end"))
    for quarter in range(5):
        agents = most_agents * quarter // 4
        parts.append(label(x(agents), bottom + 18, f"{agents:,}"))
    for percentile, colour, shift in (("p50", "#1f6fb2", 10), ("p99", "#c4501b", -2)):
        points = [(x(agents), y(figure)) for agents, figure in latency_curve(figures, percentile)]
        line = " ".join(f"{across},{down}" for across, down in points)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts += [f'<circle cx="{across}" cy="{down}" r="3" fill="{colour}"/>' for across, down in points]
        parts.append(label(right + 8, points[-1][1] + shift, percentile, "start", colour))
    return "\n".join(parts) + "\n</svg>\n"


def hardware() -> str:
    model = re.search(r"^model name\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    cores = len(os.sched_getaffinity(0))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    system = platform.freedesktop_os_release()["PRETTY_NAME"]
    return f"{cores} logical cores of {model[1] if model else platform.machine()}, {memory:.0f} GiB, {system}"


def write_docs(docs: Path, results: dict[str, Figures], rounds: int) -> None:
    page = docs / "performance.md"
    before, rest = page.read_text().split(BLOCK_START)
    after = rest.split(BLOCK_END)[1]
    parts = [BLOCK_START, f"Medians of {rounds} rounds, on {hardware()}.", tables(results),
             "![Round trip against load](latency.svg)", BLOCK_END]
    (docs / "latency.svg").write_text(latency_plot(results["latency"]))
    page.write_text(before + "\n\n".join(parts) + after)
