"""Text as arrays: the cells of a table, and the orders of a PrefLib file."""

import os
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rankplat.errors import InputError
from rankplat.kernels._bridge import Int32s, allocated, ffi, lib, pointer, whole_numbers
from rankplat.limits import MAX_CELLS, MAX_LINES

# Offsets are 32-bit, and the parsers step just past the end.
_MAX_TEXT = 2**31 - 16
_Arrays = dict[str, NDArray[Any]]
_C_TYPES = {"uint8": "uint8_t", "int32": "int32_t", "float64": "double"}


class Words:
    """The distinct words of a text, by number. Word 0 is the empty one."""

    def __init__(self, spelling: bytes, bounds: Int32s, values: NDArray[np.float64]) -> None:
        self._spelling, self._bounds = spelling, bounds
        #: Each word as a number, or NaN.
        self.values = values

    def __len__(self) -> int:
        return self.values.size

    def __getitem__(self, word: int | np.integer[Any]) -> str:
        return self._spelling[self._bounds[word] : self._bounds[word + 1]].decode(errors="replace")

    def texts(self, words: NDArray[np.integer[Any]]) -> list[str]:
        if words.size > len(self):
            return list(np.array(self.texts(np.arange(len(self))), object)[words].tolist())
        spans = zip(self._bounds[words].tolist(), self._bounds[words + 1].tolist(), strict=True)
        return [self._spelling[start:end].decode(errors="replace") for start, end in spans]

    def as_lines(self, chosen: NDArray[np.bool_]) -> bytes:
        """The chosen words, one on each line, with spaces for their own line breaks."""
        lengths = np.diff(self._bounds)
        flat = np.frombuffer(self._spelling.replace(b"\n", b" "), np.uint8)
        ends = np.cumsum(lengths[chosen])
        return np.insert(flat[np.repeat(chosen, lengths)], ends, ord("\n")).tobytes()

    def starting_with(self, initials: bytes) -> NDArray[np.intp]:
        """The words, other than numbers, whose first byte is one of these."""
        wanted = np.zeros(256, np.bool_)
        wanted[list(initials)] = True
        first_bytes = np.frombuffer(self._spelling, np.uint8)[self._bounds[1:-1]]
        return np.flatnonzero(wanted[first_bytes] & np.isnan(self.values[1:])) + 1

    def spelled(self, spellings: Collection[str]) -> list[int]:
        """The words that are among these lower-case spellings, in any case."""
        # Few words begin like one of them, so few have to become Python strings.
        forms = (form for text in spellings for form in (text, text.upper()))
        likely = self.starting_with(bytes(form.encode()[0] for form in forms))
        pairs = zip(likely.tolist(), self.texts(likely), strict=True)
        return [word for word, text in pairs if text.lower() in spellings]


class Cells(NamedTuple):
    """Row r begins on `lines[r]` and holds the words numbered `cells[starts[r]:starts[r + 1]]`."""

    words: Words
    cells: Int32s
    starts: Int32s
    lines: Int32s
    #: The byte that ended each cell.
    ends: NDArray[np.uint8]


class Orders(NamedTuple):
    """`counts[k]` judges put `entries[starts[k]:starts[k + 1]]` in the buckets `levels`."""

    counts: NDArray[np.float64]
    starts: Int32s
    entries: Int32s
    levels: Int32s
    lines: Int32s


def split_cells(text: bytes, separators: bytes) -> Cells:
    """A space among the separators stands for any run of blanks. Empty rows are left out."""
    text, separators = _exact_bytes(text), _exact_bytes(separators)
    rows, cells = _room(text, separators.replace(b" ", b" \t"))
    room: _Arrays = {
        "starts": np.empty(rows + 1, np.int32),
        "lines": np.empty(rows, np.int32),
        "cells": np.empty(cells, np.int32),
        "bounds": np.empty(cells + 2, np.int32),
        "words": np.empty(len(text), np.uint8),
        "ends": np.empty(cells, np.uint8),
    }
    out = _struct("rp_cells", room)
    # A fresh seed, so that no file can be made to collide in the hash table.
    seed = int.from_bytes(os.urandom(8))
    fault = lib.rp_split_cells(text, len(text), separators, len(separators), seed, out)
    allocated(fault >= 0)
    if fault:
        raise InputError(f"line {fault}: a quote opens and is never closed")
    values = np.empty(out.word_count)
    lib.rp_word_values(out.words, out.bounds, values.size, pointer("double", values))
    bounds, starts = room["bounds"][: values.size + 1], room["starts"][: out.rows + 1]
    words = Words(room["words"][: bounds[-1]].tobytes(), bounds, values)
    used = starts[-1]
    return Cells(
        words, room["cells"][:used], starts, room["lines"][: out.rows], room["ends"][:used]
    )


def parse_orders(text: bytes, lines_before: int = 0) -> Orders:
    """Lines such as `3: 1,{2,4}` or `3,1,{2,4}`. Empty lines and comments are skipped."""
    text = _exact_bytes(text)
    rows, entries = _room(text, b",:")
    room: _Arrays = {
        "starts": np.empty(rows + 1, np.int32),
        "lines": np.empty(rows, np.int32),
        "entries": np.empty(entries, np.int32),
        "levels": np.empty(entries, np.int32),
        "counts": np.empty(rows),
    }
    out = _struct("rp_orders", room)
    fault = lib.rp_parse_orders(text, len(text), out)
    if fault >= 0:
        line = lines_before + text.count(b"\n", 0, fault) + 1
        column = fault - text.rfind(b"\n", 0, fault)
        found = text[fault : fault + 20].partition(b"\n")[0].decode(errors="replace")
        raise InputError(
            f"line {line}, column {column}: an order is written like 3: 1,{{2,4}} but this one "
            + (f"goes on with {found!r}" if found else "ends too soon")
        )
    starts = room["starts"][: out.orders + 1]
    return Orders(
        room["counts"][: out.orders],
        starts,
        room["entries"][: starts[-1]],
        room["levels"][: starts[-1]],
        room["lines"][: out.orders] + lines_before,
    )


def best_mentions(starts: ArrayLike, entries: ArrayLike, values: ArrayLike) -> NDArray[np.bool_]:
    """False for each mention of an item that the same judge places as well or better elsewhere."""
    listed = whole_numbers(entries, "item numbers", 0, MAX_CELLS).ravel()
    bounds = whole_numbers(starts, "ballot starts", 0, listed.size).ravel()
    best = np.zeros(listed.size, np.uint8)
    allocated(
        lib.rp_best_mentions(
            int(listed.max(initial=0)) + 1,
            bounds.size - 1,
            pointer("int32_t", bounds),
            pointer("int32_t", listed),
            pointer("double", np.require(values, np.float64, ["C", "A"]), listed.size),
            pointer("uint8_t", best),
        )
    )
    return best.view(np.bool_)


def _exact_bytes(text: bytes) -> bytes:
    """The room is measured with `count` and `len`, which a subclass could make lie."""
    if type(text) is not bytes:
        raise TypeError(f"expected bytes, not {type(text).__name__}")
    return text


def _room(text: bytes, separators: bytes) -> tuple[int, int]:
    """No more rows and cells than these can be in the text."""
    rows = text.count(b"\n") + 1
    if rows > MAX_LINES:
        raise InputError(f"has more than the {MAX_LINES:,} lines that can be read")
    cells = rows + sum(map(text.count, set(separators)))
    if cells > MAX_CELLS or len(text) > _MAX_TEXT:
        raise InputError(f"has more than the {MAX_CELLS:,} cells that can be read")
    return rows, cells


def _struct(name: str, arrays: _Arrays) -> Any:
    """It points into the arrays, which the caller keeps."""
    fields = {key: pointer(_C_TYPES[array.dtype.name], array) for key, array in arrays.items()}
    return ffi.new(f"{name} *", fields)
