"""Tells ratings from ranks. Taking one for the other would turn the answer upside down."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from rankplat.errors import InputError
from rankplat.model.numbers import Floats
from rankplat.readers import scale
from rankplat.readers.table import Table, brief

_RATED = frozenset(
    {"rating", "ratings", "rated", "score", "scores", "scored", "scoring", "stars", "points"}
    | {"grades", "marks", "likert"}
)
_RANKED = frozenset(
    {"rank", "ranks", "ranked", "ranking", "rankings", "bucket", "buckets", "tier", "tiers"}
)
_LARGEST_BEST = (
    r"\b(?:[2-9]|10+|high(?:er|est)?|larg(?:er|est))\s*(?:=|:|is|means|being)\s*(?:the )?"
    r"(?:best|better|excellent|great|most|very good)"
    r"|\b[01]\s*(?:=|:|is|means|being)\s*(?:the )?(?:worst|least|(?:very )?(?:poor|bad))"
    r"|(?:^|please |you )rate\b|\b(?:5|five)[ -]star|\bout of (?:5|10)\b"
)
# Bucket numbers average about half way up their scale, and ratings well above that.
_HIGH_MEAN = 0.625
_SCALE_TOPS = range(4, 11)
_ENOUGH_CELLS = 30


def check_captions(table: Table, columns: Sequence[int]) -> None:
    """Refuses numbers in these columns if the words around them speak of ratings."""
    for caption in _captions(table, columns):
        words = _words(caption)
        if (words & _RATED and not words & _RANKED) or re.search(_LARGEST_BEST, caption.lower()):
            raise InputError(f"{brief(caption)} suggests ratings rather than ranks; {scale.ASK}")


def check_pattern(table: Table, columns: Sequence[int], by_judge: Floats) -> None:
    """Refuses rows that mostly tie items, and also skip numbers or crowd the top of a scale."""
    sample = by_judge[: scale.SAMPLE]
    tied = scale.tied(sample)
    if (tied & ~scale.gapless(sample)).sum() * 2 > len(sample):
        raise InputError(f"the numbers look more like ratings than ranks; {scale.ASK}")
    if tied.sum() * 2 <= len(sample) or scale.proper(sample).all():
        return
    given = sample[~np.isnan(sample)]
    high = given.max() in _SCALE_TOPS and given.mean() - 1 > _HIGH_MEAN * (given.max() - 1)
    ranked = any(_words(caption) & _RANKED for caption in _captions(table, columns))
    if high and given.size >= _ENOUGH_CELLS and not ranked:
        raise InputError(f"the numbers are mostly high and tied, as ratings are; {scale.ASK}")


def _captions(table: Table, columns: Sequence[int]) -> list[str]:
    """What is said of the whole table. One item's name, such as "test scores", is not."""
    found = list(table.captions)
    for row in table.header_rows:
        titles = [row[at] for at in columns[: scale.SAMPLE] if row[at]]
        if len(titles) == 1:
            found += titles
        elif titles:
            found += [_opening(titles), _opening([title[::-1] for title in titles])[::-1]]
        found += row[: min(columns) > 0]
    return found


def _opening(titles: list[str]) -> str:
    """The text with which all of them begin, such as a survey's question."""
    shared = takewhile(lambda letters: len(set(letters)) == 1, zip(*titles, strict=False))
    return "".join(letters[0] for letters in shared).strip(" _-[]")


def _words(text: str) -> set[str]:
    """Also those of "MovieRatings" and "wine_scores"."""
    return set(map(str.lower, re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)))
