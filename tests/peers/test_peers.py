"""Bots against servers that others wrote. `run` fetches and builds those."""
import json
import os
import subprocess
from pathlib import Path

from harness import PATIENCE, wait_for
from mock_game import ECHOES, StarterTest, action_counts, error_counts
from mock_servers import LossyRelay, at


class PeerTest(StarterTest):
    def launch(self, *words):
        """Gives the server's process and its port."""
        server = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.addCleanup(server.__exit__, None, None, None)
        self.addCleanup(server.kill)
        return server, int(server.stdout.readline())


class Colyseus(PeerTest):
    def test_200_bots_play_in_one_room_whose_counts_are_the_reports(self):
        room, port = self.launch("node", Path(__file__).parent / "colyseus/room.mjs")
        report = self.play_starter("colyseus", f"ws://127.0.0.1:{port}", bots=200, seconds=10)
        counts = json.loads(room.communicate(timeout=PATIENCE)[0].splitlines()[-1])
        self.assertEqual([counts[name] for name in ("rooms", "joined", "peak", "left")], [1, 200, 200, 200])
        sent = {
            "matchmake": 200,
            "ws_connect": 200,
            "join": 200,
            "move": counts["move"],
            "say": counts["say"],
        }
        self.assertEqual(action_counts(report), sent)
        self.assertEqual((report["total"]["failed"], report["peak_bots"]), (counts["refused"], 200))
        self.assertGreater(counts["say"], 200)
        self.assertLess(len((self.folder / "bots/adapter.lua").read_text().splitlines()), 40)


class Kcp(PeerTest):
    def setUp(self):
        super().setUp()
        self.server, port = self.launch(os.environ["KCP_ECHO"])
        self.address = f"kcp://127.0.0.1:{port}"

    def test_messages_of_every_size_arrive_in_order_when_a_tenth_of_the_datagrams_are_lost(self):
        relay = self.running(LossyRelay(self.address, 0.1))
        report, _ = self.script(relay, "bot:connect() " + ECHOES % 150000, bots=10)
        self.assertEqual((report["errors"], report["counters"]), ({}, {"echoed": 300}))
        self.assertAlmostEqual(relay.lost / (relay.lost + relay.passed), 0.1, delta=0.02)

    def test_the_starter_plays_through_the_same_loss(self):
        # The server only sends back what it gets, so the bots' requests must carry their own yes.
        def expect_yes(adapter):
            return adapter.replace("seq = action.id,", "seq = action.id, ok = true,")

        relay = self.running(LossyRelay(self.address, 0.1))
        report = self.play_starter("kcp", relay.address, bots=20, seconds=3, change=expect_yes)
        self.assertEqual((report["actions"]["login"]["count"], report["total"]["failed"]), (20, 0))
        self.assertGreaterEqual(report["actions"]["say"]["count"], 20)

    def test_a_server_that_vanishes_without_a_word_is_noticed(self):
        relay = self.running(LossyRelay(self.address, 0))
        self.write(
            "adapter.lua",
            """return { command = function(bot, _, action) bot:send "ping" action:untimed() end,
                        receive = function() print "answered" end }""",
        )
        self.scenario(timeout=2)
        swarm = self.start(at(relay.address))
        wait_for(lambda: "answered" in self.log())
        relay.share = 1
        wait_for(lambda: "acknowledged nothing" in self.log())
        self.assertEqual(error_counts(self.interrupt(swarm)), {"disconnected": 1})
