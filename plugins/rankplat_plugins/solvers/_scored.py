"""What the solvers that give each item a score have in common."""

import numpy as np
from numpy.typing import NDArray

import rankplat as rp
from rankplat.kernels.heuristics import cut_in_time

Scores = NDArray[np.float64]

_FLOAT_NOISE = 1e-10


def judges_of(problem: rp.Problem, solver: str) -> rp.Profile:
    """The judges' rankings of the problem's items."""
    profile = problem.profile
    if profile is None:
        raise rp.InputError(
            f"{solver} needs the judges' rankings, and this problem has only pair costs"
        )
    left_out = set(problem.not_compared)
    if not left_out:
        return profile
    return profile.select(i for i, name in enumerate(profile.items) if name not in left_out)


def ranking_by(scores: Scores, context: rp.Context) -> rp.kernels.Int32s:
    """Smallest first, equal scores tied; under a bucket count, its cheapest segments."""
    problem = context.problem
    order = np.argsort(scores, kind="stable")
    rising = scores[order]
    steps = np.diff(rising) > _FLOAT_NOISE * np.abs(rising[1:])
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.concatenate(([1], 1 + np.cumsum(steps)))
    if (problem.min_buckets, problem.max_buckets) == (1, len(problem)):
        return ranks
    # Sorted again, so that rounding noise does not decide the order of equal scores.
    order = np.argsort(ranks, kind="stable")
    return cut_in_time(context.search, order, problem.min_buckets, problem.max_buckets)
