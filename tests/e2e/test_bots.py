"""`brainyard swarm --target`: scenarios, and what is measured."""
import json
import re
import resource
import signal
import socket
import time
from collections import Counter
from types import SimpleNamespace

from harness import PATIENCE, command, freeze, node, wait_for
from mock_game import BotTest, answer_everything, awaited, error_counts, missed, once


def heard(game, action):
    return sum(player.actions().count(action) for player in game.players)


class Scenarios(BotTest):
    def test_each_bot_has_its_own_connection_id_and_tree_on_any_number_of_threads(self):
        self.brain(once(awaited("fight", input=["bot", "level", "realm"])), "fighter")
        self.brain(once(awaited("trade", input=["bot", "level", "realm"])), "trader")
        mix = [{"tree": "fighter", "weight": 3, "vars": {"level": 9}}, {"tree": "trader"}]
        self.scenario(bots=4, mix=mix, vars={"level": 1, "realm": "東"})
        for threads in (1, 3):
            game = self.game()
            flags = ["--bots", 40, "--first-bot", 101, "--threads", threads]
            report = self.play_until(game, lambda: heard(game, "fight") + heard(game, "trade") == 40, *flags)
            hellos, asks = zip(*(player.heard for player in game.players))
            self.assertEqual(sorted(hello["hello"] for hello in hellos), list(range(101, 141)))
            self.assertEqual([hello["hello"] for hello in hellos], [ask["args"]["bot"] for ask in asks])
            self.assertEqual(
                Counter((ask["name"], ask["args"]["level"], ask["args"]["realm"]) for ask in asks),
                {("fight", 9, "東"): 30, ("trade", 1, "東"): 10},
            )
            counts = {name: action["count"] for name, action in report["actions"].items()}
            self.assertEqual(counts, {"fight": 30, "trade": 10, "tcp_connect": 40})
            self.assertEqual((report["peak_bots"], report["errors"]), (40, {}))
            self.assertEqual(missed(report), ["the run: reaches its end"])

    def test_stages_bring_bots_in_by_degrees_send_the_last_away_and_bring_them_back(self):
        self.adapter("function adapter.leave(bot) bot:send(swarm.to_json { bye = swarm.now() }) end")
        stages = [{"seconds": 0.5, "bots": 5}, {"seconds": 0, "bots": 2}, {"seconds": 0.2}]
        self.scenario(stages=[*stages, {"seconds": 0, "bots": 3}, {"seconds": 1000}])
        game = self.game()

        def ids(gone):
            logs = [player.heard for player in game.players if player.heard]
            return sorted(log[0]["hello"] for log in logs if ("bye" in log[-1]) == gone)

        report = self.play_until(game, lambda: ids(gone=True) == [3, 4, 5] and ids(gone=False) == [1, 2, 3])
        self.assertEqual((report["actions"]["tcp_connect"]["count"], report["errors"]), (6, {}))
        game.close()
        self.assertTrue(all(player.heard[-1]["bye"] >= 0.5 for player in game.players))

    def test_a_ramp_does_not_connect_a_bot_before_its_time(self):
        self.adapter("function adapter.connect(bot) bot:send(swarm.to_json { bot.id, swarm.now() }) end")
        self.brain(once())
        self.scenario(stages={"seconds": 0.5, "bots": 5})
        game = self.game()
        self.assertTrue(self.play(game)["passed"])
        wait_for(lambda: len(game.players) == 5 and all(player.heard for player in game.players))
        for bot, joined in (player.heard[0] for player in game.players):
            self.assertGreaterEqual(joined, (bot - 1) * 0.1)

    def test_a_tree_alone_needs_no_scenario(self):
        flags = ["--adapter", "adapter.lua", "--tree", "bot", "--seconds", 0.5]
        done = self.brainyard("swarm", "--target", self.game().address, *flags)
        self.assertRegex(done.stdout, r"\ntcp_connect +1 +0 +0 ")
        self.assertIn("Passed, with no thresholds set.", done.stdout)

    def test_progress_is_shown(self):
        line = r"of 1000 s: 1 bots, \d+ actions/s, p50 .* ms, \d+ waiting, 0 errors"
        self.play_until(self.game(), lambda: re.search(line, self.log()), "--progress", 0.1)

    def test_there_is_no_default_target_and_the_two_kinds_of_run_do_not_mix(self):
        target = ["--target", self.game().address]
        for flags, message in [
            (["--adapter", "adapter.lua", "--tree", "bot"], "there is no default target"),
            (["--scenario", "scenario.json"], "there is no default target"),
            ([*target, "--agents", 5], "--agents is for loading a brainyard server"),
            ([*target, "--tree", "bot"], "need --adapter"),
            ([*target, "--adapter", "adapter.lua"], "either --scenario FILE or --tree NAME"),
            ([*target, "--scenario", "scenario.json", "--hz", 0], "--hz must be from 0.1"),
        ]:
            self.assertIn(message, self.brainyard("swarm", *flags, status=2).stderr)

    def test_a_fault_in_a_scenario_is_named_by_line_and_field_before_any_bot_connects(self):
        game = self.game()
        stages, mix = '"stages": [{"seconds": 1, "bots": 1}]', '"mix": [{"tree": "bot"}]'
        for lines, message in [
            ([mix, '"stages": [{"secnods": 1}]'], "a stage has no field 'secnods'. Did you mean 'seconds'?"),
            ([mix, '"stages": [{"seconds": 1, "bots": 1.5}]'], "'bots' must be a whole number from 0 to"),
            ([mix, '"stages": [{"seconds": "1m", "bots": 1}]'], "'seconds' must be a number from 0 to"),
            ([mix, '"stages": [{"seconds": 1}]'], "no stage has any 'bots'"),
            ([mix, '"stages": [{"bots": 1}]'], "'seconds' is missing"),
            ([stages, '"mix": [{"tree": "bott"}]'], "there is no tree 'bott' in trees. Did you mean 'bot'?"),
            ([stages, '"mix": [{"tree": "bot", "weight": 0}]'], "'mix' needs a tree with a 'weight' above 0"),
            ([stages, mix, '"thresholds": [{"action": "ping"}]'], "a threshold needs a limit"),
            ([stages, mix, '"thresholds": [{"p99ms": 5}]'], "a threshold has no field 'p99ms'. Did you mean"),
            ([stages, mix, f'"target": "{game.address}"'], "a scenario has no 'target'"),
            ([stages, mix, stages], "'stages' is given twice"),
        ]:
            self.write("scenario.json", '{"adapter": "adapter.lua",\n' + ",\n".join(lines) + "}")
            said = self.brainyard(*self.words(game), status=1).stderr
            self.assertRegex(said, rf"scenario\.json:{len(lines) + 1}:\d+: error: ")
            self.assertIn(message, said)
        self.scenario()
        said = self.brainyard(*self.words(game, "--report-html", "trees"), status=1).stderr
        self.assertIn("cannot write trees", said)
        self.assertEqual(game.players, [])

    def test_a_scenario_saved_on_windows_reads_like_any_other_and_its_paths_start_from_it(self):
        text = """{ // ramp\r\n"adapter": "..\\\\adapter.lua", "trees": "../trees", "mix": {"tree": "bot"},\r
                   "stages": [{"seconds": "0", "bots": "2"}, {"seconds": " 0.05"},]}"""
        self.write("deep/windows.json", text.encode("utf-16"))
        report = self.play(self.game(), "--scenario", "deep/windows.json")
        self.assertEqual(
            (report["runs"][0]["name"], report["actions"]["tcp_connect"]["count"]), ("windows", 2)
        )

    def test_the_limit_on_descriptors_is_raised_or_explained(self):
        def limited(soft, hard):
            return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))}

        self.scenario(bots=80, seconds=0.05)
        swarm = self.start(self.game(), **limited(40, 200))
        report = json.loads(swarm.communicate(timeout=PATIENCE)[0])
        self.assertEqual((report["actions"]["tcp_connect"]["count"], report["errors"]), (80, {}))
        self.assertEqual(self.start(self.game(), **limited(40, 60)).wait(PATIENCE), 1)
        self.assertRegex(self.log(), r"80 bots need \d+ file descriptors.* beyond 60.*ulimit")


class Measuring(BotTest):
    """Only lower bounds on time are asserted, which a slow machine cannot break."""

    def stalling_game(self):
        def play(player):
            for message in player.messages():
                if message.get("id") == 10:
                    time.sleep(1)
                if "id" in message:
                    player.send(id=message["id"])

        return self.game(play)

    def slower_than(self, milliseconds, action):
        return sum(count for nanos, count in action["histogram"] if nanos > milliseconds * 1e6)

    def test_actions_that_go_on_through_a_stall_are_all_late(self):
        self.brain(command("ping"))
        self.scenario(thresholds=[{"action": "ping", "max_ms": 900}, {"action": "ping", "min_count": 10}])
        game = self.stalling_game()
        report = self.play_until(game, lambda: heard(game, "ping") > 60)
        self.assertGreaterEqual(self.slower_than(500, report["actions"]["ping"]), 24)
        self.assertEqual(report["actions"]["ping"]["held_back"], 0)
        self.assertEqual(missed(report), ["the run: reaches its end", "ping: max at most 900 ms"])

    def test_what_a_waiting_bot_held_back_counts_too(self):
        # Cutting the early waits short gives the bot a pace that the machine's speed cannot change.
        early = node("AlwaysSuccess", awaited("ping", timeout=0.04))
        self.brain(once(*[early] * 9, awaited("ping"), command("done")))
        game = self.stalling_game()
        ping = self.play_until(game, lambda: heard(game, "done"))["actions"]["ping"]
        self.assertEqual(ping["count"], 10)
        self.assertGreaterEqual(ping["held_back"], 20)
        self.assertGreaterEqual(self.slower_than(500, ping), 12)
        self.assertEqual(self.slower_than(-1, ping), ping["count"] + ping["held_back"])

    def test_a_stall_of_the_swarm_itself_is_not_hidden_and_is_owned_up_to(self):
        self.brain(command("ping"))
        self.adapter(
            """local connect = adapter.connect
            function adapter.connect(bot)
              connect(bot)
              bot:every(0.02, function() adapter.command(bot, {}, bot:begin("beat")) end)
            end"""
        )
        game = self.game()
        swarm = self.start(game)
        wait_for(lambda: heard(game, "beat") > 2)
        freeze(swarm)
        time.sleep(1.1)
        before = heard(game, "ping")
        swarm.send_signal(signal.SIGCONT)
        wait_for(lambda: heard(game, "ping") > before + 55)
        report = self.interrupt(swarm)
        for action in ("ping", "beat"):
            self.assertGreaterEqual(self.slower_than(500, report["actions"][action]), 20)
        self.assertGreater(report["swarm_lag"]["latency_ms"]["max"], 900)
        self.assertIn("The swarm itself ran up to", report["warnings"][0])

    def test_an_unanswered_action_counts_as_the_timeout_and_fails_in_the_tree(self):
        self.adapter(
            "adapter.commands = { sulk = function(bot, _, action) print('sulking') action:untimed() end }"
        )
        self.brain(once(node("Selector", awaited("ping"), command("sulk")), command("ping")))
        self.scenario(timeout=0.3, reconnect=0.01, thresholds={"action": "ping", "p50_ms": 299, "errors": 1})
        game = self.game(lambda player: list(player.messages()))
        report = self.play_until(game, lambda: heard(game, "ping") == 2)
        ping = report["actions"]["ping"]
        self.assertEqual((ping["count"], ping["unanswered"], report["errors"]["timeout"]["count"]), (2, 2, 2))
        self.assertEqual(missed(report)[1:], ["ping: p50 at most 299 ms", "ping: at most 1 errors"])
        self.assertEqual(
            (report["actions"]["sulk"]["count"], report["actions"]["sulk"]["latency_ms"]), (1, None)
        )
        self.assertIn("sulking", self.log())

    def test_refusals_are_not_errors_and_errors_are_counted_by_kind(self):
        def play(player):
            answers = {"buy": {"fail": True}, "sell": {"error": "database", "detail": "deadlock"}}
            for message in player.messages():
                if "id" in message:
                    player.send(id=message["id"], **answers.get(message["name"], {}))

        self.brain(once(node("Selector", awaited("buy"), awaited("sell"), awaited("sell"), awaited("done"))))
        limits = [
            {"error_percent": 39},
            {"error_percent": 40},
            {"action": "buy", "errors": 0, "min_count": 2},
        ]
        self.scenario(thresholds=[*limits, {"action": "bye", "errors": 0}])
        game = self.game(play)
        report = self.play_until(game, lambda: heard(game, "done"))
        self.assertEqual(report["errors"], {"database": {"count": 2, "example": "deadlock"}})
        self.assertEqual([report["actions"]["buy"][field] for field in ("failed", "errors")], [1, 0])
        self.assertEqual(
            missed(report)[1:],
            ["all actions: at most 39% errors", "buy: at least 2 sent", "bye: at most 0 errors"],
        )
        self.assertIn("no bot sent it", report["checks"][-1]["found"])

    def test_a_dropped_bot_comes_back_with_a_new_brain_and_its_open_action_counts(self):
        def play(player):
            if len(player.server.players) > 2:
                return answer_everything(player)
            next(message for message in player.messages() if "id" in message)

        self.brain(once(awaited("login"), awaited("done")))
        self.scenario(reconnect=0.01)
        game = self.game(play)
        report = self.play_until(game, lambda: heard(game, "done"))
        self.assertEqual(
            [player.actions() for player in game.players], [["login"], ["login"], ["login", "done"]]
        )
        self.assertEqual(error_counts(report), {"disconnected": 2, "unanswered": 2})
        self.assertGreaterEqual(report["actions"]["login"]["latency_ms"]["p50"], PATIENCE * 1000)

    def test_a_run_in_which_no_bot_connects_fails(self):
        self.scenario(bots=3, seconds=0.05)
        with socket.socket() as own:
            own.bind(("127.0.0.1", 0))
            report = self.play(SimpleNamespace(address=f"127.0.0.1:{own.getsockname()[1]}"), status=1)
        self.assertEqual(report["errors"], {"cannot_connect": {"count": 3, "example": "Connection refused"}})
        self.assertEqual(missed(report), ["the run: a bot connects"])
