"""Russian-doll search: exact for a small number of buckets, up to hundreds of items."""

import rankplat as rp
from rankplat.kernels import exact

_USUAL_MB = 4000


def solve(problem: rp.Problem, options: rp.Options, context: rp.Context) -> None:
    megabytes = options["memory"] or min(_USUAL_MB, exact.spare_memory(context.search) // 10**6)
    if not exact.dolls(context.search, context.seed, megabytes * 10**6):
        raise rp.Declined(
            f"dolls needs more than {megabytes:,} MB for {len(problem):,} items in up to "
            f"{problem.max_buckets:,} buckets; raise its option memory, or use auto"
        )


@rp.hookimpl
def rankplat_solvers() -> list[rp.SolverSpec]:
    meaning = f"megabytes for its tables; 0 is {_USUAL_MB:,}, or half of what the machine can spare"
    memory = rp.Option("memory", 0, meaning, minimum=0)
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
