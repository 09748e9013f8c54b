"""Tables with a rank or a score for each judge and item."""

import numpy as np

from rankplat.errors import InputError
from rankplat.model.numbers import Floats
from rankplat.readers import ratings, scale, vocabulary
from rankplat.readers.header import column_names, counts_up
from rankplat.readers.judges import JudgeColumns, row_groups, row_weights, with_titled_weights
from rankplat.readers.options import ReadOptions
from rankplat.readers.orientation import judges_axis
from rankplat.readers.summaries import without_summary_columns
from rankplat.readers.table import Table, brief, repeated
from rankplat.readers.votes import Votes, starts_of
from rankplat.text import counted

_LABEL_ROLES = ("id", "judge", "item", "note")


def read_matrix(
    table: Table, columns: list[int], extra: JudgeColumns, layout: ReadOptions
) -> Votes:
    labels, numeric = _labels_and_numbers(table, columns, layout)
    _check_lengths(table, numeric)
    if layout.columns is None:
        numeric = without_summary_columns(table, numeric)
        _check_not_long(table, numeric, layout)
    values = table.numbers(numeric, "a rank" if layout.cells != "scores" else "a score")
    if layout.columns is None:
        kept, extra = _without_bookkeeping(table, numeric, values, extra, layout)
        labels = sorted({*labels, *numeric} - {*kept, extra.weights})
        values = values if kept == numeric else values[:, np.searchsorted(numeric, kept)]
        numeric = kept
    label = _label_column(table, labels, numeric, extra)
    judges = layout.judges or judges_axis(table, label, numeric, values, layout.cells)
    in_columns = judges == "columns"
    if layout.header is None and not table.titles:
        _check_first_row(table, values)
    if layout.cells is None:
        _check_meaning(table, numeric, values, in_columns, layout)
    else:
        table.check_thousands(numeric)
    table.notes[:0] = [f"judges in {judges}", scale.MEANING[layout.cells or "ranks"]]
    table.skip([column for column in labels if column != label])
    values = -values if layout.cells == "scores" else values
    if in_columns:
        extra.require_rows()
        votes = _votes(_row_names(table, label), values.T, table)
        votes.names = column_names(table, numeric)
        return votes
    if label in labels:
        table.notes.append(f"labels in {table.named(label)}")
    votes = _votes(column_names(table, numeric), values, table)
    votes.weights, votes.groups = row_weights(table, extra.weights), row_groups(table, extra.groups)
    votes.names = None if label is None else table.cells[:, label]
    return votes


def read_written(table: Table) -> Votes:
    """The layouts of `rankplat.write`, in which any name can be an item's."""
    columns = [column for column in range(1, table.width) if table.title(column)]
    if not columns:
        raise InputError("the header names no items")
    _check_lengths(table, columns)
    values = table.numbers(columns, "a rank")
    table.notes.insert(0, scale.MEANING["ranks"])
    if table.titles == vocabulary.WRITTEN_RANKING:
        return _votes(_row_names(table, 0), values.T, table)
    votes = _votes(column_names(table, columns), values, table)
    votes.weights = row_weights(table, 0)
    return votes


def _votes(items: list[str], values: Floats, table: Table) -> Votes:
    ranked = ~np.isnan(values)
    entries = np.broadcast_to(np.arange(len(items), dtype=np.int32), values.shape)[ranked]
    starts = starts_of(np.count_nonzero(ranked, axis=1))
    return Votes(items, starts, entries, values[ranked], table.notes, words=table.words)


def _labels_and_numbers(
    table: Table, columns: list[int], layout: ReadOptions
) -> tuple[list[int], list[int]]:
    """A column with a few words among numbers counts as numbers, so that the words are refused."""
    texts, numbers = table.census()
    labels: list[int] = []
    numeric: list[int] = []
    for column in columns:
        if numbers[column] and not texts[column]:
            numeric.append(column)
            continue
        titled = table.role(column) in _LABEL_ROLES
        if not texts[column]:
            if not titled and (table.titles or table.cells[:, column].any()):
                numeric.append(column)
        elif column == 0:
            mostly = texts[0] > numbers[0] and (table.height > 1 or not table.titles)
            (labels if titled or mostly or layout.judges else numeric).append(column)
        else:
            at_edge = column == columns[-1] or not numeric
            wholly = not numbers[column] and texts[column] >= (2 if at_edge else 3)
            named = titled and bool(table.title(column))
            (labels if named or wholly else numeric).append(column)
    if not numeric:
        raise InputError("has no column of numbers; if the cells are names, use --cells items")
    return labels, numeric


def _check_lengths(table: Table, columns: list[int]) -> None:
    short = table.lengths <= max(columns, default=0)
    if not short.any():
        return
    if table.titles and not table.title(columns[-1]):
        row = int(short.argmin())
        raise InputError(f"{table.at(row, columns[-1])}: the row is longer than the header")
    row = int(short.argmax())
    raise InputError(
        f"{table.at(row, int(table.lengths[row]))}: the row ends after "
        f"{counted(int(table.lengths[row]), 'cell')}; leave a cell empty for each unranked item"
    )


def _without_bookkeeping(
    table: Table, numeric: list[int], values: Floats, extra: JudgeColumns, layout: ReadOptions
) -> tuple[list[int], JudgeColumns]:
    """Sets aside numbered judges and weights. "Nurse" or "weight" may also be an item."""

    def without(columns: set[int]) -> Floats:
        return values[: scale.SAMPLE, [at not in columns for at in numeric]]

    roles = {at: table.role(at) for at in numeric if table.title(at) or at == numeric[0]}
    titled = {at for at, role in roles.items() if role in (*_LABEL_ROLES, "weight")}
    aside = {at for at in titled if vocabulary.is_never_item(table.title(at))}
    fit = scale.fit(without(aside)) if titled - aside else scale.UNTIED
    if fit < scale.UNTIED:
        explained = len(titled) < len(numeric) and _are_rankings(without(titled))
        for at in sorted(titled - aside):
            if scale.fit(without(aside)) == scale.UNTIED:
                break
            numbering = roles[at] != "weight" and counts_up(table, at)
            if fit == scale.COUNTED and explained and not numbering:
                raise _not_an_item(table, at)
            if explained or numbering:
                aside.add(at)
            elif not scale.gapless(without(aside)).all():
                raise _not_an_item(table, at)
    kept = [at for at in numeric if at not in aside]
    if not kept:
        raise InputError("has no column of ranks")
    table.notes += [f"{table.named(at)} is an item" for at in sorted(titled - aside)]
    if len(kept) > 2 and layout.judges != "columns":
        _check_edges(table, kept, without(aside))
    return kept, with_titled_weights(table, extra, sorted(aside))


def _are_rankings(values: Floats) -> bool:
    return bool(scale.gapless(values).all() or scale.fit(values.T) == scale.UNTIED)


def _check_not_long(table: Table, numeric: list[int], layout: ReadOptions) -> None:
    """A rank beside two columns of numbers, which never repeat as a pair, is a long table's."""
    if len(numeric) != 3 or layout.judges or table.role(numeric[2]) not in ("rank", "score"):
        return
    pairs = table.cells[: scale.SAMPLE, numeric[:2]].tolist()
    repeating = all(len(set(column)) < len(pairs) for column in zip(*pairs, strict=True))
    if repeating and len(set(map(tuple, pairs))) == len(pairs):
        raise InputError(
            "may be a long table; name its columns with --long JUDGE,ITEM,RANK, "
            "or use --judges rows if the three columns are items"
        )


def _check_edges(table: Table, columns: list[int], values: Floats) -> None:
    """Refuses an outer column that numbers the rows, or alone keeps them from being orders."""
    for column, others in (columns[0], values[:, 1:]), (columns[-1], values[:, :-1]):
        strict = (np.sort(others, axis=1) == np.arange(1, len(columns))).all()
        numbering = counts_up(table, column) and not scale.proper(others.T).all()
        # In a few rows, either sign may be chance.
        few = table.height <= 3 and table.title(column).lower() not in ("n", "w", "wt")
        suspect = strict and numbering and table.height == 3 if few else strict or numbering
        if suspect and not scale.proper(values).all():
            raise _not_an_item(table, column)


def _not_an_item(table: Table, column: int) -> InputError:
    return InputError(
        f"{table.named(column)} may not be an item; name it with --weights if it holds weights, "
        "or name the items with --columns"
    )


def _label_column(
    table: Table, labels: list[int], numeric: list[int], extra: JudgeColumns
) -> int | None:
    """The column that names the rows. The first one serves even if --columns leaves it out."""
    if naming := [column for column in labels if table.role(column) != "note"]:
        return naming[0]
    textual = table.census(slice(200))[0][0] * 2 > min(table.height, 200)
    return (
        0 if 0 not in (*numeric, *labels, *extra) and (textual or table.role(0) == "item") else None
    )


def _check_first_row(table: Table, values: Floats) -> None:
    """Items named by rising numbers that the other rows do not use."""
    first, rest = values[0], values[1:]
    rising = len(rest) > 1 and first.size > 1 and (np.diff(first) > 0).all()
    if rising and not ((rest <= first[0]).any() and (rest >= first[-1]).any()):
        raise InputError(
            f"line {table.lines[0]} may be a header or a ranking; use --header "
            f"{table.lines[0]} or --header 0, with --cells"
        )


def _check_meaning(
    table: Table, numeric: list[int], values: Floats, in_columns: bool, layout: ReadOptions
) -> None:
    """Without --cells, the numbers must be ranks beyond doubt."""
    titles = [table.title(column) for column in numeric[:3]]
    unnamed = not table.titles or titles == ["V1", "V2", "V3"][: len(titles)]
    if not in_columns and (unnamed or _are_places(titles)):
        raise InputError(
            "the numbers may be each item's rank, its score, or the items in order of preference; "
            "say which with --cells ranks, --cells scores or --cells items"
        )
    if in_columns and table.role(numeric[0]) == "score":
        raise InputError(f"{table.named(numeric[0])} may hold scores; say so with --cells")
    chosen = layout.columns is not None
    items = table.height if in_columns else sum(map(bool, table.census()[1])) if chosen else 0
    advice = ", or else --columns, --weights, --missing, --judges columns or --long"
    scale.check_ranks(table, numeric, values, items or len(numeric), advice)
    ratings.check_captions(table, numeric)
    ratings.check_pattern(table, numeric, values.T if in_columns else values)


def _are_places(titles: list[str]) -> bool:
    if not any(mark in titles[0].lower() for mark in ("0", "1", "first")):
        # Spares most files the cost of the full test.
        return False
    return [vocabulary.place(title) for title in titles] in ([1, 2, 3], [1, 2], [0, 1, 2], [0, 1])


def _row_names(table: Table, label: int | None) -> list[str]:
    if label is None:
        return [str(number) for number in range(1, table.height + 1)]
    table.require(label, table.cells[:, label] != 0, "the item's name")
    names = table.texts(table.cells[:, label])
    if (twice := repeated(names)) is not None:
        row = names.index(twice, names.index(twice) + 1)
        raise InputError(
            f"{table.at(row, label)}: {brief(twice)} has a row already; if each row is one "
            "judge's rank for one item, use --long"
        )
    return names
