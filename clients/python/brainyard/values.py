"""Checks and copies what the game gives, so that the server never has to refuse a tick over it."""
import math
import operator
from collections.abc import Mapping
from typing import Any, SupportsIndex

DEEPEST = 32


def whole(number: SupportsIndex, what: str = "an id", least: int = 0, bits: int = 64) -> int:
    checked = operator.index(number)
    if checked < least or checked >> bits:
        raise ValueError(f"{what} must be from {least} to 2^{bits} - 1, not {checked}")
    return checked


def text(name: object) -> str:
    if not isinstance(name, str):
        raise TypeError(f"expected a string, not {name!r}")
    name.encode()  # Refuses a lone surrogate.
    return name


def plain(value: Any, depth: int = DEEPEST) -> Any:
    """A copy made of built-in types. Takes tuples, and NumPy's arrays and numbers, too."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, float):
        if not math.isfinite(value):
            raise ValueError(f"{value} is not a finite number")
        return float(value)
    if isinstance(value, int):
        if not -(2**63) <= value < 2**64:
            raise ValueError(f"{value} does not fit in 64 bits")
        return int(value)
    if isinstance(value, str):
        return text(value)
    if hasattr(value, "tolist"):
        return plain(value.tolist(), depth)
    if depth == 0:
        raise ValueError(f"a value may be nested {DEEPEST} deep at most")
    if isinstance(value, (list, tuple)):
        return [plain(item, depth - 1) for item in value]
    if isinstance(value, Mapping):
        return {_map_key(key): plain(item, depth - 1) for key, item in value.items()}
    raise TypeError(f"cannot send a {type(value).__name__}")


def _map_key(key: object) -> str:
    return str(int(key)) if isinstance(key, int) else text(key)


def same(one: Any, other: Any) -> bool:
    """Equality of plain values, under which True is not 1."""
    if one != other:
        return False
    if isinstance(one, list):
        return all(map(same, one, other))
    if isinstance(one, dict):
        return all(same(item, other[key]) for key, item in one.items())
    return isinstance(one, bool) == isinstance(other, bool)
