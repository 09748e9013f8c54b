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


def verdicts(ranks, unranked="ignore"):
    """[judge, i, j] is -1, 0 or 1 for i ahead of, tied with or behind j, and NaN for no word."""
    ranks = np.asarray(ranks, float)
    signs = np.sign(ranks[:, :, None] - ranks[:, None, :])
    first_out, second_out = np.isnan(ranks)[:, :, None], np.isnan(ranks)[:, None, :]
    if unranked != "ignore":
        signs[~first_out & second_out] = -1
        signs[first_out & ~second_out] = 1
    if unranked == "last":
        signs[first_out & second_out] = 0
    signs[:, np.arange(ranks.shape[1]), np.arange(ranks.shape[1])] = np.nan
    return signs


def pair_costs(ranks, weights, unranked="ignore"):
    """The matrices `ahead` and `tie` of a judges x items matrix with NaN for unranked."""
    signs = verdicts(ranks, unranked)
    first = np.einsum("k,kij->ij", np.asarray(weights), signs == -1)
    tied = np.einsum("k,kij->ij", np.asarray(weights), signs == 0)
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
