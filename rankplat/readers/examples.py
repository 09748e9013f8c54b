"""Small data sets, simulated or from the top-k paper, so that a first command needs no file."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from random import Random

from rankplat.errors import InputError
from rankplat.text import csv_text, suggest

Rows = Sequence[Sequence[object]]

_CASES = [f"case {number:02}" for number in range(1, 26)]
# 1 is the most urgent of the four codes.
_TRUE_CODES = [3, 1, 4, 2, 3, 3, 2, 4, 1, 3, 2, 4, 3, 2, 1, 3, 4, 2, 3, 2, 4, 3, 1, 2, 4]
_MORE_URGENT_IN_SOUTH = (4, 7, 12, 17)
_DISHES = {"curry": 4.3, "pizza": 4.1, "salad": 3.0, "soup": 2.9, "stew": 2.0, "tacos": 3.9}


def example_text(name: str) -> str:
    """The example as the CSV file that a user would have."""
    published = {path.stem: path for path in Path(__file__).with_name("published").glob("*.csv")}
    if name in published:
        return published[name].read_text(encoding="utf-8")
    if name not in _EXAMPLES:
        raise InputError(f"no example is named {name!r}; {suggest(name, [*_EXAMPLES, *published])}")
    return csv_text(_EXAMPLES[name](Random(1)))


def _noise(random: Random, scale: float) -> float:
    """Logistic noise. Of all its methods, only `random()` is the same in every Python version."""
    unit = random.random()
    return scale * math.log(unit / (1 - unit))


def _on_scale(value: float, top: int) -> int:
    return min(max(round(value), 1), top)


def _triage(random: Random) -> Rows:
    rows: list[list[object]] = [["nurse", "hospital", *_CASES]]
    for nurse in range(1, 31):
        south = nurse > 15
        codes = [
            _on_scale(code - (south and case in _MORE_URGENT_IN_SOUTH) + _noise(random, 0.3), 4)
            for case, code in enumerate(_TRUE_CODES)
        ]
        rows.append([f"nurse {nurse:02}", "south" if south else "north", *codes])
    return rows


def _supervisor(_: Random) -> Rows:
    return [["nurse", *_CASES], ["supervisor", *_TRUE_CODES]]


def _ratings(random: Random) -> Rows:
    """A long table, since there a column's title can say that the largest is best."""
    rows: list[list[object]] = [["diner", "dish", "score"]]
    for diner in range(1, 21):
        stars = {dish: _on_scale(mean + _noise(random, 0.5), 5) for dish, mean in _DISHES.items()}
        rows += [[f"diner {diner:02}", *given] for given in stars.items() if random.random() < 0.85]
    return rows


def _genes(random: Random) -> Rows:
    effects = {f"G{gene + 1:03}": max(0.0, 40 - gene) * 0.45 for gene in range(300)}
    studies = [
        sorted(effects, key=lambda gene: _noise(random, 0.6) - effects[gene]) for _ in range(3)
    ]
    return [["study A", "study B", "study C"], *map(list, zip(*studies, strict=True))]


_EXAMPLES: dict[str, Callable[[Random], Rows]] = {
    "triage": _triage,
    "supervisor": _supervisor,
    "ratings": _ratings,
    "genes": _genes,
}
