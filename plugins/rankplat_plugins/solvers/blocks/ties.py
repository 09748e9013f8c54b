"""The bound from the ties that a limit on the buckets forces on each judge's list."""

import math
from collections.abc import Iterator

import numpy as np

import rankplat as rp
from rankplat.kernels import Int64s

_ROWS_IN_A_STEP = 64
_SAMPLED_ROWS = 48
_DENOMINATOR = 1024


def count_forced_ties(context: rp.Context) -> Iterator[None]:
    """Any price for a judge's tie is earned on each forced one, and refunded where ties cost less.

    The price is the one at which a sample of the pairs has enough cheaper ties.
    """
    problem, items = context.problem, len(context.problem)
    profile = problem.profile or rp.Profile([np.arange(items)], problem.items)
    if profile.items != problem.items:
        position = {name: index for index, name in enumerate(profile.items)}
        profile = profile.select(position[name] for name in problem.items)
    ballots, (weights, _) = profile.ballots, profile.integer_weights

    def penalties_and_judges(rows: slice) -> tuple[Int64s, Int64s]:
        lead, judges = problem.costs.lead, ballots.pair_matrix(weights, (1, 1, 1), rows)
        context.should_stop(10 * judges.size + ballots.entries.size * (2 + len(judges) // 4))
        return -np.minimum(lead[rows], lead.T[rows]).clip(max=0), judges

    sample = []
    for item in range(0, items, items // _SAMPLED_ROWS + 1):
        yield
        sample.append(penalties_and_judges(slice(item, item + 1)))
    penalties, judges = (np.hstack(part).ravel() for part in zip(*sample, strict=True))
    # Buckets of equal size tie the fewest pairs.
    size, larger = np.divmod(np.diff(ballots.starts), problem.max_buckets)
    fewest = problem.max_buckets * size * (size - 1) // 2 + larger * size
    forced = int(fewest.astype(object) @ weights.astype(object))
    ratios = penalties / np.maximum(judges, 1)
    order = np.argsort(ratios, kind="stable")
    enough = np.cumsum(judges[order], dtype=float).searchsorted(2 * forced * len(sample) / items)
    price = math.floor(_DENOMINATOR * ratios[order[min(int(enough), len(order) - 1)]])
    if not 0 < price * profile.integer_total * _ROWS_IN_A_STEP * items < 2**62:
        return
    refund = 0
    for first in range(0, items, _ROWS_IN_A_STEP):
        yield
        penalties, judges = penalties_and_judges(slice(first, first + _ROWS_IN_A_STEP))
        earned = price * judges
        excess = earned - _DENOMINATOR * np.minimum(penalties, earned // _DENOMINATOR + 1)
        refund += int(np.triu(excess, first + 1).clip(min=0).sum())
    context.report_bound(problem.costs.floor - (refund - price * forced) // _DENOMINATOR)
