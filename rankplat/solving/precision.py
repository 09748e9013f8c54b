"""Rounds costs that do not fit the solvers' integers as finely as the answer needs."""

import math

from rankplat.host.context import Context
from rankplat.model.problem import Problem

#: Where costs were rounded, `optimal` means that no ranking is cheaper by this share of the cost.
TOLERANCE = 1e-9

# Rounding may move both the bound and the cost, and the optimum may be below the trial's cost.
_WANTED_ERROR = TOLERANCE / 10
# Rounding anew takes several matrices of floats.
_MAX_ITEMS = 3000
_TRIAL_TICKS = 10**7
_TRIAL_TICKS_PER_PAIR = 20


def sharpened(problem: Problem) -> Problem:
    """The same problem, perhaps in finer integers. It depends on nothing else, time included.

    A cost far above that of some feasible ranking takes up the integers' range, though no optimum
    pays it. Lowering it to a ceiling leaves room for the digits of the others.
    """
    if problem.given is None or len(problem) > _MAX_ITEMS:
        return problem
    if problem.ceiling == math.inf and _is_fine(problem, problem.unscaled(problem.costs.floor)):
        return problem
    given, problem = problem.given, problem.rounded_anew(math.inf)
    while not _is_fine(problem, problem.unscaled(problem.costs.floor)):
        trial = Context(
            problem, work_limit=_TRIAL_TICKS + _TRIAL_TICKS_PER_PAIR * len(problem) ** 2
        )
        trial.run("auto")
        cost = 0 if trial.best is None else given.cost(trial.best)
        # A ranking that pays the ceiling then costs more than this one, whatever else it gains.
        needed = 2 * (abs(cost) - given.least)
        if (
            _is_fine(problem, cost)
            or not needed
            or (ceiling := _round_up(needed)) >= problem.ceiling
        ):
            break
        problem = problem.rounded_anew(ceiling)
    return problem


def _is_fine(problem: Problem, cost: float) -> bool:
    return problem.unscaled(problem.rounding_error) <= _WANTED_ERROR * abs(cost)


def _round_up(value: float) -> float:
    """To a power of ten, which leaves decimals exact."""
    return float(f"1e{math.ceil(math.log10(value))}")
