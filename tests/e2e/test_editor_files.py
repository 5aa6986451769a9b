"""Files that survive behavior3editor 1.9.1 and vscode-behavior3 2.6.0, by rules found by running both."""
import json
import re
import shutil

from harness import REPOSITORY, ProjectTest, command, node, tree

KEPT_IN_A_TREE = "name desc prefix export group custom root".split()
KEPT_IN_A_NODE = "id name desc path debug disabled input output args children".split()
TYPES = {"int": int, "float": (int, float), "string": str, "expr": str, "bool": bool, "json": object}
DOUBLE = node("Calculate", value="x * 2", output=["y"])
CALLER = node(
    "Sequence",
    node("Let", value=4, output=["hp"]),
    node("Subtree", path="double.json", input=["hp"], output=["more"]),
    command("got", input=["more"]),
)
CLASSIC = {
    "custom_nodes": [{"name": "Near", "category": "condition"}],
    "trees": [
        {
            "id": "1",
            "title": "main",
            "root": "a",
            "nodes": {
                "a": {"name": "Priority", "children": ["b", "c"]},
                "b": {"name": "Near"},
                "c": {"name": "2"},
            },
        },
        {"id": "2", "title": "rest", "root": "a", "nodes": {"a": {"name": "Runner"}}},
    ],
}


def nodes_of(one):
    yield one
    for child in one.get("children", ()):
        yield from nodes_of(child)


class EditorFiles(ProjectTest):
    def tree_files(self):
        found = (self.folder / "trees").rglob("*.json")
        return [path for path in found if not re.search(r"\.(test|game|model)\.json$", path.name)]

    def assert_the_editors_build(self):
        setting = json.loads((self.folder / "node-config.b3-setting").read_text())
        definitions = {one["name"]: one for one in setting}
        self.assertEqual(list((self.folder / "trees").rglob("*.b3-setting")), [])
        for path in self.tree_files():
            with self.subTest(path=path.name):
                document = json.loads(path.read_text())
                self.assertTrue(document["name"])
                for one in nodes_of(document["root"]):
                    self.assert_node_fits(one, definitions[one["name"]])

    def assert_node_fits(self, one, definition):
        self.assertLessEqual({"id", "name"}, set(one))
        self.assertLessEqual(set(one) - {"uuid"}, set(KEPT_IN_A_NODE))
        enabled = [child for child in one.get("children", ()) if not child.get("disabled")]
        self.assertTrue("path" in one or definition["children"] in (-1, len(enabled)), one["name"])
        self.assertTrue("path" not in one or (self.folder / one["path"]).is_file(), one)
        for name in one.get("input", []) + one.get("output", []):
            self.assertRegex(name, r"^([A-Za-z_$][A-Za-z0-9_$]*)?$")
        for slots in "input", "output":
            self.assertTrue(definition[slots] or not one.get(slots), f"a build drops the {slots} of {one}")
        types = {arg["name"]: arg["type"] for arg in definition["args"]}
        for name, value in one.get("args", {}).items():
            for item in value if "[]" in types[name] else [value]:
                self.assertIsInstance(item, TYPES[types[name].rstrip("[]?")], name)

    def got(self):
        tick = {"op": "tick", "world": "w", "tick": 1, "time": 1, "spawn": [{"agent": 1, "tree": "caller"}]}
        return self.replies([{"op": "open", "world": "w"}, tick])[1]["commands"][0].get("args")

    def init(self):
        self.brainyard("init", "project")
        self.folder /= "project"

    def test_the_examples_build_and_pass_their_scenarios_once_saved(self):
        top = self.folder
        for example in REPOSITORY, *(REPOSITORY / "examples").glob("*/"):
            with self.subTest(example=example.name):
                self.folder = top / example.name
                self.assert_survives_the_editors(example)

    def assert_survives_the_editors(self, example):
        for name in "trees", "scripts":
            if (example / name).is_dir():
                shutil.copytree(example / name, self.folder / name)
        self.brainyard("nodes", "--format", "b3-setting", "--output", "node-config.b3-setting")
        self.assert_the_editors_build()
        for path in self.tree_files():
            document = json.loads(path.read_text())
            path.write_text(json.dumps({name: document[name] for name in KEPT_IN_A_TREE if name in document}))
        self.brainyard("check", "--strict")
        self.brainyard("test")

    def test_a_project_converted_into_a_starter_project_builds(self):
        self.init()
        self.write("old/p.b3", CLASSIC)
        for output in "trees", "trees/ported/":
            self.brainyard("convert", "old/p.b3", "--output", output)
        self.assert_the_editors_build()
        reference = json.loads((self.folder / "trees/ported/p/main.json").read_text())["root"]["children"][1]
        self.assertEqual(reference["path"], "trees/ported/p/rest.json")
        (self.folder / "trees/my.game.json").unlink()
        self.brainyard("check", "--unknown-leaves", "command")

    def test_the_manuals_subtree_opens_and_runs(self):
        page = (REPOSITORY / "docs/reference/dialects.md").read_text()
        self.write("trees/double.json", re.search(r"// double.json\n(.*?)\n\n", page, re.S)[1])
        self.write("trees/caller.json", {"name": "caller", **tree(CALLER)})
        self.brainyard("nodes", "--format", "b3-setting", "--output", "node-config.b3-setting")
        self.assert_the_editors_build()
        self.assertEqual(self.got(), {"more": 8})

    def test_parameters_at_the_top_come_first_and_convert_moves_them(self):
        self.write("trees/caller.json", {"name": "caller", **tree(CALLER)})
        old = {"input": ["x"], "output": ["y"], "custom": {"input": ["other"], "owner": "Li"}, "root": DOUBLE}
        path = self.write("trees/double.json", old)
        self.assertEqual(self.got(), {"more": 8})
        self.assertNotIn("note", self.brainyard("check", "--strict").stdout)
        self.write("brains.b3-workspace", {})
        self.assertRegex(self.brainyard("check", "--strict").stdout, 'double.json:.* note: .*into "custom"')

        self.brainyard("convert", "trees/double.json", "--output", "trees", "--force")
        custom = json.loads(path.read_text())["custom"]
        self.assertEqual(custom, {"input": ["x"], "output": ["y"], "owner": "Li"})
        self.assertNotIn("note", self.brainyard("check", "--strict").stdout)
        self.brainyard("nodes", "--format", "b3-setting", "--output", "node-config.b3-setting")
        self.assert_the_editors_build()
        self.assertEqual(self.got(), {"more": 8})

    def test_a_teams_own_data_in_custom_is_left_alone(self):
        for at, custom in enumerate([{"input": "gamepad", "output": [{"a": 1}]}, "text", [1]]):
            self.write(f"trees/t{at}.json", {"custom": custom, **tree(command("a"))})
        self.brainyard("check", "--strict")

    def test_a_dollar_in_a_slot_is_a_dot_only_under_rules_2(self):
        sets = node("Let", value=1, output=["group$focus"])
        self.write("trees/caller.json", tree(node("Sequence", sets, command("got", input=["group$focus"]))))
        self.assertEqual(self.got(), {"group$focus": 1})
        self.write("trees/a.game.json", {"rules": 2})
        self.assertEqual(self.got(), {"group.focus": 1})

    def test_a_setting_that_hides_the_built_in_nodes_gets_a_note(self):
        self.init()
        self.assertNotIn("note", self.brainyard("check").stdout)
        self.write("trees/game.b3-setting", [{"name": "Sit", "type": "Action", "command": "send"}])
        self.assertRegex(self.brainyard("check", "--strict").stdout, "game.b3-setting:.* note: .*VS Code")
