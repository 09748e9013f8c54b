"""Tables in which each judge lists item names, best first."""

import numpy as np

from rankplat.errors import InputError
from rankplat.kernels import Int32s
from rankplat.readers import vocabulary
from rankplat.readers.header import counts_up
from rankplat.readers.judges import JudgeColumns, row_groups, row_weights, with_titled_weights
from rankplat.readers.options import ReadOptions
from rankplat.readers.table import VAGUE, Table, listed
from rankplat.readers.votes import Votes, numbered, starts_of

_SAMPLE = 200
_USUAL_REPEATS = 0.15
_LABEL_ROLES = "id", "judge", "note", "rank"


def read_orderings(
    table: Table, columns: list[int], extra: JudgeColumns, layout: ReadOptions
) -> Votes:
    columns = [column for column in columns if table.cells[:, column].any()]
    places = _by_place(table, columns) if layout.judges != "columns" else []
    kept = columns
    if layout.columns is None:
        extra = with_titled_weights(table, extra, columns)
        columns = [column for column in columns if column != extra.weights]
        kept = places or _without_labels(table, columns, layout)
        table.skip([column for column in columns if column not in kept])
    elif len(places) == len(columns):
        kept = places
    if not kept:
        raise InputError("has no column of item names")
    cells = table.block(kept)
    judges = layout.judges or _orientation(table, kept, cells, bool(places))
    table.notes[:0] = [f"judges in {judges}", "cells are item names, best first"]
    if judges == "columns":
        extra.require_rows()
        cells = cells.T
    elif table.titles and not places and layout.cells is None:
        _check_titles(table, kept, cells)
    named = (table.kinds >= VAGUE)[cells]
    note_gaps(table, cells[~named])
    items, entries = numbered(table.words, cells[named])
    positions = np.broadcast_to(np.arange(cells.shape[1], dtype=np.int32), cells.shape)[named]
    starts = starts_of(np.count_nonzero(named, axis=1))
    votes = Votes(items, starts, entries, positions, table.notes, words=table.words)
    votes.weights, votes.groups = row_weights(table, extra.weights), row_groups(table, extra.groups)
    if judges == "rows" and columns[0] not in kept:
        votes.names = table.cells[:, columns[0]]
    return votes


def _check_titles(table: Table, columns: list[int], cells: Int32s) -> None:
    """Titles that are not places may be the items, or may run from worst to best."""
    if repeat_share(table, cells) > _USUAL_REPEATS:
        raise InputError(
            "the rows repeat their words, as ratings such as 'good' do; write those as numbers, "
            "or use --cells items if the words are the items"
        )
    if {"worst", "least", "last", "loser"} & {*table.title(columns[0]).lower().split()}:
        raise InputError(
            f"{table.named(columns[0])} comes first; list the columns best first with --columns"
        )


def note_gaps(table: Table, gaps: Int32s) -> None:
    """Says which words were not taken for names, since one of them might have been meant as one."""
    if words := numbered(table.words, gaps[gaps != 0])[0]:
        table.notes.append(f"read {listed(list(map(repr, words)))} as missing")


def _by_place(table: Table, columns: list[int]) -> list[int]:
    """The columns with titles like "Choice 1" and "Choice 2", in that order."""
    places = {
        at: place for at in columns if (place := vocabulary.place(table.title(at))) is not None
    }
    others = [at for at in columns if at not in places]
    if len(places) < 2 or min(places.values()) > 1 or _shared(table, others, list(places)):
        return []
    if len(set(places.values())) < len(places):
        raise InputError("has the choices of several questions; pick one with --columns")
    return sorted(places, key=places.__getitem__)


def _shared(table: Table, these: list[int], those: list[int]) -> bool:
    """Whether a name that is not a number stands in both sets of columns."""
    seen = np.zeros(len(table.words), np.bool_)
    seen[table.cells[:, these]] = True
    seen &= (table.kinds >= VAGUE) & np.isnan(table.words.values)
    return bool(seen.any() and seen[table.cells[:, those]].any())


def lone_columns(table: Table, columns: list[int]) -> list[int]:
    """Those that share no name with another."""
    cells = table.block(columns)
    lowest, highest = np.zeros((2, len(table.words)), np.int32)
    for at in range(len(columns)):
        highest[cells[:, at]] = at
        lowest[cells[:, -1 - at]] = len(columns) - 1 - at
    shared = (lowest != highest) & (table.kinds >= VAGUE)
    return [column for at, column in enumerate(columns) if not shared[cells[:, at]].any()]


def _without_labels(table: Table, columns: list[int], layout: ReadOptions) -> list[int]:
    texts, numbers = table.census()
    lone = lone_columns(table, columns)
    kept = []
    for at in columns:
        numeric = numbers[at] > texts[at]
        titled = table.role(at) in _LABEL_ROLES and (table.title(at) or at == columns[0])
        if titled and (at in lone or numeric):
            continue
        if numeric and any(texts):
            if counts_up(table, at):
                continue
            raise InputError(
                f"{table.named(at)} has numbers among names; name it with --weights, pick "
                "the others with --columns, or give a long table's columns with --long"
            )
        if at not in lone or layout.judges == "columns" or not _is_label(table, at, columns, lone):
            kept.append(at)
    return kept


def _is_label(table: Table, column: int, columns: list[int], lone: list[int]) -> bool:
    """For a column that shares no name with the others, as labels and unanimous places do."""
    mixed = len(lone) < len(columns)
    if not mixed and not repeat_share(table, table.block(columns[1:]).T):
        return False
    distinct = np.count_nonzero(np.bincount(table.cells[:, column])[1:])
    if column == columns[0] and distinct == table.height > 2:
        return True
    varied = distinct > 1 and (column == columns[0] or distinct * 2 > table.height)
    if varied or (mixed and table.titles):
        raise InputError(
            f"{table.named(column)} shares no name with the other columns; "
            "name those that hold the rankings with --columns, or a long table's with --long"
        )
    return False


def repeat_share(table: Table, cells: Int32s) -> float:
    """The share of the first rows' names that the same row had already."""
    ordered = np.sort(cells[:_SAMPLE], axis=1)
    named = table.kinds[ordered] >= VAGUE
    repeats = named[:, 1:] & (ordered[:, 1:] == ordered[:, :-1])
    return float(repeats.sum() / max(named.sum(), 1))


def _orientation(table: Table, columns: list[int], cells: Int32s, by_place: bool) -> str:
    """A judge names an item once, whereas the judges repeat each other."""
    in_rows, in_columns = repeat_share(table, cells), repeat_share(table, cells.T[:20])
    if by_place:
        # Titles such as 1, 2, 3 may also number lists.
        lists = in_columns * 2 < in_rows and table.height > len(columns)
        return "columns" if lists else "rows"
    if vocabulary.shared_role([table.title(at) for at in columns]) == "judge":
        return "columns"
    if len(columns) == 1:
        raise InputError(
            "has one name in each row; write rankings as a > b = c, or give --separator or --judges"
        )
    if in_rows == in_columns == 0 and table.titles and table.height > 1:
        raise InputError(
            "either the rows or the columns may be the judges; say which with --judges"
        )
    return "columns" if in_columns * 2 < in_rows else "rows"
