"""Judges' rankings in the form that C reads, and the sums over them."""

import operator
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rankplat.errors import InputError
from rankplat.kernels._bridge import (
    Int32s,
    Int64s,
    allocated,
    ffi,
    frozen,
    lib,
    pointer,
    simd_number,
    whole_numbers,
)
from rankplat.limits import MAX_ITEMS, MAX_TOTAL_COST

#: What a judge says of the items that it left out: nothing; that each is behind every item that it
#: ranked; or that too, and that they are tied with each other. The order is that of the C enum.
Unranked = Literal["ignore", "below", "last"]
UNRANKED: tuple[Unranked, ...] = get_args(Unranked)

_MAX_LISTED_ITEMS = 2**28
_SCORES = frozenset(range(-2, 3))


class Ballots:
    """Judge k ranked `entries[starts[k]:starts[k + 1]]`, best first, in the buckets `levels`."""

    __slots__ = ("_entries", "_in_c", "_items", "_levels", "_room", "_starts", "_unranked")

    def __init__(
        self,
        items: int,
        starts: ArrayLike,
        entries: ArrayLike,
        values: ArrayLike,
        unranked: Unranked = "ignore",
    ):
        """Takes each ballot's items in any order, with a value each; smaller is better."""
        if not isinstance(unranked, str) or unranked not in UNRANKED:
            raise InputError(f"unranked must be 'ignore', 'below' or 'last', not {unranked!r}")
        self._unranked = unranked
        items = operator.index(items)
        if not 0 <= items <= _MAX_LISTED_ITEMS:
            raise InputError(f"a ranking may have at most {_MAX_LISTED_ITEMS:,} items")
        listed = whole_numbers(entries, "item numbers", 0, items - 1).ravel()
        bounds = whole_numbers(starts, "ballot starts", 0, listed.size, np.int64).ravel()
        if bounds.size == 0 or bounds[0] or bounds[-1] != listed.size or _any_fall(bounds):
            raise InputError("ballot starts must rise from 0 to the number of entries")
        keys = np.require(values, np.float64, ["C", "A"])
        if keys.size != listed.size or np.isnan(keys).any():
            raise InputError("each entry needs one rank that is a number")
        levels = np.empty_like(listed)
        ballots = bounds.size - 1, pointer("int64_t", bounds), pointer("int32_t", listed)
        numbered = pointer("int32_t", levels)
        fault = lib.rp_sort_ballots(items, *ballots, pointer("double", keys), numbered)
        allocated(fault != -2)
        if fault >= 0:
            raise InputError(f"judge {fault + 1} lists an item twice")
        self._items, self._starts = items, frozen(bounds)
        self._entries, self._levels = frozen(listed), frozen(levels)
        self._room = MAX_TOTAL_COST // (4 * max(items, 1) ** 2)
        fields = items, 0, UNRANKED.index(unranked), *ballots, numbered
        self._in_c = ffi.new("rp_ballots *", fields)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._items, self._starts, self._entries, self._levels, self._unranked)

    @property
    def starts(self) -> Int64s:
        return self._starts

    @property
    def entries(self) -> Int32s:
        return self._entries

    @property
    def levels(self) -> Int32s:
        return self._levels

    @property
    def unranked(self) -> Unranked:
        return self._unranked

    def __len__(self) -> int:
        return self._starts.size - 1

    def compared_pairs(self, among: NDArray[np.bool_] | None = None) -> Int64s:
        """How many pairs each judge compared, of all items or of those marked."""
        items, starts = self._items, self._starts
        if among is not None:
            items = int(np.count_nonzero(among))
            starts = np.concatenate(([0], np.cumsum(among[self._entries])))[starts]
        ranked = np.diff(starts)
        left_out = items - ranked
        pairs: Int64s = ranked * (ranked - 1) // 2
        if self._unranked != "ignore":
            pairs += ranked * left_out
        if self._unranked == "last":
            pairs += left_out * (left_out - 1) // 2
        return pairs

    def pair_matrix(
        self, weights: Int64s, scores: tuple[int, int, int], rows: slice = slice(None)
    ) -> Int64s:
        """Sums weight times the score of i standing ahead of, tied with or behind j.

        `rows` is a run of the items i, for a matrix that is too large to hold whole.
        """
        if self._items > MAX_ITEMS:
            raise InputError(
                f"{self._items:,} items are more than the {MAX_ITEMS:,} that can be compared in "
                "pairs; for long lists, use topk"
            )
        if len(scores) != 3 or not _SCORES.issuperset(scores):
            raise InputError("pair scores must be three integers from -2 to 2")
        first, end, step = rows.indices(self._items)
        if step != 1 or end < first:
            raise InputError("the rows must be a run of neighbouring items")
        matrix = np.zeros((end - first, self._items), np.int64)
        allocated(
            lib.rp_pair_matrix(
                self._struct(),
                self._weights(weights),
                tuple(map(int, scores)),
                first,
                end,
                pointer("int64_t", matrix),
            )
        )
        return matrix

    def totals(self, weights: Int64s) -> tuple[NDArray[np.bool_], int, int]:
        """Which items were compared, and the weight of the pairs ranked and of those not tied."""
        compared = np.zeros(self._items, np.uint8)
        sums = ffi.new("int64_t[2]")
        lib.rp_ballot_totals(
            self._struct(), self._weights(weights), pointer("uint8_t", compared), sums
        )
        return compared.view(np.bool_), sums[0], sums[1]

    def coverage(self, counts: NDArray[np.float64]) -> tuple[NDArray[np.float64], Int32s]:
        """For each item: the sum of `counts` that compared it, and the first item linked to it."""
        judges, sets = np.zeros(self._items), np.empty(self._items, np.int32)
        lib.rp_ballot_coverage(
            self._struct(),
            pointer("double", counts, len(self)),
            pointer("double", judges),
            pointer("int32_t", sets),
        )
        return judges, sets

    def distances(self, ranks: ArrayLike) -> Int64s:
        """Each judge's Kemeny distance to `ranks`, in which 0 leaves an item out."""
        buckets = whole_numbers(ranks, "ranks", 0, self._items)
        if buckets.shape != (self._items,):
            raise InputError(f"the ranking needs one rank for each of the {self._items} items")
        distances = np.empty(len(self), np.int64)
        allocated(
            lib.rp_distances(
                self._struct(),
                pointer("int32_t", buckets),
                pointer("int64_t", distances),
            )
        )
        return distances

    def weight_room(self) -> int:
        """The largest total weight for which every sum over pairs stays exact."""
        return self._room

    def _weights(self, weights: Int64s) -> Any:
        memory = pointer("int64_t", weights, self._in_c.judges)
        if lib.rp_total_weight(memory, weights.size, self._room) < 0:
            raise InputError(f"weights must be 0 or more and sum to at most {self._room:,}")
        return memory

    def _struct(self) -> Any:
        self._in_c.simd = simd_number()
        return self._in_c


def _any_fall(values: Int64s) -> bool:
    return bool((values[1:] < values[:-1]).any())
