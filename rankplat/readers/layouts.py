"""Opens a file as tables, and hands each to the reader for its layout."""

import os

from rankplat.errors import InputError
from rankplat.kernels.parsing import split_cells
from rankplat.readers import separators, source, vocabulary
from rankplat.readers.header import is_survey, take_header
from rankplat.readers.judges import stated_columns
from rankplat.readers.long import long_columns, read_long
from rankplat.readers.matrix import read_matrix, read_written
from rankplat.readers.options import ReadOptions
from rankplat.readers.orderings import read_orderings
from rankplat.readers.table import Table, listed
from rankplat.readers.typed import count_titles, read_typed, typed_column
from rankplat.readers.votes import Votes, check_names
from rankplat.text import counted


def open_file(name: str, data: bytes, layout: ReadOptions) -> dict[str, Table]:
    """For lists: the tables by their sheet's name."""
    file = os.path.basename(name)
    if source.is_workbook(data):
        from rankplat.readers.workbook import sheet_texts

        sheets = sheet_texts(data, layout.sheet).items()
        return {sheet: _table(text, ",", layout, [file, sheet]) for sheet, text in sheets}
    text = source.plain_text(data, layout.encoding)
    captions = [file, *separators.opening_comments(text)]
    text, stated = separators.without_wrapping(text)
    mark = layout.separator_mark or stated or separators.find_separator(text)
    if mark in (separators.WHOLE_LINES, ":", " "):
        text = separators.without_comments(text)
    table = _table(text, mark, layout, captions)
    if mark == " " and layout.separator is None and not _is_spaced(table, text):
        table = _table(text, mark := separators.WHOLE_LINES, layout, captions)
    if table.width > 1:
        table.notes.append(f"separated by {separators.NAMES.get(mark, repr(mark))}")
    return {"": table}


def _table(text: bytes, mark: str, layout: ReadOptions, captions: list[str]) -> Table:
    table = Table(split_cells(text, mark.encode()), layout.missing_words)
    table.captions += captions
    return table


def _is_spaced(table: Table, text: bytes) -> bool:
    """Whether spaces part a list's columns, rather than the words of names like "New York"."""
    body = table.cells[table.height // 2 :]
    if b'" ' in text[:1000] or table.width == 1:
        return True
    first, second = ({*body[:, column].tolist()} for column in (0, 1))
    even = table.lengths[table.height // 2 :].min() == table.lengths[-1] > 1
    numeric = table.census(slice(table.height // 2, None))[1][1] * 2 > len(body)
    shared = not {*table.cells[:, 0].tolist()}.isdisjoint(second)
    return bool(even and len(first) * 2 > len(body) and (numeric or shared))


def is_typed(table: Table, layout: ReadOptions) -> bool:
    if layout.long is not None or layout.cells in ("ranks", "scores"):
        return False
    if vocabulary.is_written(table.titles):
        return False
    extra = stated_columns(table, layout)
    columns = [column for column in chosen_columns(table, layout) if column not in extra]
    return not long_columns(table, columns, layout) and typed_column(table, columns) is not None


def prepare(table: Table, layout: ReadOptions) -> None:
    """Parts the header from the body."""
    typed = table.width <= 2 and typed_column(table, list(range(table.width))) is not None
    if not typed or layout.header is not None:
        take_header(table, layout)
    elif titles := count_titles(table):
        if table.cells[titles - 1].all() and table.width > 1:
            table.titles = table.texts(table.cells[titles - 1])
            table.header_rows = [table.titles]
        table.notes.append(f"skipped {counted(titles, 'line')} above the rankings")
        table.keep_rows(slice(titles, None))


def chosen_columns(table: Table, layout: ReadOptions) -> list[int]:
    if layout.columns is not None:
        return table.select(layout.columns)
    if is_survey(table) and layout.long is None:
        stems = dict.fromkeys(title.partition("_")[0] for title in table.titles if "_" in title)
        patterns = listed([f"'{stem}_*'" for stem in stems], 10) or "10-15"
        raise InputError(
            f"is a survey export; pick the question with --columns, such as {patterns}"
        )
    return list(range(table.width))


def table_votes(table: Table, layout: ReadOptions, *, checking: bool) -> Votes:
    """With `checking`, names in the cells that look like slips are refused."""
    stated = layout.columns, layout.by, layout.weights, layout.cells, layout.judges
    if vocabulary.is_written(table.titles) and not any(stated):
        return read_written(table)
    extra = stated_columns(table, layout)
    columns = [column for column in chosen_columns(table, layout) if column not in extra]
    if not columns:
        raise InputError("has no column left for the rankings")
    if layout.columns is not None and extra.weights is None:
        unused = [at for at in range(table.width) if table.role(at) == "weight"]
        table.notes += [f"not weighted by {table.named(at)} (see --weights)" for at in unused]
    if layout.cells != "items" and table.titles:
        table.number_ordinals(columns)
    numbers = layout.cells in ("ranks", "scores")
    if chosen := long_columns(table, columns, layout):
        votes = read_long(table, chosen, extra, layout)
    elif not numbers and (typed := typed_column(table, columns)) is not None:
        votes = read_typed(table, typed, extra, layout)
    elif numbers or (layout.cells is None and _holds_numbers(table, columns)):
        return read_matrix(table, columns, extra, layout)
    else:
        votes = read_orderings(table, columns, extra, layout)
    if checking and not numbers:
        check_names(votes.items)
    return votes


def _holds_numbers(table: Table, columns: list[int]) -> bool:
    """Whether the cells are ranks or scores, leaving aside the columns that titles explain."""
    texts, numbers = table.census(slice(1000))
    numeric = [at for at in columns if numbers[at] >= max(texts[at], 1)]
    wordy = [at for at in columns if texts[at] > numbers[at]]
    if len(wordy) < 2:
        return bool(numeric) or not wordy
    if sum(vocabulary.place(table.title(at)) is not None for at in wordy) > 1:
        return False
    return sum(table.role(at) not in ("id", "judge", "weight") for at in numeric) > 1
