"""The Delta-plot: how many indicators are 0 as delta grows, and where that curve bends."""

import math
from itertools import combinations
from typing import Any, ClassVar

import numpy as np

from rankplat.kernels import Int64s
from rankplat.model.numbers import Floats
from rankplat.toplists.lists import RankedLists

_CURVE_POINTS = 120


class DeltaPlot(dict[str, Any]):
    """Plain data: `deltas`, `pairs` (`reference`, `other`, `zeros`), `mean`, `zoom`, `knee`."""

    view_kind: ClassVar[str] = "delta_plot"


def zoom_limit(lists: RankedLists) -> int:
    """The last delta of the inset.

    Over all deltas even unrelated lists give a bent curve, since a large delta makes any two
    positions agree. Up to here chance adds a nearly straight line, which does not move the knee.
    """
    length = lists.typical_length
    return max(1, min(length // 2, round(2 * math.sqrt(length))))


def knee(lists: RankedLists) -> int:
    """The delta at which the inset's curve lies furthest below its chord."""
    _, zeros = _curves(lists, np.arange(zoom_limit(lists) + 1))
    return _furthest_below_chord(zeros.sum(axis=0))


def delta_plot(lists: RankedLists, delta: int) -> DeltaPlot:
    last = max(max(lists.lengths) - 1, 1)
    deltas = np.unique(np.linspace(0, last, _CURVE_POINTS).astype(np.int64))
    pairs, zeros = _curves(lists, deltas)
    near = np.arange(zoom_limit(lists) + 1)
    _, near_zeros = _curves(lists, near)
    return DeltaPlot(
        delta=delta,
        knee=_furthest_below_chord(near_zeros.sum(axis=0)),
        deltas=deltas.tolist(),
        pairs=[
            {"reference": lists.names[a], "other": lists.names[b], "zeros": curve}
            for (a, b), curve in zip(pairs, zeros.tolist(), strict=True)
        ],
        mean=_mean(zeros).tolist(),
        zoom={"deltas": near.tolist(), "mean": _mean(near_zeros).tolist()},
    )


def _curves(lists: RankedLists, deltas: Int64s) -> tuple[list[tuple[int, int]], Int64s]:
    """One curve for each pair, from its shorter list. The other order differs by a constant."""
    pairs = [
        (a, b) if lists.lengths[a] <= lists.lengths[b] else (b, a)
        for a, b in combinations(range(len(lists)), 2)
    ]
    references, others = np.transpose(pairs)
    return pairs, lists.numbered.zero_counts(deltas)[references, others].astype(np.int64)


def _mean(zeros: Int64s) -> Floats:
    return np.asarray(zeros.mean(axis=0).round(2))


def _furthest_below_chord(curve: Int64s) -> int:
    steps = np.arange(len(curve))
    return int(np.argmax((curve[0] - curve) * steps[-1] - (curve[0] - curve[-1]) * steps))
