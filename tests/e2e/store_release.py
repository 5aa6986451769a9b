"""Writes tests/fixtures/release-VERSION: what this program stores, with the examples in mid-fight.

BRAINYARD=build/brainyard /usr/bin/python3 -m unittest discover tests/e2e -p store_release.py
test_releases.py then holds every later program to it.
"""
import base64
import json
import shutil

from fleet import PASSWORD, Redis
from harness import REPOSITORY
from test_arena import SCENARIO, ArenaTest

STORED_AT, LAST_TICK = 26, 60
TANK, ARCHER = 2**63 + 7, 8


def fighter(agent, tree, x, **more):
    variables = {"pos": [x, 0], "hp": 100, **more}
    return {"agent": agent, "tree": tree, "group": "side", "vars": variables}


PACK = {"home": [0, 0], "team": 1, "max_hp": 100, "mana": 100, "facing": 0}
LANE = {"team": 1, "goal": [40, 0], "base": [-40, 0], "damage": 60, "wind_up": 0.5}
# Each example's agents, and what its players have beside a place and health.
GAMES = {
    "raid_boss": ([fighter(1, "warden", 0, home=[0, 0]), fighter(2, "gargoyle", 1, target=TANK)], {}),
    "healer_pack": (
        [fighter(at + 1, tree, at, **PACK) for at, tree in enumerate(["brute", "healer", "lookout"])],
        {"team": [2, 2], "max_hp": [100, 100]},
    ),
    "moba_lane": (
        [fighter(at + 1, tree, at, kind=tree, **LANE) for at, tree in enumerate(["minion", "tower", "hero"])],
        {"team": [2, 2], "kind": ["minion", "hero"]},
    ),
}


def changes_at(tick, example):
    """Two players pace to and fro, and wear the first agent down."""
    agents, facts = GAMES[example]
    places = [[2 + tick % 7, 0], [6, 3 + tick % 11]]
    players = {"ids": [TANK, ARCHER], "vars": {"pos": places, "hp": [100 - tick, 90], **facts}}
    changes = {"entities": [players]}
    if tick == 1:
        changes["spawn"] = agents
    if tick % 4 == 0:
        changes["set"] = [{"agent": 1, "vars": {"hp": 100 - tick}}]
    if tick % 6 == 0 and example != "moba_lane":
        blow = {"from": TANK if tick % 12 else ARCHER, "amount": tick}
        changes["events"] = [{"agent": 1, "name": "damaged", "data": blow}]
    return changes


class StoreRelease(ArenaTest):
    def setUp(self):
        super().setUp()
        version = self.brainyard("--version").stdout.split()[1]
        self.release = REPOSITORY / f"tests/fixtures/release-{version}"

    def play(self, client, example, last_tick, ticks):
        """Adds to `ticks`. Each awaited command succeeds three ticks after it was sent."""
        while (tick := len(ticks) + 1) <= last_tick:
            changes = changes_at(tick, example)
            sent = ticks[-3]["commands"] if tick > 3 else []
            changes["results"] = [
                {"agent": one["agent"], "id": one["id"], "status": "success"} for one in sent if "id" in one
            ]
            reply = client.tick(**changes)
            self.assertNotIn("errors", reply)
            ticks.append({"changes": changes, "commands": reply["commands"]})

    def store_in_folder(self, example, trees, out):
        flags = ["--trees", trees, "--state", example, "--reload", "manual"]
        server, ticks = self.serve(*flags), []
        self.brainyard("ctl", "reload", "--admin", server.admin_address, "--commit", "abc", "--note", "Ships")
        client = server.connect()
        client.open(seed=7)
        self.play(client, example, STORED_AT, ticks)
        ids = [agent["agent"] for agent in GAMES[example][0]]
        game = {
            "version": server.status()["version"],
            "agents": [client.ask("inspect", world="w", agent=agent) for agent in ids],
            "brains": client.ask("export", world="w", agents=ids)["brains"],
        }
        server.stop()
        shutil.copytree(self.folder / example, out / "state", ignore=shutil.ignore_patterns("lock"))

        server = self.serve(*flags, "--record", example + "-recordings")
        client = server.connect()
        client.open(epoch=1)
        self.play(client, example, LAST_TICK, ticks)
        server.stop()
        (recording,) = (self.folder / f"{example}-recordings").rglob("*.recording")
        shutil.copy(recording, out / "rest.recording")
        (out / "game.json").write_text(json.dumps(game) + "\n")
        (out / "rest.jsonl").write_text("".join(json.dumps(tick) + "\n" for tick in ticks[STORED_AT:]))

    def store_in_redis(self, example, trees, out, redis):
        redis.ask("FLUSHALL")
        redis.settle()
        url = f"redis://:{PASSWORD}@127.0.0.1:{redis.listen()}"
        server = self.serve("--trees", trees, "--state", url, "--redis-part-bytes", "1KiB")
        client = server.connect()
        client.open(seed=7)
        self.play(client, example, STORED_AT, [])
        server.stop()
        # The others hold only the clock's times, and which Redis this is.
        keys = sorted(set(redis.ask("KEYS", "*")) - {b"brainyard:deadlines", b"brainyard:store"})
        dumps = {key.decode(): base64.b64encode(redis.ask("DUMP", key)).decode() for key in keys}
        (out / "redis.json").write_text(json.dumps(dumps, indent=0) + "\n")

    def test_store(self):
        self.release.mkdir()  # A release's files are never written again.
        redis = Redis(self.folder, "--appendonly", "no")
        self.addCleanup(redis.kill)
        for example in GAMES:
            trees, out = REPOSITORY / "examples" / example / "trees", self.release / example
            self.store_in_folder(example, trees, out)
            self.store_in_redis(example, trees, out, redis)
        self.arena()
        words = ["--target", self.address, "--scenario", SCENARIO, "--bots", 5, "--seconds", 2]
        self.brainyard("swarm", *words, "--report-json", "report.json", status=None)
        report = json.loads((self.folder / "report.json").read_text())
        report["runs"][0]["machine"] = "bots"
        (self.release / "swarm-report.json").write_text(json.dumps(report) + "\n")
