"""The designers' commands: check, nodes, convert and init."""
import json
import os
import unittest

from harness import REPOSITORY, ProjectTest, command, node, tree

try:
    import jsonschema
except ImportError:
    jsonschema = None

HOWL = (
    'brainyard.task("嚎叫", {doc = "Howls.", args = {{name = "音量", type = "int", default = 3}},\n'
    '  run = function(bb, args) bb:emit("嚎叫", {["音量"] = args["音量"]}) return true end})'
)
CLASSIC_PROJECT = {
    "data": {
        "custom_nodes": [{"name": "Near", "category": "condition"}],
        "trees": [
            {
                "id": "1",
                "title": "主",
                "root": "a",
                "nodes": {
                    "a": {"name": "Priority", "children": ["b", "c"]},
                    "b": {"name": "Near"},
                    "c": {"name": "2"},
                },
            },
            {
                "id": "2",
                "title": "../walk",
                "root": "a",
                "nodes": {"a": {"name": "Walk", "properties": {"speed": 2}}},
            },
        ],
    }
}


class DesignerTest(ProjectTest):
    def trace(self, name, changes, *flags):
        """Each tick's commands, for one agent on that tree."""
        changes = [{"spawn": [{"agent": 1, "tree": name}]}, *changes]
        ticks = [
            {"op": "tick", "world": "w", "tick": at, "time": at, **each} for at, each in enumerate(changes, 1)
        ]
        return [
            reply["commands"] for reply in self.replies([{"op": "open", "world": "w"}, *ticks], *flags)[1:]
        ]


class CheckTest(DesignerTest):
    def test_a_sound_project_gives_the_version_that_then_runs(self):
        self.write("trees/t.json", tree(command("a")))
        reply = self.replies(
            [{"op": "open", "world": "w"}, {"op": "tick", "world": "w", "tick": 1, "time": 1}]
        )[1]
        self.assertEqual(
            self.brainyard("check").stdout, f"version {reply['version']}: 1 tree, 0 errors, 0 warnings\n"
        )

    def test_a_scenario_that_cannot_be_read_is_a_warning(self):
        self.write("trees/a.json", {"root": {"name": "Now"}})
        self.write("trees/a.test.json", '{\n"steps" []}')
        self.assertRegex(self.brainyard("check").stdout, r"^trees/a.test.json:2:9: warning: invalid JSON")
        self.brainyard("check", "--strict", "trees/a.test.json", status=1)

    def test_every_problem_is_listed_once_with_its_place(self):
        self.write("trees/a.json", '{"root": {"id": 4, "name": "Wiat"}}')
        self.write("trees/b.json", '{"root": {"id": 5, "name": "Check", "args": {"value": "hp >"}}}')
        self.write("trees/c.json", {"root": {"path": "b.json"}})
        self.write("trees/d.json", '{\n"root": {"name" "Now"}}')
        lines = self.brainyard("check", status=1).stdout.splitlines()
        self.assertEqual(
            lines[0], 'trees/a.json:1:10: error: node 4 (Wiat): unknown node "Wiat"; did you mean "Wait"?'
        )
        self.assertRegex(lines[1], r"^trees/b.json:1:\d+: error: node 5 \(Check\): ")
        self.assertEqual(lines[2], "trees/d.json:2:17: error: invalid JSON: expected ':' after the name")
        self.assertRegex(lines[3], r"^version \w+: 3 errors, 0 warnings$")

    def test_warnings_fail_only_a_strict_check(self):
        self.write("trees/t.json", '{"root": {"id": 1, "name": "Runner", "args": {"x": 1}}}')
        report = json.loads(self.brainyard("check", "--json").stdout)
        self.assertEqual((report["ok"], report["trees"]), (True, ["t"]))
        self.assertEqual(
            report["problems"],
            [
                {
                    "file": "trees/t.json",
                    "line": 1,
                    "column": 52,
                    "severity": "warning",
                    "node": "1",
                    "name": "Runner",
                    "message": 'Runner takes no argument "x"',
                }
            ],
        )
        self.brainyard("check", "--strict", status=1)

    def test_a_named_file_answers_for_itself_and_its_subtrees_only(self):
        self.write("trees/good.json", tree(command("a")))
        self.write("trees/lib/bad.json", tree(node("Wait")))
        self.write("trees/user.json", {"root": {"path": "lib/bad.json"}})
        self.assertIn(
            "0 errors, 0 warnings (and 1 error in other files)",
            self.brainyard("check", "./trees/good.json").stdout,
        )
        for name in (self.folder / "trees/user.json", "trees/lib"):
            self.assertIn("trees/lib/bad.json:", self.brainyard("check", name, status=1).stdout)

    def test_a_file_from_elsewhere_is_checked_with_no_project(self):
        (self.folder / "trees").rmdir()
        self.write("drafts/t.json", tree(node("Wait")))
        self.write("drafts/t.lua", "local = 1")
        self.assertRegex(
            self.brainyard("check", "drafts/t.json", status=1).stdout, r"^drafts/t.json:3:\d+: error"
        )
        self.assertRegex(
            self.brainyard("check", "drafts/t.lua", status=1).stdout, r"^drafts/t.lua:1:\d+: error"
        )
        self.assertRegex(self.brainyard("check", "gone.json", status=1).stdout, r"^gone.json:1:1: error")
        self.assertIn("--trees", self.brainyard("check", "drafts", status=2).stderr)
        self.brainyard("check", status=1)

    def test_the_trees_folder_may_be_the_working_folder(self):
        self.brainyard("init", ".")
        self.write("trees/user.json", {"root": {"path": "trees/guard.json"}})
        report = json.loads(self.brainyard("check", "--json", "--strict", "--trees", ".").stdout)
        self.assertEqual(report["trees"], ["trees/guard", "trees/user"])
        self.brainyard("check", "--strict")

    def test_an_old_list_of_definitions_is_found_beside_the_folder(self):
        self.write("node-config.json", [{"name": "Walk", "type": "Action", "command": "send"}])
        self.write("trees/t.json", tree(node("Walk")))
        self.brainyard("check", "--strict")

    def test_chinese_names_keys_and_descriptions_work_from_utf16_files(self):
        self.write("scripts/狼.lua", HOWL)
        self.write(
            "trees/节点.b3-setting", [{"name": "追击", "type": "Action", "command": "send", "input": ["目标"]}]
        )
        self.write("trees/子树/叫.json", json.dumps(tree(node("嚎叫")), ensure_ascii=False).encode("utf-16"))
        self.write(
            "trees/怪物/狼.json",
            tree(
                {
                    "desc": "饿了就追",
                    **node(
                        "Sequence",
                        node("Check", value="饥饿.程度 > 5"),
                        {"path": "子树/叫.json"},
                        node("追击", input=["猎物"]),
                    ),
                }
            ),
        )
        self.brainyard("check", "--strict", "trees/怪物/狼.json")
        self.assertEqual(
            self.trace("怪物/狼", [{"set": [{"agent": 1, "vars": {"饥饿.程度": 9, "猎物": "羊"}}]}]),
            [
                [],
                [
                    {"agent": 1, "action": "嚎叫", "args": {"音量": 3}},
                    {"agent": 1, "action": "追击", "args": {"猎物": "羊"}},
                ],
            ],
        )


class NodesTest(DesignerTest):
    def test_the_shipped_reference_and_schema_are_current(self):
        for form, path in (("markdown", "docs/reference/nodes.md"), ("schema", "docs/tree.schema.json")):
            self.assertTrue(
                self.brainyard("nodes", "--built-in", "--format", form).stdout
                == (REPOSITORY / path).read_text(),
                f"run: brainyard nodes --built-in --format {form} --output {path}",
            )

    def test_the_projects_own_nodes_are_listed_even_while_a_tree_is_broken(self):
        self.write("scripts/t.lua", HOWL)
        self.write("trees/game.b3-setting", [{"name": "Walk", "type": "Action", "command": "await"}])
        self.write("trees/t.json", "{")
        nodes = {
            each["name"]: each for each in json.loads(self.brainyard("nodes", "--format", "json").stdout)
        }
        self.assertEqual(
            (nodes["嚎叫"]["lua"], nodes["嚎叫"]["args"][0]["default"], nodes["Walk"]["command"]),
            (True, 3, "await"),
        )
        self.assertIn("Sequence", nodes)
        self.assertNotIn("GameCommand", nodes)
        self.assertIn("### 嚎叫\n\nHowls.", self.brainyard("nodes").stdout)

    def test_a_broken_script_gives_no_partial_list(self):
        self.write("scripts/t.lua", "local = 1")
        done = self.brainyard("nodes", status=1)
        self.assertEqual(done.stdout, "")
        self.assertIn("t.lua:1:", done.stderr)

    def test_writing_the_editors_setting_keeps_what_the_team_added(self):
        walk = {"name": "Walk", "type": "Action", "command": "await", "group": ["Server"]}
        file = self.write(
            "node-config.b3-setting",
            [
                walk,
                {"name": "Old", "type": "Action"},
                {"name": "Wait", "type": "Action", "icon": "clock.svg", "args": []},
            ],
        )
        self.brainyard("nodes", "--format", "b3-setting", "--output", file)
        first = file.read_text()
        entries = {each["name"]: each for each in json.loads(first)}
        self.assertEqual(
            (entries["Walk"], entries["Old"]["type"], entries["Wait"]["icon"]), (walk, "Action", "clock.svg")
        )
        self.assertIn("time", [arg["name"] for arg in entries["Wait"]["args"]])
        self.brainyard("nodes", "--format", "b3-setting", "--output", file)
        self.assertEqual(file.read_text(), first)
        self.brainyard("check", "--strict")

    def test_a_setting_file_that_the_shell_has_just_emptied_is_no_error(self):
        self.write("node-config.b3-setting", "")
        for entry in json.loads(self.brainyard("nodes", "--format", "b3-setting").stdout):
            self.assertIn(entry["type"], ("Action", "Condition", "Decorator", "Composite"))
            for arg in entry["args"]:
                self.assertRegex(arg["type"], r"^(bool|int|float|string|expr|json)(\[\])?\??$")

    @unittest.skipUnless(jsonschema, "python3-jsonschema is not installed")
    def test_the_schema_takes_the_shipped_trees_and_refuses_wrong_arguments(self):
        schema = json.loads((REPOSITORY / "docs/tree.schema.json").read_text())
        jsonschema.Draft7Validator.check_schema(schema)
        validator = jsonschema.Draft7Validator(schema)
        for file in (REPOSITORY / "trees").rglob("*.json"):
            if file.suffixes == [".json"]:
                validator.validate(json.loads(file.read_text()))
        for good in (CLASSIC_PROJECT, {"type": "action", "task": "x"}, tree(node("Mine", x=1))):
            validator.validate(good)
        for bad in (
            tree(node("Not", node("Parallel", policy="most"))),
            {"root": {"id": 1}},
            {"type": "sequence", "children": [{}]},
        ):
            self.assertFalse(validator.is_valid(bad), bad)


class ConvertTest(DesignerTest):
    def test_a_converted_project_sends_the_same_commands(self):
        self.write("old/p.b3", CLASSIC_PROJECT)
        written = self.brainyard("convert", "old/p.b3", "--output", "trees").stdout.split()
        self.assertEqual(written, ["trees/p/主.json", "trees/p/_._walk.json", "trees/p.b3-setting"])
        changes = [{}, {"shared": {"Near": True}}]
        expected = [
            [{"agent": 1, "action": "Walk", "args": {"speed": 2}, "id": 1}],
            [],
            [{"agent": 1, "cancel": 1}],
        ]
        for folder in ("old", "trees"):
            self.assertEqual(
                self.trace("p/主", changes, "--trees", folder, "--unknown-leaves", "command"), expected
            )

    def test_nothing_is_overwritten_unless_forced(self):
        self.write("old/p.b3", CLASSIC_PROJECT)
        mine = self.write("trees/p.b3-setting", "[]")
        self.assertIn("--force", self.brainyard("convert", "old/p.b3", "--output", "trees", status=1).stderr)
        self.assertEqual(os.listdir(self.folder / "trees"), [mine.name])
        self.brainyard("convert", "old/p.b3", "--output", "trees", "--force")
        self.assertIn("Near", mine.read_text())

    def test_one_tree_goes_to_standard_output(self):
        (self.folder / "trees").rmdir()
        self.write(
            "t.json",
            {"type": "decorator_repeat", "times": 2, "children": [{"type": "action", "task": "hit"}]},
        )
        self.assertEqual(
            json.loads(self.brainyard("convert", "t.json").stdout)["root"],
            tree(node("Repeat", node("hit"), count=2))["root"],
        )

    def test_a_file_that_is_no_tree_is_an_error(self):
        self.write("t.json", {"hp": 1})
        self.assertIn(
            "t.json:1:1: error: there is no tree", self.brainyard("convert", "t.json", status=1).stderr
        )


class InitTest(DesignerTest):
    def test_the_starter_project_checks_and_passes_its_scenario(self):
        self.brainyard("init", "新 项目")
        self.folder /= "新 项目"
        self.assertIn("1 tree, 0 errors, 0 warnings", self.brainyard("check").stdout)
        self.brainyard("test")
        self.assertIn("---@meta", (self.folder / "types/brainyard.lua").read_text())
        for form, path in (("b3-setting", "node-config.b3-setting"), ("schema", "tree.schema.json")):
            self.assertTrue(
                self.brainyard("nodes", "--format", form).stdout == (self.folder / path).read_text(), path
            )

    def test_existing_files_are_left_alone(self):
        mine = self.write("game/README.md", "mine")
        self.assertIn("README.md already exists", self.brainyard("init", "game", status=1).stderr)
        self.assertEqual((os.listdir(mine.parent), mine.read_text()), (["README.md"], "mine"))
