"""Decides whether numbers can be ranks."""

import numpy as np
from numpy.typing import NDArray

from rankplat.errors import InputError
from rankplat.model.numbers import Floats
from rankplat.readers.table import Table

MEANING = {"ranks": "cells are ranks, smallest best", "scores": "cells are scores, largest best"}
ASK = "use --cells ranks (smallest is best) or --cells scores (largest is best)"
SAMPLE = 200
#: The values of `fit` above 0. The more ties, the likelier a fit is by chance.
GAPLESS, COUNTED, UNTIED = 1, 2, 3


def proper(values: Floats) -> NDArray[np.bool_]:
    """Which of the first rows count their places, as 1,2,3 and 1,1,3 and 1.5,1.5,3 do."""
    ordered = np.sort(values[:SAMPLE], axis=1)
    places = np.arange(1, ordered.shape[1] + 1)
    differs = np.ones((len(ordered), places.size + 1), np.bool_)
    differs[:, 1:-1] = ordered[:, 1:] != ordered[:, :-1]
    # A tied value lies between the first and the last place that its ties take.
    early = differs[:, :-1] & (ordered < places)
    late = differs[:, 1:] & (ordered > places)
    fits: NDArray[np.bool_] = ~np.any(early | late, axis=1)
    return fits


def gapless(values: Floats) -> NDArray[np.bool_]:
    """Which of the first rows are rankings in any usual numbering, 1,1,2 included."""
    steps = np.diff(np.sort(values[:SAMPLE], axis=1), axis=1, prepend=0)
    dense = ((steps == 0) | (steps == 1) | np.isnan(steps)).all(axis=1) & (steps[:, 0] != 0)
    fits: NDArray[np.bool_] = dense | proper(values)
    return fits


def tied(values: Floats) -> NDArray[np.bool_]:
    """Which of the first rows hold a number twice."""
    found: NDArray[np.bool_] = (np.diff(np.sort(values[:SAMPLE], axis=1), axis=1) == 0).any(axis=1)
    return found


def fit(values: Floats) -> int:
    """How much the first rows look like rankings."""
    if not proper(values).all():
        return GAPLESS if gapless(values).all() else 0
    return COUNTED if tied(values).any() else UNTIED


def check_ranks(table: Table, columns: list[int], values: Floats, items: int, advice: str) -> None:
    """Refuses a cell that is not a place among this many items. `values` are the columns' cells."""
    known = table.words.values
    unfit = (known < 0) | (known > items) | (known % 0.5 > 0) | ((known > 0) & (known < 1))
    wrong = unfit[table.block(columns)] & ~np.isnan(values) if unfit.any() else unfit
    if wrong.any():
        row, at = divmod(int(wrong.argmax()), len(columns))
        raise InputError(
            f"{table.at(row, columns[at])}: {values[row, at]:g} is not a rank among {items:,} "
            f"items; {ASK}{advice}"
        )
    if (known == 0).any():
        _check_zeros(table, columns, values)


def _check_zeros(table: Table, columns: list[int], values: Floats) -> None:
    """A stray 0 is taken at its word. Zeros with a pattern may be gaps, points or first places."""
    zeros = values == 0
    rows = np.flatnonzero(zeros.any(axis=1))
    if not rows.size:
        return
    others = np.where(zeros[rows], np.nan, values[rows])
    if rows.size * 10 > len(values) or proper(others).all():
        raise InputError(
            f"{table.at(rows[0], columns[zeros[rows[0]].argmax()])}: 0 is not a usual rank; "
            f"use --missing 0 if it marks a gap, or else {ASK.removeprefix('use ')}"
        )
    table.notes.append(f"the rank 0, first on line {table.lines[rows[0]]}, is ahead of 1")
