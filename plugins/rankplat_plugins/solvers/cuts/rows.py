"""The rules as linear rows. Items i and j are tied when 1 - x[i, j] - x[j, i] is 1.

Buckets are counted by their leaders: x[j, j] is 1 when j is the lowest-numbered item of its bucket.
"""

import numpy as np
from numpy.typing import ArrayLike

from rankplat.kernels import Int64s, Relation, Rules
from rankplat.kernels.relaxation import FREE, Floats, Relaxation

_MARGIN = 0.02


class RuleRows:
    """Adds the rows that stay, and finds more as the point breaks them."""

    def __init__(self, lp: Relaxation, rules: Rules) -> None:
        self._lp, self._rules = lp, rules
        items = lp.items
        self._ahead = np.arange(items * items).reshape(items, items)
        self._leaders = self._ahead.diagonal()
        self._needs_more = rules.min_buckets > 1 and not lp.strict
        self._needs_fewer = rules.max_buckets < items
        self._add_pairs()
        self._add_sizes()
        if self._needs_more or self._needs_fewer:
            fixed = lp.fixed
            fixed[self._leaders] = FREE
            lp.fixed = fixed
            lp.add_row(self._leaders, [], rules.min_buckets)
            lp.add_row([], self._leaders, -rules.max_buckets)
        #: The rows before this one are never dropped.
        self.permanent = len(lp)

    def _apart(self, item: int, others: ArrayLike) -> Int64s:
        """The columns whose sum counts the others that are not tied with the item."""
        index = np.asarray(others, np.intp)
        return np.append(self._ahead[item, index], self._ahead[index, item])

    def _add_pairs(self) -> None:
        for _, item, other, allowed in self._rules.pairs:
            if not allowed & Relation.AHEAD:
                self._lp.add_row([], self._ahead[item, other], 0)
            if not allowed & Relation.BEHIND:
                self._lp.add_row([], self._ahead[other, item], 0)
            if not allowed & Relation.TIED:
                self._lp.add_row(self._apart(item, other), [], 1)

    def _add_sizes(self) -> None:
        items, sizes = self._lp.items, self._rules.sizes
        least = max((rule.least for rule in sizes), default=1)
        most = min((rule.most for rule in sizes), default=items)
        for item in range(items if sizes else 0):
            apart = self._apart(item, np.delete(np.arange(items), item))
            if least > 1:
                self._lp.add_row([], apart, least - items)
            if most < items:
                self._lp.add_row(apart, [], items - most)

    def separate(self) -> int:
        lp = self._lp
        before = len(lp)
        if self._needs_more or self._needs_fewer:
            ahead = lp.ahead
            tied, leads = 1 - ahead - ahead.T, ahead.diagonal()
            for item in range(lp.items):
                if self._needs_more:
                    self._follow(item, tied, leads)
                if self._needs_fewer:
                    self._lead_or_follow(item, tied, leads)
        return len(lp) - before

    def _follow(self, item: int, tied: Floats, leads: Floats) -> None:
        """An item that is tied with an earlier one is no leader. Of earlier items that are apart
        from each other, it is tied with one at most; each tie among them allows one more."""
        chosen: list[int] = []
        gains, total = tied[item, :item].copy(), leads[item]
        while item and gains[best := int(gains.argmax())] > _MARGIN:
            chosen.append(best)
            total += gains[best]
            gains -= tied[best, :item]
            gains[best] = -np.inf
        if total > 1 + _MARGIN:
            among = self._ahead[np.ix_(chosen, chosen)][~np.eye(len(chosen), dtype=bool)]
            least = len(chosen) - 1 - len(among) // 2
            self._lp.add_row(
                self._apart(item, chosen), np.append(among, self._leaders[item]), least
            )

    def _lead_or_follow(self, item: int, tied: Floats, leads: Floats) -> None:
        """An item leads, or some earlier item both leads and is tied with it."""
        by_tie = tied[item, :item] < leads[:item]
        if leads[item] + np.minimum(tied[item, :item], leads[:item]).sum() < 1 - _MARGIN:
            leaders = self._leaders[: item + 1][np.append(~by_tie, True)]
            apart = self._apart(item, np.flatnonzero(by_tie))
            self._lp.add_row(leaders, apart, 1 - int(by_tie.sum()))
