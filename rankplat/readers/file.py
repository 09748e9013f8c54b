"""What a reader is handed."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

from rankplat.errors import Ambiguous
from rankplat.kernels.parsing import Cells, split_cells
from rankplat.readers import separators, source
from rankplat.readers.header import take_header
from rankplat.readers.options import ReadOptions
from rankplat.readers.summaries import drop_summary_rows
from rankplat.readers.table import Table

Kept = TypeVar("Kept")


class InputFile:
    """A file and the options for reading it. Each form of its content is made on first use."""

    def __init__(self, name: str, data: bytes, options: ReadOptions, frame: Any = None) -> None:
        self.name, self.options = name, options
        #: A DataFrame that stands for the file, which then has a table but no text.
        self.frame = frame
        #: The bytes, unzipped.
        self.data = data
        #: What the reading line should say besides the reader's own notes.
        self.notes: list[str] = []
        #: What the chosen reader's `recognise` returned, or None if --layout spared the call.
        self.finding: Any = None
        self._kept: dict[object, Any] = {}

    def with_options(self, **changes: Any) -> "InputFile":
        """The same file, which is not decoded or split again unless the changes call for it."""
        twin = InputFile(self.name, self.data, replace(self.options, **changes), self.frame)
        twin._kept = self._kept
        return twin

    def _once(self, what: object, make: Callable[[], Kept]) -> Kept:
        key = what, self.options.encoding, self.options.sheet
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]  # type: ignore[no-any-return]

    @property
    def suffix(self) -> str:
        """In lower case and without the dot: "csv" for votes.CSV.gz."""
        return os.path.splitext(self.name.lower().removesuffix(".gz"))[1][1:]

    @cached_property
    def sheets(self) -> dict[str, bytes]:
        """A workbook's sheets with data, or the one chosen, as CSV. Empty for any other file."""
        if not source.is_workbook(self.data):
            return {}
        from rankplat.readers.workbook import sheet_texts

        return self._once("sheets", lambda: sheet_texts(self.data, self.options.sheet))

    def each_sheet(self) -> dict[str, "InputFile"]:
        """A file for each sheet, by name. A text is one sheet, named ""."""
        parts = {name: self.with_options(sheet=name) for name in self.sheets}
        for name, part in parts.items():
            part._once("sheets", {name: self.sheets[name]}.copy)
        return parts or {"": self}

    @cached_property
    def utf8(self) -> bytes:
        """The text with line feeds and one form of accents. That of a workbook is CSV."""
        if self.frame is not None:
            return b""
        if len(self.sheets) > 1:
            raise Ambiguous("has several sheets", *({"sheet": name} for name in self.sheets))
        for name, text in self.sheets.items():
            self.notes.append(f"sheet {name!r}")
            return text
        text, notes = self._once(
            "text", lambda: source.plain_text(self.data, self.options.encoding)
        )
        self.notes += notes
        return text

    @cached_property
    def text(self) -> str:
        return self.utf8.decode(errors="replace")

    @cached_property
    def grid(self) -> Table:
        """Every row as cells, split anew for each InputFile so that its reader may change it."""
        text = self.utf8
        split, mark = self._once(("cells", self.options.separator), lambda: self._split(text))
        grid = Table(split, self.options)
        grid.captions += [os.path.basename(self.name), *self.sheets]
        grid.captions += separators.opening_comments(text)
        if grid.width > 1 and mark and not self.sheets:
            grid.notes.append(f"separated by {separators.NAMES.get(mark, repr(mark))}")
        return grid

    def _split(self, text: bytes) -> tuple[Cells, str]:
        if self.frame is not None:
            from rankplat.readers.frames import frame_cells

            return frame_cells(self.frame), ""
        if self.sheets:
            return split_cells(text, b","), ","
        text, stated = separators.without_wrapping(text)
        mark = self.options.separator_mark or stated or separators.find_separator(text)
        if mark in (separators.WHOLE_LINES, ":", " "):
            text = separators.without_comments(text)
        return split_cells(text, mark.encode()), mark

    @cached_property
    def table(self) -> Table:
        """The rows under the header, without the title lines above it."""
        table = self.grid.copy()
        take_header(table, self.options.header if self.frame is None else 1)
        drop_summary_rows(table)
        return table


def open_input(name: str, options: ReadOptions) -> InputFile:
    return InputFile(name, source.load(name), options)
