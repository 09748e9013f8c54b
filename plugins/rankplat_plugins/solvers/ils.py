"""Iterated local search: the heuristic for any size and any constraint."""

import math

import rankplat as rp
from rankplat.kernels import heuristics

_TICKS_PER_SQUARED_ITEM = 5000
_LEAST_TICKS = 10**6
_LEAST_TICKS_WITH_CHECKS = 10**8
_MOST_TICKS = 3 * 10**9
_UNLIMITED = 2**61


def solve(problem: rp.Problem, options: rp.Options, context: rp.Context) -> None:
    work = context.search.ticks_left
    if work > _UNLIMITED and math.isinf(context.seconds_left):
        usual = min(_LEAST_TICKS + _TICKS_PER_SQUARED_ITEM * len(problem) ** 2, _MOST_TICKS)
        if problem.checked_in_python:
            usual = max(usual, _LEAST_TICKS_WITH_CHECKS)
        work = int(options["effort"] * usual)
    heuristics.ils(context.search, context.seed, work)


@rp.hookimpl
def rankplat_solvers() -> list[rp.SolverSpec]:
    effort = rp.Option(
        "effort", 1.0, "multiplies the work done when no limit is given", minimum=0, maximum=1e6
    )
    return [
        rp.SolverSpec(
            "ils",
            solve,
            "iterated local search, the heuristic for any size",
            options=(effort,),
            constraints=rp.ALL_CONSTRAINTS,
        )
    ]
