"""An order of the items in which every short run makes a good core."""

from collections.abc import Generator

import numpy as np

import rankplat as rp
from rankplat.kernels import Int32s

_SAMPLED_ITEMS = 128
_RECENT_ITEMS = 8
_ITEMS_IN_A_STEP = 4
_GOLDEN_RATIO = 0.618034
# How much likeness a place in the ranking is worth, from one end of it to the other.
_SPREAD = 1.5


def core_sequence(
    context: rp.Context, centre: Int32s, rates: Int32s
) -> Generator[None, None, Int32s]:
    """A run's items are compared with the same others, and spread evenly over the ranking.

    A leaf then meets all of a core or none of it, and sees the whole ranking in miniature.
    """
    items = len(centre)
    everyone, padded = np.arange(items), np.pad(rates, ((0, 0), (1, 1)))
    lateness = padded[everyone, centre - 1] - padded[everyone, centre + 1]
    places = (np.argsort(np.lexsort((lateness, centre))) * _SPREAD / items).astype(np.float32)
    sample = context.rng.permutation(items)[:_SAMPLED_ITEMS]
    # Small whole numbers add up exactly in any order, so no library changes the sequence.
    partners = (context.problem.costs.lead[sample] != 0).astype(np.float32)
    lengths = np.sqrt(partners.sum(axis=0) + 1)
    sequence = [int(lengths.argmin())]
    while len(sequence) < items:
        recent = partners[:, sequence[-_RECENT_ITEMS:]].sum(axis=1)
        shared = np.einsum("k,kj->j", recent, partners)
        likeness = shared / lengths / np.sqrt(np.square(recent).sum() + 1)
        places[sequence[-1]] = np.inf
        for _ in range(min(_ITEMS_IN_A_STEP, items - len(sequence))):
            wanted = _SPREAD * (len(sequence) * _GOLDEN_RATIO % 1)
            sequence.append(int((likeness - np.abs(places - wanted)).argmax()))
            places[sequence[-1]] = np.inf
        context.should_stop(20_000 + 20 * items)
        yield
    return np.array(sequence, np.int32)
