"""Solves the relaxation of a node, adding the rows that its point breaks."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from rankplat.kernels import Int32s, Rules, Search
from rankplat.kernels.relaxation import Bound, Relaxation
from rankplat_plugins.solvers.cuts.rows import add_rules

if TYPE_CHECKING:
    from rankplat_plugins.solvers.cuts.simplex import Simplex

#: A row is added when the point breaks it by this much.
MARGIN = 0.02

_EARLY_SWEEPS = 25
_LATE_SWEEPS = 50
_MANY_ROWS = 0.02
_STRIDE = 1.2
_ROUNDS_PER_PURGE = 2
_IDLE_PURGES = 3
_TICKS_PER_PURGE = 40_000
# Ascent has settled when a few rounds gained little, and the point costs about what the duals
# prove. Both are shares of the gap that is left.
_FEW_ROUNDS = 2
_LITTLE_GAIN = 0.05
_AGREEMENT = 0.2
_LEAST_GAP = 0.1
_SHARE_OF_ROOT_GAP = 0.5
# Ascent is stuck when this many rounds gained little without that agreement.
_STUCK_ROUNDS = 12
_SIMPLEX_TERMS = 5_000


class Bounder:
    """`leader_order` is needed when the rules count buckets."""

    def __init__(
        self, search: Search, lp: Relaxation, rules: Rules, leader_order: Int32s | None, method: str
    ) -> None:
        self._search, self._lp = search, lp
        self._leader_order, self._method = leader_order, method
        self._simplex: Simplex | None = None
        self._rounds, self._stuck = 0, False
        #: The root's unrounded bound, once the root has been split.
        self.root_estimate: float | None = None
        add_rules(lp, rules)
        self._rule_rows = len(lp)

    def gap(self, estimate: float) -> float:
        """How far an unrounded bound is from closing its node, as the scale for all tolerances.

        Deep in the tree it is overstated, since branching is cheaper there than precision.
        """
        wanted, root = self._lp.dearest_wanted, self.root_estimate
        least = 0 if root is None else _SHARE_OF_ROOT_GAP * (wanted - root)
        return max(wanted - estimate, least, _LEAST_GAP)

    def forget_basis(self) -> None:
        """For when the relaxation's rows were replaced."""
        self._simplex = None

    def bounds(self) -> Iterator[Bound]:
        """A bound after each round, until more rounds would not pay."""
        if self._method == "highs":
            yield from self._by_simplex()
            return
        best: list[float] = []
        while True:
            added = self._separate()
            # While many rows are still missing, a precise point would be wasted.
            early = added > _MANY_ROWS * len(self._lp)
            self._lp.ascend(_EARLY_SWEEPS if early else _LATE_SWEEPS, _STRIDE)
            self._rounds += 1
            if self._rounds % _ROUNDS_PER_PURGE == 0:
                self._purge()
            yield (bound := self._lp.bound())
            best.append(max([bound.estimate, *best[-1:]]))
            gap = self.gap(best[-1])
            agreed = abs(bound.point_cost - best[-1]) < _AGREEMENT * gap
            rounds = _FEW_ROUNDS if agreed else _STUCK_ROUNDS
            if len(best) > rounds and best[-1] - best[-1 - rounds] < _LITTLE_GAIN * gap:
                break
        # Once is no reason to change method: the probe's fixings usually free the ascent.
        again, self._stuck = self._stuck and not agreed, not agreed
        if again and self._method == "auto" and self._lp.terms <= _SIMPLEX_TERMS:
            yield from self._by_simplex()

    def _by_simplex(self) -> Iterator[Bound]:
        from rankplat_plugins.solvers.cuts.simplex import Simplex

        self._simplex = self._simplex or Simplex(self._search, self._lp)
        best = -math.inf
        while True:
            done = self._simplex.solve()
            yield (bound := self._lp.bound())
            if not done:
                continue
            # Without a gain, the same rows could be dropped and found again for ever.
            if bound.estimate > best + _LITTLE_GAIN * self.gap(bound.estimate):
                best = bound.estimate
                self._purge()
            if not self._separate():
                return

    def _separate(self) -> int:
        added = self._lp.separate_triangles(MARGIN)
        if self._leader_order is not None:
            added += self._lp.separate_leaders(MARGIN, self._leader_order)
        return added

    def _purge(self) -> None:
        kept = self._lp.purge(self._rule_rows, _IDLE_PURGES)
        if self._simplex:
            self._simplex.keep_rows(kept)
        self._search.spend(_TICKS_PER_PURGE + 15 * self._lp.terms)
