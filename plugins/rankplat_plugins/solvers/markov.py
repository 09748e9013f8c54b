"""MC1 to MC3: order the items by how often a walk towards better items visits them."""

from collections.abc import Callable
from functools import partial

import numpy as np

import rankplat as rp
from rankplat_plugins.solvers._scored import Scores, judges_of, ranking_by

CHAINS = {
    "mc1": "a Markov chain that moves to an item if any judge prefers it",
    "mc2": "a Markov chain that moves to an item if at least half of the judges prefer it",
    "mc3": "a Markov chain that moves to an item by the share of judges who prefer it",
}
JUMP = rp.Option("jump", 0.15, "the chance of a uniform jump", minimum=0.001, maximum=1)

_CHAIN = rp.Option("chain", "mc3", choices=tuple(CHAINS))
_SETTLED = 1e-14


def stationary(
    profile: rp.Profile,
    chain: str,
    jump: float = 0.15,
    should_stop: Callable[[int], bool] = lambda work: False,
) -> Scores:
    """The long-run share of visits to each item."""
    count, jump = len(profile.items), JUMP.parse(jump)
    arriving = _willingness(profile, _CHAIN.parse(chain))
    np.fill_diagonal(arriving, 0)
    np.fill_diagonal(arriving, count - arriving.sum(axis=0))
    shares = np.full(count, 1 / count)
    # Each step shrinks the error by the factor 1 - jump or better.
    for _ in range(1 - int(np.log(_SETTLED) / jump)):
        before, shares = shares, (jump + (1 - jump) * (arriving @ shares)) / count
        if np.abs(shares - before).sum() < _SETTLED or should_stop(count * count):
            break
    return shares


def _willingness(profile: rp.Profile, chain: str) -> Scores:
    """[b, a] is the chance that a walk at a accepts a proposed move to b."""
    prefer = profile.pair_matrix(1, 0, 0)
    if chain == "mc1":
        return np.asarray(prefer > 0, np.float64)
    asked = np.maximum(profile.pair_matrix(1, 1, 1), 1)
    return np.asarray(2 * prefer >= asked if chain == "mc2" else prefer / asked, np.float64)


def solve(
    chain: str, problem: rp.Problem, options: rp.Options, context: rp.Context
) -> rp.kernels.Int32s:
    shares = stationary(judges_of(problem, chain), chain, options["jump"], context.should_stop)
    return ranking_by(-shares, problem)


@rp.hookimpl
def rankplat_solvers() -> list[rp.SolverSpec]:
    return [
        rp.SolverSpec(chain, partial(solve, chain), summary, (JUMP,), constraints={"buckets"})
        for chain, summary in CHAINS.items()
    ]
