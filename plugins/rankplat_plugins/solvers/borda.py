"""Borda's method: order the items by an average of their ranks."""

from typing import NamedTuple

import numpy as np

import rankplat as rp
from rankplat.kernels import Int64s
from rankplat_plugins.solvers._scored import Scores, judges_of, ranking_by

SCORE = rp.Option(
    "score",
    "mean",
    "how each item's ranks are averaged",
    choices=("mean", "median", "geometric_mean", "root_mean_square"),
)


class _Votes(NamedTuple):
    """Judges of this total weight gave this item this rank."""

    items: Int64s
    ranks: Scores
    weights: Int64s


def scores(profile: rp.Profile, score: str = "mean") -> Scores:
    """Each item's average rank, or NaN for an item that no judge ranked."""
    votes, count = _votes(profile), len(profile.items)
    if SCORE.parse(score) == "median":
        return _medians(votes, count)

    def mean(values: Scores) -> Scores:
        totals = np.bincount(votes.items, votes.weights, count)
        sums = np.bincount(votes.items, votes.weights * values, count)
        return np.asarray(sums / np.where(totals > 0, totals, np.nan))

    if score == "geometric_mean":
        return np.exp(mean(np.log(votes.ranks)))
    return np.sqrt(mean(votes.ranks**2)) if score == "root_mean_square" else mean(votes.ranks)


def _votes(profile: rp.Profile) -> _Votes:
    ballots, (weights, _) = profile.ballots, profile.integer_weights
    lengths = np.diff(ballots.starts)
    judges = np.repeat(np.arange(len(profile)), lengths)
    # Tied items share the mean of their positions.
    opens = np.flatnonzero(np.diff(judges, prepend=-1) | np.diff(ballots.levels, prepend=0))
    sizes = np.diff(opens, append=judges.size)
    ranks = np.repeat(opens - ballots.starts[judges[opens]] + (sizes + 1) / 2, sizes)
    given = _Votes(ballots.entries.astype(np.int64), ranks, weights[judges])
    if profile.unranked == "ignore":
        return given
    # An item absent from a list of k takes rank k + 1, so lists of one length can be pooled.
    distinct, kinds = np.unique(lengths, return_inverse=True)
    absent = np.zeros((distinct.size, len(profile.items)), np.int64)
    voted = weights * (ballots.compared_pairs() > 0)
    absent += np.bincount(kinds, voted).astype(np.int64)[:, None]
    np.subtract.at(absent, (kinds[judges], given.items), given.weights)
    rows, items = np.nonzero(absent > 0)
    implied = items, distinct[rows] + 1.0, absent[rows, items]
    return _Votes._make(map(np.concatenate, zip(given, implied, strict=True)))


def _medians(votes: _Votes, count: int) -> Scores:
    order = np.lexsort((votes.ranks, votes.items))
    ranks, running = votes.ranks[order], 2 * np.cumsum(votes.weights[order])
    totals = np.zeros(count, np.int64)
    np.add.at(totals, votes.items, votes.weights)
    halfway = (2 * np.cumsum(totals) - totals)[totals > 0]
    lower, upper = np.searchsorted(running, halfway), np.searchsorted(running, halfway, "right")
    medians = np.full(count, np.nan)
    medians[totals > 0] = (ranks[lower] + ranks[upper]) / 2
    return medians


def solve(problem: rp.Problem, options: rp.Options, context: rp.Context) -> rp.kernels.Int32s:
    return ranking_by(scores(judges_of(problem, "borda"), options["score"]), context)


@rp.hookimpl
def rankplat_solvers() -> list[rp.SolverSpec]:
    summary = "orders the items by an average of their ranks"
    return [rp.SolverSpec("borda", solve, summary, (SCORE,), constraints={"buckets"})]
