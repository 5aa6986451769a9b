"""A relay between a client and its server, which reads both encodings and can misbehave on request."""
import contextlib
import json
import socket
import struct
import threading

from protobuf_client import framed, from_reply, from_value, scalars, schema

COLUMN_LISTS = ("numbers", "floats", "integers", "unsigned_integers", "booleans", "values")
# Field 1000, once with each wire type.
UNKNOWN_FIELDS = b"\xc0\x3e\x81\x01" + b"\xc1\x3e" + bytes(8) + b"\xc2\x3e\x02hi" + b"\xc5\x3e" + bytes(4)


class JsonLines:
    """`request` gives a tick's perception as `columns`, `set`, `entities` and `shared`: lists of cells."""

    def read(self, stream):
        return stream.readline()

    def request(self, frame):
        request = {name: value for name, value in json.loads(frame).items() if value is not None}
        for name, ids in ("columns", "agents"), ("entities", "ids"):
            request[name] = [
                (int(id), key, value)
                for block in request.get(name, ())
                for key, values in block["vars"].items()
                for id, value in zip(block[ids], values)
            ]
        request["set"] = [
            (int(one["agent"]), *entry) for one in request.get("set", ()) for entry in one["vars"].items()
        ]
        request["shared"] = list(dict(request.get("shared", ())).items())
        return request

    def reply(self, frame):
        return json.loads(frame)

    def refusal(self, request, error):
        repeated = {name: request[name] for name in ("world", "ref") if name in request}
        return json.dumps({"op": "error", **repeated, **error}).encode() + b"\n"

    def with_unknown_fields(self, frame):
        return b'{"novel":[{"a":1}],' + frame[1:]


class Protobuf:
    def read(self, stream):
        head = stream.read(4)
        return head + stream.read(*struct.unpack(">I", head)) if len(head) == 4 else b""

    def request(self, frame):
        message = schema().Request.FromString(frame[4:])
        op = message.WhichOneof("op")
        changes = message.tick.changes
        names = changes.names

        def cells(blocks):
            for block in blocks:
                for column in block.vars:
                    items = [item for name in COLUMN_LISTS for item in getattr(column, name)]
                    items = list(map(from_value, items)) if column.values else items
                    if width := column.width:
                        items = [items[start : start + width] for start in range(0, len(items), width)]
                    yield from ((id, names[column.key], item) for id, item in zip(block.ids, items))

        def entries(variables):
            return [(names[one.key], from_value(one.value)) for one in variables]

        return {
            "op": op,
            "world": message.world,
            "ref": message.ref if message.HasField("ref") else None,
            **scalars(getattr(message, op)),
            "columns": list(cells(changes.columns)),
            "entities": list(cells(changes.entities)),
            "set": [(one.agent, *entry) for one in changes.set for entry in entries(one.vars)],
            "shared": entries(changes.shared),
        }

    def reply(self, frame):
        return from_reply(schema().Reply.FromString(frame[4:]))

    def refusal(self, request, error):
        reply = schema().Reply(world=request["world"], ref=request["ref"], error=error)
        return framed(reply.SerializeToString())

    def with_unknown_fields(self, frame):
        reply = schema().Reply.FromString(frame[4:])
        getattr(reply, reply.WhichOneof("op")).MergeFromString(UNKNOWN_FIELDS)
        return framed(UNKNOWN_FIELDS + reply.SerializeToString())


def hang_up(*links):
    for link in links:
        with contextlib.suppress(OSError):
            link.shutdown(socket.SHUT_RDWR)


class Tap:
    def __init__(self, port):
        self.port = port  # The server's; it may change, or be None.
        self.requests, self.replies = [], []
        self.refusals = []
        self.pass_reply = lambda codec, frame, reply: [frame]  # Gives the pieces to send.
        self.links = []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self.accept, daemon=True).start()

    def refuse(self, op, code, **fields):
        """Answers the next such request itself, and passes on nothing more from that connection."""
        self.refusals.append((op, {"code": code, "message": "said by the tap", **fields}))

    def lose_replies(self):
        self.pass_reply = lambda codec, frame, reply: []

    def mend(self):
        self.pass_reply = lambda codec, frame, reply: [frame]

    def cut(self):
        """Breaks the connections, and lets later ones be."""
        links, self.links = self.links, []
        hang_up(*links)
        self.mend()

    def sent(self, op):
        return [request for request in self.requests if request["op"] == op]

    def answered(self):
        return max((reply["tick"] for reply in self.replies if reply["op"] == "commands"), default=0)

    def durable(self):
        return max((reply.get("durable", 0) for reply in self.replies), default=0)

    def close(self):
        hang_up(self.listener)
        self.listener.close()
        self.cut()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self.relay, args=self.listener.accept()[:1], daemon=True).start()

    def relay(self, client):
        with contextlib.suppress(OSError), client, client.makefile("rb") as stream:
            if self.port is None:
                return
            with socket.create_connection(("127.0.0.1", self.port)) as server:
                for link in client, server:
                    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.links += [client, server]
                codec = Protobuf() if stream.peek(1)[:1] == b"B" else JsonLines()
                if isinstance(codec, Protobuf):
                    server.sendall(stream.read(4))
                back = threading.Thread(target=self.relay_replies, args=(codec, server, client), daemon=True)
                back.start()
                try:
                    self.relay_requests(codec, stream, server, client)
                finally:
                    hang_up(client, server)
                    back.join()

    def relay_requests(self, codec, stream, server, client):
        refusal = None
        while frame := codec.read(stream):
            request = codec.request(frame)
            self.requests.append(request)
            if not refusal and self.refusals and self.refusals[0][0] == request["op"]:
                refusal = self.refusals.pop(0)[1]
            if refusal:
                client.sendall(codec.refusal(request, refusal))
            else:
                server.sendall(frame)

    def relay_replies(self, codec, server, client):
        with contextlib.suppress(OSError), server.makefile("rb") as stream:
            while frame := codec.read(stream):
                reply = codec.reply(frame)
                pieces = self.pass_reply(codec, frame, reply)
                self.replies.append(reply)
                for piece in pieces:
                    client.sendall(piece)
        hang_up(client)
