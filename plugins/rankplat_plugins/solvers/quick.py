"""The paper's QUICK, as published."""

import rankplat as rp
from rankplat.kernels import heuristics


def solve(problem: rp.Problem, options: rp.Options, context: rp.Context) -> None:
    heuristics.quick(context.search, context.seed, **options)


@rp.hookimpl
def rankplat_solvers() -> list[rp.SolverSpec]:
    options = (
        rp.Option("restarts", 100, "random rankings to start from", minimum=1),
        rp.Option("passes", 2, "times that each item is moved", 1, heuristics.MOST_STEPS),
    )
    summary = "the paper's QUICK heuristic: each item in turn moves to its cheapest place"
    return [rp.SolverSpec("quick", solve, summary, options, constraints={"buckets"})]
