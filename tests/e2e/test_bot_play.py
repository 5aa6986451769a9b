"""What bots bring to a run and take from it: accounts, variables, sight, reloads, counters and verdicts."""
import json

from harness import command, node, wait_for
from mock_game import BotTest, awaited, missed, once
from test_bot_reports import EAST, Page

SIGHT = {"space": {"position": "pos"}}


def has_heard(game, action, times=1):
    return lambda: sum(player.actions().count(action) for player in game.players) >= times


def refuse_everything(player):
    for message in player.messages():
        if "id" in message:
            player.send(id=message["id"], fail=True)


class Accounts(BotTest):
    def test_each_bot_has_its_own_row_however_the_file_was_saved(self):
        clean = 'user,pin\nann,007\n"b,b",\n狼,"a""b"\n'
        excel = '\ufeffuser; pin ;\r\n\r\nann;007;\r\n;;\r\nb,b;;\r\n狼;"a""b";\r\n'
        for content in (clean, excel, clean.replace(",", "\t").replace("b\tb", "b,b").encode("utf-16")):
            self.write("people.csv", content)
            start = "say(bot.id, swarm.to_json(bot.account))"
            _, said = self.script(self.game(), start, "--first-bot", 2, bots=2, accounts="people.csv")
            self.assertEqual(said, ['2 {"pin":"","user":"b,b"}', '3 {"pin":"a\\"b","user":"狼"}'])

    def test_a_file_that_will_not_do_is_refused_before_any_bot_connects(self):
        game = self.game()
        for content, message in [
            ("user\nann\n", "people.csv has 1 account under its row of names, and bots 1 to 2 need 2"),
            ("user,pin\nann,1\nbob,2,3\n", "people.csv:3:1: error: column C has no name"),
            ("user,user\n", "people.csv:1:1: error: two columns are named 'user'"),
            ('user\n"ann\nbob\n', "people.csv:2:"),
        ]:
            self.write("people.csv", content)
            said = self.brainyard(*self.words(game, "--accounts", "people.csv", "--bots", 2), status=1).stderr
            self.assertIn(message, said)
        self.assertEqual(game.players, [])

    def test_a_variable_on_the_command_line_reaches_the_tree_and_the_adapter(self):
        self.adapter("print('zone is', swarm.vars.zone)")
        self.brain(once(command("done", input=["zone", "level", "pin", "home", "kept"])))
        self.scenario(vars={"zone": "west", "kept": True}, mix=[{"tree": "bot", "vars": {"level": 1}}])
        game, given = self.game(), ["zone=a=b,c", "level=9", "pin=007", "home=[1,2]"]
        self.play_until(game, has_heard(game, "done"), *(word for one in given for word in ("--var", one)))
        expected = {"zone": "a=b,c", "level": 9, "pin": "007", "home": [1, 2], "kept": True}
        self.assertEqual(game.players[0].heard[-1]["args"], expected)
        self.assertIn("zone is a=b,c", self.log())
        self.assertIn("NAME=VALUE", self.brainyard(*self.words(game, "--var", "zone"), status=2).stderr)


class Brains(BotTest):
    def test_an_entity_is_known_until_the_last_bot_that_saw_it_forgets_it(self):
        self.adapter(
            """local wolf, bots = swarm.integer "18446744073709551615", {}
            function adapter.connect(bot)
              bots[bot.id] = bot
              bot:set("wolf", wolf)
              bot:see(wolf, { hp = 9, pos = { 1, 2 } })
              bot:see(wolf, { hp = 5 })
              if bots[1] and bots[2] then bots[1]:set("leads", true) end
            end
            adapter.commands = {
              forget = function(_, args, action) bots[args.who]:forget(wolf) action:untimed() end,
            }"""
        )
        look = awaited("look", bind={"hp": "entity(wolf).hp", "pos": "entity(wolf).pos"})
        forget = [awaited("forget", bind={"who": str(who)}) for who in (1, 2)]
        self.brain(once(node("Check", value="leads"), look, forget[0], look, forget[1], look))
        self.scenario(bots=2)
        game = self.game()
        self.assertEqual(self.play_until(game, has_heard(game, "look", 3))["errors"], {})
        looks = [message["args"] for player in game.players for message in player.heard]
        self.assertEqual([look or None for look in looks], [{"hp": 5, "pos": [1, 2]}] * 2 + [None])

    def test_a_bot_finds_the_nearest_of_what_it_sees_and_picks_the_weakest(self):
        self.write("trees/bots.game.json", json.dumps(SIGHT))
        self.adapter(
            """function adapter.connect(bot)
              bot:set("pos", { 0, 0 })
              bot:see(11, { pos = { 1, 0 }, hp = 50, scene = "cave" })
              bot:see(12, { pos = { 0, 3 }, hp = 40, scene = "town" })
              bot:see(13, { pos = { 6, 0 }, hp = 20, scene = "town" })
              bot:see(14, { pos = { 90, 0 }, hp = 1, scene = "town" })
            end
            adapter.commands = {
              stir = function(bot, _, action)
                bot:forget(12)
                bot:see(14, { pos = { 0, 8 } })
                action:untimed()
              end,
            }"""
        )
        pick = node("Pick", output=["weakest"], lowest="it.hp", **{"from": "near(10)"})
        look = awaited("look", bind={"nearest": "nearest(10, it.scene == 'town')", "weakest": "weakest"})
        self.brain(once(pick, look, awaited("stir"), pick, look))
        for flags in ([], ["--admin", "127.0.0.1:0"]):
            game = self.game()
            report = self.play_until(game, has_heard(game, "look", 2), "--bots", 1, *flags)
            looks = [message["args"] for message in game.players[0].heard]
            self.assertEqual(looks, [{"nearest": 12, "weakest": 13}, {"nearest": 13, "weakest": 14}])
            self.assertEqual(report["errors"], {})

    def test_the_trees_are_loaded_once_and_checked_against_the_scenario_with_or_without_a_console(self):
        self.write("scripts/hello.lua", "print 'hello from loading'")
        self.scenario(mix={"tree": "bott"})
        for flags in ([], ["--admin", "127.0.0.1:0"]):
            log = self.brainyard(*self.words(self.game(), *flags), status=1).stderr
            self.assertRegex(log, "there is no tree 'bott' in .*'bot'")
            self.assertEqual(log.count("hello from loading"), 1, log)

    def test_trees_reload_during_a_run_and_broken_files_change_nothing(self):
        game = self.game()
        swarm = self.start(game, "--threads", 2, "--bots", 8)
        wait_for(has_heard(game, "ping"))
        self.write("trees/bot.json", "{")
        wait_for(lambda: "the bots stay on version" in self.log())
        self.brain(awaited("pong"))
        wait_for(
            lambda: len(game.players) == 8 and all("pong" in player.actions() for player in game.players)
        )
        report = self.interrupt(swarm)
        self.assertEqual((report["errors"], report["actions"]["tcp_connect"]["count"]), ({}, 8))

    def test_timers_go_on_while_a_leaving_bot_is_owed_an_answer(self):
        self.adapter(
            """adapter.commands = { ping = function(bot, args, action)
              bot:after(0.5, function() adapter.command(bot, args, action) end)
            end }
            function adapter.leave(bot)
              local action, rings = bot:begin "logout", 0
              bot:every(0.01, function()
                rings = rings + 1
                if rings == 3 then adapter.command(bot, {}, action) end
              end)
            end"""
        )
        self.scenario(stages=[{"seconds": 0, "bots": 1}, {"seconds": 0.4}])
        game = self.game()
        self.assertEqual(self.play(game)["errors"], {})
        self.assertEqual(game.players[0].actions()[-1], "logout")

    def test_a_login_that_never_ends_does_not_hold_up_the_run(self):
        self.adapter("function adapter.start(bot) while true do bot:sleep(0.01) end end")
        self.scenario(seconds=0.05)
        self.assertEqual(missed(self.play(self.game(), status=1)), ["the run: a bot connects"])


class Verdicts(BotTest):
    def test_a_run_in_which_every_action_is_refused_or_ignored_fails_with_no_threshold(self):
        for play, timeout in ((refuse_everything, 100), (lambda player: list(player.messages()), 0.5)):
            self.scenario(timeout=timeout, reconnect=0.01)
            game = self.game(play)
            report = self.play_until(game, has_heard(game, "ping", 2))
            self.assertIn("the run: an action succeeds", missed(report))
            self.assertIn("No 'ping' succeeded", report["warnings"][-1])

    def test_failures_have_a_threshold_and_come_first_with_counters_and_each_actions_plot(self):
        def play(player):
            for message in player.messages():
                if "id" in message:
                    player.send(id=message["id"], fail=message["id"] == 1)

        self.adapter("function adapter.leave() swarm.count('gold', 2.5) swarm.count('<b>') end")
        self.brain(once(node("Selector", awaited("buy"), awaited("buy")), awaited("buy"), awaited("buy")))
        self.scenario(thresholds=[{"action": "buy", "failed_percent": limit} for limit in (24, 25)])
        game = self.game(play)
        report = self.play_until(game, has_heard(game, "buy", 4), "--report-json", "a.json")
        self.assertEqual(missed(report)[1:], ["buy: at most 24% failed"])
        details = report["timeline_details"]
        waits = sum(count for histogram in details["actions"]["buy"] for _, count in histogram)
        self.assertEqual((sum(details["failed"]), waits), (1, 4 + report["actions"]["buy"]["held_back"]))

        report["runs"][0]["id"] = "again"
        both = ["report", "a.json", self.write("b.json", report), EAST]
        merged = json.loads(self.brainyard(*both, "--json", status=1).stdout)
        self.assertEqual(merged["counters"], {"gold": 5, "<b>": 2})
        self.assertEqual(sum(merged["timeline_details"]["failed"]), 2)
        text = self.brainyard("report", "a.json", "--report-html", "page.html", status=1).stdout
        self.assertLess(text.index("failed buy x 1: 25.0%"), text.index("p99"))
        page = Page(self.folder / "page.html")
        self.assertLess(page.text.index("Failures"), page.text.index("Latency over time"))
        self.assertEqual((page.tags.count("g"), "b" in page.tags, "<b>" in page.text), (2, False, True))

    def test_a_report_is_compared_with_an_earlier_one(self):
        later = json.loads(EAST.read_text())
        earlier = later["actions"]["join"]["latency_ms"]["p50"]
        for bucket in later["actions"]["join"]["histogram"]:
            bucket[0] *= 2
        later["actions"]["dance"] = later["actions"].pop("attack")
        words = ["report", self.write("later.json", later), "--compare", EAST, "--report-html", "page.html"]
        compared = json.loads(self.brainyard(*words, "--json", status=None).stdout)["comparison"]["actions"]
        medians = {row["action"]: row["p50_ms"] for row in compared}
        self.assertEqual(medians["join"]["before"], earlier)
        self.assertAlmostEqual(medians["join"]["now"] / earlier, 2, delta=0.03)
        self.assertEqual((medians["attack"]["now"], medians["dance"]["before"]), (None, None))
        self.assertRegex(self.brainyard(*words, status=None).stdout, r"join: .*p50_ms \S+ -> \S+ \(\+10\d%\)")
        self.assertIn("Compared with an earlier run", Page(self.folder / "page.html").text)
        game = self.game()
        self.assertIn(
            "absent.json", self.brainyard(*self.words(game, "--compare", "absent.json"), status=1).stderr
        )
        self.assertEqual(game.players, [])
