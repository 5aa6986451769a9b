"""`brainyard replay` and `brainyard recordings`."""
import json
import os
import shutil
import struct
from concurrent.futures import ThreadPoolExecutor

from harness import REPOSITORY, command, node, tree, wait_for
from recorded_game import RecordingTest

FIXTURE = REPOSITORY / "tests/fixtures/recording-1"


def block_ends(recording):
    """The kind and tick of each block, and where it ends, as docs/replay.md lays them out."""
    at = recording.index(b"\n") + 1
    while at < len(recording):
        kind, tick, _, size = struct.unpack_from("<QQqQ", recording, at)
        at += 48 + size
        yield kind, tick, at


class Format1(RecordingTest):
    """The file has the second 20 ticks of a Game, and replies.jsonl has what that game was sent."""

    def setUp(self):
        super().setUp()
        self.file = FIXTURE / "incident.recording"
        self.bytes = self.file.read_bytes()
        self.sent = [json.loads(line) for line in (FIXTURE / "replies.jsonl").read_text().splitlines()]

    def error_for(self, content):
        (error,) = self.replay(self.write("bad.recording", content).name, status=1)["errors"]
        return error.removeprefix("bad.recording: ")

    def test_it_opens_whole(self):
        (file,) = self.listing(self.file)
        expected = {"world": "狼/den", "start": "rotation", "seed": 7, "epoch": 1, "agents": 11, "hz": None}
        expected |= {"first_tick": 21, "last_tick": 40, "start_time": 2, "last_time": 4, "finished": True}
        self.assertEqual({key: file[key] for key in expected}, expected)
        self.assertEqual(file["settings"]["max-agent-events"], "2")
        self.assertEqual(
            file["versions"],
            [
                {"version": self.sent[max(tick - 21, 0)]["version"], "from_tick": tick}
                for tick in (20, 27, 34)
            ],
        )
        self.assertEqual(self.replayed(self.file), [(21, 40, sum(len(one["commands"]) for one in self.sent))])
        for agent in (2, 99, 2**63):
            trace = self.replay(self.file, "--trace", agent)["runs"][0]["trace"]
            traced = [(tick["tick"], one) for tick in trace for one in tick["commands"]]
            sent = [
                (reply["tick"], {**({"args": {}} if "action" in one else {}), **one})
                for reply in self.sent
                for one in reply["commands"]
                if one["agent"] == agent
            ]
            self.assertTrue(sent)
            self.assertEqual([(tick, {**one, "agent": agent}) for tick, one in traced], sent)

    def test_a_torn_file_replays_as_far_as_it_is_whole(self):
        whole, cuts = None, {}
        for kind, tick, end in block_ends(self.bytes):
            cuts[end - 1] = whole
            whole = tick if kind in (4, 5) else whole
            cuts[end] = cuts[end + 20] = whole
        for cut in cuts:
            self.write(f"cut/{cut}.recording", self.bytes[:cut])
        report = self.replay("cut", status=1)
        reached = {run["files"][-1]: run["last_tick"] for run in report["runs"] if not run["error"]}
        reached.pop(f"cut/{len(self.bytes) + 20}.recording")
        self.assertGreater(len(set(reached.values())), 3)
        for name, tick in reached.items():
            self.assertEqual(tick, cuts[int(name[4:-10])], name)
        refused = [f"cut/{cut}.recording" for cut, tick in cuts.items() if tick is None]
        self.assertCountEqual(
            report["errors"], [name + ": the recording ends before its checkpoint" for name in refused]
        )

    def test_damage_in_any_block_is_reported_with_its_place(self):
        start, expected = self.bytes.index(b"\n") + 1, []
        for _, _, end in block_ends(self.bytes):
            for at in (start + 9, start + 25, end - 1):
                name = f"bad/{at}.recording"
                self.write(name, self.bytes[:at] + bytes([self.bytes[at] ^ 1]) + self.bytes[at + 1 :])
                expected.append(f"{name}: the recording is damaged at byte {start}")
            start = end
        self.assertCountEqual(self.replay("bad", status=1)["errors"], expected)

    def test_other_files_are_refused_for_what_they_are(self):
        self.assertIn("format 2, from a newer brainyard", self.error_for(b"brainyard recording 2\nanything"))
        self.assertIn("as if it were text", self.error_for(self.bytes.replace(b"\n", b"\r\n")))
        self.assertEqual(self.error_for(b""), "the file is empty")
        self.assertEqual(self.error_for(b'{"op":"open"}'), "this is not a recording")
        self.assertIn(f"damaged at byte {len(self.bytes)}", self.error_for(self.bytes * 2))
        os.mkfifo(self.folder / "pipe")
        for path, error in (("absent", "No such file"), ("pipe", "not a pipe"), ("trees", "no recording")):
            self.assertIn(error, self.brainyard("replay", path, status=1).stderr)

    def test_its_sources_can_be_taken_out_and_an_edit_to_them_is_not_overwritten(self):
        versions = [one["version"] for one in self.listing(self.file, "--extract", "out")[0]["versions"]]
        self.assertCountEqual(os.listdir(self.folder / "out"), set(versions))
        for version in versions[:2]:
            folders = ("--trees", f"out/{version}/trees", "--scripts", f"out/{version}/scripts")
            self.assertEqual(
                json.loads(self.brainyard("check", "--json", *folders).stdout)["version"], version
            )
        self.listing(self.file, "--extract", "out")
        edited = self.write(f"out/{versions[0]}/trees/a.json", "{}")
        self.assertIn(
            "has been changed", self.brainyard("recordings", self.file, "--extract", "out", status=1).stderr
        )
        self.assertEqual(edited.read_text(), "{}")


class Differences(RecordingTest):
    def test_the_first_difference_is_reported(self):
        # Keeping state outside the agent is the one way to leave the promise of determinism.
        counter = 'local n = 0 brainyard.task("Count", function(bb) n = n + 1 bb:emit("at", { n = n }) end)'
        self.write("scripts/count.lua", counter)
        self.write("trees/count.json", tree(node("Count")))
        self.start("--threads", 1, "--record-file-ticks", 10)
        replies = [self.client.tick(spawn=[{"agent": 4, "tree": "count"}])]
        replies += [self.client.tick() for _ in range(19)]
        self.stop()
        counts = {reply["tick"]: reply["commands"][0]["args"]["n"] for reply in replies[10:]}
        tick = next(tick for tick, count in counts.items() if count != tick - 10)
        self.assertEqual(
            self.brainyard("replay", self.listing()[1]["file"], status=1).stdout.splitlines(),
            [
                f"world w, ticks 11 to {tick}: "
                f"the first difference is in tick {tick} at {tick} s, in agent 4",
                f'  recorded: {{"action":"at","args":{{"n":{counts[tick]}}}}}',
                f'  replayed: {{"action":"at","args":{{"n":{tick - 10}}}}}',
            ],
        )

    def test_a_trace_reads_as_the_live_one_did(self):
        game = self.start()
        game.play(3)
        with ThreadPoolExecutor() as pool:
            words = (
                "ctl",
                "trace",
                "w",
                2,
                "--ticks",
                6,
                "--seconds",
                50,
                "--admin",
                self.server.admin_address,
            )
            live = pool.submit(self.brainyard, *words)
            wait_for(lambda: game.tick() and live.done())
        self.stop()
        lines = live.result().stdout.splitlines()
        first = int(lines[0].split()[1])
        replayed = self.brainyard("replay", "rec", "--trace", 2, "--from-tick", first, "--to-tick", first + 5)
        self.assertEqual(replayed.stdout.splitlines()[:-1], lines)
        self.assertIn("no agent 66", self.brainyard("replay", "rec", "--trace", 66, status=1).stderr)


def coward(below):
    flee = node("Sequence", node("Check", value=f"hp < {below}"), command("flee"))
    return tree(node("Selector", flee, node("Swing")))


SWING = 'brainyard.task("Swing", function(bb) %s bb:emit("swing") return true end)'


class OtherBrains(RecordingTest):
    """Agent N of 1 to 4 has 100 - N * tick hit points, and flees below 30. There are 30 ticks, in 3 files."""

    def setUp(self):
        super().setUp()
        self.write("trees/coward.json", coward(30))
        self.write("scripts/swing.lua", SWING % "")
        self.start("--record-file-ticks", 10)
        agents = [1, 2, 3, 4]
        for tick in range(1, 31):
            spawn = [{"agent": agent, "tree": "coward"} for agent in agents if tick == 1]
            hp = [100 - agent * tick for agent in agents]
            self.client.tick(spawn=spawn, columns=[{"agents": agents, "vars": {"hp": hp}}])
        self.stop()

    def changed(self, *flags):
        (run,) = self.replay("rec", *flags)["runs"]
        return [(one["agent"], one["tick"]) for one in run["changed"]]

    def test_other_trees(self):
        self.assertEqual(self.changed("--trees", "trees", "--fail-on-change"), [])
        self.write("trees/coward.json", coward(50))
        shutil.rmtree(self.folder / "scripts")
        self.assertEqual(self.changed("--trees", "trees"), [(4, 13), (3, 17), (2, 26)])
        self.assertEqual(self.changed("--trees", "trees", "--from-tick", 20, "--to-tick", 25), [(3, 20)])
        text = self.brainyard(
            "replay", "rec", "--trees", "trees", "--details", 1, "--fail-on-change", status=1
        )
        self.assertEqual(
            text.stdout.splitlines(),
            [
                "world w, ticks 1 to 30: 3 agents would act differently, the first from tick 13",
                "  agent 4 (coward) from tick 13 at 13 s",
                '    recorded: {"action":"swing","args":{}}',
                '    replayed: {"action":"flee","args":{}}',
                "  and 2 more, which --json lists; in all, 3 of coward",
            ],
        )
        # Settings that are meant for a server replace nothing.
        self.write("all.toml", 'trees = "trees"')
        exact = self.brainyard(
            "replay", "rec", "--config", "all.toml", env={"BRAINYARD_MAX_AGENT_STEPS": "1"}
        )
        self.assertEqual(exact.stdout, "world w, ticks 1 to 30: no difference in 120 commands\n")

    def test_other_scripts_keep_what_they_remember_from_file_to_file_and_their_faults_count(self):
        tiring = (
            'bb:set("n", bb:get("n", 0) + 1) if bb:get("n") > 24 then bb:emit("swing") error("tired") end'
        )
        self.write("scripts/swing.lua", SWING % tiring)
        shutil.rmtree(self.folder / "trees")
        self.assertEqual(self.changed("--scripts", "scripts"), [(1, 25), (2, 25)])

    def test_other_limits(self):
        self.write("scripts/swing.lua", SWING % "for _ = 1, 500 do end")
        self.assertEqual(self.changed("--scripts", "scripts"), [])
        self.assertEqual(len(self.changed("--scripts", "scripts", "--max-script-steps", 100)), 4)

    def test_brains_that_cannot_stand_in_are_refused(self):
        def error():
            return self.brainyard("replay", "rec", "--trees", "trees", "--from-tick", 5, status=1).stderr

        self.write("trees/coward.json", tree(node("Swign")))
        self.assertRegex(error(), r"trees/coward.json:\d+:\d+: error: node 1 \(Swign\)")
        (self.folder / "trees/coward.json").unlink()
        self.assertIn("agents run the tree 'coward' at tick 4", error())
