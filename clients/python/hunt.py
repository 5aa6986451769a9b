"""The driver's `hunt`, on NumPy arrays. clients/scenarios/README.md describes it."""
import importlib
import time
from collections.abc import Callable
from typing import Any

from brainyard import Batch, Column, World

PLAYERS = 1000
MOODS = ["brave", "calm", "afraid"]


def hunt(world: World, count: int, ticks: int) -> str:
    np: Any = importlib.import_module("numpy")  # Only here, so that the scenarios show that none is needed.
    counts = dict.fromkeys(["flee", "attack", "chase", "wander"], 0)
    total = spent = 0

    def guid(n: Any) -> Any:
        return n.astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)

    def of_ids(ids: Any) -> Any:
        return np.frombuffer(ids, np.uint16)[::4].sum()

    def on(action: str, read: Callable[[Batch], Any]) -> None:
        @world.on_many(action)
        def handle(batch: Batch) -> None:
            nonlocal total
            counts[action] += len(batch)
            total += int(4 * (of_ids(batch.agents) + read(batch)))

    on("flee", lambda batch: np.asarray(batch.points("from", 3)).sum())
    on("attack", lambda batch: of_ids(batch.ids("target")) + sum(map(len, batch.texts("skill"))))
    on("chase", lambda batch: of_ids(batch.ids("target")) + np.asarray(batch.numbers("speed")).sum())
    on("wander", lambda batch: np.asarray(batch.points("around", 3)).sum())

    j, order = np.arange(PLAYERS), np.arange(count) * 3571 % count
    players = guid(1000000 + j)
    for number, agent in enumerate(guid(np.arange(count) + 1).tolist()):
        world.spawn(agent, "hunt", {"target": players[number * 31 % PLAYERS]})
    for t in range(1, ticks + 1):
        places = np.stack([j % 32 * 50, j // 32 * 50 + t / 4, j % 4], 1).astype(np.float32)
        i = order[(order + t * t) % 5 != 0] if t > 1 else order
        h = ((i * 7919 + (t + i) // 8 * 104729) % 1000003) ** 2 % 1000003
        offsets = np.stack([h // 96 % 80 / 4, h // 7680 % 4 / 4, 0 * h], 1).astype(np.float32)
        agents, pos = guid(i + 1), places[i * 31 % PLAYERS] + offsets
        hp, mood = (5 + h % 96).astype(np.float32), (h // 30720 % 3).astype(np.uint8)
        began = time.process_time_ns()
        world.set_entities(players, {"pos": places})
        world.set_many(agents, {"hp": hp, "pos": pos, "mood": Column.texts(MOODS, mood)})
        world.step(t)
        spent += time.process_time_ns() - began if t > 1 else 0
    return " ".join(map(str, [spent, *counts.values(), total]))
