"""Counting arguments: whether the buckets have room for what the rules put in them."""

from collections import Counter

import numpy as np

from rankplat.kernels import Int64s, Relation, Rules
from rankplat.solving.distances import Distances

# Limits on effort. Leaving out a group or giving up can only miss a contradiction.
_MAX_GROUPS = 64
_MAX_CELLS = 70_000_000


def overfull(rules: Rules, distances: Distances) -> bool:
    """Whether counting rules out every bucket count."""
    room = _Room(rules)
    counts = distances.bucket_counts
    affordable = _MAX_CELLS // room.cells
    ruled_out = all(not room.fits(each, *distances.windows(each)) for each in counts[:affordable])
    return ruled_out and len(counts) <= affordable


class _Room:
    def __init__(self, rules: Rules) -> None:
        self._items = items = rules.items
        self._smallest = max([1, *(rule.least for rule in rules.sizes)])
        self._largest = min([items, *(rule.most for rule in rules.sizes)])
        self._most_tied = _largest_tie(rules)
        sizes, groups = [], []
        for rule in rules.counts:
            if len(rule.members) == items and rule.first == rule.last:
                sizes.append(rule)
            elif not len(rule.members) == rule.least == rule.most == 1:  # the windows hold pins
                groups.append(rule)
        groups = groups[:_MAX_GROUPS]
        self._sizes = np.array([rule[1:5] for rule in sizes], np.int64).reshape(-1, 4).T
        self._groups = np.array([rule[1:5] for rule in groups], np.int64).reshape(-1, 4).T
        self._members = np.zeros((len(groups), items), bool)
        for row, rule in zip(self._members, groups, strict=True):
            row[list(rule.members)] = True
        self._shared = self._members.astype(np.int64) @ self._members.T
        #: The work of one call of `fits`.
        self.cells = (len(groups) + 4) * items + len(sizes) + 10_000

    def fits(self, buckets: int, best: Int64s, worst: Int64s) -> bool:
        """False only if no ranking of this many buckets keeps each item within its window."""
        if (best > worst).any():
            return False
        # Entry k of each: how many items must, and how many may, be in the top k buckets.
        must, may = (
            np.cumsum(np.bincount(window, minlength=buckets + 1)) for window in (worst, best)
        )
        least = np.maximum(self._smallest, np.bincount(best[best == worst], minlength=buckets + 1))
        least, most = least[1:], np.minimum(self._largest, may[1:] - must[:-1])
        if not self._narrow_by_sizes(least, most):
            return False
        low, high = np.cumsum([0, *least.tolist()]), np.cumsum([0, *most.tolist()])
        # What is not in the top k buckets is in the others.
        must = np.maximum(must, np.maximum(low, self._items - (high[-1] - high)))
        may = np.minimum(may, np.minimum(high, self._items - (low[-1] - low)))
        widest = np.minimum(most, may[1:] - must[:-1]).max()
        if (least > most).any() or (must > may).any() or self._most_tied > widest:
            return False
        if not len(self._members):
            return True
        first, last = _numbered(self._groups[:2], buckets)
        above = np.clip(first - 1, 0, buckets)
        last = np.clip(last, above, buckets)
        fewest = np.maximum(low[last] - low[above], must[last] - may[above])
        room = np.minimum(high[last] - high[above], may[last] - must[above])
        return self._groups_fit(above[:, None], last[:, None], fewest, room, best, worst)

    def _narrow_by_sizes(self, least: Int64s, most: Int64s) -> bool:
        bucket, _, at_least, at_most = self._sizes
        bucket = _numbered(bucket, len(least))
        exists = (bucket >= 1) & (bucket <= len(least))
        np.maximum.at(least, bucket[exists] - 1, at_least[exists])
        np.minimum.at(most, bucket[exists] - 1, at_most[exists])
        return not at_least[~exists].any()

    def _groups_fit(
        self, above: Int64s, last: Int64s, fewest: Int64s, room: Int64s, best: Int64s, worst: Int64s
    ) -> bool:
        """Each group's span, buckets above + 1 to last, holds `fewest` to `room` items in all."""
        inside, meets = (best > above) & (worst <= last), (worst > above) & (best <= last)
        members, others = self._members, ~self._members
        least = np.maximum(self._groups[2], (inside & members).sum(axis=1))
        least = np.maximum(least, fewest - (meets & others).sum(axis=1))
        most = np.minimum(self._groups[3], (meets & members).sum(axis=1))
        most = np.minimum(most, room - (inside & others).sum(axis=1))
        # Where row g's span lies within column h's, the members of g there count for h too if they
        # belong to h, and take up room if they do not. The diagonal tests each group alone.
        within = (above >= above.T) & (last <= last.T)
        only_in_row = self._shared.diagonal()[:, None] - self._shared
        too_many = least[:, None] - only_in_row > most
        crowded = least[:, None] + least - self._shared > room
        return not (within & (too_many | crowded)).any()


def _numbered(bucket: Int64s, buckets: int) -> Int64s:
    return np.where(bucket < 0, buckets + 1 + bucket, bucket)


def _largest_tie(rules: Rules) -> int:
    """The most items that the rules tie together."""
    leader: dict[int, int] = {}

    def find(item: int) -> int:
        while leader.setdefault(item, item) != item:
            leader[item] = leader[leader[item]]
            item = leader[item]
        return item

    for rule in rules.pairs:
        if rule.allowed == Relation.TIED:
            leader[find(rule.item)] = find(rule.other)
    return max(Counter(map(find, list(leader))).values(), default=1)
