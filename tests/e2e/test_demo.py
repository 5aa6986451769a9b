"""`brainyard demo`: monsters fight, and their brains can be edited while they do."""
import json
import os
import pty
import re
import signal
import subprocess
import urllib.request
from http.client import HTTPConnection
from pathlib import Path

from harness import BRAINYARD, PATIENCE, REPOSITORY, ProjectTest, environment, wait_for


class Demo(ProjectTest):
    def start(self, *flags, terminal=None):
        """Starts the demo where there is no monster, so that it writes its own copy."""
        self.output, self.read_to = self.folder / "output", 0
        with self.output.open("wb") as output, (self.folder / "log").open("wb") as log:
            self.demo = subprocess.Popen(
                [BRAINYARD, "demo", "--speed", "5", *flags],
                cwd=self.folder,
                stdout=terminal or output,
                stderr=log,
                env=environment({"TMPDIR": str(self.folder), "TERM": "xterm"}),
            )
        self.addCleanup(self.demo.wait)
        self.addCleanup(self.demo.kill)

    def next_line(self, pattern):
        """Waits for a line that matches, after the last one that did."""

        def search():
            self.assertIsNone(self.demo.poll(), (self.folder / "log").read_text())
            return re.compile(pattern + ".*\n").search(self.output.read_text(), self.read_to)

        match = wait_for(search, pattern)
        self.read_to = match.end()
        return match

    def start_and_find_files(self):
        self.start("--bosses", "0")
        tree, scripts = map(Path, self.next_line(r"Edit (\S+) or the Lua in (\S+)").groups())
        self.next_line(r"attack=\d+")
        return tree, scripts / "monster.lua"

    def stop(self):
        self.demo.send_signal(signal.SIGINT)
        self.assertEqual(self.demo.wait(PATIENCE), 0, (self.folder / "log").read_text())

    def test_monsters_attack_chase_and_wander_and_the_copy_is_removed(self):
        done = self.brainyard("demo", "--seconds", 0.2, "--speed", 100, env={"TMPDIR": str(self.folder)})
        self.assertRegex(
            done.stdout, r"\nsecond 20: .*\ntotal: attack=\d+ .*move_to=\d+ wander=\d+ damage=[1-9]"
        )
        self.assertNotIn("fault", done.stdout)
        self.assertNotIn("\x1b", done.stdout)
        self.assertEqual(list(self.folder.glob("brainyard-demo-*")), [])

    def test_its_console_can_ask_for_a_token(self):
        self.start("--admin-token-file", self.write("token", "a-secret-of-some-length"))
        link = HTTPConnection(self.next_line(r"http://([\d.:]+)")[1], timeout=PATIENCE)
        self.addCleanup(link.close)
        link.request("GET", "/api/status")
        self.assertEqual(link.getresponse().status, 401)
        self.stop()

    def test_a_restart_keeps_the_consoles_address_and_project_and_a_second_demo_gets_another(self):
        def console():
            self.start()
            address = self.next_line(r"http://([\d.:]+)")[1]
            with urllib.request.urlopen(f"http://{address}/api/files", timeout=PATIENCE) as answer:
                return address, json.load(answer)["project"]

        def restarts_alike():
            before = console()
            self.stop()
            after = console()
            if after == before:
                return after[0]
            self.stop()  # Another demo on this machine has taken or freed a port meanwhile.

        address = wait_for(restarts_alike)
        self.assertIn("cannot listen", self.brainyard("demo", "--admin", address, status=1).stderr)
        self.assertNotIn(address, self.brainyard("demo", "--seconds", 0.01).stdout)
        self.stop()

    def test_in_the_checkout_it_runs_the_checkouts_files(self):
        self.folder = REPOSITORY
        done = self.brainyard("demo", "--seconds", 0.05, "--speed", 100)
        self.assertIn("Edit trees/monster.json or the Lua in scripts", done.stdout)
        self.assertRegex(done.stdout, r"total: attack=\d+")

    def test_its_boss_casts_and_is_slain(self):
        done = self.brainyard("demo", "--seconds", 0.9, "--speed", 100, env={"TMPDIR": str(self.folder)})
        self.assertRegex(done.stdout, r"total: .* cast=\d+ .* bosses_slain=\d")
        self.assertNotIn("fault", done.stdout)

    def test_a_copy_of_the_monster_with_no_game_file_is_still_told_its_target(self):
        for name in "trees/monster.json", "scripts/monster.lua":
            self.write(name, (REPOSITORY / name).read_text())
        done = self.brainyard("demo", "--seconds", 0.1, "--speed", 100)
        self.assertRegex(done.stdout, r"total: attack=\d+ .*damage=[1-9]")
        self.assertNotIn("fault", done.stdout)

    def test_a_folder_that_is_named_must_hold_the_monster(self):
        self.assertIn("trees/monster.json", self.brainyard("demo", "--trees", "trees", status=1).stderr)

    def test_editing_the_tree_or_the_lua_changes_what_monsters_do(self):
        tree, script = self.start_and_find_files()
        tree.write_text(tree.read_text().replace('"wander"', '"dance"'))
        self.next_line("reloaded: version")
        self.next_line(r"dance=\d+")
        script.write_text(script.read_text().replace('"attack"', '"tickle"'))
        self.next_line("reloaded: version")
        self.next_line("second")
        self.assertNotIn("attack", self.next_line(r"second \d+: .*tickle=\d+ damage=0")[0])
        self.stop()
        self.assertIn(f"Your edits are kept in {tree.parents[1]}", self.output.read_text())
        self.assertIn("dance", tree.read_text())

    def test_broken_json_or_lua_is_shown_with_its_place_and_the_monsters_carry_on(self):
        for file in self.start_and_find_files():
            good = file.read_text()
            file.write_text(good.rstrip("\n") + "\n) oops\n")
            line = good.rstrip("\n").count("\n") + 2
            self.next_line(rf"not reloaded: {re.escape(str(file))}:{line}:\d+: error: \S+")
            self.next_line("second")
            self.next_line(r"attack=\d+")
            file.write_text(good)
            self.next_line("the files load again")
        self.stop()
        self.assertNotIn("reloaded: version", self.output.read_text())

    def test_a_terminal_gets_a_live_map_that_shows_reload_errors(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        os.set_blocking(screen, False)
        self.start(terminal=terminal)
        drawn = bytearray()

        def shows(pattern):
            self.assertIn(self.demo.poll(), (None, 0), (self.folder / "log").read_text())
            try:
                drawn.extend(os.read(screen, 1 << 16))
            except BlockingIOError:
                pass
            return re.search(pattern, drawn)

        wait_for(lambda: shows(rb"\|.*@.*\|") and shows(rb"attacking [1-9]"), "a fight on the map")
        next(self.folder.glob("brainyard-demo-*/trees/monster.json")).write_text("{ oops")
        wait_for(lambda: shows(rb"Not reloaded") and shows(rb"monster\.json:1:"), "the problem on the screen")
        self.demo.send_signal(signal.SIGINT)
        wait_for(lambda: shows(rb"total: attack="), "the closing summary")
        self.assertEqual(self.demo.wait(PATIENCE), 0)
