"""Rankings typed as `a > b = c`."""

import re
from collections.abc import Iterable

import numpy as np

from rankplat.errors import InputError
from rankplat.kernels.parsing import Cells, split_cells
from rankplat.model.ranking import Ranking
from rankplat.readers.header import counts_up
from rankplat.readers.judges import JudgeColumns, row_groups, row_weights, with_titled_weights
from rankplat.readers.options import ReadOptions
from rankplat.readers.source import tidy
from rankplat.readers.table import VAGUE, Table, brief
from rankplat.readers.votes import Indices, Votes, gathered, numbered

_FORM = "write a ranking as a > b = c, best first, with quotes around a name that has > = or <"


def parse_ranking(text: str, items: Iterable[object] | None = None) -> Ranking:
    """`a > b = c` as a Ranking. Those of `items` that the text leaves out are unplaced."""
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"expected a ranking, not {text!r}; {_FORM}")
    split, fault = _split(tidy(text).replace("\n", " ").encode(errors="replace") + b"\n")
    if fault is not None:
        raise InputError(f"cannot read {brief(text)}; {_FORM}")
    known = None if items is None else list(map(str, items))
    spellings = {tidy(name).strip(): name for name in known or ()}
    buckets: dict[int, list[str]] = {}
    for level, name in zip(_levels(split).tolist(), split.words.texts(split.cells), strict=True):
        buckets.setdefault(level, []).append(spellings.get(name, name))
    return Ranking.from_buckets(buckets.values(), known)


def _split(text: bytes) -> tuple[Cells, int | None]:
    """The names in the rankings, one on each line, or the index of one that is malformed."""
    try:
        split = split_cells(text, b">=<")
    except InputError:
        if unclosed := [at for at, line in enumerate(text.split(b"\n")) if line.count(b'"') % 2]:
            return split_cells(b"", b""), unclosed[0]
        raise
    faults = np.flatnonzero((split.cells == 0) | (split.ends == ord("<")))
    lines = np.append(split.lines, 0)
    # A line of bare signs is left out, and an open quote swallows the next line.
    lost = np.flatnonzero(lines != np.arange(1, lines.size + 1))[0]
    rows = [*(np.searchsorted(split.starts, faults[:1], "right") - 1), lost]
    return split, int(min(rows)) if min(rows) < text.count(b"\n") else None


def _levels(split: Cells) -> Indices:
    return np.cumsum(np.append(True, split.ends[:-1] != ord("=")), dtype=np.int32)


def typed_column(table: Table, columns: list[int]) -> int | None:
    """The column whose cells are whole rankings, if the others hold no rankings of their own."""
    sample = table.cells[:50]
    found = []
    for column in columns if len(columns) <= 50 else ():
        cells = sample[:, column]
        texts = table.words.texts(cells[np.isnan(table.words.values[cells]) & (cells != 0)])
        signs = sum(">" in text or "=" in text or "<" in text or text[-1] == ";" for text in texts)
        # "age > 60" may be a name, in a column of names or beside a rank.
        if signs and (
            len(columns) == 1 or (signs * 2 > len(texts) and table.role(column) != "item")
        ):
            found.append(column)
    numbers = sum(map(bool, table.census(slice(50))[1])) if found else 0
    return found[0] if len(found) == 1 and (numbers <= 2 or len(columns) == 1) else None


def read_typed(table: Table, column: int, extra: JudgeColumns, layout: ReadOptions) -> Votes:
    others = [at for at in range(table.width) if at != column and at not in extra]
    others = [at for at in others if table.cells[:, at].any()]
    if layout.columns is None:
        extra = _with_counts(table, others, with_titled_weights(table, extra, others))
    cells = table.cells[:, column]
    given = table.kinds[cells] >= VAGUE
    used = np.zeros(len(table.words), np.bool_)
    used[cells[given]] = True
    distinct = np.flatnonzero(used)
    if not distinct.size:
        raise InputError(f"{table.named(column)} holds no ranking")
    split, fault = _split(_with_usual_signs(table.words.as_lines(used)))
    if fault is not None:
        line = table.lines[(cells == distinct[fault]).argmax()]
        raise InputError(f"line {line}: cannot read {brief(table.words[distinct[fault]])}; {_FORM}")
    # One more row, which is empty, stands for the judges who gave no ranking.
    rows = np.where(given, (np.cumsum(used) - 1)[cells], distinct.size)
    starts, mentions = gathered(np.append(split.starts, split.starts[-1]), rows)
    items, entries = numbered(split.words, split.cells)
    if layout.cells is None:
        _check_unnumbered(split)
    table.notes.insert(0, "typed rankings, best first")
    table.skip([at for at in others if at not in extra])
    votes = Votes(items, starts, entries[mentions], _levels(split)[mentions], table.notes)
    votes.weights, votes.groups = row_weights(table, extra.weights), row_groups(table, extra.groups)
    votes.words = table.words
    return votes


def _with_usual_signs(text: bytes) -> bytes:
    """Reads arrows, and the `a;b;c;` that Microsoft Forms writes."""
    if b">" not in text and text.endswith(b";\n"):
        return text.replace(b";\n", b"\n").replace(b";", b">")
    return text.replace(b"->", b">")


def _check_unnumbered(split: Cells) -> None:
    """In `3 a > b`, the number would become part of the first name."""
    texts = split.words.texts(split.cells[: split.starts[:50][-1]])
    marked = [at for at, text in enumerate(texts) if text[0].isdigit() and " " in text]
    if len(marked) > 1 and marked == split.starts[:50][:-1].tolist():
        raise InputError(
            "each ranking begins with a number; write a count as 3: a > b, "
            "or use --cells items if the number is part of a name"
        )


def _with_counts(table: Table, others: list[int], extra: JudgeColumns) -> JudgeColumns:
    """The number in `3: a > b` is a count, unless it may just number the lines."""
    texts, numbers = table.census()
    untitled = [at for at in others if numbers[at] > texts[at] and not table.title(at)]
    if extra.weights is not None or not untitled or table.titles:
        return extra
    if len(untitled) > 1 or counts_up(table, untitled[0]):
        raise InputError(
            f"{table.named(untitled[0])} may count the judges or just number them; use --weights "
            f"{untitled[0] + 1}, or name the rankings' column alone with --columns"
        )
    return extra._replace(weights=untitled[0])


def count_titles(table: Table) -> int:
    """How many first lines neither rank anything nor name an item of the rankings below."""
    texts = [" ".join(table.texts(row)).strip() for row in table.cells[:200]]
    first = next((at for at, text in enumerate(texts) if {">", "=", "<"} & {*text}), 0)
    below = "\n".join(texts[first:])
    names = {name.strip(' "') for name in re.split("[>=<\n]", below)}
    return next((at for at in range(first) if texts[at] in names), first)
