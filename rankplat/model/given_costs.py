"""Pair costs as the user gave them, which a Problem keeps if its integers only come near them."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from rankplat.errors import InputError
from rankplat.kernels import Int32s
from rankplat.model.numbers import Floats, as_floats
from rankplat.model.profile import Profile


class MatrixCosts:
    def __init__(self, matrices: Floats) -> None:
        #: `ahead` and `tie`.
        self.matrices = matrices

    @cached_property
    def least(self) -> float:
        """No ranking costs less than this sum of the pairs' gains, which is 0 without any."""
        return float(np.triu(np.minimum(by_pair(np.minimum, self.matrices), 0)).sum())

    def cost(self, ranks: Int32s) -> float:
        ahead, tie = self.matrices
        tied = np.triu(ranks[:, None] == ranks)
        return math.fsum(np.concatenate((ahead[ranks[:, None] < ranks], tie[tied])))


class KemenyCosts:
    least = 0.0

    def __init__(self, profile: Profile) -> None:
        self._profile = profile

    @cached_property
    def matrices(self) -> Floats:
        return np.stack([self._profile.weighted_pairs(*each) for each in ((0, 1, 2), (1, 0, 1))])

    def cost(self, ranks: Int32s) -> float:
        profile = self._profile
        distances = profile.ballots.distances(ranks, profile.unranked == "last")
        return math.fsum(profile.weights * distances)


GivenCosts = MatrixCosts | KemenyCosts


def by_pair(choose: np.ufunc, matrices: Floats) -> Floats:
    """The least or greatest of each pair's three entries."""
    ahead, tie = matrices
    return np.asarray(choose(choose(ahead, ahead.T), tie))


def cost_matrices(ahead: ArrayLike, tie: ArrayLike | None) -> Floats:
    """Both matrices in one array, with the diagonals cleared. Without `tie`, ties cost inf."""
    first = as_floats(ahead, "the ahead costs")
    if first.ndim != 2 or first.shape[0] != first.shape[1] or len(first) < 2:
        raise InputError(f"the ahead costs must be square, of two items or more, not {first.shape}")
    second = np.full_like(first, np.inf) if tie is None else as_floats(tie, "the tie costs")
    if second.shape != first.shape:
        raise InputError(f"the tie costs must have shape {first.shape}, not {second.shape}")
    stacked = np.stack((first, second))
    stacked[:, np.arange(len(first)), np.arange(len(first))] = 0
    if not (stacked > -np.inf).all():
        raise InputError("pair costs must be finite, or inf for a relation that is forbidden")
    if not np.allclose(stacked[1], stacked[1].T, rtol=1e-12, atol=0):
        raise InputError("the tie costs must be symmetric")
    stacked[1] = np.maximum(stacked[1], stacked[1].T)
    return stacked


def priced(matrices: Floats) -> Floats:
    """A forbidden relation is never chosen, but at its pair's dearest cost the floor is tight."""
    forbidden = np.isinf(matrices)
    dearest = by_pair(np.fmax, np.where(forbidden, np.nan, matrices))
    return np.where(forbidden, np.nan_to_num(dearest), matrices)
