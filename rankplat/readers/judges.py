"""The columns that describe the judges: their weights and their groups."""

from typing import NamedTuple

import numpy as np

from rankplat.errors import InputError
from rankplat.kernels import Int32s
from rankplat.model.numbers import Floats
from rankplat.readers.options import ReadOptions
from rankplat.readers.table import Table
from rankplat.readers.vocabulary import WRITTEN_CORNER


class JudgeColumns(NamedTuple):
    weights: int | None
    groups: int | None

    def require_rows(self) -> None:
        if self != (None, None):
            raise InputError("a column of weights or groups needs one judge in each row")


def stated_columns(table: Table, layout: ReadOptions) -> JudgeColumns:
    """Those that the options name. ConsRank's "Wk" and our own title always mean weights."""
    certain = (at for at, title in enumerate(table.titles) if title in ("Wk", "wk", WRITTEN_CORNER))
    weights = next(certain, None)
    if layout.weights is not None:
        weights = table.select_one(layout.weights, "--weights")
    groups = None if layout.by is None else table.select_one(layout.by, "--by")
    if layout.each is not None:
        groups = table.select_one(layout.each, "--each")
    return JudgeColumns(weights, groups)


def with_titled_weights(table: Table, extra: JudgeColumns, others: list[int]) -> JudgeColumns:
    """Takes the weights from the one of these columns that has a title such as "count"."""
    titled = [column for column in others if table.role(column) == "weight"]
    if extra.weights is not None or not titled:
        return extra
    if len(titled) > 1:
        raise InputError(
            f"{table.named(titled[0])} or {table.named(titled[1])} may hold weights; "
            "choose with --weights"
        )
    return extra._replace(weights=titled[0])


def row_weights(table: Table, column: int | None) -> Floats | None:
    if column is None:
        return None
    weights = table.numbers([column], "a weight")[:, 0]
    table.require(column, ~np.isnan(weights), "the weight")
    table.check_thousands([column])
    if (weights < 0).any():
        row = int((weights < 0).argmax())
        raise InputError(f"{table.at(row, column)}: a weight cannot be {weights[row]:g}")
    table.notes.append(f"weights from {table.named(column)}")
    return weights


def row_groups(table: Table, column: int | None) -> Int32s | None:
    if column is None:
        return None
    table.require(column, table.cells[:, column] != 0, "the group")
    table.notes.append(f"groups from {table.named(column)}")
    return table.cells[:, column]
