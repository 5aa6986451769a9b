"""A game that follows docs/recovery.md, and the check that no trouble changed a byte of what it applied."""
import json
import random
import re

from harness import ProjectTest, command, node, tree

AHEAD = 3
AGENTS = 30

SCRIPT = """
brainyard.task("Hunt", function(bb)
  local memory = bb:memory()
  memory.order = memory.order or bb:request("hunt", { luck = math.random(1000), hp = bb:get("hp", 0) })
  memory.waited = (memory.waited or 0) + 1
  local status = bb:result(memory.order)
  if status ~= "running" then bb:emit("report", { waited = memory.waited }) end
  return status
end)
"""


def edition(number):
    steps = [
        node("Random", min=0, max=1000, output=["roll"]),
        command(f"shout{number}", input=["roll"]),
        node("Wait", time=0.2, random=0.2),
        node("Hunt"),
    ]
    return tree(node("Sequence", *steps))


def without_durable(line):
    return re.sub(rb',"durable":\d+', b"", line)


class Refused(Exception):
    def __init__(self, reply):
        super().__init__(reply)
        self.code = reply["code"]


class Game:
    """Sends ahead, keeps only the ticks after `durable`, and applies each reply once."""

    def __init__(self, world="w", seed=1):
        self.world = world
        self.chance = random.Random(seed)
        self.ahead = AHEAD
        self.client = None
        self.epoch = None
        self.durable = 0
        self.kept = {}
        self.results = []
        self.history = []  # Each request as it ran, and its reply. Only the comparisons read it.
        self.made = self.sent = self.heard = self.applied = self.rerun = self.most_kept = 0

    def connect(self, client):
        self.client = client
        how = {"epoch": self.epoch, "min_tick": self.durable} if self.epoch else {"seed": 7}
        client.send({"op": "open", "world": self.world, **how})
        opened = self.receive()[0]
        assert self.epoch in (None, opened["epoch"]), opened
        self.epoch = opened["epoch"]
        self.sent = self.heard = min(opened["tick"], self.applied)

    def receive(self):
        line = self.client.reader.readline()
        if not line.endswith(b"\n"):
            raise ConnectionError("the server hung up")
        reply = json.loads(line)
        if reply["op"] == "error":
            raise Refused(reply)
        return reply, line

    def make_tick(self):
        self.made += 1
        agent = self.chance.randrange(AGENTS)
        coming = range(AGENTS) if self.made == 1 else [agent] if self.made % 7 == 0 else []
        self.kept[self.made] = {
            "op": "tick",
            "world": self.world,
            "tick": self.made,
            "time": self.made / 10,
            "despawn": list(coming) if self.made > 1 else [],
            "spawn": [{"agent": one, "tree": "t"} for one in coming],
            "set": [{"agent": agent, "vars": {"hp": self.chance.random()}}],
            "results": self.results,
        }
        self.results = []
        self.most_kept = max(self.most_kept, len(self.kept))

    def send_ahead(self):
        while self.sent < self.heard + self.ahead:
            self.sent += 1
            if self.sent > self.made:
                self.make_tick()
            self.client.send({**self.kept[self.sent], "ack": self.heard})

    def step(self):
        self.send_ahead()
        reply, line = self.receive()
        self.heard += 1
        assert (reply["op"], reply.get("tick")) == ("commands", self.heard), reply
        if self.heard > self.applied:
            self.apply(reply, line)
        else:
            self.rerun += 1
            assert without_durable(line) == self.history[self.heard - 1][1], reply
        self.durable = max(self.durable, reply.get("durable", 0))
        self.kept = {tick: request for tick, request in self.kept.items() if tick > self.durable}

    def apply(self, reply, line):
        self.applied += 1
        self.kept[self.applied]["version"] = reply["version"]
        self.history.append((self.kept[self.applied], without_durable(line)))
        for one in reply["commands"]:
            if "id" in one:
                status = self.chance.choice(["success", "failure"])
                self.results.append({"agent": one["agent"], "id": one["id"], "status": status})


class ResendingTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("scripts/hunt.lua", SCRIPT)
        self.editions = {}
        self.write_edition(0)

    def write_edition(self, number):
        self.write("trees/t.json", edition(number))

    def push(self, server, number):
        self.write_edition(number)
        version = server.http("POST", "/api/reload")[1]["version"]
        self.editions[version] = number
        return version

    def assert_undisturbed(self, *games):
        """Plays their ticks again on a server that nothing happens to."""
        server = self.serve("--state", "none", "--reload", "manual")
        live = None
        for game in games:
            client = server.connect()
            client.open(game.world, seed=7)
            for request, line in game.history:
                if request["version"] != live:
                    live = self.push(server, self.editions[request["version"]])
                client.send({**request, "version": None})
                self.assertEqual(client.reader.readline(), line)
            self.assertIn(b'"report"', b"".join(line for _, line in game.history))
