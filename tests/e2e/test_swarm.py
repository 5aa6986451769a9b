"""`brainyard swarm` against a real server."""
import json
import shutil
import socket
import time

from fleet import Relay
from harness import REPOSITORY, ProjectTest


def right_answer(agents, ticks):
    counts = dict.fromkeys(["flee", "attack", "chase", "wander"], 0)
    for agent in range(agents):
        tick = 1
        while tick <= ticks:
            noise = ((agent * 7919 + (tick + agent) // 8 * 104729) % 1000003) ** 2 % 1000003
            hp, dist = 5 + noise % 96, noise // 96 % 200 / 10
            action = "flee" if hp < 20 else "attack" if dist <= 1.5 else "chase" if dist <= 10 else "wander"
            counts[action] += 1
            tick += 1 + {"flee": 3, "attack": 2}.get(action, 0)
    return counts


class StallingRelay(Relay):
    """Holds the tenth reply back for a second, so that the stall comes early in a run on any machine."""

    def copy(self, source, sink):
        if source.getpeername()[1] == self.target:
            for _ in range(9):
                sink.sendall(source.recv(1 << 16))
            time.sleep(1)
        super().copy(source, sink)


class Swarm(ProjectTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(REPOSITORY / "trees/bench", self.folder / "trees/bench")
        self.write("scripts/skirmish.lua", (REPOSITORY / "scripts/skirmish.lua").read_text())

    def swarm(self, server, *flags, status=0):
        return self.brainyard(
            "swarm",
            "--connect",
            server.address,
            "--agents",
            203,
            "--hz",
            0,
            "--ticks",
            30,
            *flags,
            status=status,
        )

    def test_counts_are_right_for_each_workload_and_encoding(self):
        server = self.serve()
        for workload in ("skirmish", "skirmish-lua"):
            for encoding in ("protobuf", "json"):
                with self.subTest(workload=workload, encoding=encoding):
                    report = json.loads(
                        self.swarm(
                            server,
                            "--workload",
                            workload,
                            "--encoding",
                            encoding,
                            "--worlds",
                            5,
                            "--connections",
                            2,
                            "--json",
                        ).stdout
                    )
                    self.assertEqual(report["commands"], right_answer(203, 30))
                    self.assertEqual(report["expected"], report["commands"])
                    self.assertTrue(report["passed"])
                    waits = [report["latency_ms"][name] for name in ("p50", "p90", "p99", "p999", "max")]
                    self.assertEqual(waits, sorted(waits))
        self.assertEqual(server.status()["worlds"], 0)

    def test_a_paced_run_has_hz_times_seconds_ticks(self):
        done = self.brainyard(
            "swarm", "--connect", self.serve().address, "--agents", 20, "--hz", 50, "--seconds", 0.2
        )
        self.assertRegex(done.stdout, r"ticks +10 in")
        self.assertIn("The command counts are right.", done.stdout)

    def test_a_brain_that_decides_wrongly_fails_the_run(self):
        brain = self.folder / "trees/bench/skirmish.json"
        brain.write_text(brain.read_text().replace("dist <= 10", "dist < 10"))
        self.assertIn("WRONG", self.swarm(self.serve(), status=1).stdout)

    def test_a_missing_tree_is_named_and_leaves_no_world_behind(self):
        server = self.serve()
        self.assertIn('no tree "elsewhere"', self.swarm(server, "--tree", "elsewhere", status=1).stderr)
        self.assertEqual(server.status()["worlds"], 0)

    def test_the_servers_token_is_needed_and_accepted(self):
        token = self.write("token", "a-long-enough-secret-for-a-test\r\n")
        server = self.serve("--token-file", token)
        self.assertIn("unauthorized", self.swarm(server, status=1).stderr)
        self.swarm(server, "--token-file", token)

    def test_a_port_where_nobody_listens_or_answers_is_reported(self):
        with socket.socket() as own:
            own.bind(("127.0.0.1", 0))
            flags = ["swarm", "--connect", f"127.0.0.1:{own.getsockname()[1]}"]
            self.assertIn("cannot connect", self.brainyard(*flags, status=1).stderr)
            self.assertIn("--worlds", self.brainyard(*flags, "--agents", 1, "--worlds", 2, status=2).stderr)
            own.listen()
            self.assertIn("has not answered", self.brainyard(*flags, "--timeout", 0.1, status=1).stderr)

    def test_a_stall_shows_in_the_percentiles_and_not_only_in_the_maximum(self):
        # A 1 s pause makes 50 ticks of 150 late. These are lower bounds, which a slow machine only helps.
        relay = StallingRelay(self.serve().port)
        self.addCleanup(relay.close)
        flags = ["--connect", f"127.0.0.1:{relay.port}", "--agents", 10, "--hz", 50, "--seconds", 3]
        report = json.loads(self.brainyard("swarm", *flags, "--json").stdout)
        self.assertTrue(report["passed"])
        self.assertGreaterEqual(report["missed_ticks"], 40)
        self.assertGreater(report["latency_ms"]["p90"], 500)
