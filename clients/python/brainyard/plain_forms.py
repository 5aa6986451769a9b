"""Rewrites a tick for a server without the bulk forms.

Ticks are kept in those forms, since the server that gets one again may not be the one that got it first.
"""
from array import array
from collections.abc import Iterator
from typing import Any

from .commands import read_argument
from .fields import BlockField, ChangesField, ColumnField, EventBlockField, EventField
from .fields import ResultBlockField, ResultField
from .wire import Fields, each_field, nested, uint, value_field, varint

BULK_FIELDS = ColumnField.FIXED_IDS, ColumnField.TEXT_INDEXES, ColumnField.UNSET, ColumnField.XYZ


def without_bulk_forms(changes: bytes) -> bytes:
    """Takes a Changes message of ours."""
    names: list[str] = []
    parts: list[bytes] = []
    for field, content in each_field(changes):
        if field == ChangesField.NAMES:
            names.append(content.decode())
        if field in (ChangesField.COLUMNS, ChangesField.ENTITIES):
            parts.append(nested(field, *_block(content)))
        elif field == ChangesField.EVENT_BLOCKS:
            parts += _events(Fields(content), names)
        elif field == ChangesField.RESULT_BLOCKS:
            parts += _results(Fields(content))
        else:
            parts.append(nested(field, content))
    return b"".join(parts)


def _values(column: Fields) -> list[Any]:
    values = [*read_argument(column).values]
    for row in column.numbers(ColumnField.UNSET):
        values[row] = None
    return values


def _block(content: bytes) -> Iterator[bytes]:
    for field, part in each_field(content):
        if field == BlockField.FIXED_IDS:
            yield nested(BlockField.IDS, *map(varint, array("Q", part)))
        elif field == BlockField.VARS and (column := Fields(part)).keys() & BULK_FIELDS:
            values = [value_field(ColumnField.VALUES, value) for value in _values(column)]
            yield nested(field, uint(ColumnField.KEY, column.number(ColumnField.KEY)), *values)
        else:
            yield nested(field, part)


def _events(block: Fields, names: list[str]) -> Iterator[bytes]:
    name = uint(EventField.NAME, block.number(EventBlockField.NAME))
    fields = map(Fields, block[EventBlockField.FIELDS])
    columns = {names[column.number(ColumnField.KEY)]: _values(column) for column in fields}
    for row, agent in enumerate(array("Q", block.data(EventBlockField.AGENTS))):
        data = {key: values[row] for key, values in columns.items() if values[row] is not None}
        content = uint(EventField.AGENT, agent), name, value_field(EventField.DATA, data if columns else None)
        yield nested(ChangesField.EVENTS, *content)


def _results(block: Fields) -> Iterator[bytes]:
    agents, ids = array("Q", block.data(ResultBlockField.AGENTS)), block.numbers(ResultBlockField.IDS)
    columns = [_values(Fields(column)) for column in block[ResultBlockField.VALUES]]
    for agent, id, success, *values in zip(agents, ids, block.numbers(ResultBlockField.SUCCESSES), *columns):
        head = uint(ResultField.AGENT, agent), uint(ResultField.ID, id), uint(ResultField.SUCCESS, success)
        yield nested(ChangesField.RESULTS, *head, *(value_field(ResultField.VALUES, one) for one in values))
