"""The raid boss example, and a game's own leaves that share a name with a new built-in node."""
import json
import re
import shutil

from harness import REPOSITORY, ProjectTest, node, tree

RAID = REPOSITORY / "examples/raid_boss/trees"


def count_nodes(root):
    return 1 + sum(count_nodes(child) for child in root.get("children", []))


class Raid:
    """A tank and an archer fight the warden, whose random waits are fixed at their shortest."""

    SELF = {"hp": 100, "pos": [0, 0], "home": [0, 0]}
    FELL = {"events": [{"agent": 1, "name": "gargoyle_fell"}]}
    SCRIPT = {
        0: {"events": [{"agent": 1, "name": "damaged", "data": {"from": 7, "amount": 100}}]},
        40: {"set": [{"agent": 1, "vars": {"hp": 70}}]},
        50: {"events": [*FELL["events"], {"agent": 1, "name": "taunted", "data": {"from": 8}}]},
        60: FELL,
    }

    def __init__(self, test):
        shutil.copytree(RAID, test.folder / "trees", dirs_exist_ok=True)
        self.warden = re.sub(r'"then": \[(\d+), \d+\]', r'"then": \1', (RAID / "warden.json").read_text())
        test.write("trees/warden.json", self.warden)
        self.server = test.serve("--reload", "manual", "--state", "none")
        self.game = self.server.connect()
        self.game.open()
        self.game.tick(spawn=[{"agent": 1, "tree": "warden", "vars": self.SELF}])

    def players(self, hp):
        return [{"ids": [7, 8], "vars": {"pos": [[2, 0], [20, 0]], "hp": [hp, hp]}}]

    def pull(self, seconds, before_tick=lambda second: None):
        """Fights for so long, and wipes. Gives (second, action, args) for all that came before the wipe."""
        sent, results = [], {}
        for second in range(seconds):
            before_tick(second)
            changes = {"entities": self.players(9), "results": results.get(second, [])}
            for one in self.game.tick(**changes, **self.SCRIPT.get(second, {}))["commands"]:
                sent.append((second, one.get("action", "cancel"), one.get("args", {})))
                if one.get("action") == "Cast":
                    results[second + 2] = [{"agent": 1, "id": one["id"], "status": "success"}]
        self.game.tick(entities=self.players(0))
        evade = self.game.tick()["commands"][-1]
        home = {"agent": 1, "id": evade["id"], "status": "success"}
        self.game.tick(results=[home], set=[{"agent": 1, "vars": self.SELF}])
        self.game.tick()
        return sent


class RaidBossTest(ProjectTest):
    def test_its_scenarios_pass_and_reach_every_node(self):
        self.brainyard("check", "--strict", "--trees", RAID)
        shown = self.brainyard("test", "--coverage", "--trees", RAID).stdout
        self.assertNotIn(" never ", shown)
        self.assertIn("4 passed, 0 failed", shown)

    def test_it_has_at_most_60_nodes_with_its_adds(self):
        roots = [json.loads((RAID / name).read_text())["root"] for name in ("warden.json", "gargoyle.json")]
        self.assertLessEqual(sum(map(count_nodes, roots)), 60)

    def test_with_the_draws_fixed_a_pull_after_a_wipe_in_any_phase_repeats_the_first(self):
        raid = Raid(self)
        first = raid.pull(320)
        spells = {args.get("spell", action) for _, action, args in first}
        self.assertLessEqual({"cleave", "falling_bell", "toll", "quake", "last_rites", "Enrage"}, spells)
        for wiped_after in 6, 41, 52, 70:
            raid.pull(wiped_after)
            self.assertEqual(raid.pull(320), first, f"after a wipe at {wiped_after} s")

    def test_retuning_a_timer_in_mid_cast_loses_no_spell(self):
        raid = Raid(self)

        def retune_in_first_cleave(second):
            if second == 6:
                self.write("trees/warden.json", raid.warden.replace('"then": 8', '"then": 4'))
                self.brainyard("ctl", "reload", "--admin", raid.server.admin_address)

        sent = raid.pull(24, retune_in_first_cleave)
        casts = [(second, args.get("spell", action)) for second, action, args in sent if action != "Attack"]
        # The wait that had been drawn stands, and the new time follows it.
        self.assertEqual(
            casts, [(5, "cleave"), (13, "cleave"), (15, "falling_bell"), (17, "cleave"), (21, "cleave")]
        )

    def test_infer_names_a_leaf_that_a_game_file_would_capture(self):
        self.write("trees/t.json", tree(node("Sequence", node("Taunt"), node("Dance"))))
        done = self.brainyard("infer", "--unknown-leaves", "command")
        self.assertIn("'Taunt' means the built-in node unless", done.stderr)
        self.assertNotIn("Dance", done.stderr)
        self.assertIn("Taunt", json.loads(done.stdout)["commands"])
