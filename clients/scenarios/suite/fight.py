"""A fight whose course depends on every command so far, so that one lost or repeated command shows."""
import random

from game import Cancel, Command

FIGHTERS = [1, 2, 3, 2**53 + 1, 2**63, 2**64 - 1]


class Fight:
    def __init__(self, game):
        self.game = game
        self.dice = random.Random(7)
        self.distances = dict.fromkeys(FIGHTERS, 5)
        self.chases = {}
        self.history = []
        for agent in FIGHTERS:
            game.spawn(agent, "fighter", target=agent ^ 1)

    def perceive(self):
        for agent in FIGHTERS:
            if agent in self.chases:
                self.distances[agent] = max(0.5, self.distances[agent] - 1.5)
                if self.dice.random() < 0.2:
                    self.game.result(agent, self.chases.pop(agent), self.dice.random() < 0.5)
            self.game.set(agent, dist=self.distances[agent])
        agent = self.dice.choice(FIGHTERS)
        if self.dice.random() < 0.15:
            self.game.despawn(agent)
            self.game.spawn(agent, "fighter", dist=self.distances[agent])
            self.chases.pop(agent, None)
        else:
            self.game.emit("hit", len(self.history), agent=agent)

    def obey(self, commands):
        self.history.append(commands)
        for one in commands:
            if isinstance(one, Cancel):
                del self.chases[one.agent]
            elif one.action == "chase":
                self.chases[one.agent] = one.id
            elif one.action == "swing":
                self.distances[one.agent] += one.args["damage"] % 4

    def play(self, ticks):
        for _ in range(ticks):
            self.perceive()
            self.obey(self.game.step())
        return self


class BareGame:
    """Plays with no client library, to give the commands that one must deliver."""

    def __init__(self, server, seed):
        self.link = server.connect()
        self.link.open("reference", seed=seed, fresh=True)
        self.changes = {}

    def add(self, field, item):
        self.changes.setdefault(field, []).append(item)

    def spawn(self, agent, tree, **vars):
        self.add("spawn", {"agent": agent, "tree": tree, "vars": vars})

    def despawn(self, agent):
        for field in "spawn", "set", "results":
            self.changes[field] = [item for item in self.changes.get(field, ()) if item["agent"] != agent]
        self.add("despawn", agent)

    def set(self, agent, **vars):
        self.add("set", {"agent": agent, "vars": vars})

    def result(self, agent, id, success):
        self.add("results", {"agent": agent, "id": id, "status": "success" if success else "failure"})

    def emit(self, name, data, agent):
        self.add("events", {"agent": agent, "name": name, "data": data})

    def step(self):
        changes, self.changes = self.changes, {}
        commands = [
            Cancel(one["agent"], one["cancel"]) if "cancel" in one else Command(**one)
            for one in self.link.tick("reference", **changes)["commands"]
        ]
        return sorted(commands, key=lambda command: command.agent)
