"""The game's arrays, and the copies of them that wait for a tick.

A NumPy array is copied through its own methods, with no loop in Python and no import of NumPy.
"""
import operator
from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .fields import ColumnField
from .values import text
from .wire import EXACT_WHOLES, varint

Items = Any  # A sequence, or a NumPy array.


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
            is_wide = getattr(coordinates, "shape", ())[1:] == (width,)
            return replace(_pack_numbers(coordinates.reshape(-1) if is_wide else coordinates), width=width)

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
        return Column(lambda: _pack_texts([*map(text, dictionary)], indexes))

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
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"the column {key!r} is refused: {error}") from None


def pack_ids(ids: Items) -> bytes:
    try:
        if not _is_numpy(ids, "iu"):
            return array("Q", iter(ids)).tobytes()
        if ids.dtype.kind == "u" or not (ids < 0).any():
            return bytes(ids.astype("<u8").tobytes())
    except OverflowError:
        pass
    raise ValueError("an id must be from 0 to 2^64 - 1")


def _is_numpy(items: Items, kinds: str) -> bool:
    """Refuses a NumPy array that is not a plain row of one of these kinds of dtype."""
    if not hasattr(items, "dtype"):
        return False
    if hasattr(items, "mask"):
        raise TypeError("a masked array must be given as its data, with `unset` for its mask")
    if items.ndim != 1:
        raise ValueError(f"an array of the shape {items.shape} will not do")
    if items.size and items.dtype.kind not in kinds:
        raise TypeError(f"an array of {items.dtype} will not do")
    return True


def _column_of(given: Any) -> Column:
    if not hasattr(given, "dtype"):
        raise TypeError(f"it is a {type(given).__name__}, not a Column or a NumPy array")
    if given.ndim == 2:
        return Column.points(given.shape[1], given)
    if given.dtype.kind == "b":
        return Column.bools(given)
    return Column.ids(given) if given.dtype.kind == "u" and given.itemsize == 8 else Column.numbers(given)


def _pack_flags(flags: Items) -> bytes:
    return bytes(flags.astype(bool).tobytes() if _is_numpy(flags, "biu") else map(bool, flags))


def _pack_numbers(numbers: Items) -> Packed:
    if not _is_numpy(numbers, "fiu"):
        data = array("d", iter(numbers)).tobytes()
        is_exact = not any(isinstance(one, int) and abs(one) >= EXACT_WHOLES for one in numbers)
    elif numbers.dtype.kind == "f" and numbers.itemsize <= 4:
        return Packed(ColumnField.FLOATS, 4, numbers.astype("<f4", copy=False).tobytes())
    else:
        doubles = numbers.astype("<f8", copy=False)
        data, is_exact = doubles.tobytes(), numbers.dtype.kind == "f" or (abs(doubles) < EXACT_WHOLES).all()
    if not is_exact:
        raise ValueError("it has an integer that is not below 2^53")
    return Packed(ColumnField.NUMBERS, 8, data)


def _pack_texts(texts: list[str], indexes: Items) -> Packed:
    is_numpy = _is_numpy(indexes, "iu")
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
