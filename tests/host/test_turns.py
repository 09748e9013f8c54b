"""The solver contract: endings, resuming, child contexts and listeners."""

import gc
import weakref

import numpy as np
import pytest

import rankplat as rp
from support.plugins import own_registry  # noqa: F401

pytestmark = pytest.mark.usefixtures("own_registry")
RANKS = np.arange(30) + np.random.default_rng(0).normal(0, 12, (7, 30))
PROBLEM = rp.Problem.from_profile(rp.Profile(RANKS))


class Log(rp.Listener):
    def __init__(self):
        self.turns, self.gains = [], []

    def on_gain(self, context):
        self.gains.append((context.best_cost, context.bound))

    def on_turn(self, context, solver):
        self.turns.append(solver)

    def on_turn_end(self, context, solver, ending):
        self.turns.append(f"{solver} {ending.value}")


def counting(seen):
    def count(problem, options, context):
        for number in range(options["to"]):
            seen.append(number)
            context.should_stop(10)
            yield
        return np.ones(len(problem))

    rp.register(rp.SolverSpec("count", count, options=(rp.Option("to", 5),)))


def test_a_generator_resumes_where_it_paused():
    counting(seen := [])
    context = rp.Context(PROBLEM)
    endings = [context.run("count", work=20).value for _ in range(3)]
    assert (endings, seen) == (["paused", "paused", "done"], [0, 1, 2, 3, 4])
    assert context.best_cost == PROBLEM.costs.all_tied


def test_a_generator_that_returns_past_its_turn_does_not_start_again():
    starts = []

    def overrun(problem, options, context):
        starts.append(context.search.ticks)
        yield
        context.should_stop(100)

    rp.register(rp.SolverSpec("overrun", overrun))
    context = rp.Context(PROBLEM)
    endings = [context.run("overrun", work=20).value for _ in range(2)]
    assert (endings, starts) == (["paused", "done"], [0])


def test_other_options_or_another_context_start_afresh():
    counting(seen := [])
    context = rp.Context(PROBLEM)
    context.run("count", work=20)
    context.child(PROBLEM).run("count", work=10)
    context.run("count", {"to": 3}, work=10)
    assert seen == [0, 1, 0, 0]


def test_a_child_spends_its_parents_work():
    counting(seen := [])
    context = rp.Context(PROBLEM, work_limit=30)
    assert context.child(PROBLEM).run("count") is rp.Ending.PAUSED
    assert (seen, context.search.ticks, context.should_stop(0)) == ([0, 1, 2], 30, True)


def test_listeners_hear_turns_and_gains():
    def mixed(problem, options, context):
        with pytest.raises(rp.Declined, match="up to 20 items"):
            context.run("subsets")
        context.solve(problem, "bb", work=1000)
        context.run("borda")
        context.report_bound(context.bound + 1)

    rp.register(rp.SolverSpec("mixed", mixed))
    result = rp.solve(PROBLEM, solver="mixed", listeners=[log := Log()])
    inner = ["subsets", "subsets declined", "bb", "bb paused", "borda", "borda done"]
    assert log.turns == ["mixed", *inner, "mixed done"]
    assert log.gains == [(result.cost, PROBLEM.costs.floor + more) for more in (0, 1)]


def test_auto_calls_its_methods_as_anyone_would():
    result = rp.solve(PROBLEM, 4, listeners=[log := Log()])
    assert (log.turns[:2], result.proved_by) == (["auto", "dolls"], "dolls")


def test_paused_solvers_are_freed_as_the_run_ends():
    counting([])
    contexts = []

    def leaves_a_child(problem, options, context):
        contexts.extend(map(weakref.ref, (context, context.solve(problem, "count", work=10))))
        context.run("count", work=10)

    rp.register(rp.SolverSpec("leaves", leaves_a_child))
    gc.disable()
    try:
        rp.solve(PROBLEM, solver="leaves")
        assert [context() for context in contexts] == [None, None]
    finally:
        gc.enable()


@pytest.mark.parametrize(("work", "cut_short"), [(20, True), (100, False)])
def test_the_context_that_solve_returns_tells_if_it_was_cut_short(work, cut_short):
    counting([])
    assert rp.Context(PROBLEM).solve(PROBLEM, "count", work=work).should_stop(0) == cut_short


def test_solve_keeps_no_child_alive():
    counting([])
    context = rp.Context(PROBLEM)
    child = weakref.ref(context.solve(PROBLEM, "count", work=10))
    assert child() is None


def test_a_step_that_may_not_be_paused_keeps_the_parents_work_limit():
    def one_long_step(problem, options, context):
        steps = (any(context.should_stop(10) for _ in range(100)) for _ in range(1))
        yield from context.search.whole_steps(steps)

    rp.register(rp.SolverSpec("long", one_long_step))
    context = rp.Context(PROBLEM, work_limit=50)
    context.child(PROBLEM).run("long", work=10)
    assert context.search.ticks == 50


def test_autos_turns_stop_growing():
    problem = PROBLEM.constrained(rp.constraint("buckets", 5), rp.constraint("max-size", 7))
    context = rp.Context(problem)
    endings = {context.run("auto", {"growth": 10**200}, work=1) for _ in range(20)}
    assert endings == {rp.Ending.PAUSED}


def test_a_childs_work_between_turns_is_charged_too():
    counting([])
    child = (context := rp.Context(PROBLEM)).child(PROBLEM)
    child.run("count", work=10)
    child.should_stop(7)
    child.run("count", work=10)
    assert context.search.ticks == 27
