"""What the C searches enforce. A constraint states itself in these terms to get their speed."""

import enum
import operator
from collections.abc import Iterable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rankplat.errors import InputError
from rankplat.kernels._bridge import Int32s, ffi, pointer


class Relation(enum.IntFlag):
    """How one item stands to another. Combine with `|`."""

    AHEAD = 1
    TIED = 2
    BEHIND = 4


class PairRule(NamedTuple):
    source: int
    item: int
    other: int
    allowed: int


class CountRule(NamedTuple):
    source: int
    first: int
    last: int
    least: int
    most: int
    members: frozenset[int]


class SizeRule(NamedTuple):
    source: int
    least: int
    most: int


class Rules:
    """Rules on `items` items, given by index. Each remembers the `source` set when it was added."""

    def __init__(self, items: int) -> None:
        self.items = operator.index(items)
        self.source = 0
        self.min_buckets, self.max_buckets = 1, items
        self.min_buckets_source = self.max_buckets_source = 0
        self.pairs: list[PairRule] = []
        self.counts: list[CountRule] = []
        self.sizes: list[SizeRule] = []

    @property
    def kinds(self) -> set[str]:
        """What a solver must honour to take these rules."""
        present = {
            "buckets": (self.min_buckets, self.max_buckets) != (1, self.items),
            "pairs": self.pairs,
            "counts": self.counts,
            "sizes": self.sizes,
        }
        return {kind for kind, used in present.items() if used}

    @property
    def bucket_count_sources(self) -> set[int]:
        """The constraints that set the tightest limits on the bucket count."""
        least = {self.min_buckets_source} if self.min_buckets > 1 else set()
        return least | ({self.max_buckets_source} if self.max_buckets < self.items else set())

    def bucket_count(self, least: int = 1, most: int | None = None) -> None:
        """There are least..most buckets."""
        least, most = self._range(least, most)
        if least > self.min_buckets:
            self.min_buckets, self.min_buckets_source = least, self.source
        if most < self.max_buckets:
            self.max_buckets, self.max_buckets_source = most, self.source

    def relate(self, item: int, other: int, allowed: Relation) -> None:
        """`item` stands to `other` in one of the allowed ways."""
        if item == other:
            raise InputError("a relation needs two different items")
        pair = self._item(item), self._item(other)
        self.pairs.append(PairRule(self.source, *pair, int(allowed) & 7))

    def count(
        self, group: Iterable[int], first: int, last: int, least: int = 0, most: int | None = None
    ) -> None:
        """Buckets first..last hold least..most of the group. 1 is the best bucket, -1 the last."""
        if not first or not last:
            raise InputError("buckets are numbered from 1, or from -1 for the last")
        # Rules for many buckets often share one large group, which is then checked and kept once.
        given, latest = frozenset(group), self.counts[-1].members if self.counts else frozenset()
        shared = given is latest or given == latest
        members = latest if shared else self._group(given)
        span = self._clamp(first), self._clamp(last)
        self.counts.append(CountRule(self.source, *span, *self._range(least, most), members))

    def bucket_size(self, least: int = 1, most: int | None = None) -> None:
        """Every bucket holds least..most items."""
        least, most = self._range(least, most)
        self.sizes.append(SizeRule(self.source, least, most))
        self.bucket_count(-(-self.items // max(most, 1)), self.items // max(least, 1))

    def _item(self, item: int) -> int:
        if not 0 <= item < self.items:
            raise InputError(f"item index {item} is outside 0..{self.items - 1}")
        return operator.index(item)

    def _group(self, given: frozenset[int]) -> frozenset[int]:
        for extreme in (min(given, default=0), max(given, default=0)):
            self._item(extreme)
        return frozenset(map(operator.index, given))

    def _clamp(self, number: int) -> int:
        # Every number past the item count means the same, and this one fits C's integers.
        return max(-self.items - 1, min(operator.index(number), self.items + 1))

    def _range(self, least: int, most: int | None) -> tuple[int, int]:
        return max(0, self._clamp(least)), self.items if most is None else self._clamp(most)

    def _count_arrays(self) -> tuple[Int32s, NDArray[np.uint8]]:
        """The count rules followed by their lists, as `rules.h` reads them, and their flags."""
        sizes = np.array([len(rule.members) for rule in self.counts], np.int32)
        whole = sizes == self.items
        sizes[whole] = 0
        groups = (rule.members for rule in self.counts if len(rule.members) != self.items)
        listed = np.fromiter(chain.from_iterable(groups), np.int32)
        if ((listed < 0) | (listed >= self.items)).any():
            raise InputError(f"a count rule names an item outside 0..{self.items - 1}")
        flags = np.zeros((len(sizes), self.items), np.uint8)
        flags[whole] = 1
        flags[np.repeat(np.arange(len(sizes)), sizes), listed] = 1
        heads = np.array([rule[:-1] for rule in self.counts], np.int32).ravel()
        return np.concatenate((heads, [0], sizes.cumsum(), listed), dtype=np.int32), flags

    def _fill(self, struct: Any, items: int) -> list[Any]:
        """Writes an rp_rules and returns the memory that it points to."""
        if items != self.items:
            raise InputError(f"these rules are for {self.items} items, not {items}")
        struct.min_buckets = max(1, self._clamp(self.min_buckets))
        struct.max_buckets = max(0, min(self.max_buckets, items))
        struct.min_buckets_source = self.min_buckets_source
        struct.max_buckets_source = self.max_buckets_source
        if not (self.pairs or self.counts or self.sizes):
            return []
        if not all(0 <= pair.item < items and 0 <= pair.other < items for pair in self.pairs):
            raise InputError(f"a pair rule names an item outside 0..{items - 1}")
        counts, members = self._count_arrays()
        memory = [
            ffi.new("rp_pair_rule[]", self.pairs),
            ffi.from_buffer("rp_count_rule *", counts),
            ffi.new("rp_size_rule[]", self.sizes),
            pointer("uint8_t", members),
        ]
        struct.pairs, struct.counts, struct.sizes, struct.members = memory
        lengths = len(self.pairs), len(self.counts), len(self.sizes)
        struct.pair_count, struct.count_count, struct.size_count = lengths
        return memory
