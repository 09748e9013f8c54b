import zipfile

import openpyxl
import pytest
from openpyxl.styles import Font

import rankplat as rp
from support.ballots import typed

ROWS = [["judge", "a", "b", "c"], ["Ann", 1, 2, 3], ["Bob", 2, 1, 3], ["Cy", 1, 3, 2]]


@pytest.fixture
def book():
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    return book


@pytest.fixture
def xlsx(book, tmp_path):
    """Saves the book, with one change to its sheet's XML."""

    def save(old=b"", new=b""):
        book.save(tmp_path / "plain.xlsx")
        path = tmp_path / "votes.xlsx"
        with zipfile.ZipFile(tmp_path / "plain.xlsx") as plain, zipfile.ZipFile(path, "w") as out:
            for name in plain.namelist():
                content = plain.read(name).replace(b"<v></v>", b"<v />")
                out.writestr(name, content.replace(old, new) if "sheet1" in name else content)
        return path

    return save


def cell(value, more=""):
    if isinstance(value, str):
        typed = f'office:value-type="string" {more}><text:p>{value}</text:p></table:table-cell>'
        return f"<table:table-cell {typed}"
    return f'<table:table-cell office:value-type="float" office:value="{value}" {more}/>'


def row(cells, repeats=1):
    return f'<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>'


@pytest.fixture
def ods(tmp_path):
    def save(last_rows):
        spaces = " ".join(
            f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
            for name in ("office", "table", "text")
        )
        rows = "".join(row("".join(map(cell, cells))) for cells in ROWS) + last_rows
        with zipfile.ZipFile(tmp_path / "votes.ods", "w") as out:
            out.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            out.writestr("META-INF/manifest.xml", "<manifest/>")
            out.writestr(
                "content.xml",
                f"<office:document-content {spaces}><office:body><office:spreadsheet>"
                f'<table:table table:name="S">{rows}</table:table>'
                "</office:spreadsheet></office:body></office:document-content>",
            )
        return tmp_path / "votes.ods"

    return save


def test_formats_without_values_take_no_room(book, xlsx, ods):
    book.active.row_dimensions[1_048_575].height = 20
    book.active["AMJ1048576"].font = Font(bold=True)
    empty = row('<table:table-cell table:number-columns-repeated="1024"/>', 1_048_000)
    assert typed(rp.read(xlsx())) == typed(rp.read(ods(empty))) == ["a>b>c", "b>a>c", "a>c>b"]


def test_repeated_values_count_towards_the_limit(ods):
    with pytest.raises(rp.InputError, match="row 100,004 and column 1,000"):
        rp.read(ods(row(cell(1, 'table:number-columns-repeated="1000"'), 100_000)))


def test_a_merged_rank_is_a_tie(book, xlsx, ods):
    book.active.append(["Di", 1, None, 2])
    book.active.merge_cells("B5:C5")
    merged = cell(1, 'table:number-columns-spanned="2"') + "<table:covered-table-cell/>"
    for path in xlsx(), ods(row(cell("Di") + merged + cell(2))):
        assert typed(rp.read(path, cells="ranks"))[-1] == "a=b>c"


def test_a_merged_title_stays_a_title(book, xlsx):
    book.active.insert_rows(1)
    book.active["A1"] = "Tasting"
    book.active.merge_cells("A1:D1")
    assert typed(rp.read(xlsx())) == ["a>b>c", "b>a>c", "a>c>b"]


@pytest.mark.parametrize("stored", [b"<v />", b"<v></v>", b"", b"<v>0</v>"])
def test_a_formula_without_a_value_is_named(book, xlsx, stored):
    book.active["D2"] = "=1+2"
    with pytest.raises(rp.InputError, match="cell D2 is a formula without"):
        rp.read(xlsx(b"<v />", stored))


def test_a_formula_without_a_value_in_ods(ods):
    with pytest.raises(rp.InputError, match="row 5, column 2 is a formula without"):
        rp.read(ods(row(cell("Di") + '<table:table-cell table:formula="of:=1"/>')))


def test_stored_values_and_other_sheets_are_no_obstacle(book, xlsx):
    book.active["D2"] = "=1+2"
    book.create_sheet("Sums")["A1"] = "=1+1"
    assert typed(rp.read(xlsx(b"<v />", b"<v>3</v>"), sheet=1))[0] == "a>b>c"
    assert typed(rp.read(xlsx(b'r="D2"', b'r="D2" t="str"'), sheet=1))[0] == "a>b"
