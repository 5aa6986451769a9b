"""A client built from stock protoc output gets what a JSON client gets."""
import json
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import PATIENCE, REPOSITORY, ProjectTest, command, node, tree
from protobuf_client import schema, speak_protobuf

BIGGEST = 2**64 - 1


def nested_maps(depth):
    return {"k": nested_maps(depth - 1)} if depth else 1


def ticks(*changes):
    return [
        {"op": "tick", "world": "w", "tick": number, "time": number / 10, **one}
        for number, one in enumerate(changes, 1)
    ]


class Schema(unittest.TestCase):
    def check(self, root):
        command = [REPOSITORY / "proto/generate", "--check", "--root", root]
        return subprocess.run(command, capture_output=True, text=True)

    def test_the_committed_field_numbers_are_those_of_the_proto_file(self):
        done = self.check(REPOSITORY)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_new_field_makes_every_generated_file_stale(self):
        attributes = (REPOSITORY / ".gitattributes").read_text()
        generated = re.findall(r"(\S+ields\.\w+) linguist-generated", attributes)
        with tempfile.TemporaryDirectory() as folder:
            for name in [*generated, "proto/brainyard.proto"]:
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                text = (REPOSITORY / name).read_text().replace("Ping {}", "Ping { bool loud = 1; }")
                Path(folder, name).write_text(text)
            done = self.check(folder)
        self.assertEqual(done.returncode, 1)
        self.assertEqual(done.stderr.count("ields."), len(generated), done.stderr)
        self.assertGreater(len(generated), 1)


class BothEncodings(ProjectTest):
    def setUp(self):
        super().setUp()
        self.write("trees/echo.json", tree(command("echo", input=["v"])))
        self.write(
            "trees/狼.json",
            tree(
                node(
                    "ReactiveSelector",
                    node(
                        "Sequence",
                        {"name": "Event", "args": {"name": "hit"}, "output": ["data"]},
                        command("howl", input=["data"]),
                    ),
                    node(
                        "Sequence",
                        command("walk", output=["took"], bind={"to": "entity(9).pos"}, **{"await": True}),
                        command("rest", input=["took", "hp", "night"]),
                    ),
                )
            ),
        )

    def replies_in_both(self, requests, *flags):
        """Plays the requests against a new server in each form, and checks that the replies are equal."""
        played = []
        for adapt, tables in ((lambda same: same, False), (speak_protobuf, False), (speak_protobuf, True)):
            client = adapt(self.serve("--state", "none", *flags).connect())
            client.open(seed=5)
            replies = []
            for request in requests:
                client.send(request | {"tables": True} if tables and request["op"] == "tick" else request)
                replies.append(client.receive())
            played.append(replies)
        self.assertEqual(played[0], played[1])
        self.assertEqual(json.dumps(played[1]), json.dumps(played[2]))
        return played[1]

    def test_every_request_gets_the_same_reply(self):
        replies = self.replies_in_both(
            [
                {"op": "hello", "v": 1, "ref": "first"},
                *ticks(
                    {
                        "spawn": [
                            {"agent": 0, "tree": "狼", "group": "red"},
                            {"agent": BIGGEST, "tree": "狼", "every": 1},
                            {"agent": 3, "tree": "none"},
                        ],
                        "entities": [{"ids": [9], "vars": {"pos": [[1, 2.5]]}}],
                        "shared": {"night": True},
                    },
                    {
                        "results": [{"agent": BIGGEST, "id": 1, "status": "success", "values": [0.25]}],
                        "columns": [
                            {
                                "agents": [0, BIGGEST],
                                "vars": {"hp": [-3, 70], "x": [0.5, 0.1], "up": [True, False]},
                            }
                        ],
                        "events": [{"group": "red", "name": "hit", "data": {"by": 9}}],
                    },
                    {
                        "set": [{"agent": 0, "vars": {"x": None}}],
                        "control": [{"agent": BIGGEST, "enabled": False}],
                    },
                ),
                {"op": "inspect", "world": "w", "agent": 0, "ref": 0},
                {"op": "list", "world": "w"},
                {"op": "tick", "world": "w", "tick": 9, "time": 9},
                {"op": "tick", "world": "w", "tick": 4, "time": 9, "despawn": [0], "forget": [9]},
                {"op": "open", "world": "w"},
                {"op": "close", "world": "w"},
                {"op": "ping", "ref": BIGGEST},
            ]
        )
        self.assertEqual(
            [reply["op"] for reply in replies],
            "welcome commands commands commands agent agents error commands opened closed pong".split(),
        )
        self.assertEqual([error["code"] for error in replies[1]["errors"]], ["unknown_tree"])
        self.assertEqual(
            sorted(replies[2]["commands"], key=lambda one: one["agent"]),
            [
                {"agent": 0, "cancel": 1},
                {"agent": 0, "action": "howl", "args": {"data": {"by": 9}}},
                {"agent": BIGGEST, "action": "rest", "args": {"hp": 70, "night": True, "took": 0.25}},
            ],
        )

    def test_a_brain_exported_in_one_encoding_spawns_in_the_other(self):
        export = {"op": "export", "world": "w", "agents": [1, 2]}
        spawn = [{"agent": 1, "tree": "echo", "vars": {"v": BIGGEST}}]
        brain, unknown = self.replies_in_both([*ticks({"spawn": spawn}), export])[1]["brains"]
        self.assertIsNone(unknown)
        reply = self.replies_in_both(ticks({"spawn": [{"agent": 9, "brain": brain}]}))[0]
        self.assertEqual(reply["commands"], [{"agent": 9, "action": "echo", "args": {"v": BIGGEST}}])

    def test_values_come_back_exactly(self):
        values = [
            2**53 + 1,
            BIGGEST,
            -(2**63),
            0.9868011474609375,
            5e-324,
            1.7976931348623157e308,
            -0.0,
            1e22,
            "",
            'a\n"\0狼🐺',
            False,
            [],
            {},
            [None, [True]],
            {"-1": 1, "2": 2, "10": 3, "b": 4},
            nested_maps(32),
        ]
        spawn = [
            {"agent": BIGGEST - index, "tree": "echo", "vars": {"v": value}}
            for index, value in enumerate(values)
        ]
        commands = self.replies_in_both(ticks({"spawn": spawn}))[0]["commands"]
        echoed = [one["args"]["v"] for one in sorted(commands, key=lambda one: -one["agent"])]
        self.assertEqual(json.dumps(echoed), json.dumps(values))

    def test_awkward_json_numbers_become_the_doubles_that_protobuf_sends(self):
        texts = ["0.9868011474609375", "0e100", "1234567890123456789012345678901234567890e-336"]
        server = self.serve()
        plain, binary = server.connect(), speak_protobuf(server.connect())
        plain.open("json")
        binary.open("protobuf")
        spawn = [{"agent": 1, "tree": "echo", "vars": {"v": "HERE"}}]
        line = json.dumps({"op": "tick", "world": "json", "tick": 1, "time": 1, "spawn": spawn})
        plain.send(line.replace('"HERE"', f"[{','.join(texts)}]").encode() + b"\n")
        spawn[0]["vars"]["v"] = [float(text) for text in texts]
        wanted = [{"agent": 1, "action": "echo", "args": spawn[0]["vars"]}]
        self.assertEqual(plain.receive()["commands"], wanted)
        self.assertEqual(binary.tick("protobuf", spawn=spawn)["commands"], wanted)

    def test_a_command_holding_nan_or_infinity_spoils_no_other(self):
        self.write(
            "scripts/odd.lua",
            """brainyard.task("Odd", function(bb)
              bb:emit("odd", { x = bb:id() == 1 and 0 / 0 or math.huge })
              return true
            end)""",
        )
        self.write("trees/odd.json", tree(node("Odd")))
        spawn = [{"agent": 1, "tree": "odd"}, {"agent": 2, "tree": "odd"}, {"agent": 3, "tree": "echo"}]
        reply = self.replies_in_both(ticks({"spawn": spawn}))[0]
        self.assertEqual(reply["commands"], [{"agent": 3, "action": "echo"}])
        self.assertEqual([error["code"] for error in reply["errors"]], ["script_error"] * 2)

    def test_replies_are_the_same_bytes_in_20_processes_with_any_number_of_threads(self):
        self.write(
            "scripts/chatter.lua",
            """brainyard.task("Chatter", function(bb)
              for key in pairs({ a = 1, b = 1, c = 1 }) do
                bb:emit(key .. bb:id() % 97, { [key] = { x = bb:random(), y = tostring({}) } })
              end
              return true
            end)""",
        )
        self.write("trees/chatter.json", tree(node("Chatter")))
        tick = ticks({"spawn": [{"agent": agent, "tree": "chatter"} for agent in range(9000)]})[0]
        frames, lines = set(), set()
        for run in range(20):
            server = self.serve("--threads", (1, 2, 4)[run % 3], "--state", "none")
            client = speak_protobuf(server.connect()) if run % 2 else server.connect()
            client.open(seed=5)
            client.send(tick)
            if run % 2:
                frames.add(client.reader.read(int.from_bytes(client.reader.read(4), "big")))
            else:
                lines.add(client.reader.readline())
            server.stop()
        self.assertEqual((len(frames), len(lines)), (1, 1))
        self.assertEqual(len(json.loads(lines.pop())["commands"]), 27000)
        self.assertEqual(len(schema().Reply.FromString(frames.pop()).commands.agents), 27000)

    def test_a_tick_asked_for_again_gets_the_same_reply(self):
        first, second = ticks(
            {"spawn": [{"agent": 1, "tree": "echo", "vars": {"v": 1}}]},
            {"ack": 0, "set": [{"agent": 1, "vars": {"v": 2}}]},
        )
        replies = self.replies_in_both([first, second, first])
        self.assertEqual(replies[2], replies[0])
        self.assertNotEqual(replies[1]["commands"], replies[0]["commands"])

    def test_a_reply_too_large_for_one_frame_comes_in_parts(self):
        server = self.serve("--max-frame-bytes", 4096)
        for world, client in (("json", server.connect()), ("protobuf", speak_protobuf(server.connect()))):
            client.open(world)
            parts = [
                client.tick(
                    world,
                    shared={"v": "x" * 500},
                    spawn=[{"agent": agent, "tree": "echo"} for agent in range(40)],
                )
            ]
            while parts[-1].get("more"):
                parts.append(client.receive())
            self.assertGreater(len(parts), 4)
            self.assertEqual(
                sorted(one["agent"] for part in parts for one in part["commands"]), list(range(40))
            )
            self.assertEqual(client.ask("ping")["op"], "pong")


class Manual(ProjectTest):
    """The examples in docs/reference/protocol.md, run as they are printed."""

    def setUp(self):
        super().setUp()
        for path in ("trees/monster.json", "scripts/monster.lua"):
            self.write(path, (REPOSITORY / path).read_text())
        self.page = (REPOSITORY / "docs/reference/protocol.md").read_text()

    def test_the_json_exchange(self):
        requests, printed = (re.findall(f"^{mark} (.*)", self.page, re.M) for mark in "><")
        replies = self.brainyard("run", stdin="\n".join(requests), status=None).stdout
        self.assertEqual(len(printed), 4)
        self.assertEqual(re.sub(r'"version":"\w+",', "", replies).splitlines(), printed)

    def test_the_python_client(self):
        script = re.search(r"```python\n(.*?)```", self.page, re.S)[1].replace("7400", str(self.serve().port))
        protoc = ["protoc", "-I", "proto", f"--python_out={self.folder}", "proto/brainyard.proto"]
        subprocess.run(protoc, cwd=REPOSITORY, check=True)
        printed = subprocess.check_output([sys.executable, "-c", script], cwd=self.folder, timeout=PATIENCE)
        self.assertEqual(sorted(printed.splitlines()), [b"7 attack", b"8 wander"])
