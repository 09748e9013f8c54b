"""The search tree: bound each node by cutting planes, then split it on one pair."""

from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rankplat.kernels import Rules, Search
from rankplat.kernels.relaxation import FREE, Relaxation
from rankplat_plugins.solvers.cuts.rounding import Rounding
from rankplat_plugins.solvers.cuts.rows import RuleRows

if TYPE_CHECKING:
    from rankplat_plugins.solvers.cuts.simplex import Simplex

_SWEEPS = 30
_STRIDE = 0.3
_IDLE_ROUNDS = 3
_STALL_ROUNDS = 3
# Shares of the gap that count as progress.
_ASCENT_GAIN = 0.02
_CUT_GAIN = 0.05
_TRIANGLE_MARGIN = 0.02
_CUT_MARGIN = 0.1
_PROBE_SHARE = 0.1
_OPEN_NODE_BYTES = 2**26
_TICKS_PER_ROUND = 30_000


class Node(NamedTuple):
    bound: int
    #: The bound before rounding, in the relaxation's units.
    estimate: float
    fixed: NDArray[np.uint8]


def branch_and_cut(search: Search, rules: Rules, seed: int, method: str) -> Iterator[None]:
    rounding = Rounding(search, rules, seed)
    rounding.start()
    yield from _Tree(search, rules, rounding, method).explore()


def _can_be_strict(search: Search, rules: Rules) -> bool:
    if rules.min_buckets == rules.items:
        return True
    # If no tie is cheaper than the mean of its two orders, a bucket or its reverse does as well.
    lead = search.costs.lead
    return not (rules.kinds or search.wants_all_optima) and bool((lead + lead.T <= 0).all())


class _Tree:
    def __init__(self, search: Search, rules: Rules, rounding: Rounding, method: str) -> None:
        self._search, self._rounding, self._method = search, rounding, method
        self._lp = Relaxation(search, _can_be_strict(search, rules))
        self._rule_rows = RuleRows(self._lp, rules)
        self._simplex: Simplex | None = None
        self._open: list[Node] = []
        self._bound, self._estimate = search.bound, -np.inf
        if method == "highs":
            self._start_simplex()

    def _start_simplex(self) -> None:
        from rankplat_plugins.solvers.cuts.simplex import Simplex

        self._simplex = Simplex(self._search, self._lp)

    def explore(self) -> Iterator[None]:
        search, lp = self._search, self._lp
        while True:
            search.count_nodes(1)
            closed = yield from self._tighten()
            if not closed:
                self._branch()
            self._open = [node for node in self._open if node.bound < search.cutoff]
            if not self._open:
                break
            self._bound, self._estimate, lp.fixed = self._open.pop(self._next_node(closed))
            yield
        search.exhausted()

    def _next_node(self, closed: bool) -> int:
        """Dives until a node closes, then takes the lowest bound, unless memory is short."""
        if not closed or len(self._open) * self._lp.items**2 > _OPEN_NODE_BYTES:
            return -1
        return min(range(len(self._open)), key=lambda index: self._open[index].estimate)

    def _tighten(self) -> Generator[None, None, bool]:
        """Works on the node while that pays. Returns whether nothing is left in it."""
        search, lp = self._search, self._lp
        while True:
            before, ticks = self._estimate, search.ticks
            if (yield from self._converge()):
                return True
            if self._rounding.allowance > 0:
                self._rounding.round(lp.ahead)
            if lp.probe(int(_PROBE_SHARE * (search.ticks - ticks)) + 50 * lp.items**2):
                return True
            yield
            if self._estimate - before < _CUT_GAIN * self._gap():
                return False
            if not lp.separate_odd_cycles(_CUT_MARGIN):
                return False

    def _gap(self) -> float:
        """How far the estimate is from closing the node."""
        return max(self._lp.in_units(self._search.cutoff) - 1 - self._estimate, 0.1)

    def _converge(self) -> Generator[None, None, bool]:
        """Solves the relaxation, adding triangles. Returns whether its bound closes the node."""
        search, lp = self._search, self._lp
        values: list[float] = []
        while True:
            added = lp.separate_triangles(_TRIANGLE_MARGIN) + self._rule_rows.separate()
            if self._simplex:
                if values and not added:
                    return False
                self._simplex.solve()
            else:
                lp.ascend(_SWEEPS, _STRIDE)
            bound, value = lp.bound()
            self._bound, self._estimate = max(self._bound, bound), max(self._estimate, value)
            if self._bound >= search.cutoff:
                return True
            self._report()
            kept = lp.purge(self._rule_rows.permanent, _IDLE_ROUNDS)
            if self._simplex:
                self._simplex.keep_rows(kept)
            search.spend(_TICKS_PER_ROUND)
            yield
            values.append(value)
            if (
                len(values) > _STALL_ROUNDS
                and max(values[-_STALL_ROUNDS:]) - max(values[:-_STALL_ROUNDS])
                < _ASCENT_GAIN * self._gap()
            ):
                return False

    def _report(self) -> None:
        bounds = (node.bound for node in self._open)
        self._search.raise_bound(min([self._bound, *bounds]))

    def _branch(self) -> None:
        """Splits on a fractional column that the duals lean on."""
        lp = self._lp
        fixed, point, rows = lp.fixed, lp.point, lp.rows
        load = np.bincount(rows.columns, np.repeat(lp.duals, np.diff(rows.starts)), len(point))
        score = np.where(fixed == FREE, (point * (1 - point) + 1e-6) * (load + 1e-6), -1)
        column = int(score.argmax())
        if fixed[column] != FREE:  # a pause came before the probe could offer this leaf
            self._open.append(Node(self._bound, self._estimate, fixed))
            return
        for value in (point[column] <= 0.5, point[column] > 0.5):
            child = fixed.copy()
            child[column] = value
            self._open.append(Node(self._bound, self._estimate, child))
