"""Real teams' tree files, which are not ours to ship. Skipped unless the corpus folder is there."""
import json
import os
import random
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import BRAINYARD, PATIENCE, REPOSITORY, ProjectTest, environment

CORPUS = Path(os.environ.get("TREE_CORPUS", REPOSITORY.parent / "shared" / "corpus"))
AS_COMMANDS = ("--unknown-leaves", "command")
TICKS = 1000

# Every file that is refused, with the nodes that are named as its causes.
REFUSED = {
    # Nodes with children that only the game's own code defines.
    "classic/adobe-bot_army/base_name_sample.json": "select",
    "classic/adobe-bot_army/bt_sample.json": "always_fail always_succeed negate random random_weighted "
    "repeat_n repeat_until_fail repeat_until_succeed select sequence",
    "classic/adobe-bot_army_starter/sample_load_bt.json": "negate repeat_until_succeed select sequence",
    "classic/dong50252409-rogue_adventure/example/rogue_ai.b3": "comp_switch_state",
    "nested/codetypess-behavior3-ts/test-sequence.json": "IsStatus",
    "nested/wilsonloo-behavior3editor/trees/hurt_then_bullet.json": "Foreach",
    # Decorators with no child.
    "nested/codetypess-vscode-behavior3/vars/test-vars.json": "Listen Timeout",
    "nested/zhandouxiaojiji-behavior3editor/vars/test-vars.json": "Listen",
    # A comparison with no bound.
    "nested/codetypess-vscode-behavior3/workdir/sub/subtree2.json": "Cmp",
    "nested/codetypess-vscode-behavior3/workdir/subtree2.json": "Cmp",
    "nested/lijjLyb-behavior3editor/workdir/sub/subtree2.json": "Cmp",
    "nested/lijjLyb-behavior3editor/workdir/subtree2.json": "Cmp",
    "nested/zhandouxiaojiji-behavior3editor/workdir/sub/subtree2.json": "Cmp",
    "nested/zhandouxiaojiji-behavior3editor/workdir/subtree2.json": "Cmp",
    # No time to wait, and a missing comma.
    "nested/wilsonloo-behavior3editor/trees/fazhen.json": "Wait",
    "nested/lijjLyb-behavior3editor/type-config.b3-setting": "JSON",
}

# Every tree that loads, and then faults when it runs, with a part of the reason.
FAULTING = {
    # While an enemy is in range and not dead it loops without acting, which would hang its own runtime.
    "classic/liguoqinjim-go-labs/lab004/testtree/tree": "agent_steps",
}


def condition_names(folder):
    """The leaves that a project declares as conditions. The game sends these as variables."""
    names = set()

    def visit(value):
        if isinstance(value, dict) and str(value.get("category", value.get("type"))).lower() == "condition":
            names.add(value["name"])
        return value

    for file in folder.rglob("*"):
        if file.is_file():
            json.loads(file.read_text("utf-8-sig"), object_hook=visit)
    return sorted(names)


@unittest.skipUnless(CORPUS.is_dir(), "there is no corpus")
class CorpusTest(ProjectTest):
    maxDiff = None

    def remove_refused_files(self, name):
        """Removes files with errors until the rest load. Gives their causes, and the trees that are left."""
        causes = {}
        while True:
            report = json.loads(
                self.brainyard("check", "--json", "--trees", name, *AS_COMMANDS, status=None).stdout
            )
            errors = [problem for problem in report["problems"] if problem["severity"] == "error"]
            if not errors:
                return {file: " ".join(sorted(nodes)) for file, nodes in causes.items()}, report["trees"]
            for error in errors:
                lines = (self.folder / error["file"]).read_text("utf-8-sig").split("\n")
                self.assertIn(lines[error["line"] - 1][error["column"] - 1], '{"', error)
                causes.setdefault(error["file"], set()).add(error.get("name", "JSON"))
            for file in {error["file"] for error in errors}:
                (self.folder / file).unlink()

    def play(self, name, trees):
        """Runs an agent on each tree, as a game that answers every command soon. Gives each tree's fault."""
        chance = random.Random(1)
        conditions = condition_names(self.folder / name)
        agents = range(len(trees))
        faults, awaited = {}, set()
        with subprocess.Popen(
            [BRAINYARD, "run", "--trees", name, "--max-agent-steps", "200", *AS_COMMANDS],
            cwd=self.folder,
            env=environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as process:

            def ask(**request):
                process.stdin.write(json.dumps({"world": "w", **request}).encode() + b"\n")
                process.stdin.flush()
                return json.loads(process.stdout.readline())

            self.assertEqual(ask(op="open")["op"], "opened")
            changes = {
                "spawn": [{"agent": agent, "tree": trees[agent]} for agent in agents],
                "shared": {"time": 700},
            }
            for tick in range(1, TICKS + 1):
                reply = ask(op="tick", tick=tick, time=tick, **changes)
                self.assertEqual(reply["op"], "commands", reply)
                for error in reply.get("errors", []):
                    faults.setdefault(f"{name}/{trees[error['agent']]}", error["message"])
                for command in reply["commands"]:
                    if "cancel" in command:
                        awaited.remove((command["agent"], command["cancel"]))
                    else:
                        awaited.add((command["agent"], command["id"]))
                answered = [one for one in sorted(awaited) if chance.random() < 0.7]
                awaited.difference_update(answered)
                changes = {
                    "results": [
                        {
                            "agent": agent,
                            "id": number,
                            "values": [chance.randrange(100)],
                            "status": chance.choice(["success", "success", "failure"]),
                        }
                        for agent, number in answered
                    ]
                }
                if tick % 5 == 1:
                    changes["shared"] = {condition: chance.random() < 0.5 for condition in conditions}
            process.stdin.close()
            self.assertEqual(process.wait(PATIENCE), 0)
        return faults

    def test_every_file_runs_or_is_refused_for_a_known_cause(self):
        refused, faults = {}, {}
        for source in sorted(CORPUS.glob("*/*/")):
            name = source.relative_to(CORPUS).as_posix()
            shutil.copytree(source, self.folder / name, copy_function=shutil.copyfile)
            for folder, _, _ in os.walk(self.folder / name):
                os.chmod(folder, 0o755)
            causes, trees = self.remove_refused_files(name)
            refused.update(causes)
            if trees:
                faults.update(self.play(name, trees))
        self.assertEqual(refused, REFUSED)
        self.assertEqual(
            {
                tree: FAULTING[tree] if FAULTING.get(tree, "\n") in message else message
                for tree, message in faults.items()
            },
            FAULTING,
        )


@unittest.skipUnless(CORPUS.is_dir(), "there is no corpus")
class Behavior3LuaSamplesTest(ProjectTest):
    """That library's own monster and hero, unchanged, with the test playing their leaves over TCP."""

    def start(self, tree):
        self.server = self.serve(
            "--trees",
            CORPUS / "nested" / "zhandouxiaojiji-behavior3lua" / "trees",
            "--state",
            "none",
            *AS_COMMANDS,
        )
        self.client = self.server.connect()
        self.client.open()
        self.awaited = None
        return self.tick(spawn=[{"agent": 1, "tree": tree}])

    def tick(self, **changes):
        reply = self.client.tick(**changes)
        self.assertNotIn("errors", reply)
        for command in reply["commands"]:
            self.awaited = command["id"]
        return [(command["action"], command.get("args", {})) for command in reply["commands"]]

    def answer(self, status, *values):
        return self.tick(results=[{"agent": 1, "id": self.awaited, "status": status, "values": values}])

    def ticks_until_a_command(self):
        return next(count for count in range(1, 100) if self.tick())

    def logged(self, pattern, last):
        self.server.wait_for_log(last)
        return re.findall(pattern, self.server.log())

    def test_the_monster_attacks_while_healthy_and_runs_when_hurt(self):
        self.assertEqual(self.start("monster"), [("GetHp", {})])
        self.assertEqual(self.answer("success", 80), [])
        self.assertEqual(self.ticks_until_a_command(), 6, "it waits 5 s, and starts afresh on the tick after")
        self.assertEqual(self.answer("success", 20), [])
        self.assertEqual(self.tick(), [("GetHp", {})])
        self.assertEqual(self.logged("Attack!|Run!|if true", "Run!")[:3], ["Attack!", "if true", "Run!"])

    def test_the_hero_attacks_chases_retreats_and_idles_in_that_order(self):
        near = ("FindEnemy", {"x": 0, "y": 0, "w": 100, "h": 50})
        far = ("FindEnemy", {"x": 0, "y": 0, "w": 1000, "h": 500})
        self.assertEqual(self.start("hero"), [near])
        self.assertEqual(self.answer("success", 9), [("Attack", {"enemy": 9})])
        self.assertEqual(self.answer("success"), [])
        self.assertEqual(self.ticks_until_a_command(), 11)

        self.assertEqual(self.answer("failure"), [far])
        self.assertEqual(self.answer("success", 12), [("MoveToTarget", {"enemy": 12})])
        self.assertEqual(self.tick(), [], "the walk is not asked for twice")
        self.assertEqual(self.answer("failure"), [("GetHp", {})])
        self.assertEqual(self.answer("success", 30), [("MoveToPos", {"x": 0, "y": 0})])
        self.assertEqual(self.answer("failure"), [("Idle", {})])

        self.client.tick(control=[{"agent": 1, "reset": True}])
        self.assertEqual(
            self.logged(r"=> (\w+) run hero", "interrupt run hero")[:3], ["after", "before", "interrupt"]
        )
