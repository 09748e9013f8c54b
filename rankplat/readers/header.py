"""Tells a table's title lines and header rows from its body."""

import re
from string import ascii_uppercase

import numpy as np

from rankplat.errors import Ambiguous, InputError
from rankplat.kernels import Int64s
from rankplat.readers import scale, vocabulary
from rankplat.readers.table import (
    MISSING,
    NUMBER,
    SURVEY_MARK,
    TEXT,
    Table,
    are_codes,
    are_names,
    repeated,
)
from rankplat.text import counted

#: The header is among this many first rows.
_TOP = 30
_OUTCOMES = {"winner", "result", "outcome", "better", "preferred", "chosen", "loser", "worse"}
_TELLING = {"best", "worst", "winner", "loser", "result", "outcome", "ranking"}
_TELLING |= {"home", "away", "left", "right", "white", "black", "opponent"}


def take_header(table: Table, line: int | None) -> None:
    """Moves the header rows out of the cells, and drops what is above them."""
    first, end = _find(table) if line is None else _stated(table, line)
    table.header_rows = [table.texts(row) for row in table.cells[first:end]]
    if first:
        table.captions += [" ".join(table.texts(row)).strip() for row in table.cells[:first][:_TOP]]
        table.notes.append(f"skipped {counted(first, 'line')} of title")
    if end - first != 1:
        table.notes.append(counted(end - first, "header row") if end > first else "no header")
    header, length = table.cells[end - 1], table.lengths[end - 1]
    table.keep_rows(slice(end, None))
    # Files that were joined end to end repeat their header.
    if end > first and (table.kinds[header] == TEXT).any():
        again = np.flatnonzero(table.cells[:, header.argmax()] == header.max())
        if (again := again[(table.cells[again] == header).all(axis=1)]).size:
            table.keep_rows(np.delete(np.arange(table.height), again))
            table.notes.append(f"skipped {counted(again.size, 'repeat')} of the header")
    if not table.height:
        raise InputError("has a header but no rankings")
    if end > first:
        _align(table, length)
        table.titles = max(table.header_rows, key=lambda row: len({*row} - {""}))


def _align(table: Table, header_length: int) -> None:
    kinds = table.kinds[table.cells[:2]]
    # A row of dashes under the header, with no label where the others have one, is no judge.
    if kinds[0].max() <= MISSING and not table.cells[0, 0] and kinds[-1, 0] == TEXT:
        table.keep_rows(slice(1, None))
    # R's write.table puts no title over its row names.
    if header_length == table.width - 1 and table.lengths.min() == table.width:
        named = (table.kinds[table.cells[:, 0]] == TEXT).any()
        if table.cells[:, -1].any() and (named or (table.counts_up(0) and table.height > 2)):
            table.header_rows = [["", *row[:-1]] for row in table.header_rows]


def _stated(table: Table, line: int) -> tuple[int, int]:
    row = int(np.searchsorted(table.lines, min(line, int(table.lines[-1]))))
    if line and table.lines[row] != line:
        raise InputError(f"no row begins on line {line}, which --header names")
    return (row, row + 1) if line else (0, 0)


def header_doubt(line: int, cause: str = "may be a header or a ranking") -> Ambiguous:
    readings = {"header": 0, "means": "there is no header"}, {"header": int(line)}
    return Ambiguous(f"line {line} {cause}", *readings)


def _find(table: Table) -> tuple[int, int]:
    """The header's first row, and the body's."""
    for row, corner in enumerate(table.texts(table.cells[:_TOP, 0])):
        if corner.startswith(SURVEY_MARK):
            return max(row - 2, 0), row + 1
    tail = slice(max(table.height // 2, table.height - scale.SAMPLE), None)
    texts, numbers = table.census(tail)
    numeric = [at for at in range(table.width) if numbers[at] >= max(texts[at], 1)]
    if not numeric:
        return _over_names(table)
    width = int(_reaches(table, tail).max())
    first, end = _over_numbers(table, numeric, width)
    if first < end or first == table.height:
        return first, end
    if (table.kinds[table.cells[first, numeric]] != NUMBER).all() and len(numeric) * 2 <= width:
        return _over_names(table)
    return first, first + _numbers_are_titles(table, first)


def _reaches(table: Table, rows: slice) -> Int64s:
    """How far each row goes before it has only blanks."""
    return np.asarray(table.width - (table.cells[rows, ::-1] != 0).argmax(axis=1))


def _over_numbers(table: Table, numeric: list[int], width: int) -> tuple[int, int]:
    """The header is the first wide run of rows that have words where the body has numbers."""
    top, chosen = table.cells[:_TOP], table.options.columns is not None
    kinds = table.kinds[top[:, numeric]]
    numbers = (kinds == NUMBER).sum(axis=1)
    alone = ((top != 0).sum(axis=1) == 1) & (table.kinds[top[:, 0]] == TEXT) & (width > 1)
    wordy = (((kinds == TEXT).sum(axis=1) > numbers) & ~alone).tolist()
    reaches = np.minimum(_reaches(table, slice(_TOP)), width).tolist()
    first = max(filter(wordy.__getitem__, range(len(top))), key=reaches.__getitem__, default=None)
    if first is None or any(reaches[r] >= reaches[first] and numbers[r] for r in range(first)):
        start = int(alone.argmin())
        return start, start + wordy[start]
    end = first + 1
    while end < len(top) - 1 and wordy[end] and not numbers[end]:
        names = table.texts(top[end - 1, numeric])
        too_wide = table.lengths[end - 1] > max(width, table.lengths[end])
        outdone = _known(table, end) > _known(table, end - 1) and not are_codes(names)
        if too_wide or (outdone and not chosen):
            first = end
        elif are_names(names) and not chosen and not are_codes(names):
            break
        end += 1
    # A survey's question stands over only the first of its answers.
    return first - (first > 0 and wordy[first - 1] and not are_names(table.texts(top[first]))), end


def _known(table: Table, row: int) -> bool:
    """Whether a row has a title such as "judge" or "gene"."""
    return any(map(vocabulary.role, filter(None, table.texts(table.cells[row, :8]))))


def _numbers_are_titles(table: Table, row: int) -> bool:
    """They are beside the title of a column of labels, or are years over rows of ranks."""
    corner, below = table.words[table.cells[row, 0]], table.cells[row + 1 : row + scale.SAMPLE]
    if not below.size:
        return False
    labelled = (table.kinds[below[:, 0]] == TEXT).all() or table.counts_up(0, row + 1)
    if vocabulary.role(corner) and (corner or labelled):
        return are_names(table.texts(table.cells[row, 1:])) and table.cells[row, 0] not in below
    numbered = table.kinds[table.cells[row]] == NUMBER
    names, ranks = table.words.values[table.cells[row, numbered]], table.words.values[below]
    if names.size < 2 or (names % 1).any() or scale.tied(names[None]).any():
        return False
    return bool(np.median(names) > 2 * names.size and scale.gapless(ranks[:, numbered]).all())


def _over_names(table: Table) -> tuple[int, int]:
    """Title lines and the header are the first rows, whose words do not come up again."""
    top = table.cells[:_TOP]
    if table.width == 1:
        known = [row for row in range(min(table.height - 1, 5)) if _known(table, row)]
        return (known[0], known[0] + 1) if known else (0, 0)
    if table.height == 1 and table.options.cells != "items":
        raise header_doubt(table.lines[0], "may be a header without rankings")
    filled = (top != 0).sum(axis=1).tolist()
    usual = max(2, sorted(filled)[len(filled) // 2])
    uses = np.bincount(table.cells.ravel(), minlength=len(table.words))
    for row in range(len(top) - 1):
        names, apart = table.texts(top[row]), _is_apart(table, row, uses)
        places = {vocabulary.place(name) for name in names[:_TOP] if not name.isdigit()}
        wide = filled[row] >= usual - (not names[0]) and repeated([*filter(None, names)]) is None
        outdone = _known(table, row + 1) > _known(table, row) and _is_apart(table, row + 1, uses)
        outdone = outdone and are_names(table.texts(top[row + 1, : filled[row + 1]]))
        if apart and ({1, 2} <= places or (wide and not outdone)):
            if not {1, 2} <= places:
                _check_header(table, row, uses)
            return row, row + 1
        if not apart:
            break
    # Without a header, a short first row may well be a ballot.
    start = next((each for each in range(row) if filled[each] > 1), row) if len(top) > 1 else 0
    return start, start


def _is_apart(table: Table, row: int, uses: Int64s) -> bool:
    """Whether its words are its own. Titles may be repeated, or be named as the winning side."""
    cells, below = table.cells[row], table.cells[row + 1 : row + _TOP]
    names, own = table.kinds[cells] >= TEXT, uses[cells] == np.bincount(cells)[cells]
    if own[names].all() or not below.size:
        return bool(names.any() and own[names].all())
    titles = table.texts(cells[:_TOP])
    outcome = _OUTCOMES & {*map(str.lower, titles)} and own.any()
    quoting = np.isin(below, cells[names]).mean(axis=0)
    verdicts = len(below) > 2 and quoting[own].sum() == quoting.max() == quoting.sum() >= 0.5
    indexed = not cells[0] and cells[1:].all() and table.counts_up(0, row + 1)
    sided = len(_TELLING & {*map(str.lower, titles)}) > 1
    verdicts = verdicts and (sided or vocabulary.role(table.words[cells[quoting.argmax()]]))
    if outcome or indexed or verdicts:
        return True
    placed = sum(vocabulary.place(title) is not None for title in titles if not title.isdigit()) > 1
    copies = (table.cells == cells).all(axis=1).sum() if placed else 0
    return bool((uses[cells[names]] == copies).all())


def _check_header(table: Table, row: int, uses: Int64s) -> None:
    """Unknown words may head lists, in whose columns no name repeats, or be a ballot themselves."""
    names, below = table.texts(table.cells[row, :_TOP]), table.cells[row + 1 : row + 1 + _TOP]
    lettered = ascii_uppercase.startswith("".join(names))
    outcome = _OUTCOMES & {*map(str.lower, names)}
    if lettered or outcome or vocabulary.series(names[-2:]) is not None or not names[0]:
        return
    lone, by_name = (uses[below] == 1).mean(axis=0), np.where(below, below, np.nan)
    ballots = scale.tied(by_name.T).any() and scale.tied(by_name).mean() < 0.5
    hints = 0
    for name, cells, share in zip(filter(None, names), below.T, lone, strict=False):
        stem = re.sub(r"[ _]?\d+$|[ _][abAB]$", "", name)
        known = (stem and vocabulary.role(stem)) or _TELLING & {*vocabulary.words_of(name)}
        # Dates, codes and scores have digits, which their title lacks.
        digits = [any(map(str.isdigit, text)) for text in (name, *table.texts(cells))]
        hints += 2 * (not digits[0] and all(digits[1:])) + bool(known) * (1 + (share == 1))
    if (ballots and hints < 2) or (not hints and lone[table.cells[row] != 0].prod() > 0.25):
        raise header_doubt(table.lines[row])
