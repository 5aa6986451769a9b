"""A server stays in charge when a world is stuck, fills its memory, or has a fatal version."""
import json
import resource
import unittest

import test_cluster
from harness import ProjectTest, built_with, command, node, tree, wait_for

SCRIPT = """
brainyard.task("Spin", function(bb)
  local sum = 0
  for turn = 1, 900000 do sum = sum + turn % 7 end
  return sum < 0
end)
brainyard.task("Hoard", function(bb)
  local count = bb:get("count", 0) + 1
  bb:set("count", count)
  bb:set("kept" .. count, string.rep("x", 20000) .. count)
  return true
end)
"""
# With these budgets, an agent whose `spin` is set holds its tick for days.
VAST = 1 << 60
UNBOUNDED = ["--max-agent-steps", 2**31 - 1, "--max-agent-work", VAST, "--max-world-work", VAST]
UNBOUNDED += ["--stuck-after", 1, "--shutdown-timeout", 0.2, "--threads", 1, "--reload", "manual"]
SPIN = node("Sequence", node("Check", value="spin"), node("LoopUntilSuccess", node("Spin")))
SET_SPIN = [{"agent": 0, "vars": {"spin": True}}]


def crowd(count, name="t", first=0):
    return [{"agent": agent, "tree": name} for agent in range(first, first + count)]


def joined(server, world, name="t", agents=1):
    client = server.connect()
    client.open(world, fresh=True)
    client.tick(world, spawn=crowd(agents, name))
    return client


def start_spinning(client, world):
    number = client.ticks[world] + 1
    client.send({"op": "tick", "world": world, "tick": number, "time": number, "set": SET_SPIN})


def push(test, server, root):
    test.write("trees/t.json", tree(root))
    return server.http("POST", "/api/reload")[1]["version"]


class InChargeTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("scripts/tasks.lua", SCRIPT)
        self.write("trees/t.json", tree(command("a")))


class Routes(InChargeTest):
    def test_no_tick_of_unknown_cost_runs_on_a_network_thread(self):
        self.write("trees/other.json", tree(command("other")))
        server = self.serve("--reload", "manual", "--state", "none")
        client = server.connect()

        def runs_inline(**changes):
            before = server.metric("brainyard_inline_ticks_total")
            client.tick(**changes)
            server.http("GET", "/api/worlds")  # This waits until the tick has been counted.
            return server.metric("brainyard_inline_ticks_total") > before

        def settle():
            if not built_with("address") and not built_with("thread"):  # No tick is cheap under those.
                wait_for(runs_inline, "a measured world to tick inline")

        client.open()
        self.assertFalse(runs_inline(), "a new world")
        for why, changes in {
            "its first agents": {"spawn": crowd(8)},
            "more agents": {"spawn": crowd(3, first=8)},
            "a new tree": {"control": [{"agent": 0, "tree": "other"}]},
        }.items():
            settle()
            self.assertFalse(runs_inline(**changes), why)
        settle()
        push(self, server, command("b"))
        self.assertFalse(runs_inline(), "a new version")
        settle()


class Stuck(InChargeTest):
    def test_the_admin_port_rollback_and_sigterm_work_while_the_only_worker_is_stuck(self):
        server = self.serve(*UNBOUNDED)
        good = server.status()["version"]
        bad_game, other = joined(server, "bad"), joined(server, "other")
        bad = push(self, server, node("Selector", SPIN, command("b")))
        start_spinning(bad_game, "bad")

        wait_for(lambda: server.status()["version"] == good, "the rollback")
        self.assertIn(f"version {bad} has spent", server.status()["rollback_reason"])
        self.assertEqual(other.actions("other"), ["a"])
        self.assertEqual([server.http("GET", path)[0] for path in ("/readyz", "/healthz")], [503, 200])
        self.assertEqual(server.metric("brainyard_stuck_worlds"), 1)
        worlds = server.http("GET", "/api/worlds")[1]["worlds"]
        self.assertEqual(
            [(one["world"], one["tick"], one["stuck"], one["version"]) for one in worlds],
            [("bad", 1, True, bad), ("other", 2, False, good)],
        )
        self.assertEqual(server.http("GET", "/api/profile?seconds=0.01")[1]["stuck"], ["bad"])
        self.assertEqual(server.http("GET", "/api/inspect?world=bad&agent=0")[0], 503)
        self.assertEqual(server.http("GET", "/api/inspect?world=other&agent=0")[0], 200)
        shown = self.brainyard("ctl", "status", "--admin", server.admin_address).stdout
        self.assertIn("stuck in a tick: bad", shown)

        # A version without the tree makes the server look into every world.
        (self.folder / "trees/t.json").rename(self.folder / "trees/renamed.json")
        self.assertIn("world 'other'", server.http("POST", "/api/reload")[1]["errors"][0])
        (self.folder / "trees/renamed.json").unlink()
        push(self, server, command("c"))
        self.assertEqual(other.actions("other"), ["c"])
        self.assertEqual(server.http("POST", "/api/rollback")[1]["version"], good)
        self.assertEqual(other.actions("other"), ["a"])

        self.assertEqual(server.stop(), 0)
        self.assertIn("could not be stored before stopping: 1", server.log())
        self.assertEqual(self.serve().connect().open("other")["tick"], 4)

    def test_sigterm_stores_the_other_worlds_when_a_cheap_world_turns_endless(self):
        """Unless its ticks were slow, that holds the one network thread."""
        self.write("trees/t.json", tree(node("Selector", SPIN, command("a"))))
        server = self.serve(*UNBOUNDED, "--record", "rec")
        bad_game, other = joined(server, "bad"), joined(server, "other")
        for _ in range(40):
            bad_game.tick("bad")
            other.tick("other")
        start_spinning(bad_game, "bad")
        wait_for(lambda: server.status()["stuck"] == ["bad"])
        self.assertEqual(server.stop(), 0)
        self.assertEqual(self.serve().connect().open("other")["tick"], 41)
        self.assertEqual(len(list((self.folder / "rec").glob("other.*.recording"))), 1)


class InACluster(test_cluster.ClusterTest):
    def test_a_stuck_world_is_released_and_a_drain_hands_over_the_rest(self):
        self.write("scripts/spin.lua", SCRIPT)
        self.write("trees/t.json", tree(command("a")))
        first, second = self.member(*UNBOUNDED), self.member()
        bad_game = joined(first, "bad")
        joined(first, "other")
        push(self, first, SPIN)
        start_spinning(bad_game, "bad")
        game = second.connect()
        wait_for(lambda: game.open("bad")["op"] == "opened", "the stuck world to be released")
        self.assertEqual(game.open("other")["code"], "moved")
        first.http("POST", "/api/drain")
        wait_for(lambda: game.open("other").get("tick") == 1, "the other world to be handed over")

    def test_only_a_servers_own_deaths_count_against_a_version(self):
        self.write("trees/t.json", tree(command("a")))
        own = ["--advertise", "127.0.0.1:1"]
        server = self.member(*own)
        good = server.status()["version"]
        bad = push(self, server, command("b"))
        for _ in range(2):
            self.assertEqual(self.member().status()["version"], bad)
        for expected in (bad, good):
            server.kill()
            server = self.member(*own)
            self.assertEqual(server.status()["version"], expected)


class Deaths(InChargeTest):
    def versions_after(self, server, endings, *flags):
        """Ends and starts the server for each of "kill" or "stop", and gives what it runs after each."""
        seen = []
        for ending in endings:
            getattr(server, ending)()
            self.server = server = self.serve(*flags)
            seen.append(joined(server, "w").actions("w")[0])
        return "".join(seen)

    def test_a_version_under_which_the_server_dies_twice_is_rolled_back_for_good(self):
        server = self.serve()
        bad = push(self, server, command("b"))
        self.assertEqual(self.versions_after(server, ["stop", "stop", "kill", "kill"]), "bbba")
        reason = self.server.status()["rollback_reason"]
        self.assertEqual(reason, f"version {bad} was on trial when the server died, 2 times")
        self.assertEqual(self.versions_after(self.server, ["kill", "kill"]), "aa")

    def test_so_is_a_canary(self):
        server = self.serve("--canary", "w")
        push(self, server, command("b"))
        self.assertEqual(self.versions_after(server, ["kill", "kill"], "--canary", "w"), "ba")

    def test_so_are_files_that_changed_while_the_server_was_down(self):
        server = self.serve()
        server.stop()
        self.write("trees/t.json", tree(command("b")))
        self.assertEqual(self.versions_after(server, ["stop", "kill", "kill"]), "bba")

    def test_so_are_files_that_never_finished_loading(self):
        server = self.serve("--reload", "manual")
        self.write("trees/t.json", tree(command("b")))
        wait_for(lambda: server.status()["files_version"] != server.status()["version"])
        bad = server.status()["files_version"]
        server.stop()
        history = json.loads((self.folder / "brainyard-state/versions.json").read_text())
        history["trials"] = [{"server": "", "version": bad, "crashes": 1, "running": True}]
        self.write("brainyard-state/versions.json", history)
        self.assertEqual(self.versions_after(server, ["kill"]), "a")

    def test_a_version_that_passed_its_trial_stays(self):
        flags = ["--rollback-window", 0.01, "--rollback-crashes", 1]
        server = self.serve(*flags)
        push(self, server, command("b"))
        history = self.folder / "brainyard-state/versions.json"
        wait_for(lambda: not json.loads(history.read_text())["trials"])
        self.assertEqual(self.versions_after(server, ["kill"], *flags), "b")


class Memory(InChargeTest):
    def fill(self, client, world):
        return wait_for(lambda: client.tick(world).get("errors"), "the bound")[0]

    def test_growth_past_the_servers_bound_is_refused_and_touches_no_other_world(self):
        self.write("trees/hoard.json", tree(node("Hoard")))
        server = self.serve("--max-memory-bytes", "16MiB", "--state", "none")
        greedy = joined(server, "greedy", "hoard", 100)
        self.assertEqual(self.fill(greedy, "greedy")["code"], "limit")
        for _ in range(3):
            greedy.tick("greedy")
        self.assertTrue(8 << 20 < server.metric("brainyard_world_memory_bytes") < 16 << 20)

        modest = joined(server, "modest", "hoard", 2)
        self.assertFalse(modest.tick("modest").get("errors"))
        self.assertIn("kept2", modest.ask("inspect", world="modest", agent=1)["vars"])
        greedy.ask("close", world="greedy")
        self.assertLess(server.metric("brainyard_world_memory_bytes"), 1 << 20)

    def test_a_stored_world_that_does_not_fit_is_refused_and_kept(self):
        self.write("trees/hoard.json", tree(node("Hoard")))
        server = self.serve()
        joined(server, "w", "hoard", 100)
        server.stop()
        server = self.serve("--max-memory-bytes", "1MiB")
        self.assertIn("--max-memory-bytes", server.connect().open()["message"])
        server.stop()
        self.assertEqual(self.serve().connect().open()["agents"], 100)

    def test_limit_faults_are_logged_counted_and_rolled_back(self):
        server = self.serve("--max-memory-bytes", "4MiB", "--state", "none", "--reload", "manual")
        client = joined(server, "w", agents=100)
        push(self, server, node("Hoard"))
        wait_for(lambda: "a" in client.actions(), "the rollback")
        self.assertGreaterEqual(server.metric("brainyard_faults_total"), 100)
        server.wait_for_log("limit: ")

    @unittest.skipIf(built_with("address") or built_with("thread"), "these reserve terabytes")
    def test_by_default_half_of_the_rlimit_keeps_a_greedy_world_from_being_lost(self):
        self.write("trees/hog.json", tree(node("Calculate", value='text .. "!"', output=["copy"])))
        server = self.serve(
            "--state", "none", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (400 << 20,) * 2)
        )
        self.assertEqual(server.metric("brainyard_world_memory_limit_bytes"), 200 << 20)
        client = server.connect()
        client.open()
        client.tick(shared={"text": "x" * 900000}, spawn=crowd(1000, "hog"))
        for _ in range(3):
            self.assertIn("limit", [error["code"] for error in client.tick()["errors"]])


class GameSlips(InChargeTest):
    def test_the_oldest_unanswered_command_is_shown_until_it_is_answered(self):
        cast = command("Cast", **{"await": True})
        self.write("trees/t.json", tree(node("Sequence", cast, node("Wait", time=99))))
        server = self.serve()
        client = server.connect()
        client.open()
        first = client.tick(spawn=crowd(1, first=7))["commands"][0]
        client.tick(spawn=crowd(1))
        client.tick(time=31)
        shown = self.brainyard("ctl", "worlds", "--admin", server.admin_address).stdout
        self.assertIn(f"w: agent 7 has waited 30 s for the result of Cast (command {first['id']})", shown)
        client.tick(time=31, results=[{"agent": 7, "id": first["id"], "status": "success"}])
        wait_for(lambda: server.metric("brainyard_oldest_unanswered_command_seconds") == 29)

    def test_undeclared_keys_are_all_counted_and_seldom_logged(self):
        self.write("trees/brainyard.game.json", {"vars": {"hp": "float"}, "commands": {"a": {}}})
        server = self.serve()
        client = joined(server, "w")
        for _ in range(50):
            client.tick(set=[{"agent": 0, "vars": {"hp": 1, "hpp": 2}}])
        wait_for(lambda: server.metric('brainyard_undeclared_total{kind="key"}') == 50)
        server.stop()
        self.assertIn(server.log().count("hpp"), range(1, 20))
