"""Difference constraints, "this bucket number is at least that one plus a gap", as a graph.

The nodes are the items, bucket 0 and the last bucket. Gaps add up along a path, so the longest
paths bound each item's bucket, and a cycle of positive length is a contradiction.
"""

from collections.abc import Iterator

import numpy as np

from rankplat.kernels import CompiledRules, Forces, Int64s, Rules

_NO_SOURCE = -1
_UNREACHED = -(2**40)
# Each round of the path search visits every edge. Paths cut short still give valid bounds.
_MAX_EDGE_VISITS = 4_000_000

#: From a node, to a node, the gap, and the constraints that say so.
Edge = tuple[int, ...]


class DifferenceConstraints:
    def __init__(self, rules: Rules, compiled: CompiledRules) -> None:
        self._items = rules.items
        self._zero, self._last = rules.items, rules.items + 1
        single = np.array([*self._ends(rules), *self._spans(compiled)], np.int64)
        pairs = np.array([*_pairs(compiled)], np.int64).reshape(-1, 5)
        edges = np.vstack((single[:, [0, 1, 2, 3, 3]], pairs))  # each with two sources
        self._tails, self._heads, self._gaps = edges.T[:3].copy()
        self._sources = edges[:, 3:]
        self._after_zero, came_by = self._longest(self._zero, self._tails, self._heads)
        #: The constraints on a cycle of positive length, if there is one.
        self.cycle = self._cycle(came_by)
        if self.cycle is None:
            self._after_last, _ = self._longest(self._last, self._tails, self._heads)
            self._before_zero, _ = self._longest(self._zero, self._heads, self._tails)
            self._before_last, _ = self._longest(self._last, self._heads, self._tails)

    @property
    def bucket_counts(self) -> range:
        return range(self._after_zero[self._last], 1 - self._before_zero[self._last])

    def windows(self, buckets: int) -> tuple[Int64s, Int64s]:
        """Each item's best and worst possible bucket, given this many buckets."""
        best = np.maximum(self._after_zero, buckets + self._after_last)
        worst = np.minimum(-self._before_zero, buckets - self._before_last)
        return best[: self._items], worst[: self._items]

    def _ends(self, rules: Rules) -> Iterator[Edge]:
        yield self._zero, self._last, 1, _NO_SOURCE
        yield self._last, self._zero, -rules.items, _NO_SOURCE
        if rules.min_buckets > 1:
            yield self._zero, self._last, rules.min_buckets, rules.min_buckets_source
        if rules.max_buckets < rules.items:
            yield self._last, self._zero, -rules.max_buckets, rules.max_buckets_source
        for item in range(rules.items):
            yield self._zero, item, 1, _NO_SOURCE
            yield item, self._last, 0, _NO_SOURCE

    def _spans(self, compiled: CompiledRules) -> Iterator[Edge]:
        """Rows that keep all their items inside a span, or out of one at either end."""
        items = compiled.terms["item"].tolist()
        fields = compiled.rows[["source", "first", "last", "forces", "begin", "end"]]
        for source, first, last, forces, *terms in fields.tolist():
            (start, to_first), (end, to_last) = self._anchored(first), self._anchored(last)
            for item in items[slice(*terms)] if forces != Forces.NOTHING else ():
                if forces == Forces.IN:
                    yield start, item, to_first, source
                    yield item, end, -to_last, source
                elif first == 1:
                    yield end, item, to_last + 1, source
                elif last == -1:
                    yield item, start, 1 - to_first, source

    def _anchored(self, bucket: int) -> tuple[int, int]:
        return (self._zero, bucket) if bucket > 0 else (self._last, bucket + 1)

    def _longest(self, start: int, tails: Int64s, heads: Int64s) -> tuple[Int64s, Int64s]:
        """Bellman and Ford's method: each node's distance, and the edge that last raised it."""
        nodes = self._items + 2
        distance, came_by = np.full(nodes, _UNREACHED), np.full(nodes, -1)
        distance[start] = 0
        for _ in range(min(nodes, 3 + _MAX_EDGE_VISITS // len(tails))):
            offered = distance[tails] + self._gaps
            raising = np.flatnonzero((offered > distance[heads]) & (offered > _UNREACHED // 2))
            if not raising.size or distance[start] > 0:
                break
            np.maximum.at(distance, heads[raising], offered[raising])
            winners = raising[offered[raising] == distance[heads[raising]]]
            came_by[heads[winners]] = winners
        return distance, came_by

    def _cycle(self, came_by: Int64s) -> set[int] | None:
        """Any cycle among the edges that last raised each node has a positive length."""
        edge_to, tails = came_by.tolist(), self._tails.tolist()
        walk_of: dict[int, int] = {}
        for walk in range(len(edge_to)):
            node, path = walk, []
            while node not in walk_of and edge_to[node] >= 0:
                walk_of[node] = walk
                path.append(node)
                node = tails[edge_to[node]]
            if walk_of.get(node) == walk:
                edges = came_by[path[path.index(node) :]]
                return set(self._sources[edges].ravel().tolist()) - {_NO_SOURCE}
        return None


def _pairs(compiled: CompiledRules) -> Iterator[Edge]:
    for item, other, _, not_ahead, not_tied, not_behind in compiled.pairs.tolist():
        gap = int(not_tied != _NO_SOURCE)
        if not_behind != _NO_SOURCE:
            yield item, other, gap, not_behind, not_tied
        if not_ahead != _NO_SOURCE:
            yield other, item, gap, not_ahead, not_tied
