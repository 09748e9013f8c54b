"""Several lists for `topk` in one table of names: one in each column, or one in each row."""

import numpy as np

import rankplat as rp
from rankplat.readers.list_tables import (
    UNORDERED,
    ListTable,
    list_table,
    repeat_share,
    sharing,
)
from rankplat.readers.lists import Lists, named_lists
from rankplat.readers.table import brief


def in_columns(file: rp.InputFile) -> Lists:
    view = list_table(file)
    table, kept = view.table, view.named
    if file.options.columns is None:
        lone = [at for at in kept if at not in view.shared]
        remarks = [at for at in lone if repeat_share(table, table.cells[None, :, at]) >= 0.5]
        kept = [
            at for at in kept if at not in remarks and (at not in lone or table.role(at) != "note")
        ]
        for at in [at for at in view.numeric if at not in kept]:
            steps = np.diff(view.values(at))
            if (steps > 0).any() and (steps < 0).any():
                reading = {"columns": [at + 1 for at in kept], "means": "the rows are in order"}
                raise rp.Ambiguous(f"the rows are not sorted by {table.named(at)}", reading)
        table.skip([at for at in view.columns if at not in kept])
    _check_first_row(view, kept)
    names = [table.title(at) or f"list {at + 1}" for at in kept]
    lists = named_lists(zip(names, view.objects(table.block(kept).T), strict=True))
    file.notes += ["a list in each column, best first", *table.notes]
    return lists


def in_rows(file: rp.InputFile) -> Lists:
    view = list_table(file)
    table, kept = view.table, view.columns
    if file.options.columns is None:
        _check_first_row(view, kept)
        kept = view.places or kept[_label_count(view) :]
    if not kept:
        raise rp.InputError("has labels but no objects")
    others = sorted({*range(table.width)} - {*kept}) if view.places else [*range(kept[0])]
    labels = [at for at in others if _is_distinct(view, at) and not view.is_marks(at)]
    numbered = [f"list {row + 1}" * (table.height > 1) for row in range(table.height)]
    label = labels[:1] if view.places else labels[-1:]
    names = table.texts(table.cells[:, label[0]]) if label else numbered
    for row, _ in np.argwhere(np.isin(table.block(others), table.words.spelled(UNORDERED))):
        raise rp.InputError(
            f"line {table.lines[row]}: the list {brief(names[row])} is marked as having no order, "
            "which topk needs; delete that line"
        )
    table.skip([at for at in others if at not in label])
    lists = named_lists(zip(names, view.objects(table.block(kept)), strict=True))
    file.notes += ["a list in each row, best first", *table.notes]
    return lists


def _check_first_row(view: ListTable, columns: list[int]) -> None:
    table, cells = view.table, view.table.block(columns)
    if view.options.header is None and not table.titles and table.height > 2:
        first = cells[0, cells[0] != 0]
        if np.unique(first).size == first.size and not np.isin(cells[1:], first).any():
            raise rp.Ambiguous(
                f"line {table.lines[0]} shares no name with the other rows",
                {"header": int(table.lines[0]), "means": "it is the header"},
                {"header": 0, "means": "it holds objects"},
            )


def _is_distinct(view: ListTable, column: int) -> bool:
    return np.unique(view.table.cells[:, column]).size == view.table.height > 1


def _label_count(view: ListTable) -> int:
    """How many columns stand before the objects. Those share no name with another column."""
    table, front = view.table, view.columns[:8]
    shared = sharing(table, view.columns)
    lone = front[: next((n for n, at in enumerate(front) if at in shared), len(front) - 1)]
    if marked := [count for count, at in enumerate(lone, 1) if view.is_marks(at)]:
        return marked[-1]
    varied = [count for count, at in enumerate(lone, 1) if np.ptp(table.cells[:, at])]
    if not varied or (varied == [1] and table.height > 2 and _is_distinct(view, lone[0])):
        return len(varied)
    readings = (
        {"columns": f"{at + 1}-", "means": f"{brief(table.words[table.cells[0, at]])} is best"}
        for at in front[varied[-1] :: -1]
    )
    raise rp.Ambiguous(f"{table.named(lone[varied[-1] - 1])} may hold labels or objects", *readings)


def _spec(direction: str) -> rp.ReaderSpec:
    return rp.ReaderSpec(
        f"lists-in-{direction}",
        lambda file: list_table(file).direction == direction,
        in_rows if direction == "rows" else in_columns,
        f"a list in each {direction[:-1]}",
        ("cells", "judges", "columns", "missing"),
        generic=True,
        gives="lists",
    )


@rp.hookimpl
def rankplat_readers() -> list[rp.ReaderSpec]:
    return [_spec("columns"), _spec("rows")]
