"""corankco's exact solver as a plugin. It has no time limit, so the harness ends it."""

import numpy as np
from corankco import Dataset, Ranking, ScoringScheme
from corankco.algorithms.exact.exactalgorithmpulp import ExactAlgorithmPulp

import rankplat as rp

# Kemeny's costs, with nothing for a pair that a judge did not rank.
KEMENY = ScoringScheme([[0, 2, 1, 0, 0, 0], [1, 1, 0, 0, 0, 0]])


def solve(problem, options, context):
    consensus = ExactAlgorithmPulp().compute_consensus_rankings(dataset(problem), KEMENY, True)
    ranks = np.zeros(len(problem), int)
    for number, bucket in enumerate(filter(None, consensus.consensus_rankings[0]), 1):
        ranks[[element.value for element in bucket]] = number
    # Its own score can be wrong, so only the ranking is taken.
    context.report(ranks)
    context.report_exhausted()


def dataset(problem):
    """corankco has no weights, so a ranking is repeated."""
    profile = problem.profile
    columns = [profile.items.index(name) for name in problem.items]
    rankings = []
    for ranks, weight in zip(profile.ranks[:, columns], profile.integer_weights[0], strict=True):
        levels = np.unique(ranks[~np.isnan(ranks)])
        buckets = [set(np.flatnonzero(ranks == level).tolist()) for level in levels]
        rankings += [Ranking(buckets)] * int(weight) if buckets else []
    return Dataset(rankings)


@rp.hookimpl
def rankplat_solvers():
    return [rp.SolverSpec("corankco", solve, "an integer program, solved by CBC", exact=True)]
