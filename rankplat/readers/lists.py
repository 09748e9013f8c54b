"""Named lists of objects, best first, for top-k inference."""

import os
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from rankplat.errors import InputError
from rankplat.host.registry import registry
from rankplat.kernels import Int32s
from rankplat.limits import MAX_LIST_OBJECTS
from rankplat.model.numbers import Floats
from rankplat.readers import layouts, scale, source, vocabulary
from rankplat.readers.choice import read_file
from rankplat.readers.file import open_input
from rankplat.readers.header import column_names, counts_up
from rankplat.readers.long import long_columns
from rankplat.readers.options import ReadOptions
from rankplat.readers.orderings import lone_columns, note_gaps, repeat_share
from rankplat.readers.table import VAGUE, Table, brief, listed
from rankplat.readers.votes import Indices, Votes, starts_of
from rankplat.text import counted

Named = list[tuple[str, list[str]]]
#: How well a column of numbers must follow the rows for their order to be believed.
_ROUGHLY_SORTED = 0.5


class Lists(dict[str, list[str]]):
    """Object names, best first, by the name of their list. Repeats are left in."""

    #: One line on how the files were read.
    reading = ""


def lists_in(names: list[str], layout: ReadOptions) -> Lists:
    found: Named = []
    notes: list[str] = []
    bare: list[tuple[str, int]] = []
    for place, name, content, alone in _contents(names, layout):
        with source.blaming(place):
            if isinstance(content, Votes):
                found += _of_votes(content, "" if alone else f"{name} ")
            elif content.height == 1 < content.width and not alone and layout.header is None:
                found.append((name, _objects(content, content.cells.T)[0]))
            else:
                layouts.prepare(content, layout)
                if content.width == 1 and not content.titles and layout.header is None:
                    bare.append((place, len(found)))
                found += _of_table(content, name, alone, layout)
        notes += content.notes
    for place, index in bare:
        with source.blaming(place):
            _check_first_name(found, index)
    return _finished(found, notes, listed([source.shown(name) for name in names]))


def _contents(
    names: list[str], layout: ReadOptions
) -> Iterator[tuple[str, str, Votes | Table, bool]]:
    """Each table's place for messages, its name, and whether it is the only one."""
    stems = [os.path.splitext(os.path.basename(name).removesuffix(".gz"))[0] for name in names]
    for name, stem in zip(names, stems if len({*stems}) == len(stems) else names, strict=True):
        place = source.shown(name)
        with source.blaming(place):
            file = open_input(name, layout)
            marked = not file.sheets and registry.reader("preflib").recognise(file)
            opened = (
                read_file(file, ("lists", "rankings"))
                if marked
                else layouts.open_file(name, file.data, layout)
            )
        if isinstance(opened, Votes):
            yield place, stem, opened, len(names) == 1
            continue
        for sheet, table in opened.items():
            where = f"{place}, sheet {sheet!r}" if sheet else place
            title = stem if len(opened) == 1 else sheet if len(names) == 1 else f"{stem} {sheet}"
            yield where, title, table, len(names) == len(opened) == 1


def _finished(found: Named, notes: list[str], place: str) -> Lists:
    lists = Lists()
    for name, objects in found:
        if len(objects) > MAX_LIST_OBJECTS:
            raise InputError(f"{place}: a list may have at most {MAX_LIST_OBJECTS:,} objects")
        unique, copy = name, 1
        while unique in lists:
            unique = f"{name} ({(copy := copy + 1)})"
        lists[unique] = objects
    if not any(lists.values()):
        raise InputError(f"{place}: holds no list")
    shortest, longest = min(map(len, lists.values())), max(map(len, lists.values()))
    size = f"{shortest:,} to " * (shortest < longest) + counted(longest, "object")
    summary = f"{counted(len(lists), 'list')} ({listed([*lists])}) of {size}"
    lists.reading = f"{place}: {'; '.join([summary, *dict.fromkeys(notes)])}"
    return lists


def _check_first_name(found: Named, index: int) -> None:
    """A first line that no other list has, above names that they do have, may be a title."""
    objects = found[index][1]
    others = set().union(*(names for at, (_, names) in enumerate(found) if at != index))
    below = objects[1:50]
    if below and objects[0] not in others and sum(n in others for n in below) > 0.9 * len(below):
        raise InputError(
            f"its first name, {brief(objects[0])}, is in no other list; use --header 1 if the "
            "lists have a title, or --header 0 if not"
        )


def _of_votes(votes: Votes, prefix: str) -> Named:
    judges = votes.starts.size - 1
    if votes.names is None:
        names = [f"list {number}" for number in range(1, judges + 1)]
    elif isinstance(votes.names, list):
        names = votes.names
    else:
        assert votes.words is not None
        names = votes.words.texts(votes.names)
    owners = np.repeat(np.arange(judges), np.diff(votes.starts))
    order = np.lexsort((votes.values, owners))
    if ((np.diff(votes.values[order]) == 0) & (np.diff(owners) == 0)).any():
        votes.notes.append("tied objects are in the order of the file")
    if votes.weights is not None and (votes.weights != 1).any():
        votes.notes.append("each list counts once, whatever its weight")
    objects = np.array(votes.items, object)[votes.entries[order]]
    parts = np.split(objects, votes.starts[1:-1])
    return [(prefix + name, part.tolist()) for name, part in zip(names, parts, strict=True)]


def _of_table(table: Table, name: str, alone: bool, layout: ReadOptions) -> Named:
    texts, numbers = table.census()
    columns = [at for at in layouts.chosen_columns(table, layout) if texts[at] or numbers[at]]
    if not columns:
        raise InputError("holds no list")
    named = [at for at in columns if texts[at] > numbers[at]] or _numbered_objects(table, columns)
    numeric = [at for at in columns if at not in named and numbers[at] >= texts[at]]
    prefix = "" if alone else f"{name} "
    if layout.columns is None and 1 < len(named) <= table.height:
        named = _list_columns(table, named, alone)
    is_long = bool(long_columns(table, columns, layout))
    if is_long or _holds_rankings(table, named, numeric, alone, layout):
        return _of_votes(layouts.table_votes(table, layout, checking=False), prefix)
    if len(named) == 1:
        rows = _best_first(table, name, numeric, layout)
        return [(name, _objects(table, table.cells[rows, named[0], None])[0])]
    table.notes.insert(0, "a list in each column, best first")
    table.skip([at for at in columns if at not in named])
    titles = column_names(table, named) if table.titles else [f"list {at + 1}" for at in named]
    return list(
        zip([prefix + title for title in titles], _objects(table, table.block(named)), strict=True)
    )


def _numbered_objects(table: Table, columns: list[int]) -> list[int]:
    """Among columns of numbers, those that can be identifiers."""
    values = table.words.values[table.block(columns)]
    whole = [at for index, at in enumerate(columns) if not (values[:, index] % 1 > 0).any()]
    if len(columns) > 1:
        whole = [at for at in whole if table.role(at) not in ("rank", "score", "weight")]
        whole = [
            at for at in whole if table.title(at) or not table.titles or not counts_up(table, at)
        ]
    return whole


def _holds_rankings(
    table: Table, named: list[int], numeric: list[int], alone: bool, layout: ReadOptions
) -> bool:
    """Whether the table has a layout of `read`, rather than lists that run down its columns."""
    if layout.judges == "rows" or not named:
        return True
    if len(named) == 1:
        typed = sum(">" in text for text in table.texts(table.cells[:50, named[0]]))
        return typed * 2 > min(table.height, 50) or (alone and len(numeric) > 1)
    cells = table.block(named)
    if not any(table.census(slice(200))[0][at] for at in named) and layout.cells != "items":
        # Ranks of unnamed objects, and numbered objects in order, look alike.
        values = table.words.values[cells]
        ranks = scale.gapless(values).all() or scale.proper(values.T).all()
        if layout.cells or ranks:
            return True
    across = layout.judges is None and repeat_share(table, cells[:, 1:].T) > 0
    return across and repeat_share(table, cells) * 2 < repeat_share(table, cells.T) and alone


def _list_columns(table: Table, named: list[int], alone: bool) -> list[int]:
    """Leaves out columns that describe the objects."""
    lone = lone_columns(table, named)
    if len(lone) == len(named) and not alone:
        return [min(named, key=lambda at: table.role(at) != "item")]
    describing = [
        at
        for at in lone
        if table.role(at) == "note" or repeat_share(table, table.cells[None, :, at]) >= 0.5
    ]
    return [at for at in named if at not in describing] or named


def _best_first(table: Table, name: str, numeric: list[int], layout: ReadOptions) -> Indices:
    """The rows in the list's order: as they stand, unless a column of numbers says otherwise."""
    rows = np.arange(table.height)
    ranks = [at for at in numeric if table.role(at) == "rank"]
    if layout.cells in scale.MEANING or len(ranks) == 1:
        keys = numeric if layout.cells == "scores" or len(ranks) != 1 else ranks
        if len(keys) != 1:
            columns = listed([table.named(at) for at in numeric], 6) or "no column"
            raise InputError(
                f"has numbers in {columns}; give the objects' column and the one to sort by, "
                "as in --columns 1,4"
            )
        values = table.numbers(keys, "a number")[:, 0] * (-1 if layout.cells == "scores" else 1)
        table.notes.append(f"{name} sorted by {table.named(keys[0])}")
        return np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]
    table.notes.insert(0, "rows in order, best first")
    if layout.cells != "items" and numeric:
        _check_sorted(table, name, numeric)
    return rows


def _check_sorted(table: Table, name: str, numeric: list[int]) -> None:
    """Refuses rows in an order that no column of numbers explains, or with the worst first."""
    trends = {at: _trend(table.words.values[table.cells[:, at]]) for at in numeric}
    numbering = [at for at in numeric if table.role(at) == "id" and counts_up(table, at)]
    varied = [at for at in numeric if trends[at] is not None and at not in numbering]
    if not varied:
        return
    best = max(varied, key=lambda at: abs(trends[at] or 0))
    trend = trends[best] or 0
    p_values = [at for at in varied if vocabulary.is_p_value(table.title(at))]
    key = (p_values or [best])[0]
    advice = f"{_how_to_sort(table, numeric, key)}, or keep their order with --cells items"
    if abs(trend) < _ROUGHLY_SORTED:
        raise InputError(f"the rows are not sorted by any column of numbers; {advice}")
    if best in p_values and trend < 0:
        raise InputError(f"the largest p-values come first; {advice}")
    if abs(trend) < 1:
        table.notes.append(f"the numbers in {name} are not all in order (--cells sorts by them)")


def _how_to_sort(table: Table, numeric: list[int], key: int) -> str:
    objects = next(at for at in range(table.width) if at not in numeric)
    columns = f"--columns {objects + 1},{key + 1} " * (len(numeric) > 1)
    scores = "" if vocabulary.is_p_value(table.title(key)) else " (smallest first) or scores"
    return f"sort by {table.named(key)} with {columns}--cells ranks{scores}"


def _trend(values: Floats) -> float | None:
    """Spearman's correlation with the row number: 1 or -1 only if sorted, and None if flat."""
    values = values[~np.isnan(values)]
    rises, falls = (values[1:] > values[:-1]).any(), (values[1:] < values[:-1]).any()
    if not (rises and falls):
        return 1 if rises else -1 if falls else None
    # Ties share their rank. In the file's order, a column that is mostly 1 would look sorted.
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks = (np.cumsum(counts) - counts / 2)[level]
    return float(np.corrcoef(ranks, np.arange(ranks.size))[0, 1].clip(-0.99, 0.99))


def _objects(table: Table, cells: Int32s) -> list[list[str]]:
    """The names down each column."""
    present = (table.kinds >= VAGUE)[cells.T]
    note_gaps(table, cells.T[~present])
    mentions = cells.T[present]
    used = np.zeros(len(table.words), np.bool_)
    used[mentions] = True
    datelike = table.words.starting_with(b"0123456789")
    if any(map(vocabulary.is_date, table.texts(datelike[used[datelike]]))):
        table.notes.append("some names are dates, as spreadsheets make of genes such as SEPT1")
    names = table.texts(mentions)
    return [names[start:end] for start, end in pairwise(starts_of(present.sum(axis=1)))]
