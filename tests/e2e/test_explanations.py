"""The one explanation that ctl, replays, the log and scenario failures give, and searches of recordings."""
import json
import math
import os
import re
import shutil
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta, timezone

from console_api import ConsoleApiTest
from harness import REPOSITORY, command, node, tree, wait_for

FIXTURES = REPOSITORY / "tests/fixtures"
CAST = command("cast", input=["spell"], **{"await": True})
SPELL = {**tree(node("Guard", CAST, value="mana >= cost")), "input": ["spell", "cost"]}
FIGHT = node(
    "Parallel",
    node("Subtree", path="spell.json", vars={"spell": "fire", "cost": 5}),
    node("Selector", node("Check", value="dist <= 1.5 or night"), node("Wait", time=50)),
)
MAGE = node(
    "StateMachine",
    node("State", node("Transition", to="rest", when="hp < 10"), FIGHT, state="fight"),
    node("State", state="rest"),
    initial="fight",
)
VARS = {"hp": 80, "mana": 9, "dist": 1.5004}


def path_in(text):
    """The lines of an explanation, as result, file and the rest, with the indentation of the rest."""
    rows = re.findall(r"(running|success|failure|aborted|fault| {7}) {2,}(\w+\.json):\d+( +)(\S.*)", text)
    found = list(re.finditer(r"(\w+\.json):\d+ +", text))
    columns = [len(one.group()) for one in found]
    return [
        f"{result.strip() or '-'} {file} {' ' * (column - columns[0])}{rest}"
        for (result, file, _, rest), column in zip(rows, columns)
    ]


def finished_recordings(test):
    return wait_for(lambda: [one for one in test.get("recordings")["recordings"] if one.get("finished")])


class Explaining(ConsoleApiTest):
    def start_mage(self, *flags):
        self.write("trees/spell.json", SPELL)
        self.start({"mage": MAGE}, *flags)
        self.spawn("mage", {1: VARS}, shared={"night": False})

    def ctl(self, *words):
        return self.brainyard("ctl", *words, "--admin", self.server.admin_address).stdout

    def test_inspect_shows_files_states_scopes_and_branches_apart(self):
        self.start_mage()
        self.assertEqual(
            path_in(self.ctl("inspect", "w", 1)),
            [
                "running mage.json StateMachine #1 initial: fight",
                "running mage.json   State fight #2",
                "- mage.json     Transition to rest #3 when: hp < 10  | now hp = 80: would fail",
                "running mage.json     Parallel #4",
                'running mage.json       Subtree #5 spell.json  | has cost = 5, spell = "fire"',
                "running spell.json         Guard #1 mana >= cost  "
                "| now mana = 9, cost = 5 (scoped): would pass",
                "running spell.json           Command cast #2 await: true",
                "running mage.json       Selector #6",
                "- mage.json         Check #7 dist <= 1.5 or night  "
                "| now dist = 1.5004, night = false (shared): would fail",
                "running mage.json         Wait #8 time: 50  | 50 s left",
            ],
        )
        answer = self.get("inspect", world="w", agent=1)
        released = self.game.ask("inspect", world="w", agent=1)
        self.assertEqual({key: answer[key] for key in released}, released)

    def test_a_trace_shows_what_was_read_and_marks_a_reload_as_a_replay_does(self):
        self.start_mage("--record", "tapes")
        old = self.get("status")["version"]
        words = ["ctl", "trace", "w", 1, "--seconds", 50, "--admin", self.server.admin_address]
        with ThreadPoolExecutor() as pool:
            # It is refused if it comes during one of the short traces that look for it.
            call = pool.submit(wait_for, lambda: self.brainyard(*words, status=None).stdout)
            wait_for(lambda: self.server.http("GET", "/api/trace?world=w&agent=1&seconds=0.001")[0] == 409)
            self.set(1, mana=4)
            self.write("trees/spell.json", {**SPELL, **tree(node("Guard", CAST, value="mana > 0"))})
            new = self.post("reload")["version"]
            self.set(1, hp=5)
            self.game.tick(despawn=[1])
        traced = call.result()
        before, after = traced.split("tick 3 at")
        self.assertIn(
            "failure spell.json         Guard #1 mana >= cost  | read mana = 4, cost = 5 (scoped)",
            path_in(before),
        )
        self.assertIn(
            "success mage.json     Transition to rest #3 when: hp < 10  | read hp = 5", path_in(after)
        )
        self.assertIn(f"reloaded: version {new} took over from {old}", after)
        self.game.ask("close", world="w")
        finished_recordings(self)
        self.assertIn(traced, self.brainyard("replay", "tapes", "--trace", 1, "--from-tick", 2).stdout)

    def test_the_log_has_the_path_to_a_fault_once(self):
        self.write("trees/spell.json", {**SPELL, **tree(node("Check", value="mana - cost > 0"))})
        self.start({"mage": MAGE})
        self.spawn("mage", {1: {"mana": "full"}})
        self.game.tick(spawn=[{"agent": 2, "tree": "mage", "vars": {"mana": "low"}}])
        log = wait_for(lambda: (text := self.server.log()).count("script_error") == 2 and text)
        self.assertEqual(
            path_in(log),
            [
                "- mage.json StateMachine #1 initial: fight",
                "- mage.json   State fight #2",
                "- mage.json     Parallel #4",
                '- mage.json       Subtree #5 spell.json  | had cost = 5, spell = "fire"',
                'fault spell.json         Check #1 mana - cost > 0  | now mana = "full"',
            ],
        )

    def test_the_log_explains_a_node_that_never_faults_first(self):
        self.start({"t": node("Selector", node("Check", value="a - 1"), node("Check", value="a - 2"))})
        self.spawn("t", {1: {"a": "text"}})
        self.game.tick()
        self.server.wait_for_log('Check #3 a - 2  | now a = "text"')

    def failure_of(self, *steps, **fields):
        self.write("trees/spell.json", SPELL)
        self.write("trees/mage.json", tree(MAGE))
        self.write("trees/mage.test.json", {"vars": VARS, "steps": steps, **fields})
        return self.brainyard("test", status=1).stdout

    def test_a_failed_scenario_shows_the_tick_in_which_the_wrong_command_was_sent(self):
        later = {"ticks": 5, "set": {"mana": 4}, "expect_never": [{"cancel": "cast"}]}
        text = self.failure_of({"ticks": 3}, later, reply_delay=2)
        self.assertIn("agent 1 in tick 4, at 4 s:", text)
        self.assertEqual(
            path_in(text)[5:],
            [
                "failure spell.json         Guard #1 mana >= cost  | read mana = 4, cost = 5 (scoped)",
                "aborted spell.json           Command cast #2 await: true",
                "running mage.json       Selector #6",
                "failure mage.json         Check #7 dist <= 1.5 or night  "
                "| in tick 1 read dist = 1.5004, night unset",
                "running mage.json         Wait #8 time: 50  | 47 s left",
            ],
        )

    def test_a_failed_scenario_shows_why_a_sleeper_sent_nothing(self):
        text = self.failure_of({"set": {"mana": 2}}, {"ticks": 9, "expect_some": ["cast"]})
        self.assertIn("agent 1 in tick 10, at 10 s:", text)
        self.assertIn(
            "failure spell.json         Guard #1 mana >= cost  | in tick 1 read mana = 2, cost = 5 (scoped)",
            path_in(text),
        )

    def test_a_failed_scenario_shows_what_was_read_at_a_fault(self):
        self.write("trees/t.json", tree(node("Sequence", node("Wait", time=2), node("Check", value="a - 1"))))
        self.write("trees/t.test.json", {"vars": {"a": "text"}, "steps": [{"ticks": 4}]})
        text = self.brainyard("test", status=1).stdout
        self.assertIn("agent 1 in tick 3, at 3 s:", text)
        self.assertIn('fault t.json   Check #3 a - 1  | read a = "text"', path_in(text))


class Searching(ConsoleApiTest):
    def search(self, *flags):
        found = json.loads(self.brainyard("recordings", "tapes", "--json", *flags).stdout)["found"]
        return [(one["tick"], one["agent"], one["kind"], one["text"]) for one in found]

    def test_a_recording_is_searched_by_clock_time_agent_and_action(self):
        say = command("say", input=["word"])
        shout = node("Sequence", node("WaitUntil", value="word"), say, node("Runner"))
        flush = 0.3
        self.start({"t": shout}, "--record", "tapes", "--record-flush", flush)
        # The game's time runs far ahead of the clock, within one block of the file, and then it pauses.
        self.spawn("t", {1: {"word": "early"}, 2: {}}, time=1000)
        self.game.tick(time=2000)
        self.game.tick(time=2500)
        wait_for(lambda: [one for one in self.get("recordings")["recordings"] if one.get("last_tick") == 3])
        # A tick's clock time is right only to within the flush, so none may be that near the boundary.
        middle = datetime.fromtimestamp(math.ceil(time.time() + flush), timezone(timedelta(hours=8)))
        wait_for(lambda: time.time() > middle.timestamp() + flush)
        self.game.tick(time=3000, set=[{"agent": 2, "vars": {"word": "late"}}], despawn=[1])
        self.game.ask("close", world="w")
        [listed] = finished_recordings(self)
        self.assertEqual(len(listed["versions"]), 1)

        early, late = (1, 1, "command", 'say {"word":"early"}'), (4, 2, "command", 'say {"word":"late"}')
        self.assertEqual(self.search("--agent", 1), [(1, 1, "spawn", "t"), early, (4, 1, "despawn", "")])
        self.assertEqual(self.search("--action", "s*"), [early, late])
        self.assertEqual(self.search("--action", "say", "--from", middle.isoformat()), [late])
        self.assertEqual(self.search("--action", "say", "--to", middle.isoformat()), [early])
        cut_short = self.brainyard("recordings", "tapes", "--agent", 1, "--limit", 2)
        self.assertIn("raise --limit", cut_short.stdout)
        for wrong in ("yesterday", "2026-02-30T10:00Z"):
            self.assertIn("such as", self.brainyard("recordings", "tapes", "--from", wrong, status=2).stderr)
        found = self.get("find", recording=listed["recording"], agent=2, **{"from": middle.isoformat()})
        self.assertEqual(([one["text"] for one in found["found"]], found["first_tick"]), ([late[3]], 4))
        self.get("find", recording="../" + listed["recording"], status=404)
        self.assertIn("no difference", self.brainyard("replay", "tapes").stdout)

    def clock_times(self):
        found = json.loads(self.brainyard("recordings", "tapes", "--json", "--action", "*").stdout)["found"]
        return [one["clock"] for one in found]

    def test_a_short_flush_gives_close_clock_times_while_the_games_time_stands_still(self):
        self.start({"t": command("say")}, "--record", "tapes", "--record-flush", 0.01)
        self.spawn("t", {1: {}}, time=1)
        wait_for(lambda: [one for one in self.get("recordings")["recordings"] if one.get("last_tick") == 1])
        later = time.time() + 0.05
        wait_for(lambda: time.time() > later)
        self.game.tick(time=1)
        self.game.ask("close", world="w")
        finished_recordings(self)
        self.assertGreater(self.clock_times()[1], later - 0.015)

    def test_clock_times_do_not_depend_on_the_files_date(self):
        # An archive may shift the date by a time zone, or set it to 1970.
        (self.folder / "tapes").mkdir()
        copy = shutil.copy(FIXTURES / "recording-1/incident.recording", self.folder / "tapes")
        times = self.clock_times()
        self.assertLess(times[0], times[-1])
        os.utime(copy, (0, 0))
        self.assertEqual(self.clock_times(), times)

    def test_a_recording_of_the_first_release_is_searched_too(self):
        fixture = FIXTURES / "recording-1"
        shutil.copytree(fixture, self.folder / "tapes")
        replies = [json.loads(line) for line in (fixture / "replies.jsonl").read_text().splitlines()]
        commands = [(reply["tick"], one) for reply in replies for one in reply["commands"]]
        sent = [(tick, one["agent"]) for tick, one in commands if "action" in one]
        self.assertTrue(sent)
        found = self.search("--action", "*", "--from", "2020-01-01 00:00")
        self.assertEqual([one[:2] for one in found], sent)


if __name__ == "__main__":
    unittest.main()
