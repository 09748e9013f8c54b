import itertools

import numpy as np
import pytest

import rankplat as rp
from rankplat.kernels import simd_paths, use_simd
from support import oracle
from support.inputs import random_problem, random_ranks


@pytest.fixture(params=simd_paths(), autouse=True)
def each_simd_path(request):
    with use_simd(request.param):
        yield


def dense(ranks):
    return np.unique(ranks, return_inverse=True)[1] + 1


def plain_penalty(problem, ranks):
    ahead, tie = problem.ahead, problem.tie
    total = 0
    for i, j in itertools.combinations(np.flatnonzero(ranks), 2):
        choices = ahead[i, j], tie[i, j], ahead[j, i]
        total += choices[np.sign(ranks[i] - ranks[j]) + 1] - min(choices)
    return total


@pytest.mark.parametrize("unranked", ["ignore", "below", "last"])
@pytest.mark.parametrize("heaviest", [1, 10**4, 10**9, 10**10])
def test_pair_matrices_follow_the_definition(unranked, heaviest):
    rng = np.random.default_rng(heaviest)
    for items in (2, 7, 17, 40):
        ranks = random_ranks(rng, items, judges=150)
        weights = rng.integers(0, heaviest + 1, len(ranks))
        weights[0] = 1
        profile = rp.Profile(ranks, weights=weights, unranked=unranked)
        problem = rp.Problem.from_profile(profile)
        ahead, tie = oracle.pair_costs(ranks, weights, unranked)
        assert (problem.ahead == ahead).all()
        assert (problem.tie == tie).all()
        assert problem.costs.all_tied == np.triu(tie).sum()


def test_costs_and_penalties_follow_the_definition():
    rng = np.random.default_rng(1)
    for items in (2, 5, 19, 37):
        problem = random_problem(rng, items)
        rankings = np.array([dense(rng.integers(0, items, items)) for _ in range(6)])
        expected = oracle.costs_of(problem.ahead, problem.tie, rankings)
        assert (problem.costs.costs(rankings) == expected).all()
        assert (problem.costs.penalties(rankings) == expected - problem.costs.floor).all()
        partial = rankings[0] * (rng.random(items) < 0.6)
        assert problem.costs.penalty(partial) == plain_penalty(problem, partial)


def test_move_costs_predict_every_move():
    rng = np.random.default_rng(2)
    for items in (2, 6, 23):
        costs = random_problem(rng, items).costs
        ranks = dense(rng.integers(0, max(2, items // 2), items))
        for item in range(items):
            by_place = costs.move_costs(ranks, item)
            for place, penalty in enumerate(by_place):
                moved = costs.move(ranks, item, place)
                assert (moved == dense(moved)).all()
                change = penalty - by_place[2 * ranks[item] - 1]
                assert costs.cost(moved) == costs.cost(ranks) + change


@pytest.mark.parametrize("unranked", ["ignore", "below", "last"])
def test_distances_follow_the_definition(unranked):
    rng = np.random.default_rng(3)
    for items in (2, 9, 60):
        votes = random_ranks(rng, items, judges=12)
        votes[0] = np.nan
        profile = rp.Profile(votes, unranked=unranked)
        ranks = dense(rng.integers(0, 5, items)) * (rng.random(items) < 0.8)
        other = oracle.verdicts([np.where(ranks > 0, ranks, np.nan)])
        gaps = np.abs(oracle.verdicts(votes, unranked) - other)
        assert (profile.ballots.distances(ranks) == np.nansum(gaps, axis=(1, 2)) / 2).all()
        shared = np.isfinite(gaps).sum(axis=(1, 2)) / 2
        assert (profile.ballots.compared_pairs(ranks > 0) == shared).all()


def test_cutting_an_order_finds_the_cheapest_cuts():
    rng = np.random.default_rng(4)
    rankings = oracle.bucket_orders(6)
    for _ in range(30):
        costs, order = random_problem(rng, 6).costs, rng.permutation(6)
        least, most = np.sort(rng.integers(1, 7, 2))
        fits = (np.diff(rankings[:, order]) >= 0).all(axis=1)
        fits &= (least <= rankings.max(axis=1)) & (rankings.max(axis=1) <= most)
        cut = costs.cut_order(order, least, most)
        assert cut.tolist() in rankings[fits].tolist()
        assert costs.cost(cut) == costs.costs(rankings[fits]).min()
