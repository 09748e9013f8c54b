"""Decides whether the judges of a table of numbers are its rows or its columns."""

import numpy as np

from rankplat.errors import InputError
from rankplat.model.numbers import Floats
from rankplat.readers import scale, vocabulary
from rankplat.readers.header import counts_up
from rankplat.readers.table import Table

# How many times more the rows must differ than the columns before they are suspected to be items.
_RANK_CONTRAST, _SCORE_CONTRAST = 2, 6


def judges_axis(
    table: Table, label: int | None, numeric: list[int], values: Floats, cells: str | None
) -> str:
    """The value for --judges. `label` is the column that names the rows."""
    if label is None:
        return "rows"
    said = {
        table.role(label): "rows",
        vocabulary.shared_role(table.texts(table.cells[:20, label])): "rows",
        vocabulary.shared_role([table.title(at) for at in numeric[:20]]): "columns",
    }
    if "judge" in said:
        return said["judge"]
    if len(numeric) == 1:
        return "columns"
    by_row, by_column = scale.fit(values), scale.fit(values.T[:20]) * (table.height > 1)
    if said.get("item") == "rows":
        found = "columns" if by_row < scale.COUNTED or by_column else None
    elif said.get("item") == "columns":
        found = "rows"
    else:
        found = _by_numbers(table, label, values, (by_row, by_column), cells)
    if found is None:
        raise InputError(
            "either the rows or the columns may be the judges; say which with --judges"
        )
    return found


def _by_numbers(
    table: Table, label: int, values: Floats, fits: tuple[int, int], cells: str | None
) -> str | None:
    """Where no title tells. Judges are in rows unless something speaks against it."""
    by_row, by_column = fits
    numbered = table.role(label) == "id" and bool(table.title(label) or counts_up(table, label))
    if by_column >= max(by_row, scale.COUNTED) and not (by_row == by_column and numbered):
        return "columns" if not by_row or (by_column > by_row and table.height > 3) else None
    if by_row == scale.UNTIED or counts_up(table, label) or table.height < 3:
        return "rows"
    # Rows that differ may be items, but also strict and lenient judges, so this only asks.
    if cells == "scores":
        return None if _rows_differ_more(values, _SCORE_CONTRAST) else "rows"
    return None if by_column and _rows_differ_more(values, _RANK_CONTRAST) else "rows"


def _rows_differ_more(values: Floats, times: int) -> bool:
    """Judges who agree give items unlike averages, while their own averages are alike."""
    sample = values[: scale.SAMPLE, : scale.SAMPLE]
    given = ~np.isnan(sample)
    if not given.any() or np.abs(sample[given]).max() > 1e100:
        return False
    centred = np.where(given, sample - sample[given].mean(), 0)
    rows, columns = (
        (centred.sum(axis) ** 2 / given.sum(axis).clip(1)).sum() / (given.shape[1 - axis] - 1)
        for axis in (1, 0)
    )
    return bool(rows > max(times * columns, 2 * sample[given].var()))
