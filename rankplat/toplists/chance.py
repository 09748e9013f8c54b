"""Whether lists agree more than shuffled ones would.

The scan narrows its window until it finds something, so short lists give estimates by luck.
"""

import math

import numpy as np

from rankplat.kernels import Int32s
from rankplat.model.numbers import Floats
from rankplat.toplists.lists import RankedLists

_LEVEL = 0.05


def beats_chance(lists: RankedLists, estimates: Int32s, delta: int) -> list[bool]:
    """For each lists x lists matrix of k: whether some pair has too many ones in its top k."""
    needed = math.log(len(lists) * (len(lists) - 1) / _LEVEL)
    beaten = np.zeros(len(estimates), np.bool_)
    for reference in np.argsort(-estimates.max(axis=(0, 2))).tolist():
        ks = estimates[~beaten, reference]
        if ks.any():
            beaten[~beaten] = (_surprises(lists, reference, ks, delta) > needed).any(axis=1)
    return list(beaten.tolist())


def _surprises(lists: RankedLists, reference: int, ks: Int32s, delta: int) -> Floats:
    """Minus the log of Hoeffding's bound on the chance of so many ones. `ks` is any x lists."""
    surprises = np.zeros(ks.shape)
    for other in np.flatnonzero(ks.any(axis=0)).tolist():
        k, length = ks[:, other], lists.lengths[other]
        here = np.arange(1, k.max() + 1)
        there = lists.numbered.positions[other, lists.numbered[reference][: here.size]]
        ones = np.cumsum((there > 0) & (np.abs(there - here) <= delta))
        places = np.minimum(here + delta, length) - np.maximum(here - delta, 1) + 1
        by_luck = np.cumsum(places.clip(0)) / length
        for at, top in enumerate(k.tolist()):
            if top:
                surprises[at, other] = top * _divergence(
                    ones[top - 1] / top, by_luck[top - 1] / top
                )
    return surprises


def _divergence(seen: float, expected: float) -> float:
    if seen <= expected:
        return 0
    misses = (1 - seen) * math.log((1 - seen) / (1 - expected)) if seen < 1 else 0
    return seen * math.log(seen / expected) + misses
