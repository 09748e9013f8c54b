"""The objective and its optimum by enumeration, using nothing of the code under test."""

import functools
import itertools

import numpy as np


@functools.cache
def bucket_orders(items):
    """Every ranking of the items, one a row, in bucket numbers 1..b."""
    labelled = np.array(list(itertools.product(range(1, items + 1), repeat=items)), np.int32)
    distinct = (np.diff(np.sort(labelled, axis=1), axis=1) > 0).sum(axis=1) + 1
    return labelled[distinct == labelled.max(axis=1)]


def pair_costs(ranks, weights):
    """The matrices `ahead` and `tie` of a judges x items matrix with NaN for unranked."""
    ranks, weights = np.asarray(ranks, float), np.asarray(weights)
    first = np.einsum("k,kij->ij", weights, ranks[:, :, None] < ranks[:, None, :])
    tied = np.einsum("k,kij->ij", weights, ranks[:, :, None] == ranks[:, None, :])
    np.fill_diagonal(tied, 0)
    return 2 * first.T + tied, first + first.T


def costs_of(ahead, tie, rankings):
    rankings = np.atleast_2d(rankings)
    before = rankings[:, :, None] < rankings[:, None, :]
    level = rankings[:, :, None] == rankings[:, None, :]
    return (before * ahead).sum(axis=(1, 2)) + (level * np.triu(tie, 1)).sum(axis=(1, 2))


def optima(problem):
    """The least integer cost (None if infeasible) and the set of rankings that have it."""
    rankings = bucket_orders(len(problem))
    costs = costs_of(problem.ahead, problem.tie, rankings)
    best, found = None, set()
    for row in np.argsort(costs, kind="stable"):
        if best is not None and costs[row] > best:
            break
        ranking = problem.ranking(rankings[row])
        if all(constraint.check(ranking) for constraint in problem.constraints):
            best = int(costs[row])
            found.add(tuple(rankings[row].tolist()))
    return best, found
