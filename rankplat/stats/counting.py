"""The universe of bucket orders."""

import math
from collections.abc import Iterable, Iterator
from numbers import Integral

import numpy as np

from rankplat.errors import InputError
from rankplat.limits import MAX_ITEMS
from rankplat.model.names import item_names
from rankplat.model.ranking import Ranking
from rankplat.solving.inputs import whole_number


def count_bucket_orders(items: int, buckets: int | None = None) -> int:
    """The exact number of rankings of that many items, in all or with exactly `buckets` buckets."""
    items = _item_count(items)
    if buckets is None:
        return _all_orders(items)
    buckets = whole_number(buckets, "the bucket count", 1)
    if buckets > items:
        return 0
    # Inclusion and exclusion over the buckets that a labelling leaves empty gives b! S(n, b).
    terms = (math.comb(buckets, used) * used**items for used in range(buckets, 0, -1))
    return sum(-term if empty % 2 else term for empty, term in enumerate(terms))


def _all_orders(items: int) -> int:
    """The same sum over every bucket count, with the terms of each power gathered."""
    total, factor, binomial = 0, 1, 1
    for used in range(items, 0, -1):
        total += factor * used**items
        binomial = -binomial * (used + 1) // (items + 1 - used)
        factor = 2 * factor + binomial
    return total


def bucket_orders(items: int | Iterable[object], buckets: int | None = None) -> Iterator[Ranking]:
    """Every ranking of the named items, or of items "1".."n", made one at a time.

    Those with fewer buckets come first. `buckets` keeps those with exactly that many.
    """
    if isinstance(items, Iterable) and not isinstance(items, Integral):
        listed = list(items)
        names = item_names(listed, _item_count(len(listed)))
    else:
        names = item_names(None, _item_count(items))
    counts: Iterable[int] = range(1, len(names) + 1)
    if buckets is not None:
        counts = [whole_number(buckets, "the bucket count", 1)]
    return (
        Ranking.of_numbers(np.array(labels, np.int32), names)
        for count in counts
        for labels in _labellings(len(names), count)
    )


def _labellings(items: int, buckets: int) -> Iterator[list[int]]:
    """Lists that use each of 1..buckets, in rising order. The same list is yielded each time."""
    if buckets > items:
        return
    labels, sizes = [0] * items, [0] * (buckets + 1)
    position, empty = 0, buckets
    while position >= 0:
        if label := labels[position]:
            sizes[label] -= 1
            empty += not sizes[label]
        label += 1
        while label <= buckets and sizes[label] and empty == items - position:
            label += 1
        if label > buckets:
            labels[position] = 0
            position -= 1
            continue
        labels[position] = label
        empty -= not sizes[label]
        sizes[label] += 1
        if position == items - 1:
            yield labels
        else:
            position += 1


def _item_count(items: object) -> int:
    count = whole_number(items, "the number of items", 1)
    if count > MAX_ITEMS:
        raise InputError(f"{count:,} items are more than the limit of {MAX_ITEMS:,}")
    return count
