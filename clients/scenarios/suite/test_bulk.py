"""The calls that take and give arrays, alone and among the calls for one value."""
import functools
import json
import random
import signal

from game import Batch, Cancel, Command, Refused, column
from harness import wait_for
from stage import Scenario

IDS = [2**64 - 1, 7, 2**53 + 1, 0]


def numbers(*items):
    return column("numbers", list(items))


def echoed(commands, key="x"):
    return {one.agent: one.args.get(key) for one in commands}


def with_either_server(check):
    """Plays a scenario twice: with the server as it is, and with one that has no bulk forms."""

    @functools.wraps(check)
    def test(self):
        game = self.start(max_events=6)
        check(self, game)
        self.assertTrue(self.tap.sent("tick")[-1]["has_bulk_forms"])
        game.call("close")
        self.tap = self.new_tap(self.server)
        self.tap.is_old = True
        game.open("old", addresses=self.tap.address, timeout=600, max_events=6)
        check(self, game)

    return test


class Perception(Scenario):
    @with_either_server
    def test_every_kind_of_column_arrives_with_ids_in_any_order(self, game):
        for id in sorted(IDS):
            game.spawn(id, "echo")
        many_texts = [f"狼{n}" for n in range(300)]
        for given, expected in [
            (numbers(0.1, -3, 2**52, 1e300), [0.1, -3, 2**52, 1e300]),
            (column("floats", [0.5, -3, 0, 1024.25]), [0.5, -3, 0, 1024.25]),
            (column("points", 3, [*range(11), 0.5]), [[0, 1, 2], [3, 4, 5], [6, 7, 8], [9, 10, 0.5]]),
            (column("points", 2, [*range(8)]), [[0, 1], [2, 3], [4, 5], [6, 7]]),
            (column("point_maps", 2, [*range(8)]), [{"x": n, "y": n + 1} for n in range(0, 8, 2)]),
            (column("point_maps", 3, [0.1] * 12), [{"x": 0.1, "y": 0.1, "z": 0.1}] * 4),
            (column("ids", IDS[::-1]), IDS[::-1]),
            (column("bools", [True, False, False, True]), [True, False, False, True]),
            (column("texts", ["", "calm", "unused"], [1, 0, 1, 1]), ["calm", "", "calm", "calm"]),
            (column("texts", many_texts, [299, 0, 128, 127]), ["狼299", "狼0", "狼128", "狼127"]),
            (column("unset", [False, True, True, False], numbers(1, 2, 3, 4)), [1, None, None, 4]),
        ]:
            game.set_many(IDS, x=given)
            got = echoed(game.step())
            self.assertEqual(json.dumps([got[id] for id in IDS], sort_keys=True), json.dumps(expected))
        self.assertEqual(game.codes(), ["connected"])
        game.set_many(IDS, x=numbers(float("nan"), 1, float("inf"), 2))  # No command can hold those.
        self.assertEqual(echoed(game.step()), {IDS[1]: 1, IDS[3]: 2})
        self.assertCountEqual([one.agent for one in game.notices[1:]], IDS[::2])

    def test_a_refused_call_names_its_column_and_changes_nothing(self):
        game = self.start()
        for agent in 1, 2:
            game.spawn(agent, "keys", a=5)
        for bad in [
            numbers(1),
            numbers(1, 2, 3),
            column("ids", []),
            column("points", 3, [1, 2, 3, 4]),
            column("points", 0, [1, 2]),
            column("texts", ["one"], [0, 1]),
            column("texts", ["one"], [0, -1]),
            column("unset", [True], numbers(1, 2)),
        ]:
            with self.assertRaisesRegex(Refused, "zest", msg=bad):
                game.set_many([1, 2], a=numbers(8, 9), zest=bad)
            with self.assertRaisesRegex(Refused, "zest", msg=bad):
                game.emit_many("hit", [1, 2], zest=bad)
            with self.assertRaises(Refused, msg=bad):
                game.result_many([1, 2], [1, 1], [True, True], bad)
        for ids, successes in ([1], [True, True]), ([1, 1], [True]):
            with self.assertRaises(Refused):
                game.result_many([1, 2], ids, successes)
        game.set_many([], a=numbers())
        game.set_many([1, 2])
        self.assertEqual([echoed(game.step(), "a"), game.codes()], [{1: 5, 2: 5}, ["connected"]])

    def test_the_last_write_wins_whichever_calls_are_mixed(self):
        dice, game, expected = random.Random(1), self.start(), {}
        for agent in range(4):
            game.spawn(agent, "keys", a=0)
            expected[agent] = {"a": 0}
        for turn in range(300):
            agent, key, value = dice.randrange(4), dice.choice("ab"), dice.randrange(2)
            call = dice.choice(["set"] * 3 + ["set_many"] * 3 + ["step"] * 2 + ["respawn"])
            if call == "set":
                game.set(agent, **{key: value})
                expected[agent][key] = value
            elif call == "set_many":
                agents = dice.choices(range(4), k=3)
                columns = {key: dice.choices(range(2), k=3) for key in dice.choice(["a", "b", "ab"])}
                game.set_many(agents, **{key: numbers(*values) for key, values in columns.items()})
                for row, agent in enumerate(agents):
                    expected[agent].update({key: values[row] for key, values in columns.items()})
            elif call == "respawn":
                game.despawn(agent)
                game.spawn(agent, "keys", **{key: value})
                expected[agent] = {key: value}
            else:
                self.assertEqual({one.agent: one.args for one in game.step()}, expected, turn)
        self.assertEqual(game.codes(), ["connected"])

    def test_it_overwrites_what_the_brain_wrote_and_set_tracks_changes_again_after_it(self):
        game = self.start()
        game.spawn(1, "counter", n=10)
        game.spawn(2, "counter", n=10)
        counts = []
        for write in [lambda: game.set_many([1], n=numbers(10))] * 2 + [lambda: game.set(1, n=10)] * 2:
            write()
            game.set(2, n=10)
            counts.append([one.args["n"] for one in game.step()])
        self.assertEqual(counts, [[11, 11], [11, 12], [11, 13], [12, 14]])

    def test_a_resting_agent_gets_its_values_when_it_next_ticks(self):
        game = self.start()
        game.set_many([1, 2], x=numbers(5, 6))
        game.spawn(1, "echo", every=3)
        game.spawn(2, "echo")
        game.control(2, paused=True)
        self.assertEqual([game.step(), echoed(game.step())], [[], {1: 5}])
        game.control(2, paused=False)
        self.assertEqual(echoed(game.step()), {2: 6})

    @with_either_server
    def test_entities_too(self, game):
        for agent, player in enumerate(IDS):
            game.spawn(agent, "watcher", target=player)
        game.set(IDS[0], "entity", hp=1)
        game.set_many(IDS, "set_entities", hp=column("unset", [False] * 3 + [True], numbers(2, 3, 4, 5)))
        game.set(IDS[1], "entity", hp=6)
        game.call("forget", IDS[2])
        self.assertEqual(echoed(game.step(), "hp"), {0: 2, 1: 6, 2: None, 3: None})
        game.set(IDS[0], "entity", hp=1)
        game.call("forget", IDS[1])
        game.set_many(IDS[1:2], "set_entities", hp=numbers(7))
        self.assertEqual(echoed(game.step(), "hp"), {0: 1, 1: 7, 2: None, 3: None})


class EventsAndResults(Scenario):
    @with_either_server
    def test_events_keep_their_order_and_their_bound(self, game):
        for agent in 1, 2, 3:
            game.spawn(agent, "hearer", "red")
        game.emit("hit", 1, agent=1)
        by = column("unset", [False, False, True], column("ids", [2**64 - 1, 8, 9]))
        self.assertTrue(game.emit_many("hit", [3, 1, 2], by=by, how=column("texts", ["soft"], [0, 0, 0])))
        game.emit("hit", 2, group="red")
        self.assertEqual([game.emit_many("hit", [1, 2]), game.emit_many("hit", [2])], [False, True])
        self.assertFalse(game.emit("hit", 3))
        game.despawn(3)
        game.spawn(3, "hearer")
        heard = [(one.agent, one.args.get("data")) for one in game.step()]
        expected = [(1, 1), (1, {"by": 8, "how": "soft"}), (1, 2), (2, {"how": "soft"}), (2, 2), (2, None)]
        self.assertEqual([heard, game.codes()], [expected, ["connected"]])

    @with_either_server
    def test_results_end_commands_and_the_first_answer_counts(self, game):
        for agent in *IDS, 9:
            game.spawn(agent, "walker", going=True)
        game.step()
        game.result(7, 1, True, [1])
        successes = [True, True, False, True, True]
        game.result_many([*IDS, 9], [1, 1, 1, 2**40, 1], successes, numbers(2.5, 3, 4, 5, 6))
        game.result(2**64 - 1, 1, False)
        game.despawn(9)
        expected = [Command(7, "arrived", {"steps": 1}), Command(2**53 + 1, "sit")]
        self.assertEqual(game.step(), [*expected, Command(2**64 - 1, "arrived", {"steps": 2.5})])
        self.assertEqual(game.codes(), ["connected"])


class Batches(Scenario):
    def rows(self, game):
        """Steps, and gives what the handlers got in order, with a batch as one Batch for each row."""
        game.time += 1
        game.call("step", game.time)
        got, game.commands = game.commands, []
        return [row for one in got for row in (self.split(one) if isinstance(one, Batch) else [one])]

    def split(self, batch):
        def part(items, row):
            width = len(items) // len(batch.agents)
            return items[row] if width == 1 else items[row * width : (row + 1) * width]

        return [
            Batch(batch.action, agent, batch.ids[row] if batch.ids else 0, [part(a, row) for a in batch.args])
            for row, agent in enumerate(batch.agents)
        ]

    @with_either_server
    def test_an_argument_reads_as_any_kind(self, game):
        kinds = "numbers", "points2", "points3", "ids", "bools", "texts", "values"
        game.call("on_many echo", *(f"{kind} x" for kind in kinds))
        cases = [
            (None, {}),
            (9, {"numbers": 9, "ids": 9}),
            (-2, {"numbers": -2}),
            (0.1, {"numbers": 0.1}),
            (2**63, {"numbers": 2.0**63, "ids": 2**63}),
            (True, {"bools": True}),
            ("狼", {"texts": "狼"}),
            ([1, 2.5], {"points2": [1, 2.5], "points3": [1, 2.5, 0]}),
            ([1, 2, 0.1], {"points2": [1, 2], "points3": [1, 2, 0.1]}),
            ({"x": 4, "y": 5, "z": 6}, {"points2": [4, 5], "points3": [4, 5, 6]}),
            ([1, "a"], {"points2": [1, 0], "points3": [1, 0, 0]}),
        ] * 2
        for agent, (value, _) in enumerate(cases):
            game.spawn(agent, "echo", x=value)
        nothing = dict(zip(kinds, [0, [0, 0], [0, 0, 0], 0, False, "", None]))
        expected = [[*{**nothing, **read, "values": value}.values()] for value, read in cases]
        self.assertEqual([row.args for row in sorted(self.rows(game))], expected)

    def test_batches_keep_their_place_among_commands_and_cancellations(self):
        game = self.start()
        game.call("on_many walk")
        game.call("on_many sit")
        for agent in IDS:
            game.spawn(agent, "walker", going=True)
        self.assertCountEqual(self.rows(game), [Batch("walk", agent, 1, []) for agent in IDS])
        game.set_many(IDS, going=column("bools", [False] * 4))
        got = self.rows(game)
        for agent in IDS:
            own = [row for row in got if agent == (row.agents if isinstance(row, Batch) else row.agent)]
            self.assertEqual(own, [Cancel(agent, 1), Batch("sit", agent, 0, [])])

    def test_a_despawned_agent_is_in_no_batch(self):
        game = self.start()
        game.call("on_many echo numbers x")
        game.call("on_many after")
        game.spawn(9, "vanisher")
        for agent in range(6):
            game.spawn(agent, "echo", x=agent + 0.5)
        self.assertEqual(len(self.rows(game)), 6)
        self.assertTrue(game.tick())
        wait_for(lambda: self.tap.answered() == 2)
        for agent in 0, 3, 5:
            game.despawn(agent)
        left = [Batch("echo", agent, 0, [agent + 0.5]) for agent in (1, 2, 4)]
        self.assertCountEqual(self.rows(game), left * 2)


class Outages(Scenario):
    def test_bulk_calls_are_resent_after_a_crash_even_to_an_older_server(self):
        game = self.start("--checkpoint-ticks", 100000, "--checkpoint-seconds", 100000)
        game.spawn(1, "keys")
        game.set_many([1], a=numbers(1))
        game.step()
        before = {"a": 1}
        for is_old, mood, place in (False, "calm", [3, 4]), (True, "brave", [5, 6]):
            self.tap.lose_replies()
            game.set_many([1], b=column("texts", [mood], [0]))
            self.assertTrue(game.tick())
            wait_for(lambda: self.tap.answered() == game.time)
            self.tap.is_old = is_old
            self.crash()
            game.set_many([1], c=column("points", 2, place))
            expected = [{**before, "b": mood}, {**before, "b": mood, "c": place}]
            self.assertEqual([one.args for one in game.step()], expected)
            before = expected[1]

    def test_frames_do_not_pile_up_while_the_server_is_stalled(self):
        game, agents = self.start(max_in_flight=1), [*range(300)]
        for agent in 0, 1, 299:
            game.spawn(agent, "keys")
        game.step()
        self.stall(self.server)
        self.assertTrue(game.tick())
        game.set_many([0, 1], b=numbers(7, 7))
        for frame in range(30):
            agents = agents[1:] if frame == 2 else agents
            points = column("points", 2, [part for agent in agents for part in (agent, frame)])
            game.set_many(agents, a=column("unset", [agent == 1 for agent in agents], points))
            self.assertFalse(game.tick())
        self.server.process.send_signal(signal.SIGCONT)
        expected = [{"a": [0, 1], "b": 7}, {"b": 7}, {"a": [299, 29]}]
        self.assertEqual([one.args for one in game.step() if one.args], expected)
        self.assertLess(len(self.tap.sent("tick")[-1]["columns"]), 300 * 6)
