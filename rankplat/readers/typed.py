"""Rankings typed as `a > b = c`."""

from collections.abc import Iterable

import numpy as np

from rankplat.errors import InputError
from rankplat.kernels.parsing import Cells, split_cells
from rankplat.model.ranking import Ranking
from rankplat.readers.source import tidy
from rankplat.readers.table import brief
from rankplat.readers.votes import Indices

FORM = "write a ranking as a > b = c, best first, with quotes around a name that has > = or <"


def parse_ranking(text: str, items: Iterable[object] | None = None) -> Ranking:
    """`a > b = c` as a Ranking. Those of `items` that the text leaves out are unplaced."""
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"expected a ranking, not {text!r}; {FORM}")
    split, fault = split_rankings(tidy(text).replace("\n", " ").encode(errors="replace") + b"\n")
    if fault is not None:
        raise InputError(f"cannot read {brief(text)}; {FORM}")
    known = None if items is None else list(map(str, items))
    spellings = {tidy(name).strip(): name for name in known or ()}
    buckets: dict[int, list[str]] = {}
    for level, name in zip(levels_of(split).tolist(), split.words.texts(split.cells), strict=True):
        buckets.setdefault(level, []).append(spellings.get(name, name))
    return Ranking.from_buckets(buckets.values(), known)


def split_rankings(text: bytes) -> tuple[Cells, int | None]:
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


def levels_of(split: Cells) -> Indices:
    return np.cumsum(np.append(True, split.ends[:-1] != ord("=")), dtype=np.int32)
