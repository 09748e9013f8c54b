"""A rectangle of words under its header."""

import copy
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rankplat.errors import InputError
from rankplat.kernels import Int32s
from rankplat.kernels.parsing import Cells, split_cells
from rankplat.limits import MAX_CELLS
from rankplat.model.numbers import Floats
from rankplat.readers import vocabulary
from rankplat.readers.options import Column, Columns, as_list
from rankplat.text import CAVEATS_TITLE, counted, suggest

#: The kinds of word. VAGUE is a gap among numbers, and a name elsewhere.
BLANK, MISSING, VAGUE, TEXT, NUMBER = range(5)
_ORDINAL_ROWS = 100


class Table:
    """`cells[r, c]` is a word's number. `notes` gathers what the reading line should say."""

    def __init__(self, split: Cells, missing: Sequence[str]) -> None:
        if not split.lines.size:
            raise InputError("is empty")
        self.words, self.lines = split.words, split.lines
        #: How many cells each row had before it was padded.
        self.lengths = np.diff(split.starts)
        self.cells = _rectangle(split.cells, self.lengths)
        self.kinds = self._kinds(missing)
        self._escaped = bool(self.words.starting_with(b"'").size)
        self.header_rows: list[list[str]] = []
        #: The header row that says what each column is.
        self.titles: list[str] = []
        #: What is written of the whole table: the names of its file and sheet, and title lines.
        self.captions: list[str] = []
        self.notes: list[str] = []
        self._drop_caveats()

    def _drop_caveats(self) -> None:
        """The column that `with_caveats` adds to a written table is no part of the data."""
        if self.width < 3 or self.texts(self.cells[0, -1:]) != [CAVEATS_TITLE]:
            return
        column = self.cells[1:, -1]
        filled = column[column != 0]
        if filled.size:
            # One cell of sentences, in any row, since a spreadsheet may have sorted them.
            added = filled.size == 1 and " " in self.texts(filled)[0]
        else:
            added = self.texts(self.cells[0, :-1]) == vocabulary.WRITTEN_RANKING
        if added:
            self.cells = np.ascontiguousarray(self.cells[:, :-1])
            self.lengths = np.minimum(self.lengths, self.width)

    def _kinds(self, missing: Sequence[str]) -> NDArray[np.uint8]:
        words = self.words
        kinds = np.where(np.isnan(words.values), np.uint8(TEXT), np.uint8(NUMBER))
        kinds[words.spelled(vocabulary.MISSING_NUMBER)] = VAGUE
        for word in words.spelled(vocabulary.MISSING):
            kinds[word] = VAGUE if words[word] in vocabulary.NOT_MISSING else MISSING
        if missing:
            kinds[words.spelled(missing)] = MISSING
            for value in split_cells(
                "\n".join(missing).replace('"', "'").encode(), b""
            ).words.values:
                kinds[words.values == value] = MISSING
        kinds[0] = BLANK
        return kinds

    @property
    def height(self) -> int:
        return int(self.cells.shape[0])

    @property
    def width(self) -> int:
        return int(self.cells.shape[1])

    def copy(self) -> "Table":
        """It shares the cells, which no method writes to."""
        twin = copy.copy(self)
        twin.notes, twin.captions, twin.kinds = [*self.notes], [*self.captions], self.kinds.copy()
        return twin

    def keep_rows(self, rows: slice | NDArray[np.bool_]) -> None:
        self.cells, self.lines = self.cells[rows], self.lines[rows]
        self.lengths = self.lengths[rows]

    def texts(self, words: NDArray[np.integer[Any]]) -> list[str]:
        texts = self.words.texts(words)
        return list(map(vocabulary.unescaped, texts)) if self._escaped else texts

    def title(self, column: int) -> str:
        return self.titles[column] if self.titles else ""

    def role(self, column: int) -> vocabulary.Role:
        return vocabulary.role(self.titles[column]) if self.titles else ""

    def named(self, column: int) -> str:
        """The column, for a message."""
        title = self.title(column)
        return f"column {column + 1}" + (f" ({brief(title)})" if title else "")

    def at(self, row: int, column: int) -> str:
        return f"line {self.lines[row]}, {self.named(column)}"

    def block(self, columns: Sequence[int]) -> Int32s:
        """These columns' cells, without a copy where they are all."""
        whole = list(columns) == list(range(self.width))
        return self.cells if whole else self.cells.take(columns, axis=1)

    def census(self, rows: slice = slice(None)) -> tuple[list[int], list[int]]:
        """How many texts and how many numbers each column holds."""
        kinds = self.kinds[self.cells[rows]]
        return (kinds == TEXT).sum(axis=0).tolist(), (kinds == NUMBER).sum(axis=0).tolist()

    def numbers(self, columns: Sequence[int], what: str) -> Floats:
        """These columns' numbers, with NaN for the gaps."""
        cells = self.block(columns)
        wrong = (self.kinds == TEXT)[cells]
        if wrong.any():
            row, at = divmod(int(wrong.argmax()), len(columns))
            header = "; if this line is the header, use --header" if row == 0 else ""
            raise InputError(
                f"{self.at(row, columns[at])}: {brief(self.words[cells[row, at]])} is not {what}; "
                f"if it marks a gap, name it with --missing{header}"
            )
        return np.where(self.kinds == NUMBER, self.words.values, np.nan)[cells]

    def number_ordinals(self, columns: Sequence[int]) -> None:
        """Forms fill a grid with "1st" or "Second choice". Those are ranks, not items."""
        sample = self.cells[:_ORDINAL_ROWS, columns]
        seen = self.words.texts(sample[self.kinds[sample] == TEXT][:_ORDINAL_ROWS])
        if any(map(vocabulary.is_ordinal, seen)):
            words = np.flatnonzero(self.kinds == TEXT)
            for word, text in zip(words, self.words.texts(words), strict=True):
                if vocabulary.is_ordinal(text):
                    self.words.values[word], self.kinds[word] = vocabulary.place(text), NUMBER

    def require(self, column: int, present: NDArray[np.bool_], what: str) -> None:
        if not present.all():
            raise InputError(f"{self.at(int(present.argmin()), column)}: {what} is missing")

    def check_thousands(self, columns: Sequence[int]) -> None:
        """Refuses numbers like 1,234 if nothing else in these columns shows what the mark means."""
        used = np.zeros(len(self.words), np.bool_)
        used[self.block(columns)] = True
        words = np.flatnonzero(used & (self.kinds == NUMBER))[:1000]
        texts = self.words.texts(words)
        marked = [text for text in texts if "," in text or "." in text]
        grouped = marked and all(
            text[-4:-3] in (",", ".") and len(text) <= 7 and text[0] != "0" for text in marked
        )
        if grouped and ("," in marked[0] or any(len(t) == 3 and t.isdecimal() for t in texts)):
            row, at = np.argwhere(self.block(columns) == words[texts.index(marked[0])])[0]
            raise InputError(
                f"{self.at(row, columns[at])}: {marked[0]} may have decimals or be in the "
                "thousands; save the numbers without a thousands mark, or with more decimals"
            )

    def skip(self, columns: Sequence[int]) -> None:
        """Notes that these columns hold something other than rankings."""
        if columns:
            self.notes.append(f"left out {listed([self.named(column) for column in columns])}")

    def select(self, wanted: Columns) -> list[int]:
        """The columns with these names, patterns or positions, in the order asked for."""
        parts = as_list(wanted)
        if isinstance(wanted, str) and not self._called(wanted):
            parts = [part.strip() for part in wanted.split(",")]
        if not parts:
            raise InputError("no column is chosen")
        return list(dict.fromkeys(column for part in parts for column in self._matching(part)))

    def select_one(self, wanted: Column, option: str) -> int:
        columns = self.select([wanted])
        if len(columns) != 1:
            raise InputError(f"{option} takes one column, but {wanted!r} is {len(columns)}")
        return columns[0]

    def _called(self, name: str) -> list[int]:
        for fold in str, str.casefold:
            for row in self.header_rows:
                if found := [at for at, title in enumerate(row) if fold(title) == fold(name)]:
                    return found
        return []

    def _matching(self, part: object) -> list[int]:
        text = str(part)
        if text and not isinstance(part, Integral) and (found := self._called(text)):
            return found
        first, dash, last = text.partition("-")
        if first.isdecimal() and (last.isdecimal() or not last) and len(text) < 20:
            start, end = int(first), int(last or (self.width if dash else first))
            if not 1 <= start <= end <= self.width:
                raise InputError(f"has no column {text}; it has {counted(self.width, 'column')}")
            return list(range(start - 1, end))
        pattern = text.casefold()
        for row in self.header_rows:
            if found := [
                at for at, name in enumerate(row) if fnmatchcase(name.casefold(), pattern)
            ]:
                return found
        raise InputError(f"no column is named {text!r}; {suggest(text, filter(None, self.titles))}")


def _rectangle(cells: Int32s, lengths: Int32s) -> Int32s:
    width = int(lengths.max())
    if width * lengths.size == cells.size:
        return cells.reshape(-1, width)
    if width * lengths.size > MAX_CELLS:
        raise InputError(
            f"has {lengths.size:,} rows of up to {width:,} cells, more than the {MAX_CELLS:,} "
            "that can be read; a long table or a PrefLib file would hold it"
        )
    padded = np.zeros((lengths.size, width), np.int32)
    padded[np.arange(width) < lengths[:, None]] = cells
    return padded


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def brief(text: str) -> str:
    return repr(shortened(text, 40))


def listed(names: Sequence[str], most: int = 3) -> str:
    return ", ".join([*names[:most], *["..."] * (len(names) > most)])


def repeated(names: Sequence[str]) -> str | None:
    """A name that occurs twice, if any does."""
    return None if len(set(names)) == len(names) else Counter(names).most_common(1)[0][0]
