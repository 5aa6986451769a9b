"""The editor's routes for the rest of a project: scripts, tables, the game file, scenarios and renaming."""
import concurrent.futures
import json
import unittest

from console_api import ConsoleApiTest
from harness import command, node, tree, wait_for

SIT = command("sit")
SPEAK = node("Command", action="say", bind={"name": "mobs[1].name"})


def howl(action):
    return f'brainyard.task("Howl", function(bb)\n  bb:emit("{action}")\n  return "success"\nend)\n'


def game_file(file):
    columns = {"id": "int", "name": "string"}
    return json.dumps({"tables": {"mobs": {"file": file, "key": "id", "columns": columns}}})


def expecting(action):
    return json.dumps({"steps": [{"expect": [action]}]}, indent=1)


class ProjectRoutes(ConsoleApiTest):
    def revision(self, kind, path):
        status, answer = self.server.http("GET", f"/api/file?kind={kind}&path={path}")
        return answer["revision"] if status == 200 else "new"

    def save(self, kind, path, text, status=200):
        return self.post("save", text, status, kind=kind, path=path, revision=self.revision(kind, path))

    def edit(self, kind, path, **what):
        return {"kind": kind, "path": path, "revision": self.revision(kind, path), **what}

    def change(self, *edits, status=200, **query):
        return self.post("change", json.dumps({"changes": edits}), status, **query)

    def on_disk(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}

    def assert_files_are_live(self):
        self.assertEqual(self.get("diff")["to"], self.server.status()["version"])


class Saving(ProjectRoutes):
    def test_a_projects_first_script_is_made_and_a_change_publishes_nobody_elses_files(self):
        self.start({"t": SIT})
        self.assertEqual(self.save("script", "howl.lua", howl("howl"))["outcome"], "live")
        self.save("tree", "t.json", json.dumps(tree(node("Howl"))))
        self.spawn("t", {1: {}})
        self.write("trees/t.json", tree(command("staged")))
        self.assertEqual(self.save("script", "howl.lua", howl("bark"))["left_out"], ["trees/t.json"])
        self.assertEqual(self.game.actions(), ["bark"])

    def test_a_script_with_an_error_or_that_breaks_a_tree_is_refused_with_the_place(self):
        self.write("scripts/howl.lua", howl("howl"))
        self.start({"t": node("Howl")})
        before = self.on_disk()
        problem = self.save("script", "howl.lua", howl('"'), 422)["problems"][0]
        self.assertEqual((problem["script"], problem["line"]), ("howl.lua", 2))
        [problem] = self.save("script", "howl.lua", "", 422)["problems"]
        self.assertEqual((problem["file"], problem["script"]), ("t.json", None))
        self.assertEqual(self.on_disk(), before)

    def test_a_script_may_not_drop_a_tree_that_agents_run(self):
        self.write("scripts/made.lua", 'brainyard.tree("made", {type = "Command", action = "sit"})')
        self.start({"t": SIT})
        self.spawn("made", {1: {}})
        self.assertIn('"made"', self.save("script", "made.lua", "", 422)["problems"][0]["message"])

    def test_a_table_joins_the_version_when_the_game_file_names_it_and_leaves_when_it_does_not(self):
        self.start({"t": SIT})
        saved = self.save("table", "mobs.csv", "id,name\n1,wolf\n")
        self.assertEqual((saved["outcome"], saved["problems"][0]["severity"]), ("saved", "note"))
        [listed] = self.get("files")["others"]
        self.assertEqual(listed, {"path": "mobs.csv", "kind": "table", "revision": None})
        self.assertEqual(self.save("game", "my.game.json", game_file("Mobs.csv"))["left_out"], [])
        self.assert_files_are_live()
        self.save("tree", "t.json", json.dumps(tree(SPEAK)))
        self.save("table", "mobs.csv", "id,name\n1,bear\n")
        self.assertEqual(self.spawn("t", {1: {}})["commands"][0]["args"], {"name": "bear"})
        [problem] = self.save("table", "mobs.csv", "name,id\nbear,one\n", 422)["problems"]
        self.assertEqual((problem["file"], problem["line"], problem["column"]), ("mobs.csv", 2, 2))
        self.save("tree", "t.json", json.dumps(tree(SIT)))
        self.save("game", "my.game.json", '{"rules": 1}')
        self.assert_files_are_live()
        self.assertIn("no game file", self.save("game", "my.game.json", "[]", 422)["problems"][0]["message"])

    def test_a_table_that_a_spreadsheet_saved_as_unicode_text_stays_so(self):
        text = "\ufeffid\tname\r\n1\t狼\r\n"
        file = self.write("trees/mobs.txt", text.encode("utf-16le"))
        self.write("trees/my.game.json", game_file("mobs.txt"))
        self.start({"t": SPEAK})
        read = self.get("file", kind="table", path="mobs.txt")["text"]
        self.save("table", "mobs.txt", read.replace("狼", "熊"))
        self.assertEqual(file.read_bytes(), text.replace("狼", "熊").encode("utf-16le"))
        self.assert_files_are_live()

    def test_a_scenario_is_checked_and_saving_it_changes_no_version(self):
        self.start({"t": SIT})
        self.write("trees/t.json", tree(command("staged")))
        [problem] = self.save("scenario", "t.test.json", '{"stpes": []}', 422)["problems"]
        self.assertIn("stpes", problem["message"])
        self.assertEqual(self.save("scenario", "t.test.json", expecting("sit"))["outcome"], "saved")
        self.assertEqual(len(self.get("history")["changes"]), 1)

    def test_no_kind_of_file_is_reached_outside_its_folder_or_under_another_kind(self):
        self.write("scripts/own.lua", "")
        self.write("trees/notes.txt", "mine")
        self.start({"t": SIT})
        names = {"script": "x.lua", "table": "x.csv", "game": "x.game.json", "scenario": "x.test.json"}
        for kind, name in names.items():
            folder = self.folder / ("scripts" if kind == "script" else "trees")
            (folder / name).symlink_to(self.write(f"outside/{name}", "{}"))
        for folder in ("trees", "scripts"):
            (self.folder / folder / "out").symlink_to("../outside")
        (self.folder / "trees/notes.csv").symlink_to("notes.txt")
        before = self.on_disk()
        cases = [("table", "notes.txt", 403), ("table", "notes.csv", 403), ("lua", "own.lua", 400)]
        for kind, name in names.items():
            cases += [(kind, f"../outside/{name}", 400), (kind, str(self.folder / "outside" / name), 400)]
            cases += [(kind, "t.json", 400), (kind, name, 403), (kind, f"out/new/{name}", 403)]
        for kind, path, status in cases:
            with self.subTest(kind=kind, path=path):
                self.get("file", status=status, kind=kind, path=path)
                self.post("save", "{}", status, kind=kind, path=path, revision="new")
                self.change({"kind": kind, "path": path, "revision": "new", "remove": True}, status=status)
                draft = {"kind": kind, "path": path, "text": "{}"}
                self.post("test", json.dumps({"changes": [draft]}), status)
        for target, status in (("../outside/y.lua", 400), ("own.sh", 400), ("out/y.lua", 403)):
            self.change(self.edit("script", "own.lua", to=target), status=status)
        self.assertEqual([one["path"] for one in self.get("files")["others"]], ["own.lua"])
        self.assertEqual(self.on_disk(), before)


class RenamingAndRemoving(ProjectRoutes):
    def test_a_fragment_moves_in_one_version_with_the_tree_that_calls_it(self):
        self.start({"part": SIT, "t": node("Subtree", path="part.json")})
        (self.folder / "trees/part.json").chmod(0o640)
        self.spawn("t", {1: {}})
        before = self.on_disk()
        moved = self.edit("tree", "part.json", to="lib/rest.json")
        self.assertEqual(self.change(moved, status=422)["problems"][0]["file"], "t.json")
        caller = self.edit("tree", "t.json", text=json.dumps(tree(node("Subtree", path="lib/rest.json"))))
        self.assertTrue(self.change(moved, caller, check="true")["ok"])
        self.assertEqual(self.on_disk(), before)
        self.assertEqual(self.change(moved, caller)["outcome"], "live")
        self.assertEqual([one["path"] for one in self.get("files")["files"]], ["lib/rest.json", "t.json"])
        self.assertEqual((self.folder / "trees/lib/rest.json").stat().st_mode & 0o777, 0o640)
        self.assertEqual((self.game.actions(), len(self.get("history")["changes"])), (["sit"], 2))
        self.assert_files_are_live()

    def test_nothing_is_overwritten_and_nothing_in_use_or_unseen_goes(self):
        self.start({"a": SIT, "b": SIT, "used": SIT, "locked": SIT})
        (self.folder / "trees/locked.json").chmod(0o444)
        (self.folder / "trees/link.json").symlink_to("a.json")
        self.spawn("used", {1: {}})
        unseen = self.edit("tree", "b.json", remove=True)
        self.write("trees/b.json", tree(command("theirs")))
        before = self.on_disk()
        remove_a = self.edit("tree", "a.json", remove=True)
        for status, *edits in (
            (409, self.edit("tree", "a.json", to="b.json")),
            (409, remove_a, unseen),
            (422, self.edit("tree", "used.json", remove=True)),
            (422, self.edit("tree", "used.json", to="c.json")),
            (403, remove_a, self.edit("tree", "locked.json", remove=True)),
            (403, self.edit("tree", "link.json", remove=True)),
            (404, self.edit("tree", "none.json", remove=True)),
            (400, self.edit("tree", "a.json", to="c.json"), self.edit("tree", "b.json", to="c.json")),
            (400, self.edit("tree", "a.json")),
            (400, self.edit("tree", "a.json", to="c.json", remove=True)),
            (400, {"path": "a.json", "remove": True}),
            (400,),
        ):
            with self.subTest(edits=edits):
                self.change(*edits, status=status)
        self.post("change", "{", 400)
        self.assertEqual(self.on_disk(), before)

    def test_a_removed_file_can_be_restored_from_the_version_before(self):
        self.start({"a": SIT, "b": SIT})
        before, version = self.on_disk(), self.server.status()["version"]
        self.change(self.edit("tree", "b.json", remove=True))
        self.assertEqual([one["name"] for one in self.get("trees")["trees"]], ["a"])
        self.post("restore", version=version)
        self.assertEqual(self.on_disk(), before)


class Scenarios(ProjectRoutes):
    def run_scenarios(self, *drafts, status=200, **query):
        changes = [{"kind": kind, "path": path, "text": text} for kind, path, text in drafts]
        return self.post("test", json.dumps({"changes": changes}), status, **query)

    def test_they_run_with_drafts_fail_as_on_the_command_line_and_change_nothing(self):
        self.write("scripts/howl.lua", howl("howl"))
        self.write("trees/t.test.json", expecting("howl"))
        self.write("trees/u.test.json", expecting("sit"))
        self.start({"t": node("Howl"), "u": SIT})
        before, version = self.on_disk(), self.server.status()["version"]
        self.assertEqual(self.post("test")["passed"], 2)
        tested = self.run_scenarios(("script", "howl.lua", howl("bark")), path="t.test.json", only=0)
        self.assertEqual((tested["passed"], tested["failed"]), (0, 1))
        self.assertIn("agent 1: bark", "\n".join(tested["trace"]))
        refusal = self.run_scenarios(("script", "howl.lua", "not lua"), status=422)
        self.assertEqual(refusal["problems"][0]["script"], "howl.lua")
        self.run_scenarios(path="none.test.json", status=404)
        self.assertEqual((self.on_disk(), self.server.status()["version"]), (before, version))

        self.write("scripts/howl.lua", howl("bark"))
        printed = self.brainyard("test", status=1).stdout
        for failure in tested["results"][0]["failures"]:
            self.assertIn("{file}:{line}:{column}: error: {message}".format(**failure), printed)

    def test_an_endless_run_is_stopped_keeps_others_out_and_holds_up_no_world(self):
        endless = json.dumps({"seeds": 10000, "steps": [{"ticks": 100000}] * 100})
        self.write("trees/t.test.json", endless)
        self.write("trees/u.test.json", expecting("sit"))
        self.start({"t": SIT, "u": SIT})
        tested = self.run_scenarios(seconds=0.2, path="t.test.json", only=0)
        self.assertEqual([one["outcome"] for one in tested["results"]], ["stopped"])
        self.assertLessEqual(len(tested["trace"]), 1000)
        self.run_scenarios(seconds=61, status=400)

        def run_for_long():
            while self.server.http("POST", "/api/test?seconds=60")[0] == 429:
                pass

        with concurrent.futures.ThreadPoolExecutor(1) as pool:
            pool.submit(run_for_long)
            wait_for(lambda: self.server.http("POST", "/api/test?path=u.test.json")[0] == 429)
            self.assertEqual(self.spawn("t", {1: {}})["commands"][0]["action"], "sit")
            self.assertEqual(self.save("tree", "u.json", json.dumps(tree(command("nap"))))["outcome"], "live")
            self.assertEqual(self.server.stop(), 0)

    def test_running_and_changing_need_write_rights(self):
        self.start({"t": SIT}, "--admin-read-token-file", self.write("readers", "eye"))
        for route in ("test", "change"):
            self.call("POST", route, 403, None, {"Authorization": "Bearer eye"})


if __name__ == "__main__":
    unittest.main()
