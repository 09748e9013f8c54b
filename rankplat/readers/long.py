"""Tables with one row for each judge and item."""

from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from rankplat.errors import InputError
from rankplat.limits import MAX_ITEMS
from rankplat.readers import ratings, scale
from rankplat.readers.judges import JudgeColumns, row_groups, row_weights, with_titled_weights
from rankplat.readers.options import ReadOptions
from rankplat.readers.orderings import note_gaps
from rankplat.readers.table import VAGUE, Table
from rankplat.readers.votes import (
    Indices,
    Votes,
    check_spelling,
    grouped_order,
    numbered,
    starts_of,
)

_TYPED_JUDGES = 1000
_WIDEST = 20
Array = TypeVar("Array", bound=NDArray[Any])


def long_columns(table: Table, columns: list[int], layout: ReadOptions) -> list[int]:
    """The judge, item and rank columns as stated, or as titled. Empty for another layout."""
    if layout.long is not None:
        chosen = table.select(layout.long)
        if len(chosen) != 3:
            raise InputError(f"--long takes three columns, JUDGE,ITEM,RANK, not {len(chosen)}")
        return chosen
    if layout.judges == "columns" or len(columns) > _WIDEST:
        return []
    roles: list[str] = [table.role(column) if table.title(column) else "" for column in columns]
    judge = "judge" if "judge" in roles else "id"
    value = "rank" if "rank" in roles and layout.cells != "scores" else "score"
    value = value if value in roles else "rank"
    wanted = judge, "item", value
    absent = [role for role in wanted if role not in roles]
    untitled = [at for at, role in enumerate(roles) if not role and table.title(columns[at])]
    # In "user,movie,stars", the one title that we do not know can only be the item's.
    guessed = judge == "judge" and len(absent) == len(untitled) == 1
    if guessed:
        roles[untitled[0]] = absent[0]
    if any(roles.count(role) != 1 for role in wanted):
        return []
    chosen = [columns[roles.index(role)] for role in wanted]
    if judge == "judge" and len(columns) == 3 and not guessed:
        return chosen
    return chosen if _looks_long(table, chosen, guessed) else []


def _looks_long(table: Table, chosen: list[int], guessed: bool) -> bool:
    """A judge has several rows. In a matrix, "product" and "place" may be items."""
    judge, item, rank = chosen
    if np.bincount(table.cells[:, judge]).max() == 1:
        return False
    texts, numbers = table.census(slice(scale.SAMPLE))
    pairs = table.cells[: scale.SAMPLE, [judge, item]].tolist()
    return not guessed or (numbers[rank] > texts[rank] and len({*map(tuple, pairs)}) == len(pairs))


def read_long(table: Table, chosen: list[int], extra: JudgeColumns, layout: ReadOptions) -> Votes:
    judge, item, rank = chosen
    table.require(judge, table.cells[:, judge] != 0, "the judge")
    table.require(max(chosen), table.lengths > max(chosen), "the cell")
    named = (table.kinds >= VAGUE)[table.cells[:, item]]
    note_gaps(table, table.cells[~named, item])
    items, entries = numbered(table.words, table.cells[named, item])
    values = _values(table, rank, len(items), layout)[named]
    table.notes.insert(0, f"long: {', '.join(map(table.named, chosen))} as judge, item, value")
    present = np.zeros(len(table.words), np.bool_)
    present[table.cells[:, judge]] = True
    judge_of = (np.cumsum(present, dtype=np.int32) - 1)[table.cells[:, judge]]
    names = np.flatnonzero(present).astype(np.int32)
    if layout.each is not None:
        keys = table.cells[:, extra.groups].astype(np.int64) * names.size + judge_of
        distinct, judge_of = np.unique(keys, return_inverse=True)
        names = names[distinct % names.size]
    # Few judges have typed names. Many have codes, in which case may matter.
    if layout.cells is None and names.size <= _TYPED_JUDGES:
        check_spelling(table.texts(names), "--cells ranks or --cells scores if they are two judges")
    ranked = ~np.isnan(values)
    owners = judge_of[named][ranked]
    order = grouped_order(owners)
    starts = starts_of(np.bincount(owners, minlength=names.size))
    votes = Votes(items, starts, entries[ranked][order], values[ranked][order], table.notes)
    votes.names, votes.words = names, table.words
    if layout.cells is None and table.role(rank) not in ("rank", "score"):
        ratings.check_captions(table, [rank])
        ratings.check_pattern(table, [rank], _first_judges(votes))
    extra = with_titled_weights(table, extra, [at for at in range(table.width) if at not in chosen])
    votes.weights = _per_judge(table, extra.weights, row_weights(table, extra.weights), judge_of)
    votes.groups = _per_judge(table, extra.groups, row_groups(table, extra.groups), judge_of)
    return votes


def _first_judges(votes: Votes) -> NDArray[np.float64]:
    """Their values, in rows padded with NaN."""
    lengths = np.diff(votes.starts[: scale.SAMPLE + 1]).clip(max=MAX_ITEMS)
    rows = np.full((lengths.size, max(lengths.max(), 1)), np.nan)
    for row, start, length in zip(rows, votes.starts, lengths, strict=False):
        row[:length] = votes.values[start : start + length]
    return rows


def _values(table: Table, column: int, items: int, layout: ReadOptions) -> NDArray[np.float64]:
    titled = "scores" if table.role(column) == "score" else "ranks"
    cells = layout.cells if layout.cells in scale.MEANING else titled
    values = table.numbers([column], "a score" if cells == "scores" else "a rank")
    table.check_thousands([column])
    if layout.cells is None and cells == "ranks" and table.role(column) != "rank":
        scale.check_ranks(table, [column], values, items, "")
    elif layout.cells is None and cells == "ranks" and (values < 0).any():
        scale.check_ranks(table, [column], values, max(items, table.height), ", or --missing")
    table.notes.insert(0, scale.MEANING[cells].replace("cells", "values"))
    return -values[:, 0] if cells == "scores" else values[:, 0]


def _per_judge(
    table: Table, column: int | None, by_row: Array | None, judge_of: Indices
) -> Array | None:
    """Each judge's value in a column, on which all of that judge's rows must agree."""
    if column is None or by_row is None:
        return None
    by_judge = by_row[: judge_of.max() + 1].copy()
    by_judge[judge_of[::-1]] = by_row[::-1]
    differs = by_judge[judge_of] != by_row
    if differs.any():
        raise InputError(
            f"{table.at(int(differs.argmax()), column)}: differs from the same judge's other rows"
        )
    return cast(Array, by_judge)
