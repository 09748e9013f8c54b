"""The answers of TopKLists and the tables of the paper."""

import json

import pytest

import rankplat as rp
from rankplat_plugins.solvers import borda, markov
from support.inputs import shared


@pytest.fixture(scope="module")
def expected():
    return json.loads(shared("expected/breast.json").read_text())


@pytest.fixture(scope="module")
def breast():
    return rp.topk(shared("data/lists/breast.csv"), 6, 10, work_limit=10**10)


def test_estimates(breast, expected):
    for case in expected["estimates"]:
        result = rp.topk(breast.lists, case["delta"], case["nu"], consensus=False)
        assert {f"{pair.reference}>{pair.other}": pair.k for pair in result.pairs} == case["k"]
        assert result.k_star == case["k_star"]
        assert breast.grid([case["delta"]], [3, case["nu"]]).k_star[0][1] == case["k_star"]


def test_zero_counts(breast, expected):
    for pair, counts in expected["zeros"]["count"].items():
        assert breast.zero_counts(*pair.split(">"))[expected["zeros"]["delta"]].tolist() == counts


def test_map(breast, expected):
    assert expected["map_delta6_nu10"] == [
        {
            "reference": group["reference"],
            "items": group["objects"],
            "shift": {column["list"]: column["shifts"] for column in group["columns"]},
        }
        for group in breast.map["groups"]
    ]
    assert [column["k"] for column in breast.map["groups"][0]["columns"]] == [14, 10]


@pytest.mark.parametrize(
    ("key", "method"),
    [("top14_borda_scores", borda.scores), ("top14_markov_stationary", markov.stationary)],
)
def test_aggregates(breast, expected, key, method):
    profile = breast.consensus.problem.profile
    for variant, values in expected[key].items():
        found = dict(zip(profile.items, method(profile, variant), strict=True))
        assert found == pytest.approx(values, abs=1e-9)


def test_the_consensus_is_proved_and_beats_cross_entropy(breast, expected):
    problem, theirs = breast.consensus.problem, expected["top14_cemc"]
    ranks = [theirs.index(name) + 1 if name in theirs else 15 for name in problem.items]
    assert breast.consensus.status == "optimal"
    assert breast.consensus.cost <= problem.costs.cost(ranks)


def test_table_1():
    result = rp.topk("example:table1", 1, consensus=False)
    assert result.zero_counts("L1", "L2").tolist() == [12, 7, 4, 3, 1, 1, *[0] * 9]
    assert "".join(map(str, result.indicators("L1", "L2"))) == "100100110101101"


@pytest.mark.parametrize(("nu", "j0"), [(4, 23), (10, 21)])
def test_universum(nu, j0):
    result = rp.topk(rp.example("universum"), 7, nu, consensus=False)
    assert result.indicators("Rank 2010", "Rank 2009")[:18].tolist() == [*[1] * 17, 0]
    assert result.pairs[0].j0 == j0
