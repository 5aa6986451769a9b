"""The bulk calls that wait for the next tick."""
import itertools
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from .columns import Columns, Items, Packed, check_call_bytes, pack_ids, pack_rows
from .fields import BlockField, ChangesField, ColumnField, EventBlockField, ResultBlockField
from .wire import nested, uint, varint


class Names(dict[str, int]):
    """The `names` of one tick."""

    def field(self, field: int, name: str) -> bytes:
        return uint(field, self.setdefault(name, len(self)))


def encode_column(field: int, column: Packed, names: Names) -> bytes:
    unset = [*itertools.compress(itertools.count(), column.unset or b"")]
    return nested(
        field,
        names.field(ColumnField.KEY, column.key),
        uint(ColumnField.WIDTH, column.width),
        uint(ColumnField.XYZ, True) if column.xyz else b"",
        *(nested(ColumnField.TEXTS, text.encode()) for text in column.texts),
        nested(ColumnField.UNSET, *map(varint, unset)) if unset else b"",
        nested(column.field, column.data),
    )


class Block:
    """One bulk call. The first two columns of results are their ids and successes."""

    def __init__(self, field: int, ids: Items, columns: Columns, name: str = "") -> None:
        if not isinstance(columns, Mapping):
            raise TypeError(f"the columns must be a mapping by key, not a {type(columns).__name__}")
        self.field = field  # Of Changes.
        self.ids = array("Q", pack_ids(ids))
        self.name = name
        self.columns = [pack_rows(key, column, len(self.ids)) for key, column in columns.items()]
        check_call_bytes(8 * len(self.ids) + sum(column.count_bytes() for column in self.columns))
        # Its keys, if it sets variables.
        self.sets = frozenset(columns if field in (ChangesField.COLUMNS, ChangesField.ENTITIES) else ())

    def drop(self, is_unwanted: Callable[[int, int], bool]) -> None:
        """Asks with each row and its id."""
        rows = len(self.ids)
        edges = [-1, *(row for row, id in enumerate(self.ids) if is_unwanted(row, id)), rows]
        kept = [(after + 1, before) for after, before in itertools.pairwise(edges) if after + 1 < before]

        def without(data: bytes) -> bytes:
            size = len(data) // (rows or 1)
            return b"".join(data[start * size : end * size] for start, end in kept)

        self.ids = array("Q", without(self.ids.tobytes()))
        for column in self.columns:
            column.data, column.unset = without(column.data), column.unset and without(column.unset)

    def encode(self, names: Names) -> bytes:
        if not self.ids:
            return b""
        ids, columns = self.ids.tobytes(), self.columns
        if self.field == ChangesField.EVENT_BLOCKS:
            field = EventBlockField.FIELDS
            head = [names.field(EventBlockField.NAME, self.name), nested(EventBlockField.AGENTS, ids)]
        elif self.field == ChangesField.RESULT_BLOCKS:
            field, (commands, successes, *columns) = ResultBlockField.VALUES, columns
            head = [
                nested(ResultBlockField.AGENTS, ids),
                nested(ResultBlockField.IDS, *map(varint, array("Q", commands.data))),
                nested(ResultBlockField.SUCCESSES, successes.data),
            ]
        else:
            field, head = BlockField.VARS, [nested(BlockField.FIXED_IDS, ids)]
        return nested(self.field, *head, *(encode_column(field, column, names) for column in columns))


class Blocks:
    """The bulk calls about agents, or about entities, in their order."""

    def __init__(self) -> None:
        self._all: list[Block] = []
        self._removed: dict[int, int] = {}  # How many blocks there were at each despawn or forget.
        self._load = 0  # Rows and removals.
        self._most_rows = 0  # The most that have been left after dropping replaced rows.

    def add(self, block: Block) -> None:
        self._all.append(block)
        self._grow(len(block.ids))

    def remove(self, id: int) -> None:
        if self._all:
            self._removed[id] = len(self._all)
            self._grow(1)

    def take(self, names: Names) -> Iterator[bytes]:
        """Gives those that set variables. The others have their places among the results and events."""
        self._drop_removed()
        blocks, self._all, self._load = self._all, [], 0
        return (block.encode(names) for block in blocks if block.sets)

    def _grow(self, load: int) -> None:
        """Keeps frames from piling up while no tick can go. A game whose ticks do go soon stops paying."""
        self._load += load
        if self._load > 1.5 * self._most_rows + 1024:
            self._drop_removed()
            self._drop_replaced()
            self._all = [block for block in self._all if block.ids]
            self._load = sum(len(block.ids) for block in self._all)
            self._most_rows = max(self._most_rows, self._load)

    def _drop_removed(self) -> None:
        removed, self._removed = self._removed, {}
        for at, block in enumerate(self._all if removed else ()):
            if not removed.keys().isdisjoint(block.ids):
                block.drop(lambda _, id: removed.get(id, 0) > at)

    def _drop_replaced(self) -> None:
        later: defaultdict[frozenset[str], set[int]] = defaultdict(set)
        for block in reversed(self._all):
            if block.sets:
                seen, last_rows = later[block.sets], dict(zip(block.ids, itertools.count()))
                block.drop(lambda row, id: id in seen or last_rows[id] != row)
                seen.update(last_rows)
