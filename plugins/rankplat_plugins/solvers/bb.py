"""The paper's branch and bound, as published."""

import rankplat as rp
from rankplat.kernels import exact


def solve(problem: rp.Problem, options: rp.Options, context: rp.Context) -> None:
    exact.bb(context.search)


@rp.hookimpl
def rankplat_solvers() -> list[rp.SolverSpec]:
    return [
        rp.SolverSpec(
            "bb",
            solve,
            "Emond and Mason's branch and bound, inserting one item at a time",
            constraints=rp.ALL_CONSTRAINTS,
            exact=True,
            all_optima=True,
            tracing=True,
        )
    ]
