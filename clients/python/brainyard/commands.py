"""A reply's commands, kept as tables in whichever form the server sent them."""
import math
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from .fields import ColumnField, CommandsField, CommandTableField
from .messages import Command
from .wire import EXACT_WHOLES, Fields, read_value

AXES = "xyz"


@dataclass
class Argument:
    """A column of a table. It has one of `numbers`, `ids` and `listed`."""

    listed: list[Any] = field(default_factory=list)
    numbers: "array[float] | None" = None
    ids: "array[int] | None" = None
    width: int = 0
    xyz: bool = False

    @cached_property
    def values(self) -> Sequence[Any]:
        if self.numbers is None:
            return self.ids or self.listed
        items = map(_from_double, self.numbers)
        if not self.width:
            return [*items]
        return [dict(zip(AXES, row)) if self.xyz else [*row] for row in zip(*[items] * self.width)]


@dataclass
class Table:
    """Commands with one action and the same argument names. With no action, cancellations."""

    action: str | None
    agents: "array[int]"
    ids: "array[int]"  # Empty if they are not awaited.
    args: dict[str, Argument]
    taken: int = 0  # The rows that are in runs.

    def command(self, row: int) -> Command:
        args = {key: argument.values[row] for key, argument in self.args.items()}
        return Command(self.agents[row], self.action or "", args, self.ids[row] if self.ids else None)


@dataclass(slots=True)
class Run:
    """Rows of a table that are next in the reply's order."""

    table: Table
    start: int
    end: int


class Batch:
    """Commands of one action that stand together in a reply. Row n is a command for agents[n].

    The methods give an argument of every row, with 0, "" or False where that is absent or of another kind.
    Numbers and ids come as an array.array, which numpy.asarray takes without copying.
    """

    def __init__(self, table: Table, start: int, end: int) -> None:
        self.action = table.action or ""
        self.agents = table.agents[start:end]
        self.command_ids = table.ids[start:end] or None  # Set if the brains await results.
        self._args, self._start, self._end = table.args, start, end

    def __len__(self) -> int:
        return len(self.agents)

    def numbers(self, key: str) -> "array[float]":
        return self.points(key, 0)

    def points(self, key: str, width: int) -> "array[float]":
        """A list of numbers, or a map of x, y and z, as `width` numbers for each row."""
        argument, stride = self._args.get(key), width or 1
        if argument and argument.numbers is not None and argument.width == width:
            return argument.numbers[self._start * stride : self._end * stride]
        items = self.values(key)
        if width:
            items = [_coordinate(point, axis) for point in items for axis in range(width)]
        return array("d", [item if type(item) in (int, float) else 0 for item in items])

    def ids(self, key: str) -> "array[int]":
        argument = self._args.get(key)
        if argument and argument.ids:
            return argument.ids[self._start : self._end]
        return array("Q", [item if type(item) is int and item > 0 else 0 for item in self.values(key)])

    def texts(self, key: str) -> list[str]:
        return [item if isinstance(item, str) else "" for item in self.values(key)]

    def bools(self, key: str) -> list[bool]:
        return [item is True for item in self.values(key)]

    def values(self, key: str) -> list[Any]:
        """As a command's `args` would have it, or None."""
        argument = self._args.get(key)
        return [*argument.values[self._start : self._end]] if argument else [None] * len(self)


def read_runs(body: Fields) -> list[Run]:
    """Takes a Commands message."""
    names = [name.decode() for name in body[CommandsField.NAMES]]
    tables = [_read_table(Fields(table), names.__getitem__) for table in body[CommandsField.TABLES]]
    pairs = body.numbers(CommandsField.RUNS)
    tabled = ((tables[place], count) for place, count in zip(pairs[::2], pairs[1::2], strict=True))
    runs: list[Run] = []
    for table, count in tabled if tables else _read_listed(body, names.__getitem__):
        if count and not (runs and runs[-1].table is table):
            runs.append(Run(table, table.taken, table.taken))
        table.taken += count
        _require(table.taken <= len(table.agents))
        if count:
            runs[-1].end = table.taken
    return runs


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("the reply's columns do not fit together")


def _read_table(body: Fields, name: Callable[[int], str]) -> Table:
    action = body.number(CommandTableField.ACTION)
    agents = array("Q", body.data(CommandTableField.AGENTS))
    ids = array("Q", body.numbers(CommandTableField.IDS))
    table = Table(name(action) if action else None, agents, ids, {})
    _require(len(ids) in (0, len(agents)))
    for column in map(Fields, body[CommandTableField.ARGUMENTS]):
        one = table.args[name(column.number(ColumnField.KEY))] = read_argument(column)
        _require(len(one.numbers or one.ids or one.listed) == len(agents) * (one.width or 1))
    return table


def read_argument(column: Fields) -> Argument:
    if ids := column.data(ColumnField.FIXED_IDS):
        return Argument(ids=array("Q", ids))
    floats, doubles = column.data(ColumnField.FLOATS), column.data(ColumnField.NUMBERS)
    if floats or doubles:
        numbers = array("d", doubles or array("f", floats).tolist())
        width, xyz = column.number(ColumnField.WIDTH), column.number(ColumnField.XYZ) != 0
        return Argument(numbers=numbers, width=width, xyz=xyz)
    texts = [text.decode() for text in column[ColumnField.TEXTS]]
    listed: list[Any] = [*map(texts.__getitem__, column.numbers(ColumnField.TEXT_INDEXES))]
    listed += map(bool, column.numbers(ColumnField.BOOLEANS))
    return Argument([*listed, *map(read_value, column[ColumnField.VALUES])])


def _read_listed(body: Fields, name: Callable[[int], str]) -> Iterator[tuple[Table, int]]:
    """Sorts the commands of a server without the bulk form into tables."""
    agents, actions = body.numbers(CommandsField.AGENTS), body.numbers(CommandsField.ACTIONS)
    ids = body.numbers(CommandsField.IDS) or [0] * len(agents)
    counts = body.numbers(CommandsField.ARGUMENT_COUNTS) or [0] * len(agents)
    keys, values = body.numbers(CommandsField.ARGUMENT_KEYS), body[CommandsField.ARGUMENT_VALUES]
    tables: dict[tuple[int, ...], Table] = {}
    at = 0
    for agent, action, id, count in zip(agents, actions, ids, counts, strict=True):
        shape = (action, id > 0, *keys[at : at + count])
        if not (table := tables.get(shape)):
            args = {name(key): Argument() for key in shape[2:]}
            table = tables[shape] = Table(name(action) if action else None, array("Q"), array("Q"), args)
        table.agents.append(agent)
        table.ids.extend([id] if id else ())
        for argument, value in zip(table.args.values(), values[at : at + count], strict=True):
            argument.listed.append(read_value(value))
        at += count
        yield table, 1


def _from_double(number: float) -> float:
    if not number.is_integer() or abs(number) > EXACT_WHOLES:
        return number
    return int(number) if number or math.copysign(1, number) > 0 else number


def _coordinate(point: Any, axis: int) -> Any:
    if isinstance(point, dict):
        return point.get(AXES[axis : axis + 1])
    return point[axis] if isinstance(point, list) and axis < len(point) else None
