"""A game that resends after `kill -9` applies the very bytes of an undisturbed run.

CRASH_KILLS sets the number of kills, and CRASH_SEED their moments.
"""
import json
import os
import random
import re
import time

from harness import ProjectTest, command, node, tree

KILLS = int(os.environ.get("CRASH_KILLS", 15))
SEED = int(os.environ.get("CRASH_SEED", 1))
INTERVAL = 5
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


class Game:
    """Sends ahead, keeps only the ticks after `durable`, and applies each reply once."""

    def __init__(self):
        self.chance = random.Random(SEED)
        self.epoch = None
        self.durable = 0
        self.kept = {}
        self.results = []
        self.history = []  # Each request as it ran, and its reply. Only the final comparison reads it.
        self.made = self.sent = self.heard = self.applied = self.rerun = 0

    def connect(self, server):
        self.client = server.connect()
        how = {"epoch": self.epoch, "min_tick": self.durable} if self.epoch else {"seed": 7}
        opened = self.client.open(**how)
        assert opened["op"] == "opened", opened
        self.epoch = opened["epoch"]
        self.sent = self.heard = min(opened["tick"], self.applied)

    def make_tick(self):
        self.made += 1
        agent = self.chance.randrange(AGENTS)
        coming = range(AGENTS) if self.made == 1 else [agent] if self.made % 7 == 0 else []
        self.kept[self.made] = {
            "op": "tick",
            "world": "w",
            "tick": self.made,
            "time": self.made / 10,
            "despawn": list(coming) if self.made > 1 else [],
            "spawn": [{"agent": one, "tree": "t"} for one in coming],
            "set": [{"agent": agent, "vars": {"hp": self.chance.random()}}],
            "results": self.results,
        }
        self.results = []

    def send_ahead(self):
        while self.sent < self.heard + AHEAD:
            self.sent += 1
            if self.sent > self.made:
                self.make_tick()
            self.client.send({**self.kept[self.sent], "ack": self.heard})

    def step(self):
        self.send_ahead()
        line = self.client.reader.readline()
        reply = json.loads(line)
        self.heard += 1
        assert (reply["op"], reply.get("tick")) == ("commands", self.heard), reply
        if self.heard > self.applied:
            self.apply(reply, line)
        else:
            self.rerun += 1
            assert without_durable(line) == self.history[self.heard - 1][1], reply
        self.durable = max(self.durable, reply["durable"])
        self.kept = {tick: request for tick, request in self.kept.items() if tick > self.durable}

    def apply(self, reply, line):
        self.applied += 1
        self.kept[self.applied]["version"] = reply["version"]
        self.history.append((self.kept[self.applied], without_durable(line)))
        for one in reply["commands"]:
            if "id" in one:
                status = self.chance.choice(["success", "failure"])
                self.results.append({"agent": one["agent"], "id": one["id"], "status": status})


class Crashes(ProjectTest):
    def push(self, server, number):
        self.write("trees/t.json", edition(number))
        version = server.http("POST", "/api/reload")[1]["version"]
        self.editions[version] = number

    def test_a_resending_game_applies_the_commands_of_an_undisturbed_run(self):
        self.write("scripts/hunt.lua", SCRIPT)
        self.write("trees/t.json", edition(0))
        self.editions = {}
        chance = random.Random(SEED)
        game = Game()
        in_a_write = 0
        for kill in range(KILLS + 1):
            server = self.serve("--checkpoint-ticks", INTERVAL, "--reload", "manual", "--keep-versions", 2)
            if kill == 0:
                self.push(server, 0)
            game.connect(server)
            for _ in range(chance.randrange(5 * INTERVAL) if kill < KILLS else 30):
                game.step()
            if kill % 3 == 1:
                self.push(server, kill)
                for _ in range(chance.randrange(2 * AHEAD)):
                    game.step()
            if kill % 3 == 2:
                while not self.writing():
                    game.step()
            else:
                game.send_ahead()
                time.sleep(chance.random() / 500)
            server.kill()
            in_a_write += self.writing()
            game.client.close()
        print(f"{KILLS} kills, {in_a_write} in a write; {game.applied} ticks, {game.rerun} run again")
        self.assertGreater(game.rerun, 0)
        self.compare(game.history)

    def writing(self):
        return any((self.folder / "brainyard-state/worlds").glob("*/.*.tmp"))

    def compare(self, history):
        server = self.serve("--state", "none", "--reload", "manual")
        client = server.connect()
        client.open(seed=7)
        live = None
        for request, line in history:
            if (version := request.pop("version")) != live:
                self.push(server, self.editions[version])
                live = version
            client.send(request)
            self.assertEqual(client.reader.readline(), line)
        self.assertIn(b'"report"', b"".join(line for _, line in history))
