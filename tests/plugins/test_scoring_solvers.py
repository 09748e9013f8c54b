import numpy as np
import pandas as pd
import pytest

import rankplat as rp
from rankplat_plugins.solvers import borda, markov
from support import oracle
from support.inputs import random_ranks

SOLVERS = "borda", "mc1", "mc2", "mc3"


@pytest.mark.parametrize("unranked", ["ignore", "last"])
def test_borda_averages_the_ranks_of_weighted_judges(unranked):
    rng = np.random.default_rng(0)
    for _ in range(25):
        given = random_ranks(rng, 7)
        weights = np.r_[1, rng.integers(0, 4, len(given) - 1)]
        ranks = pd.DataFrame(given).rank(axis=1).to_numpy()
        if unranked == "last":
            ranks = np.where(np.isnan(ranks), np.isfinite(ranks).sum(1, keepdims=True) + 1, ranks)
        ranks = np.repeat(ranks, weights, axis=0)
        wanted = {
            "mean": np.nanmean(ranks, 0),
            "median": np.nanmedian(ranks, 0),
            "geometric_mean": np.exp(np.nanmean(np.log(ranks), 0)),
            "root_mean_square": np.nanmean(ranks**2, 0) ** 0.5,
        }
        profile = rp.Profile(given, weights=weights, unranked=unranked)
        for score, values in wanted.items():
            assert borda.scores(profile, score) == pytest.approx(values)


def test_mc3_is_stationary_under_its_own_moves():
    ranks = np.random.default_rng(1).random((5, 8))
    moves = (ranks[:, None, :] < ranks[:, :, None]).mean(axis=0) / 8
    moves += np.diag(1 - moves.sum(axis=1))
    shares = markov.stationary(rp.Profile(ranks), "mc3", 0.05)
    assert shares.sum() == pytest.approx(1)
    assert shares @ (0.95 * moves + 0.05 / 8) == pytest.approx(shares)


@pytest.mark.parametrize("solver", SOLVERS)
def test_equal_scores_tie_and_uncompared_items_are_left_out(solver):
    profile = rp.Profile([[np.nan, 1, 2, 3, 4], [np.nan, 1, 3, 2, 4]], "xabcd")
    assert rp.solve(profile, solver=solver).buckets == [["a"], ["b", "c"], ["d"]]
    assert str(rp.solve(profile, strict=True, solver=solver).ranking) == "a > b > c > d"


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_bucket_count_gets_the_cheapest_cut_of_the_order(solver):
    profile = rp.Profile(np.random.default_rng(2).random((7, 5)))
    order = np.argsort(rp.solve(profile, strict=True, solver=solver).ranks)
    result = rp.solve(profile, 3, solver=solver)
    rankings = oracle.bucket_orders(5)
    cuts = rankings[(np.diff(rankings[:, order]) >= 0).all(axis=1) & (rankings.max(axis=1) == 3)]
    assert result.cost == oracle.costs_of(result.problem.ahead, result.problem.tie, cuts).min()


@pytest.mark.parametrize("solver", SOLVERS)
def test_pair_costs_alone_are_refused(solver):
    with pytest.raises(rp.InputError, match=f"{solver} needs the judges' rankings"):
        rp.solve(rp.Problem([[0, 1], [2, 0]]), solver=solver)
