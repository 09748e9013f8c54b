"""Totals and averages under a table or beside it, which are neither judges nor items."""

from collections.abc import Callable
from itertools import takewhile
from typing import Any

import numpy as np

from rankplat.errors import InputError
from rankplat.model.numbers import Floats
from rankplat.readers.table import NUMBER, Table
from rankplat.text import counted

_SUMMARIES: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("total", "totals", "grand total", "sum", "rank sum"), np.nansum),
    **dict.fromkeys(("mean", "average", "avg"), np.nanmean),
    "median": np.nanmedian,
}
_MOST = 5


def drop_summary_rows(table: Table) -> None:
    kinds = _last_summaries(table.texts(table.cells[-_MOST:, 0]), table.height)
    count = len(kinds)
    if not count or not (table.kinds[table.cells[-count:]] == NUMBER).any(axis=1).all():
        return
    for row, kind in enumerate(kinds, -count):
        values = table.words.values[table.cells[:, table.kinds[table.cells[row]] == NUMBER]]
        if not _adds_up(kind, values[:-count], values[row]):
            raise InputError(
                f"line {table.lines[row]} looks like a summary but does not add up; "
                "delete it, or keep it by giving --judges"
            )
    table.notes.append(f"left out {counted(count, 'summary row')}")
    table.keep_rows(slice(-count))


def without_summary_columns(table: Table, numeric: list[int]) -> list[int]:
    """A column "median" that does not add up is an item."""
    kinds = _last_summaries([table.title(at) for at in numeric[-_MOST:]], len(numeric))
    if not kinds:
        return numeric
    kept, summaries = numeric[: -len(kinds)], numeric[-len(kinds) :]
    body = table.words.values[table.block(kept)].T
    stated = table.words.values[table.block(summaries)].T
    # The first column may number the rows.
    if not any(all(map(_adds_up, kinds, [part] * len(kinds), stated)) for part in (body, body[1:])):
        return numeric
    table.skip(summaries)
    return kept


def _last_summaries(labels: list[str], among: int) -> list[str]:
    """The kinds of summary that the last labels name. At least two lines are left to sum up."""
    keys = [
        text.lower().rstrip(":").removesuffix(" rank").removesuffix(" score") for text in labels
    ]
    return [*takewhile(_SUMMARIES.__contains__, keys[::-1])][: max(among - 2, 0)][::-1]


def _adds_up(kind: str, body: Floats, stated: Floats) -> bool:
    if np.isnan(body).all(axis=0).any() or np.nanmax(np.abs(body)) > 1e100:
        return False
    return bool(np.allclose(_SUMMARIES[kind](body, axis=0), stated, rtol=0.05))
