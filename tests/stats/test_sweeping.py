import numpy as np
import pytest

import rankplat as rp
from rankplat.stats import sweeping
from rankplat.stats.batch import Batch
from support import oracle
from support.constraints import random_constraints
from support.inputs import expected_rows, random_problem, shared
from support.plugins import own_registry  # noqa: F401
from support.unproved import guesser  # noqa: F401


@pytest.mark.parametrize("seed", range(30))
def test_each_count_is_the_optimum_of_enumeration(seed):
    rng = np.random.default_rng(seed)
    problem = random_problem(rng, 5)
    if seed % 3 == 0:
        problem = problem.constrained(*random_constraints(rng, problem))
    sweep = rp.sweep(problem, (1, 5))
    rushed = {count: rp.solve(problem, count, work_limit=1) for count in range(1, 6)}
    second = rushed | sweeping._second_tries(problem, rushed, Batch())
    for count in range(1, 6):
        cost, optima = oracle.optima(problem.constrained(rp.constraint("buckets", count)))
        assert sweep[count].cost == second[count].cost == cost
        assert cost is None or tuple(sweep[count].ranks) in optima
    assert sweep.unproved == 0


def test_the_known_optima_on_any_number_of_threads():
    name = "consrank/USAranks.csv"
    rows = [row for row in expected_rows("optima.tsv") if row["file"] == name]
    one, four = (rp.sweep(rp.read(shared(f"data/{name}")), "3,5,7", threads=n) for n in (1, 4))
    assert [result.cost for result in one] == [int(row["cost"]) for row in rows[:3]]
    assert [result.ranking for result in one] == [result.ranking for result in four]


@pytest.mark.parametrize(
    ("buckets", "counts"),
    [
        (None, [2, 3, 4, 5]),
        ("4, 1-2", [1, 2, 4]),
        ((2, 4), [2, 3, 4]),
        ([4, 2], [2, 4]),
        (range(3, 5), [3, 4]),
        (np.int64(3), [3]),
    ],
)
def test_ways_to_give_the_counts(buckets, counts):
    assert rp.sweep([[1, 2, 3, 4, 5]], buckets).counts == counts


@pytest.mark.parametrize("buckets", ["4-2", "6-", "0-3", "2,6", "2,", [], 2.5])
def test_bad_counts_are_refused(buckets):
    with pytest.raises(rp.InputError):
        rp.sweep([[1, 2, 3, 4, 5]], buckets)


@pytest.mark.usefixtures("guesser")
def test_an_unproved_count_inherits_the_free_bound_and_order(monkeypatch):
    solve = Batch.solve

    def guess_at_counts(batch, problem, *arguments, **changes):
        changes |= {"solver": "guesser"} if problem.constraints else {}
        return solve(batch, problem, *arguments, **changes)

    monkeypatch.setattr(Batch, "solve", guess_at_counts)
    profile = rp.Profile(np.random.default_rng(0).random((9, 12)))
    free, sweep = rp.solve(profile), rp.sweep(profile, (2, 4))
    assert sweep.unproved == 3
    for count, result in zip(sweep.counts, sweep, strict=True):
        alone = rp.solve(profile, count, solver="guesser")
        assert alone.lower_bound < free.cost == result.lower_bound < result.cost < alone.cost


@pytest.mark.usefixtures("guesser")
def test_unproved_counts_are_counted():
    sweep = rp.sweep(np.random.default_rng(0).random((9, 40)), "4-6", solver="guesser")
    assert sweep.unproved == 3
    assert "3 of 3 solves ended without a proof" in str(sweep)


@pytest.mark.parametrize("buckets", ["2-", "2-99999999999", (2, None), range(2, 10**12)])
def test_a_range_ends_at_the_number_of_items(buckets):
    assert rp.sweep([[1, 2, 3, 4]], buckets).counts == [2, 3, 4]


def test_gains_are_shares_of_the_best_saving_over_one_bucket():
    profile = rp.Profile([[1, 2, 3, 4]], weights=[0.5])
    assert rp.sweep(profile, "1-4").gains == pytest.approx([0, 4 / 6, 5 / 6, 1])
    assert rp.sweep([[1, 1, 1]]).gains == [None, None]
    assert "more buckets may cost less" in str(rp.sweep(profile, "2-3"))
    assert "more buckets" not in str(rp.sweep(profile, "2-4"))


def test_an_infeasible_count_says_why():
    sweep = rp.sweep([[1, 2, 3, 4]], "2-3", constraints=[rp.constraint("min-size", 2)])
    assert sweep.gains == [1, None]
    assert "cannot hold together: min-size 2; buckets 3." in str(sweep)
