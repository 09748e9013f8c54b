import pickle

import numpy as np
import pandas as pd
import pytest

import rankplat as rp

NAN = np.nan


def test_an_array_a_frame_and_a_profile_give_one_answer():
    ranks = [[1, 2, 3, NAN], [2, 1, 3, 4], [1, 2, NAN, 3]]
    frame = pd.DataFrame(ranks, columns=list("abcd")).astype("Int64")
    results = [rp.solve(data, 2) for data in (ranks, frame, rp.Profile(ranks, "abcd"))]
    assert [result.ranks.tolist() for result in results] == [[1, 1, 2, 2]] * 3
    assert results[0].buckets == [["1", "2"], ["3", "4"]]
    assert results[1].buckets == results[2].buckets == [["a", "b"], ["c", "d"]]


def test_a_masked_rank_is_unranked():
    masked = np.ma.masked_equal([[1, 2, -9], [3, 2, 1]], -9)
    assert np.isnan(rp.Profile(masked).ranks).tolist() == [[False, False, True], [False] * 3]


def test_an_item_that_nobody_compared_has_no_place():
    result = rp.solve(rp.Profile([[NAN, 1, 2], [1, NAN, NAN]], "abc"))
    assert (result.buckets, result.not_compared) == ([["b"], ["c"]], ["a"])
    np.testing.assert_array_equal(result.ranks, [NAN, 1, 2])
    assert (result.tau_x, result.agreement) == (0.5, 1)


@pytest.mark.parametrize("unit", [0.1, 1 / 3, 0.000125, 2**-12])
def test_fractional_weights_keep_equal_costs_equal(unit):
    cycle = [[1, 2, 3], [3, 1, 2], [2, 3, 1], [2, 3, 1]]
    weights = np.array([3, 3, 1, 2])
    whole = rp.solve(rp.Profile(cycle, weights=weights), all_optima=True)
    scaled = rp.solve(rp.Profile(cycle, weights=weights * unit), all_optima=True)
    assert len(whole.optima) == 3
    assert scaled.optima == whole.optima
    assert scaled.cost == pytest.approx(whole.cost * unit)
    assert scaled.tau_x == pytest.approx(whole.tau_x)


def test_counts_divided_by_their_sum_keep_their_ties():
    counts = np.array([3437, 8604, 12041])
    profile = rp.Profile([[1, 2], [1, 2], [2, 1]], weights=counts / counts.sum())
    assert len(rp.solve(profile, all_optima=True).optima) == 3


def test_a_problem_without_tie_costs_is_strict():
    result = rp.solve(rp.Problem([[0, 5, 1], [5, 0, 1], [4, 4, 0]], items="abc"))
    assert (result.cost, result.buckets[-1], len(result.buckets)) == (7, ["c"], 3)
    assert result.tau_x is None


def test_a_problem_survives_pickling():
    problem = rp.Problem.from_profile(rp.example("triage")).constrained(rp.constraint("buckets", 4))
    assert rp.solve(pickle.loads(pickle.dumps(problem))).ranking == rp.solve(problem).ranking


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: rp.Profile([1, 2]), "judges x items"),
        (lambda: rp.Profile([[1, 2], [1]]), "rectangular"),
        (lambda: rp.Profile([[1, 2]], "aa"), "two items are named 'a'"),
        (lambda: rp.Profile([[1, 2]], weights=[-1]), "judge 1 has weight -1"),
        (lambda: rp.Profile([[1, 2]], weights=[0]), "all weights are zero"),
        (lambda: rp.Profile([[1, 2]], weights=[1e300]), "common factor"),
        (lambda: rp.solve([[1]]), "two items or more"),
        (lambda: rp.solve([[1, NAN]]), "no judge compared"),
        (lambda: rp.solve([[1, 2]], 3), "3 buckets are more than the 2 items"),
        (lambda: rp.solve("votes.csv"), "rankplat.read"),
        (lambda: rp.solve([[1, 2]], time_limit=0), "above 0"),
        (lambda: rp.solve([[1, 2]], solver="quick", all_optima=True), "these can: auto, bb"),
        (lambda: rp.Problem([[0, -np.inf], [1, 0]]), "finite"),
        (lambda: rp.Problem([[0, NAN], [1, 0]]), "finite"),
        (lambda: rp.Problem([[0, 1], [1, 0]], [[0, 1], [2, 0]]), "symmetric"),
    ],
)
def test_bad_input_names_its_cause(make, message):
    with pytest.raises(rp.InputError, match=message):
        make()


def test_a_printed_ranking_can_be_typed_back():
    ranking = rp.Ranking([1, 2, 2, 3], ["age > 60", "a=b", 'the "best"', "plain"])
    assert rp.parse_ranking(str(ranking)) == ranking


def test_names_stay_text_in_a_terminal_and_a_notebook():
    result = rp.solve(rp.Profile([[1, 1, 2]], ["<script>", "Washington, DC", "\x1b[2J"]))
    assert '<script>, "Washington, DC"' in str(result)
    assert "\x1b" not in str(result)
    assert "&lt;script&gt;" in result._repr_html_()
    assert "<script>" not in result._repr_html_()


@pytest.mark.parametrize(
    ("name", "ending"),
    [("CASE 07", "did you mean 'case 07'?"), ("zebra", "case 05 and 20 more")],
)
def test_an_unknown_name_gets_a_suggestion_only_if_one_is_close(name, ending):
    with pytest.raises(rp.InputError) as error:
        rp.solve(rp.example("triage"), constraints=[rp.constraint("pin", name, 1)])
    assert str(error.value).endswith(ending)
