"""What a solver claims counts only as far as it can be true, and is said to be its claim."""

from fractions import Fraction

import numpy as np
import pytest

import rankplat as rp
from rankplat.kernels import NO_COST
from support.plugins import own_registry  # noqa: F401

pytestmark = pytest.mark.usefixtures("own_registry")
CYCLE = [[1, 2, 3], [3, 1, 2], [2, 3, 1]]


def solved_by(function, data=CYCLE, **keywords):
    rp.register(rp.SolverSpec("mine", function, constraints=rp.ALL_CONSTRAINTS, all_optima=True))
    return rp.solve(data, solver="mine", **keywords)


@pytest.mark.parametrize(
    ("claimed", "proved"),
    [
        (100.0000001, 100),
        (np.float32(100.00001), 100),
        (99.9999999, 100),
        (100.01, 101),
        (Fraction(100 * 10**20 + 1, 10**20), 101),
        (1e11, 10**11),
        (np.int64(2**55 + 1), 2**55 + 1),
        (np.inf, NO_COST),
        (np.nan, 6),
    ],
)
def test_noise_in_a_bound_proves_nothing(claimed, proved):
    context = rp.Context(rp.Problem.from_profile(rp.Profile(CYCLE)))
    context.report_bound(claimed)
    assert context.bound == proved


@pytest.mark.parametrize("limit", [{"work_limit": 10}, {"time_limit": 1e-9}])
def test_a_stopped_solver_has_not_exhausted_the_search(limit):
    def careless(problem, options, context):
        context.should_stop(1000)
        context.report_exhausted()

    assert solved_by(careless, **limit).status == "unknown"


def test_nor_has_one_whose_turn_ended():
    def careless(problem, options, context):
        context.should_stop(1000)
        context.report_exhausted()

    rp.register(rp.SolverSpec("careless", careless))
    result = solved_by(lambda problem, options, context: context.run("careless", work=10))
    assert result.status == "unknown"


def claims(problem, options, context):
    context.offer([1, 2, 3])
    context.report_exhausted()


def claims_and_lets_bb_list(problem, options, context):
    context.report_bound(8)
    context.run("bb")


@pytest.mark.parametrize("solver", [claims, claims_and_lets_bb_list])
def test_a_plugins_proof_is_its_claim(solver):
    result = solved_by(solver, all_optima=True)
    assert (result.status, result.to_dict()["proved_by"]) == ("optimal", "mine")
    assert str(result).startswith("optimal, as claimed by mine: ")


def test_a_built_in_proof_is_no_claim_whoever_called_it():
    for result in rp.solve(CYCLE, solver="bb"), solved_by(lambda p, o, context: context.run("bb")):
        assert (result.proved_by, result.claimed) == ("bb", False)
        assert "claimed" not in str(result)
    assert solved_by(lambda p, o, context: [1, 2, 3], [[1, 2, 3]]).proved_by == "rankplat"
    assert rp.solve(CYCLE, solver="quick").proved_by is None
