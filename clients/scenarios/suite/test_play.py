"""Perception in, commands out, on a connection that holds."""
import contextlib
import json

from game import Cancel, Command, Refused
from harness import wait_for
from notation import write_value
from stage import Scenario

BIG_IDS = [0, 2**32, 2**53, 2**53 + 1, 2**63 - 1, 2**63, 2**64 - 1]


def nested(levels):
    return [nested(levels - 1)] if levels else 1


class Commands(Scenario):
    def test_an_awaited_command_ends_by_its_result_or_is_cancelled(self):
        game = self.start()
        for agent in 1, 2, 3:
            game.spawn(agent, "walker", going=True, to="inn")
        self.assertEqual(game.step(), [Command(agent, "walk", {"to": "inn"}, 1) for agent in (1, 2, 3)])
        game.result(1, 1, True, [2.5])
        game.result(2, 1, False)
        game.set(3, going=False)
        self.assertEqual(
            game.step(),
            [Command(1, "arrived", {"steps": 2.5}), Command(2, "sit"), Cancel(3, 1), Command(3, "sit")],
        )
        self.assertEqual(game.codes(), ["connected"])

    def test_ids_keep_all_64_bits(self):
        game = self.start()
        for id in BIG_IDS:
            game.spawn(id, "walker", going=True, to=id)
        self.assertEqual(game.step(), [Command(id, "walk", {"to": id}, 1) for id in BIG_IDS])
        game.despawn(2**53)
        for id in 2**53 + 1, 2**64 - 1:
            game.result(id, 1, True, [id - 1])
        game.set(2**63, going=False)
        self.assertEqual(
            game.step(),
            [
                Command(2**53 + 1, "arrived", {"steps": 2**53}),
                Cancel(2**63, 1),
                Command(2**63, "sit"),
                Command(2**64 - 1, "arrived", {"steps": 2**64 - 2}),
            ],
        )

    def test_every_kind_of_value_comes_back_the_same(self):
        values = [
            True,
            False,
            0,
            -1,
            300,
            2**31,
            -(2**31) - 1,
            -(2**53) - 1,
            -(2**63),
            2**63,
            2**64 - 1,
        ]
        values += [0.1, -2.5e-300, 5e-324, 1.7976931348623157e308, "", "7", 'a "b"\n\0\\', "\ufeff狼 🐺"]
        values += [
            [],
            [1.5, 2.5, -3],
            [1, "a", [False]],
            {"a": {"b": [2**64 - 1]}, "12": 3},
            {"__proto__": 1},
        ]
        values += [nested(30), "long " * 5000]
        game = self.start()
        for agent, value in enumerate(values):
            game.spawn(agent, "echo", x=value)
        for _ in range(2):
            self.assertEqual(
                json.dumps([one.args["x"] for one in game.step()], sort_keys=True),
                json.dumps(values, sort_keys=True),
            )
            values = values[1:] + values[:1]
            for agent, value in enumerate(values):
                game.set(agent, x=value)

    def test_a_call_that_the_server_would_refuse_changes_nothing(self):
        game = self.start()
        game.spawn(1, "echo", x=1)
        game.step()
        for request in f"set 1 x {write_value(nested(40))}", "tick 0.5", "tick 1e10", "control 1 every i0":
            with self.assertRaises(Refused, msg=request):
                game.call(request)
        self.assertEqual(game.step(), [Command(1, "echo", {"x": 1})])

    def test_nothing_that_a_call_accepts_ends_the_world(self):
        game = self.start()
        game.spawn(1, "counter")
        for value in write_value(nested(32)), write_value(nested(33)), "dinf", "dnan", "m2 i1 t s31 f":
            for call in "set 1 x", "shared world.x", "entity 1 x", "emit 1 - e", "result 1 1 t l1":
                with contextlib.suppress(Refused):
                    game.call(call, value)
            self.assertEqual(len(game.step()), 1, value)
        for request in "import 2 s", "import 3 s78", "control 4 tree s", "despawn 5", "forget 6", "set 7 x t":
            with contextlib.suppress(Refused):
                game.call(request)
            self.assertEqual(len(game.step()), 1, request)

    def test_events_reach_an_agent_a_group_or_all_up_to_a_bound(self):
        game = self.start(max_events=2)
        for agent, group in (0, None), (2, "red"), (3, "red"):
            game.spawn(agent, "listener", group)

        def heard():
            return [(one.agent, one.args["data"]) for one in game.step()]

        sent = [game.emit("hit", {"by": 9}, agent=0), game.emit("hit", 5, group="red"), game.emit("hit", 6)]
        self.assertEqual([sent, heard()], [[True, True, False], [(0, {"by": 9}), (2, 5), (3, 5)]])
        game.emit("hit", 7)
        self.assertEqual(heard(), [(0, 7), (2, 7), (3, 7)])
        game.control(0, group="red")
        game.control(2, group="")
        game.emit("hit", 8, group="red")
        self.assertEqual(heard(), [(0, 8), (3, 8)])

    def test_control_changes_an_agent_in_each_way(self):
        game = self.start()
        game.spawn(1, "walker", going=True)
        game.spawn(2, "echo", every=1000)
        self.assertEqual(game.step(), [Command(1, "walk", id=1)])
        for agent, fields, commands in [
            (1, {"reset": True}, [Cancel(1, 1), Command(1, "walk", id=2)]),
            (1, {"enabled": False}, [Cancel(1, 2)]),
            (1, {"enabled": True}, [Command(1, "walk", id=3)]),
            (1, {"tree": "echo"}, [Cancel(1, 3), Command(1, "echo")]),
            (1, {"paused": True}, []),
            (2, {"every": 1}, [Command(2, "echo")]),
            (1, {"paused": False}, [Command(1, "echo"), Command(2, "echo")]),
        ]:
            game.control(agent, **fields)
            self.assertEqual(game.step(), commands, fields)

    def test_a_ticks_errors_are_notices_and_play_goes_on(self):
        game = self.start("--max-reply-errors", 2)
        game.spawn(2**64 - 1, "missing")
        game.spawn(2, "faulty")
        game.spawn(3, "echo")
        self.assertEqual(game.step(), [Command(3, "echo")])
        self.assertEqual(
            [one[:2] for one in game.notices[1:]], [("unknown_tree", 2**64 - 1), ("script_error", 2)]
        )
        self.assertIn("out of cheese", game.notices[-1].message)
        game.spawn(4, "faulty")
        game.spawn(5, "faulty")
        self.assertEqual(game.step(), [Command(3, "echo")])
        self.assertEqual([game.codes()[-1], game.call("failure")], ["errors_left_out", "-"])

    def test_replies_may_come_in_scraps_and_with_new_fields(self):
        game = self.start()

        def scraps(codec, frame, reply):
            frame = codec.with_unknown_fields(frame)
            return [frame[start : start + 3] for start in range(0, len(frame), 3)]

        self.tap.pass_reply = scraps
        game.spawn(1, "echo", x="狼" * 50)
        self.assertEqual([game.step(), game.step()], [[Command(1, "echo", {"x": "狼" * 50})]] * 2)
        self.assertEqual(game.codes(), ["connected"])


class ChangedValues(Scenario):
    def sent(self, game, *fields):
        game.step()
        request = self.tap.sent("tick")[-1]
        return sorted((cell for field in fields or ("set", "columns") for cell in request[field]), key=repr)

    def test_only_changes_travel_and_numbers_as_columns(self):
        game = self.start()
        values = {"a": 1, "b": 2.5, "c": {"p": [1, 2], "q": "r", "s": True}}
        for agent in range(20):
            game.spawn(agent, "keys", **values)
        game.step()
        for agent in range(20):
            game.set(agent, **values)
        self.assertEqual(self.sent(game), [])
        for agent in range(20):
            game.set(agent, a=1, b=9.5)
            game.set(agent, b=agent + 0.25)
        self.assertCountEqual(self.sent(game, "columns"), [(agent, "b", agent + 0.25) for agent in range(20)])
        game.set(1, a=True, c={**values["c"], "p": [1, 3]})
        game.set(2, a=None)
        self.assertEqual(
            self.sent(game), [(1, "a", True), (1, "c", {**values["c"], "p": [1, 3]}), (2, "a", None)]
        )
        game.set(2, a=None)
        self.assertEqual(self.sent(game), [])
        self.assertEqual(game.step()[2], Command(2, "keys", {"b": 2.25, "c": values["c"]}))

    def test_overwrite_sends_what_the_brain_has_changed_since(self):
        game = self.start()
        game.spawn(1, "counter", n=10)
        counts = [game.step()]
        for verb in "set", "overwrite":
            game.set(1, verb, n=10)
            counts.append(game.step())
        self.assertEqual([one.args["n"] for one, in counts], [11, 12, 11])

    def test_shared_variables_and_entities_too(self):
        game, player = self.start(), 2**64 - 2
        game.spawn(1, "watcher", target=player)
        for cells in [("world.night", True), (player, "hp", 80)], []:
            game.call("shared world.night t")
            game.set(player, "entity", hp=80)
            self.assertEqual(self.sent(game, "shared", "entities"), cells)
        self.assertEqual(game.step(), [Command(1, "seen", {"night": True, "hp": 80})])
        game.set(player, "entity", hp=70)
        game.call("forget", player)
        game.call("shared world.night n")
        self.assertEqual(game.step(), [Command(1, "seen")])
        game.set(player, "entity", hp=70)
        self.assertEqual(game.step(), [Command(1, "seen", {"hp": 70})])

    def test_many_keys_that_come_and_go(self):
        game = self.start()
        game.spawn(1, "keys", a=1)
        keys = [f"threat.{number}" for number in range(100)]
        for value in 5, None, 5:
            game.set(1, **dict.fromkeys(keys, value), a=1)
            self.assertCountEqual(
                [cell for cell in self.sent(game) if cell[1] != "a"], [(1, k, value) for k in keys]
            )
        game.set(1, **dict.fromkeys(keys, 5), a=1)
        self.assertEqual(self.sent(game), [])


class ReusedIds(Scenario):
    def test_the_next_holder_gets_nothing_of_the_last(self):
        game = self.start()
        game.spawn(7, "walker", going=True, to="old")
        game.spawn(8, "echo")
        self.assertEqual(game.step()[0], Command(7, "walk", {"to": "old"}, 1))
        game.set(7, going=False)
        self.assertEqual([game.tick(), game.tick()], [True, True])
        wait_for(lambda: self.tap.answered() == 3)
        game.despawn(7)
        game.spawn(7, "walker", going=True, to="old")
        game.tick()
        self.assertEqual(game.settle(), [Command(7, "walk", {"to": "old"}, 2)] + [Command(8, "echo")] * 3)
        game.result(7, 1)
        self.assertEqual(game.step(), [Command(8, "echo")])

    def test_despawn_drops_the_notes_about_the_agent(self):
        game = self.start()
        game.spawn(1, "echo", x=1)
        game.spawn(2, "listener")
        game.step()
        game.set(1, x=2)
        game.control(1, paused=True)
        game.emit("hit", 1, agent=2)
        for agent, tree in (1, "echo"), (2, "listener"):
            game.despawn(agent)
            game.spawn(agent, "keys")
            game.despawn(agent)
            game.spawn(agent, tree)
        game.spawn(3, "echo", x=3)
        game.despawn(3)
        self.assertEqual([game.step(), game.codes()], [[Command(1, "echo")], ["connected"]])

    def test_a_handler_that_despawns_stops_the_rest_of_that_reply(self):
        game = self.start()
        game.spawn(1, "vanisher")
        game.spawn(2, "echo")
        self.assertEqual([game.step(), game.step()], [[Command(2, "echo")]] * 2)
        self.assertEqual([game.handled, game.codes()], [[Command(1, "vanish")], ["connected"]])

    def test_a_spawn_that_failed_can_be_made_again(self):
        game = self.start()
        game.step()
        game.spawn(1, "missing", x=4)
        game.tick()
        game.spawn(1, "echo", x=4)
        self.assertEqual(game.step(), [Command(1, "echo", {"x": 4})])


class Worlds(Scenario):
    def test_a_brain_carries_on_in_another_world(self):
        game = self.start()
        game.spawn(2**64 - 1, "counter", n=40)
        game.step()
        kind, (brain, unknown) = game.ask("export", 2**64 - 1, 5)
        self.assertEqual([kind, unknown], ["exported", None])
        game.open("other", addresses=self.server.address)
        game.call("import", 3, write_value(brain))
        self.assertEqual(game.step(), [Command(3, "count", {"n": 42})])

    def test_a_refused_request_fails_alone(self):
        game = self.start("--max-export-bytes", 1024)
        game.spawn(1, "counter", x="x" * 5000)
        game.step()
        self.assertEqual(game.ask("export", 1), ("failed", "limit"))
        self.assertEqual([game.step(), game.codes()], [[Command(1, "count", {"n": 2})], ["connected"]])

    def test_a_restarted_game_resumes_or_starts_afresh(self):
        game = self.start()
        game.spawn(2**63, "walker", going=True, to=[1, 2])
        game.step()
        game.step()
        game.open(addresses=self.server.address, resume=1)
        self.assertEqual(game.ask("list"), ("listed", [[2**63, "walker", [[1, "walk", {"to": [1, 2]}]]]]))
        with self.assertRaises(Refused):
            game.call("tick 1")
        game.result(2**63, 1)
        self.assertEqual(game.step(), [Command(2**63, "arrived")])
        game.open(addresses=self.server.address)
        self.assertEqual(game.ask("list"), ("listed", []))

    def test_close_leaves_the_world_and_destroy_does_not(self):
        game = self.start()
        game.spawn(1, "echo")
        game.step()
        game.call("close")
        self.assertEqual([game.tick(), game.call("failure")], [False, "-"])
        game.open(addresses=self.server.address, resume=1)
        self.assertEqual(game.step(), [Command(1, "echo")])
        self.assertEqual(game.ask("destroy")[0], "destroyed")
        self.assertEqual([game.tick(), game.call("failure")], [False, "-"])
        self.assertFalse(self.server.connect().open("w")["resumed"])

    def test_an_awaited_command_with_no_handler_is_warned_of_once(self):
        game = self.start()
        game.call("ignore")
        game.spawn(1, "echo")
        game.spawn(2, "walker", going=True)
        game.step()
        game.spawn(3, "walker", going=True)
        game.step()
        game.settle()
        warning = ("unhandled_command", 2, "nothing handles the awaited command walk")
        self.assertEqual(game.notices[1:], [warning])

    def test_a_value_of_the_wrong_type_is_noticed_and_the_rest_applies(self):
        declared = dict.fromkeys("x to going steps data by dist target b c".split(), "any")
        game_file = {"vars": {**declared, "a": "int"}, "shared": {"world.night": "bool"}}
        self.write("trees/zone.game.json", json.dumps(game_file))
        game = self.start()
        game.spawn(1, "keys", a="one", b=2)
        self.assertEqual(game.step(), [Command(1, "keys", {"b": 2})])
        game.await_notice("bad_value")
        self.assertEqual(game.notices[-1].agent, 1)
        game.set(1, a=1)
        self.assertEqual(game.step(), [Command(1, "keys", {"a": 1, "b": 2})])

    def test_the_address_may_come_from_the_environment(self):
        game = self.new_game(BRAINYARD_ADDRESS=f"{self.dead_address()},{self.serve().address}")
        game.open()
        game.spawn(1, "echo")
        self.assertEqual([game.step(), game.codes()], [[Command(1, "echo")], ["disconnected", "connected"]])
