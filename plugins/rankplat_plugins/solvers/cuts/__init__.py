"""Branch and cut: exact for a free or large number of buckets, and for strict orders."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import rankplat as rp

# A search that gives this solver several turns gets it back where it left off.
_paused: WeakKeyDictionary[rp.Context, Iterator[None]] = WeakKeyDictionary()


def solve(problem: rp.Problem, options: rp.Options, context: rp.Context) -> None:
    from rankplat_plugins.solvers.cuts.parts import solve_in_parts

    steps = _paused.pop(context, None) or solve_in_parts(
        context.search, problem.rules, context.seed, options["lp"]
    )
    for _ in steps:
        if context.finished:
            return
        if context.should_stop(0):
            _paused[context] = steps
            return


@rp.hookimpl
def rankplat_solvers() -> list[rp.SolverSpec]:
    method = rp.Option(
        "lp",
        "auto",
        "solves the relaxations: dual ascent, HiGHS, or ascent with HiGHS where it stalls",
        choices=("auto", "ascent", "highs"),
    )
    return [
        rp.SolverSpec(
            "cuts",
            solve,
            "branch and cut, exact for a free or large number of buckets and for strict orders",
            options=(method,),
            constraints=("buckets", "pairs", "sizes"),
            exact=True,
            all_optima=True,
        )
    ]
