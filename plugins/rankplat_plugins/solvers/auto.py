"""The default solver: a good incumbent, then the exact method that suits the problem."""

import rankplat as rp


def solve(problem: rp.Problem, options: rp.Options, context: rp.Context) -> None:
    costs = problem.costs
    context.offer(costs.cut_order(costs.borda_order(), problem.min_buckets, problem.max_buckets))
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
