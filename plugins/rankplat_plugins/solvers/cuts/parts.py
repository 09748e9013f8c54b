"""Splits a problem into strong components, and puts their rankings and bounds together again."""

from collections.abc import Iterator

import numpy as np

from rankplat.kernels import Int32s, Int64s, PairCosts, Rules, Search
from rankplat.kernels.relaxation import MAX_RELAXED_ITEMS, components, pack_triangles
from rankplat_plugins.solvers.cuts.rounding import Rounding, dense_ranks
from rankplat_plugins.solvers.cuts.tree import branch_and_cut

# Small components share a part, since each part has a fixed price in Python.
_SHARED_PART_ITEMS = 48


def solve_in_parts(search: Search, rules: Rules, seed: int, method: str) -> Iterator[None]:
    """Works on the search, and yields wherever it may be paused."""
    if rules.min_buckets > rules.max_buckets:
        search.exhausted()
        return
    strict = rules.min_buckets == rules.items
    if search.wants_all_optima:
        yield from _prove_first(search, rules, seed, method)
    elif not rules.kinds or (strict and rules.kinds == {"buckets"}):
        # Any other rule links the components.
        labels = components(search.costs, strict)
        if np.bincount(labels).max() <= min(MAX_RELAXED_ITEMS, rules.items - 1):
            yield from _Split(search, labels, strict).solve(seed, method)
            return
    if rules.items <= MAX_RELAXED_ITEMS:
        yield from branch_and_cut(search, rules, seed, method)
    elif not search.wants_all_optima:
        Rounding(search, rules, seed).start()
        pack_triangles(search)
        while search.spend():  # it cannot be resumed, so another turn starts it again
            yield
            pack_triangles(search)


def _step(inner: Search, steps: Iterator[None], whole: Search) -> bool:
    """Takes one step on the whole search's account. Returns whether any are left."""
    ticks, nodes = inner.ticks, inner.nodes
    with inner.turn(whole.ticks_left):
        paused = next(steps, False) is None
    whole.count_nodes(inner.nodes - nodes)
    whole.spend(inner.ticks - ticks)
    return paused and inner.bound != inner.best_cost


def _prove_first(whole: Search, rules: Rules, seed: int, method: str) -> Iterator[None]:
    """One optimum is far quicker to prove, and then no ties of a worse ranking get listed."""
    single = Search(whole.costs, rules, deadline=whole.deadline)
    steps, running = solve_in_parts(single, rules, seed, method), True
    while running:
        _hand_over(whole, single)
        running = _step(single, steps, whole)
        _hand_over(single, whole)
        yield


def _hand_over(giver: Search, taker: Search) -> None:
    if giver.best_cost != taker.best_cost and (best := giver.best) is not None:
        taker.offer(best)
    taker.raise_bound(giver.bound)


def _grouped(labels: Int32s) -> list[Int32s]:
    """The items of each part. An item that is a component by itself needs none."""
    sizes = np.bincount(labels)
    groups: list[list[int]] = []
    room = 0
    for label in sorted(np.flatnonzero(sizes > 1).tolist(), key=lambda label: sizes[label]):
        if sizes[label] > room:
            groups.append([])
            room = _SHARED_PART_ITEMS
        groups[-1].append(label)
        room -= sizes[label]
    part_of = np.full(len(sizes), -1)
    for part, group in enumerate(groups):
        part_of[group] = part
    return [np.flatnonzero(part_of[labels] == part).astype(np.int32) for part in range(len(groups))]


class _Part:
    """Some whole components, as a search of their own."""

    def __init__(self, whole: Search, members: Int32s, strict: bool) -> None:
        self.members = members
        self.rules = Rules(len(members))
        self.rules.bucket_count(len(members) if strict else 1)
        costs = PairCosts(whole.costs.lead[np.ix_(members, members)])
        self.search = Search(costs, self.rules, deadline=whole.deadline)


class _Split:
    """A ranking sorted by component costs a constant plus what it costs within the parts."""

    def __init__(self, whole: Search, labels: Int32s, strict: bool) -> None:
        self._whole, self._labels = whole, labels
        self._parts = [_Part(whole, members, strict) for members in _grouped(labels)]
        self._known_cost: int | None = None
        self._share(np.argsort(whole.costs.borda_order()))
        ranks = self._assembled()
        self._between = whole.costs.cost(ranks) - sum(
            part.search.costs.cost(dense_ranks(ranks[part.members])) for part in self._parts
        )
        self._exchange()

    def solve(self, seed: int, method: str) -> Iterator[None]:
        """The parts take steps in turn, so that a hard one starves no other."""
        whole = self._whole
        running = {p.search: branch_and_cut(p.search, p.rules, seed, method) for p in self._parts}
        while running:
            for search, steps in list(running.items()):
                if not _step(search, steps, whole):
                    del running[search]
                if whole.spend():
                    self._exchange()
                    yield
            self._exchange()
            yield

    def _share(self, ranks: Int32s | Int64s) -> None:
        for part in self._parts:
            part.search.offer(dense_ranks(ranks[part.members]))

    def _assembled(self) -> Int32s:
        keys = self._labels.astype(np.int64) * (len(self._labels) + 1)
        for part in self._parts:
            best = part.search.best
            assert best is not None
            keys[part.members] += best
        return dense_ranks(keys)

    def _exchange(self) -> None:
        """Takes up what other solvers found, then reports the parts' rankings and bounds."""
        whole, searches = self._whole, [part.search for part in self._parts]
        if whole.best_cost != self._known_cost and (best := whole.best) is not None:
            self._share(best)
        if self._between + sum(search.best_cost or 0 for search in searches) < whole.cutoff:
            whole.offer(self._assembled())
        self._known_cost = whole.best_cost
        whole.raise_bound(self._between + sum(search.bound for search in searches))
