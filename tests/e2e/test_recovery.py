"""Stored worlds: restarts, epochs, damaged records, a failing disk, expiry and versions."""
import hashlib
import resource
import shutil

from harness import REPOSITORY, ProjectTest, command, node, tree, wait_for

COUNTER = node("Sequence", node("Calculate", value="n + 1", output=["n"]), command("count", input=["n"]))
ONE_COUNTER = [{"agent": 1, "tree": "counter", "vars": {"n": 0}}]


def count_in(reply):
    return reply["commands"][0]["args"]["n"]


class RecoveryTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("trees/counter.json", tree(COUNTER))
        self.worlds = self.folder / "brainyard-state/worlds"

    def start(self, *flags):
        self.server = self.serve("--checkpoint-ticks", 5, "--reload", "manual", *flags)
        self.client = self.server.connect()

    def crash(self, *flags):
        self.server.kill()
        self.start(*flags)

    def settle(self):
        """Waits until the checkpoint that the last tick may have begun is written."""
        self.client.ask("list", world="w")
        wait_for(lambda: self.server.metric("brainyard_checkpoint_queued_bytes") == 0)

    def play_to(self, last, **fields):
        """Gives the last reply."""
        while (tick := self.client.ticks["w"]) < last:
            reply = self.client.tick(spawn=ONE_COUNTER if tick == 0 else [], **fields)
            self.assertEqual(count_in(reply), tick + 1)
            self.settle()
        return reply

    def begin(self, ticks, *flags):
        self.start(*flags)
        self.client.open()
        return self.play_to(ticks)

    def record(self, name):
        return self.worlds / hashlib.sha256(b"w").hexdigest()[:32] / name

    def stored(self):
        return [one for one in self.worlds.iterdir() if one.is_dir()]


class Restarts(RecoveryTest):
    def test_a_restart_in_mid_action_keeps_the_stack_its_scopes_and_its_timers(self):
        steps = node("Sequence", command("greet"), node("Wait", time=5), command("leave", input=["n"]))
        self.write("trees/t.json", tree(node("Scope", steps, vars={"n": 3})))
        self.start()
        self.client.open()
        self.assertEqual(self.client.actions(spawn=[{"agent": 1, "tree": "t"}]), ["greet"])
        self.client.tick()
        self.assertEqual(self.server.stop(), 0)
        self.start()
        opened = self.client.open()
        self.assertEqual([opened[key] for key in ("resumed", "tick", "time", "agents")], [True, 2, 2, 1])
        self.assertEqual([self.client.actions() for _ in range(3)], [[], [], []])
        self.assertEqual(self.client.tick()["commands"], [{"agent": 1, "action": "leave", "args": {"n": 3}}])

    def test_durable_is_the_older_of_two_checkpoints(self):
        self.assertEqual(self.begin(9)["durable"], 0)
        self.assertEqual([self.play_to(tick)["durable"] for tick in (11, 16)], [5, 10])

    def test_time_alone_brings_a_checkpoint(self):
        self.assertEqual(self.begin(3, "--checkpoint-seconds", 0)["durable"], 1)

    def test_unacknowledged_replies_are_given_again_after_a_crash(self):
        self.begin(3)
        last = self.play_to(5, ack=3)
        self.crash()
        self.assertEqual(self.client.open(epoch=1, min_tick=6)["code"], "state_lost")
        self.assertEqual(self.client.open(epoch=1, min_tick=5)["tick"], 5)
        self.assertEqual(self.client.ask("tick", world="w", tick=5, time=5, ack=3), last)

    def test_a_takeover_survives_a_crash_with_its_epoch_and_its_tick(self):
        self.begin(7)
        self.client.open()
        self.assertEqual(self.play_to(8)["durable"], 7)
        self.crash()
        self.assertEqual(self.client.open(epoch=1)["code"], "not_owner")
        self.assertEqual(self.client.open(epoch=2)["tick"], 7)

    def test_close_and_fresh_survive_a_crash_and_no_epoch_comes_twice(self):
        self.begin(11)
        self.crash()
        self.assertEqual(self.client.open(fresh=True)["epoch"], 2)
        self.crash()
        opened = self.client.open(epoch=2)
        self.assertEqual([opened["tick"], opened["agents"]], [0, 0])
        self.client.ask("close", world="w")
        self.crash()
        self.assertEqual(self.stored(), [])
        self.assertEqual(self.client.open(epoch=2)["code"], "state_lost")
        opened = self.client.open()
        self.assertEqual([opened["resumed"], opened["epoch"]], [False, 3])

    def test_any_name_is_stored_inside_the_state_folder(self):
        names = ["../up", ".", "a/b", "A/B", "森林\n\0", "x" * 256]
        self.start()
        for number, name in enumerate(names):
            self.client.open(name)
            self.client.tick(name, time=number)
        self.server.stop()
        self.start()
        self.assertEqual([self.client.open(name)["time"] for name in names], list(range(len(names))))
        self.assertEqual(len(self.stored()), len(names))

    def test_a_free_running_world_runs_on_and_applies_no_update_twice(self):
        self.start()
        self.client.open(hz=100)
        self.client.send({"op": "update", "world": "w", "seq": 1, "spawn": ONE_COUNTER})
        wait_for(lambda: self.client.receive().get("commands"))
        self.assertEqual(self.server.stop(), 0)
        self.start()
        self.assertEqual(self.client.open(epoch=1)["agents"], 1)
        self.client.send({"op": "update", "world": "w", "seq": 1, "despawn": [1]})
        wait_for(lambda: self.client.receive()["op"] == "updated")
        first, second = count_in(self.client.receive()), count_in(self.client.receive())
        self.assertGreater(first, 1)
        self.assertEqual(second, first + 1)

    def test_a_resumed_world_must_fit_the_limit_on_agents(self):
        self.begin(5)
        self.crash("--max-agents", 1)
        self.client.open("other")
        self.client.tick("other", spawn=ONE_COUNTER)
        self.assertEqual(self.client.open()["code"], "limit")
        self.client.ask("close", world="other")
        self.assertEqual(self.client.open(epoch=1)["tick"], 5)

    def test_without_a_store_nothing_is_durable_or_written(self):
        self.assertNotIn("durable", self.begin(6, "--state", "none"))
        self.assertEqual([one.name for one in self.folder.iterdir()], ["trees"])

    def test_two_servers_cannot_share_a_state_folder(self):
        self.start()
        done = self.brainyard("serve", "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", status=1)
        self.assertIn("another server is using brainyard-state", done.stderr)

    def test_a_state_folder_of_format_1_is_resumed(self):
        shutil.copytree(REPOSITORY / "tests/fixtures/state-1", self.folder / "brainyard-state")
        self.start()
        self.assertEqual(self.client.open(epoch=1)["tick"], 10)
        self.assertEqual(count_in(self.client.ask("tick", world="w", tick=10, time=10)), 10)
        self.play_to(11)


class Damage(RecoveryTest):
    def test_a_torn_or_corrupt_checkpoint_falls_back_to_the_one_before(self):
        self.begin(11)
        self.server.kill()
        sound = shutil.copytree(self.worlds, self.folder / "sound")
        whole = self.record("checkpoint-b").read_bytes()
        for damaged in (b"", whole[:-40], whole[:60] + bytes([whole[60] ^ 1]) + whole[61:]):
            shutil.copytree(sound, self.worlds, dirs_exist_ok=True)
            self.record("checkpoint-b").write_bytes(damaged)
            self.record(".brainyard-1-1.tmp").write_bytes(whole[:30])
            self.start()
            self.assertEqual(self.client.open(epoch=1, min_tick=5)["tick"], 5)
            self.server.wait_for_log("falls back to tick 5")
            self.assertEqual(self.play_to(6)["durable"], 5)
            self.assertFalse(self.record(".brainyard-1-1.tmp").exists())
            self.server.kill()

    def test_with_both_checkpoints_damaged_the_state_is_lost_until_fresh(self):
        self.begin(11)
        for name in ("checkpoint-a", "checkpoint-b"):
            self.record(name).write_text("rubbish")
        self.crash()
        self.assertEqual([self.client.open(**how)["code"] for how in ({}, {"epoch": 1})], ["state_lost"] * 2)
        self.assertEqual(self.client.open(fresh=True)["epoch"], 2)

    def test_a_damaged_claim_loses_no_tick(self):
        self.begin(11)
        self.record("claim").write_text("rubbish")
        self.crash()
        self.assertEqual(self.client.open(epoch=1)["tick"], 10)

    def test_a_newer_format_is_refused_by_name_and_left_alone(self):
        self.begin(11)
        newer = b"brainyard checkpoint 2\nanything"
        newer += hashlib.sha256(newer).digest()
        self.record("checkpoint-b").write_bytes(newer)
        self.crash()
        self.assertIn("checkpoint is in format 2", self.client.open()["message"])
        self.assertEqual(self.record("checkpoint-b").read_bytes(), newer)

    def test_a_failing_disk_stops_no_tick_and_durable_waits_for_it(self):
        # Python ignores SIGXFSZ, and the server inherits that: a write past the size limit then just fails.
        self.server = self.serve("--checkpoint-ticks", 5, restore_signals=False)
        self.client = self.server.connect()
        self.client.open()
        self.play_to(10)
        pid = self.server.process.pid
        before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (4096, before[1]))
        self.assertEqual(self.play_to(60, shared={"bulk": "x" * 8000})["durable"], 5)
        self.assertEqual(self.server.metric("brainyard_checkpoint_errors_total"), 10)
        self.server.wait_for_log("File too large")
        self.assertLess(self.server.log().count("File too large"), 10)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)
        self.assertEqual(self.play_to(71)["durable"], 65)

    def test_a_world_that_cannot_be_stored_promises_nothing_and_outstays_its_linger(self):
        blocker = self.write("brainyard-state/worlds", "a file")
        self.assertNotIn("durable", self.begin(5, "--linger", 0))
        errors = self.server.metric("brainyard_checkpoint_errors_total")
        self.client.close()
        wait_for(lambda: self.server.metric("brainyard_checkpoint_errors_total") > errors)
        self.assertEqual(self.server.status()["worlds"], 1)
        blocker.unlink()
        wait_for(lambda: self.server.status()["worlds"] == 0)
        self.assertEqual(self.server.connect().open(epoch=1)["tick"], 5)


class Expiry(RecoveryTest):
    def test_a_world_whose_linger_ends_is_stored_and_can_be_resumed(self):
        self.begin(3, "--linger", 0)
        self.client.close()
        wait_for(lambda: self.server.status()["worlds"] == 0)
        self.client = self.server.connect()
        self.assertEqual(self.client.open(epoch=1)["tick"], 3)
        self.play_to(4)

    def test_only_stored_worlds_that_nobody_holds_expire(self):
        self.start()
        self.client.open("crashed")
        self.crash("--linger", 0, "--state-expiry", 0.1)
        self.client.open()
        leaver = self.server.connect()
        leaver.open("left")
        leaver.close()
        wait_for(lambda: self.server.metric("brainyard_worlds_expired_total") == 2)
        self.assertEqual(self.stored(), [self.record("claim").parent])
        for world in ("crashed", "left"):
            self.assertEqual(self.client.open(world, epoch=1)["code"], "state_lost")


class Versions(RecoveryTest):
    def push(self, number):
        self.write("trees/other.json", tree(command(f"edition{number}")))
        return self.server.http("POST", "/api/reload")[1]["version"]

    def test_a_version_is_kept_for_as_long_as_a_resent_tick_may_name_it(self):
        first = self.begin(5, "--keep-versions", 2)["version"]
        versions = {}
        for tick in (6, 7, 8, 9):
            versions[tick] = self.push(tick)
            self.play_to(tick)
        self.crash("--keep-versions", 2)
        self.push(10)
        self.assertEqual(self.client.open(epoch=1)["tick"], 5)
        self.assertEqual(self.client.tick(version=f"../versions/{first}")["code"], "unknown_version")
        for tick, version in versions.items():
            self.assertEqual(self.play_to(tick, version=version)["version"], version)
        self.play_to(21)
        self.push(11)
        self.assertEqual(len(list((self.folder / "brainyard-state/versions").iterdir())), 2)
