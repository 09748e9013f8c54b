"""A workbook's sheets as CSV text, so that one set of rules reads every table."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from rankplat.errors import InputError
from rankplat.limits import MAX_FILE_BYTES, MAX_SHEET_CELLS
from rankplat.readers.options import Column
from rankplat.readers.source import TOO_LARGE, tidy
from rankplat.text import suggest

_NOTES = "readme", "notes", "about", "info", "instructions", "legend", "codebook"


def sheet_texts(data: bytes, wanted: Column | None) -> dict[str, bytes]:
    """The sheet asked for, or else every visible one with more than notes. A line is a row."""
    with _library_errors():
        if data.startswith(b"PK"):
            _check_archive(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
            and (wanted is not None or sheet.visible == SheetVisibleEnum.Visible)
        ]
        texts = {
            name: _as_csv(book.get_sheet_by_name(name, load_merged_cells=False))
            for name in (names if wanted is None else [_chosen(names, str(wanted))])
        }
    if filled := {name: text for name, text in texts.items() if text.strip(b'", \n')}:
        data_sheets = [name for name in filled if name.lower().replace(" ", "") not in _NOTES]
        return {name: filled[name] for name in data_sheets or filled}
    raise InputError("is empty")


@contextmanager
def _library_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt, MemoryError, SystemExit):
        raise
    except BaseException as error:  # A panic in calamine is not an Exception.
        raise InputError(f"is not a readable workbook: {error}") from None


def _chosen(names: list[str], wanted: str) -> str:
    by_position = {str(position): name for position, name in enumerate(names, 1)}
    if wanted not in names and wanted not in by_position:
        raise InputError(f"no sheet is named {wanted!r}; {suggest(wanted, names)}")
    return wanted if wanted in names else by_position[wanted]


def _check_archive(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
            raise InputError(TOO_LARGE)
        for content in map(archive.read, archive.infolist()):
            if b"sheetData" in content:
                _check_extent(content)


def _check_extent(xml: bytes) -> None:
    """Calamine allocates the rectangle around a sheet's cells, and aborts if that fails."""
    letters = set(map(bytes.upper, re.findall(rb"""\sr=["']([A-Za-z]+)\d+["']""", xml)))
    last = max(letters, key=lambda column: (len(column), column), default=b"")
    width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(last[::-1]))
    height = max(map(int, set(re.findall(rb"""\sr=["'][A-Za-z]*(\d+)["']""", xml))), default=0)
    if width * height > MAX_SHEET_CELLS:
        raise InputError(
            f"a sheet reaches to cell {last.decode()}{height}, past the {MAX_SHEET_CELLS:,} cells "
            "that can be read; delete what is stray, or save it as CSV"
        )


def _as_csv(sheet: CalamineSheet) -> bytes:
    # Errors such as #REF! would otherwise come as empty cells, and be taken for gaps.
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(map(_cell_text, row) for row in rows)
    return tidy(output.getvalue()).encode()


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, CellError):
        return cell.value
    return str(cell).replace("\r", "").replace("\n", " ")
