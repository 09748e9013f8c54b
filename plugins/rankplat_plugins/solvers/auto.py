"""The default solver: a good incumbent, then turns for the exact methods that suit the problem."""

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

import rankplat as rp
from rankplat.kernels import exact

# Takes a number of ticks, or None for no limit, and returns whether another turn could help.
Method = Callable[[int | None], bool]

_FEW_BUCKETS = 8
_SOME_BUCKETS = 14
_ITEMS_FOR_SUBSETS_ALONE = 16
_FEW_ITEMS = 64
_MANY_ITEMS = 500
_FIRST_TURN = 10**7
_LONG_TURN = 10**8
_TURN_GROWTH = 4
_TREE_TURN = 10**7
_DOLLS_MEMORY = 350 * 10**6
# A bucket limit that accounts for less of the penalty than this leaves the LP nearly tight.
_LOOSE_LIMIT = 0.02
_MOST_IMPLIED_PAIRS = 10_000
_SAMPLED_ITEMS = 8
_LINEAR = frozenset({"buckets", "pairs", "sizes"})


def solve(problem: rp.Problem, options: rp.Options, context: rp.Context) -> None:
    items = len(problem)
    if items <= _FEW_ITEMS and problem.max_buckets <= _FEW_BUCKETS:
        # Nearly all of these end here, in less time than choosing would take.
        _dolls(context, _FIRST_TURN)
        if _is_over(context):
            return
    methods = _methods(problem, context)
    turn = max(_FIRST_TURN, 50 * items**2)
    while methods and not _is_over(context):
        for method in list(methods):
            if not _is_over(context) and not method(None if len(methods) == 1 else turn):
                methods.remove(method)
        turn *= _TURN_GROWTH
    # Building a large problem can use up the limit, and ils still gives a ranking then.
    if not context.finished and (context.best_cost is None or not context.should_stop(0)):
        context.run("ils")
    if problem.max_buckets > _FEW_BUCKETS and context.tree.recording:
        # cuts and subsets leave no tree, so bb shows how far their answer prunes one.
        context.run("bb", work=_TREE_TURN)


def _methods(problem: rp.Problem, context: rp.Context) -> list[Method]:
    items, buckets, kinds = len(problem), problem.max_buckets, problem.constraint_kinds
    few_buckets, linear, constrained = (
        buckets <= _FEW_BUCKETS,
        kinds <= _LINEAR,
        kinds - {"buckets"},
    )
    small = items <= exact.SUBSETS_MAX_ITEMS and "check" not in kinds
    bb, cuts, subsets = (partial(_named, context, name) for name in ("bb", "cuts", "subsets"))
    # subsets can test some counts only on complete rankings, so it needs company there.
    sure = small and "counts" not in kinds
    if sure and items <= _ITEMS_FOR_SUBSETS_ALONE:
        return [subsets]
    methods: list[Method] = [subsets] if small else []
    if few_buckets or (not sure and (small or buckets <= _SOME_BUCKETS)):
        methods.append(partial(_dolls, context))
    if constrained or items > _MANY_ITEMS:
        # Under constraints a good ranking takes finding, and the exact methods depend on one.
        methods.insert(0 if constrained else len(methods), partial(_ils, context))
    if linear and (not few_buckets or _limit_is_loose(problem, context)):
        methods.append(cuts)
    elif constrained:
        methods.append(_Relaxation(context, few_buckets))
    if not linear and not few_buckets:
        methods.append(bb)
    return methods


def _is_over(context: rp.Context) -> bool:
    return context.finished or context.should_stop(0)


def _dolls(context: rp.Context, work: int | None) -> bool:
    memory = min(_DOLLS_MEMORY, exact.spare_memory(context.search))
    with context.search.turn(context.search.ticks_left if work is None else work):
        return exact.dolls(context.search, context.seed, memory)


def _named(context: rp.Context, solver: str, work: int | None) -> bool:
    """An exact solver that returns before its turn ends, without a proof, has given up."""
    search = context.search
    with search.turn(search.ticks_left if work is None else work):
        context.run(solver)
        return context.should_stop(0)


def _ils(context: rp.Context, work: int | None) -> bool:
    """Half a turn, and no more once nothing is left to improve."""
    context.run("ils", work=None if work is None else work // 2)
    return context.best_cost != context.bound


def _limit_is_loose(problem: rp.Problem, context: rp.Context) -> bool:
    """Whether a ranking with any number of buckets would be hardly any cheaper."""
    lead = problem.costs.lead
    sample = slice(None, None, len(problem) // _SAMPLED_ITEMS + 1)
    # Only pairs that would rather tie keep the free optimum to a few buckets.
    if len(problem) > _MANY_ITEMS or np.minimum(lead[sample], lead.T[sample]).max() <= 0:
        return False
    work = 50 * len(problem) ** 2
    context.run("ils", work=work)
    free = context.solve(problem.unconstrained(), "ils", work=work).best_cost
    if context.best_cost is None or free is None:
        return False
    return context.best_cost - free <= _LOOSE_LIMIT * (context.best_cost - problem.costs.floor)


class _Relaxation:
    """Bounds the problem by its linear rules alone. Their optimum may well meet the others."""

    def __init__(self, context: rp.Context, briefly: bool) -> None:
        self._context, self._briefly = context, briefly

    @cached_property
    def _problem(self) -> rp.Problem:
        problem = self._context.problem
        return problem.unconstrained().constrained(_LinearPart(problem.rules))

    def __call__(self, work: int | None) -> bool:
        inner = self._context.solve(self._problem, "cuts", work=work)
        self._context.report_bound(inner.bound)
        if inner.best is not None:
            self._context.offer(inner.best)
        had_enough = self._briefly and (work is None or work >= _LONG_TURN)
        return not (had_enough or inner.finished) and inner.should_stop(0)


class _LinearPart(rp.Constraint):
    """The rules that `cuts` can state. It is only ever searched, so nothing asks its check."""

    def __init__(self, rules: rp.Rules) -> None:
        self._rules = rules

    def check(self, ranking: rp.Ranking) -> bool:
        return True

    def reduce(self, problem: rp.Problem, rules: rp.Rules) -> bool:
        given = self._rules
        rules.bucket_count(given.min_buckets, given.max_buckets)
        for size in given.sizes:
            rules.bucket_size(size.least, size.most)
        for pair in given.pairs:
            rules.relate(pair.item, pair.other, rp.Relation(pair.allowed))
        for count in given.counts:
            # An item in the first bucket is behind none, and one in the last is ahead of none.
            pinned = count.first == count.last in (1, -1) and count.least >= len(count.members)
            pairs = len(rules.pairs) + len(count.members) * len(problem)
            if pinned and pairs <= _MOST_IMPLIED_PAIRS:
                side = rp.Relation.AHEAD if count.first == 1 else rp.Relation.BEHIND
                for item in count.members:
                    for other in set(range(len(problem))) - {item}:
                        rules.relate(item, other, side | rp.Relation.TIED)
        return True


@rp.hookimpl
def rankplat_solvers() -> list[rp.SolverSpec]:
    return [
        rp.SolverSpec(
            "auto",
            solve,
            "a good incumbent, then the exact methods that suit the problem",
            constraints=rp.ALL_CONSTRAINTS,
            exact=True,
            all_optima=True,
            tracing=True,
            time_limit=10,
        )
    ]
