"""Russian-doll search: exact for a small number of buckets, up to hundreds of items."""

import rankplat as rp
from rankplat.kernels import exact


def solve(problem: rp.Problem, options: rp.Options, context: rp.Context) -> None:
    if not exact.dolls(context.search, context.seed, options["memory"] * 10**6):
        raise rp.InputError(
            f"dolls needs more than {options['memory']:,} MB for {len(problem):,} items in up to "
            f"{problem.max_buckets:,} buckets; raise its option memory, or use auto"
        )


@rp.hookimpl
def rankplat_solvers() -> list[rp.SolverSpec]:
    memory = rp.Option("memory", 4000, "about how many megabytes its tables may take", minimum=1)
    return [
        rp.SolverSpec(
            "dolls",
            solve,
            "Russian-doll search, exact for a small number of buckets",
            options=(memory,),
            constraints=rp.ALL_CONSTRAINTS,
            exact=True,
            all_optima=True,
            tracing=True,
        )
    ]
