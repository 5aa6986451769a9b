"""`serve --record`: what is written replays exactly, and no trouble with the disk reaches a world."""
import os
import resource
import shutil

from harness import command, tree, wait_for
from recorded_game import Game, RecordingTest, brain


class Exactness(RecordingTest):
    def test_each_file_replays_alone_with_the_project_gone(self):
        game = self.start("--record-file-ticks", 20, "--max-agent-events", 2)
        game.play(30)
        first = game.replies[0]["version"]
        self.write("trees/a.json", brain("howl"))
        second = self.reload()
        game.play(5)
        self.server.http("POST", "/api/rollback")
        game.play(5)
        self.write("trees/a.json", brain("purr"))
        third = self.reload()
        game.play(10)
        self.stop()
        shutil.rmtree(self.folder / "trees")
        shutil.rmtree(self.folder / "scripts")

        self.assertEqual(self.spans(), [("new", 1, 20), ("rotation", 21, 40), ("rotation", 41, 50)])
        files = self.listing()
        self.assertEqual(
            [[(one["version"], one["from_tick"]) for one in file["versions"]] for file in files],
            [[(first, 0)], [(first, 20), (second, 31), (first, 36)], [(first, 40), (third, 41)]],
        )
        self.assertGreater(game.commands(), 200)
        self.assertEqual(self.replayed(), [(1, 50, game.commands())])
        for file in files:
            ticks = file["first_tick"], file["last_tick"]
            self.assertEqual(self.replayed(file["file"]), [(*ticks, game.commands(*ticks))])

    def test_a_brain_from_a_world_that_is_not_recorded_arrives_in_mid_action(self):
        game = self.start("--record-world", "zone-*", "--record-world", "raid", world="zone-1")
        self.client.open("elsewhere")
        Game(self.client, "elsewhere").play(1)
        brains = self.client.ask("export", world="elsewhere", agents=[1])["brains"]
        game.play(2)
        game.tick(spawn=[{"agent": 99, "brain": brains[0]}, {"agent": 98, "brain": "nonsense"}])
        game.play(8)
        self.stop()
        self.assertEqual([file["world"] for file in self.listing()], ["zone-1"])
        trace = self.replay("rec", "--trace", 99)["runs"][0]["trace"]
        self.assertEqual([one["action"] for tick in trace for one in tick["commands"]][:1], ["fetch"])

    def test_a_free_running_world(self):
        self.write("trees/echo.json", tree(command("echo", input=["n"])))
        self.start()
        self.client.open("free", hz=300)
        self.client.send({"op": "update", "world": "free", "spawn": [{"agent": 1, "tree": "echo"}]})
        pushes = []
        while len(pushes) < 30:
            message = self.client.receive()
            if message["op"] != "commands":
                continue
            pushes.append(message)
            for n in (1, 2):
                change = {"agent": 1, "vars": {"n": n * len(pushes)}}
                self.client.send({"op": "update", "world": "free", "set": [change]})
        self.stop()
        self.assertEqual([(file["world"], file["hz"]) for file in self.listing()], [("free", 300)])
        trace = self.replay("rec", "--trace", 1)["runs"][0]["trace"][:30]
        self.assertEqual(
            [(tick["tick"], tick["time"], tick["commands"][0]["args"].get("n")) for tick in trace],
            [(push["tick"], push["time"], push["commands"][0].get("args", {}).get("n")) for push in pushes],
        )

    def test_a_resumed_world_carries_on_in_a_new_file_and_a_fresh_one_does_not(self):
        game = self.start("--state", "state")
        game.play(10)
        self.stop()
        self.write("trees/a.json", brain("howl"))
        game.client = self.start("--state", "state").client
        game.play(10)
        self.client.open(fresh=True)
        again = Game(self.client)
        again.play(3)
        self.stop()
        self.assertCountEqual(self.spans(), [("new", 1, 10), ("resumed", 11, 20), ("new", 1, 3)])
        self.assertIn((1, 3, again.commands()), self.replayed())
        self.assertEqual(sum(run[2] for run in self.replayed()), game.commands() + again.commands())

    def test_after_kill_9_what_was_flushed_replays(self):
        game = self.start()
        game.play(15)
        self.wait_until_written(15)
        self.server.kill()
        self.assertFalse(self.listing()[0]["finished"])
        self.assertEqual(self.replayed(), [(1, 15, game.commands())])
        self.assertIn("unfinished", self.brainyard("replay", "rec").stdout)

    def test_a_world_of_many_jobs_replays_on_any_number_of_threads(self):
        self.write("trees/echo.json", tree(command("echo", input=["n"])))
        self.start()
        agents = list(range(17000))
        self.client.tick(spawn=[{"agent": agent, "tree": "echo"} for agent in agents])
        self.client.tick(columns=[{"agents": agents, "vars": {"n": agents[::-1]}}])
        self.stop()
        self.assertEqual(self.replayed("rec", "--threads", 3), [(1, 2, 34000)])


class Folder(RecordingTest):
    def test_a_world_name_stays_text(self):
        names = ["../up", "/abs", ".", "-rf", "a b\n\x1b[2J\0", "狼" * 85, "狼" * 84 + "x", "A", "a"]
        self.start()
        for name in names:
            self.client.open(name)
            self.client.tick(name)
        self.stop()
        self.assertCountEqual([file["world"] for file in self.listing()], names)
        self.assertCountEqual(os.listdir(self.folder), ["rec", "trees", "scripts"])
        for name in os.listdir(self.folder / "rec"):
            self.assertRegex(name, r"^[\w%][\w%-]*\.\d{8}T\d{6}Z\.0{11}1\.[0-9a-f]{8}\.recording$")
        for verb, lines in (("recordings", len(names) + 1), ("replay", len(names))):
            text = self.brainyard(verb, "rec").stdout
            self.assertEqual((text.count("\n"), text.count("\x1b")), (lines, 0))

    def test_the_cap_takes_the_oldest_files_also_of_an_earlier_server_but_no_renamed_one(self):
        flags = ("--record-file-ticks", 2, "--max-record-bytes", "64KiB")
        self.start(*flags, world="earlier").play(6)
        self.stop()
        kept = self.folder / "rec/incident.recording"
        (self.folder / self.listing()[0]["file"]).rename(kept)
        game = self.start(*flags)
        game.play(60)
        self.stop()
        files = self.listing()
        self.assertEqual([file["file"] for file in files if file["world"] != "w"], ["rec/incident.recording"])
        self.assertIn(sum(file["bytes"] for file in files[1:]), range(16 << 10, (64 << 10) + 1))
        ((first, last, commands),) = self.replayed("rec", "--world", "w")
        self.assertEqual((first > 1, last, commands), (True, 60, game.commands(first)))

    def test_files_end_by_size_and_sooner_under_a_small_cap(self):
        for flags in (("--record-file-bytes", 20000), ("--max-record-bytes", 80000)):
            self.start(*flags)
            for tick in range(1, 7):
                self.client.tick(shared={"bulk": "x" * 8000})
                self.wait_until_written(tick)
            self.stop()
            self.assertEqual(self.spans(), [("new", 1, 3), ("rotation", 4, 6)])
            shutil.rmtree(self.folder / "rec")

    def test_there_can_be_more_worlds_than_file_descriptors(self):
        self.start(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100)))
        for number in range(300):
            self.client.open(f"w{number}")
            self.client.tick(f"w{number}")
        self.stop()
        self.assertEqual(self.spans(), [("new", 1, 1)] * 300)

    def test_a_folder_that_cannot_be_used_is_refused_at_the_start(self):
        self.start()
        flags = ("serve", "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--state", "none")
        self.assertIn("in use by another server", self.brainyard(*flags, "--record", "rec", status=1).stderr)
        refused = self.brainyard(*flags, "--record", "trees/a.json", status=1)
        self.assertIn("cannot record in trees/a.json", refused.stderr)
        self.assertIn("needs --record", self.brainyard(*flags, "--record-world", "w", status=2).stderr)


class Trouble(RecordingTest):
    def check_recovery(self, game):
        """A file begins after the gap, and both sides of it replay."""
        wait_for(lambda: game.tick() and any(span[0] == "gap" for span in self.spans()), "a new file")
        counts = [f"brainyard_record_{name}ticks_total" for name in ("", "missed_")]
        wait_for(
            lambda: sum(map(self.server.metric, counts)) == len(game.replies), "every tick to be counted"
        )
        self.assertGreater(self.server.metric(counts[1]), 0)
        self.assertEqual(self.server.metric("brainyard_record_queued_bytes"), 0)
        self.stop()
        runs = self.replayed()
        self.assertEqual(runs, [(first, last, game.commands(first, last)) for first, last, _ in runs])
        self.assertLess(sum(last - first + 1 for first, last, _ in runs), len(game.replies))
        return runs

    def test_a_full_disk_leaves_a_gap(self):
        # Python ignores SIGXFSZ, and the server inherits that: a write past the size limit then just fails.
        game = self.start(restore_signals=False)
        game.play(5)
        self.wait_until_written(5)
        pid = self.server.process.pid
        before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (self.listing()[0]["bytes"] + 60, before[1]))
        game.play(5)
        self.server.wait_for_log("File too large; the recording has a gap after tick 5")
        self.assertGreater(self.server.metric("brainyard_record_errors_total"), 0)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)
        self.assertEqual(self.check_recovery(game)[0][:2], (1, 5))

    def test_a_stalled_disk_leaves_a_gap(self):
        game = self.start("--max-record-queue-bytes", "32KiB")
        # Opening it to write waits for a reader.
        pipe, handle = self.folder / "rec/.starting-0", self.folder / "handle"
        os.mkfifo(pipe)
        os.link(pipe, handle)
        game.play(60)
        self.server.wait_for_log("the disk is not keeping up (--max-record-queue-bytes)")
        pipe.unlink()
        reader = os.open(handle, os.O_RDONLY | os.O_NONBLOCK)
        self.addCleanup(os.close, reader)
        self.check_recovery(game)

    def test_a_folder_that_is_cleared_away_comes_back(self):
        game = self.start()
        game.play(5)
        self.wait_until_written(5)
        shutil.rmtree(self.folder / "rec")
        wait_for(lambda: game.tick() and (self.folder / "rec").exists())
        self.check_recovery(game)

    def test_a_tick_larger_than_the_cap_deletes_nothing(self):
        game = self.start("--max-record-bytes", "64KiB", "--record-file-ticks", 2)
        game.play(4)
        game.tick(set=[{"agent": 77, "vars": {"bulk": game.chance.randbytes(100000).hex()}}])
        self.server.wait_for_log("(--max-record-bytes); the recording has a gap after tick 4")
        self.assertEqual(self.replayed(), [(1, 4, game.commands(1, 4))])
