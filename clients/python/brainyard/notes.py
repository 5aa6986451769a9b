"""The changes that wait for the next tick, and the values that the server already has."""
from dataclasses import dataclass, field
from typing import Any

from .messages import Message
from .values import plain, same, text, whole

MOST_CLEARED = 64  # Cleared keys remembered for one holder. Keys that come and go must not pile up.


@dataclass(slots=True, eq=False)
class Holder:
    """An agent, an entity, or the world's shared variables."""

    id: int
    values: dict[str, Any] = field(default_factory=dict)
    changed: dict[str, Any] = field(default_factory=dict)
    items: list[tuple[str, Message]] = field(default_factory=list)  # Each with its field of the tick.
    unborn: bool = False  # Spawned since the last tick, so the server has never heard of it.
    gone: bool = False

    def set(self, key: str, value: Any, always: bool) -> bool:
        value = plain(value)
        if key not in self.values:
            text(key)
        elif not always and same(self.values[key], value):
            return False
        self.values[key] = self.changed[key] = value
        return True

    def take_changed(self) -> dict[str, Any]:
        changed, self.changed = self.changed, {}
        if len(self.values) > MOST_CLEARED and None in changed.values():
            kept = {key: value for key, value in self.values.items() if value is not None}
            if len(self.values) - len(kept) > MOST_CLEARED:
                self.values = kept
        return changed


class Table:
    """The agents, or the entities."""

    def __init__(self) -> None:
        self.holders: dict[int, Holder] = {}
        self.touched: dict[int, Holder] = {}
        self.removed: dict[int, None] = {}

    def find(self, id: int) -> Holder:
        holder = self.holders.get(id)
        if holder is None:
            holder = Holder(whole(id))
            self.holders[holder.id] = holder
        return holder

    def set(self, id: int, key: str, value: Any, always: bool = False) -> None:
        holder = self.find(id)
        if holder.set(key, value, always):
            self.touched[holder.id] = holder

    def touch(self, id: int) -> Holder:
        holder = self.find(id)
        self.touched[holder.id] = holder
        return holder

    def add_item(self, id: int, kind: str, item: Message) -> None:
        holder = self.touch(id)
        holder.items.append((kind, {"agent": holder.id, **item}))

    def drop_idle(self, id: int) -> None:
        """For an id that the server does not know, so that stray calls leave nothing behind."""
        if id not in self.touched:
            self.holders.pop(id, None)

    def remove(self, id: int) -> bool:
        """Says whether the server has to be told."""
        holder = self.find(id)
        holder.gone = True
        del self.holders[id]
        self.touched.pop(id, None)
        if not holder.unborn:
            self.removed[holder.id] = None
        return not holder.unborn

    def take(self, changes: Message, removals: str, blocks: str, ids: str) -> None:
        columns: dict[str, tuple[list[int], list[Any]]] = {}
        for holder in self.touched.values():
            holder.unborn = False
            for kind, item in holder.items:
                changes.setdefault(kind, []).append(item)
            holder.items.clear()
            for key, value in holder.take_changed().items():
                column = columns.get(key) or columns.setdefault(key, ([], []))
                column[0].append(holder.id)
                column[1].append(value)
        changes[removals] = list(self.removed)
        changes[blocks] = [{ids: who, "vars": {key: values}} for key, (who, values) in columns.items()]
        self.touched, self.removed = {}, {}


class Notes:
    def __init__(self) -> None:
        self.agents = Table()
        self.entities = Table()
        self.shared = Holder(0)
        self.events: list[tuple[Holder | None, Message]] = []

    def spawn(self, agent: int, item: Message) -> None:
        is_new = agent not in self.agents.holders
        holder = self.agents.find(agent)
        holder.unborn |= is_new
        holder.values = dict(holder.changed)
        self.agents.add_item(agent, "spawn", item)

    def take(self) -> Message:
        changes: Message = {"shared": self.shared.take_changed()}
        self.agents.take(changes, "despawn", "columns", "agents")
        self.entities.take(changes, "forget", "entities", "ids")
        changes["events"] = [event for holder, event in self.events if not (holder and holder.gone)]
        self.events = []
        return {kind: items for kind, items in changes.items() if items}
