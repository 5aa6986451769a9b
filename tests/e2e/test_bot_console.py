"""`swarm --admin`: the console, its debugger and /metrics, for bots."""
import json
import re
import urllib.error
import urllib.request

from harness import PATIENCE, node, wait_for
from mock_game import BotTest, awaited


class Console(BotTest):
    def setUp(self):
        super().setUp()
        self.adapter("function adapter.cancel() end swarm.count('odd\\n\"name', 2)")
        self.brain(node("Sequence", awaited("ping", input=["bot"]), node("Wait", time=0.02)))
        self.players = self.game()
        self.swarm = self.start(self.players, "--admin", "127.0.0.1:0", "--threads", 2, "--bots", 8)
        self.admin = wait_for(lambda: re.search(r"console is at (http://\S+)/", self.log()))[1]
        wait_for(lambda: self.ask("/api/swarm")["bots"] == 8)

    def ask(self, path):
        try:
            with urllib.request.urlopen(self.admin + path, timeout=PATIENCE) as answer:
                text = answer.read().decode()
                return json.loads(text) if path.startswith("/api/") else text
        except urllib.error.HTTPError as refusal:
            return refusal.code

    def test_live_figures_and_metrics_follow_the_run_and_agree_with_its_report(self):
        def pings():
            return sum(
                action["count"] for action in self.ask("/api/swarm")["actions"] if action["name"] == "ping"
            )

        seen = wait_for(pings)
        wait_for(lambda: pings() > seen and self.ask("/api/swarm")["counters"] == {'odd\n"name': 4})
        metrics = self.ask("/metrics")
        self.assertIn("\nbrainyard_swarm_bots 8\n", metrics)
        self.assertIn('\nbrainyard_swarm_counter{name="odd\\n\\"name"} 4\n', metrics)
        self.assertIn('brainyard_swarm_action_seconds_bucket{action="tcp_connect",le="+Inf"} 8\n', metrics)
        self.assertIn("\nbrainyard_ticks_total ", metrics)
        self.assertIn("<html", self.ask("/"))
        counted = float(re.search(r'brainyard_swarm_actions_total{action="ping"} (\S+)', metrics)[1])
        report = self.interrupt(self.swarm)
        self.assertTrue(seen < counted <= report["actions"]["ping"]["count"])
        self.assertEqual(report["errors"], {})

    def test_any_bot_shows_its_tree_and_its_decoded_packets_and_trees_reload(self):
        inspect = "/api/inspect?world=bots-2&agent=5"
        wait_for(lambda: self.ask(inspect) != 404, "a connected bot's first tick")
        self.assertEqual(self.ask(inspect)["vars"], {"bot": 5})
        wait_for(lambda: self.ask("/api/watch?world=bots-2&agent=5")["ticks"])
        packets = wait_for(lambda: len(found := self.ask("/api/packets?agent=5")["packets"]) > 3 and found)
        sent, received = packets[:2] if packets[0]["direction"] == "sent" else packets[1:3]
        asked = json.loads(sent["decoded"])
        self.assertEqual((asked["args"], json.loads(received["decoded"])), ({"bot": 5}, {"id": asked["id"]}))
        self.assertEqual(json.loads(bytes.fromhex(sent["hex"])), asked)
        later = self.ask(f"/api/packets?agent=5&after={sent['number']}")["packets"]
        self.assertEqual(later[0], received)
        self.assertEqual([self.ask(f"/api/packets?agent={bot}") for bot in (9, "x")], [404, 400])

        self.brain(awaited("pong"))
        wait_for(lambda: all("pong" in player.actions() for player in self.players.players))
        self.assertEqual(self.interrupt(self.swarm)["errors"], {})
