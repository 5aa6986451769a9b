"""The history of versions: rollback, canaries, rollback on faults, restarts, and `ctl` across a fleet."""
import json
import socket

from harness import ProjectTest, command, node, tree, wait_for

FAULTY = tree(node("Sequence", command("faulty"), node("Calculate", value="list + 1", output=["y"])))


class VersionTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("trees/t.json", tree(command("a")))

    def start(self, *flags, agents=1):
        self.server = self.serve(*flags)
        self.client = self.server.connect()
        for world in ("w", "test-1"):
            self.client.open(world, fresh=True)
            self.client.tick(
                world, spawn=[{"agent": agent, "tree": "t", "vars": {"list": []}} for agent in range(agents)]
            )

    def restart(self, *flags):
        self.server.kill()
        self.start(*flags)

    def doing(self):
        """What the agents of the two worlds do."""
        return [self.client.actions(world)[0] for world in ("w", "test-1")]

    def ctl(self, *words, status=0):
        return self.brainyard("ctl", *words, "--admin", self.server.admin_address, status=status).stdout

    def push(self, action):
        self.write("trees/t.json", tree(command(action)))
        return self.server.http("POST", "/api/reload")[1]["version"]

    def states(self):
        return [one["state"] for one in self.server.http("GET", "/api/versions")[1]["versions"]]


class Rollback(VersionTest):
    def test_each_rollback_goes_one_good_version_further_back(self):
        self.start("--state", "none")
        self.assertIn("no earlier version", self.ctl("rollback", status=1))
        self.push("b")
        self.push("c")
        for action in "ba":
            self.assertIn("rolled back", self.ctl("rollback"))
            self.assertEqual(self.doing(), [action] * 2)
        self.assertEqual(self.states(), ["live", "rolled_back", "rolled_back"])
        self.assertEqual(self.server.http("POST", "/api/rollback")[0], 422)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["trees"])

    def test_a_rollback_to_a_named_version_can_be_repeated_safely(self):
        self.start()
        first = self.server.status()["version"]
        self.push("b")
        self.push("c")
        self.assertIn("rolled back", self.ctl("rollback", first[:8]))
        self.assertIn("unchanged", self.ctl("rollback", first[:8], "--expect", first))
        self.assertEqual(self.doing(), ["a", "a"])
        self.assertIn("0 versions", self.ctl("rollback", "../x", status=1))

    def test_a_rollback_holds_across_reloads_and_restarts_until_the_files_change(self):
        self.start()
        self.push("b")
        self.ctl("rollback")
        self.assertIn("were rolled back", self.ctl("reload", status=1))
        self.restart()
        self.assertEqual(self.doing(), ["a", "a"])
        self.assertIn("were rolled back", self.server.status()["reload_errors"][0])
        self.write("trees/t.json", tree(command("c")))
        wait_for(lambda: self.doing() == ["c", "c"])
        self.assertEqual(self.push("b"), self.server.status()["files_version"])

    def test_force_loads_files_that_were_rolled_back(self):
        self.start()
        self.push("b")
        self.ctl("rollback")
        self.ctl("reload", "--force")
        self.assertEqual([self.doing(), self.server.status()["reload_errors"]], [["b", "b"], []])

    def test_only_so_many_versions_are_kept_and_bad_ones_go_first(self):
        self.start("--keep-versions", 3)
        self.push("b")
        for action in "cde":
            self.push(action)
            self.ctl("rollback")
        self.assertEqual(len(self.states()), 3)
        self.assertEqual(len(list((self.folder / "brainyard-state/versions").iterdir())), 3)
        self.ctl("rollback")
        self.assertEqual(self.doing(), ["a", "a"])


class Faults(VersionTest):
    def test_a_version_whose_faults_jump_is_rolled_back_for_good(self):
        self.start(agents=30)
        self.write("trees/t.json", FAULTY)
        wait_for(lambda: "faulty" in self.doing())
        wait_for(lambda: self.doing() == ["a", "a"])
        wait_for(lambda: self.server.metric('brainyard_rollbacks_total{cause="faults"}') == 1)
        self.restart()
        self.assertEqual(self.doing(), ["a", "a"])

    def test_a_fix_that_is_already_on_disk_is_not_held_with_the_faulty_version(self):
        self.start("--reload", "manual", agents=30)
        self.write("trees/t.json", FAULTY)
        self.ctl("reload")
        self.write("trees/t.json", tree(command("fixed")))
        wait_for(lambda: self.doing() == ["a", "a"])
        self.ctl("reload")
        self.assertEqual(self.doing(), ["fixed", "fixed"])

    def test_a_version_that_faults_no_more_than_the_last_one_stays(self):
        self.write("trees/t.json", FAULTY)
        self.start("--rollback-faults", 1, agents=30)
        self.write("trees/other.json", tree(command("x")))
        version = self.server.http("POST", "/api/reload")[1]["version"]
        # The round that frees the old version also judges the new one, and a reload waits for its end.
        wait_for(lambda: self.doing() and self.server.metric("brainyard_loaded_versions") == 1)
        self.assertEqual(self.server.http("POST", "/api/reload")[1]["outcome"], "unchanged")
        self.assertEqual(self.server.status()["version"], version)

    def test_a_faulty_canary_is_withdrawn_and_never_reaches_other_worlds(self):
        self.start("--canary", "test-*", agents=30)
        self.write("trees/t.json", FAULTY)
        wait_for(lambda: self.doing() == ["a", "faulty"])
        wait_for(lambda: self.doing() == ["a", "a"])
        wait_for(lambda: self.states() == ["live", "rolled_back"])


class Canary(VersionTest):
    def test_a_canary_runs_on_the_chosen_worlds_until_it_is_promoted(self):
        self.start("--reload", "manual")
        self.write("trees/t.json", tree(command("b")))
        self.assertIn("is the canary", self.ctl("reload", "--canary", "t*-*"))
        self.assertEqual([self.doing(), self.states()], [["a", "b"], ["canary", "live"]])
        self.restart("--reload", "manual")
        self.assertEqual(self.doing(), ["a", "b"])
        self.ctl("promote")
        self.assertEqual([self.doing(), self.states()], [["b", "b"], ["live", "earlier"]])
        self.assertRegex(self.ctl("promote", status=1), r"(?m)^ *error: there is no canary to promote$")

    def test_a_rollback_ends_the_canary_and_keeps_the_live_version(self):
        self.start("--canary", "w")
        self.push("b")
        self.assertEqual(self.doing(), ["b", "a"])
        self.ctl("rollback")
        self.assertEqual([self.doing(), self.states()], [["a", "a"], ["live", "rolled_back"]])


class Restarts(VersionTest):
    def test_broken_files_are_refused_unless_a_good_version_is_stored(self):
        self.start()
        self.write("trees/t.json", "{")
        self.restart()
        self.assertEqual(self.doing(), ["a", "a"])
        self.server.wait_for_log("starting on the stored version")
        self.assertIn("trees/t.json:1:", self.server.status()["reload_errors"][0])
        done = self.brainyard(
            "serve", "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--state", "new", status=1
        )
        self.assertIn("trees/t.json:1:", done.stderr)

    def test_a_damaged_version_falls_back_to_the_one_before(self):
        self.start()
        stored = self.folder / f"brainyard-state/versions/{self.push('b')}.version"
        self.server.kill()
        stored.write_bytes(stored.read_bytes().replace(b'"b"', b'"x"'))
        self.write("trees/t.json", "{")
        self.start()
        self.assertEqual(self.doing(), ["a", "a"])
        self.server.wait_for_log("missing or damaged")

    def test_a_damaged_history_is_set_aside_and_a_newer_one_is_refused(self):
        self.write("brainyard-state/versions.json", '{"format": 1, "vers')
        self.start()
        self.server.wait_for_log("versions.json is damaged")
        self.server.kill()
        self.write("brainyard-state/versions.json", {"format": 2})
        done = self.brainyard("serve", "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", status=1)
        self.assertIn("format 2", done.stderr)

    def test_a_state_folder_that_cannot_be_written_stops_neither_reload_nor_rollback(self):
        self.write("blocked", "a file")
        self.start("--state", "blocked/state")
        self.push("b")
        self.ctl("rollback")
        self.assertEqual(self.doing(), ["a", "a"])
        self.assertGreater(self.server.metric("brainyard_state_write_errors_total"), 0)


class Fleet(VersionTest):
    def setUp(self):
        super().setUp()
        self.write("second/t.json", tree(command("a")))
        self.start("--reload", "manual")
        self.second = self.serve("--reload", "manual", "--trees", "second", "--state", "none")
        self.both = ["--admin", self.second.admin_address]

    def test_expect_fails_until_every_server_has_the_files_and_loads_no_others(self):
        old = self.server.status()["version"]
        new = self.push("b")
        self.write("second/t.json", tree(command("half synced")))
        self.assertIn(f"not {new}", self.ctl("reload", "--expect", new, *self.both, status=1))
        self.assertEqual(self.second.status()["version"], old)
        self.write("second/t.json", tree(command("b")))
        self.ctl("reload", "--expect", new, *self.both)
        lines = self.ctl("rollback", "--json", *self.both).splitlines()
        self.assertEqual(
            [(one["admin"], one["version"]) for one in map(json.loads, lines)],
            [(self.second.admin_address, old), (self.server.admin_address, old)],
        )

    def test_a_world_is_found_on_whichever_server_has_it(self):
        self.assertIn(f"{self.server.admin_address}  list = []", self.ctl("inspect", "w", 0, *self.both))
        self.ctl("inspect", "nowhere", 0, *self.both, status=1)

    def test_a_server_that_is_down_fails_the_command_but_the_others_are_still_told(self):
        with socket.socket() as unheard:
            unheard.bind(("127.0.0.1", 0))
            self.ctl("drain", "--admin", f"127.0.0.1:{unheard.getsockname()[1]}", *self.both, status=1)
        self.assertEqual([self.server.status()["draining"], self.second.status()["draining"]], [True, True])
