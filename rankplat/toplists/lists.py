"""Named lists of named objects, from whatever users have."""

import os
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rankplat.errors import InputError
from rankplat.files import PathLike
from rankplat.kernels import Int32s, Int64s
from rankplat.kernels.lists import MAX_LISTS, NumberedLists
from rankplat.kernels.parsing import split_cells
from rankplat.model.frames import (
    as_list,
    check_no_stray_times,
    columns_of,
    is_frame,
    is_missing,
    kind_of,
    row_labels,
)
from rankplat.text import suggest


class RankedLists:
    """Lists of objects, best first. An object repeated in a list keeps its best position."""

    def __init__(self, names: Sequence[str], columns: Sequence[Iterable[object]]) -> None:
        _check_names(names)
        self.names = tuple(names)
        cells = [_cells(name, column) for name, column in zip(names, columns, strict=True)]
        # The parser numbers names several times faster than a dict does. Word 0 is a gap.
        parsed = split_cells(
            "\t".join(map(_tab_separated, cells)).encode(errors="backslashreplace"), b"\t"
        )
        ends = np.cumsum([max(len(column), 1) for column in cells])
        given = [int(np.count_nonzero(words)) for words in np.split(parsed.cells, ends[:-1])]
        if 0 in given:
            raise InputError(f"the list {names[given.index(0)]!r} is empty")
        self._words = parsed.words
        self.object_count = len(parsed.words) - 1
        self.numbered = NumberedLists(self.object_count, given, parsed.cells[parsed.cells > 0] - 1)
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
        return self._words.texts(objects + 1)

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
    if isinstance(data, dict) and (topics := getattr(data, "topics", None)):
        raise InputError(f"the files hold {len(topics):,} topics; pass one of read_lists().topics")
    if is_frame(data) or callable(getattr(data, "items", None)):
        named = columns_of(data) if is_frame(data) else list(data.items())
        check_no_stray_times(named)
        return RankedLists([str(name) for name, _ in named], [column for _, column in named])
    if isinstance(data, np.ndarray):
        raise InputError("an array could hold lists in rows or columns; pass list(a) or list(a.T)")
    if not isinstance(data, Iterable):
        raise InputError(
            "expected file names, a dict of lists, a list of lists or a DataFrame, "
            f"not {type(data).__name__}"
        )
    columns = list(data)
    return RankedLists([f"list {number + 1}" for number in range(len(columns))], columns)


def _check_names(names: Sequence[str]) -> None:
    if not 2 <= len(names) <= MAX_LISTS:
        more = "give more columns or files, or --cells if each column of numbers is a list"
        hint = "each column of a table is one list" if names[1:] else more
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
    if isinstance(row_labels(column), tuple) and kind_of(column) in "iuf":
        raise InputError(
            f"{name!r} holds a number for each label of its index. If the labels are the objects, "
            "pass its sorted index, as in column.dropna().sort_values().index; "
            "if the numbers are, pass column.tolist()"
        )
    return as_list(column)


def _tab_separated(cells: list[Any]) -> str:
    try:
        text = "\t".join(cells)
    except TypeError:
        return _tab_separated(list(map(_as_text, cells)))
    if '"' in text or "\n" in text or text.count("\t") >= len(cells):
        return "\t".join('"' + cell.replace('"', '""') + '"' for cell in cells)
    return text


def _as_text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if type(cell) is int:
        return str(cell)
    if hasattr(cell, "__len__"):
        raise InputError(f"an object must be a name or a number, not a {type(cell).__name__}")
    if is_missing(cell):
        return ""
    # A padded DataFrame turns the identifier 7 into 7.0.
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
