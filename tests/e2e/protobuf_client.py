"""A client built on stock `protoc` output, which takes and gives messages in their JSON form."""
import functools
import importlib.util
import struct
import subprocess
import tempfile

from harness import REPOSITORY

NAMED = {"tree", "group", "name"}
CHANGES = {
    "despawn",
    "spawn",
    "control",
    "shared",
    "forget",
    "entities",
    "set",
    "columns",
    "results",
    "events",
}


@functools.cache
def schema():
    """The module that protoc makes of proto/brainyard.proto."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            ["protoc", f"--python_out={folder}", "brainyard.proto"], cwd=REPOSITORY / "proto", check=True
        )
        spec = importlib.util.spec_from_file_location("brainyard_pb2", f"{folder}/brainyard_pb2.py")
        module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module


def to_value(plain):
    message = schema().Value
    if plain is None:
        return message()
    if isinstance(plain, bool):
        return message(boolean=plain)
    if isinstance(plain, int):
        return message(integer=plain) if plain < 2**63 else message(unsigned_integer=plain)
    if isinstance(plain, float):
        return message(number=plain)
    if isinstance(plain, str):
        return message(text=plain)
    if isinstance(plain, list):
        return message(list=schema().ValueList(items=map(to_value, plain)))
    return message(map=schema().ValueMap(keys=map(to_value, plain), values=map(to_value, plain.values())))


def from_map(message):
    return {str(from_value(key)): from_value(value) for key, value in zip(message.keys, message.values)}


def from_value(message):
    kind = message.WhichOneof("kind")
    if kind == "list":
        return [from_value(item) for item in message.list.items]
    if kind == "map":
        return from_map(message.map)
    return getattr(message, kind) if kind else None


def to_changes(changes):
    names = {}

    def name(text):
        return names.setdefault(text, len(names))

    def variables(plain):
        return [{"key": name(key), "value": to_value(value)} for key, value in plain.items()]

    def column(key, values):
        packed = {frozenset([bool]): "booleans", frozenset([int]): "integers", frozenset([float]): "numbers"}
        field = packed.get(frozenset(map(type, values)))
        return {"key": name(key), **({field: values} if field else {"values": list(map(to_value, values))})}

    def block(plain):
        return {
            "ids": plain.get("ids", plain.get("agents")),
            "vars": [column(*one) for one in plain["vars"].items()],
        }

    def item(plain):
        convert = {
            "vars": variables,
            "data": to_value,
            "values": lambda values: list(map(to_value, values)),
            **dict.fromkeys(NAMED, name),
        }
        fields = {key: convert.get(key, lambda same: same)(value) for key, value in plain.items()}
        if "status" in fields:
            fields["success"] = fields.pop("status") == "success"
        return fields

    def field(key, value):
        if key in ("despawn", "forget"):
            return value
        return (
            variables(value)
            if key == "shared"
            else list(map(block if key in ("entities", "columns") else item, value))
        )

    fields = {key: field(key, value) for key, value in changes.items()}
    return schema().Changes(names=list(names), **fields)


def to_request(plain):
    fields = dict(plain)
    op, world, ref = fields.pop("op"), fields.pop("world", ""), fields.pop("ref", None)
    if op in ("tick", "update"):
        fields["changes"] = to_changes({key: fields.pop(key) for key in list(fields) if key in CHANGES})
    request = schema().Request(world=world, ref=None if ref is None else to_value(ref), **{op: fields})
    getattr(request, op).SetInParent()
    return request


def scalars(message):
    """The fields that are neither lists nor messages, but for optional ones that are absent."""
    return {
        field.name: getattr(message, field.name)
        for field in message.DESCRIPTOR.fields
        if field.label != field.LABEL_REPEATED
        and not field.message_type
        and (not field.containing_oneof or message.HasField(field.name))
    }


def present(**fields):
    return {key: value for key, value in fields.items() if value}


def from_column(column):
    """The rows of a reply's Column."""
    def number(item):
        whole = item.is_integer() and abs(item) <= 2**53 and str(item) != "-0.0"
        return int(item) if whole else item

    items = [
        *map(number, [*column.numbers, *column.floats]),
        *column.fixed_ids,
        *column.booleans,
        *(column.texts[index] for index in column.text_indexes),
        *map(from_value, column.values),
    ]
    if not column.width:
        return items
    rows = [items[first : first + column.width] for first in range(0, len(items), column.width)]
    return [dict(zip("xyz", row)) for row in rows] if column.xyz else rows


def from_table(table, names):
    columns = {names[column.key]: from_column(column) for column in table.arguments}
    for row, agent in enumerate(table.agents):
        awaited = table.ids[row] if table.ids else 0
        args = {name: rows[row] for name, rows in columns.items()}
        yield to_command(agent, names[table.action] if table.action else None, args, awaited)


def to_command(agent, action, args, awaited):
    if action is None:
        return {"agent": agent, "cancel": awaited}
    return {"agent": agent, "action": action, **present(args=args, id=awaited)}


def from_commands(message):
    arguments = zip(message.argument_keys, message.argument_values)
    commands = []
    for index, (agent, action) in enumerate(zip(message.agents, message.actions)):
        awaited = message.ids[index] if message.ids else 0
        taken = [
            next(arguments) for _ in range(message.argument_counts[index] if message.argument_counts else 0)
        ]
        args = {message.names[key]: from_value(value) for key, value in taken}
        commands.append(to_command(agent, message.names[action] if action else None, args, awaited))
    tables = [from_table(table, message.names) for table in message.tables]
    for table, count in zip(message.runs[::2], message.runs[1::2]):
        commands += [next(tables[table]) for _ in range(count)]
    return {"commands": commands, **present(errors=[scalars(error) for error in message.errors])}


def from_summary(agent):
    awaiting = [
        {"agent": agent.agent, "action": one.action, "id": one.id, **present(args=from_map(one.args))}
        for one in agent.awaiting
    ]
    return {"agent": agent.agent, "tree": agent.tree, "awaiting": awaiting}


def from_reply(reply):
    op = reply.WhichOneof("op")
    body = getattr(reply, op)
    plain = {"op": op, **present(world=reply.world, more=reply.more), **scalars(body)}
    if reply.HasField("ref"):
        plain["ref"] = from_value(reply.ref)
    if op == "commands":
        plain.update(from_commands(body))
    elif op == "opened":
        del plain["bulk_forms"]  # JSON has none.
    elif op == "welcome":
        plain["limits"] = {limit.name: limit.value for limit in body.limits}
    elif op == "agent":
        plain.update(
            from_summary(body), vars=from_map(body.vars), running=list(map(from_value, body.running))
        )
    elif op == "agents":
        plain["agents"] = list(map(from_summary, body.agents))
    elif op == "exported":
        plain["brains"] = [brain or None for brain in body.brains]
    return {
        key: value
        for key, value in plain.items()
        if value or key not in ("group", "address", "errors_left_out")
    }


def framed(payload):
    return struct.pack(">I", len(payload)) + payload


def speak_protobuf(client):
    """Turns a new harness.Client into one that speaks Protobuf."""

    def send(message):
        client.socket.sendall(
            message if isinstance(message, bytes) else framed(to_request(message).SerializeToString())
        )

    def receive():
        try:
            length = client.reader.read(4)
        except ConnectionResetError:
            return None
        return (
            from_reply(schema().Reply.FromString(client.reader.read(*struct.unpack(">I", length))))
            if length
            else None
        )

    client.socket.sendall(b"BRNY")
    client.send, client.receive = send, receive
    return client
