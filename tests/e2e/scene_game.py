"""A game as studios build them: an HTTPS login, a TCP gate and two scene servers that speak Protobuf."""
import hmac
import json
import secrets
import struct
import subprocess
from collections import Counter
from threading import Lock
from urllib.parse import parse_qs, urlparse

from google.protobuf import descriptor_pb2, message_factory

from mock_game import MockGame
from mock_servers import WebServer

MONSTER = 2**63 + 5


def messages_of(schema):
    listing = schema.with_suffix(".set")
    subprocess.run(["protoc", f"-I{schema.parent}", f"-o{listing}", schema], check=True)
    return message_factory.GetMessages(descriptor_pb2.FileDescriptorSet.FromString(listing.read_bytes()).file)


class SceneGame:
    def __init__(self, schema, tls, passwords):
        self.types, self.passwords = messages_of(schema), passwords
        self.nonces, self.tokens, self.tickets = {}, {}, {}
        self.counts, self.visits, self.lock = Counter(), Counter(), Lock()
        self.login = WebServer(self.answer_login, tls)
        self.gate, *self.scenes = (MockGame(self.play) for _ in range(3))
        self.address = self.login.address

    def close(self):
        for server in (self.login, self.gate, *self.scenes):
            server.close()

    def answer_login(self, request):
        if request.command == "GET":
            user = parse_qs(urlparse(request.path).query)["user"][0]
            self.nonces[user] = secrets.token_hex()
            return request.reply({"nonce": self.nonces[user]})
        asked = json.loads(request.body)
        user, token = asked["user"], secrets.token_hex()
        if (
            asked["proof"]
            != hmac.new(self.passwords[user].encode(), self.nonces[user].encode(), "sha256").hexdigest()
        ):
            return request.reply(status=401)
        self.tokens[token] = user
        request.reply({"token": token, "gate": self.gate.address})

    def send_to_scene(self, user, reply):
        scene = self.scenes[self.visits[user] % 2]
        reply.scene.address, reply.scene.ticket = scene.address, secrets.token_hex()
        self.tickets[reply.scene.ticket] = (user, scene)

    def play(self, player):
        user = None
        while head := player.rfile.read(4):
            request = self.types["game.Request"].FromString(player.rfile.read(struct.unpack(">I", head)[0]))
            reply, kind = self.types["game.Reply"](seq=request.seq, ok=True), request.WhichOneof("body")
            with self.lock:
                self.counts[kind] += 1
            if kind == "auth":
                self.send_to_scene(self.tokens.pop(request.auth.token), reply)
            elif kind == "enter":
                user, scene = self.tickets.pop(request.enter.ticket)
                self.visits[user] += 1
                reply.ok = scene is player.server
                reply.seen.add(id=MONSTER, x=1, y=2, hp=30)
            elif kind == "travel":
                self.send_to_scene(user, reply)
            else:
                reply.ok = user is not None and (kind == "move" or request.attack.target == MONSTER)
            player.wfile.write(struct.pack(">I", reply.ByteSize()) + reply.SerializeToString())
