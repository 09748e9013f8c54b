"""One bucket order."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from rankplat.errors import InputError
from rankplat.kernels import Int32s, Int64s
from rankplat.model.frames import listed_names, row_labels
from rankplat.model.labels import aligned
from rankplat.model.names import item_index, item_names
from rankplat.model.numbers import as_floats
from rankplat.text import printable


class Ranking:
    """Named items in buckets, best first. Iterating gives the names in each bucket.

    `ranks` may be any numbers, smaller better; they are renumbered 1..b. NaN leaves an item
    unplaced, which `.ranks` shows as 0. The labels of a Series or a dict name the items, or are
    matched to `items`.
    """

    __slots__ = ("_items", "_positions", "_ranks")

    def __init__(
        self, ranks: ArrayLike | Mapping[Any, float], items: Iterable[object] | None = None
    ) -> None:
        values = as_floats(ranks, "ranks")
        if values.ndim != 1:
            raise InputError(f"a ranking is one rank for each item, not of shape {values.shape}")
        labels = row_labels(ranks)
        if items is None:
            items = None if isinstance(labels, range) else labels
        elif labels is not None:
            items = tuple(items)
            values = aligned(values, labels, items, "the ranks", "item")
        placed = ~np.isnan(values)
        numbers = np.zeros(values.size, np.int32)
        numbers[placed] = np.unique(values[placed], return_inverse=True)[1] + 1
        numbers.flags.writeable = False
        self._items, self._ranks = item_names(items, values.size), numbers
        self._positions: dict[str, int] | None = None

    @classmethod
    def from_buckets(
        cls, buckets: Iterable[Iterable[object] | str], items: Iterable[object] | None = None
    ) -> Self:
        """From the names in each bucket. A bucket of one may be just the name."""
        numbers: dict[str, int] = {}
        for number, bucket in enumerate(listed_names(buckets), 1):
            single = isinstance(bucket, str) or not isinstance(bucket, Iterable)
            for name in map(str, [bucket] if single else bucket):
                if name in numbers:
                    raise InputError(f"the ranking lists {name!r} twice")
                numbers[name] = number
        names = tuple(numbers if items is None else map(str, items))
        for unknown in sorted(numbers.keys() - set(names)):
            item_index(names, unknown)
        return cls([numbers.get(name, np.nan) for name in names], names)

    @classmethod
    def of_numbers(
        cls, numbers: Int32s, items: tuple[str, ...], positions: dict[str, int] | None = None
    ) -> Self:
        """Wraps bucket numbers that are already 1..b, or 0 for unplaced, without checking them.

        `positions` gives each name's index, which many rankings of the same items can share.
        """
        ranking = cls.__new__(cls)
        ranking._items, ranking._ranks = items, numbers.view()
        ranking._positions = positions
        ranking._ranks.setflags(write=False)
        return ranking

    @property
    def items(self) -> tuple[str, ...]:
        return self._items

    @property
    def ranks(self) -> Int32s:
        return self._ranks

    @property
    def buckets(self) -> list[list[str]]:
        buckets: list[list[str]] = [[] for _ in range(len(self) + 1)]
        for name, number in zip(self._items, self._ranks.tolist(), strict=True):
            buckets[number].append(name)
        return buckets[1:]

    @property
    def sizes(self) -> Int64s:
        """How many items each bucket holds."""
        return np.bincount(self._ranks)[1:]

    def bucket_of(self, item: object) -> int:
        """The item's bucket number: 1 is best, 0 unplaced."""
        if self._positions is None:
            self._positions = {name: index for index, name in enumerate(self._items)}
        index = self._positions.get(str(item))
        return self._ranks.item(item_index(self._items, item) if index is None else index)

    def __len__(self) -> int:
        return self._ranks.item(self._ranks.argmax()) if self._items else 0

    def __iter__(self) -> Iterator[list[str]]:
        return iter(self.buckets)

    def __getitem__(self, index: int) -> list[str]:
        return self.buckets[index]

    def __eq__(self, other: object) -> bool:
        return self._key() == other._key() if isinstance(other, Ranking) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[frozenset[str], ...]:
        return tuple(map(frozenset, self))

    def __str__(self) -> str:
        return printable(" > ".join(" = ".join(map(_typed, bucket)) for bucket in self))

    def __repr__(self) -> str:
        return f"<Ranking: {self}>"


def _typed(name: str) -> str:
    """Quoted where `parse_ranking` would take part of it for a sign."""
    return '"' + name.replace('"', '""') + '"' if set(name) & set('<>="') else name
