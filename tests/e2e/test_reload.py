"""Every ordinary way that files change reaches a running server, whole or not at all."""
import json
import os
import shutil
import signal
import subprocess
import unittest
from pathlib import Path

from harness import ProjectTest, command, freeze, node, tree, wait_for


def wolf(action):
    return json.dumps(tree(command(action, input=["hp"])))


def task(action):
    return f'brainyard.task("Act", function(bb) bb:emit("{action}") return true end)'


class ReloadTest(ProjectTest):
    def start(self, *flags):
        # With polls an hour apart, only file events can make a test pass.
        self.server = self.serve("--reload-poll", 3600, *flags)
        self.client = self.server.connect()
        self.client.open()
        self.doing = self.client.actions(spawn=[{"agent": 1, "tree": "wolf", "vars": {"hp": 40}}])

    def wait_until_it_does(self, action):
        """Ticks until then, and fails if any tick does something that is neither old nor new."""

        def switched():
            actions = self.client.actions()
            self.assertIn(actions, (self.doing, [action]))
            return actions == [action]

        wait_for(switched, f"the wolf to {action}")
        self.doing = [action]
        wait_for(lambda: self.server.status()["reload_errors"] == [])

    def wait_for_error(self, text):
        """Other errors may come first, from a change that the server saw half made."""
        wait_for(lambda: text in "\n".join(self.server.status()["reload_errors"]), f"the error {text!r}")


class WaysToChange(ReloadTest):
    def test_a_write_in_place_goes_live_and_keeps_the_blackboard(self):
        file = self.write("trees/wolf.json", wolf("a"))
        self.start()
        old, stamp = self.server.status()["version"], file.stat()
        file.write_text(wolf("b"))
        os.utime(file, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
        self.wait_until_it_does("b")
        reply = self.client.tick()
        self.assertEqual(reply["commands"][0]["args"], {"hp": 40})
        self.assertNotEqual(reply["version"], old)

    def save_in_steps(self, path, text):
        file = self.folder / path
        backup = file.rename(f"{file}~")
        self.assertEqual(self.client.actions(), self.doing)
        file.touch()
        self.assertEqual(self.client.actions(), self.doing)
        file.write_text(text)
        backup.unlink()

    def test_an_editor_that_saves_in_steps(self):
        self.write("trees/wolf.json", wolf("first"))
        self.write("scripts/act.lua", task("lua"))
        self.start()
        for action in "abc":
            self.save_in_steps("trees/wolf.json", wolf(action))
            self.wait_until_it_does(action)
        self.write("trees/wolf.json", tree(node("Act")))
        self.wait_until_it_does("lua")
        for action in "def":
            self.save_in_steps("scripts/act.lua", task(action))
            self.wait_until_it_does(action)

    def test_a_rename_over_the_file_as_rsync_does(self):
        self.write("trees/wolf.json", wolf("a"))
        self.start()
        self.write("trees/.wolf.json.Xq3", wolf("b")).rename(self.folder / "trees/wolf.json")
        self.wait_until_it_does("b")

    @unittest.skipUnless(shutil.which("git"), "needs git")
    def test_git_checkout(self):
        def git(*words):
            subprocess.run(
                ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid", *words],
                check=True,
                cwd=self.folder,
                capture_output=True,
                env={"PATH": os.environ["PATH"]},
            )

        git("init")
        for action in "ab":
            self.write("trees/wolf.json", tree({"name": "Sequence", "path": f"{action}/part.json"}))
            self.write(f"trees/{action}/part.json", wolf(action))
            git("add", "trees")
            git("commit", "-m", action)
        self.start()
        git("checkout", "HEAD~")
        self.wait_until_it_does("a")

    def test_a_configmap_swaps_its_data_link(self):
        trees = self.folder / "trees"

        def publish(action):
            self.write(f"trees/..2026_{action}/wolf.json", wolf(action))
            (trees / "..data_tmp").symlink_to(f"..2026_{action}")
            (trees / "..data_tmp").rename(trees / "..data")

        publish("a")
        (trees / "wolf.json").symlink_to("..data/wolf.json")
        self.start()
        for old, new in ("ab", "bc"):
            publish(new)
            shutil.rmtree(trees / f"..2026_{old}")
            self.wait_until_it_does(new)

    def test_the_root_folder_is_replaced_and_then_edited(self):
        self.write("trees/wolf.json", wolf("a"))
        self.start()
        self.write("next/wolf.json", wolf("b"))
        (self.folder / "trees").rename(self.folder / "old")
        (self.folder / "next").rename(self.folder / "trees")
        self.wait_until_it_does("b")
        self.write("trees/wolf.json", wolf("c"))
        self.wait_until_it_does("c")

    def test_a_link_far_above_the_folders_is_swapped(self):
        for action in "ab":
            self.write(f"{action}/brains/trees/wolf.json", wolf(action))
        (self.folder / "current").symlink_to("a")
        self.start("--trees", "current/brains/trees", "--reload-poll", 0.05)
        (self.folder / "next").symlink_to("b")
        (self.folder / "next").rename(self.folder / "current")
        self.wait_until_it_does("b")

    def test_new_folders_that_are_filled_at_once_and_edited_later(self):
        self.write("trees/wolf.json", wolf("a"))
        self.start()
        self.write("scripts/deep/er/act.lua", task("b"))
        self.write("trees/wolf.json", tree(node("Act")))
        self.wait_until_it_does("b")
        self.write("scripts/deep/er/act.lua", task("c"))
        self.wait_until_it_does("c")

    def test_a_change_whose_event_is_lost_in_an_overflow(self):
        self.write("trees/wolf.json", wolf("a"))
        self.start()
        freeze(self.server.process)
        try:
            noise = [self.write(f"trees/noise{number}.txt", "") for number in range(2)]
            for event in range(
                min(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()), 100000) + 10
            ):
                os.utime(noise[event % 2])
                noise[event % 2].chmod(0o644)
            self.write("trees/wolf.json", wolf("b"))
        finally:
            self.server.process.send_signal(signal.SIGCONT)
        self.wait_until_it_does("b")

    def test_polling_needs_no_events(self):
        self.write("trees/wolf.json", wolf("a"))
        self.start("--reload", "poll", "--reload-poll", 0.05)
        self.write("trees/wolf.json", wolf("b"))
        self.wait_until_it_does("b")


class BadPushes(ReloadTest):
    def setUp(self):
        super().setUp()
        self.write("trees/wolf.json", wolf("a"))

    def test_one_broken_file_keeps_the_good_ones_of_its_push_out_too(self):
        self.start()
        self.write("scripts/act.lua", "\n\nlocal = 1")
        self.write("trees/wolf.json", wolf("b"))
        self.wait_for_error("scripts/act.lua:3:")
        self.server.wait_for_log("scripts/act.lua:3:")
        self.assertEqual(self.client.actions(), ["a"])
        status, answer = self.server.http("POST", "/api/reload")
        self.assertEqual([status, answer["outcome"]], [422, "refused"])
        self.assertIn("scripts/act.lua:3:", answer["errors"][0])
        self.write("scripts/act.lua", "")
        self.wait_until_it_does("b")

    def test_undoing_a_broken_edit_clears_the_errors(self):
        self.start()
        self.write("trees/wolf.json", '{\n  "root": ]')
        self.wait_for_error("trees/wolf.json:2:")
        self.write("trees/wolf.json", wolf("a"))
        self.wait_until_it_does("a")
        self.assertEqual(self.server.metric('brainyard_reloads_total{result="loaded"}'), 0)

    def test_a_version_that_lacks_a_tree_in_use_waits_until_it_is_not(self):
        self.start("--reload-poll", 0.05)  # A despawn is no file event, so only a poll tries again.
        (self.folder / "trees/wolf.json").rename(self.folder / "trees/fox.json")
        self.wait_for_error("lacks the tree 'wolf', which agents in world 'w' are running")
        self.assertEqual(self.client.actions(), ["a"])
        self.client.tick(despawn=[1])
        wait_for(lambda: self.server.status()["reload_errors"] == [])
        self.assertEqual(self.client.actions(spawn=[{"agent": 2, "tree": "fox"}]), ["a"])

    def test_a_trees_folder_that_vanishes_changes_nothing(self):
        self.start()
        shutil.rmtree(self.folder / "trees")
        self.wait_for_error("--trees folder")
        self.write("trees/wolf.json", wolf("b"))
        self.wait_until_it_does("b")

    def test_old_versions_are_freed_and_the_blackboard_outlasts_them_all(self):
        self.write("trees/wolf.json", tree(node("Act")))
        self.write("scripts/act.lua", task("first"))
        self.start("--reload", "manual", "--state", "none")
        for push in range(12):
            self.write("scripts/act.lua", "broken" if push % 3 == 1 else task(push))
            self.assertEqual(self.server.http("POST", "/api/reload")[0], 422 if push % 3 == 1 else 200)
            self.assertEqual(self.client.actions(), [str(push - (push % 3 == 1))])
        wait_for(lambda: self.server.metric("brainyard_loaded_versions") == 1)
        self.assertGreater(self.server.metric("brainyard_lua_memory_bytes"), 0)
        self.assertEqual(self.client.ask("inspect", world="w", agent=1)["vars"], {"hp": 40})

    def test_manual_mode_loads_only_on_request_or_sighup(self):
        self.start("--reload", "manual")
        self.write("trees/wolf.json", wolf("b"))
        wait_for(lambda: (status := self.server.status())["files_version"] != status["version"])
        self.assertEqual(self.client.actions(), ["a"])
        self.assertEqual(self.server.http("POST", "/api/reload")[1]["outcome"], "live")
        self.assertEqual(self.client.actions(), ["b"])
        self.doing = ["b"]
        self.write("trees/wolf.json", wolf("c"))
        self.server.process.send_signal(signal.SIGHUP)
        self.wait_until_it_does("c")
