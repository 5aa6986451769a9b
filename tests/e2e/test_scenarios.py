"""`brainyard test`, and the examples that ship in trees/."""
import re
import subprocess

from harness import BRAINYARD, REPOSITORY, ProjectTest, command, environment, node, tree, wait_for

WOLF = tree(node(
    "ReactiveSelector",
    node("Sequence", node("Check", value="dist <= 1.5"), command("attack")),
    node("Guard", node("Sequence", command("move_to", input=["target"], output=["took"], **{"await": True}),
                       command("arrived", input=["took"])), value="dist <= 10"),
    command("wander")))
NEAR = {"dist": 5, "target": 9}


class ScenarioTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("trees/wolf.json", WOLF)

    def outcome(self, status, *steps, flags=(), **fields):
        self.write("trees/wolf.test.json", {**fields, "steps": steps})
        return self.brainyard("test", *flags, status=status).stdout

    def passes(self, *steps, **fields):
        shown = self.outcome(0, *steps, **fields)
        self.assertEqual(shown, "ok    trees/wolf.test.json\n1 passed, 0 failed\n")

    def fails(self, message, *steps, **fields):
        self.assertIn(message, self.outcome(1, *steps, **fields))

    def test_the_manuals_example_passes_and_fails_as_printed(self):
        manual = (REPOSITORY / "docs/reference/scenarios.md").read_text()
        example = re.search(r"```json\n(.*?)```", manual, re.S)[1]
        self.write("trees/wolf.test.json", example)
        self.brainyard("test")
        self.write("trees/wolf.test.json", example.replace('"target": 9', '"target": 8', 1))
        failure = re.search(r"```\n(FAIL.*?)```", manual, re.S)[1]
        self.assertEqual(self.brainyard("test", status=1).stdout, failure + "0 passed, 1 failed\n")

    def test_each_kind_of_difference_is_named(self):
        for message, step in [
                ("agent 1 sent wander instead of attack, at 1 s", {"expect": ["attack"]}),
                ("agent 1 did not send attack", {"expect": ["wander", "attack"]}),
                ("agent 1 sent an unexpected wander, at 2 s", {"ticks": 2, "expect": ["wander"]}),
                ("sent wander with 'speed' unset instead of 2",
                 {"expect": {"action": "wander", "args": {"speed": 2}}}),
                ("no agent sent attack", {"expect_some": "attack"}),
                ("step 1 (calm): agent 1 sent wander, at 1 s", {"note": "calm", "expect_never": ["wander"]}),
                ("agent 1 has 'dist' 20 instead of 21", {"expect_vars": {"dist": 21}}),
                ("agent 1 is not awaiting move_to", {"results": {"move_to": "success"}}),
                ("there was no error with 'limit'", {"expect_errors": ["limit"]})]:
            with self.subTest(message):
                self.fails(message, step, vars={"dist": 20})

    def test_an_error_fails_a_step_unless_it_is_expected(self):
        self.fails("`dist` is a list", {"set": {"dist": []}})
        self.passes({"set": {"dist": []}, "expect_errors": ["script_error", "needs a number"]})
        self.fails("unknown_tree", {}, tree="wolves")

    def test_a_result_ends_the_awaited_command_with_its_values(self):
        self.passes({"expect": "move_to"},
                    {"results": {"move_to": {"values": [0.1 + 0.2]}},
                     "expect": [{"action": "arrived", "args": {"took": 0.3}}]}, vars=NEAR)

    def test_awaited_commands_are_answered_after_their_time(self):
        self.passes({"seconds": 1, "expect": ["move_to"]},
                    {"expect": ["arrived"], "expect_vars": {"steps": 7}},
                    {"answer": {"move_to": "failure"}, "ticks": 2, "expect": ["move_to", "wander"]},
                    {"answer": {"move_to": "never"}, "ticks": 50, "expect": ["move_to"]},
                    vars=NEAR, dt=0.1, answer={"*": {"after": 1, "set": {"steps": 7}}})

    def test_a_cancelled_command_is_not_answered(self):
        self.passes({}, {"set": {"dist": 20}, "seconds": 5, "expect": {"cancel": "move_to"},
                         "expect_vars": {"late": None}},
                    vars=NEAR, ignore=["wander"], answer={"move_to": {"after": 3, "set": {"late": True}}})

    def test_ids_are_compared_exactly(self):
        self.fails("9007199254740993 instead of 9007199254740992",
                   {"expect": [{"action": "move_to", "args": {"target": 2**53}}]},
                   vars={"dist": 5, "target": 2**53 + 1})

    def test_a_list_covers_every_agent_and_an_object_only_those_named(self):
        cast = {"agents": [{"agent": 7}, {"agent": 8, "vars": {"dist": 1}}], "vars": {"dist": 20}}
        self.fails("agent 8 sent an unexpected attack", {"expect": ["wander"]}, **cast)
        self.passes({"expect": {"8": ["attack"]}},
                    {"expect": ["wander", {"agent": 8, "action": "attack"}]},
                    {"agent": 8, "set": {"dist": 20}, "despawn": [7], "expect": ["wander"]},
                    {"agent": 8, "control": {"enabled": False}, "expect": []}, **cast)

    def test_a_named_event_goes_to_the_steps_agent_and_an_object_to_all(self):
        hit = {"name": "Event", "args": {"name": "hit"}}
        self.write("trees/wolf.json", tree(node("Sequence", hit, command("yelp"))))
        self.passes({"events": ["hit"], "expect": ["yelp"]},
                    {"events": [{"name": "hit"}], "expect": {"1": ["yelp"], "2": ["yelp"]}},
                    agents=[{"agent": 1}, {"agent": 2}])

    def test_scenarios_inherit_from_the_file_and_all_run_after_one_fails(self):
        self.write("trees/wolf.test.json", {"vars": NEAR, "scenarios": [
            {"name": "wrong\nok", "steps": [{"expect": []}]},
            {"name": "近", "vars": {"dist": 1},
             "steps": [{"expect": ["attack"], "expect_vars": {"target": 9}}]}]})
        lines = self.brainyard("test", status=1).stdout.splitlines()
        self.assertEqual([lines[0], *lines[-2:]], ["FAIL  trees/wolf.test.json: wrong ok",
                                                   "ok    trees/wolf.test.json: 近", "1 passed, 1 failed"])

    def test_a_mistake_in_the_file_is_reported_at_its_place(self):
        for step, message in [
                ('{"expcet": []}', "a step has no field 'expcet'. Did you mean 'expect'?"),
                ('{"expect": [], "expect": []}', "'expect' is given twice"),
                ('{"expect": [7]}', "a command is an action's name"),
                ('{"expect": {"acton": "x"}}', "the keys here are ids, and 'acton' is not one"),
                ('{"ticks": 0}', "a step must last from 1 to 100000 ticks"),
                ('{"seconds": "soon"}', "'seconds' must be a number of seconds"),
                ('{"results": {"x": "ok"}}', "'x' must be \"success\" or \"failure\""),
                ('{"events": [{"nmae": "hit"}]}', "nmae"),
                ('{"set" 1}', "")]:
            with self.subTest(step):
                self.write("trees/wolf.test.json", '{"steps": [\n' + step + "\n]}")
                self.assertRegex(self.brainyard("test", status=1).stdout,
                                 r"trees/wolf.test.json:2:\d+: error: .*" + re.escape(message))

    def test_reads_a_file_as_editors_save_it(self):
        text = '// wolf\r\n{"dt": "0.5", "steps": [{"seconds": "1", "expect": ["wander", "wander"],},],}\r\n'
        for encoding in ("utf-8-sig", "utf-16"):
            self.write("trees/wolf.test.json", text.encode(encoding))
            self.brainyard("test")

    def test_takes_a_scenario_a_tree_or_a_folder(self):
        self.write("trees/wolf.test.json", {"steps": [{"expect": []}]})
        self.write("trees/森/cub.json", tree(command("play")))
        self.write("trees/森/cub.test.json", {"steps": [{"expect": ["play"]}]})
        self.write("elsewhere/wolf.test.json", {"steps": [{"expect": ["wander"]}]})
        for word in ("trees/森/cub.test.json", self.folder / "trees/森/cub.json", "./trees/森/", "elsewhere"):
            self.assertIn("1 passed, 0 failed", self.brainyard("test", word).stdout)
        missing = self.brainyard("test", "trees/fox.json", status=1)
        self.assertIn("trees/fox.test.json:1:1: error", missing.stdout)

    def test_having_nothing_to_run_is_a_failure(self):
        self.assertIn("No scenario was found", self.brainyard("test", status=1).stdout)
        self.write("trees/wolf.json", tree(node("Check", value="hp <")))
        self.fails("trees/wolf.json:", {})

    def test_trace_shows_commands_and_results_with_their_times(self):
        shown = self.outcome(0, {"ticks": 2}, flags=["--trace"], vars=NEAR, answer={"move_to": "success"})
        self.assertEqual([line.strip() for line in shown.splitlines()[:4]],
                         ["step 1", '1 s  agent 1: move_to {"target":9}', "2 s  agent 1: (move_to succeeds)",
                          "2 s  agent 1: arrived"])

    def test_watch_runs_again_on_each_save(self):
        self.write("trees/wolf.test.json", {"steps": [{"expect": ["howl"]}]})
        output = self.folder / "output"
        with output.open("w") as file:
            watcher = subprocess.Popen([BRAINYARD, "test", "--watch"], cwd=self.folder, env=environment(),
                                       stdout=file)
        self.addCleanup(watcher.wait)
        self.addCleanup(watcher.terminate)
        wait_for(lambda: "0 passed, 1 failed" in output.read_text())
        self.write("trees/wolf.json", "{")
        wait_for(lambda: "No scenario was run" in output.read_text())
        self.write("trees/wolf.json", tree(command("howl")))
        wait_for(lambda: "1 passed, 0 failed" in output.read_text())
        self.write("trees/wolf.test.json", {"steps": [{"expect": ["growl"]}]})
        wait_for(lambda: "sent howl instead of growl" in output.read_text())


class ExamplesTest(ProjectTest):
    FOLDERS = ("--trees", REPOSITORY / "trees", "--scripts", REPOSITORY / "scripts")

    def test_every_example_has_a_scenario_that_passes(self):
        shown = self.brainyard("test", *self.FOLDERS).stdout
        for file in (REPOSITORY / "trees").glob("*/*.json"):
            if len(file.suffixes) == 1 and file.parent.name not in ("bench", "hunt"):  # The benchmarks' own.
                self.assertIn(f"ok    {file.with_suffix('.test.json')}", shown)

    def test_check_has_nothing_to_say_about_them(self):
        done = self.brainyard("check", *self.FOLDERS)
        self.assertNotIn("warning:", done.stdout + done.stderr)
