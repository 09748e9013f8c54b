"""Which constraints of an infeasible problem cannot hold together."""

from rankplat.host.context import Context
from rankplat.kernels import NO_COST, Stop
from rankplat.kernels.search import now
from rankplat.solving.presolve import contradiction

_SECONDS = 1.0
_MAX_TRIALS = 100
# Up to here a search is as cheap as the presolve, and may prove a smaller conflict than it did.
_FEW_ITEMS = 8
_TICKS_A_TRIAL = 5_000_000


def conflict(context: Context) -> tuple[str, ...]:
    """Drops constraints for as long as the rest are proved infeasible, within a small effort.

    So the answer is always a conflict, and one without a spare member unless the effort ran out.
    """
    problem = context.problem
    obvious = contradiction(problem.rules)
    kept = sorted(obvious.sources if obvious else range(len(problem.constraints)))
    if obvious is None or len(problem) <= _FEW_ITEMS:
        kept = _reduced(context, kept, search=True)
    elif not obvious.all_used:
        kept = _reduced(context, kept, search=False)
    return tuple(str(problem.constraints[index]) for index in kept)


def _reduced(context: Context, kept: list[int], search: bool) -> list[int]:
    deadline = min(context.search.deadline, now() + _SECONDS)
    # Halves are tried first, then quarters, so that a few among thousands are found in few trials.
    step, start = len(kept) // 2, 0
    try:
        for _ in range(_MAX_TRIALS):
            if not step or now() >= deadline or context.search.stop == Stop.INTERRUPT:
                break
            rest = kept[:start] + kept[start + step :]
            if rest and _infeasible(context, rest, deadline, search):
                kept = rest
            else:
                start += step
            if start >= len(kept):
                step, start = step // 2, 0
    except KeyboardInterrupt:
        context.search.stop = Stop.INTERRUPT
    return kept


def _infeasible(context: Context, indices: list[int], deadline: float, search: bool) -> bool:
    constraints = context.problem.constraints
    problem = context.problem.unconstrained().constrained(*(constraints[i] for i in indices))
    if contradiction(problem.rules) is not None:
        return True
    if not search:
        return False
    trial = Context(problem, deadline=deadline, work_limit=_TICKS_A_TRIAL)
    trial.run("auto")
    return trial.bound == NO_COST
