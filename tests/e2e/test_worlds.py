"""Worlds over TCP: ownership, epochs, lingering, kept replies, sending ahead and free running."""
import random
import socket

from harness import ProjectTest, command, node, tree, wait_for

COUNTER = tree(
    node("Sequence", node("Calculate", value="n + 1", output=["n"]), command("count", input=["n"]))
)
ONE_COUNTER = [{"agent": 1, "tree": "counter", "vars": {"n": 0}}]


def count_in(reply):
    return reply["commands"][0]["args"]["n"]


class WorldTest(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("trees/counter.json", COUNTER)
        self.write("trees/walker.json", tree(command("walk", **{"await": True})))


class ManyWorlds(WorldTest):
    def test_each_tick_reaches_its_own_world_in_any_order_and_as_worlds_come_and_go(self):
        game, dice, counts = self.serve().connect(), random.Random(1), {}
        names = [f"match-{number}" for number in range(6)]
        for lap in range(40):
            if lap % 5 == 4:
                dice.shuffle(names)
            for name in names:
                if name not in counts:
                    game.open(name)
                    counts[name] = dice.randrange(1000)
                    reply = game.tick(name, spawn=[{**ONE_COUNTER[0], "vars": {"n": counts[name]}}])
                else:
                    reply = game.tick(name)
                counts[name] += 1
                self.assertEqual((reply["world"], count_in(reply)), (name, counts[name]))
                if dice.random() < 0.2:
                    game.ask("close", world=name)
                    del counts[name]
                    if dice.random() < 0.5:
                        self.assertEqual(game.tick(name)["code"], "unknown_world")


class Ownership(WorldTest):
    def setUp(self):
        super().setUp()
        self.server = self.serve()
        self.first, self.second = self.server.connect(), self.server.connect()
        self.assertEqual(
            self.first.open(),
            {"op": "opened", "world": "w", "tick": 0, "time": 0, "agents": 0, "resumed": False, "epoch": 1},
        )
        self.first.tick(spawn=ONE_COUNTER)

    def test_open_takes_a_world_over_and_the_former_holder_can_do_nothing_to_it(self):
        self.assertEqual(
            self.second.open(),
            {"op": "opened", "world": "w", "tick": 1, "time": 1, "agents": 1, "resumed": True, "epoch": 2},
        )
        for reply in (
            self.first.tick(),
            self.first.ask("close", world="w"),
            self.first.ask("list", world="w"),
            self.first.open(epoch=1),
        ):
            self.assertEqual(reply["code"], "not_owner")
        self.assertEqual(self.second.ask("tick", world="w", tick=1, time=1)["expected"], 2)
        self.assertEqual(count_in(self.second.tick()), 2)

    def test_a_reconnect_keeps_the_epoch_and_the_last_reply(self):
        self.assertEqual(self.second.open(epoch=1, min_tick=1)["epoch"], 1)
        again = self.second.ask("tick", world="w", tick=1, time=1, ref="again")
        self.assertEqual([count_in(again), again["ref"]], [1, "again"])
        self.assertEqual(self.first.tick()["code"], "not_owner")
        self.assertEqual(count_in(self.second.tick()), 2)

    def test_a_reconnect_never_creates_and_never_pretends(self):
        for world, fields in [
            ("other", {"epoch": 1}),
            ("w", {"epoch": 1, "min_tick": 2}),
            ("w", {"epoch": 2}),
        ]:
            self.assertEqual(self.second.open(world, **fields)["code"], "state_lost")
        self.assertEqual(self.server.status()["worlds"], 1)
        self.assertEqual(count_in(self.first.tick()), 2)

    def test_an_old_epoch_never_fits_a_new_world_of_the_same_name(self):
        self.assertEqual(self.second.open(fresh=True)["epoch"], 2)
        self.assertEqual(self.second.ask("close", world="w")["op"], "closed")
        self.assertEqual(self.second.open()["epoch"], 3)
        self.assertEqual(self.first.open(epoch=1)["code"], "not_owner")

    def test_list_and_inspect_show_what_is_awaited(self):
        self.first.tick(spawn=[{"agent": 2, "tree": "walker"}])
        agents = self.first.ask("list", world="w")["agents"]
        self.assertEqual(
            [(one["agent"], one["tree"], len(one["awaiting"])) for one in agents],
            [(1, "counter", 0), (2, "walker", 1)],
        )
        self.assertEqual(self.first.ask("inspect", world="w", agent=1)["vars"], {"n": 2})
        self.assertEqual(self.first.ask("inspect", world="w", agent=3)["code"], "unknown_agent")

    def test_an_exported_brain_carries_on_in_another_world(self):
        exported = self.first.ask("export", world="w", agents=[1, 9])
        self.assertEqual([exported["tick"], exported["brains"][1]], [1, None])
        self.second.open("other")
        self.assertEqual(
            count_in(self.second.tick("other", spawn=[{"agent": 5, "brain": exported["brains"][0]}])), 2
        )
        self.assertEqual(count_in(self.first.tick()), 2)

    def test_a_tick_may_name_only_a_version_that_the_server_has(self):
        self.assertEqual(self.first.tick(version="0123", despawn=[1])["code"], "unknown_version")
        self.assertEqual(count_in(self.first.tick(version=self.server.status()["version"])), 2)


class Lingering(WorldTest):
    def test_a_world_outlives_its_connection(self):
        server = self.serve()
        client = server.connect()
        client.open()
        client.tick(spawn=ONE_COUNTER)
        client.close()
        wait_for(lambda: server.status()["connections"] == 0)
        client = server.connect()
        client.open(epoch=1)
        self.assertEqual(count_in(client.tick()), 2)

    def test_only_a_world_without_a_connection_expires(self):
        server = self.serve("--linger", 0.05, "--state", "none")
        leaver, stayer = server.connect(), server.connect()
        for world in ("left", "taken"):
            leaver.open(world)
            leaver.tick(world, spawn=ONE_COUNTER)
        stayer.open("taken")
        leaver.close()
        wait_for(lambda: server.status()["worlds"] == 1)
        self.assertEqual(server.status()["agents"], 1)
        self.assertEqual(stayer.open("left", epoch=1)["code"], "state_lost")
        self.assertEqual(count_in(stayer.tick("taken")), 2)


class SendingAhead(WorldTest):
    def test_each_worlds_replies_keep_their_order_with_refusals_among_them(self):
        client = self.serve().connect()
        sizes = {"small": 1, "large": 5000, "medium": 300}
        for world, size in sizes.items():
            client.send({"op": "open", "world": world, "ref": 0})
            idlers = [{"agent": agent, "tree": "walker"} for agent in range(2, size + 1)]
            client.send(
                {"op": "tick", "world": world, "tick": 1, "time": 1, "ref": 1, "spawn": ONE_COUNTER + idlers}
            )
        for tick in range(2, 100):
            for world in sizes:
                client.send(
                    {
                        "op": "tick",
                        "world": world,
                        "ref": 2 * tick - 2,
                        "tick": tick,
                        "time": tick,
                        "sett": [],
                    }
                )
                client.send({"op": "tick", "world": world, "ref": 2 * tick - 1, "tick": tick, "time": tick})
        client.socket.shutdown(socket.SHUT_WR)
        replies = list(iter(client.receive, None))
        for world in sizes:
            own = [reply for reply in replies if reply["world"] == world]
            self.assertEqual([reply["ref"] for reply in own], list(range(198)))
            self.assertEqual({reply["code"] for reply in own[2::2]}, {"bad_message"})
            self.assertEqual([count_in(reply) for reply in own[3::2]], list(range(2, 100)))

    def test_replies_after_the_ack_can_be_had_again_and_run_nothing(self):
        client = self.serve().connect()
        client.open()
        replies = [client.tick(spawn=ONE_COUNTER), client.tick(ack=0), client.tick(ack=1)]
        self.assertEqual(client.ask("tick", world="w", tick=1, time=1)["code"], "bad_tick")
        for tick in (3, 2):
            self.assertEqual(
                client.ask("tick", world="w", tick=tick, time=tick, despawn=[1]), replies[tick - 1]
            )
        self.assertEqual(client.tick(ack=4)["code"], "bad_tick")
        self.assertEqual(count_in(client.tick()), 4)


class FreeRunning(WorldTest):
    def setUp(self):
        super().setUp()
        self.write(
            "trees/echo.json",
            tree(
                node("Sequence", node("Event", name="say", output=["word"]), command("said", input=["word"]))
            ),
        )
        self.server = self.serve()
        self.client = self.server.connect()
        self.pushes = []

    def ask(self, op, **fields):
        """The reply to a request. Pushes that come first are put aside."""
        reply = self.client.ask(op, world="w", **fields)
        while reply["op"] == "commands":
            self.pushes.append(reply)
            reply = self.client.receive()
        return reply

    def push(self):
        return self.pushes.pop(0) if self.pushes else self.client.receive()

    def world(self):
        return self.server.http("GET", "/api/worlds")[1]["worlds"][0]

    def test_the_server_keeps_the_clock_and_pushes_numbered_commands(self):
        self.ask("open", hz=100)
        self.assertEqual(
            self.ask("update", seq=1, spawn=ONE_COUNTER), {"op": "updated", "world": "w", "seq": 1}
        )
        pushes = [self.push() for _ in range(5)]
        self.assertEqual([count_in(push) for push in pushes], [1, 2, 3, 4, 5])
        self.assertEqual([push["tick"] - pushes[0]["tick"] for push in pushes], [0, 1, 2, 3, 4])
        self.assertTrue(all(a["time"] < b["time"] for a, b in zip(pushes, pushes[1:])))

    def test_a_repeated_seq_is_not_applied_twice(self):
        self.ask("open", hz=200)
        self.ask("update", seq=1, spawn=[{"agent": 1, "tree": "echo"}])
        for seq, word in [(2, "a"), (2, "a"), (1, "x"), (3, "b")]:
            self.assertEqual(
                self.ask("update", seq=seq, events=[{"name": "say", "data": word}])["op"], "updated"
            )
        self.assertEqual([self.push()["commands"][0]["args"]["word"] for _ in range(2)], ["a", "b"])

    def test_updates_before_one_tick_apply_in_the_order_sent(self):
        self.ask("open", hz=0.001)
        self.ask("update", spawn=[{"agent": 1, "tree": "walker"}, {"agent": 2, "tree": "walker"}])
        self.ask("update", despawn=[1, 2], spawn=ONE_COUNTER, columns=[{"agents": [1], "vars": {"n": [10]}}])
        self.ask("update", set=[{"agent": 1, "vars": {"n": 20}}])
        self.ask("open", epoch=1, hz=100)
        push = self.push()
        self.assertEqual(push["commands"], [{"agent": 1, "action": "count", "args": {"n": 21}}])
        self.assertNotIn("errors", push)

    def test_tick_and_update_each_belong_to_one_kind_of_world(self):
        self.ask("open", hz=10)
        self.assertIn("free-running", self.ask("tick", tick=1, time=1)["message"])
        self.ask("open")
        self.assertIn("opened with hz", self.ask("update")["message"])

    def test_the_clock_stops_without_a_connection_and_unacknowledged_pushes_come_again(self):
        self.ask("open", hz=100)
        self.ask("update", seq=1, ack=0, spawn=ONE_COUNTER)
        self.ask("update", seq=2, ack=[self.push() for _ in range(3)][-1]["tick"])
        self.client.close()
        wait_for(lambda: self.world()["peer"] is None)
        stopped_at = self.world()["tick"]
        other = self.server.connect()
        other.open("x", hz=100)
        other.send({"op": "update", "world": "x", "spawn": ONE_COUNTER})
        for _ in range(10):
            other.receive()

        self.client, self.pushes = self.server.connect(), []
        self.assertEqual(self.ask("open", epoch=1)["tick"], stopped_at)
        self.assertEqual([count_in(self.push()) for _ in range(20)], list(range(4, 24)))
