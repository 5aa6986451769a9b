"""The routes behind the console's editor, and who may use them."""
import concurrent.futures
import json
import os
import unittest
import urllib.request

from console_api import ConsoleApiTest
from harness import command, node, tree, wait_for

SIT, STAND = command("sit"), command("stand")


def text_of(root):
    return json.dumps(tree(root), indent=1, ensure_ascii=False)


class EditorTest(ConsoleApiTest):
    def save(self, path, text, status=200):
        return self.post("save", text, status, path=path, revision=self.get("file", path=path)["revision"])

    def on_disk(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}


class Editing(EditorTest):
    def test_a_save_goes_live_keeps_the_mode_and_can_be_rolled_back(self):
        self.start({"t": SIT})
        file = self.folder / "trees/t.json"
        file.chmod(0o640)
        self.spawn("t", {1: {}})
        saved = self.save("t.json", text_of(STAND))
        self.assertEqual((saved["outcome"], saved["version"]), ("live", self.server.status()["version"]))
        self.assertEqual(saved["revision"], self.get("file", path="t.json")["revision"])
        self.assertEqual((file.read_text(), file.stat().st_mode & 0o777), (text_of(STAND), 0o640))
        self.assertEqual((self.game.actions(), os.listdir(file.parent)), (["stand"], ["t.json"]))
        self.post("rollback")
        self.assertEqual(self.game.actions(), ["sit"])

    def test_a_file_whose_extension_is_in_capitals_is_edited_like_any_other(self):
        self.write("trees/wolf.JSON", text_of(SIT))
        self.start({})
        self.spawn("wolf", {1: {}})
        self.assertEqual(self.save("wolf.JSON", text_of(STAND))["outcome"], "live")
        self.assertEqual(self.game.actions(), ["stand"])

    def test_files_keep_their_encoding_and_unchanged_ones_are_not_written(self):
        text = '{\r\n // 狼 😀\r\n "type": "action", "task": "Wait", "args": {"time": 1}, "own": 1.50,\r\n}'
        ways = [(encoding, mark) for encoding in ("utf-8", "utf-16le", "utf-16be") for mark in ("", "\ufeff")]
        for index, (encoding, mark) in enumerate(ways):
            self.write(f"trees/{index}.json", (mark + text).encode(encoding))
        self.start({})
        for index, (encoding, mark) in enumerate(ways):
            path = f"{index}.json"
            file = self.folder / "trees" / path
            read = self.get("file", path=path)
            self.assertEqual(
                (read["text"], read["encoding"], read["bom"], read["dialect"]),
                (text, encoding, bool(mark), "task"),
            )
            with urllib.request.urlopen(
                f"http://{self.server.admin_address}/api/file?raw&path={path}"
            ) as raw:
                self.assertEqual(raw.read(), file.read_bytes())
            inode = file.stat().st_ino
            self.assertEqual((self.save(path, text)["outcome"], file.stat().st_ino), ("unchanged", inode))
            self.save(path, text.replace("狼", "羊"))
            self.assertEqual(file.read_bytes(), (mark + text.replace("狼", "羊")).encode(encoding))

    def test_a_file_in_an_unknown_encoding_is_left_alone(self):
        self.start({"t": SIT})
        self.write("trees/old.json", text_of(command("坐下")).encode("gbk"))
        before = self.on_disk()
        self.assertIn("save the file as UTF-8", self.get("file", path="old.json", status=422)["error"])
        self.post(
            "save", text_of(SIT), 422, path="old.json", revision=self.get("files")["files"][0]["revision"]
        )
        self.post("save", text_of(SIT).encode("utf-16le"), 400, path="new.json", revision="new")
        self.assertEqual(self.on_disk(), before)

    def test_a_newer_change_is_never_overwritten(self):
        self.start({"t": SIT})
        revision = self.get("file", path="t.json")["revision"]
        file = self.write("trees/t.json", text_of(command("theirs")))
        refusal = self.post("save", text_of(STAND), 409, path="t.json", revision=revision)
        self.assertEqual((refusal["text"], file.read_text()), (text_of(command("theirs")),) * 2)
        self.post("save", text_of(STAND), 409, path="t.json", revision="new")

        def race(index):
            path = f"/api/save?path=t.json&revision={refusal['revision']}"
            return self.server.http("POST", path, body=text_of(command(f"racer{index}")))[0]

        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            results = list(pool.map(race, range(4)))
        self.assertEqual(sorted(results), [200, 409, 409, 409])
        self.assertIn(f"racer{results.index(200)}", file.read_text())
        file.unlink()
        self.assertIsNone(
            self.post("save", text_of(STAND), 409, path="t.json", revision=revision)["revision"]
        )

    def test_a_draft_that_would_not_load_is_reported_and_refused(self):
        self.write("trees/part.json", tree(SIT))
        self.start({"t": node("Sequence", {"path": "part.json"})})
        before = self.on_disk()
        draft = text_of(node("Sequence", node("Chek", value="x")))
        checked = self.post("check", draft, path="part.json")
        [problem] = checked["problems"]
        self.assertEqual(
            (
                checked["ok"],
                problem["file"],
                problem["line"],
                problem["column"],
                problem["id"],
                problem["name"],
            ),
            (False, "part.json", 7, 4, "2", "Chek"),
        )
        self.assertEqual(self.save("part.json", draft, 422)["problems"], [problem])
        for bad in ("", "{", '{"no": "tree"}', text_of(node("Sequence", {"path": "t.json"}))):
            self.assertEqual(self.save("part.json", bad, 422)["problems"][0]["severity"], "error")
        self.assertEqual(self.post("check", text_of(STAND), path="part.json"), {"ok": True, "problems": []})
        self.assertEqual(self.on_disk(), before)

    def test_a_draft_may_break_no_other_tree_and_drop_none_in_use(self):
        def project(*titles):
            nodes = {"a": {"name": "Succeeder"}}
            return json.dumps(
                {"trees": [{"id": one, "title": one, "root": "a", "nodes": nodes} for one in titles]}
            )

        self.write("trees/old.b3", project("used", "called"))
        self.start({"t": node("Subtree", path="old/called")})
        self.spawn("old/used", {1: {}})
        self.assertEqual(self.save("old.b3", project("used", "other"), 422)["problems"][0]["file"], "t.json")
        self.assertIn(
            "old/used", self.save("old.b3", project("other", "called"), 422)["problems"][0]["message"]
        )
        converted = self.post("convert", project("used", "called"), path="old.b3", tree="called")
        self.assertIn("name", json.loads(converted["text"])["root"])

    def test_two_broken_files_can_be_mended_one_by_one(self):
        self.start({"a": SIT, "b": SIT})
        self.write("trees/a.json", "{")
        self.write("trees/b.json", tree(node("Nonsense")))
        self.assertEqual(self.save("a.json", text_of(STAND))["outcome"], "live")
        self.assertEqual(self.save("b.json", text_of(STAND))["outcome"], "live")

    def test_a_large_new_file_can_be_made_in_a_new_folder(self):
        self.start({"t": SIT})
        text = json.dumps({**tree(STAND), "desc": "<b>长</b>" * 9000, "input": ["foe"]}, ensure_ascii=False)
        self.assertEqual(self.post("save", text, path="怪物/new one.json", revision="new")["outcome"], "live")
        self.assertEqual(self.spawn("怪物/new one", {1: {}})["commands"][0]["action"], "stand")
        listed = self.get("files")["files"][1]
        self.assertEqual(
            (listed["trees"], listed["input"], listed["desc"]), (["怪物/new one"], ["foe"], "<b>长</b>" * 9000)
        )

    def test_a_fragment_is_listed_with_the_path_that_its_workspace_wants(self):
        self.write("brains.b3-workspace", "{}")
        self.write("trees/boss/own.b3-workspace", "{}")
        self.start({"boss/parts/rage": SIT, "parts/flee": SIT})
        paths = [one["subtree_path"] for one in self.get("files")["files"]]
        self.assertEqual(paths, ["parts/rage.json", "trees/parts/flee.json"])
        for user, path in zip(("boss/new.json", "new.json"), paths):
            self.assertTrue(self.post("check", text_of(node("Sequence", {"path": path})), path=user)["ok"])

    def test_the_list_follows_the_files(self):
        self.start({"t": SIT})
        self.assertEqual(self.get("files")["files"][0]["desc"], "")
        self.write("trees/t.json", {**tree(SIT), "desc": "Sits"})
        self.assertEqual(self.get("files")["files"][0]["desc"], "Sits")

    def test_the_palette_has_a_ported_projects_own_leaves(self):
        self.write(
            "trees/game.b3-setting",
            [{"name": "Bite", "type": "Action", "args": [{"name": "power", "type": "int"}]}],
        )
        self.start({"t": SIT}, "--unknown-leaves", "command")
        [bite] = [one for one in self.get("nodes")["nodes"] if one["name"] == "Bite"]
        self.assertEqual([(arg["name"], arg["type"]) for arg in bite["args"]], [("power", "int")])

    def test_the_palette_has_lua_nodes_even_while_a_script_is_broken(self):
        self.write("scripts/howl.lua", 'brainyard.task("Howl", function() return "success" end)')
        self.start({"t": SIT})
        listed = json.loads(self.brainyard("nodes", "--format", "json").stdout)
        self.assertIn("Howl", [one["name"] for one in listed if one.get("lua")])
        self.assertEqual(self.get("nodes")["nodes"], listed)
        self.write("scripts/howl.lua", "not lua")
        self.assertEqual(self.get("nodes")["nodes"], listed)


class Refusing(EditorTest):
    def test_paths_outside_the_trees_folder_and_files_that_are_no_trees(self):
        self.start({"t": SIT, "locked": SIT})
        trees = self.folder / "trees"
        outside = self.write("outside/secret.json", tree(SIT))
        self.write("trees-old/secret.json", tree(SIT))
        self.write("trees/settings.json", {"password": "x"})
        self.write("trees/notes.txt", "mine")
        (trees / "link.json").symlink_to(outside)
        (trees / "linked").symlink_to("../outside")
        (trees / "alike").symlink_to("../trees-old")
        (trees / "dangling.json").symlink_to("../outside/new.json")
        (trees / "notes.json").symlink_to("notes.txt")
        (trees / "folder.json").mkdir()
        (trees / "locked.json").chmod(0o444)
        before = self.on_disk()
        odd = [
            "../outside/secret.json",
            "a/../../outside/x.json",
            str(outside),
            "..\\x.json",
            "./t.json",
            "a//b.json",
        ]
        odd += [".hidden.json", "t.json\0.json", "a\n.json", b"\xff.json", "x" * 300 + ".json", "t.json/", ""]
        odd += ["x.lua", "t.TEST.JSON", "t.test.json", "x.b3-setting", "folder.json", "t.json/x.json"]
        linked = [
            "link.json",
            "linked/secret.json",
            "linked/new/x.json",
            "alike/secret.json",
            "dangling.json",
        ]
        for status, paths in ((400, odd), (403, [*linked, "notes.json", "settings.json"])):
            for path in paths:
                with self.subTest(path=path):
                    self.get("file", status=status, path=path)
                    self.post("check", text_of(STAND), status, path=path)
                    self.post("save", text_of(STAND), status, path=path, revision="new")
        self.assertIn("read-only", self.save("locked.json", text_of(STAND), 403)["error"])
        self.assertEqual([one["path"] for one in self.get("files")["files"]], ["locked.json", "t.json"])
        self.assertEqual(self.on_disk(), before)

    def test_viewers_cannot_crowd_out_a_rollback(self):
        self.start({"t": SIT})
        self.save("t.json", text_of(STAND))
        for world in range(24):
            self.game.open(f"w{world}")
            self.spawn("t", {1: {}}, world=f"w{world}")

        def trace(world):
            path = f"/api/trace?world=w{world}&agent=1&ticks=1&seconds=600"
            return wait_for(lambda: self.server.http("GET", path)[0] == 200)

        with concurrent.futures.ThreadPoolExecutor(24) as pool:
            traces = [pool.submit(trace, world) for world in range(24)]
            try:
                wait_for(lambda: self.server.http("GET", "/api/files")[0] == 503)
                self.assertEqual(self.post("rollback")["outcome"], "rolled_back")
            finally:
                for world, one in enumerate(traces):
                    wait_for(lambda: self.game.tick(f"w{world}") and one.done())

    def test_a_link_within_the_folder_is_written_through(self):
        self.start({"t": SIT})
        (self.folder / "trees/twin.json").symlink_to("t.json")
        self.save("twin.json", text_of(STAND))
        self.assertTrue((self.folder / "trees/twin.json").is_symlink())
        self.assertEqual((self.folder / "trees/t.json").read_text(), text_of(STAND))

    def test_other_origins_and_rebound_names(self):
        self.start({"t": SIT})
        rebound = f"evil.test:{self.server.admin_port}"
        for headers in (
            {"Origin": "http://evil.test"},
            {"Origin": "null"},
            {"Origin": "http://127.0.0.1:1"},
            {"Sec-Fetch-Site": "same-site"},
            {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "document"},
            {"Host": rebound, "Origin": f"http://{rebound}", "Sec-Fetch-Site": "same-origin"},
        ):
            with self.subTest(headers=headers):
                self.call("GET", "file", 403, None, headers, path="t.json")
                self.call("POST", "save", 403, text_of(SIT), headers, path="new.json", revision="new")
        self.assertEqual(os.listdir(self.folder / "trees"), ["t.json"])
        own = {"Origin": f"http://{self.server.admin_address}", "Sec-Fetch-Site": "same-origin"}
        self.call("POST", "save", 200, text_of(SIT), own, path="new.json", revision="new")

        link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
        self.assertEqual(self.server.http("GET", "/", {**link, "Sec-Fetch-Dest": "document"})[0], 200)
        self.assertEqual(self.server.http("GET", "/", {**link, "Sec-Fetch-Dest": "iframe"})[0], 403)

    def test_the_page_needs_no_token_reading_needs_one_and_saving_needs_write_rights(self):
        flags = [
            "--admin-token-file",
            self.write("writers", "pen"),
            "--admin-read-token-file",
            self.write("readers", "eye"),
        ]
        self.start({"t": SIT}, *flags)
        for path, kind in (("", "text/html"), ("console.js", "text/javascript"), ("console.css", "text/css")):
            with urllib.request.urlopen(f"http://{self.server.admin_address}/{path}") as page:
                self.assertEqual(page.headers.get_content_type(), kind)
                self.assertRegex(
                    page.headers["Content-Security-Policy"], "^default-src 'self';.*frame-ancestors 'none'$"
                )
                self.assertEqual(page.headers["X-Content-Type-Options"], "nosniff")
        looking = "overview map trees tree agents watch breakpoint crowd recordings recording"
        for route in [*looking.split(), "nodes", "files", "file"]:
            self.get(route, status=401)
        reader, writer = ({"Authorization": f"Bearer {token}"} for token in ("eye", "pen"))
        for headers, status in ((None, 401), (reader, 403)):
            for route in ("check", "convert", "save"):
                self.call("POST", route, status, text_of(SIT), headers, path="new.json")
            self.call(
                "POST", "save", 413, None, {**(headers or {}), "Content-Length": "100000"}, path="new.json"
            )
        self.assertEqual(os.listdir(self.folder / "trees"), ["t.json"])
        self.assertEqual(
            [self.call("GET", "files", 200, None, one)["may_write"] for one in (reader, writer)],
            [False, True],
        )
        self.call("POST", "save", 200, text_of(SIT), writer, path="new.json", revision="new")


if __name__ == "__main__":
    unittest.main()
