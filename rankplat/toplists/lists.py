"""Named lists of named objects, from whatever users have."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rankplat.errors import InputError
from rankplat.files import PathLike
from rankplat.kernels import Int32s, Int64s
from rankplat.kernels.lists import MAX_LISTS, NumberedLists
from rankplat.text import suggest

# How the missing values of Python, NumPy and pandas print.
_MISSING = ("nan", "<NA>", "NaT")


class RankedLists:
    """Lists of objects, best first. An object repeated in a list keeps its best position."""

    def __init__(self, names: Sequence[str], columns: Sequence[Iterable[object]]) -> None:
        _check_names(names)
        self.names = tuple(names)
        cells = [_cells(name, column) for name, column in zip(names, columns, strict=True)]
        objects, entries = _numbered(cells)
        if not all(type(name) is str and name for name in objects):
            cells = [_as_text(column) for column in cells]
            objects, entries = _numbered(cells)
        given = list(map(len, cells))
        if 0 in given:
            raise InputError(f"the list {names[given.index(0)]!r} is empty")
        self.objects: tuple[str, ...] = objects
        self.numbered = NumberedLists(len(objects), given, entries)
        self.lengths = self.numbered.lengths
        #: How many entries of each list were dropped as repeats.
        self.repeats = [before - after for before, after in zip(given, self.lengths, strict=True)]

    def __len__(self) -> int:
        return len(self.names)

    def index(self, name: str) -> int:
        if name not in self.names:
            raise InputError(f"no list is named {name!r}; {suggest(str(name), self.names)}")
        return self.names.index(name)

    def named(self, objects: Int32s) -> list[str]:
        return [self.objects[number] for number in objects.tolist()]

    @property
    def typical_length(self) -> int:
        """The median, so that one stray list does not set the defaults for all."""
        return sorted(self.lengths)[(len(self) - 1) // 2]

    def union(self, depth: int) -> Int32s:
        """The objects in the top `depth` of any list: those in most first, then by rank sum."""
        tops = np.concatenate([self.numbered[index][:depth] for index in range(len(self))])
        counts = np.bincount(tops)
        objects = np.flatnonzero(counts).astype(np.int32)
        return objects[np.lexsort((self.rank_sums(objects), -counts[objects]))]

    def rank_sums(self, objects: Int32s) -> Int64s:
        """An object absent from a list counts as one place behind its end."""
        positions = self.numbered.positions[:, objects]
        behind = np.array(self.lengths)[:, None] + 1
        return np.asarray(np.where(positions, positions, behind).sum(axis=0))

    def in_top(self, objects: Int32s, depth: int) -> NDArray[np.bool_]:
        """Lists x objects."""
        positions = self.numbered.positions[:, objects]
        return (positions > 0) & (positions <= depth)


def paths_in(data: object) -> list[PathLike]:
    """The files that `data` names, if it is a path or a sequence of paths."""
    given: list[Any] = list(data) if isinstance(data, list | tuple) else [data]
    return given if all(isinstance(each, str | os.PathLike) for each in given) else []


def as_lists(data: Any) -> RankedLists:
    if isinstance(data, RankedLists):
        return data
    if paths := paths_in(data):
        from rankplat.readers import read_lists

        data = read_lists(paths)
    if hasattr(data, "items") and callable(data.items):
        named = list(data.items())
        return RankedLists([str(name) for name, _ in named], [column for _, column in named])
    if isinstance(data, np.ndarray):
        raise InputError("an array could hold lists in rows or columns; pass list(a) or list(a.T)")
    if not isinstance(data, Iterable):
        raise InputError(
            "expected file names, a dict of lists, a list of lists or a DataFrame, "
            f"not a {type(data).__name__}"
        )
    columns = list(data)
    return RankedLists([f"list {number + 1}" for number in range(len(columns))], columns)


def _check_names(names: Sequence[str]) -> None:
    if not 2 <= len(names) <= MAX_LISTS:
        hint = "each column of a table is one list" if names[1:] else "give more columns or files"
        raise InputError(f"topk compares 2 to {MAX_LISTS} lists, not {len(names):,}; {hint}")
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"two lists are named {name!r}")


def _cells(name: str, column: Any) -> list[Any]:
    if isinstance(column, str | bytes | Set | Mapping) or not np.iterable(column):
        raise InputError(
            f"the list {name!r} must be a sequence of objects, best first, "
            f"not a {type(column).__name__}"
        )
    if _kind(column) in ("i", "u", "f") and _kind(getattr(column, "index", None)) == "O":
        raise InputError(
            f"{name!r} holds a number for each object, not a list of objects; "
            "pass its sorted index, as in column.dropna().sort_values().index"
        )
    cells: Any = column.dropna() if hasattr(column, "dropna") else column
    if isinstance(cells, list):
        return cells
    return list(cells.tolist() if hasattr(cells, "tolist") else cells)


def _kind(values: object) -> str | None:
    return getattr(getattr(values, "dtype", None), "kind", None)


def _numbered(columns: list[list[Any]]) -> tuple[tuple[Any, ...], Int32s]:
    """The distinct cells, and each cell's number among them."""
    numbers: dict[Any, int] = defaultdict(count().__next__)
    cells = map(numbers.__getitem__, chain.from_iterable(columns))
    try:
        entries = np.fromiter(cells, np.int32, sum(map(len, columns)))
    except TypeError as error:
        raise InputError(f"an object must be a name or a number ({error})") from None
    return tuple(numbers), entries


def _as_text(cells: list[Any]) -> list[str]:
    """Drops missing cells. A padded DataFrame turns the identifier 7 into 7.0; this undoes it."""
    return [
        str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
        for cell in cells
        if cell is not None and (cell if isinstance(cell, str) else str(cell) not in _MISSING)
    ]
