"""However a file was saved, it reads as the clean one does."""

import csv
import gzip
import io
import unicodedata

import openpyxl
import pytest

import rankplat as rp
from support.ballots import typed

TABLES = {
    "matrix": "judge,crème,pear,fig\nAnn,1,2.5,2.5\nBob,2,1,\nZoë,3,2,1\nDan,1,3,2",
    "ordering": "voter,first,second,third\nAnn,crème,pear,fig\nBob,pear,crème,\nZoë,fig,pear,crème",
    "long": "judge,item,rank\nAnn,crème,1\nAnn,pear,2.5\nAnn,fig,2.5\nBob,pear,1\nBob,crème,2",
    "lists": "A,B,C\ncrème,crème,pear\npear,fig,crème\nfig,pear,fig\nplum,plum,",
}


def joined(text, **dialect):
    output = io.StringIO()
    csv.writer(output, **dialect).writerows(csv.reader(text.split("\n")))
    return output.getvalue()


def workbook(text, corner=(1, 1)):
    book = openpyxl.Workbook()
    for row, cells in enumerate(csv.reader(text.split("\n")), corner[0]):
        for column, cell in enumerate(cells, corner[1]):
            book.active.cell(row, column, float(cell) if cell[:1].isdigit() else cell or None)
    book.create_sheet("empty")
    book.create_sheet("Read me", 0).append(["Collected in May"])
    book.save(output := io.BytesIO())
    return output.getvalue()


def with_gaps(text, gap):
    return "\n".join(line + gap * line.endswith(",") for line in text.split("\n"))


SAVINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "windows": lambda text: text.encode("cp1252"),
    "separate accents": lambda text: unicodedata.normalize("NFD", text),
    "semicolons": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t").replace(".", ","),
    "bars": lambda text: text.replace(",", "|"),
    "spaces": lambda text: with_gaps(text, "NA").replace(",", "   ").replace(".", ","),
    "quoted": lambda text: joined(text, quoting=csv.QUOTE_ALL),
    "padded": lambda text: text.replace(",", " , ").replace("\n", "\xa0\n "),
    "tab padding": lambda text: text.replace(",", ",\t"),
    "empty rows": lambda text: "\n\n" + text.replace("\n", "\n,,\n  \n") + "\n,,,\n",
    "empty column": lambda text: text.replace("\n", ",\n") + ",",
    "title": lambda text: "Taste test\n\n" + text,
    "padded title": lambda text: "Taste test,,\n,,\n" + text,
    "details": lambda text: "Exported by,Eve\nRows,12\n\n" + text,
    "comment": lambda text: "# from the lab, in May\n" + text,
    "sep line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "fence": lambda text: f"```csv\n{text}\n```\n",
    "n/a": lambda text: with_gaps(text, "#N/A"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "workbook": workbook,
    "workbook with margins": lambda text: workbook(text, (3, 2)),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("layout", TABLES)
def test_same_as_clean(saved, layout, saving):
    load = rp.read_lists if layout == "lists" else lambda path: typed(rp.read(path))
    clean = load(saved(TABLES[layout]))
    assert "crème" in str(clean)
    assert load(saved(SAVINGS[saving](TABLES[layout]), "again.dat")) == clean


def test_another_encoding_can_be_named(read):
    assert read("да,нет\n1,2".encode("cp1251"), encoding="cp1251").items == ("да", "нет")


def test_a_workbook_of_several_sheets_needs_one_named(saved):
    book = openpyxl.Workbook()
    for name, row in ("x", [1, 2]), ("y", [2, 1]):
        sheet = book.create_sheet(name)
        sheet.append(["a", "b"])
        sheet.append(row)
    book.save(path := saved("", "two.xlsx"))
    with pytest.raises(rp.InputError, match="--sheet x or --sheet y"):
        rp.read(path)
    assert typed(rp.read(path, sheet="y")) == ["b>a"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(b"a,b\n1,2\n" * 99)[:-9], "damaged gzip"),
        (workbook("a,b\n1,2\n1,#REF!"), "line 3, column 2 .*#REF!"),
        (b"PK\x03\x04 and no more", "not a readable workbook"),
        ("a,b\n1,2".encode("utf-16-le"), "--encoding"),
    ],
    ids=["gzip", "error cell", "zip", "utf-16"],
)
def test_damaged_files_are_refused(read, content, cause):
    with pytest.raises(rp.InputError, match=cause):
        read(content)


def test_a_path_that_is_no_file_is_refused(tmp_path):
    for path in tmp_path, tmp_path / "absent.csv":
        with pytest.raises(rp.InputError, match="cannot be read"):
            rp.read(path)
