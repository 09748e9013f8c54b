import numpy as np
import pytest

import rankplat as rp
from support.inputs import random_profile


def triage(text):
    return rp.Ranking.from_buckets(bucket.split() for bucket in text.split("|"))


ALPHA = triage("3 24 | 1 5 6 7 10 15 16 20 | 8 9 11 12 14 17 19 21 22 25 | 2 4 13 18 23")
BETA = triage("3 24 | 1 5 7 10 16 21 | 2 6 8 9 11 12 14 15 17 19 20 22 25 | 4 13 18 23")
SUPERVISOR = triage("3 24 | 1 5 6 7 10 12 15 16 20 | 8 9 11 14 17 19 21 22 25 | 2 4 13 18 23")


@pytest.mark.parametrize(
    ("median", "distance", "tau_x", "moved"),
    [(ALPHA, 17, 0.9433, {"12"}), (BETA, 89, 0.7033, {"2", "6", "12", "15", "20", "21"})],
)
def test_the_triage_orders_that_the_paper_prints(median, distance, tau_x, moved):
    score = rp.score_against(median, SUPERVISOR)
    assert score.distance == rp.kemeny_distance(median, SUPERVISOR) == distance
    assert round(score.tau_x, 4) == round(rp.tau_x(median, SUPERVISOR), 4) == tau_x
    assert set(score.moved) == moved
    assert score.confusion.sum(axis=1).tolist() == SUPERVISOR.sizes.tolist()
    assert np.trace(score.confusion) == 25 - len(moved)


def test_a_score_gives_the_range_over_tied_optima():
    cycle = rp.Profile([[1, 2, 3], [3, 1, 2], [2, 3, 1]], "abc")
    score = rp.score_against(rp.solve(cycle, all_optima=True), "a > b > c")
    assert score.distance_range == (0, 4)
    assert "from 0 to 4" in str(score)


def test_only_items_that_both_place_are_scored():
    result = rp.solve(rp.Profile([[1, 2, 3, None]], "abcd"))
    score = rp.score_against(result, "d > b > a")
    assert (score.distance, score.tau_x, score.not_scored) == (2, -1, ["c", "d"])


def test_a_misspelt_name_is_refused():
    with pytest.raises(rp.InputError, match="no item is named 'B'"):
        rp.score_against("a > b > c", "a > B > c")


@pytest.mark.parametrize("seed", range(15))
def test_the_judges_distances_add_up_to_the_result(seed):
    profile = random_profile(np.random.default_rng(seed), 6)
    result = rp.solve(profile, 3)
    judges = rp.judge_distances(result)
    assert judges.total == result.cost
    assert np.array_equal(judges.distances, rp.kemeny_distance(profile.ranks, result.ranks))
    assert np.average(judges.tau_x, weights=profile.weights) == pytest.approx(result.tau_x)


def test_judges_against_a_given_ranking():
    judges = rp.judge_distances([[1, 2, 3], [2, 1, None], [1, None, None]], [1, 2, 3])
    assert [row["agreement"] for row in judges.to_dict()["judges"]] == [1, -1, None]
    assert [row[0] for row in judges.shown_table()[1:]] == [2, 1, 3]
    assert "not scored: 2." in str(rp.judge_distances([[1, 2, 3]], "3 > 1"))


def test_distances_need_judges_and_a_ranking():
    with pytest.raises(rp.InputError, match="no judges"):
        rp.judge_distances(rp.solve(rp.Problem([[0, 1], [2, 0]])))
    with pytest.raises(rp.InputError, match="a ranking"):
        rp.judge_distances([[1, 2]])
