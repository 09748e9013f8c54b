from collections import Counter

import numpy as np
import pytest

import rankplat as rp
from rankplat import simulate
from rankplat.kernels.sampler import walk
from rankplat.simulate import bucket_orders
from support import oracle


def universe(center):
    """The rankings with the center's bucket count, and their distances from it."""
    rankings = oracle.bucket_orders(len(center))
    rankings = rankings[rankings.max(axis=1) == max(center)]
    return rankings, oracle.costs_of(*oracle.pair_costs([center], [1]), rankings)


def assert_follows(draws, rankings, odds):
    """A chi-square test at five standard deviations, with the rare rankings pooled."""
    counts = Counter(map(tuple, np.asarray(draws, int).tolist()))
    seen = np.array([counts[tuple(ranking)] for ranking in rankings.tolist()])
    assert seen[odds > 0].sum() == len(draws)
    expected = odds / odds.sum() * len(draws)
    common = expected >= 5
    seen = np.append(seen[common], seen[~common].sum())
    expected = np.append(expected[common], max(expected[~common].sum(), 1))
    assert ((seen - expected) ** 2 / expected).sum() < len(seen) + 5 * np.sqrt(2 * len(seen))


@pytest.mark.parametrize("center", [[2, 1, 3, 1, 2], [1, 2, 2, 2, 1, 2], [3, 1, 4, 2]])
@pytest.mark.parametrize("decay", [0, 0.4])
def test_exact_sampler_and_walk_follow_the_exponential_model(center, decay):
    rankings, distances = universe(center)
    exact = simulate.exponential(len(center), max(center), 20_000, decay, center=center)
    assert_follows(exact.ranks, rankings, np.exp(-decay * distances))
    walked = [walk(center, 300, seed, decay) for seed in range(4000)]
    assert_follows(walked, rankings, np.exp(-decay * distances))


def test_walk_is_uniform_in_the_ball():
    center = [2, 1, 3, 1, 2]
    rankings, distances = universe(center)
    walked = [walk(center, 500, seed, 0, 7) for seed in range(4000)]
    assert_follows(walked, rankings, 1.0 * (distances <= 7))


def test_centers_are_uniform():
    rng = np.random.default_rng(0)
    rankings, _ = universe([1, 2, 3, 3, 3])
    draws = [bucket_orders.uniform(rng, 5, 3) for _ in range(3000)]
    assert_follows(draws, rankings, np.ones(len(rankings)))


@pytest.mark.parametrize("dispersion", [0, 0.5, 1])
def test_mallows_follows_its_model(dispersion):
    center = [3, 1, 4, 2]
    rankings, distances = universe(center)
    profile = simulate.mallows(4, 10_000, dispersion, center=center)
    assert_follows(profile.ranks, rankings, float(dispersion) ** (distances // 2))


def test_ball_gives_distinct_rankings_with_all_buckets_within_the_radius():
    profile = simulate.ball(50, 7, (15, 75), 0.15, seed=3)
    assert 15 <= len(profile) == len(np.unique(profile.ranks, axis=0)) <= 75
    assert (profile.ranks.max(axis=1) == 7).all()
    costs = oracle.pair_costs([profile.center.ranks], [1])
    distances = oracle.costs_of(*costs, profile.ranks)
    assert 300 < distances.min() <= distances.max() <= 0.15 * 50 * 49


def test_ratings_are_sparse_tied_and_follow_the_center():
    profile = simulate.ratings(40, 3000, rated=6, levels=4, noise=0.5)
    ranks, center = profile.ranks, profile.center.ranks
    assert ((~np.isnan(ranks)).sum(axis=1) == 6).all()
    assert np.nanmax(ranks) == 4
    assert np.corrcoef(np.nanmean(ranks, axis=0), center)[0, 1] > 0.95
    assert np.corrcoef((~np.isnan(ranks)).sum(axis=0), center)[0, 1] < -0.5


@pytest.mark.parametrize("model", simulate.MODELS)
def test_the_seed_decides_everything(model):
    settings = {"items": 30, "judges": 5}
    settings |= {"buckets": 6} if model in ("ball", "exponential") else {}
    first, again, other = (simulate.generate(model, seed=seed, **settings) for seed in (1, 1, 2))
    assert isinstance(first, rp.Profile)
    np.testing.assert_array_equal(first.ranks, again.ranks)
    assert first.center == again.center != other.center


def test_a_center_lends_its_names():
    center = rp.Ranking.from_buckets([["tea", "coffee"], "milk"])
    profile = simulate.exponential(3, 2, 4, decay=1000, center=center)
    assert profile.items == ("tea", "coffee", "milk")
    assert (profile.ranks == [1, 1, 2]).all()


@pytest.mark.parametrize(
    ("model", "settings", "message"),
    [
        ("malows", {}, "choose from"),
        ("ball", {"items": 5}, "needs the number of buckets"),
        ("ball", {"items": 5, "buckets": 6}, "buckets must be a whole number from 1 to 5"),
        ("ball", {"items": 4, "buckets": 2, "radius": 0}, "only 1 of 50 distinct"),
        ("mallows", {"items": 5, "buckets": 2}, "no setting 'buckets'"),
        ("mallows", {"items": 5, "dispersion": float("nan")}, "dispersion must be"),
        ("mallows", {"items": 5, "judges": "9-3"}, "judges must be"),
        ("mallows", {"items": 5000, "judges": 10**9}, "limit"),
        ("mallows", {"items": 3, "center": [1, 1, 2]}, "the center must"),
        ("ratings", {"items": 5, "rated": 6}, "rated must be"),
    ],
)
def test_bad_settings_are_named(model, settings, message):
    with pytest.raises(rp.InputError, match=message):
        simulate.generate(model, **settings)
