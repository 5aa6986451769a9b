"""Scenarios that test a fight: states, counts, seeds, slow replies, JUnit and coverage."""
import json
from xml.etree import ElementTree

from harness import REPOSITORY, ProjectTest, command, node, tree


def cast(spell, **more):
    return command("Cast", params={"spell": spell, "seconds": 4}, **more)


BOSS = tree(node(
    "StateMachine",
    node("State", node("Transition", to="fight", on="aggro"), state="idle"),
    node("State", node("Transition", to="dead", when="hp <= 0"), node("Transition", to="dead", on="slain"),
         node("Selector",
              node("Sequence", node("Check", value="hp < 10"), command("Flee")),
              node("Cooldown", cast("meteor"), duration="math.random(10, 20)")), state="fight"),
    node("State", state="dead"),
    initial="idle"))
PULL = [{}, {"events": ["aggro"]}]
WAITS = {"await": True}


class FightScenarioTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("trees/boss.json", json.dumps(BOSS, indent=1))

    def outcome(self, status, *steps, flags=(), **fields):
        self.write("trees/boss.test.json", {"vars": {"hp": 100}, **fields, "steps": steps})
        return self.brainyard("test", *flags, status=status).stdout

    def fails(self, message, *steps, **fields):
        self.assertIn(message, self.outcome(1, *steps, **fields))

    def test_the_current_state_is_checked(self):
        self.outcome(0, {"expect_state": "idle"}, {"events": ["aggro"], "expect_state": {"1": ["fight"]}})
        self.fails("agent 1 is in fight instead of idle", *PULL, {"expect_state": "idle"})

    def test_counts_gaps_and_means_hold_over_many_seeds(self):
        self.outcome(0, *PULL, {"seconds": 200, "expect_counts": [
            {"action": "Cast", "args": {"spell": "meteor"}, "count": [10, 20], "first": [9, 19],
             "gap": [10, 20], "mean_gap": [14, 16], "mean_count": [12, 14], "mean_args": {"seconds": 4}},
            {"action": "Flee", "count": 0}]}, seeds=20)

    def test_each_wrong_count_is_named(self):
        for message, wanted in [
                ("times instead of at most 2", {"count": [None, 2]}),
                ("s into the step instead of at least 30", {"first": [30, None]}),
                ("instead of 12 to 20, at", {"gap": [12, 20]}),
                ("has a mean gap of 1", {"mean_gap": [10, 12]}),
                ("has a mean count of", {"mean_count": 40}),
                ("has a mean 'seconds' of 4 instead of 5", {"mean_args": {"seconds": 5}}),
                ("has no number for 'spell'", {"mean_args": {"spell": 5}}),
                ("'gap' must be a number, or [least, most]", {"gap": [20, 10]}),
                ("this needs 'count'", {})]:
            with self.subTest(message):
                self.fails(message, *PULL, {"seconds": 100, "expect_counts": {"action": "Cast", **wanted}},
                           seeds=10)

    def test_a_gap_is_broken_by_stopping_and_needs_two_commands(self):
        self.write("trees/boss.json", tree(node("Limiter", cast("meteor"), maxLoop=3)))
        every_second = {"action": "Cast", "gap": 1}
        self.fails("was not sent in the last 7 s", {"seconds": 10, "expect_counts": every_second})
        self.fails("there is no gap to check", {"expect_counts": every_second})
        self.fails("Cast was never sent", {"ticks": 3}, {"expect_counts": every_second})

    def test_a_failure_names_a_seed_that_can_be_played_alone(self):
        steps = (*PULL, {"seconds": 18, "expect_some": ["Cast"]})
        seed = int(self.outcome(1, *steps, seeds=100, seed=1).split("--only-seed ")[1].split()[0])
        self.fails(f"seed {seed}, step 3", *steps, seeds=100, flags=["--only-seed", str(seed)])
        self.assertGreater(seed, 1)
        self.outcome(0, *steps, seeds=100, flags=["--only-seed", str(seed - 1)])

    def test_expect_some_counts_repeats(self):
        self.fails("Cast is listed 3 times, but was sent 1 time", {},
                   {**PULL[1], "expect_some": ["Cast"] * 3})
        self.outcome(0, *PULL, {"seconds": 60, "expect_some": ["Cast"] * 3})

    def test_an_expectation_of_something_that_cannot_occur_is_an_error(self):
        for message, step in [
                ("no tree or script sends 'Csat'; did you mean 'Cast'?", {"expect_never": ["Csat"]}),
                ("no tree or script sends 'Dance'", {"expect_counts": {"cancel": "Dance", "count": 0}}),
                ("an argument 'spel'", {"expect_never": {"action": "Cast", "args": {"spel": "meteor"}}}),
                ("the value 'metoer'; did you mean 'meteor'?",
                 {"expect_never": {"action": "Cast", "args": {"spell": "metoer"}}}),
                ("no machine has a state 'fihgt'; did you mean 'fight'?", {"expect_state": "fihgt"}),
                ("nothing sets a variable 'tagret'", {"expect_vars": {"tagret": None}}),
                ("this scenario has no agent 2", {"expect": {"2": []}})]:
            with self.subTest(message):
                self.fails(message, step)

    def test_a_name_from_another_tree_or_put_together_by_a_script_is_no_error(self):
        self.write("trees/wolf.json", tree(command("Howl")))
        self.outcome(0, {"expect_never": ["Howl"]})
        self.write("scripts/a.lua", 'brainyard.task("Say", function(bb) bb:emit("say_" .. bb:get("hp")) '
                                    'return true end)')
        self.write("trees/boss.json", tree(node("Say")))
        self.outcome(0, {"expect": ["say_100"], "expect_never": ["say_99"]})
        self.fails("did you mean 'Howl'?", {"expect_never": ["Hwol"]})

    def test_an_answers_time_may_depend_on_the_arguments(self):
        self.write("trees/boss.json", tree(node("Sequence", cast("meteor", **WAITS), cast("jab", **WAITS),
                                                command("Rest", **WAITS))))
        by_spell = [{"args": {"spell": "meteor"}, "after": 3}, {"after": 1}]
        for answer, seconds in [(by_spell, 4), ({"after": {"arg": "seconds"}}, 8)]:
            self.outcome(0, {"seconds": 20, "expect_counts": {"action": "Rest", "first": seconds}},
                         answer={"Cast": answer})
        self.fails("has no number of seconds in 'spell'", {}, answer={"Cast": {"after": {"arg": "spell"}}})

    def test_a_delayed_reply_lets_the_game_answer_a_cancelled_command(self):
        self.write("trees/boss.json", tree(node(
            "Sequence", node("Not", node("Guard", cast("meteor", **WAITS), value="not stunned")),
            command("Reel", **WAITS))))
        self.outcome(0, {"ticks": 2, "expect": []},
                     {"set": {"stunned": True}, "expect": ["Cast"]},
                     {"expect": [], "expect_vars": {"landed": True}},
                     {"expect": [{"cancel": "Cast"}, "Reel"]},
                     reply_delay=2, answer={"Cast": {"after": 1, "set": {"landed": True}}})

    def test_junit_holds_each_scenario_and_keeps_names_as_text(self):
        self.write("trees/boss.test.json", {"scenarios": [
            {"name": '<龙> & "x"\x01\uffff', "steps": [{}]},
            {"name": "wrong", "steps": [{"expect": "Flee"}]}]})
        self.write("trees/other.test.json", "{")
        self.brainyard("test", "--junit", "out/results.xml", status=1)
        root = ElementTree.parse(self.folder / "out/results.xml").getroot()
        self.assertEqual([root.get(key) for key in ("tests", "failures", "errors")], ["3", "1", "1"])
        self.assertEqual([case.get("name") for case in root[0]], ['<龙> & "x" ?', "wrong"])
        self.assertIn("did not send Flee", root.find(".//failure").get("message"))

    def test_junit_is_written_when_the_trees_do_not_load(self):
        self.write("trees/boss.json", "{")
        self.outcome(1, {}, flags=["--junit", "results.xml"])
        self.assertIn("trees/boss.json", ElementTree.parse(self.folder / "results.xml").find(".//error").text)

    def test_coverage_lists_what_was_never_taken_at_its_line(self):
        self.write("trees/unused.json", tree(command("Howl")))
        lines = self.outcome(0, *PULL, {"events": ["slain"]}, flags=["--coverage"]).splitlines()[1:-1]
        self.assertEqual([line.split(": ")[1] for line in lines[:-1]],
                         ["transition never taken", "branch never taken", "branch never taken"])
        source = (self.folder / "trees/boss.json").read_text().splitlines()
        for line, text in zip(lines, ("hp <= 0", "Flee")):
            number = int(line.split(":")[1])
            self.assertIn(text, "".join(source[number:number + 7]).split("}")[0])
        self.assertEqual(lines[-1], "Covered 6 of 8 nodes, 3 of 3 states and 2 of 3 transitions")
        alone = self.outcome(0, {}, flags=["--coverage", "trees/boss.json"])
        self.assertIn("state never entered", alone)
        self.assertNotIn("unused", alone)

    def test_the_example_boss_is_fully_covered(self):
        shown = self.brainyard("test", "--coverage", "--trees", REPOSITORY / "trees", "--scripts",
                               REPOSITORY / "scripts", REPOSITORY / "trees/boss").stdout
        self.assertNotRegex(shown, r"boss/\w+\.json:\d+:\d+: \w+ never")
        self.assertRegex(shown, r"(\d+) of \1 states and (\d+) of \2 transitions")
