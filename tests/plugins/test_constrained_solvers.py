"""Every exact solver against enumeration, under random combinations of constraints."""

from collections import Counter

import numpy as np
import pytest

import rankplat as rp
from support import oracle
from support.constraints import random_constraints
from support.inputs import random_problem
from support.plugins import built_in_solvers

EXACT = [spec for spec in built_in_solvers() if spec.exact and spec.constraints]


@pytest.mark.parametrize("spec", EXACT, ids=lambda spec: spec.name)
def test_optima_and_infeasibility(spec):
    seen = Counter()
    for seed in range(150):
        rng = np.random.default_rng(seed)
        plain = random_problem(rng, int(rng.choice([2, 3, 4, 5, 5, 5, 6])))
        problem = plain.constrained(*random_constraints(rng, plain, spec.constraints))
        listing = spec.all_optima and seed % 2 == 0
        result = rp.solve(problem, solver=spec.name, all_optima=listing, threads=1)
        cost, optima = oracle.optima(problem)
        assert (result.status, result.cost) == ("optimal" if optima else "infeasible", cost), seed
        if listing:
            assert {tuple(each.ranks.tolist()) for each in result.optima} == optima, seed
        elif optima:
            assert tuple(result.ranks.tolist()) in optima, seed
        if not optima and problem.min_buckets <= problem.max_buckets:
            # The presolve spares the solver most contradictions; it must find them too.
            context = rp.Context(problem)
            context.run(spec.name)
            assert (context.best, context.bound) == (None, rp.kernels.NO_COST), seed
        seen.update([result.status, *problem.constraint_kinds])
    assert seen.keys() == {"optimal", "infeasible", *spec.constraints}
