"""Seeded random inputs, and the reference data beside the checkout."""

import csv
from pathlib import Path

import numpy as np
import pytest

import rankplat as rp

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"


def shared(name):
    """A path under ../shared. Without that folder the test skips, which CI counts as failing."""
    if not SHARED.is_dir():
        pytest.skip("needs the reference data in ../shared")
    return SHARED / name


def expected_rows(name):
    with open(shared(f"expected/{name}"), newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def random_ranks(rng, items, judges=None):
    """Noisy copies of one order, with ties and gaps. The first judge ranks every item."""
    judges = judges or int(rng.integers(1, 9))
    scores = rng.permutation(items) + rng.normal(
        0, rng.choice([0.2, 0.5, 3]) * items, (judges, items)
    )
    ranks = np.floor(scores / rng.choice([0.01, 1, items / 2]))
    ranks[1:][rng.random((judges - 1, items)) < rng.choice([0, 0.2, 0.6])] = np.nan
    return ranks


def random_profile(rng, items, judges=None):
    ranks = random_ranks(rng, items, judges)
    heaviest = rng.choice([1, 5, 3000, 10**10], p=[0.4, 0.4, 0.1, 0.1])
    return rp.Profile(ranks, weights=rng.integers(1, heaviest + 1, len(ranks)))


def random_problem(rng, items):
    """Mostly Kemeny costs, sometimes arbitrary ones with negative entries."""
    if rng.random() < 0.8:
        return rp.Problem.from_profile(random_profile(rng, items))
    tie = np.triu(rng.integers(-4, 9, (items, items)), 1)
    return rp.Problem(rng.integers(-4, 9, (items, items)), tie + tie.T)
