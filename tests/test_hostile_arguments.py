"""No array, dtype or argument may crash the interpreter. Run this under the sanitizers too.

Each call below is valid. Each of its arguments is replaced in turn by every awkward value, in a
child process that must survive. Any exception is a fine answer.
"""

import contextlib
import os
import subprocess
import sys
import warnings
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

import rankplat as rp
from rankplat import kernels
from rankplat.kernels import exact, parsing

RANKS = np.array([[1, 2, 3, 4], [2, 1, 4, 3], [1, 1, 2, 3]])
COSTS = np.array([[0, 1, 2, 3], [4, 0, 1, 2], [3, 4, 0, 1], [2, 3, 4, 0]])
ORDER = np.array([1, 2, 2, 3])
WEIGHTS = np.array([1, 2, 3])
STARTS, ENTRIES, LEVELS = np.array([0, 2, 3, 5]), np.array([0, 1, 2, 3, 0]), np.ones(5)
PROFILE = rp.Profile(RANKS)
PROBLEM = rp.Problem.from_profile(PROFILE)
NUMBERS = [-1, 0, 1, 4, 5, 2**31 - 1, 2**31, -(2**31), 2**32 + 1, 2**63 - 1, -(2**63), 2**64]
NUMBERS += [10**400, 0.5, 2.0, 1e300, 5e-324, np.nan, np.inf, -np.inf]
ODDITIES = [None, True, "", "12", b"\0\1", 1j, object(), [], [[]], [[1], [1, 2]], {}, {1: 2}, len]
ODDITIES += [Decimal(2), Fraction(1, 3), np.int8(-128), np.uint64(2**64 - 1), range(9), PROFILE]
DTYPES = ["?", "i1", "u1", "i4", "u8", ">i8", ">f8", "f2", "g", "c16", "O", "U3", "S3", "M8[s]"]


def awkward(valid):
    yield from NUMBERS + ODDITIES
    yield from (np.array(1), np.empty(0), np.empty((0, 4)), np.empty((4, 0)), np.ones((2, 2, 2)))
    if not isinstance(valid, np.ndarray):
        return
    yield from (valid.astype(dtype) for dtype in DTYPES)
    yield from (valid[::-1], valid.T, valid[:-1], valid[..., :-1], valid[None], -valid, valid * 0)
    yield from (np.repeat(valid, 2, -1), np.repeat(valid, 2, -1)[..., ::2], valid.tolist())
    yield from (np.broadcast_to(valid.flat[1], valid.shape), np.ma.masked_equal(valid, 1))
    yield from (valid.view("V8"), valid.view([("x", "i8")]), memoryview(valid), iter(valid))
    yield np.frombuffer(b"\0" + valid.tobytes(), valid.dtype, offset=1).reshape(valid.shape)
    for number in NUMBERS:
        values = valid.astype(object)
        values.flat[1] = number
        yield values.tolist()


def solved(data, **settings):
    result = rp.solve(data, **{"work_limit": 20_000, "threads": 1, "progress": False} | settings)
    return str(result), result.to_dict(), result.ranks


def with_rules(name):
    def call(*arguments):
        rules = kernels.Rules(4)
        getattr(rules, name)(*arguments)
        return searched(PROBLEM.costs, rules)

    return call


def searched(costs, rules, **settings):
    search = kernels.Search(costs, rules, **settings)
    exact.bb(search)
    return search.best, search.optima, search.events, search.best_neighbour()


def with_search(name):
    def call(*arguments):
        search = kernels.Search(PROBLEM.costs, PROBLEM.rules, all_optima=True)
        getattr(search, name)(*arguments)
        return search.best, search.optima, search.events, search.best_neighbour()

    return call


def summed(*arguments):
    ballots = kernels.Ballots(*arguments)
    return (
        ballots.distances(ORDER),
        ballots.pair_matrix(WEIGHTS, (1, 0, -1)),
        ballots.totals(WEIGHTS),
    )


def solver_calls(solver):
    settings = {"buckets": 2, "seed": 1, "threads": 2, "time_limit": 5, "strict": False}
    for name, value in settings.items():
        yield lambda value, name=name: solved(PROBLEM, solver=solver, **{name: value}), value
    yield lambda ranks: solved(ranks, solver=solver), RANKS
    yield lambda ahead: solved(rp.Problem(ahead, COSTS + COSTS.T), solver=solver), COSTS
    yield lambda weights: solved(PROFILE.with_weights(weights), solver=solver), WEIGHTS


CALLS = {
    "model": [
        (lambda *given: solved(rp.Profile(*given)), RANKS, "abcd", WEIGHTS),
        (lambda last: solved(rp.Profile(RANKS, unranked=last)), "last"),
        (lambda *given: solved(rp.Profile.from_ballots(*given)), "abcd", STARTS, ENTRIES, LEVELS),
        (lambda items: solved(PROFILE.select(items)), np.array([2, 0, 1])),
        (PROFILE.pair_matrix, 1, 0, -1),
        (lambda *given: solved(rp.Problem(*given)), COSTS, COSTS + COSTS.T, "abcd"),
        (rp.Problem.from_profile, PROFILE),
        (PROBLEM.broken_by, ORDER),
        (lambda constraint: solved(PROBLEM.constrained(constraint)), rp.constraint("buckets", 2)),
        (lambda *given: str(rp.Ranking(*given)), ORDER, "abcd"),
        (rp.Ranking.from_buckets, ["a", "b"], "abcd"),
        (lambda ranks: PROBLEM.costs.cost(PROBLEM.ranking(ranks).ranks), ORDER),
    ],
    "settings": [
        (lambda value, name=name: solved(PROBLEM, **{name: value}), value)
        for name, value in {
            "work_limit": 100,
            "all_optima": True,
            "trace": 10,
            "constraints": (),
            "options": {},
            "solver": "bb",
        }.items()
    ],
    "ballots": [
        (summed, 4, STARTS, ENTRIES, LEVELS, "below"),
        (PROFILE.ballots.pair_matrix, WEIGHTS, (1, 0, -1)),
        (PROFILE.ballots.totals, WEIGHTS),
        (PROFILE.ballots.distances, ORDER),
    ],
    "costs": [
        (lambda *given: searched(kernels.PairCosts(*given), kernels.Rules(4)), COSTS, 3),
        (
            lambda *given: kernels.PairCosts.from_ballots(*given).cost(ORDER),
            PROFILE.ballots,
            WEIGHTS,
            9,
        ),
        (PROBLEM.costs.cost, ORDER),
        (PROBLEM.costs.penalty, ORDER),
        (PROBLEM.costs.costs, RANKS),
        (PROBLEM.costs.penalties, RANKS),
        (PROBLEM.costs.move_costs, ORDER, 1),
        (PROBLEM.costs.move, ORDER, 1, 2),
        (PROBLEM.costs.cut_order, np.array([3, 1, 0, 2]), 1, 3),
    ],
    "search": [
        (lambda items: searched(PROBLEM.costs, kernels.Rules(items)), 4),
        (with_rules("bucket_count"), 1, 3),
        (with_rules("bucket_size"), 1, 3),
        (with_rules("relate"), 0, 1, kernels.Relation.AHEAD),
        (with_rules("count"), np.array([0, 1]), 1, 2, 0, 1),
        (searched, PROBLEM.costs, PROBLEM.rules),
        *(
            (lambda value, name=name: searched(PROBLEM.costs, PROBLEM.rules, **{name: value}), 1)
            for name in ("threads", "started", "deadline", "work_limit", "all_optima")
        ),
        (lambda says: searched(PROBLEM.costs, PROBLEM.rules, check=lambda *_: says), -1),
        (with_search("offer"), ORDER),
        *((with_search(name), 5) for name in ("spend", "raise_bound", "count_nodes")),
    ],
    "parsing": [
        (parsing.split_cells, b"a,b\n1,2", b","),
        (parsing.parse_orders, b"1: 2,{1,3}", 0),
        (parsing.best_mentions, STARTS, ENTRIES, LEVELS),
        (rp.read, "example:supervisor"),
        *(
            (lambda value, name=name: rp.read("example:supervisor", **{name: value}), None)
            for name in ("cells", "long", "columns", "weights", "missing", "header", "separator")
        ),
    ],
    "solvers": [
        call
        for solver in ("auto", "bb", "dolls", "subsets", "ils", "quick", "decor")
        for call in solver_calls(solver)
    ],
}


def try_everything(group):
    warnings.simplefilter("ignore")
    for number, (function, *valid) in enumerate(CALLS[group]):
        function(*valid)
        for position, argument in enumerate(valid):
            for value in awkward(argument):
                print(f"call {number}, argument {position}: {value!r:.200}", flush=True)
                with contextlib.suppress(Exception):
                    function(*valid[:position], value, *valid[position + 1 :])


@pytest.mark.parametrize("group", CALLS)
def test_the_interpreter_survives(group, tmp_path):
    # A request for more memory than there is must fail, as it does without the sanitizer.
    options = os.environ.get("ASAN_OPTIONS", "") + ":allocator_may_return_null=1"
    done = subprocess.run(
        [sys.executable, __file__, group],
        capture_output=True,
        text=True,
        check=False,
        cwd=tmp_path,
        env=os.environ | {"ASAN_OPTIONS": options},
    )
    last = done.stdout[done.stdout.rfind("call ") :]
    assert done.returncode == 0, last + done.stderr[:3000]
    assert "runtime error" not in done.stderr


if __name__ == "__main__":
    try_everything(sys.argv[1])
