"""The connections that an adapter opens: each transport, moving between servers, and what goes wrong."""
import base64
import hashlib
import json
import socket
import ssl
import struct
import threading

from harness import command, node, wait_for
from mock_game import ECHOES, BotTest, action_counts, awaited, error_counts, once
from mock_servers import EnetServer, LossyRelay, UdpServer, WebSocketServer, at, make_certificate, secure


def echo_stream(player):
    while data := player.rfile.read1():
        player.wfile.write(data)


async def echo_messages(link):
    async for message in link:
        await link.send(message)


def accept_websocket(player):
    """Answers the handshake by hand, so that a test may then send any bytes. Gives the path."""
    lines = list(iter(player.rfile.readline, b"\r\n"))
    key = next(line.split()[1] for line in lines if line.lower().startswith(b"sec-websocket-key"))
    proof = base64.b64encode(hashlib.sha1(key + b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11").digest())
    path = lines[0].split()[1].decode()
    if path == "/refuse":
        player.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
    elif path != "/stall":
        player.wfile.write(
            b"HTTP/1.1 101 Switching\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
            b"Sec-WebSocket-Accept: " + proof + b"\r\n\r\n"
        )
    return path


class Transports(BotTest):
    def echoes(self, game, *flags, options="nil", largest=100000, bots=3):
        report, _ = self.script(game, f"bot:connect(nil, {options}) " + ECHOES % largest, *flags, bots=bots)
        self.assertEqual((report["errors"], report["counters"]), ({}, {"echoed": 30 * bots}))
        return report

    def test_tls_carries_a_framed_stream_and_shows_the_bots_certificate(self):
        context = make_certificate(self.folder, "game", "DNS:localhost")
        make_certificate(self.folder, "bot")
        context.verify_mode, names = ssl.CERT_REQUIRED, []
        context.load_verify_locations(self.folder / "bot.pem")
        context.sni_callback = lambda _, name, __: names.append(name)
        game = self.game(echo_stream)
        secure(game, context)
        target, trust = at(f"tls://localhost:{game.server_address[1]}"), ["--tls-ca", "game.pem"]
        own = ["--client-cert", "bot.pem", "--client-key", "bot.key"]
        report = self.echoes(target, *trust, *own, options='{ framing = { length = ">I4" } }')
        self.assertEqual((action_counts(report), set(names)), ({"tls_connect": 3}, {"localhost"}))
        report = self.play_until(target, lambda: "certificate required" in self.log(), *trust, "--bots", 1)
        self.assertEqual(error_counts(report), {"handshake_refused": 1})

    def test_websockets_carry_whole_messages_with_and_without_tls(self):
        for tls in (None, make_certificate(self.folder, "game")):
            game = self.running(WebSocketServer(echo_messages, tls))
            report = self.echoes(game, "--tls-ca", "game.pem")
            self.assertEqual(action_counts(report), {"wss_connect" if tls else "ws_connect": 3})

    def test_a_websocket_gets_the_path_query_and_headers_sends_text_answers_pings_and_says_goodbye(self):
        seen = {}

        async def play(link):
            seen.update(path=link.path, key=link.request_headers["X-Key"], protocol=link.subprotocol)
            await (await link.ping())
            await link.send(["in ", "pieces"])
            seen["messages"] = [message async for message in link]
            seen["code"] = link.close_code

        game = self.running(WebSocketServer(play, subprotocols=["game.v2"]))
        report, said = self.script(
            at(game.address.replace("ws:", "WS:") + "/hall?token=secret"),
            """say(swarm.target.scheme, swarm.target.host, swarm.target.path)
            bot:connect("/room/7", { text = true, query = { name = "狼 &" },
                                     headers = { ["X-Key"] = 5, ["Sec-WebSocket-Protocol"] = "game.v2" } })
            say((bot:next_packet()))
            bot:send "text"
            bot:send("\\255", { text = false })""",
        )
        wait_for(lambda: "code" in seen)
        self.assertEqual(said, ["ws 127.0.0.1 /hall?token=secret", "in pieces"])
        path, messages = "/room/7?name=%E7%8B%BC%20%26", ["text", b"\xff"]
        self.assertEqual(seen, dict(path=path, key="5", protocol="game.v2", messages=messages, code=1000))
        self.assertEqual(report["runs"][0]["target"], game.address + "/hall")

    def test_an_adapter_written_for_tcp_plays_a_websocket_target_where_each_message_is_a_packet(self):
        heard = []

        async def play(link):
            async for message in link:
                heard.append(message)
                await link.send(json.dumps({"id": json.loads(message).get("id")}))

        report = self.play_until(self.running(WebSocketServer(play)), lambda: len(heard) > 3)
        self.assertEqual((heard[0], report["errors"]), (b'{"hello":1,"tree":"bot"}', {}))

    def test_udp_carries_datagrams(self):
        self.echoes(self.running(UdpServer(lambda datagram: datagram)), largest=9000, bots=1)

    def test_enet_delivers_in_order_when_a_tenth_of_the_datagrams_are_lost(self):
        relay = self.running(LossyRelay(self.running(EnetServer(lambda packet: packet)).address, 0.1))
        self.echoes(relay, largest=10000)
        self.assertGreater(relay.lost, 5)

    def test_enet_has_channels_unreliable_packets_and_a_goodbye(self):
        game = self.running(EnetServer(lambda packet: packet))
        _, said = self.script(
            game,
            """bot:connect(nil, { channels = 3, data = 77 })
            bot:send("a", { channel = 2, reliable = false })
            say(bot:next_packet())
            say(pcall(bot.send, bot, "b", { channel = 3 }))""",
        )
        wait_for(lambda: game.left == 1)
        self.assertEqual((said[0], game.joined, game.kinds), ("a 2", [77], {(2, "unreliable")}))
        self.assertIn("there is no channel 3", said[1])

    def test_a_framing_may_depend_on_the_bot_and_a_cipher_may_cover_the_stream(self):
        def play(player):
            player.heard.append(player.rfile.read(4))
            player.wfile.write(player.heard[0])
            player.rfile.read()

        game = self.game(play)
        _, said = self.script(
            game,
            """bot.state.mark = "!"
            bot.state.out, bot.state.back = swarm.encryptor("rc4", "Key"), swarm.decryptor("rc4", "Key")
            bot:connect()
            bot:send "Pla"
            say((bot:next_packet()))""",
            hooks="""adapter.framing = {
              wrap = function(packet, bot) return packet .. bot.state.mark end,
              split = function(bytes, at, bot) return bytes:match("^(.-)" .. bot.state.mark .. "()", at) end,
              encrypt = function(bytes, bot) return bot.state.out:update(bytes) end,
              decrypt = function(bytes, bot) return bot.state.back:update(bytes) end,
            }""",
        )
        self.assertEqual((said, game.players[0].heard[0][:3].hex()), (["Pla"], "bbf316"))

    def test_a_url_that_cannot_be_a_target_is_refused(self):
        game = self.game()
        for url, message in [
            (f"quic://{game.address}", "must start with tcp, tls, ws"),
            ("kcp://", "needs a host"),
            (f"ws://127.0.0.1:{game.server_address[1] + 65536}", "needs a port"),
            (f"tcp://{game.address}/room", "can have no path"),
            (f"ws://{game.address}/a b", "must be percent-encoded"),
            (f"ws://me:secret@{game.address}", "may not hold a user's name or password"),
        ]:
            self.assertIn(message, self.brainyard(*self.words(at(url)), status=2).stderr)
        self.assertEqual(game.players, [])


class Switching(BotTest):
    def test_a_bot_keeps_its_brain_across_a_switch_and_no_command_or_answer_is_lost(self):
        greeted = threading.Event()

        def old(player):
            for message in player.messages():
                if message.get("name") == "slow":
                    player.send(id=message["id"] + 1)
                    greeted.wait()
                    player.send(id=message["id"])

        def new(player):
            for message in player.messages():
                greeted.set()
                if "id" in message:
                    player.send(id=message["id"])

        first, second = self.game(old), self.game(new)
        self.addCleanup(greeted.set)
        self.adapter(
            f"""adapter.commands = {{ travel = function(bot, _, action)
              action:wait()
              bot:switch "{second.address}"
            end }}"""
        )
        steps = [node("Calculate", value="bot * 10", output=["gold"]), command("slow"), awaited("travel")]
        self.brain(once(*steps, awaited("done", input=["gold"])))
        report = self.play_until(first, lambda: second.players and "done" in second.players[0].actions())
        self.assertEqual(second.players[0].heard[0], {"hello": 1, "tree": "bot"})
        self.assertEqual(second.players[0].heard[1]["args"], {"gold": 10})
        self.assertEqual((report["errors"], report["peak_bots"]), ({}, 1))
        self.assertEqual(action_counts(report), {"tcp_connect": 2, "slow": 1, "travel": 1, "done": 1})

    def test_packets_sent_during_a_switch_follow_the_greeting(self):
        first, second = self.game(), self.game()
        self.adapter(
            f"""adapter.commands = {{ travel = function(bot, _, action)
              bot:switch "{second.address}"
              action:untimed()
            end }}"""
        )
        self.brain(once(command("travel"), command("walk"), command("talk")))
        report = self.play_until(first, lambda: second.players and len(second.players[0].heard) == 3)
        self.assertEqual(second.players[0].heard[0], {"hello": 1, "tree": "bot"})
        self.assertEqual((second.players[0].actions(), report["errors"]), (["walk", "talk"], {}))

    def test_a_bot_whose_next_server_refuses_it_leaves_and_joins_anew(self):
        game, closed = self.game(), self.enterContext(socket.socket())
        closed.bind(("127.0.0.1", 0))
        self.adapter(f'function adapter.command(bot) bot:switch "127.0.0.1:{closed.getsockname()[1]}" end')
        self.scenario(reconnect=0.01)
        report = self.play_until(game, lambda: len(game.players) > 1)
        self.assertEqual(set(report["errors"]), {"cannot_connect"})
        self.assertEqual(report["actions"]["ping"]["failed"], report["errors"]["cannot_connect"]["count"])

    def test_a_bot_outlives_a_side_connection_and_may_reconnect_with_its_brain(self):
        def drop_once(player):
            for message in player.messages():
                if len(player.server.players) == 1 and "id" in message:
                    return
                if "id" in message:
                    player.send(id=message["id"])

        game, chat = self.game(drop_once), self.game(lambda player: player.wfile.write(b"hi"))
        self.adapter(
            f"""function adapter.start(bot)
              bot:connect()
              bot:connect("{chat.address}", {{ name = "chat", framing = {{ delimiter = "i" }}, connect = type,
                receive = function(_, packet) bot:set("chat", packet) end,
                close = function() bot:set("quiet", true) end }})
            end
            function adapter.close(bot, why) if why then bot:connect() end end"""
        )
        lost = node("Selector", awaited("lost"), awaited("done", input=["chat"]))
        self.brain(once(node("Check", value="quiet"), lost))
        report = self.play_until(game, lambda: any("done" in one.actions() for one in game.players))
        self.assertEqual(game.players[1].heard[-1]["args"], {"chat": "h"})
        self.assertEqual(error_counts(report), {"disconnected": 2, "unanswered": 1})
        self.assertEqual(action_counts(report), {"tcp_connect": 2, "chat_connect": 1, "lost": 1, "done": 1})


class Faults(BotTest):
    def test_each_fault_is_counted_by_its_kind_and_stops_no_other_bot(self):
        def misbehave(player):
            path = accept_websocket(player)
            if path == "/vanish":
                player.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                return player.rfile.read(1)
            frames = {"/malformed": b"\x83\x00", "/schema": b"\x82\x02\x0a\x00", "/huge": b"\x82\x7e\xff\xff"}
            player.wfile.write(frames.get(path, b""))
            player.rfile.read(1 if path == "/malformed" else -1)

        bad, good = self.game(misbehave), self.running(WebSocketServer(echo_messages))
        stranger = self.running(WebSocketServer(echo_messages, make_certificate(self.folder, "stranger")))
        misnamed = make_certificate(self.folder, "trusted", "DNS:elsewhere.invalid")
        misnamed = self.running(WebSocketServer(echo_messages, misnamed))
        garbage = self.running(UdpServer(lambda _: b"\0" * 24, "kcp"))
        silent = self.running(UdpServer(lambda _: None, "enet"))
        closed = self.enterContext(socket.socket())
        closed.bind(("127.0.0.1", 0))
        urls = [f"ws://{bad.address}/{path}" for path in "refuse stall malformed schema huge vanish".split()]
        urls += [stranger.address, misnamed.address, garbage.address, silent.address]
        urls += [good.address.replace("ws:", "wss:"), f"127.0.0.1:{closed.getsockname()[1]}"]
        self.write("game.proto", 'syntax = "proto3"; message Hit { int32 damage = 1; }')
        self.write(
            "adapter.lua",
            f"""local swarm = require "swarm"
            local urls, proto = swarm.from_json '{json.dumps(urls)}', swarm.protobuf "game.proto"
            return {{
              start = function(bot)
                local url = urls[bot.id]
                bot:connect(url, url and url:find "huge" and {{ limit = 100 }} or nil)
                if url and (url:find "vanish" or url:find "kcp") then bot:send "hello" end
              end,
              command = function(bot, _, action)
                if urls[bot.id] then return action:untimed() end
                bot:send(proto:encode("Hit", {{ damage = action.id }}))
              end,
              receive = function(bot, packet)
                local hit = proto:decode("Hit", packet)
                bot:action(hit.damage):succeed()
                if swarm.now() > 4.1 then print "still playing" end
              end,
            }}""",
        )
        self.scenario(bots=len(urls) + 1, timeout=4)
        report = self.play_until(good, lambda: "still playing" in self.log(), "--tls-ca", "trusted.pem")
        kinds = dict(handshake_refused=2, handshake_timeout=1, bad_certificate=2, malformed_frame=2)
        self.assertEqual(
            error_counts(report), dict(kinds, bad_message=1, framing=1, disconnected=1, cannot_connect=2)
        )
        self.assertIn("Hit.damage did not come as int32", report["errors"]["bad_message"]["example"])
        self.assertEqual(report["actions"]["ping"]["errors"], 0)
        report, _ = self.script(stranger, "bot:connect()", "--tls-skip-verify")
        self.assertEqual((report["errors"], report["peak_bots"]), ({}, 1))

    def test_tls_handshakes_that_stall_are_given_up_and_their_sockets_closed(self):
        hung_up = []
        game = self.game(lambda player: hung_up.append(player.rfile.read()[:1]))
        self.scenario(bots=20, timeout=1)
        swarm = self.start(at(f"tls://{game.address}"))
        wait_for(lambda: len(hung_up) == 20)
        self.assertEqual(set(hung_up), {b"\x16"})  # The record that begins a handshake.
        self.assertEqual(error_counts(self.interrupt(swarm)), {"handshake_timeout": 20})

    def test_an_enet_server_that_vanishes_is_noticed(self):
        game = self.running(EnetServer(lambda packet: packet))
        self.write("adapter.lua", "return { receive = print, connect = function() print 'in' end }")
        self.brain(once())
        self.scenario(timeout=2)
        swarm = self.start(game)
        wait_for(lambda: game.joined)
        game.close()
        wait_for(lambda: "disconnected" in self.log())
        self.assertEqual(error_counts(self.interrupt(swarm)), {"disconnected": 1})

    def test_a_mistake_in_opening_a_connection_is_the_adapters_fault(self):
        cases = {
            "bot:connect(nil, { conv = 1 })": "a tcp connection has no field 'conv'",
            "bot:connect('kcp://' .. swarm.target.address, { mtu = 5 })": "'mtu' must be a whole number",
            "bot:connect('/x', { headers = { a = 'b\\r\\nc: d' } })": "has a line break",
            "bot:connect('http://' .. swarm.target.address)": "http is for bot:http",
            "bot:send 'early'": "the bot has no connection yet",
            "coroutine.wrap(bot.sleep)(bot, 1)": "only a hook can wait",
        }
        lines = [f"say(select(2, pcall(function() {code} end)))" for code in cases]
        game = self.game()
        for said, message in zip(self.script(game, "\n".join(lines))[1], cases.values(), strict=True):
            self.assertIn(message, said)
        self.assertEqual(game.players, [])
