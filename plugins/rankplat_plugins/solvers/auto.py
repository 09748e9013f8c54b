"""The default solver: a good incumbent, then the exact method that suits the problem."""

import rankplat as rp

_SUBSETS_ITEMS = 16


def solve(problem: rp.Problem, options: rp.Options, context: rp.Context) -> None:
    few_buckets = problem.max_buckets <= 8 and problem.min_buckets > 1
    if few_buckets:
        context.run("dolls")
    elif len(problem) <= _SUBSETS_ITEMS and not (
        problem.constraint_kinds & {"counts", "check"} or context.tree.recording
    ):
        context.run("subsets")
    else:
        context.run("ils", work=10**7)
        context.run("bb")


@rp.hookimpl
def rankplat_solvers() -> list[rp.SolverSpec]:
    return [
        rp.SolverSpec(
            "auto",
            solve,
            "a good incumbent, then the exact method that suits the problem",
            constraints=rp.ALL_CONSTRAINTS,
            exact=True,
            all_optima=True,
            tracing=True,
            time_limit=10,
        )
    ]
