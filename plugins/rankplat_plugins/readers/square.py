"""A square matrix of what each item won against each other, or of what each order costs."""

import re

import numpy as np

import rankplat as rp
from rankplat.kernels import Int32s
from rankplat.kernels.parsing import split_cells
from rankplat.model.numbers import Floats
from rankplat.readers import scale
from rankplat.readers.table import MISSING, Table
from rankplat.readers.votes import check_item_count

# LOLIB's older files have a line of title above the size, and wrap their rows.
_SIZE = rb"(?:[^\n]*[A-Za-z][^\n]*\n)?\s*(\d{1,9}) *\n(?=\s*-?[\d.]+[ \t]+-?\d)"


def is_sized(file: rp.InputFile) -> bool:
    return bool(re.match(_SIZE, file.utf8[:1000]))


def read_sized(file: rp.InputFile) -> rp.Problem:
    if not (head := re.match(_SIZE, file.utf8[:1000])):
        raise rp.InputError("does not begin with the size of a matrix")
    check_item_count(size := int(head[1]))
    split = split_cells(file.utf8[head.end() :], b" ")
    numbers = split.words.values[split.cells]
    if numbers.size != size * size or np.isnan(numbers).any():
        found = np.count_nonzero(~np.isnan(numbers))
        raise rp.InputError(f"a matrix of size {size} is {size * size:,} numbers, not {found:,}")
    return _problem(numbers.reshape(size, size), None, file.options.cells == "ranks")


def _problem(matrix: Floats, items: list[str] | None, costs: bool) -> rp.Problem:
    problem = rp.Problem(matrix if costs else matrix.T, items=items)
    problem.reading = f"a cell is the {'cost' if costs else 'gain'} of its row ahead of its column"
    return problem


def recognise(file: rp.InputFile) -> bool:
    """The rows and the columns have the same labels, or the diagonal is empty."""
    table = file.table
    labelled = table.width == table.height + 1 and bool(table.titles)
    if labelled and {*table.texts(table.cells[:, 0])} != {*table.titles[1:]}:
        return False
    if not labelled and not (table.width == table.height == len(table.numeric) > 2):
        return False
    values = table.words.values[_cells(table)[0]]
    empty = not np.nan_to_num(values.diagonal()).any() or (values.diagonal() == 0.5).all()
    # People may also rank each other, and leave themselves out.
    others = np.where(np.eye(len(values)), np.nan, values)
    ranks = scale.fit(values) or scale.UNTIED in (scale.fit(values + 1), scale.fit(others))
    zeros = not np.isnan(values.diagonal()).any()
    if empty and not ranks and (labelled or (zeros and not table.titles)):
        return True
    if (empty and (labelled or zeros)) or (labelled and not ranks and 0 in table.wordy):
        raise rp.Ambiguous(
            "is square, so its rows may be items or judges",
            {"layout": "square", "means": "a cell counts its row's wins over its column"},
            {"layout": "matrix", "means": "each row or column is a judge"},
        )
    return False


def _cells(table: Table) -> tuple[Int32s, list[str]]:
    """The square, with the rows in the order of the columns, and the items."""
    if (labels := table.width - table.height) not in (0, 1):
        raise rp.InputError("is not square")
    items = table.column_names(range(labels, table.width))
    rows = table.texts(table.cells[:, 0]) if labels else items
    items = items if table.titles else rows
    if sorted(rows) != sorted(items):
        raise rp.InputError("the rows and the columns have different labels")
    row_of = {name: row for row, name in enumerate(rows)}
    return table.cells[[row_of[name] for name in items], labels:], items


def read(file: rp.InputFile) -> rp.Votes | rp.Problem:
    table = file.table
    cells, items = _cells(table)
    # The diagonal may hold a mark such as X, and any other word is refused.
    table.kinds[cells.diagonal()[~table.is_number[cells.diagonal()]]] = MISSING
    table.numbers(range(table.width - len(items), table.width), "a number")
    matrix = np.where(table.is_number[cells], table.words.values[cells], 0)
    np.fill_diagonal(matrix, 0)
    captions = " ".join(file.table.captions + file.table.titles[:1]).lower()
    if file.options.cells is None and (
        word := re.search(r"cost|loss|lost|loser|penalt|distanc", captions)
    ):
        raise rp.Ambiguous(
            f"{word[0]!r} suggests that the matrix does not count wins",
            {"cells": "ranks", "means": "a cell is the cost of its row ahead of its column"},
            {"cells": "scores", "means": "it is the gain"},
        )
    if file.options.cells == "ranks" or (matrix < 0).any() or (matrix % 1).any():
        return _problem(matrix, items, file.options.cells == "ranks")
    pairs = np.argwhere(matrix)
    votes = rp.Votes.of_rows(items, pairs, [1, 2], np.ones(pairs.shape, np.bool_))
    votes.weights = matrix[matrix > 0]
    votes.notes.append("a cell counts the wins of its row over its column")
    return votes


@rp.hookimpl
def rankplat_readers() -> list[rp.ReaderSpec]:
    summary = "each item's wins over each other, or costs"
    return [
        rp.ReaderSpec("square", recognise, read, summary, ("cells", "missing"), generic=True),
        rp.ReaderSpec("lolib", is_sized, read_sized, "a size, then a square matrix", ("cells",)),
    ]
