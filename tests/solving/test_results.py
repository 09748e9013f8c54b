"""What a Result works out on demand, and what survives being copied."""

import pickle

import numpy as np
import pytest

import rankplat as rp


@pytest.mark.parametrize("unranked", ["ignore", "below", "last"])
def test_a_pickled_result_stands_alone(unranked):
    rng = np.random.default_rng(0)
    ranks = np.where(rng.random((6, 9)) < 0.2, np.nan, rng.integers(4, size=(6, 9)))
    result = rp.solve(rp.Profile(ranks, weights=rng.random(6), unranked=unranked), 3)
    facts = result.to_dict(), result.history
    result = pickle.loads(pickle.dumps(result))
    assert (result.to_dict(), result.history) == facts
    assert result.history[-1].cost == result.cost
    assert rp.solve(result.problem.profile, 3).cost == result.cost


def test_a_restricted_problem_has_free_ties():
    problem = rp.Problem.from_profile(rp.example("triage"))
    members = np.array([4, 0, 2])
    part = problem.restricted(members)
    assert (part.ahead == problem.costs.lead[np.ix_(members, members)]).all()
    assert part.costs.cost([1, 1, 1]) == 0
