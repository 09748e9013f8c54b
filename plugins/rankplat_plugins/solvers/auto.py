"""The default solver: a good incumbent, then turns for the exact methods that suit the problem."""

from collections.abc import Callable
from functools import partial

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
_LONG_TURN = 4 * 10**8
_TURN_GROWTH = 4
_TREE_TURN = 10**7
_DOLLS_MEMORY = 350 * 10**6
# A bucket limit that accounts for less of the penalty than this leaves the LP nearly tight.
_LOOSE_LIMIT = 0.02
_LINEAR = frozenset({"buckets", "pairs", "sizes"})


def solve(problem: rp.Problem, options: rp.Options, context: rp.Context) -> None:
    items = len(problem)
    if items <= _FEW_ITEMS and problem.max_buckets <= _FEW_BUCKETS:
        # Nearly all of these end here, in less time than choosing would take.
        _dolls(context, _FIRST_TURN)
        if _is_over(context):
            return
    constrained = problem.constraint_kinds - {"buckets"}
    if constrained and problem.max_buckets <= _FEW_BUCKETS and items > exact.SUBSETS_MAX_ITEMS:
        # Constraints that bind hard leave dolls with a poor early bound.
        _dolls(context, _LONG_TURN)
        if not _is_over(context):
            _relaxation(context, _LONG_TURN)
    methods = [] if _is_over(context) else _methods(problem, context)
    turn = max(_FIRST_TURN, 50 * items**2)
    while not _is_over(context):
        for method in list(methods):
            if not _is_over(context) and not method(None if len(methods) == 1 else turn):
                methods.remove(method)
        methods = methods or [partial(_named, context, "ils")]
        turn *= _TURN_GROWTH
    if problem.max_buckets > _FEW_BUCKETS and context.tree.recording:
        # cuts and subsets leave no tree, so bb shows how far their answer prunes one.
        context.run("bb", work=_TREE_TURN)


def _methods(problem: rp.Problem, context: rp.Context) -> list[Method]:
    items, buckets = len(problem), problem.max_buckets
    dolls = partial(_dolls, context)
    ils, bb, cuts, subsets = (
        partial(_named, context, name) for name in ("ils", "bb", "cuts", "subsets")
    )
    linear = problem.constraint_kinds <= _LINEAR
    in_c = not problem.checked_in_python
    if in_c and items <= _ITEMS_FOR_SUBSETS_ALONE:
        return [subsets]
    methods: list[Method] = []
    if in_c and items <= exact.SUBSETS_MAX_ITEMS:
        methods.append(subsets)
    if buckets <= _SOME_BUCKETS and not (methods and buckets > _FEW_BUCKETS):
        methods.append(dolls)
    if buckets > _FEW_BUCKETS or _limit_is_loose(problem, context):
        methods.append(cuts if linear else partial(_relaxation, context))
    if not linear and buckets > _FEW_BUCKETS:
        methods += [ils, bb]
    elif items > _MANY_ITEMS:
        methods.append(ils)
    return methods


def _is_over(context: rp.Context) -> bool:
    return context.finished or context.should_stop(0)


def _dolls(context: rp.Context, work: int | None) -> bool:
    with context.search.turn(context.search.ticks_left if work is None else work):
        return exact.dolls(context.search, context.seed, _DOLLS_MEMORY)


def _named(context: rp.Context, solver: str, work: int | None) -> bool:
    """An exact solver that returns before its turn ends, without a proof, has given up."""
    search = context.search
    with search.turn(search.ticks_left if work is None else work):
        context.run(solver)
        return solver == "ils" or context.should_stop(0)


def _limit_is_loose(problem: rp.Problem, context: rp.Context) -> bool:
    """Whether a ranking with any number of buckets would be hardly any cheaper."""
    if len(problem) > _MANY_ITEMS:
        return False
    work = 10 * len(problem) ** 2
    context.run("ils", work=work)
    free = context.solve(problem.unconstrained(), "ils", work=work).best_cost
    if context.best_cost is None or free is None:
        return False
    return context.best_cost - free <= _LOOSE_LIMIT * (context.best_cost - problem.costs.floor)


def _relaxation(context: rp.Context, work: int | None) -> bool:
    """Bounds the problem by its linear rules alone. Their optimum may well meet the others."""
    relaxed = context.problem.unconstrained().constrained(_LinearPart(context.problem.rules))
    inner = context.solve(relaxed, "cuts", work=work)
    context.report_bound(inner.bound)
    if inner.best is not None:
        context.offer(inner.best)
    return not inner.finished and inner.should_stop(0)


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
            if count.first == count.last in (1, -1) and count.least >= len(count.members):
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
