"""Incumbents: orders read from the relaxation, then polished by local search."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rankplat.kernels import Int32s, Rules, Search, heuristics
from rankplat.kernels.relaxation import Relaxation
from rankplat_plugins.solvers.cuts.rows import counts_buckets

_DESCENT_TICKS_PER_PAIR = 20
_TICKS_PER_TRIAL = 50_000
_SHARE_OF_WORK = 0.15


def dense_ranks(keys: NDArray[Any]) -> Int32s:
    """Bucket numbers 1..b in the order of the keys."""
    return (np.unique(keys, return_inverse=True)[1] + 1).astype(np.int32)


class Rounding:
    def __init__(self, search: Search, rules: Rules, seed: int) -> None:
        self._search, self._rules, self._seed = search, rules, seed
        self._descent = _DESCENT_TICKS_PER_PAIR * search.items**2
        self._first_tick, self._spent = search.ticks, 0

    def start(self) -> None:
        heuristics.ils(self._search, self._seed, self._descent)

    def strict_order(self) -> Int32s:
        """The items in a good order, whatever the rules."""
        search, rules = self._search, Rules(self._search.items)
        rules.bucket_count(rules.items)
        trial = Search(search.costs, rules, deadline=search.deadline)
        heuristics.ils(trial, self._seed, 10 * self._descent)
        search.spend(trial.ticks)
        assert trial.best is not None
        return np.argsort(trial.best).astype(np.int32)

    def round(self, lp: Relaxation) -> None:
        """Offers a ranking near the point, unless rounding has had its share of the work."""
        search, rules = self._search, self._rules
        allowance = int(_SHARE_OF_WORK * (search.ticks - self._first_tick)) - self._spent
        if allowance < 0 or search.bound == search.best_cost:
            return
        self._seed += 1
        ahead = lp.ahead
        order = np.argsort(ahead.sum(axis=0) - ahead.sum(axis=1), kind="stable")
        # A search of its own, since local search starts from the best ranking that it knows.
        trial = Search(search.costs, rules, deadline=search.deadline, work_limit=search.ticks_left)
        trial.offer(heuristics.cut_in_time(search, order, rules.min_buckets, rules.max_buckets))
        trial.raise_bound(search.bound)
        heuristics.ils(trial, self._seed, max(self._descent, allowance))
        if (best := trial.best) is not None:
            search.offer(best)
        cut_rows = rules.max_buckets if counts_buckets(rules) else 1
        work = trial.ticks + (5 + cut_rows // 8) * search.items**2 + _TICKS_PER_TRIAL
        self._spent += work
        search.spend(work)
