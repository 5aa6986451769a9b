"""Values as the words of the driver protocol."""
from collections.abc import Iterator
from typing import Any


def write_value(value: Any) -> str:
    if value is None:
        return "n"
    if isinstance(value, bool):
        return "t" if value else "f"
    if isinstance(value, int):
        return f"i{value}"
    if isinstance(value, float):
        return f"d{value!r}"
    if isinstance(value, str):
        return "s" + value.encode().hex()
    if isinstance(value, list):
        return " ".join([f"l{len(value)}", *map(write_value, value)])
    return " ".join([f"m{len(value)}", *(write_value(part) for entry in value.items() for part in entry)])


def read_value(words: Iterator[str]) -> Any:
    """Map keys come as text."""
    word = next(words)
    kind, rest = word[0], word[1:]
    if kind == "i":
        return int(rest)
    if kind == "d":
        return float(rest)
    if kind == "s":
        return bytes.fromhex(rest).decode()
    if kind == "l":
        return [read_value(words) for _ in range(int(rest))]
    if kind == "m":
        return {str(read_value(words)): read_value(words) for _ in range(int(rest))}
    return {"n": None, "t": True, "f": False}[word]
