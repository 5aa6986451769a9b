"""The Protobuf primitives, and values in them. Bytes that are no message raise ValueError."""
import struct
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from .fields import ValueField, ValueListField, ValueMapField

VARINT, FIXED64, BYTES, FIXED32 = 0, 1, 2, 5
EXACT_WHOLES = 2**53  # Up to this, every whole number is exact as a float.
SMALL_VARINTS = [bytes([number]) for number in range(128)]


def varint(number: int) -> bytes:
    if number < 128:
        return SMALL_VARINTS[number]
    digits = bytearray()
    while number > 127:
        digits.append(number & 127 | 128)
        number >>= 7
    digits.append(number)
    return bytes(digits)


def uint(field: int, number: int) -> bytes:
    return varint(field << 3 | VARINT) + varint(number)


def double(field: int, number: float) -> bytes:
    return varint(field << 3 | FIXED64) + struct.pack("<d", number)


def nested(field: int, *parts: bytes) -> bytes:
    """A message, text or packed list."""
    return b"".join([varint(field << 3 | BYTES), varint(sum(map(len, parts))), *parts])


def value_field(field: int, value: Any) -> bytes:
    """Takes what values.plain gave."""
    if value is None:
        return nested(field)
    if isinstance(value, bool):
        return nested(field, uint(ValueField.BOOLEAN, value))
    if isinstance(value, int):
        if value >= 2**63:
            return nested(field, uint(ValueField.UNSIGNED_INTEGER, value))
        return nested(field, uint(ValueField.INTEGER, value << 1 ^ value >> 63))
    if isinstance(value, float):
        return nested(field, double(ValueField.NUMBER, value))
    if isinstance(value, str):
        return nested(field, nested(ValueField.TEXT, value.encode()))
    if isinstance(value, list):
        items = [value_field(ValueListField.ITEMS, item) for item in value]
        return nested(field, nested(ValueField.LIST, *items))
    keys = [value_field(ValueMapField.KEYS, key) for key in value]
    values = [value_field(ValueMapField.VALUES, item) for item in value.values()]
    return nested(field, nested(ValueField.MAP, *keys, *values))


def read_varint(data: bytes, at: int) -> tuple[int, int]:
    """Gives it, and where it ends."""
    number = shift = 0
    for at, digit in enumerate(data[at : at + 10], at + 1):
        number |= (digit & 127) << shift
        if digit < 128:
            return number, at
        shift += 7
    raise ValueError("the reply is not valid Protobuf")


def each_field(data: bytes) -> Iterator[tuple[int, Any]]:
    """A message's fields in order, with varints as integers and other contents as bytes."""
    at = 0
    while at < len(data):
        tag, at = read_varint(data, at)
        size = {FIXED64: 8, FIXED32: 4}.get(tag & 7)
        if tag & 7 in (VARINT, BYTES):
            size, at = read_varint(data, at)
        if tag & 7 == VARINT:
            yield tag >> 3, size
        elif size is None or at + size > len(data):
            raise ValueError("the reply is not valid Protobuf")
        else:
            yield tag >> 3, data[at : at + size]
            at += size


class Fields(defaultdict[int, list[Any]]):
    """A message: the contents of each field."""

    def __init__(self, data: bytes) -> None:
        super().__init__(list)
        for field, content in each_field(data):
            self[field].append(content)

    def number(self, field: int) -> int:
        return int(self[field][-1]) if self[field] else 0

    def double(self, field: int) -> float:
        return float(struct.unpack("<d", self[field][-1])[0]) if self[field] else 0.0

    def data(self, field: int) -> bytes:
        return b"".join(self[field])

    def text(self, field: int) -> str:
        return self.data(field).decode()

    def numbers(self, field: int) -> list[int]:
        """A repeated field of varints, packed or not."""
        data = b"".join(varint(piece) if isinstance(piece, int) else piece for piece in self[field])
        if data.isascii():
            return list(data)
        numbers, at = [], 0
        while at < len(data):
            number, at = read_varint(data, at)
            numbers.append(number)
        return numbers


def read_value(data: bytes) -> Any:
    kinds = Fields(data)
    for kind, (*_, content) in kinds.items():
        match kind:
            case ValueField.BOOLEAN:
                return content != 0
            case ValueField.INTEGER:
                return content >> 1 ^ -(content & 1)
            case ValueField.UNSIGNED_INTEGER:
                return content
            case ValueField.NUMBER:
                return kinds.double(kind)
            case ValueField.TEXT:
                return content.decode()
            case ValueField.LIST:
                return [*map(read_value, Fields(content)[ValueListField.ITEMS])]
            case ValueField.MAP:
                return read_map(content)
    return None


def read_map(data: bytes) -> dict[str, Any]:
    lists = Fields(data)
    entries = zip(lists[ValueMapField.KEYS], lists[ValueMapField.VALUES], strict=True)
    return {str(read_value(key)): read_value(value) for key, value in entries}
