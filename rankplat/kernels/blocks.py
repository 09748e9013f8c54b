"""A bound from blocks that share no pair. csrc/exact/blocks/blocks.h derives it."""

from collections.abc import Generator, Iterator

import numpy as np
from numpy.typing import ArrayLike

from rankplat.errors import InputError
from rankplat.kernels._bridge import ffi, lib, pointer
from rankplat.kernels.search import Search

MAX_BLOCK_BUCKETS: int = lib.RP_BLOCK_LABELS
MAX_CORE_ITEMS: int = lib.RP_CORE_ITEMS

_ITEMS_IN_A_STEP = 128
_BLOCKS_IN_A_STEP = 24


class Cover:
    """For rankings of up to `buckets` buckets. Any `centre` will do; a good one gives more.

    Its methods yield between steps. Run `rate` to its end before `bound`.
    """

    def __init__(self, search: Search, centre: ArrayLike, buckets: int) -> None:
        labels, lead = search.costs.checked(centre) - np.int32(1), search.costs.lead
        if not labels.max() < buckets <= MAX_BLOCK_BUCKETS:
            raise InputError(f"blocks cannot have this centre and {buckets} buckets")
        spare_bits = lib.RP_BLOCK_COST_BITS - int(max(lead.max(), -lead.min())).bit_length()
        #: What moving an item alone to each bucket costs, relative to the weight of its pairs.
        self.rates = np.zeros((len(labels), buckets), np.int32)
        #: How many cores the last bound had to shorten.
        self.shortened = 0
        self._search, self._central = search, 0
        self._fields = (
            buckets,
            max(spare_bits, 0),
            max(-spare_bits, 0),
            pointer("int32_t", labels),
            pointer("int32_t", self.rates),
        )

    def rate(self) -> Iterator[None]:
        state, items = ffi.new("rp_cover *", self._fields), len(self.rates)
        for first in range(0, items, _ITEMS_IN_A_STEP):
            self._search._call(
                lib.rp_rate_items, state, first, min(first + _ITEMS_IN_A_STEP, items)
            )
            yield
        self._central = state.total

    def bound(self, sequence: ArrayLike, core_items: int, ticks: int) -> Generator[None, None, int]:
        """Cores are runs of the sequence, and are shortened if they take more than `ticks`."""
        search, costs, step = self._search, self._search.costs, _BLOCKS_IN_A_STEP * core_items
        if not 0 < core_items <= MAX_CORE_ITEMS:
            raise InputError(f"a core cannot have {core_items} items")
        order = pointer("int32_t", costs._checked_cut(sequence, 1, 1))
        state = ffi.new("rp_cover *", (*self._fields, order, self._central))
        for first in range(0, len(costs), step):
            end = min(first + step, len(costs))
            if not search._call(lib.rp_solve_blocks, state, first, end, core_items, ticks):
                return costs.floor
            if end < len(costs):
                yield
        self.shortened = state.shortened
        return costs.all_tied - int(-state.total << state.down >> state.up)
