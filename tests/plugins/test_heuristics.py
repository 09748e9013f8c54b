"""What ils, quick and decor all promise, and the published behaviour of the last two."""

import numpy as np
import pytest

import rankplat as rp
from rankplat import kernels
from rankplat.kernels import heuristics
from support.inputs import random_problem, random_profile
from support.oracle import costs_of, optima

BRIEF = {"ils": {"effort": 0.1}, "quick": {"restarts": 40}, "decor": {"restarts": 3}}
each_solver = pytest.mark.parametrize("solver", BRIEF)


def counted(problem, least, most):
    return problem.constrained(rp.constraint("buckets", (least, most)))


def search(problem, solver, options=None, **limits):
    context = rp.Context(problem, **limits)
    context.run(solver, options)
    return context


def outcome(context):
    return context.best.tolist(), context.search.ticks


def random_count(rng, items):
    least, most = sorted(rng.integers(1, items + 1, 2).tolist())
    return [(least, least), (least, most), (1, most), (1, items), (items, items)][rng.integers(5)]


@each_solver
def test_returns_the_bucket_count_asked_for_and_the_true_cost(solver):
    rng = np.random.default_rng(1)
    for seed in range(120):
        problem = random_problem(rng, int(rng.integers(2, 45)))
        least, most = random_count(rng, len(problem))
        work = int(10 ** rng.uniform(0, 6.3))
        result = rp.solve(problem, (least, most), solver=solver, seed=seed, work_limit=work)
        assert least <= len(result.buckets) <= most
        assert set(result.ranks) == set(range(1, len(result.buckets) + 1))
        assert result.cost == costs_of(problem.ahead, problem.tie, result.ranks)[0]


@each_solver
@pytest.mark.parametrize("count", [(1, 1), (4, 4), (150, 150), (1, 300), (300, 300)])
def test_answers_even_when_the_time_is_already_up(solver, count):
    problem = counted(
        rp.Problem.from_profile(random_profile(np.random.default_rng(2), 300)), *count
    )
    assert count[0] <= search(problem, solver, deadline=0).best.max() <= count[1]


@each_solver
@pytest.mark.parametrize("count", [(5, 5), (3, 9), (40, 40), (1, 70), (70, 70)])
def test_neither_threads_nor_simd_path_change_the_result(solver, count):
    problem = counted(random_problem(np.random.default_rng(count), 70), *count)
    with kernels.use_simd("baseline"):
        expected = outcome(search(problem, solver, work_limit=8 * 10**6))
    for path in kernels.simd_paths():
        with kernels.use_simd(path):
            assert outcome(search(problem, solver, work_limit=8 * 10**6, threads=3)) == expected


@pytest.mark.parametrize("solver", ["quick", "decor"])
def test_the_seed_matters_and_a_second_turn_tries_new_starts(solver):
    problem = counted(random_problem(np.random.default_rng(3), 60), 6, 6)
    runs = [outcome(search(problem, solver, work_limit=10**6, seed=seed)) for seed in (0, 1)]
    assert runs[0] != runs[1]
    context = search(problem, solver, {"restarts": 1})
    first = context.best_cost
    for _ in range(30):
        context.run(solver, {"restarts": 1})
    assert context.best_cost < first


@each_solver
def test_a_work_limit_is_kept(solver):
    problem = counted(random_problem(np.random.default_rng(4), 200), 5, 5)
    for work in 10**6, 10**7:
        context = search(problem, solver, work_limit=work)
        assert context.search.ticks <= 1.2 * work
        assert context.finished or context.search.ticks >= 0.9 * work


@each_solver
def test_ctrl_c_ends_an_endless_run_with_its_best_ranking(solver):
    def interrupt():
        raise KeyboardInterrupt

    problem = counted(random_problem(np.random.default_rng(5), 80), 5, 5)
    context = rp.Context(problem, threads=2)
    context.search.on_poll = interrupt
    with pytest.raises(KeyboardInterrupt):
        context.run(solver, {"effort": 10**6} if solver == "ils" else {"restarts": 10**12})
    assert context.best.max() == 5


@pytest.mark.parametrize("solver", ["quick", "decor"])
def test_published_solvers_mostly_find_small_optima(solver):
    rng = np.random.default_rng(6)
    hits = 0
    for _ in range(20):
        problem = counted(random_problem(rng, 5), *random_count(rng, 5))
        hits += search(problem, solver, BRIEF[solver]).best_cost == optima(problem)[0]
    assert hits >= 17


def test_quick_stops_after_its_passes_and_not_at_a_local_optimum():
    problem = random_problem(np.random.default_rng(7), 60)

    def can_gain(passes):
        ranks = search(problem, "quick", {"restarts": 1, "passes": passes}).best
        by_place = [problem.costs.move_costs(ranks, item) for item in range(60)]
        return any(row.min() < row[2 * rank - 1] for row, rank in zip(by_place, ranks, strict=True))

    assert can_gain(2)
    assert not can_gain(50)


def test_decor_hides_no_local_search():
    """Without a difference term or a kept value, a trial only copies another member."""
    problem = counted(random_problem(np.random.default_rng(8), 30), 4, 4)
    options = {"restarts": 1, "scale": 0, "crossover": 1}
    first, last = (search(problem, "decor", {**options, "patience": n}).best_cost for n in (1, 200))
    assert first == last > search(problem, "decor", {"restarts": 1}).best_cost


@pytest.mark.parametrize("solver", ["quick", "decor"])
def test_published_solvers_refuse_other_constraints(solver):
    with pytest.raises(rp.InputError, match=r"cannot honour min-size 2.*ils"):
        rp.solve([[1, 2, 3, 4]], solver=solver, constraints=[rp.constraint("min-size", 2)])


def test_the_kernel_refuses_a_population_too_small_to_mutate():
    context = rp.Context(random_problem(np.random.default_rng(9), 5))
    with pytest.raises(rp.InputError, match="population must be from 4"):
        heuristics.decor(
            context.search, 0, restarts=1, population=3, patience=1, scale=0.4, crossover=0.8
        )
