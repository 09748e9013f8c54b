"""The host trusts no solver: it scores the answer, checks it, and derives the status itself."""

from dataclasses import replace

from rankplat.errors import PluginError
from rankplat.host.context import Context
from rankplat.host.specs import SolverSpec
from rankplat.kernels import NO_COST, Stop
from rankplat.model.problem import Problem
from rankplat.model.ranking import Ranking
from rankplat.model.result import Gain, Result, Status, StoppedBy
from rankplat.solving.conflict import conflict
from rankplat.solving.precision import TOLERANCE

_STOPPED_BY: dict[Stop, StoppedBy] = {
    Stop.TIME: "time",
    Stop.WORK: "work",
    Stop.INTERRUPT: "interrupt",
}


def checked_result(context: Context, spec: SolverSpec) -> Result:
    problem, search = context.problem, context.search
    # The search scored each ranking itself when it was offered.
    best, cost, bound = search.best, search.best_cost, search.bound
    ranking = None if best is None else _checked(problem, problem.ranking(best))
    if cost is not None and bound > cost:
        claim = "that no ranking is feasible" if bound == NO_COST else f"a lower bound of {bound}"
        raise PluginError(f"{spec.name} claimed {claim}, but found a ranking of cost {cost}")
    given_cost = None if best is None else problem.cost_of(best)
    lower_bound = given_bound(problem, bound)
    status: Status
    if given_cost is None or lower_bound is None:
        status = "infeasible" if bound == NO_COST else "unknown"
    else:
        lower_bound = min(lower_bound, given_cost)
        status = "optimal" if bound == cost and _is_within(given_cost, lower_bound) else "feasible"
    optima = _optima(context, lower_bound if status == "optimal" else None)
    # Rounding may have moved another optimum off the least integer cost.
    complete = search.optima_complete and not problem.rounding_error and status != "feasible"
    prover = context.prover if status in ("optimal", "infeasible") else None
    unique = _is_unique(context, spec, optima, complete) if status == "optimal" else None
    # Last, since a refuted claim takes the recording with it.
    rounding_gap, tree = status == "feasible" and bound == cost, context.recorded_tree(spec.name)
    if tree is not None and rounding_gap:
        tree = replace(tree, lower_bound=bound - max(1, problem.rounding_error))
    if tree is not None and prover is not None and not prover.built_in:
        tree = replace(tree, claimed_by=prover.name)
    return Result(
        problem=problem,
        solver=spec.name,
        status=status,
        proved_by=None if prover is None else prover.name,
        claimed=prover is not None and not prover.built_in,
        ranking=ranking,
        cost=given_cost,
        lower_bound=lower_bound,
        tau_x=None if given_cost is None else problem.tau_x(given_cost),
        agreement=None if given_cost is None else problem.agreement(given_cost),
        unique=unique,
        optima=optima,
        optima_complete=complete,
        optima_capped=status == "optimal" and search.optima_capped,
        conflict=conflict(context) if status == "infeasible" else (),
        rounding_gap=rounding_gap,
        stopped_by=_stopped_by(context),
        nodes=search.nodes,
        work=search.ticks,
        history=tuple(
            Gain(
                seconds,
                given_cost if upper == cost else _shown(problem, upper),
                given_bound(problem, lower),
            )
            for seconds, upper, lower in search.events
        ),
        tree=tree,
        seconds=search.seconds,
    )


def _stopped_by(context: Context) -> StoppedBy | None:
    stop = context.search.stop
    # An interrupt is always passed on, so that a loop of solves can end too.
    return None if stop != Stop.INTERRUPT and context.finished else _STOPPED_BY.get(stop)


def given_bound(problem: Problem, bound: int) -> float | None:
    return None if bound == NO_COST else problem.bound_of(bound)


def _is_within(cost: float, lower_bound: float) -> bool:
    return cost - lower_bound <= TOLERANCE * abs(cost)


def _shown(problem: Problem, cost: int) -> float | None:
    return None if cost == NO_COST else problem.unscaled(cost)


def _checked(problem: Problem, ranking: Ranking) -> Ranking:
    for constraint in problem.constraints:
        if not constraint.check(ranking):
            raise PluginError(f"the rules of {constraint} allow a ranking that its check refuses")
    return ranking


def _optima(context: Context, proved_bound: float | None) -> list[Ranking] | None:
    if not context.all_optima or proved_bound is None:
        return [] if context.all_optima else None
    problem = context.problem
    return [
        _checked(problem, problem.ranking(ranks))
        for ranks in sorted(context.search.optima, key=lambda ranks: ranks.tolist())
        if problem.given is None or _is_within(problem.cost_of(ranks), proved_bound)
    ]


def _is_unique(
    context: Context, spec: SolverSpec, optima: list[Ranking] | None, complete: bool
) -> bool | None:
    """Also refutes a claimed optimum that a single move improves."""
    search = context.search
    try:
        rival = search.rival_cost()
    except KeyboardInterrupt:
        # Checks in Python can make this slow, and the proof is worth keeping without it.
        return None
    if rival is not None and rival < search.bound:
        raise PluginError(
            f"{spec.name} claimed that cost {search.bound} is optimal, but one move gives {rival}"
        )
    if rival is not None or len(optima or ()) > 1:
        return False
    return True if optima and complete else None
