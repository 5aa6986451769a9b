"""A relay between a client and its server, which reads their Protobuf and can misbehave on request."""
import contextlib
import functools
import socket
import struct
import threading

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from protobuf_client import framed, from_reply, from_value, scalars, schema

COLUMN_LISTS = ("numbers", "floats", "integers", "unsigned_integers", "booleans", "fixed_ids")
# Field 1000, once with each wire type.
UNKNOWN_FIELDS = b"\xc0\x3e\x81\x01" + b"\xc1\x3e" + bytes(8) + b"\xc2\x3e\x02hi" + b"\xc5\x3e" + bytes(4)
BULK_FIELDS = {
    "Tick": {"tables"},
    "Changes": {"result_blocks", "event_blocks"},
    "Block": {"fixed_ids"},
    "Column": {"fixed_ids", "text_indexes", "texts", "unset", "xyz"},
}


@functools.cache
def older_request():
    """The class of a Request from before the bulk forms."""
    file = descriptor_pb2.FileDescriptorProto.FromString(schema().DESCRIPTOR.serialized_pb)
    for message in file.message_type:
        for field in [field for field in message.field if field.name in BULK_FIELDS.get(message.name, ())]:
            message.field.remove(field)
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    request = pool.FindMessageTypeByName("brainyard.v1.Request")
    return message_factory.MessageFactory(pool).GetPrototype(request)


def has_bulk_forms(request):
    """Even an empty one counts, as an older server refuses any field that it does not know."""
    message = older_request().FromString(request)
    whole = message.SerializeToString()
    message.DiscardUnknownFields()
    return message.SerializeToString() != whole


class Protobuf:
    """`request` gives a tick's perception as `columns`, `set`, `entities` and `shared`: lists of cells."""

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
                    items += map(from_value, column.values)
                    items += [column.texts[index] for index in column.text_indexes]
                    if width := column.width:
                        items = [items[start : start + width] for start in range(0, len(items), width)]
                    for row, id in enumerate(block.ids or block.fixed_ids):
                        yield id, names[column.key], None if row in column.unset else items[row]

        def entries(variables):
            return [(names[one.key], from_value(one.value)) for one in variables]

        return {
            "op": op,
            "world": message.world,
            "ref": message.ref if message.HasField("ref") else None,
            **scalars(getattr(message, op)),
            "has_bulk_forms": has_bulk_forms(frame[4:]),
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

    def without_bulk_forms(self, frame):
        reply = schema().Reply.FromString(frame[4:])
        reply.opened.bulk_forms = False
        return framed(reply.SerializeToString())


def hang_up(*links):
    for link in links:
        with contextlib.suppress(OSError):
            link.shutdown(socket.SHUT_RDWR)


class Tap:
    def __init__(self, port):
        self.port = port  # The server's; it may change, or be None.
        self.requests, self.replies = [], []
        self.refusals = []
        self.is_old = False  # Whether the server seems to be from before the bulk forms.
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
                codec = Protobuf()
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
            if self.is_old and request["has_bulk_forms"]:
                refusal = {"code": "bad_message", "message": "an older server knows no bulk forms"}
            if refusal:
                client.sendall(codec.refusal(request, refusal))
            else:
                server.sendall(frame)

    def relay_replies(self, codec, server, client):
        with contextlib.suppress(OSError), server.makefile("rb") as stream:
            while frame := codec.read(stream):
                reply = codec.reply(frame)
                if self.is_old and reply["op"] == "opened":
                    frame = codec.without_bulk_forms(frame)
                pieces = self.pass_reply(codec, frame, reply)
                self.replies.append(reply)
                for piece in pieces:
                    client.sendall(piece)
        hang_up(client)
