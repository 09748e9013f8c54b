"""Pair costs in the form that C reads, and the scoring of rankings against them."""

import operator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from rankplat.errors import InputError
from rankplat.kernels._bridge import (
    Int32s,
    Int64s,
    allocated,
    ffi,
    forwarded,
    frozen,
    lib,
    pointer,
    simd_number,
    whole_numbers,
)
from rankplat.kernels.ballots import Ballots
from rankplat.kernels.rules import Rules
from rankplat.limits import MAX_ITEMS, MAX_TOTAL_COST

_TOO_LARGE = "the pair costs are too large to add exactly; divide them by a common factor"


class PairCosts:
    """A ranking costs `all_tied` plus `lead[i, j]` for every i strictly ahead of j.

    A ranking is one bucket number for each item, from 1. In a partial one, 0 is "not placed".
    """

    __slots__ = ("_all_tied", "_floor", "_in_c", "_lead", "_trail")

    #: The cost of putting i ahead of j, less the cost of tying them.
    lead: Int64s = forwarded("_lead")
    all_tied: int = forwarded("_all_tied")
    #: The cost if every pair could have its cheapest relation.
    floor: int = forwarded("_floor")

    def __init__(self, lead: ArrayLike, all_tied: int = 0) -> None:
        matrix = whole_numbers(lead, "pair costs", -MAX_TOTAL_COST, MAX_TOTAL_COST, np.int64)
        if matrix.ndim != 2 or not 0 < matrix.shape[0] == matrix.shape[1] <= MAX_ITEMS:
            raise InputError(f"pair costs must be a square matrix of 1 to {MAX_ITEMS:,} items")
        np.fill_diagonal(matrix, 0)
        if np.abs(matrix).sum(dtype=float) + abs(all_tied) > MAX_TOTAL_COST:
            raise InputError(_TOO_LARGE)
        self._adopt(matrix, operator.index(all_tied))

    @classmethod
    def from_ballots(cls, ballots: Ballots, weights: Int64s, all_tied: int) -> Self:
        """Kemeny costs, built without a copy of the matrix."""
        if abs(all_tied) > MAX_TOTAL_COST:
            raise InputError(_TOO_LARGE)
        costs = cls.__new__(cls)
        costs._adopt(ballots.pair_matrix(weights, (-1, 1, 1)), all_tied)
        return costs

    def among(self, members: Int32s | Int64s) -> Self:
        """The costs between these items, which must differ, with every tie free."""
        costs = object.__new__(type(self))
        costs._adopt(self._lead.take(members, 0).take(members, 1), 0)
        return costs

    def _adopt(self, lead: Int64s, all_tied: int) -> None:
        items = len(lead)
        if not items or lead.shape != (items, items):
            raise InputError("there are no items to rank")
        rows = pointer("int64_t", lead)
        self._lead, self._trail = frozen(lead), pointer("int64_t", np.empty(lead.size, np.int64))
        floor = int(all_tied + lib.rp_mirror(items, rows, self._trail))
        self._all_tied, self._floor = all_tied, floor
        fields = items, 0, rows, self._trail, all_tied, floor, (1, items)
        self._in_c = ffi.new("rp_problem *", fields)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._lead, self._all_tied)

    def __len__(self) -> int:
        return len(self._lead)

    def cost(self, ranks: ArrayLike) -> int:
        return int(lib.rp_cost(self._struct(), pointer("int32_t", self.checked(ranks))))

    def penalty(self, ranks: ArrayLike) -> int:
        """The cost above the floor. For a partial ranking, that of the pairs placed."""
        return int(self.penalties(self.checked(ranks, 0)[None])[0])

    def costs(self, rankings: ArrayLike) -> Int64s:
        """The cost of each row."""
        return self._score(lib.rp_costs, self.checked(rankings, 1, dimensions=2))

    def penalties(self, rankings: ArrayLike) -> Int64s:
        """The penalty of each row."""
        return self._score(lib.rp_penalties, self.checked(rankings, 0, dimensions=2))

    def move_costs(self, ranks: ArrayLike, item: int) -> Int64s:
        """The penalty between `item` and the other placed items, at each of its 2b + 1 places.

        Place 2k - 1 is in bucket k; place 2k is a new bucket straight after bucket k.
        """
        placed = self.checked(ranks, 0)
        buckets = int(placed.max())
        by_place = np.empty(2 * buckets + 1, np.int64)
        lib.rp_move_costs(
            self._struct(),
            pointer("int32_t", placed),
            buckets,
            self._item(item),
            pointer("int64_t", by_place),
        )
        return by_place

    def move(self, ranks: ArrayLike, item: int, place: int) -> Int32s:
        """The ranking with `item` at that place. A bucket that it leaves empty is closed."""
        moved = self.checked(ranks, 0)
        buckets = int(moved.max())
        if not 0 <= place <= 2 * buckets:
            raise InputError(f"place {place} is outside 0..{2 * buckets}")
        lib.rp_move(len(self), pointer("int32_t", moved), buckets, self._item(item), place)
        return moved

    def borda_order(self) -> Int32s:
        """The item indices by net margin over all others, best first."""
        order = np.empty(len(self), np.int32)
        allocated(lib.rp_borda_order(self._struct(), pointer("int32_t", order)))
        return order

    def cut_order(self, order: ArrayLike, min_buckets: int, max_buckets: int) -> Int32s:
        """The cheapest ranking that keeps `order` and has min_buckets..max_buckets buckets."""
        sequence = self._checked_cut(order, min_buckets, max_buckets)
        ranks = np.empty(len(self), np.int32)
        allocated(
            lib.rp_segment_order(
                self._struct(),
                pointer("int32_t", sequence),
                min_buckets,
                max_buckets,
                pointer("int32_t", ranks),
            )
        )
        return ranks

    def checked(self, ranks: ArrayLike, least: int = 1, dimensions: int = 1) -> Int32s:
        """A private int32 copy of a ranking or a batch, refused if it does not fit the items."""
        items = len(self._lead)
        array = whole_numbers(ranks, "bucket numbers", least, items)
        if array.ndim != dimensions or array.shape[-1] != items:
            wanted = f"({items},)" if dimensions == 1 else f"(rankings, {items})"
            raise InputError(f"expected bucket numbers of shape {wanted}, not {array.shape}")
        return array

    def _checked_cut(self, order: ArrayLike, min_buckets: int, max_buckets: int) -> Int32s:
        items = len(self)
        sequence = whole_numbers(order, "an order", 0, items - 1)
        if sequence.shape != (items,) or not np.bincount(sequence, minlength=items).all():
            raise InputError("an order must list each item index once")
        if not 1 <= min_buckets <= max_buckets <= items:
            raise InputError(f"bucket counts must lie in 1..{items}, the smaller first")
        return sequence

    def _item(self, item: int) -> int:
        if not 0 <= item < len(self):
            raise InputError(f"item index {item} is outside 0..{len(self) - 1}")
        return item

    def _score(self, kernel: Any, rankings: Int32s) -> Int64s:
        scores = np.empty(len(rankings), np.int64)
        kernel(
            self._struct(), pointer("int32_t", rankings), len(rankings), pointer("int64_t", scores)
        )
        return scores

    def _struct(self) -> Any:
        """An rp_problem without rules, valid while this object lives."""
        self._in_c.simd = simd_number()
        return self._in_c

    def _struct_with(self, rules: Rules) -> tuple[Any, list[Any]]:
        """An rp_problem, and what must stay alive while it is used."""
        struct = ffi.new("rp_problem *", self._struct()[0])
        return struct, [self, *rules._fill(struct)]
