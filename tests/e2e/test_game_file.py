"""The game file and its tables, as a designer meets them: live edits, generated files and `infer`."""
import json
import shutil
import unittest

from harness import REPOSITORY, ProjectTest, command, node, tree, wait_for

try:
    import jsonschema
except ImportError:
    jsonschema = None

MONSTERS = REPOSITORY / "examples/monsters/trees"


class MonstersTest(ProjectTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(MONSTERS, self.folder / "trees", dirs_exist_ok=True)

    def start_chase(self, *flags):
        """Spawns one monster of each kind, and gives the speeds at which they chase."""
        self.server = self.serve("--reload-poll", 3600, *flags)
        self.client = self.server.connect()
        self.client.open()
        start = {"hp": 100, "pos": [0, 0], "home": [0, 0], "target": 900}
        self.client.tick(
            spawn=[{"agent": n, "tree": "monster", "vars": {"kind": n, **start}} for n in range(1, 301)],
            entities=[{"ids": [900], "vars": {"pos": [[20, 0]]}}],
        )
        return self.speeds(self.client.tick(events=[{"name": "damaged"}]))

    @staticmethod
    def speeds(reply):
        return {one["agent"]: one["args"]["speed"] for one in reply["commands"] if "action" in one}

    def set_speed_of_first(self, cell):
        rows = (MONSTERS / "mobs.csv").read_text()
        self.write("trees/mobs.csv", rows.replace(",1.5,5,20\n", f",1.5,{cell},20\n", 1))

    def test_the_example_is_clean_and_passes_its_scenarios(self):
        self.assertTrue(self.brainyard("check", "--strict").stdout.endswith("1 tree, 0 errors, 0 warnings\n"))
        self.brainyard("test")

    def test_an_edited_cell_changes_a_fighting_monster_in_the_first_tick_of_its_version(self):
        self.assertEqual(len(self.start_chase("--record", "recordings")), 300)
        old = self.server.status()["version"]
        self.set_speed_of_first(7.5)
        wait_for(lambda: self.server.status()["version"] != old)
        self.assertEqual(self.speeds(self.client.tick()), {1: 7.5})
        self.server.http("POST", "/api/rollback")
        self.assertEqual(self.speeds(self.client.tick()), {1: 5})
        self.server.stop()
        shutil.rmtree(self.folder / "trees")
        self.brainyard("replay", "recordings")

    def test_a_bad_cell_changes_nothing_and_names_its_row_and_column(self):
        self.start_chase()
        old = self.server.status()["version"]
        self.set_speed_of_first("fast")
        error = "trees/mobs.csv:2:7: error: row 2, column G (speed): 'fast' is not a number"
        wait_for(lambda: self.server.status()["reload_errors"] == [error])
        reply = self.client.tick()
        self.assertEqual((reply["version"], reply["commands"]), (old, []))
        self.assertIn(error, self.brainyard("check", "trees/monster.json", status=1).stdout)

    def test_the_console_offers_only_trees_for_editing(self):
        status, answer = self.serve().http("GET", "/api/files")
        self.assertEqual((status, [file["path"] for file in answer["files"]]), (200, ["monster.json"]))

    def test_only_the_files_that_the_game_file_names_are_in_the_version(self):
        before = self.brainyard("check").stdout
        self.write("trees/notes.csv", b"\xff")
        self.assertEqual(self.brainyard("check").stdout, before)


class GeneratedFilesTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.brainyard("init", ".")

    def regenerate(self):
        self.brainyard("nodes", "--format", "b3-setting", "--output", "node-config.b3-setting")
        return {one["name"]: one for one in json.loads((self.folder / "node-config.b3-setting").read_text())}

    def test_init_chooses_rules_2_and_keeps_state_out_of_git(self):
        self.assertEqual(json.loads((self.folder / "trees/my.game.json").read_text())["rules"], 2)
        self.assertIn("/brainyard-state/", (self.folder / ".gitignore").read_text())

    def test_a_deleted_command_leaves_the_editors_list_and_its_users_fail(self):
        (self.folder / "trees/guard.json").unlink()
        (self.folder / "trees/my.game.json").unlink()
        self.write("trees/t.json", tree(node("Bark")))
        bark = {"name": "Bark", "type": "Action", "command": "send"}
        for default in 1, 2:
            bark["args"] = [{"name": "n", "type": "int", "default": default}]
            self.write("trees/game.b3-setting", [bark])
            entries = self.regenerate()
            self.assertEqual(entries["Bark"]["args"][0]["default"], default)
        self.assertNotIn("Strike", entries)
        self.write("trees/game.b3-setting", [])
        self.assertNotIn("Bark", self.regenerate())
        self.assertIn('unknown node "Bark"', self.brainyard("check", status=1).stdout)

    def test_the_game_file_feeds_the_node_list_and_the_lua_stubs(self):
        game = json.loads((self.folder / "trees/my.game.json").read_text())
        game["events"]["hurt"] = {"amount": "float"}
        game["commands"]["Say"] = {"args": {"tone": ["kind", "cross"]}}
        self.write("trees/my.game.json", game)
        nodes = json.loads(self.brainyard("nodes", "--format", "json").stdout)
        first_args = {one["name"]: one["args"][0] for one in nodes if one["args"]}
        self.assertEqual(first_args["Say"]["options"], ["kind", "cross"])
        self.assertEqual(first_args["Command"]["options"], ["MoveTo", "Strike", "Say"])
        self.assertEqual(first_args["WaitForEvent"]["suggestions"], ["hurt"])
        self.assertEqual([arg["name"] for arg in self.regenerate()["Say"]["args"]], ["tone", "bind"])
        stubs = self.brainyard("nodes", "--format", "lua").stdout
        self.assertIn('fun(self: Blackboard, name: "hurt"): { amount: number }[]', stubs)
        self.assertIn('action: "Say", args: { tone: ("kind"|"cross") }', stubs)

    @unittest.skipUnless(jsonschema, "python3-jsonschema is not installed")
    def test_the_schema_knows_a_commands_arguments(self):
        validator = jsonschema.Draft7Validator(json.loads((self.folder / "tree.schema.json").read_text()))
        validator.validate(json.loads((self.folder / "trees/guard.json").read_text()))
        for bad in node("Strike", damgae=1), node("Strike", bind={"enemi": "enemy"}), command("Strkie"):
            self.assertFalse(validator.is_valid(tree(bad)), bad)


class InferTest(ProjectTest):
    def test_the_draft_has_what_the_trees_use_and_what_a_recording_shows(self):
        steps = [
            node("Check", value="distance(pos, entity(target).pos) < 5 and not night and self.hp > 0"),
            node("Event", output=["blow"]) | {"args": {"name": "hurt"}},
            command("hit", input=["target"], params={"power": 3}),
            command("walk", output=["took"], **{"await": True}),
        ]
        self.write("trees/t.json", tree(node("Sequence", *steps)))
        draft = json.loads(self.brainyard("infer").stdout)
        self.assertEqual(draft["vars"], {"night": "any", "pos": "vec", "self.hp": "float", "target": "id"})
        self.assertEqual((draft["entities"], draft["events"]), ({"pos": "vec"}, {"hurt": {}}))
        self.assertEqual(draft["commands"]["hit"], {"args": {"power": "int", "target": "any?"}})
        self.assertEqual(draft["commands"]["walk"], {"await": True, "results": {"result1": "any"}})

        server = self.serve("--record", "recordings")
        client = server.connect()
        client.open()
        start = {"pos": [0, 0], "target": 9, "self": {"hp": 1}, "name": "Al"}
        client.tick(
            spawn=[{"agent": 1, "tree": "t", "vars": start}],
            shared={"night": False},
            entities=[{"ids": [9], "vars": {"pos": [[1, 1]], "team": [2]}}],
            events=[{"agent": 1, "name": "hurt", "data": {"amount": 1.5}}],
        )
        server.stop()
        self.brainyard("infer", "recordings", "--output", "trees/my.game.json")
        draft = json.loads((self.folder / "trees/my.game.json").read_text())
        self.assertEqual(draft["vars"], {"name": "string", "pos": "vec", "self": "map", "target": "id"})
        self.assertEqual(draft["shared"], {"night": "bool"})
        self.assertEqual(draft["events"], {"hurt": {"amount": "float"}})
        self.assertEqual(draft["entities"], {"pos": "vec", "team": "int"})
        self.brainyard("check", "--strict")
        self.assertIn("already has a game file", self.brainyard("infer", status=1).stderr)

    def test_the_examples_pass_their_scenarios_under_their_own_draft(self):
        for name in "trees", "scripts":
            shutil.copytree(REPOSITORY / name, self.folder / name, dirs_exist_ok=True)
        (self.folder / "trees/examples.game.json").unlink()
        shutil.rmtree(self.folder / "trees/arena")  # A tree that searches has always had a game file.
        self.brainyard("infer", "--output", "trees/my.game.json")
        # A draft keeps rules 1, and the examples are written for rules 2.
        draft = json.loads((self.folder / "trees/my.game.json").read_text())
        self.write("trees/my.game.json", json.dumps({**draft, "rules": 2}))
        self.brainyard("check", "--strict")
        self.brainyard("test")
