"""Holds a solver's answer against the truth. Each function returns what is wrong, or ''."""

import numpy as np

from rankplat.authoring.cases import MAX_ENUMERATED, Case, all_rankings
from rankplat.authoring.worker import Answer
from rankplat.host.specs import SolverSpec
from rankplat.model.problem import Problem
from rankplat.solving import solve

_RIVAL_TICKS = 5_000_000


def false_claim(spec: SolverSpec, case: Case, answer: Answer) -> str:
    """The host has already rescored the ranking and checked it against the constraints."""
    problem = case.problem
    enumerable = len(problem) <= MAX_ENUMERATED
    cost, rankings = _optima(problem) if enumerable else _good_ranking(problem)
    if cost is not None:
        proof = f"{_shown(problem, min(rankings))} is feasible and costs {cost}"
        if answer.bound is None:
            return f"it claims that no ranking is feasible, but {proof}"
        if answer.bound > cost and answer.status == "optimal":
            return f"it claims that cost {answer.cost} is optimal, but {proof}"
        if answer.bound > cost:
            return f"it claims a lower bound of {answer.bound}, but {proof}"
        if answer.optima_complete and answer.cost == cost and (missed := rankings - answer.optima):
            return f"it claims to list every optimum, but lacks {_shown(problem, min(missed))}"
    return "" if answer.stopped_by else _unfinished(spec, case, answer)


def _unfinished(spec: SolverSpec, case: Case, answer: Answer) -> str:
    """What a solver that no limit stopped has left undone."""
    if answer.ranks is None and not case.constraints:
        return "it gave no ranking; return one, or pass it to context.report"
    if spec.exact and answer.status not in ("optimal", "infeasible"):
        return "it is declared exact, but gave no proof; call context.report_exhausted()"
    listing = case.settings.get("all_optima") and answer.status == "optimal"
    if listing and not answer.optima_complete:
        return "it is declared to list all optima, but never called context.report_exhausted()"
    return ""


def difference(case: Case, first: Answer, second: Answer) -> str:
    if "time" in (first.stopped_by, second.stopped_by) or first.ranks == second.ranks:
        return ""
    one, other = (_shown(case.problem, answer.ranks) for answer in (first, second))
    return f"{one} and then {other}"


def _optima(problem: Problem) -> tuple[float | None, set[tuple[int, ...]]]:
    """By the constraints' own checks, and not by the rules that solvers are given."""
    rankings = all_rankings(len(problem))
    costs = problem.costs.costs(rankings)
    least, found = None, set()
    for row in np.argsort(costs, kind="stable"):
        if least is not None and costs[row] > least:
            break
        ranking = problem.ranking(rankings[row])
        if all(constraint.check(ranking) for constraint in problem.constraints):
            least = int(costs[row])
            found.add(tuple(ranking.ranks.tolist()))
    return least, found


def _good_ranking(problem: Problem) -> tuple[float | None, set[tuple[int, ...]]]:
    """Too large to enumerate, but any ranking refutes the bounds above its cost."""
    rival = solve(problem, solver="ils", work_limit=_RIVAL_TICKS, threads=1, progress=False)
    return rival.cost, {tuple(rival.ranking.ranks.tolist())} if rival.ranking else set()


def _shown(problem: Problem, ranks: tuple[int, ...] | None) -> str:
    return "no ranking" if ranks is None else str(problem.ranking(np.array(ranks, np.int32)))
