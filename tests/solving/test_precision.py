"""Cost, bound and status are true of the numbers given, however those had to be rounded."""

from fractions import Fraction

import numpy as np
import pytest

import rankplat as rp
from support.inputs import random_ranks
from support.oracle import bucket_orders, costs_of, pair_costs

TOLERANCE = Fraction(1, 10**9)
FLOAT_NOISE = Fraction(1, 10**14)
exactly = np.vectorize(Fraction, otypes=[object])


def spread(rng, shape):
    """Numbers over 20 orders of magnitude, with few digits or with all."""
    lowest = rng.choice([-320, -20, -10, -2, 5])
    digits = rng.uniform(1, 10, shape).round(rng.choice([0, 2, 15]))
    powers = rng.integers(0, 21, shape) if rng.random() < 0.5 else rng.choice([0, 1, 20], shape)
    return digits * 10.0 ** (lowest + powers)


def assert_true_of(result, ahead, tie, buckets):
    rankings = bucket_orders(len(ahead))
    rankings = rankings[rankings.max(axis=1) == buckets] if buckets else rankings
    least = costs_of(ahead, tie, rankings).min()
    (cost,) = costs_of(ahead, tie, result.ranks)
    assert abs(Fraction(result.cost) - cost) <= FLOAT_NOISE * abs(cost)
    assert Fraction(result.lower_bound) <= least + FLOAT_NOISE * abs(least)
    if result.status == "optimal":
        assert cost - least <= TOLERANCE * abs(cost)


@pytest.mark.parametrize("solver", ["auto", "quick"])
@pytest.mark.parametrize("seed", range(4))
def test_costs_over_twenty_orders_of_magnitude(seed, solver):
    rng = np.random.default_rng(seed)
    for _ in range(25):
        items, buckets = int(rng.integers(3, 5)), [None, 2, 3][rng.integers(3)]
        ahead, tie = spread(rng, (2, items, items)) * rng.choice(
            [1, -1], (2, items, items), p=[0.97, 0.03]
        )
        tie = np.triu(tie, 1) + np.triu(tie, 1).T
        result = rp.solve(rp.Problem(ahead, tie), buckets, solver=solver)
        assert_true_of(result, exactly(ahead), exactly(tie), buckets)
        assert result.proved or solver == "quick" or min(ahead.min(), tie.min()) < 0


@pytest.mark.parametrize("seed", range(4))
def test_weights_over_twenty_orders_of_magnitude(seed):
    rng = np.random.default_rng(seed)
    for _ in range(25):
        ranks = random_ranks(rng, int(rng.integers(3, 5)))
        weights, buckets = spread(rng, len(ranks)), [None, 2, 3][rng.integers(3)]
        result = rp.solve(rp.Profile(ranks, weights=weights), buckets)
        assert result.status == "optimal"
        assert_true_of(result, *pair_costs(ranks, exactly(weights)), buckets)


@pytest.mark.parametrize("forbidden", [1e15, 1e30, np.inf])
def test_a_huge_cost_takes_no_digits_from_the_others(forbidden):
    rng = np.random.default_rng(3)
    cents = rng.integers(1, 100, (8, 8))
    barred = np.tril(rng.random((8, 8)) < 0.3, -1)
    whole = rp.solve(rp.Problem(np.where(barred, 10**6, cents)), all_optima=True)
    result = rp.solve(rp.Problem(np.where(barred, forbidden, cents / 100)), all_optima=True)
    assert (result.status, result.cost, result.lower_bound) == ("optimal", *[whole.cost / 100] * 2)
    assert (result.optima, result.optima_complete) == (whole.optima, True)


@pytest.mark.parametrize("seed", range(3))
def test_an_infinite_cost_forbids_its_relation(seed):
    rng = np.random.default_rng(seed)
    for _ in range(30):
        costs = np.where(
            rng.random((2, 5, 5)) < rng.choice([0.1, 0.5]), 999, rng.integers(0, 9, (2, 5, 5))
        )
        costs[1] = np.triu(costs[1], 1) + np.triu(costs[1], 1).T
        least = costs_of(*costs, bucket_orders(5)).min()
        result = rp.solve(rp.Problem(*np.where(costs == 999, np.inf, costs)))
        assert (result.status, result.cost) == (
            ("optimal", least) if least < 999 else ("infeasible", None)
        )


@pytest.mark.parametrize("weights", [(5.000000002, 5.000000001), (50.00000002, 50.00000001)])
def test_weights_that_differ_in_the_tenth_digit(weights):
    order = np.arange(1, 1001)
    result = rp.solve(rp.Profile([order[::-1], order], weights=weights), strict=True)
    assert (result.status, result.ranks.tolist()) == ("optimal", order[::-1].tolist())
    assert result.cost == pytest.approx(weights[1] * 999_000, rel=1e-14)


def test_a_tiny_weight_still_counts():
    profile = rp.Profile([[1, 2, np.nan], [np.nan, 1, 2]], "abc", weights=[1, 4e-18])
    result = rp.solve(profile, constraints=[rp.constraint("min-size", 1)], buckets=3)
    assert (result.status, str(result.ranking), result.cost) == ("optimal", "a > b > c", 0)


def test_the_smallest_floats_are_weights_too(tmp_path):
    profile = rp.Profile([[1, 2], [2, 1]], "ab", weights=[1e-320, 3e-320])
    result = rp.solve(profile)
    assert (str(result.ranking), result.cost, result.tau_x) == ("b > a", 2e-320, 0.5)
    assert rp.combined_input_matrix(profile)[1, 0] == 2e-320


def test_a_gap_that_rounding_leaves_is_no_proof():
    ahead = [[0, 1e20, 0.3], [1e20, 0, -1e20], [0.1, -1e20, 0]]
    result = rp.solve(rp.Problem(ahead), trace=True)
    assert (result.status, result.rounding_gap, result.proved_by) == ("feasible", True, None)
    assert result.lower_bound <= 0.1 <= result.cost
    assert result.tree.status == "feasible"


def test_a_trace_keeps_a_scale_below_one(tmp_path):
    result = rp.solve(rp.Profile([[1, 2, 3], [3, 1, 2]], weights=[3e20, 1e20]), 2, trace=True)
    result.tree.save(tmp_path / "run.trace")
    tree = rp.load_tree(tmp_path / "run.trace")
    assert tree.unscaled(tree.best_cost) == pytest.approx(result.cost)


@pytest.mark.parametrize("weights", [[1e15, 0.3, 0.1, 0.2], [1, 4e-18, 1e-18, 1e-18]])
@pytest.mark.parametrize("last", [4, None])
def test_a_group_is_solved_and_scored_with_the_weights_given(weights, last):
    ranks = [[1, 2, 3, 4], [3, 2, 1, last], [1, 2, 3, last], [1, 3, 2, last]]
    profile = rp.Profile(ranks, weights=weights)
    light = rp.groups(profile, by=list("abbb"), replications=3, importance=True).groups[1]
    alone = rp.solve(rp.Profile(ranks[1:], weights=weights[1:]))
    assert light.cost == pytest.approx(alone.cost, rel=1e-9, abs=0)
    assert light.pooled_cost == pytest.approx(6 * weights[1] + 2 * weights[3], rel=1e-9, abs=0)
    assert light.agreement == pytest.approx(alone.agreement)


def test_weights_too_large_to_be_counts_are_shown_as_given():
    profile = rp.Profile([[1, 2], [2, 1]], weights=[3e20, 1e20])
    header, *rows = rp.judge_distances(rp.solve(profile)).table()
    assert [row[header.index("weight")] for row in rows] == [3e20, 1e20]
    assert profile.judges == 2
