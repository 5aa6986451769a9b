"""A game that uses every kind of change, and brains that report all that they are told."""
import json
import random

from harness import ProjectTest, command, node, tree, wait_for

SCRIPT = """
brainyard.task("Report", function(bb)
  bb:emit("report", { hp = bb:get("hp"), tag = bb:get("tag"), sky = bb:get("sky"),
    plan = bb:get("group.plan"), foe = bb:entity(9, "pos"),
    hits = bb:events("hit"), luck = math.random(1000) })
  return true
end)
"""

NUMBERS = [[0, 7, -3, 0.5, 16777216], [0.1, 16777217, 1e300, -(2**53), 5e-324]]
ODD_VALUES = [None, True, False, "狼\n", 2**64 - 1, -(2**63), [1, [2.5]], {"k": {"7": None}}]
IDS = [*range(1, 9), 500, 2**64 - 1, 2**63]


def brain(action="shout"):
    steps = [node("Report"), command(action), node("Wait", time=0.2, random=0.2)]
    fetch = [command("fetch", output=["loot"], **{"await": True}), command("keep", input=["loot"])]
    return tree(node("Sequence", *steps, node("Selector", node("Sequence", *fetch), command("sulk"))))


class Game:
    def __init__(self, client, world="w", seed=1):
        self.client, self.world, self.chance = client, world, random.Random(seed)
        self.replies = []
        self.results = []

    def changes(self):
        pick, some = self.chance.choice, lambda: sorted(self.chance.sample(IDS, 7))
        numbers = pick(NUMBERS)
        control = [{"tree": pick(["a", "b"])}, {"group": pick(["red", ""])}, {"every": pick([1, 2])}]
        control += [{"reset": True}, {"enabled": pick([True, True, False])}, {"paused": pick([False, True])}]
        reborn = pick(IDS)
        return {
            "despawn": [reborn],
            "spawn": [{"agent": reborn, "tree": "a", "vars": {"hp": 1}, **pick([{}, *control[1:3]])}],
            "control": [{"agent": pick(IDS), **pick(control)} for _ in range(2)],
            "shared": {"sky": pick(ODD_VALUES)},
            "forget": pick([[], [9]]),
            "entities": pick([[], [{"ids": [9, 10], "vars": {"pos": [pick(ODD_VALUES), 3]}}]]),
            "set": [{"agent": pick([*IDS, 77]), "vars": {"group.plan": pick(ODD_VALUES), "hp": None}}],
            "columns": [
                {"agents": some(), "vars": {"hp": [pick(numbers) for _ in range(7)]}},
                {"agents": some()[::-1], "vars": {"tag": [pick(ODD_VALUES) for _ in range(7)]}},
            ],
            "results": self.results,
            "events": [
                {"name": "hit", "data": pick(ODD_VALUES), **to}
                for to in ({}, {"group": "red"}, {"agent": pick(IDS)})
            ],
        }

    def tick(self, **changes):
        number = self.client.ticks[self.world] + 1
        if number == 1:
            changes = {"spawn": [{"agent": agent, "tree": "a", "group": "red"} for agent in IDS]}
        reply = self.client.tick(self.world, time=number / 10, **(changes or self.changes()))
        assert reply["op"] == "commands", reply
        self.results = [
            {"agent": one["agent"], "id": one["id"], "status": status, "values": [number]}
            for one in reply["commands"]
            if "id" in one and (status := self.chance.choice(["success", "failure", None]))
        ]
        self.replies.append(reply)
        return reply

    def play(self, ticks):
        for _ in range(ticks):
            self.tick()

    def commands(self, first=1, last=None):
        return sum(len(reply["commands"]) for reply in self.replies[first - 1 : last])


class RecordingTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("trees/a.json", brain())
        self.write("trees/b.json", brain("sing"))
        self.write("scripts/report.lua", SCRIPT)

    def start(self, *flags, world="w", **options):
        """Starts a server that records in `rec`, and gives a game on it."""
        usual = {"--state": "none", "--reload": "manual", "--record-flush": 0.01}
        unset = [word for flag, value in usual.items() if flag not in flags for word in (flag, value)]
        self.server = self.serve("--record", "rec", *unset, *flags, **options)
        self.client = self.server.connect()
        self.client.open(world, seed=7)
        return Game(self.client, world)

    def stop(self):
        self.assertEqual(self.server.stop(), 0)

    def reload(self):
        return self.server.http("POST", "/api/reload")[1]["version"]

    def listing(self, *words, status=0):
        done = self.brainyard("recordings", "--json", *(words or ["rec"]), status=status)
        return json.loads(done.stdout)["recordings"]

    def spans(self):
        return [(one["start"], one["first_tick"], one["last_tick"]) for one in self.listing()]

    def wait_until_written(self, tick):
        wait_for(lambda: any(one["last_tick"] == tick for one in self.listing()), f"tick {tick} on disk")

    def replay(self, *words, status=0):
        return json.loads(self.brainyard("replay", "--json", *(words or ["rec"]), status=status).stdout)

    def replayed(self, *words):
        """The ticks and the count of commands of each run, none of which may differ."""
        return [(run["first_tick"], run["last_tick"], run["commands"]) for run in self.replay(*words)["runs"]]
