"""The game's arrays, and the copies of them that wait for a tick.

A NumPy array is copied through its own methods, with no loop in Python and no import of NumPy.
"""
import operator
import sys
from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .fields import ColumnField
from .values import text
from .wire import EXACT_WHOLES, varint

Items = Any  # A sequence, a NumPy array, or what NumPy can see as one.
# With more, one call's tick could pass a server's default frame_bytes, which is final.
MOST_CALL_BYTES = 48 << 20


@dataclass(slots=True)
class Packed:
    """A copy of a column as it goes on the wire. All items have one size, so rows are easy to drop."""

    field: int  # Of Column, which takes the data.
    size: int
    data: bytes
    key: str = ""
    width: int = 0
    xyz: bool = False
    texts: Sequence[str] = ()
    unset: bytes | None = None

    def count_bytes(self) -> int:
        return len(self.data) + len(self.unset or b"") + sum(len(one.encode()) for one in self.texts)


class Column:
    """Names one of the game's arrays, which has a row for each id of a bulk call. That call copies it."""

    def __init__(self, pack: Callable[[], Packed]) -> None:
        self._pack = pack

    @staticmethod
    def numbers(numbers: Items) -> "Column":
        """Integers must be below 2^53; `ids` takes larger ones."""
        return Column(lambda: _pack_numbers(numbers))

    @staticmethod
    def points(width: int, coordinates: Items) -> "Column":
        """Each row is a list of 2 or 3 numbers, from x, y, z, x, y, z... or an array of that width."""

        def pack() -> Packed:
            if width not in (2, 3):
                raise ValueError(f"its width is {width}, not 2 or 3")
            rows = _as_numpy(coordinates)
            is_wide = rows is not None and rows.shape[1:] == (width,)
            return replace(_pack_numbers(rows.reshape(-1) if is_wide else coordinates), width=int(width))

        return Column(pack)

    @staticmethod
    def point_maps(width: int, coordinates: Items) -> "Column":
        """As `points`, with each row as the map {x, y} or {x, y, z}."""
        return Column(lambda: replace(Column.points(width, coordinates)._pack(), xyz=True))

    @staticmethod
    def ids(ids: Items) -> "Column":
        return Column(lambda: Packed(ColumnField.FIXED_IDS, 8, pack_ids(ids)))

    @staticmethod
    def bools(flags: Items) -> "Column":
        return Column(lambda: Packed(ColumnField.BOOLEANS, 1, _pack_flags(flags)))

    @staticmethod
    def texts(dictionary: Sequence[str], indexes: Items) -> "Column":
        """Each row is dictionary[indexes[row]]."""
        return Column(lambda: _pack_texts(dictionary, indexes))

    def unset(self, flags: Items) -> "Column":
        """This column, with null in the rows whose flag is true."""
        return Column(lambda: replace(self._pack(), unset=_pack_flags(flags)))


Columns = Mapping[str, Column | Any]  # Or NumPy arrays.


def pack_rows(key: str, column: Column | Any, rows: int) -> Packed:
    try:
        packed = (column if isinstance(column, Column) else _column_of(column))._pack()
        packed.key = text(key)
        items, wanted = len(packed.data) // packed.size, rows * (packed.width or 1)
        if items != wanted:
            raise ValueError(f"it has {items} items, but {rows} ids need {wanted}")
        if packed.unset is not None and len(packed.unset) != rows:
            raise ValueError(f"it has {len(packed.unset)} unset flags for {rows} ids")
        return packed
    except (OverflowError, TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"the column {key!r} is refused: {error}") from None


def check_call_bytes(size: int) -> None:
    if size > MOST_CALL_BYTES:
        most = MOST_CALL_BYTES >> 20
        raise ValueError(f"a bulk call may hold {most} MiB; spread its rows over several ticks")


def pack_ids(given: Items) -> bytes:
    ids, is_numpy = _row_of(given, "iu", 8)
    try:
        if not is_numpy:
            return array("Q", iter(ids)).tobytes()
        if ids.dtype.kind == "u" or not (ids < 0).any():
            return bytes(ids.astype("<u8", copy=False).tobytes())
    except OverflowError:
        pass
    except TypeError as error:
        raise TypeError(f"an id must be an integer: {error}") from None
    raise ValueError("an id must be from 0 to 2^64 - 1")


def _as_numpy(given: Any) -> Any:
    """None if it is no array. Whatever can become one has imported NumPy already."""
    numpy = sys.modules.get("numpy")
    if not (numpy and hasattr(given, "__array__")):
        return None
    items = numpy.asanyarray(given)
    if hasattr(items, "mask"):
        raise TypeError("a masked array must be given as its data, with `unset` for its mask")
    return items


def _row_of(given: Items, kinds: str, least_item_bytes: int) -> tuple[Any, bool]:
    """Gives a sequence, or a flat NumPy array of one of these kinds of dtype, and whether it is that."""
    items = _as_numpy(given)
    if items is None:
        if isinstance(given, (str, Mapping)) or not hasattr(given, "__getitem__"):
            raise TypeError(f"expected a sequence or an array, not a {type(given).__name__}")
    elif items.ndim != 1:
        raise ValueError(f"expected a flat array, not one of the shape {items.shape}")
    elif items.size and items.dtype.kind not in kinds:
        raise TypeError(f"an array of {items.dtype} cannot be used here")
    check_call_bytes(len(given) * least_item_bytes)
    return (given, False) if items is None else (items, True)


def _column_of(given: Any) -> Column:
    items = _as_numpy(given)
    if items is None:
        raise TypeError(f"it is a {type(given).__name__}, not a Column or a NumPy array")
    if items.ndim == 2:
        return Column.points(items.shape[1], items)
    if items.dtype.kind == "b":
        return Column.bools(items)
    return Column.ids(items) if items.dtype.kind == "u" and items.itemsize == 8 else Column.numbers(items)


def _pack_flags(given: Items) -> bytes:
    flags, is_numpy = _row_of(given, "biu", 1)
    if is_numpy:
        return bytes(flags.astype(bool).tobytes())
    if others := [flag for flag in flags if flag not in (False, True)]:
        raise TypeError(f"{others[0]!r} is no boolean")
    return bytes(map(bool, flags))


def _pack_numbers(given: Items) -> Packed:
    numbers, is_numpy = _row_of(given, "fiu", 4)
    if not is_numpy:
        data = array("d", iter(numbers)).tobytes()
        is_exact = not any(abs(float(one)) >= EXACT_WHOLES and hasattr(one, "__index__") for one in numbers)
    elif numbers.dtype.kind == "f" and numbers.itemsize <= 4:
        return Packed(ColumnField.FLOATS, 4, numbers.astype("<f4", copy=False).tobytes())
    else:
        doubles = numbers.astype("<f8", copy=False)
        data, is_exact = doubles.tobytes(), numbers.dtype.kind == "f" or (abs(doubles) < EXACT_WHOLES).all()
    if not is_exact:
        raise ValueError("it has an integer that is not below 2^53; Column.ids takes those")
    return Packed(ColumnField.NUMBERS, 8, data)


def _pack_texts(dictionary: Sequence[str], given: Items) -> Packed:
    texts = [*map(text, _row_of(dictionary, "UOT", 1)[0])]
    indexes, is_numpy = _row_of(given, "iu", 1)
    if len(indexes):
        for index in (indexes.min(), indexes.max()) if is_numpy else (min(indexes), max(indexes)):
            if not 0 <= operator.index(index) < len(texts):
                raise ValueError(f"it has the index {index}, but {len(texts)} texts")
    size = len(varint(max(len(texts) - 1, 0)))
    if size == 1:
        data = indexes.astype("u1").tobytes() if is_numpy else bytes(iter(indexes))
    else:
        padded = [bytes(_digit(index, place, size) for place in range(size)) for index in range(len(texts))]
        data = b"".join(map(padded.__getitem__, indexes))
    return Packed(ColumnField.TEXT_INDEXES, size, data, texts=texts)


def _digit(number: int, place: int, size: int) -> int:
    """Of a varint that is padded to this size."""
    return number >> 7 * place & 127 | (128 if place < size - 1 else 0)
