"""What the scenario suite cannot reach through the driver, which gives lists and never imports NumPy."""
import importlib
import socket
import subprocess
import sys
import unittest
from array import array
from typing import Any

from brainyard import Column, World
from brainyard.columns import pack_rows

np: Any = importlib.import_module("numpy")


class Series:
    """As in pandas: NumPy can see it as an array, and its `mask` is a method."""

    def __array__(self) -> Any:
        return np.array([1.5, 2.5])

    def __len__(self) -> int:
        return 2

    def mask(self) -> None:
        pass


class Columns(unittest.TestCase):
    def test_an_array_packs_as_its_list_would(self) -> None:
        wide = np.arange(6.0).reshape(3, 2)
        many_texts = [str(number) for number in range(200)]
        for given, same in [
            (np.array([1, -2], np.int16), Column.numbers([1, -2])),
            (np.array([1.5, 2.5], ">f8"), Column.numbers(array("d", [1.5, 2.5]))),
            (Series(), Column.numbers((1.5, 2.5))),
            (wide[::2, 1], Column.numbers([1, 5])),
            (wide.T, Column.points(3, [0, 2, 4, 1, 3, 5])),
            (np.array([2**64 - 1, 0], np.uint64), Column.ids([2**64 - 1, 0])),
            (Column.ids(np.array([7, 8], np.int32)), Column.ids(range(7, 9))),
            (np.array([True, False]), Column.bools([True, False])),
            (Column.texts(np.array(["a", "b"]), np.array([1, 0])), Column.texts(["a", "b"], [1, 0])),
            (Column.texts(many_texts, np.array([199, 0], np.uint8)), Column.texts(many_texts, [199, 0])),
            (Column.ids([1, 2]).unset(np.array([0, 9])), Column.ids([1, 2]).unset([False, True])),
        ]:
            self.assertEqual(pack_rows("x", given, 2), pack_rows("x", same, 2))
        self.assertEqual(pack_rows("x", np.array([1.5, 2], "f4"), 2).data, array("f", [1.5, 2]).tobytes())

    def test_a_bad_call_is_refused_in_plain_words_and_leaves_no_note(self) -> None:
        listener = socket.create_server(("127.0.0.1", 0))
        self.addCleanup(listener.close)
        world = World("w", f"127.0.0.1:{listener.getsockname()[1]}")
        self.addCleanup(world.close)
        many = np.zeros((3 << 20) + 1, np.uint64)
        cases: list[tuple[Any, Any, str]] = [
            ([1], {"x": [1]}, "'x'.*not a Column or a NumPy array"),
            ([1], {"x": np.zeros(2)}, "'x'.*2 items, but 1 ids"),
            ([1], {"x": np.zeros((1, 4))}, "'x'.*width is 4"),
            ([1], {"x": np.zeros((1, 1, 2))}, "'x'.*shape"),
            ([1], {"x": np.array(["calm"])}, "'x'.*array of <U4"),
            ([1], {"x": np.array([2**53])}, "'x'.*not below 2"),
            ([1], {"x": np.ma.array([1.0], mask=[True])}, "'x'.*masked"),
            ([1], {"x": Column.numbers([np.int64(2**53 + 1)])}, "'x'.*not below 2"),
            ([1], {"x": Column.numbers([10**400])}, "'x'.*too large"),
            ([1], {"x": Column.numbers(["1"])}, "'x'.*not str"),
            ([1], {"x": Column.bools(["false"])}, "'x'.*no boolean"),
            ([1], {"x": Column.texts("ab", [0])}, "'x'.*not a str"),
            ([1], {"x": Column.numbers(range(10**12))}, "'x'.*48 MiB"),
            ([1], [np.zeros(1)], "must be a mapping"),
            ({1, 2}, {}, "not a set"),
            ([1.5], {}, "an id must be an integer"),
            (np.array([1.0]), {}, "array of float64"),
            (np.array([-1]), {}, "an id must be from 0"),
            (range(10**12), {}, "48 MiB"),
            (many, {"x": many}, "48 MiB"),
        ]
        for ids, columns, words in cases:
            with self.assertRaisesRegex((TypeError, ValueError), words):
                world.set_many(ids, columns)
            with self.assertRaisesRegex((TypeError, ValueError), words):
                world.emit_many("hit", ids, columns)
        self.assertEqual(world._notes.take(), b"")

    def test_the_package_does_not_import_numpy(self) -> None:
        check = "import brainyard, sys; sys.exit('numpy' in sys.modules)"
        self.assertEqual(subprocess.run([sys.executable, "-c", check]).returncode, 0)


if __name__ == "__main__":
    unittest.main()
