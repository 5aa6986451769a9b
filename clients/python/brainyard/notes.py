"""The changes that wait for the next tick, and the values that the server already has."""
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from . import fields
from .blocks import Block, Blocks, Names
from .columns import Columns, Items
from .fields import BlockField, ChangesField, ColumnField, VarField
from .values import plain, same, text, whole
from .wire import EXACT_WHOLES, nested, uint, value_field, varint

MOST_CLEARED = 64  # Cleared keys remembered for one holder. Keys that come and go must not pile up.
MESSAGES = {
    ChangesField.SPAWN: fields.SpawnField,
    ChangesField.CONTROL: fields.ControlField,
    ChangesField.RESULTS: fields.ResultField,
    ChangesField.EVENTS: fields.EventField,
}


@dataclass(slots=True)
class Item:
    """A spawn, control, result or event."""

    field: int  # Of Changes.
    content: dict[str, Any]  # By the names in brainyard.proto.

    def encode(self, names: Names) -> bytes:
        parts = []
        for name, value in self.content.items():
            number = getattr(MESSAGES[self.field], name.upper())
            if name in ("tree", "group", "name"):
                parts.append(names.field(number, value))
            elif name == "brain":
                parts.append(nested(number, value.encode()))
            elif name in ("values", "data"):
                parts += [value_field(number, one) for one in (value if name == "values" else [value])]
            else:
                parts.append(uint(number, value))
        return nested(self.field, *parts)


@dataclass(slots=True, eq=False)
class Holder:
    """An agent, an entity, or the world's shared variables."""

    id: int
    wire_id: bytes
    keys: Counter[str]  # How many of its table's holders have a value for each.
    values: dict[str, Any] = field(default_factory=dict)
    changed: dict[str, Any] = field(default_factory=dict)
    items: list[Item] = field(default_factory=list)  # Its spawns and controls.
    unborn: bool = False  # Spawned since the last tick, so the server has never heard of it.
    gone: bool = False

    def set(self, key: str, value: Any, always: bool) -> bool:
        value = plain(value)
        if key not in self.values:
            self.keys[text(key)] += 1
        elif not always and same(self.values[key], value):
            return False
        self.values[key] = self.changed[key] = value
        return True

    def forget(self, *keys: str) -> None:
        for key in keys:
            del self.values[key]
            self.changed.pop(key, None)
            self.keys[key] -= 1
            if not self.keys[key]:
                del self.keys[key]

    def take_changed(self) -> dict[str, Any]:
        changed, self.changed = self.changed, {}
        if len(self.values) > MOST_CLEARED and None in changed.values():
            cleared = [key for key, value in self.values.items() if value is None]
            if len(cleared) > MOST_CLEARED:
                self.forget(*cleared)
        return changed


class Table:
    """The agents, or the entities."""

    def __init__(self, removals_field: int, blocks_field: int) -> None:
        self.holders: dict[int, Holder] = {}
        self.touched: dict[int, Holder] = {}
        self.removed: dict[int, bytes] = {}
        self.blocks = Blocks()
        self._keys: Counter[str] = Counter()
        self._removals_field, self._blocks_field = removals_field, blocks_field

    def find(self, id: int) -> Holder:
        holder = self.holders.get(id)
        if holder is None:
            id = whole(id)
            holder = self.holders[id] = Holder(id, varint(id), self._keys)
        return holder

    def set(self, id: int, key: str, value: Any, always: bool = False) -> None:
        holder = self.find(id)
        if holder.set(key, value, always):
            self.touched[holder.id] = holder

    def set_many(self, ids: Items, columns: Columns) -> None:
        """Forgets what `set` gave these keys. So such a value in the tick is newer, and goes last."""
        block = Block(self._blocks_field, ids, columns)
        for key in self._keys.keys() & block.sets:
            for holder in filter(None, map(self.holders.get, block.ids)):
                if key in holder.values:
                    holder.forget(key)
        if block.ids and columns:
            self.blocks.add(block)

    def touch(self, id: int) -> Holder:
        holder = self.find(id)
        self.touched[holder.id] = holder
        return holder

    def add_item(self, id: int, field: int, content: dict[str, Any]) -> None:
        holder = self.touch(id)
        holder.items.append(Item(field, {"agent": holder.id, **content}))

    def drop_idle(self, id: int) -> None:
        """For an id that the server does not know, so that stray calls leave nothing behind."""
        if id not in self.touched and (holder := self.holders.pop(id, None)):
            holder.forget(*holder.values)

    def remove(self, id: int) -> bool:
        """Says whether the server has to be told."""
        holder = self.find(id)
        holder.gone = True
        self.touched.pop(id, None)
        self.drop_idle(id)
        self.blocks.remove(holder.id)
        if not holder.unborn:
            self.removed[holder.id] = holder.wire_id
        return not holder.unborn

    def take(self, names: Names) -> Iterator[bytes]:
        if self.removed:
            yield nested(self._removals_field, *self.removed.values())
        yield from self.blocks.take(names)
        columns: dict[tuple[str, int | None], tuple[list[bytes], list[Any]]] = {}
        for holder in self.touched.values():
            holder.unborn = False
            while holder.items:
                yield holder.items.pop(0).encode(names)
            for key, value in holder.take_changed().items():
                shape = key, _width_of(value)
                column = columns.get(shape) or columns.setdefault(shape, ([], []))
                column[0].append(holder.wire_id)
                column[1].append(value)
        self.touched, self.removed = {}, {}
        for (key, width), (ids, values) in columns.items():
            parts = names.field(ColumnField.KEY, key), *_encode_items(values, width)
            yield nested(self._blocks_field, nested(BlockField.IDS, *ids), nested(BlockField.VARS, *parts))


def _width_of(value: Any) -> int | None:
    """0 for a number, 2 or 3 for a point, and None for what cannot be packed as doubles."""
    kind = type(value)
    if kind is float or kind is int and -EXACT_WHOLES < value < EXACT_WHOLES:
        return 0
    return len(value) if kind is list and {*map(_width_of, value)} == {0} and 1 < len(value) < 4 else None


def _encode_items(values: list[Any], width: int | None) -> list[bytes]:
    if width is None:
        return [value_field(ColumnField.VALUES, value) for value in values]
    numbers = array("d", [number for point in values for number in point] if width else values)
    return [uint(ColumnField.WIDTH, width), nested(ColumnField.NUMBERS, numbers.tobytes())]


class Notes:
    def __init__(self) -> None:
        self.agents = Table(ChangesField.DESPAWN, ChangesField.COLUMNS)
        self.entities = Table(ChangesField.FORGET, ChangesField.ENTITIES)
        self.shared = Holder(0, b"", Counter())
        self.events = 0
        self._messages: list[tuple[Holder | None, Item | Block]] = []  # Results and events.

    def spawn(self, agent: int, content: dict[str, Any]) -> None:
        is_new = agent not in self.agents.holders
        holder = self.agents.find(agent)
        holder.unborn |= is_new
        holder.forget(*holder.values.keys() - holder.changed.keys())
        self.agents.add_item(agent, ChangesField.SPAWN, content)

    def send(self, field: int, agent: int | None, content: dict[str, Any]) -> None:
        holder = None if agent is None else self.agents.touch(agent)
        self._messages.append((holder, Item(field, {"agent": holder.id, **content} if holder else content)))

    def send_block(self, block: Block) -> None:
        if block.ids:
            self._messages.append((None, block))
            self.agents.blocks.add(block)

    def take(self) -> bytes:
        """A Changes message."""
        names = Names()
        parts = [*self.agents.take(names), *self.entities.take(names)]
        for key, value in self.shared.take_changed().items():
            variable = names.field(VarField.KEY, key), value_field(VarField.VALUE, value)
            parts.append(nested(ChangesField.SHARED, *variable))
        parts += [one.encode(names) for holder, one in self._messages if not (holder and holder.gone)]
        self._messages, self.events = [], 0
        return b"".join([*(nested(ChangesField.NAMES, name.encode()) for name in names), *parts])
