"""What an adapter can do, and what its author is told when it goes wrong."""
import struct
import threading
import time

from harness import REPOSITORY, command, node
from mock_game import ADAPTER, BotTest, awaited, error_counts, missed, once

FIRST_OWN_LINE = ADAPTER.count("\n") + 1
BIG = 2**64 - 1


def has_done(game):
    return lambda: any("done" in player.actions() for player in game.players)


class Hooks(BotTest):
    def test_variables_events_and_values_reach_the_tree_and_big_ids_stay_exact(self):
        def play(player):
            player.send(set={"foe": BIG, "bag": {"gems": [1, 2]}})
            player.send(event="quest", data=-(2**63))
            for message in player.messages():
                if "id" in message:
                    player.send(id=message["id"], values=["sword", 2**53 + 1])

        steps = [node("Event", name="quest", output=["quest"]), awaited("loot", output=["item", "serial"])]
        self.brain(once(*steps, command("done", input=["foe", "bag", "quest", "item", "serial"])))
        game = self.game(play)
        self.assertEqual(self.play_until(game, has_done(game))["errors"], {})
        self.assertEqual(
            game.players[0].heard[-1]["args"],
            {
                "foe": BIG,
                "bag": {"gems": [1, 2]},
                "quest": -(2**63),
                "item": "sword",
                "serial": 2**53 + 1,
            },
        )

    def test_an_answered_action_keeps_the_tree_waiting_until_it_ends_or_is_cancelled(self):
        self.adapter(
            """adapter.commands = { walk = function(_, _, action) action:answered() end }
            function adapter.cancel(bot, action)
              adapter.command(bot, {}, bot:begin("stop_" .. action.name))
            end"""
        )
        self.brain(once(node("Selector", awaited("walk", timeout=0.1), command("done"))))
        game = self.game()
        report = self.play_until(game, has_done(game))
        self.assertEqual(game.players[0].actions(), ["stop_walk", "done"])
        self.assertEqual((report["actions"]["walk"]["count"], report["errors"]), (1, {}))

    def test_without_ids_a_late_answer_is_not_taken_for_the_next_actions(self):
        def play(player):
            for message in player.messages():
                if message.get("name") == "second":
                    player.wfile.write(b"to first\nto second\n")

        self.adapter(
            """function adapter.receive(bot, packet)
              local action = bot:oldest()
              bot:send(swarm.to_json { name = action.name .. " " .. packet })
              action:succeed()
            end"""
        )
        self.brain(once(node("Selector", awaited("first"), command("second"))))
        self.scenario(timeout=0.2, reconnect=0.01)
        game = self.game(play)
        self.play_until(game, lambda: any(len(player.actions()) == 4 for player in game.players))
        self.assertEqual(game.players[-1].actions()[2:], ["first to first", "second to second"])

    def test_a_close_that_the_adapter_expects_is_no_error_and_modules_beside_it_load(self):
        self.write("words.lua", "return { farewell = 'closed:' }")
        self.adapter(
            "function adapter.close(bot, why) bot:log(require('words').farewell, why) return true end"
        )
        self.brain(once())
        game = self.game(lambda player: next(player.messages()))
        report = self.play_until(
            game, lambda: "bot 1: closed: the server closed the connection" in self.log()
        )
        self.assertEqual(report["errors"], {})

    def test_the_manuals_adapter_works_as_printed(self):
        def play(player):
            for message in player.messages():
                player.send(seq=message["seq"], ok=message["op"] == "login", hp=7)

        manual = (REPOSITORY / "docs/reference/adapters.md").read_text()
        self.write("adapter.lua", manual.split("```lua\n")[1].split("```")[0])
        self.brain(once(node("Check", value="hp == 7"), command("rest")))
        game = self.game(play)
        report = self.play_until(game, lambda: game.players and len(game.players[0].heard) == 2)
        self.assertEqual(game.players[0].heard[0], {"op": "login", "seq": 1, "fields": {"user": "bot1"}})
        self.assertEqual((report["actions"]["rest"]["failed"], report["errors"]), (1, {}))

    def test_more_than_a_socket_holds_is_sent_whole(self):
        self.adapter("function adapter.connect(bot) bot:send(swarm.to_json { name = ('x'):rep(8e6) }) end")
        self.brain(once())
        game = self.game()
        self.play_until(game, lambda: game.players and game.players[0].heard)
        self.assertEqual(len(game.players[0].heard[0]["name"]), 8000000)


class Framing(BotTest):
    PACKETS = [b"a", b"", b"\0\xff" * 150, b"last"]

    def echo(self, framing, stream, piece):
        """Gives what an adapter that sends each packet back makes of the stream."""
        received, finished = bytearray(), threading.Event()

        def play(player):
            for at in range(0, len(stream), piece):
                player.wfile.write(stream[at : at + piece])
                time.sleep(0.001 if at < 12 else 0)
            received.extend(player.rfile.read())
            finished.set()

        self.adapter(
            f"""adapter.framing, adapter.connect = {framing}, nil
            function adapter.receive(bot, packet)
              bot:send(packet:reverse())
              if packet == "last" then bot:close() end
            end"""
        )
        self.brain(once())
        return self.play_until(self.game(play), finished.is_set), bytes(received)

    def test_each_framing_cuts_and_wraps_packets_however_the_bytes_arrive(self):
        def varint(number):
            return bytes([number] if number < 128 else [number & 127 | 128, number >> 7])

        own = """{ wrap = function(packet) return "<" .. packet .. ">" end,
                   split = function(bytes, position) return bytes:match("^<(.-)>()", position) end }"""
        for framing, wrap in [
            ('{ length = ">I2" }', lambda packet: struct.pack(">H", len(packet)) + packet),
            (
                '{ length = "<I4", inclusive = true }',
                lambda packet: struct.pack("<I", len(packet) + 4) + packet,
            ),
            ('{ length = "v" }', lambda packet: varint(len(packet)) + packet),
            ('{ delimiter = "\\r\\n" }', lambda packet: packet + b"\r\n"),
            (own, lambda packet: b"<" + packet + b">"),
        ]:
            for piece in (1, 1000):
                with self.subTest(framing=framing, piece=piece):
                    report, echoed = self.echo(framing, b"".join(map(wrap, self.PACKETS)), piece)
                    self.assertEqual(echoed, b"".join(wrap(packet[::-1]) for packet in self.PACKETS))
                    self.assertEqual(report["errors"], {})

    def test_a_packet_beyond_the_limit_ends_the_connection(self):
        for framing in ('{ length = ">I4" }', '{ delimiter = "\\n", limit = 10 }'):
            report, _ = self.echo(framing, b"x" * 100, 1000)
            self.assertEqual(error_counts(report), {"framing": 1})
            self.assertIn("'limit'", report["errors"]["framing"]["example"])


class Packing(BotTest):
    def evaluate(self, expressions):
        """Each expression's first value as text, or its error."""
        lines = [f"print('gives', (select(2, pcall(function() return {one} end))))" for one in expressions]
        helper = (
            "local function hex(s) return (s:gsub('.', function(c) return ('%02x'):format(c:byte()) end)) end"
        )
        self.adapter("\n".join([helper, "local loop = {} loop.next = loop", *lines]))
        self.scenario(seconds=0.01)
        log = self.brainyard(*self.words(self.game())).stderr
        return [line.split("gives ", 1)[1] for line in log.splitlines() if "gives " in line]

    def test_pack_gives_the_bytes_that_pythons_struct_does_and_unpack_undoes_it(self):
        cases = [
            (">bBhH", "[-128,255,-2,65535]", struct.pack(">bBhH", -128, 255, -2, 65535)),
            ("<i4 I4 >i3", "[-5,4294967295,-2]", struct.pack("<iI", -5, 2**32 - 1) + b"\xff\xff\xfe"),
            (">i8 <J", f"[{-2**63},{BIG - 1}]", struct.pack(">q", -(2**63)) + struct.pack("<Q", BIG - 1)),
            (">f <d", "[1.5,-0.1]", struct.pack(">f", 1.5) + struct.pack("<d", -0.1)),
            (">s2 x z c2", '["狼","hi","ab"]', b"\0\3" + "狼".encode() + b"\0hi\0ab"),
            ("vvv", f"[1,300,{BIG}]", b"\x01\xac\x02" + b"\xff" * 9 + b"\x01"),
        ]
        expressions, expected = [], []
        for layout, values, packed in cases:
            pack = f"swarm.pack('{layout}', unpack(swarm.from_json('{values}')))"
            expressions += [
                f"hex({pack})",
                f"swarm.to_json {{ swarm.unpack('{layout}', '..' .. {pack}, 3) }}",
            ]
            expected += [packed.hex(), f"{values[:-1]},{len(packed) + 3}]"]
        expressions.append(f"({{ [swarm.integer('{BIG}')] = 'key' }})[swarm.unpack('J', ('\\255'):rep(8))]")
        self.assertEqual(self.evaluate(expressions), [*expected, "key"])

    def test_what_does_not_fit_is_refused(self):
        cases = {
            "swarm.pack('BB', 1, 256)": "pack: value 2: 256 does not fit in 8 bits",
            "swarm.pack('b', -129)": "pack: value 1: -129 does not fit in 8 bits",
            "swarm.pack('I4', 1.5)": "pack: value 1: expected an integer, got 1.5",
            "swarm.pack('f')": "pack: value 1: expected a number, got no value",
            "swarm.pack('B', 1, 2)": "pack: the format takes 1 values, not 2",
            "swarm.pack('s1', ('x'):rep(256))": "pack: value 1: 256 does not fit in 8 bits",
            "swarm.pack('I9', 1)": "the format's 'I' needs a size from 1 to 8",
            "swarm.unpack('q', '')": "the format has an unknown letter, 'q'",
            "swarm.unpack('>s4', '\\255\\255\\255\\255x')": "unpack: the data ends too soon",
            "swarm.unpack('z', 'abc')": "unpack: the data ends too soon",
            "swarm.unpack('B', 'a', 3)": "unpack: the position is outside the data",
            "swarm.to_json { print }": "a function cannot be used as a value",
            "swarm.to_json(loop)": "a table holds itself, or is more than 32 deep",
        }
        self.assertEqual(self.evaluate(cases), list(cases.values()))


class Faults(BotTest):
    def test_an_adapter_that_does_not_load_is_named_with_its_line(self):
        game = self.game()
        path = "a/folder/with/a/name/so/long/that/lua/would/cut/it/short/in/its/messages/adapter.lua"
        for source, message in [
            ("\n\nlocal = 1", ":3: '<name>' expected"),
            ("\ufeff\r\nlocal x = nil + 1", ":2: attempt to perform arithmetic"),
            ("\nrequire('swarm').pack('B', 'x')", ":2: pack: value 1"),
            ("local adapter = {}", ": an adapter must end by returning"),
            ("return { recieve = print }", ": an adapter has no field 'recieve'"),
            ("return { receive = print, framing = { length = 'f' } }", ": the framing's 'length' must be"),
        ]:
            self.write(path, source)
            self.assertIn(
                path + message, self.brainyard(*self.words(game, "--adapter", path), status=1).stderr
            )
        said = self.brainyard(*self.words(game, "--adapter", "absent.lua"), status=1).stderr
        self.assertIn("the adapter absent.lua cannot be read", said)
        self.assertEqual(game.players, [])

    def test_a_fault_in_a_hook_names_its_line_fails_the_command_and_fails_the_run(self):
        self.brain(once(node("Selector", awaited("broken"), command("done"))))
        for body, message in [
            ("bot.state.x.y = 1", "attempt to index field 'x'"),
            ("bot:send(nil)", "a packet must be a string, not nil"),
            ("bot.send('x')", "call a bot's methods with a colon"),
            ("return bot:set('k', print)", "a function cannot be used as a value"),
            ("action:succeed(print)", "a function cannot be used as a value"),
        ]:
            self.adapter(f"adapter.commands = {{ broken = function(bot, _, action) {body} end }}")
            game = self.game()
            report = self.play_until(game, has_done(game))
            example = report["errors"]["adapter_fault"]["example"]
            self.assertTrue(example.startswith(f"adapter.lua:{FIRST_OWN_LINE}: {message}"), example)
            self.assertIn("the run: no adapter_fault", missed(report))

    def test_a_command_without_a_handler_and_a_fault_in_a_tree_fail_the_run(self):
        self.adapter("adapter.commands, adapter.command = { done = adapter.command }, nil")
        self.brain(once(node("Selector", awaited("dance"), node("Check", value="bot + {}"), command("done"))))
        game = self.game()
        report = self.play_until(game, has_done(game))
        self.assertIn("the adapter has no commands.dance", report["errors"]["adapter_fault"]["example"])
        self.assertEqual(missed(report)[:2], ["the run: no adapter_fault", "the run: no tree_fault"])
