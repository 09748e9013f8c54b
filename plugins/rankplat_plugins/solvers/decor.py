"""The paper's DECoR, as published."""

import rankplat as rp
from rankplat.kernels import heuristics


def solve(problem: rp.Problem, options: rp.Options, context: rp.Context) -> None:
    heuristics.decor(context.search, context.seed, **options)


@rp.hookimpl
def rankplat_solvers() -> list[rp.SolverSpec]:
    most = heuristics.MOST_STEPS
    options = (
        rp.Option("restarts", 100, "random populations to start from", minimum=1),
        rp.Option("population", 10, "rankings in a population", 4, most),
        rp.Option("patience", 100, "generations without gain that end a restart", 1, most),
        rp.Option("scale", 0.4, "F, the weight of the difference in a mutant", 0, 2),
        rp.Option("crossover", 0.8, "the chance that an item takes the mutant's value", 0, 1),
    )
    summary = "the paper's DECoR heuristic: differential evolution"
    return [rp.SolverSpec("decor", solve, summary, options, constraints={"buckets"})]
