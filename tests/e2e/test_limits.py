"""Each of the server's limits, just under and just over, with its memory capped."""
import json
import resource
import struct
import unittest

from harness import ProjectTest, built_with, command, node, tree, wait_for


def memory_cap(mebibytes):
    if built_with("address") or built_with("thread"):  # These reserve terabytes, but can watch what is used.
        return {"env": {name: f"hard_rss_limit_mb={mebibytes}" for name in ("ASAN_OPTIONS", "TSAN_OPTIONS")}}
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (mebibytes << 20,) * 2)}


def crowd(agents):
    return [{"agent": agent, "tree": "t"} for agent in agents]


def nested(depth):
    return b"[" * depth + b"]" * depth


def tick_setting_x(text):
    return (
        b'{"op":"tick","world":"w","tick":1,"time":1,"spawn":[{"agent":1,"tree":"t","vars":{"x":%s}}]}\n'
        % text
    )


class Limits(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("trees/t.json", tree(command("a", input=["x"])))

    def opened(self, *flags, **fields):
        self.server = self.serve(*flags, **memory_cap(1024))
        client = self.server.connect()
        client.open(**fields)
        return client

    def assert_limit(self, reply, name):
        self.assertEqual(reply["code"], "limit")
        self.assertIn(name, reply["message"])

    def test_welcome_reports_the_limits(self):
        limits = self.serve("--max-connections", 50).connect().ask("hello", v=1)["limits"]
        wanted = {
            "frame_bytes": 64 << 20,
            "value_depth": 32,
            "blackboard_bytes": 1 << 20,
            "agent_commands": 1024,
            "agent_events": 256,
            "agents": 4000000,
            "worlds": 65536,
            "connections": 50,
        }
        self.assertEqual({name: limits[name] for name in wanted}, wanted)

    def test_a_frame_over_the_limit_closes_only_its_own_connection(self):
        bystander = self.opened("--max-frame-bytes", 100000)
        client = self.server.connect()
        client.send(b'{"op":"ping"}'.ljust(100000) + b"\n")
        self.assertEqual(client.receive()["op"], "pong")
        client.send(b'{"op":"ping"}'.ljust(100001) + b"\n" + b" " * 1000000)
        self.assertEqual([client.receive()["code"], client.receive()], ["too_large", None])

        client = self.server.connect()
        client.send(b"BRNY" + struct.pack(">I", 100001))
        self.assertIn(b"frame_bytes", client.reader.read())
        self.assertEqual(bystander.actions(spawn=crowd([1])), ["a"])

    def test_a_reply_over_the_frame_limit_comes_in_parts(self):
        client = self.opened("--max-frame-bytes", 4096)
        for first in range(0, 300, 100):
            parts = [client.tick(spawn=crowd(range(first, first + 100)))]
            while parts[-1].get("more"):
                parts.append(client.receive())
        self.assertGreater(len(parts), 1)
        self.assertEqual(sorted(one["agent"] for part in parts for one in part["commands"]), list(range(300)))

    def test_nesting(self):
        client = self.opened()
        for depth in (200000, 33):
            client.send(tick_setting_x(nested(depth)))
            self.assert_limit(client.receive(), "value_depth")
        client.send(tick_setting_x(nested(32)))
        self.assertEqual(client.receive()["commands"][0]["args"]["x"], json.loads(nested(32)))

    def test_agents_are_counted_across_worlds_and_a_refusal_changes_nothing(self):
        client = self.opened("--max-agents", 5)
        client.open("v")
        client.tick("v", spawn=crowd([1, 2]))
        self.assert_limit(client.tick(spawn=crowd([1, 2, 3, 4])), "--max-agents")
        self.assertEqual(len(client.actions(spawn=crowd([1, 2, 3]))), 3)
        self.assert_limit(client.tick(spawn=crowd([4, 5]), despawn=[1, 1, 9]), "--max-agents")
        self.assertEqual(len(client.actions(spawn=crowd([1, 4]), despawn=[1, 2])), 3)
        client.ask("close", world="v")
        self.assertEqual(len(client.actions(spawn=crowd([5, 6]))), 5)

    def test_agents_that_wait_for_a_free_running_tick_count_too(self):
        client = self.opened("--max-agents", 2, hz=0.001)
        for agent in (1, 2):
            self.assertEqual(client.ask("update", world="w", spawn=crowd([agent]))["op"], "updated")
        self.assert_limit(client.ask("update", world="w", spawn=crowd([3])), "--max-agents")

    def test_worlds(self):
        client = self.opened("--max-worlds", 2)
        self.assertEqual(client.open("second")["op"], "opened")
        self.assert_limit(client.open("third"), "--max-worlds")
        self.assertEqual(client.open("second", fresh=True)["op"], "opened")
        client.ask("close", world="w")
        self.assertEqual(client.open("third")["op"], "opened")

    def test_connections(self):
        first = self.opened("--max-connections", 2)
        self.assertEqual(self.server.connect().ask("ping")["op"], "pong")
        talker, silent = self.server.connect(), self.server.connect()
        self.assert_limit(talker.ask("ping"), "--max-connections")
        self.assert_limit(silent.receive(), "--max-connections")
        self.assertEqual([talker.receive(), silent.receive()], [None, None])
        first.close()
        wait_for(lambda: self.server.status()["connections"] == 1)
        self.assertEqual(self.server.connect().ask("ping")["op"], "pong")

    def test_kept_replies(self):
        client = self.opened("--max-kept-replies", 3)
        for _ in range(4):
            client.tick(ack=0)
        self.assertEqual(client.ask("tick", world="w", tick=2, time=2)["op"], "commands")
        self.assertEqual(client.ask("tick", world="w", tick=1, time=1)["code"], "bad_tick")

    def test_kept_bytes(self):
        client = self.opened("--max-kept-bytes", 25000)
        client.tick(spawn=[{"agent": 1, "tree": "t", "vars": {"x": "x" * 10000}}])
        client.tick(ack=0)
        self.assertEqual(client.ask("tick", world="w", tick=1, time=1)["op"], "commands")
        client.tick(ack=0)
        self.assertEqual(client.ask("tick", world="w", tick=1, time=1)["code"], "bad_tick")

    def test_updates_that_wait_for_a_tick(self):
        client = self.opened("--max-update-bytes", 200, hz=0.001)
        replies = []
        for size in (100, 101, 100):
            client.send(b'{"op":"update","world":"w"}'.ljust(size) + b"\n")
            replies.append(client.receive())
        self.assertEqual([reply["op"] for reply in replies], ["updated", "error", "updated"])
        self.assert_limit(replies[1], "--max-update-bytes")

    def test_export(self):
        requests = [
            {"op": "open", "world": "w"},
            {"op": "tick", "world": "w", "tick": 1, "time": 1, "spawn": crowd([1])},
            {"op": "export", "world": "w", "agents": [1, 1]},
        ]
        size = sum(map(len, self.replies(requests)[2]["brains"]))
        self.assertEqual(self.replies(requests, "--max-export-bytes", size)[2]["op"], "exported")
        self.assert_limit(
            self.replies(requests, "--max-export-bytes", size - 1, status=1)[2], "--max-export-bytes"
        )

    def test_entities(self):
        client = self.opened("--max-entities", 2)
        self.assertNotIn("errors", client.tick(entities=[{"ids": [1, 2], "vars": {"hp": [1, 1]}}]))
        self.assert_limit(client.tick(entities=[{"ids": [3], "vars": {"hp": [1]}}])["errors"][0], "entities")

    def test_shared_variables(self):
        client = self.opened("--max-shared-bytes", 1000)
        self.assertNotIn("errors", client.tick(shared={"x": "x" * 900}))
        self.assertEqual(client.tick(shared={"x": "x" * 1001})["errors"][0]["code"], "limit")

    def test_one_agents_commands(self):
        self.write("trees/t.json", tree(node("Repeat", command("a"), count="x")))
        client = self.opened("--max-agent-commands", 4)
        reply = client.tick(spawn=[{"agent": x, "tree": "t", "vars": {"x": x}} for x in (4, 5)])
        self.assertEqual(sorted(one["agent"] for one in reply["commands"]), [4] * 4 + [5] * 4)
        self.assertEqual([(error["agent"], error["code"]) for error in reply["errors"]], [(5, "limit")])

    def test_one_agents_blackboard(self):
        client = self.opened("--max-blackboard-bytes", 1000)
        reply = client.tick(
            spawn=crowd([900, 1001]), set=[{"agent": size, "vars": {"x": "x" * size}} for size in (900, 1001)]
        )
        self.assertEqual([(error["agent"], error["code"]) for error in reply["errors"]], [(1001, "limit")])

    def test_one_agents_events(self):
        client = self.opened("--max-agent-events", 3)
        dropped = "brainyard_events_dropped_total"
        client.tick(spawn=crowd([1]), events=[{"agent": 1, "name": "hit"}] * 3)
        client.ask("list", world="w")  # By now the tick has been counted.
        self.assertEqual(self.server.metric(dropped), 0)
        client.tick(events=[{"agent": 1, "name": "hit"}])
        wait_for(lambda: self.server.metric(dropped) == 1)

    def test_a_fault_in_every_agent_floods_neither_the_reply_nor_the_log(self):
        self.write("trees/t.json", tree(node("Calculate", value="x + 1", output=["y"])))
        client = self.opened("--max-reply-errors", 7)
        client.tick(spawn=[{"agent": agent, "tree": "t", "vars": {"x": []}} for agent in range(300)])
        self.assertEqual({len(client.tick()["errors"]) for _ in range(100)}, {7})
        self.assertEqual(self.server.stop(), 0)
        self.assertIn("and 299 more in this tick", self.server.log())
        self.assertLess(self.server.log().count("\n"), 100)

    @unittest.skipIf(built_with("address") or built_with("thread"), "a sanitizer ends the process instead")
    def test_when_memory_runs_out_one_world_is_lost_and_the_others_go_on(self):
        self.write("trees/hog.json", tree(node("Calculate", value='text .. "!"', output=["copy"])))
        client = self.serve("--state", "none", "--max-memory-bytes", "64GiB", **memory_cap(400)).connect()
        for world in ("w", "hog"):
            client.open(world)
        client.tick(spawn=crowd([1]))
        hogs = [{"agent": agent, "tree": "hog"} for agent in range(1000)]
        self.assertEqual(client.tick("hog", shared={"text": "x" * 900000}, spawn=hogs)["code"], "state_lost")
        self.assertEqual(client.actions(), ["a"])
        self.assertFalse(client.open("hog")["resumed"])
