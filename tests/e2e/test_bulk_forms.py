"""The bulk forms, as stock protoc output writes and reads them, against a running server."""
import struct

from harness import ProjectTest, command, node, tree, wait_for
from protobuf_client import framed, from_reply, schema, to_value

BIG = 2**64 - 1


class StockClient:
    def __init__(self, server):
        self.link = server.connect()
        self.link.send(b"BRNY")

    def receive(self):
        (length,) = struct.unpack(">I", self.link.reader.read(4))
        return schema().Reply.FromString(self.link.reader.read(length))

    def send(self, **op):
        self.link.send(framed(schema().Request(world="w", **op).SerializeToString()))

    def ask(self, **op):
        self.send(**op)
        return self.receive()


def spawning(*agents):
    return [{"agent": agent, "tree": 0} for agent in agents]


class BulkForms(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("trees/echo.json", tree(command("echo", input=["pos", "mood", "target"])))
        hear = node("WaitForEvent", event="hit", output=["hit"])
        ask = command("ask", input=["hit"], output=["took"], **{"await": True})
        self.write("trees/talk.json", tree(node("Sequence", hear, ask, command("tell", input=["took"]))))

    def test_typed_columns_reach_brains_and_come_back_as_tables(self):
        client = StockClient(self.serve())
        self.assertTrue(client.ask(open={}).opened.bulk_forms)
        columns = [
            {"key": 1, "floats": [1, 2.5, 3, 4], "width": 2, "xyz": True},
            {"key": 2, "texts": ["unused", "calm"], "text_indexes": [1, 7], "unset": [1]},
            {"key": 3, "fixed_ids": [BIG, 9]},
        ]
        changes = {"names": ["echo", "pos", "mood", "target"], "spawn": spawning(BIG, 2),
                   "columns": [{"fixed_ids": [BIG, 2], "vars": columns}]}
        reply = client.ask(tick={"tick": 1, "changes": changes, "tables": True})
        self.assertEqual((len(reply.commands.tables), len(reply.commands.agents)), (2, 0))
        self.assertEqual(
            {one["agent"]: one["args"] for one in from_reply(reply)["commands"]},
            {BIG: {"pos": {"x": 1, "y": 2.5}, "mood": "calm", "target": BIG},
             2: {"pos": {"x": 3, "y": 4}, "target": 9}},
        )

    def test_blocks_of_events_and_results_reach_brains(self):
        client = StockClient(self.serve())
        client.ask(open={})
        fields = [{"key": 2, "fixed_ids": [BIG, 0], "unset": [1]}, {"key": 3, "integers": [5, -6]}]
        client.ask(tick={"tick": 1, "changes": {"names": ["talk"], "spawn": spawning(1, 2)}})
        hits = {"names": ["unused", "hit", "from", "amount"],
                "event_blocks": [{"name": 1, "agents": [2, 1], "fields": fields}]}
        asked = from_reply(client.ask(tick={"tick": 2, "changes": hits}))["commands"]
        self.assertEqual({one["agent"]: one["args"]["hit"] for one in asked},
                         {2: {"from": BIG, "amount": 5}, 1: {"amount": -6}})
        answers = {"agents": [1, 2], "ids": [1, 1], "successes": [True, False],
                   "values": [{"values": [to_value("long"), to_value(None)]}]}
        told = from_reply(client.ask(tick={"tick": 3, "changes": {"result_blocks": [answers]}}))["commands"]
        self.assertEqual(told, [{"agent": 1, "action": "tell", "args": {"took": "long"}}])

    def test_a_kept_reply_comes_again_in_either_form_after_a_restart(self):
        server = self.serve("--state", "state")
        client = StockClient(server)
        epoch = client.ask(open={}).opened.epoch
        block = {"ids": [BIG, 2], "vars": [{"key": 1, "numbers": [0.1, 2, 3, 4], "width": 2}]}
        changes = {"names": ["echo", "pos"], "spawn": spawning(BIG, 2), "columns": [block]}
        first = client.ask(tick={"tick": 1, "changes": changes, "tables": True})
        self.assertEqual(server.stop(), 0)
        client = StockClient(self.serve("--state", "state"))
        self.assertEqual(client.ask(open={"epoch": epoch}).opened.tick, 1)
        self.assertEqual(client.ask(tick={"tick": 1, "tables": True}).commands.tables, first.commands.tables)
        plain = client.ask(tick={"tick": 1})
        self.assertEqual(list(plain.commands.agents), [BIG, 2])
        self.assertEqual(from_reply(plain)["commands"], from_reply(first)["commands"])

    def test_waiting_updates_keep_their_own_positions_and_choose_the_form_of_pushes(self):
        client = StockClient(self.serve())
        client.ask(open={"hz": 20})
        for agent in range(1, 6):
            column = {"key": 1, "floats": [agent, 0.5], "width": 2}
            changes = {"names": ["echo", "pos"], "spawn": spawning(agent),
                       "columns": [{"ids": [agent], "vars": [column]}]}
            client.send(update={"changes": changes, "tables": True})

        def push_for_all():
            reply = client.receive()
            return reply if len(from_reply(reply).get("commands", [])) == 5 else None

        push = wait_for(push_for_all)
        self.assertEqual(len(push.commands.tables), 1)
        self.assertEqual({one["agent"]: one["args"]["pos"] for one in from_reply(push)["commands"]},
                         {agent: [agent, 0.5] for agent in range(1, 6)})
        client.send(update={})
        wait_for(lambda: len(client.receive().commands.agents) == 5, "a push in the plain form")
