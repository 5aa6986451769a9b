#!/usr/bin/python3
"""Trains duelist.model.json by playing duels through `brainyard run`, and reports how often it wins.

Each round takes situations that the current brain gets into, tries every move in each, and lets the brain
play on from there. A network then learns how far each move fell short of the best one.

    trees/duel/train.py --brainyard build/brainyard

Needs scikit-learn; docs/policy.md says how to get it.
"""
import argparse
import json
import subprocess
import tempfile
import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

from sklearn.exceptions import ConvergenceWarning  # type: ignore
from sklearn.neural_network import MLPRegressor  # type: ignore
from sklearn.preprocessing import StandardScaler  # type: ignore

HERE = Path(__file__).resolve().parent
MOVES = ("strike", "block", "rest", "drink")  # In the order of the Policy's children.
KEYS = ("hp", "stamina", "potions", "ogre.hp", "ogre.winding_up")  # In the order of its inputs.
OGRE_HP = 220
MOST_TURNS = 60
SITUATIONS = 2000  # In a round.
TRIES = 8  # Of each move in each situation.
BLUNDER = 10  # Hit points. Counting all worse moves alike leaves the network free for the close calls.
TEST_DUELS = 10000
TEST_SEED = 271828

Json = dict[str, Any]


@dataclass
class Duel:
    """The game. The duelist moves first in each turn, and sees the ogre wind up a turn before it smashes."""

    luck: int  # Duels with the same luck get the same dice, which makes their moves comparable.
    hp: int = 100
    stamina: int = 10
    potions: int = 2
    ogre_hp: int = OGRE_HP
    winding_up: bool = False
    turns: int = 0

    def roll(self, lowest: int, highest: int) -> int:
        self.luck = (self.luck * 6364136223846793005 + 1442695040888963407) % 2**64
        return lowest + (self.luck >> 33) % (highest - lowest + 1)

    def play(self, move: str) -> None:
        blow, smash, jab, temper = self.roll(10, 18), self.roll(28, 40), self.roll(4, 9), self.roll(1, 10)
        if move == "strike":
            self.ogre_hp -= blow if self.stamina >= 2 else 2
            self.stamina = max(0, self.stamina - 2)
        elif move == "rest":
            self.stamina = min(10, self.stamina + 6)
        elif move == "drink" and self.potions > 0:
            self.hp, self.potions = min(100, self.hp + 35), self.potions - 1
        if self.ogre_hp > 0:
            harm = smash if self.winding_up else jab
            self.hp -= harm // 5 if move == "block" else harm
        self.winding_up = not self.winding_up and temper <= 3
        self.turns += 1

    def perception(self) -> tuple[int, ...]:
        return self.hp, self.stamina, self.potions, self.ogre_hp, self.winding_up

    def won(self) -> bool:
        return self.ogre_hp <= 0

    def over(self) -> bool:
        return self.won() or self.hp <= 0 or self.turns >= MOST_TURNS

    def score(self) -> float:
        """Near misses and easy wins count too: a brain that never wins must still have something to learn."""
        return self.hp if self.won() else -self.ogre_hp


@dataclass
class Brain:
    program: str
    tree: Json
    model: Json | None = None

    def play(self, duels: list[Duel], seen: list[Duel] | None = None) -> None:
        """Plays the duels to their ends, one agent each, and adds every situation on the way to `seen`."""
        with tempfile.TemporaryDirectory() as folder:
            files = Path(folder, "trees", "duel")
            files.mkdir(parents=True)
            (files / "duelist.json").write_text(json.dumps(self.tree))
            if self.model:
                (files / "duelist.model.json").write_text(json.dumps(self.model))
            with subprocess.Popen([self.program, "run"], cwd=folder, text=True, stdin=subprocess.PIPE,
                                  stdout=subprocess.PIPE) as server:
                play_through(server, duels, seen)

    def win_rate(self, seed: int) -> float:
        duels = new_duels(TEST_DUELS, Random(seed))
        self.play(duels)
        return sum(duel.won() for duel in duels) / len(duels)


def ask(server: "subprocess.Popen[str]", **request: Any) -> Json:
    assert server.stdin and server.stdout
    print(json.dumps({"world": "duels", **request}), file=server.stdin, flush=True)
    reply: Json = json.loads(server.stdout.readline() or "{}")
    if reply.get("op") in (None, "error") or "errors" in reply:
        raise SystemExit(f"brainyard did not play: {reply.get('errors', reply)}")
    return reply


def play_through(server: "subprocess.Popen[str]", duels: list[Duel], seen: list[Duel] | None) -> None:
    ask(server, op="open")
    playing = [agent for agent, duel in enumerate(duels) if not duel.over()]
    changes: Json = {"spawn": [{"agent": agent, "tree": "duel/duelist"} for agent in playing]}
    tick = 0
    while playing:
        tick += 1
        if seen is not None:
            seen += [replace(duels[agent]) for agent in playing]
        columns = dict(zip(KEYS, zip(*(duels[agent].perception() for agent in playing))))
        reply = ask(server, op="tick", tick=tick, time=tick, columns=[{"agents": playing, "vars": columns}],
                    **changes)
        for command in reply["commands"]:
            duels[command["agent"]].play(command["action"])
        changes = {"despawn": [agent for agent in playing if duels[agent].over()]}
        playing = [agent for agent in playing if not duels[agent].over()]


def new_duels(count: int, random: Random) -> list[Duel]:
    return [Duel(random.getrandbits(64)) for _ in range(count)]


def gather_situations(brain: Brain, random: Random) -> list[Duel]:
    """Half are from the brain's own duels; the rest are arbitrary, to show it what it would never try."""
    seen: list[Duel] = []
    brain.play(new_duels(SITUATIONS // 2, random), seen)
    arbitrary = [Duel(0, random.randint(1, 100), random.randint(0, 10), random.randint(0, 2),
                      random.randint(1, OGRE_HP), random.random() < 0.3) for _ in range(SITUATIONS // 2)]
    return random.sample(seen, SITUATIONS // 2) + arbitrary


def shortfalls(brain: Brain, situations: list[Duel], random: Random) -> list[list[float]]:
    """For each situation and move: the mean score after that move, less the best move's, from -1 to 0."""
    duels = []
    for situation in situations:
        lucks = [random.getrandbits(64) for _ in range(TRIES)]
        for move in MOVES:
            for luck in lucks:
                duels.append(replace(situation, luck=luck, turns=0))
                duels[-1].play(move)
    brain.play(duels)
    means = [sum(duel.score() for duel in duels[at:at + TRIES]) / TRIES for at in range(0, len(duels), TRIES)]
    rows = [means[at:at + len(MOVES)] for at in range(0, len(means), len(MOVES))]
    return [[max((mean - max(row)) / BLUNDER, -1) for mean in row] for row in rows]


def fit(situations: list[Duel], targets: list[list[float]], seed: int) -> Json:
    inputs = [situation.perception() for situation in situations]
    scaler = StandardScaler().fit(inputs)
    network = MLPRegressor(hidden_layer_sizes=(24, 16), solver="lbfgs", max_iter=300, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(scaler.transform(inputs), targets)
    layers = [{"weights": weights.T.round(4).tolist(), "bias": bias.round(4).tolist(), "activation": "relu"}
              for weights, bias in zip(network.coefs_, network.intercepts_)]
    layers[-1]["activation"] = "identity"
    mean, scale = scaler.mean_.round(4).tolist(), scaler.scale_.round(4).tolist()
    return {"mean": mean, "scale": scale, "layers": layers}


def baselines(program: str) -> dict[str, Brain]:
    def send(move: str) -> Json:
        return {"name": "Command", "args": {"action": move}}

    def when(condition: str, move: str) -> Json:
        return {"name": "Guard", "args": {"value": condition}, "children": [send(move)]}

    rules = [when("ogre.winding_up", "block"), when("hp <= 65 and potions > 0", "drink"),
             when("stamina < 2", "rest"), send("strike")]
    roots = {"random moves": {"name": "RandomSelector", "children": [send(move) for move in MOVES]},
             "always strike": send("strike"),
             "four rules": {"name": "Selector", "children": rules}}
    return {name: Brain(program, {"root": root}) for name, root in roots.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--brainyard", type=Path, default=Path("build/brainyard"), help="the program")
    parser.add_argument("--rounds", type=int, default=4, help="0 only measures the model that is there")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--model", type=Path, default=HERE / "duelist.model.json", help="the file to write")
    options = parser.parse_args()
    program = str(options.brainyard.resolve())
    tree = json.loads((HERE / "duelist.json").read_text())

    random = Random(options.seed)
    brain = baselines(program)["random moves"]
    # Earlier rounds stay in the data: learning from the last alone swings between bad habits.
    situations: list[Duel] = []
    targets: list[list[float]] = []
    for number in range(1, options.rounds + 1):
        fresh = gather_situations(brain, random)
        situations += fresh
        targets += shortfalls(brain, fresh, random)
        brain = Brain(program, tree, fit(situations, targets, options.seed))
        print(f"round {number}: {brain.win_rate(random.getrandbits(64)):.1%}", flush=True)
    if brain.model:
        options.model.write_text(json.dumps(brain.model).replace("], ", "],\n  ") + "\n")

    trained = Brain(program, tree, json.loads(options.model.read_text()))
    print(f"Wins in {TEST_DUELS} duels that played no part in training:")
    for name, contender in {**baselines(program), "the network": trained}.items():
        print(f"  {name:14} {contender.win_rate(TEST_SEED):.1%}")


if __name__ == "__main__":
    main()
