"""Tells a table's titles and header rows from its body."""

from collections.abc import Sequence

import numpy as np

from rankplat.errors import InputError
from rankplat.kernels import Int64s
from rankplat.limits import MAX_LINES
from rankplat.readers import scale, vocabulary
from rankplat.readers.options import ReadOptions
from rankplat.readers.summaries import drop_summary_rows
from rankplat.readers.table import MISSING, NUMBER, TEXT, Table, brief, repeated
from rankplat.text import counted

#: The header is among this many first rows.
_TOP = 30
_SAMPLE = 200
_SURVEY_MARK = '{"ImportId"'
# How often a first row of data may share no word with the rest before we ask.
_DOUBT = 0.25
_ASK = "use --header with the header's line number, or --header 0 if there is none"


def take_header(table: Table, layout: ReadOptions) -> None:
    """Moves the header rows out of the cells, and drops what is above them."""
    first, end = (
        _stated(table, layout.header) if layout.header is not None else _find(table, layout)
    )
    table.header_rows = [table.texts(row) for row in table.cells[first:end]]
    if first:
        table.captions += [" ".join(table.texts(row)).strip() for row in table.cells[:first][:_TOP]]
        table.notes.append(f"skipped {counted(first, 'line')} of title")
    if end - first != 1:
        table.notes.append(counted(end - first, "header row") if end > first else "no header")
    header_length = int(table.lengths[end - 1]) if end > first else 0
    table.keep_rows(slice(end, None))
    if not table.height:
        raise InputError("has a header but no rankings")
    if table.header_rows:
        _drop_units(table)
        _align_row_names(table, header_length)
        table.titles = max(table.header_rows, key=lambda row: len({*row} - {""}))
    if table.height > 2 and layout.judges is None and not vocabulary.is_written(table.titles):
        drop_summary_rows(table)


def _drop_units(table: Table) -> None:
    """A row of dashes under the header, with no label where the others have one, is no judge."""
    kinds = table.kinds[table.cells[:2]]
    if kinds[0].max() <= MISSING and not table.cells[0, 0] and kinds[-1, 0] == TEXT:
        table.keep_rows(slice(1, None))


def _stated(table: Table, line: int) -> tuple[int, int]:
    if line == 0:
        return 0, 0
    rows = np.flatnonzero(table.lines == min(line, MAX_LINES + 1))
    if not rows.size:
        raise InputError(f"no row begins on line {line}, which --header names")
    return int(rows[0]), int(rows[0]) + 1


def _align_row_names(table: Table, header_length: int) -> None:
    """R's write.table puts no title over its row names."""
    if header_length == table.width - 1 and table.lengths.min() == table.width:
        names = table.cells[:, 0]
        textual = (table.kinds[names] == TEXT).any()
        if table.cells[:, -1].any() and (textual or (counts_up(table, 0) and table.height > 2)):
            table.header_rows = [["", *row[:-1]] for row in table.header_rows]


def counts_up(table: Table, column: int, first_row: int = 0) -> bool:
    """Whether the column numbers its rows from 0 or 1."""
    values = table.words.values[table.cells[first_row:, column]]
    return values.size > 1 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def is_survey(table: Table) -> bool:
    return any(row[0].startswith(_SURVEY_MARK) for row in table.header_rows)


def _find(table: Table, layout: ReadOptions) -> tuple[int, int]:
    """The header's first row, and the body's."""
    if vocabulary.is_written(table.texts(table.cells[0, :3])):
        return 0, 1
    for row, corner in enumerate(table.texts(table.cells[:_TOP, 0])):
        if corner.startswith(_SURVEY_MARK):
            return max(row - 2, 0), row + 1
    tail = slice(max(table.height // 2, table.height - _SAMPLE), None)
    texts, numbers = table.census(tail)
    numeric = [at for at in range(table.width) if numbers[at] >= max(texts[at], 1)]
    if not numeric:
        if table.height == 1 < table.width and layout.cells != "items":
            raise InputError(f"has one row, which may be a header without rankings; {_ASK}")
        return _over_names(table)
    width = int(_reaches(table, tail).max())
    found = _over_numbers(table, numeric, width, layout.columns is not None)
    first, end = found
    if first < end or first == table.height:
        return found
    if (table.kinds[table.cells[first, numeric]] != NUMBER).all() and len(numeric) * 2 <= width:
        return _over_names(table)
    return first, first + (_has_corner(table, first) or _numbers_the_items(table, first))


def _reaches(table: Table, rows: slice) -> Int64s:
    """How far each row goes before it has only blanks."""
    return np.asarray(table.width - (table.cells[rows, ::-1] != 0).argmax(axis=1))


def _over_numbers(table: Table, numeric: list[int], width: int, chosen: bool) -> tuple[int, int]:
    """The header is the first wide run of rows that have words where the body has numbers."""
    top = table.cells[:_TOP]
    kinds = table.kinds[top[:, numeric]]
    numbers = (kinds == NUMBER).sum(axis=1)
    wordy = ((kinds == TEXT).sum(axis=1) > numbers).tolist()
    reaches = np.minimum(_reaches(table, slice(_TOP)), width).tolist()
    alone = ((top != 0).sum(axis=1) == 1) & (top[:, 0] != 0) & (table.kinds[top[:, 0]] != NUMBER)
    titles = (alone & (width > 1)).tolist()
    candidates = [row for row in range(len(top)) if wordy[row] and not titles[row]]
    first = max(candidates, key=reaches.__getitem__, default=None)
    if first is None or any(reaches[r] >= reaches[first] and numbers[r] for r in range(first)):
        start = titles.index(False) if False in titles else 0
        return (start, start + 1) if start in candidates else (start, start)
    end = first + 1
    while end < len(top) - 1 and wordy[end] and not numbers[end]:
        names = table.texts(top[end - 1, numeric])
        too_wide = table.lengths[end - 1] > max(width, table.lengths[end])
        if too_wide or (not chosen and _says_more(table, end, end - 1)):
            first = end
        elif are_names(names) and not chosen and not _are_codes(names):
            break
        end += 1
    # A survey's question stands over only the first of its answers.
    above = first > 0 and wordy[first - 1] and not are_names(table.texts(top[first]))
    return first - (above and not titles[first - 1]), end


def _says_more(table: Table, row: int, above: int) -> bool:
    """Whether a row has titles such as "judge" or "gene", and the one above it has none."""
    known = [
        any(map(vocabulary.role, filter(None, table.texts(table.cells[each, :5]))))
        for each in (row, above)
    ]
    return known == [True, False] and not _are_codes(table.texts(table.cells[above]))


def _has_corner(table: Table, row: int) -> bool:
    """A row of numbers is a header if its first cell is the title of a column of labels."""
    corner = table.words[table.cells[row, 0]]
    if row + 1 == table.height or not vocabulary.role(corner):
        return False
    labels = table.kinds[table.cells[row + 1 :, 0]] == TEXT
    return bool(corner or labels.all() or counts_up(table, 0, row + 1))


def _numbers_the_items(table: Table, row: int) -> bool:
    """As years do: whole numbers, most of them too large for ranks, over rows of ranks."""
    values = table.words.values[table.cells[row : row + _SAMPLE]]
    values = values[:, ~np.isnan(values[0])]
    names, below = values[0], values[1:]
    if names.size < 2 or not below.size or (names % 1).any() or scale.tied(values[:1]).any():
        return False
    return bool(np.median(names) > 2 * names.size and scale.gapless(below).all())


def _over_names(table: Table) -> tuple[int, int]:
    """Titles and headers are the first rows, whose words do not come up again."""
    top = table.cells[:_TOP]
    filled = (top != 0).sum(axis=1).tolist()
    if not top[0, 0] and top[0, 1:].all() and counts_up(table, 0, 1):
        return 0, 1
    if table.width == 1:
        known = [row for row, name in enumerate(table.texts(top[:5, 0])) if vocabulary.role(name)]
        return (known[0], known[0] + 1) if known and known[0] + 1 < table.height else (0, 0)
    uses = np.bincount(table.cells.ravel(), minlength=len(table.words))
    usual = max(2, int(np.sort(filled)[len(filled) // 2]))
    first = 0
    while first < len(top) - 1:
        names = table.texts(top[first])
        if not _is_apart(table, first, uses):
            break
        places = [vocabulary.place(name) for name in names[:_TOP] if not name.isdigit()]
        if 1 in places and 2 in places:
            _check_single(table, first, uses)
            return first, first + 1
        wide = filled[first] >= usual - (not names[0])
        outdone = _says_more(table, first + 1, first) and _is_apart(table, first + 1, uses)
        if wide and repeated([*filter(None, names)]) is None and not outdone:
            _check_likely(table, first, uses)
            return first, first + 1
        first += 1
    # Without a header, a short first row may well be a ballot.
    start = next((row for row in range(first) if filled[row] > 1), first)
    return start, start


def _is_apart(table: Table, row: int, uses: Int64s) -> bool:
    cells = table.cells[row]
    words = cells[table.kinds[cells] >= TEXT]
    here = np.bincount(words, minlength=1)[words]
    return bool(words.size and (uses[words] == here).all())


def _check_likely(table: Table, row: int, uses: Int64s) -> None:
    """Asks where rows of data also tend to share no word with the others."""
    names = table.texts(table.cells[row])
    below = table.cells[row + 1 : row + 1 + _TOP]
    chance = float((uses[below] == 1).mean(axis=0)[table.cells[row] != 0].prod())
    known = any(map(vocabulary.role, filter(None, names))) or vocabulary.shared_role(names)
    if chance > _DOUBT and not known and not all(name.isdigit() for name in names[1:]):
        raise InputError(f"line {table.lines[row]} may be a header or a ranking; {_ASK}")
    # A row with one name throughout is where lists in columns agree.
    if repeated(table.texts(below[0][below[0] != 0])) is None:
        _check_single(table, row, uses)


def _check_single(table: Table, row: int, uses: Int64s) -> None:
    """Refuses a second row of titles, whose words would otherwise become items."""
    second, below = table.cells[row + 1], table.cells[row + 2 : row + 2 + _TOP]
    if len(below) > 2 and _is_apart(table, row + 1, uses):
        never_new = (uses[below] > 1).all(axis=0) & (table.kinds[second] == TEXT)
        if never_new.sum() > 1:
            raise InputError(
                f"line {table.lines[row + 1]} shares no name with the other rows; give the number "
                "of the header's last line with --header"
            )


def are_names(names: Sequence[str]) -> bool:
    return all(names) and repeated(names) is None


def _are_codes(names: Sequence[str]) -> bool:
    """As in Q4_1 and Q4_2, which a survey explains in its next row."""
    return sum("_" in name and name.rpartition("_")[2].isdigit() for name in names) * 2 > len(names)


def column_names(table: Table, columns: Sequence[int]) -> list[str]:
    """What the header calls these columns, without a question that all of them repeat."""
    if not table.header_rows:
        return [str(number) for number in range(1, len(columns) + 1)]
    rows = [[row[at] for at in columns] for row in table.header_rows]
    usable = [row for row in rows if are_names(row) and not row[0].startswith(_SURVEY_MARK)]
    if not usable:
        titles = [table.title(at) for at in columns]
        if "" in titles:
            raise InputError(f"{table.named(columns[titles.index('')])} has no name in the header")
        raise InputError(f"two columns are named {brief(repeated(titles) or '')}")
    explained = is_survey(table) or _are_codes(usable[0])
    return _without_question(usable[-1 if explained else 0], len(rows) > 1)


def _without_question(names: list[str], survey: bool) -> list[str]:
    """Qualtrics writes "Question - item", and Google Forms "Question [item]"."""
    for opening, closing in [(" [", "]"), (" - ", "")][: 1 + survey]:
        question = names[0].rpartition(opening)[0] + opening
        if len(names) > 1 and all(n.startswith(question) and n.endswith(closing) for n in names):
            return [name.removeprefix(question).removesuffix(closing) for name in names]
    return names
