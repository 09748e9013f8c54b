"""A workbook's sheets as CSV text, so that one set of rules reads every table."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from typing import Any
from xml.etree import ElementTree
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from rankplat.errors import InputError
from rankplat.limits import MAX_FILE_BYTES, MAX_SHEET_CELLS
from rankplat.readers.source import TOO_LARGE, tidy
from rankplat.text import suggest

#: The row and column, from 0, of a merged range's first cell and of its last.
Merge = tuple[tuple[int, int], tuple[int, int]]

_NOTES = "readme", "notes", "about", "info", "instructions", "legend", "codebook"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_UNCALCULATED = "is a formula without a stored value; recalculate and save it in a spreadsheet"


def sheet_texts(data: bytes, wanted: str | int | None) -> dict[str, bytes]:
    """The sheet asked for, or else every visible one with more than notes. A line is a row."""
    with _library_errors():
        parts = _parts(data) if data.startswith(b"PK") else {}
        # Calamine builds every sheet of an .ods file as it opens it, and reports no merges.
        merges = dict(_ods_merges(parts["content.xml"])) if "content.xml" in parts else {}
        book, texts = CalamineWorkbook.from_filelike(io.BytesIO(data)), {}
        for name in _chosen(book, wanted):
            if "xl/workbook.xml" in parts:
                _check_xlsx_sheet(parts, name)
            sheet = book.get_sheet_by_name(name, load_merged_cells=not merges)
            # Errors such as #REF! would otherwise come as empty cells, and be taken for gaps.
            rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
            texts[name] = _as_csv(rows, merges[name] if merges else sheet.merged_cell_ranges)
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


def _chosen(book: CalamineWorkbook, wanted: str | int | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if wanted is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    names = {sheet.name: sheet.name for sheet in sheets}
    known = {str(position): name for position, name in enumerate(names, 1)} | names
    if str(wanted) not in known:
        raise InputError(f"no sheet is named {str(wanted)!r}; {suggest(str(wanted), names)}")
    return [known[str(wanted)]]


def _parts(data: bytes) -> dict[str, bytes]:
    with ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
            raise InputError(TOO_LARGE)
        return {name.lower().replace("\\", "/"): archive.read(name) for name in archive.namelist()}


def _check_size(cells: int, last: str) -> None:
    """Calamine allocates the rectangle around a sheet's values, and aborts if that fails."""
    if cells > MAX_SHEET_CELLS:
        raise InputError(
            f"a sheet reaches to {last}, past the {MAX_SHEET_CELLS:,} cells that can be read; "
            "delete what is stray, or save it as CSV"
        )


def _check_xlsx_sheet(parts: dict[str, bytes], name: str) -> None:
    book = parts["xl/workbook.xml"]
    sheets = ElementTree.fromstring(book).iterfind(".//{*}sheet")
    link = next(sheet.attrib.values() for sheet in sheets if sheet.get("name") == name)
    links = ElementTree.fromstring(parts["xl/_rels/workbook.xml.rels"])
    target = next(each.attrib["Target"] for each in links if each.get("Id") in link)
    xml = parts["xl/" + target.lower().lstrip("/").removeprefix("xl/")]
    if _xlsx_extent(xml)[0] > MAX_SHEET_CELLS:
        # Cells and rows that only carry a format take no room.
        for tag in rb"c", rb"row":
            xml = re.sub(rb"<((?:\w+:)?%b)\b[^<>]*(?:/>|>\s*</\1>)" % tag, b"", xml)
        _check_size(*_xlsx_extent(xml))
    # Libraries that cannot calculate store nothing, or store 0 and ask for a recalculation.
    unset = b"0?" if re.search(rb'fullCalcOnLoad="(1|true)"', book) else b""
    formula = rb"<[\w:]*f\b[^<>]*(?:/>|>[^<]*</[\w:]*f>)"
    no_value = rb"(?:<[\w:]*v ?/>|<[\w:]*v>%b</[\w:]*v>)?</" % unset
    # A formula whose value is the empty text has the type "str".
    cell = rb'c r="(\w+)"(?![^<>]*"str")[^<>]*>'
    if re.search(rb"f[ />]", xml) and (found := re.search(cell + formula + no_value, xml)):
        raise InputError(f"sheet {name!r}, cell {found[1].decode()} {_UNCALCULATED}")


def _xlsx_extent(xml: bytes) -> tuple[int, str]:
    letters = set(map(bytes.upper, re.findall(rb"""r(?<=\sr)=["']([A-Za-z]+)""", xml)))
    last = max(letters, key=lambda column: (len(column), column), default=b"")
    width = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(last[::-1]))
    height = max(map(int, set(re.findall(rb"""r(?<=\sr)=["'][A-Za-z]*(\d+)""", xml))), default=0)
    return width * height, f"cell {last.decode()}{height}"


def _ods_merges(xml: bytes) -> Iterator[tuple[str, list[Merge]]]:
    """Checks each sheet on the way. A few bytes can repeat a cell or a row a million times."""

    def number(element: ElementTree.Element, what: str) -> int:
        return max(int(element.get(f"{_TABLE}number-{what}", 1)), 1)

    merges: list[Merge] = []
    row = column = height = width = earlier = 0
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag in (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell"):
            down, across = number(element, "rows-spanned"), number(element, "columns-spanned")
            merges += [((row, column), (row + down - 1, column + across - 1))] * (down * across > 1)
            column += number(element, "columns-repeated")
            if len(element) or any("value" in key for key in element.attrib):
                height, width = row + 1, max(width, column)
            elif f"{_TABLE}formula" in element.attrib:
                raise InputError(f"row {row + 1}, column {column} {_UNCALCULATED}")
        elif element.tag == f"{_TABLE}table-row":
            filled, row, column = height > row, row + number(element, "rows-repeated"), 0
            height = row if filled else height
            _check_size(earlier + height * width, f"row {height:,} and column {width:,}")
            element.clear()
        elif element.tag == f"{_TABLE}table":
            yield element.get(f"{_TABLE}name", ""), merges
            merges, earlier, row, height, width = [], earlier + height * width, 0, 0, 0


def _as_csv(rows: list[list[Any]], merges: list[Merge]) -> bytes:
    """A merged value stands in each cell that it covers, unless it is a title alone in its row."""
    for (top, left), (bottom, right) in merges:
        if top < len(rows) and left < len(rows[top]):
            value, width = rows[top][left], len(rows[top])
            if not isinstance(value, str) or rows[top].count("") < width - 1:
                for row, at in product(rows[top : bottom + 1], range(width)[left : right + 1]):
                    row[at] = value
    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(map(_cell_text, row) for row in rows)
    return tidy(output.getvalue()).encode()


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, CellError):
        return cell.value
    return str(cell).replace("\r", "").replace("\n", " ")
