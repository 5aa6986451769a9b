"""`brainyard init --bots KIND`: each starter plays a game of its kind. tests/peers has Colyseus and KCP."""
import json
import struct

import msgpack

from mock_game import StarterTest, action_counts
from mock_servers import EnetServer, UdpServer, WebServer, WebSocketServer, make_certificate
from scene_game import SceneGame


def answer(request):
    fields = {"login": {"user"}, "move": {"x", "y"}, "say": {"text"}}[request["op"]]
    return {"seq": request["seq"], "ok": set(request["data"]) == fields}


def answer_msgpack(packet):
    return msgpack.packb(answer(msgpack.unpackb(packet)))


class Starters(StarterTest):
    def check(self, kind, game, said="say"):
        report = self.play_starter(kind, game.address, until=said)
        self.assertEqual((report["actions"]["login"]["count"], report["total"]["failed"]), (3, 0))
        self.assertGreater(report["actions"][said]["count"], 0)

    def test_tcp(self):
        def play(player):
            while head := player.rfile.read(4):
                reply = json.dumps(
                    answer(json.loads(player.rfile.read(struct.unpack(">I", head)[0])))
                ).encode()
                player.wfile.write(struct.pack(">I", len(reply)) + reply)

        self.check("tcp", self.game(play))

    def test_websocket(self):
        async def play(link):
            async for message in link:
                await link.send(json.dumps(answer(json.loads(message + ""))))

        self.check("websocket", self.running(WebSocketServer(play)))

    def test_http(self):
        def play(request):
            request.reply({"token": "t", "ok": request.headers["Authorization"] == "Bearer t"})

        self.check("http", self.running(WebServer(play)))

    def test_udp(self):
        self.check("udp", self.running(UdpServer(answer_msgpack)))

    def test_enet(self):
        self.check("enet", self.running(EnetServer(answer_msgpack)))

    def test_protobuf_logs_in_over_https_passes_a_gate_and_changes_scene_server(self):
        self.brainyard("init", "--bots", "protobuf", "schema")
        passwords = {f"hero{number}": f"pw {number}" for number in range(1, 21)}
        rows = [f"{user},{password}" for user, password in passwords.items()]
        self.write("accounts.csv", "\n".join(["user,password", *rows[:-1], "hero20,wrong"]))
        game = self.running(
            SceneGame(self.folder / "schema/game.proto", make_certificate(self.folder, "site"), passwords)
        )
        flags = ["--accounts", "accounts.csv", "--tls-ca", "site.pem"]
        report = self.play_starter("protobuf", game.address, *flags, bots=20, until="change_scene")
        counts = action_counts(report)
        self.assertEqual({name: counts[name] for name in game.counts}, game.counts)
        self.assertEqual(
            (counts["login"], report["actions"]["login"]["failed"], report["total"]["failed"]), (20, 1, 1)
        )
        self.assertEqual((counts["gate_connect"], counts["scene_connect"]), (19, 19 + counts["travel"]))
        self.assertEqual(report["counters"], {"scene_changes": counts["travel"]})
        self.assertTrue(counts["attack"] > 0 and all(scene.players for scene in game.scenes))
        self.assertLess(len((self.folder / "bots/adapter.lua").read_text().splitlines()), 60)

    def test_a_kind_that_does_not_exist_is_refused_with_those_that_do(self):
        self.assertIn("websocket", self.brainyard("init", "--bots", "websockets", "new", status=2).stderr)
        self.assertFalse((self.folder / "new").exists())
