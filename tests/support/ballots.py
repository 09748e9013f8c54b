"""Profiles in a form that tests can state and compare."""

import numpy as np


def typed(profile):
    """Each judge's ranking, as in "a=b>c"."""
    rankings = []
    for row in profile.ranks:
        levels = sorted(set(row[~np.isnan(row)]))
        buckets = (sorted(profile.items[i] for i in np.flatnonzero(row == n)) for n in levels)
        rankings.append(">".join(map("=".join, buckets)))
    return rankings


def tally(profile):
    """The total weight of each distinct ranking."""
    totals = {}
    for ranking, weight in zip(typed(profile), profile.weights, strict=True):
        totals[ranking] = totals.get(ranking, 0) + weight
    return totals
