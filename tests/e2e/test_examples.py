"""The example projects, the manual's boss and search, and released projects' copies of earlier examples."""
import re
import shutil

from harness import REPOSITORY, ProjectTest, node, tree

RELEASED = REPOSITORY / "tests/fixtures/examples-1"


class ReleasedCopies(ProjectTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(RELEASED, self.folder, dirs_exist_ok=True)
        shutil.copytree(REPOSITORY / "packaging/trees", self.folder / "trees", dirs_exist_ok=True)

    def test_the_first_wolf_and_fragments_pass_their_scenarios(self):
        self.assertIn("14 passed, 0 failed", self.brainyard("test").stdout)

    def test_todays_fragments_and_script_can_take_their_place(self):
        shutil.copy(REPOSITORY / "scripts/threat.lua", self.folder / "scripts")
        for old in (self.folder / "trees/fragments").glob("*.json"):
            if not old.name.endswith(".test.json"):
                shutil.copy(REPOSITORY / "trees/fragments" / old.name, old)
        self.assertIn("14 passed, 0 failed", self.brainyard("test").stdout)


class Projects(ProjectTest):
    def test_their_scenarios_pass_and_reach_every_node_with_no_lua(self):
        for name in "healer_pack", "moba_lane":
            with self.subTest(name):
                self.folder = REPOSITORY / "examples" / name
                self.assertEqual(list(self.folder.rglob("*.lua")), [])
                self.brainyard("check", "--strict")
                self.assertNotIn(" never ", self.brainyard("test", "--coverage").stdout)


class Manual(ProjectTest):
    def blocks_of(self, page):
        text = (REPOSITORY / "docs" / page).read_text()
        return re.findall(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', text, re.M | re.S)

    def test_your_first_boss_goes_as_printed(self):
        outcomes = []
        for kind, path, text in self.blocks_of("first-boss.md"):
            if kind == "json":
                self.write(path, text)
            elif kind == "diff":
                old, new = (line[2:] for line in text.splitlines())
                self.write(path, (self.folder / path).read_text().replace(old, new))
            elif kind == "text":
                self.brainyard("check", "--strict")
                done = self.brainyard("test", status=None)
                self.assertIn(text, done.stdout)
                outcomes.append(done.returncode)
                if done.returncode != 0:
                    trace = self.brainyard("test", "--only-seed", 0, "--trace", status=1).stdout
                    self.assertRegex(trace, r'"spell":"boulder","target":7')
        self.assertEqual(outcomes, [0, 1, 0])

    def test_the_porting_guides_search_is_answered_in_the_tick_that_asks(self):
        for _, path, text in self.blocks_of("porting.md"):
            if path:
                self.write(path, text)
        find = {"name": "FindEnemy", "args": {"w": 100}, "output": ["enemy"]}
        self.write("trees/t.json", tree(node("Sequence", find, {"name": "Attack", "input": ["enemy"]})))
        tick = {
            "spawn": [{"agent": 1, "tree": "t", "vars": {"pos": [0, 0], "team": 1}}],
            "entities": [{"ids": [8, 9], "vars": {"pos": [[1, 0], [50, 0]], "team": [1, 2]}}],
        }
        requests = [{"op": "open", "world": "w"}, {"op": "tick", "world": "w", "tick": 1, "time": 1, **tick}]
        (sent,) = self.replies(requests, "--unknown-leaves", "command")[1]["commands"]
        self.assertEqual((sent["action"], sent["args"]), ("Attack", {"enemy": 9}))
