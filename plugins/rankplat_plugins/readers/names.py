"""Each judge lists item names, best first, along a row or down a column."""

import re

import numpy as np

import rankplat as rp
from rankplat.kernels import Int32s
from rankplat.readers import scale, vocabulary
from rankplat.readers.table import VAGUE, Table
from rankplat.readers.votes import check_names, gathered, numbered, starts_of

_BALLOT_WORDS = {"choice", "pref", "preference", "pick", "vote", "voter", "votes", "ballot"}


def recognise(file: rp.InputFile) -> list[int]:
    """The columns of names, best first, if every other one is accounted for."""
    table, options = file.table, file.options
    if options.cells in scale.MEANING:
        return []
    filled = [at for at in table.columns if table.cells[:, at].any()]
    numbered_items = options.cells == "items" and not table.wordy
    named = [at for at in filled if numbered_items or at not in table.numeric]
    if options.judges != "columns" and (places := _by_place(table, filled, named)):
        return places
    if options.columns is not None or options.layout is not None:
        return filled if named else []
    if numbered_items:
        return [at for at in filled if not table.titles or table.role(at) in ("", "rank")]
    if len(named) == 1 == table.width and not options.judges:
        raise rp.InputError("has one name in each row; write rankings as a > b = c")
    if len(named) < (1 if options.judges else 2):
        return []
    kept = _one_pool(table, named) if options.judges != "columns" else named
    for at in table.numeric:
        if not (table.counts_up(at) or (table.titles and table.role(at))):
            rest = {"columns": table.spelling(kept), "means": "leave it out"}
            weights = {"weights": table.spelling([at]), "means": "it counts the judges"}
            raise rp.Ambiguous(f"{table.named(at)} has numbers among names", weights, rest)
    return kept


def _by_place(table: Table, filled: list[int], named: list[int]) -> list[int]:
    """The columns with titles like "Choice 1" and "Choice 2", in that order."""
    found = {at: vocabulary.place(table.title(at)) for at in filled}
    places = {at: place for at, place in found.items() if place is not None}
    if len(places) < 2 or min(places.values()) > 1 or places.keys().isdisjoint(named):
        return []
    pools = table.sharing(named) if len(named) > len(places) else []
    mixed = any(0 < len(places.keys() & pool) < len(pool) for pool in pools)
    if mixed or (pools and table.options.columns is not None):
        return []
    if len({*places.values()}) < len(places):
        if table.distinct(table.cells[: scale.SAMPLE, [*places]]).size < 2:
            raise rp.InputError(vocabulary.MARKS)
        questions = dict.fromkeys(vocabulary.without_place(table.title(at)) for at in places)
        raise rp.Ambiguous(
            "has the choices of several questions", *({"columns": each} for each in questions)
        )
    return sorted(places, key=places.__getitem__)


def _one_pool(table: Table, named: list[int]) -> list[int]:
    """The places draw on one pool of names. A column that shares none may hold labels."""
    pools = table.sharing(named)
    lone = [pool[0] for pool in pools if len(pool) == 1]
    labels = [at for at in lone if table.role(at) in ("id", "judge", "note")]
    distinct = {at: table.distinct(table.cells[: scale.SAMPLE, at]).size for at in lone}
    first, height = named[0], min(table.height, scale.SAMPLE)
    mixed = len(lone) < len(pools) or min(distinct.values()) < height
    if mixed and distinct.get(first) == height > 2:
        labels.append(first)
    kept = [at for at in named if at not in labels]
    pools = [pool for pool in pools if pool[0] in kept]
    # Without a header, places on which all the judges agree share no name either.
    odd = [pool[0] for pool in pools if distinct.get(pool[0], 0) > 1 or table.titles]
    if len(pools) > 1 and odd and mixed:
        column = min(odd, key=lambda at: (at not in lone, -at if table.titles else at))
        labelled = column == first and len(kept) > 2
        readings = [{"columns": table.spelling(kept[1:]), "means": "it holds labels"}] * labelled
        if labelled or not table.titles:
            readings.append({"columns": table.spelling(kept), "means": "it is a place"})
        cause = f"{table.named(column)} shares no name with the other columns"
        raise rp.Ambiguous(cause, *readings)
    return kept


def _repeat_share(table: Table, cells: Int32s) -> float:
    """The share of the first rows' names that the same row had already."""
    ordered = np.sort(cells[: scale.SAMPLE], axis=1)
    named = table.kinds[ordered] >= VAGUE
    return float((named[:, 1:] & (ordered[:, 1:] == ordered[:, :-1])).sum() / max(named.sum(), 1))


def _axis(table: Table, cells: Int32s, titles: list[str], by_place: bool) -> str:
    """A judge names an item once, whereas the judges repeat each other."""
    in_rows, in_columns = _repeat_share(table, cells), _repeat_share(table, cells.T[:20, :2000])
    # Titles such as 1, 2, 3 may also number lists.
    if in_columns * 2 < in_rows and not (
        by_place and (table.height <= len(titles) or not titles[0].isdigit())
    ):
        return "columns"
    if in_rows == in_columns == 0 and not by_place and vocabulary.series_role(titles) == "judge":
        return "columns"
    if in_rows == in_columns == 0 and not by_place and table.titles and table.height > 1:
        readings = ({"judges": axis} for axis in ("rows", "columns"))
        raise rp.Ambiguous("either the rows or the columns may be the judges", *readings)
    return "rows"


def read(file: rp.InputFile) -> rp.Votes:
    table, options = file.table, file.options
    if not (kept := file.finding or recognise(file)):
        raise rp.InputError("has no column of item names")
    cells, titles = table.block(kept), [table.title(at) for at in kept]
    by_place = vocabulary.place(titles[0]) in (0, 1)
    axis = options.judges or _axis(table, cells, titles, by_place)
    others = [at for at in table.columns if at not in kept and table.cells[:, at].any()]
    if axis == "columns" and (table.weight_column, table.group_column) != (None, None):
        raise rp.InputError("a column of weights or groups needs one judge in each row")
    cells = cells if axis == "rows" else cells.T
    if axis == "rows" and not by_place and options.layout is None:
        _check_best_first(table, cells, titles)
    named = (table.kinds >= VAGUE)[cells]
    table.note_gaps(cells[~named])
    items, entries = numbered(table.words, cells[named])
    positions = np.broadcast_to(np.arange(cells.shape[1], dtype=np.int32), cells.shape)[named]
    votes = rp.Votes(items, starts_of(np.count_nonzero(named, axis=1)), entries, positions, [])
    if options.cells is None:
        _untie(votes)
        check_names(votes.items, "items")
    said = {word for title in table.titles[:20] for word in vocabulary.words_of(title)}
    ballots = said & _BALLOT_WORDS or table.words.spelled(["undervote"])
    votes.unranked = "below" if ballots and axis == "rows" else None
    votes.notes += [f"judges in {axis}", "cells are item names, best first"]
    if axis == "columns":
        table.skip(others)
        votes.names, others = titles if table.titles else None, []
    elif others and others[0] < kept[0] and table.role(others[0]) != "weight":
        votes.names = table.cells[:, others[0]]
    return votes.describe_judges(table, others)


def _check_best_first(table: Table, cells: Int32s, titles: list[str]) -> None:
    if table.options.cells is None and _repeat_share(table, cells) > (
        0.15 if table.titles else 0.25
    ):
        raise rp.InputError("the rows repeat their words, as ratings do; write those as numbers")
    ahead, behind = (vocabulary.words_of(" ".join(part)) for part in (titles[:-1], titles[1:]))
    if {"worst", "least", "last", "loser"}.intersection(ahead) or "best" in behind:
        raise rp.InputError("the titles run from worst to best; put the columns best first")


def _untie(votes: rp.Votes) -> None:
    """A cell such as `ash|birch`, whose parts are items elsewhere, ties them in that place."""
    single = {
        name: at for at, name in enumerate(name for name in votes.items if not {"|", "="} & {*name})
    }
    if len(single) == len(votes.items):
        return
    parts = [[part.strip() for part in re.split("[|=]", name)] for name in votes.items]
    if all(part in single for each in parts for part in each):
        starts, mentions = gathered(starts_of(np.array([*map(len, parts)])), votes.entries)
        votes.entries = np.array([single[part] for each in parts for part in each], np.int32)[
            mentions
        ]
        votes.items, votes.starts = [*single], starts[votes.starts]
        votes.values = np.repeat(votes.values, np.diff(starts))
        votes.notes.append("names that share a cell are tied")


@rp.hookimpl
def rankplat_readers() -> list[rp.ReaderSpec]:
    takes = "cells", "judges", "columns", "weights", "by", "each", "missing"
    others = "typed", "pairs", "long", "square", "matrix"
    summary = "item names by position, best first"
    return [rp.ReaderSpec("names", recognise, read, summary, takes, generic=True, yields_to=others)]
