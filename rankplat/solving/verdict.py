"""The host trusts no solver: it scores the answer, checks it, and derives the status itself."""

from rankplat.errors import PluginError
from rankplat.host.context import Context
from rankplat.host.specs import SolverSpec
from rankplat.kernels import NO_COST, Stop
from rankplat.model.problem import Problem
from rankplat.model.ranking import Ranking
from rankplat.model.result import Gain, Result, Status, StoppedBy
from rankplat.solving.conflict import conflict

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
    status: Status
    if cost is None:
        status = "infeasible" if bound == NO_COST else "unknown"
    else:
        status = "optimal" if bound == cost else "feasible"
    optima = _optima(context, status) if context.all_optima else None
    return Result(
        problem=problem,
        solver=spec.name,
        status=status,
        ranking=ranking,
        cost=None if cost is None else problem.unscaled(cost),
        lower_bound=_shown(problem, bound),
        tau_x=None if cost is None else problem.tau_x(cost),
        agreement=None if cost is None else problem.agreement(cost),
        unique=_is_unique(context, spec, optima) if status == "optimal" else None,
        optima=optima,
        optima_complete=search.optima_complete,
        optima_capped=status == "optimal" and search.optima_capped,
        conflict=conflict(context) if status == "infeasible" else (),
        stopped_by=_stopped_by(context),
        nodes=search.nodes,
        work=search.ticks,
        history=tuple(
            Gain(seconds, _shown(problem, upper), _shown(problem, lower))
            for seconds, upper, lower in search.events
        ),
        tree=context.recorded_tree(spec.name),
        seconds=search.seconds,
    )


def _stopped_by(context: Context) -> StoppedBy | None:
    stop = context.search.stop
    # An interrupt is always passed on, so that a loop of solves can end too.
    return None if stop != Stop.INTERRUPT and context.finished else _STOPPED_BY.get(stop)


def _shown(problem: Problem, cost: int) -> float | None:
    return None if cost == NO_COST else problem.unscaled(cost)


def _checked(problem: Problem, ranking: Ranking) -> Ranking:
    for constraint in problem.constraints:
        if not constraint.check(ranking):
            raise PluginError(f"the rules of {constraint} allow a ranking that its check refuses")
    return ranking


def _optima(context: Context, status: Status) -> list[Ranking]:
    if status != "optimal":
        return []
    problem = context.problem
    in_order = sorted(context.search.optima, key=lambda ranks: ranks.tolist())
    return [_checked(problem, problem.ranking(ranks)) for ranks in in_order]


def _is_unique(context: Context, spec: SolverSpec, optima: list[Ranking] | None) -> bool | None:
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
    return True if optima and search.optima_complete else None
