"""Who changed the version and why, what changed, restoring files, and what a save publishes."""
import json
import shutil

from console_api import ConsoleApiTest
from harness import REPOSITORY, command, node, tree, wait_for

WATCH = ["--reload", "watch", "--reload-quiet", 0.01, "--reload-poll", 0.02]


class HistoryTest(ConsoleApiTest):
    def ctl(self, *words, **options):
        return self.brainyard("ctl", *words, "--admin", self.server.admin_address, **options).stdout

    def edit(self, name, action):
        self.write(f"trees/{name}.json", tree(command(action)))

    def push(self, name, action, **query):
        self.edit(name, action)
        return self.post("reload", **query)

    def save(self, name, action, status=200, **query):
        path = f"{name}.json"
        revision = self.get("file", path=path)["revision"]
        return self.post(
            "save", json.dumps(tree(command(action))), status, path=path, revision=revision, **query
        )

    def changes(self, *fields):
        return [
            tuple(change[field] for field in fields) for change in reversed(self.get("history")["changes"])
        ]


class Saving(HistoryTest):
    def begin(self, *flags):
        self.start({"a": command("sit"), "b": command("stand")}, *flags)
        self.spawn("a", {1: {}})
        self.spawn("b", {2: {}})

    def test_a_rolled_back_tree_stays_out_when_other_files_are_saved_even_after_a_restart(self):
        flags = [*WATCH, "--state", "state"]
        self.begin(*flags)
        self.push("a", "bad")
        self.post("rollback")
        for action in ("walk", "run"):
            saved = self.save("b", action)
            self.assertEqual([saved["outcome"], saved["left_out"]], ["live", ["trees/a.json"]])
            self.assertEqual(self.post("reload", status=422)["version"], saved["version"])
            self.assertEqual(self.game.actions(), ["sit", action])
        self.assertEqual(self.server.stop(), 0)
        self.server = self.serve(*flags)
        self.assertEqual(self.server.status()["version"], saved["version"])
        self.assertEqual(self.save("a", "mended")["left_out"], [])
        status = self.server.status()
        self.assertEqual([status["files_held"], status["files_version"]], [False, status["version"]])

    def test_staged_files_go_live_only_if_asked_for_as_they_were_seen(self):
        self.begin()
        self.edit("a", "staged")
        self.assertEqual(self.save("b", "walk")["left_out"], ["trees/a.json"])
        self.assertEqual(self.game.actions(), ["sit", "walk"])
        seen = self.get("diff")["to"]
        self.edit("a", "unseen")
        self.assertIn("changed since you saw them", self.save("b", "run", 409, files=seen)["error"])
        self.assertIn("walk", self.get("file", path="b.json")["text"])
        self.assertEqual(self.save("b", "run", files=self.get("diff")["to"])["left_out"], [])
        self.assertEqual(self.game.actions(), ["unseen", "run"])

    def test_staged_files_still_go_live_with_the_next_reload(self):
        self.begin()
        self.edit("a", "staged")
        self.save("b", "walk")
        self.post("reload")
        self.assertEqual(self.game.actions(), ["staged", "walk"])


class RollingBack(HistoryTest):
    def test_two_people_who_name_the_same_versions_go_back_once(self):
        self.start({"a": command("sit")})
        good, bad = self.push("a", "good")["version"], self.push("a", "bad")["version"]
        self.assertEqual(self.post("rollback", **{"from": bad, "to": good})["outcome"], "rolled_back")
        mended = self.push("a", "mended")["version"]
        late = self.post("rollback", status=422, **{"from": bad, "to": good})
        self.assertEqual(late["version"], mended)
        self.assertIn("nothing was rolled back", late["errors"][0])

    def test_a_rolled_back_canary_stays_in_the_list_and_can_be_loaded_again(self):
        self.start({"a": command("sit")})
        canary = self.push("a", "new", canary="w")["canary"]
        self.post("rollback")
        listed = [(one["state"], one["version"] == canary) for one in self.get("versions")["versions"]]
        self.assertEqual(listed, [("live", False), ("rolled_back", True)])
        self.assertEqual(self.post("reload", force="true", canary="w")["canary"], canary)
        self.assertEqual([one["state"] for one in self.get("versions")["versions"]], ["canary", "live"])

    def test_a_canary_pattern_that_matches_no_world_is_warned_of(self):
        self.start({"a": command("sit")})
        self.edit("a", "new")
        told = self.ctl("reload", "--canary", "w*", "--canary", "froest")
        self.assertEqual(told.count("no world here matches"), 1)
        self.assertIn("'froest'", told)

    def test_a_version_keeps_the_time_at_which_it_first_went_live(self):
        shutil.copytree(REPOSITORY / "tests/fixtures/state-1", self.folder / "state")
        stored = json.loads((self.folder / "state/versions.json").read_text())["versions"][-1]
        self.edit("t", "new")
        self.server = self.serve("--state", "state")
        self.post("rollback", to=stored["version"])
        live = self.get("versions")["versions"][0]
        self.assertEqual(live["first_live"], stored["live_since"])
        self.assertGreater(live["live_since"], stored["live_since"])

    def test_files_are_restored_from_a_version_unless_they_changed_unseen_or_are_links(self):
        self.write("scripts/lib/m.lua", "return {}\n")
        self.start({"a": command("sit")})
        first = self.server.status()["version"]
        (self.folder / "scripts/lib/m.lua").unlink()
        self.write("trees/a.test.json", "{}")
        self.edit("added", "x")
        self.push("a", "bad")
        self.post("restore", status=409, version=first, files=first)
        outside = self.write("outside.json", tree(command("x")))
        (self.folder / "trees/link.json").symlink_to(outside)
        self.assertIn("trees/link.json is a link", self.ctl("restore", first, status=1))
        self.assertIn("bad", self.get("file", path="a.json")["text"])
        (self.folder / "trees/link.json").unlink()
        self.assertEqual(self.ctl("restore", first[:6]), f"live: version {first} is live\n")
        self.assertEqual(sorted(path.name for path in self.folder.glob("trees/*")), ["a.json", "a.test.json"])
        self.assertEqual(self.get("diff")["to"], first)


class History(HistoryTest):
    def test_each_change_is_kept_with_who_and_why_across_a_restart(self):
        self.write("tokens", "# name: Ann\nsecret\n")
        flags = ["--state", "state", "--reload", "manual"]
        self.edit("a", "sit")
        self.server = self.serve(*flags, "--admin-token-file", "tokens")
        self.edit("a", "new")
        ann = ["--admin-token-file", "tokens"]
        self.ctl("reload", *ann, "--canary", "w", "--commit", "3f9c2a7")
        self.ctl("promote", *ann)
        self.ctl("rollback", *ann, "--note", "狼 stood\nstill")
        self.assertEqual(self.server.stop(), 0)
        self.server = self.serve(*flags)
        self.assertEqual(
            self.changes("action", "via", "user", "commit", "note"),
            [
                ("push", "start", None, None, None),
                ("canary", "admin", "Ann", "3f9c2a7", None),
                ("promote", "admin", "Ann", None, None),
                ("rollback", "admin", "Ann", None, "狼 stood\nstill"),
            ],
        )
        self.assertRegex(self.ctl("history").splitlines()[1], r"Z  rollback .* Ann +- +狼 stood\\nstill$")
        self.post("reload", status=400, note="x" * 1001)

    def test_a_commit_is_kept_when_the_watcher_was_first(self):
        self.start({"a": command("sit")}, *WATCH)
        self.edit("a", "new")
        wait_for(lambda: len(self.changes()) == 2)
        self.post("reload", commit="3f9c2a7")
        self.assertEqual(
            self.changes("action", "via", "commit")[1:],
            [("push", "files", None), ("note", "admin", "3f9c2a7")],
        )

    def test_a_rollback_by_the_server_says_why(self):
        self.start({"a": command("sit")}, "--rollback-faults", 1)
        self.spawn("a", {1: {"name": "x"}})
        self.write("trees/a.json", tree(node("Check", value="name + 1 > 0")))
        self.post("reload")
        wait_for(lambda: self.game.tick() and len(self.changes()) == 3)
        action, via, note = self.changes("action", "via", "note")[-1]
        self.assertEqual([action, via, self.server.status()["files_held"]], ["rollback", "trial", True])
        self.assertIn("faults for each agent run", note)

    def test_a_diff_names_the_nodes_and_lines_that_changed(self):
        def wait(number, time=1):
            return {"id": number, "name": "Wait", "args": {"time": time}}

        def sequence(number, *children):
            return {"id": number, "name": "Sequence", "children": list(children)}

        self.write("trees/a.json", {"root": sequence(1, wait(2), wait(3), sequence(4, wait(5), wait(6)))})
        self.write("scripts/lib/m.lua", "local a = 1\nreturn a\n")
        self.start({})
        self.write("trees/a.json", {"root": sequence(1, wait(3, 9), wait(2), wait(5), sequence(4, wait(7)))})
        self.write("scripts/lib/m.lua", "local a = 2\r\nreturn a\r\n")
        trees, script = self.get("diff")["files"]
        self.assertEqual(
            trees["nodes"],
            [
                "node 1 (Sequence): its children are in another order",
                "node 3 (Wait): args.time is 9, and was 1",
                "node 5 (Wait): moved under node 1",
                "node 7 (Wait): added under node 4",
                "node 6 (Wait): removed",
            ],
        )
        self.assertEqual(script["lines"], ["@@ -1,2 +1,2 @@", "-local a = 1", "+local a = 2", " return a"])
        self.assertIn("changed scripts/lib/m.lua\n  @@", self.ctl("diff", "live"))
        self.assertIn("0 of the versions", self.get("diff", status=400, to="zz")["error"])


class LineEnds(HistoryTest):
    def test_a_crlf_checkout_has_the_same_hash(self):
        self.write("scripts/lib/m.lua", "return {\n}\n")
        self.start({"a": command("sit")})
        version = self.server.status()["version"]
        for path in ("trees/a.json", "scripts/lib/m.lua"):
            self.write(path, (self.folder / path).read_bytes().replace(b"\n", b"\r\n"))
        self.assertIn("unchanged", self.ctl("reload", "--expect", version))
        self.assertIn(version, self.brainyard("check").stdout)
        self.assertEqual(
            self.get("files")["files"][0]["revision"], self.get("file", path="a.json")["revision"]
        )

    def test_crlf_versions_of_an_older_server_keep_their_hashes_and_stay_rolled_back(self):
        shutil.copytree(REPOSITORY / "tests/fixtures/state-crlf-1", self.folder / "state")
        bad, good = json.loads((self.folder / "state/versions.json").read_text())["versions"]
        self.write("trees/a.json", '{"root":\r\n{"id":1,"name":"Command","args":{"action":"bad"}}}')
        self.server = self.serve("--state", "state")
        self.assertEqual(self.server.status()["version"], good["version"])
        self.assertEqual(self.post("rollback", to=bad["version"])["version"], bad["version"])
