"""Which configurations of `dolls` suit which input, and how soon each joins."""

from functools import lru_cache
from typing import NamedTuple

import rankplat as rp
from rankplat.kernels.dolls import Configuration, Sequence


class Traits(NamedTuple):
    labels: int
    tiny: bool
    small: bool
    #: Whether some items have far more weight than others, as when few judges ranked the rest.
    uneven: bool
    #: Where many pairs would rather tie, one ranking fits several choices of labels, and shifts
    #: towards one of those only add noise to the others.
    tied: bool
    balanced: Sequence


@lru_cache(64)
def portfolio_for(traits: Traits, without: str) -> tuple[Configuration, ...]:
    labels, tiny, small, uneven, tied, balanced = traits
    large, plain_first = not small and labels > 5, tied and labels > 3
    opening = 60 if plain_first else 4
    # Shifts fit only the reference, and with more labels the search strays further from it.
    strength = 1 if labels <= 3 else 0.9 if labels <= 5 or tiny else 0.625
    table = {
        "degree": Configuration(Sequence.BY_DEGREE, 1, by_degree=True, entry=0 if small else 51),
        "plain-degree": Configuration(Sequence.BY_DEGREE, 0, by_borda=True, entry=3),
        "plain": Configuration(
            Sequence.BY_RANK,
            0,
            by_borda=True,
            multipliers=tied,
            entry=4 if plain_first else 6 if tied else 201,
        ),
        "rank": Configuration(
            Sequence.BY_RANK, strength, entry=max(50, opening + 1) if large else opening
        ),
        "balance": Configuration(
            balanced, 0.75, phase=0.3, entry=opening if large else max(50, opening + 1)
        ),
        "degree-in-bucket": Configuration(
            Sequence.BY_DEGREE_IN_BUCKET, 0.4, by_degree=True, entry=80
        ),
        "near": Configuration(balanced, 0.8, phase=0.7, reach=0.25, entry=200),
        "far": Configuration(balanced, 0.55, 0.3, 1, True, False, True, entry=500),
        "late": Configuration(balanced, 0.8, phase=0.9, by_degree=True, entry=1500),
    }
    unwanted = set(without.replace(",", " ").split())
    if unknown := unwanted - set(table):
        raise rp.InputError(
            f"dolls has no configuration {min(unknown)!r}; it has {', '.join(table)}"
        )
    if not uneven:
        unwanted |= {"degree", "degree-in-bucket"}
    if not (uneven and small):
        unwanted.add("plain-degree")
    chosen = [each for name, each in table.items() if name not in unwanted]
    return tuple(sorted(chosen, key=lambda each: each.entry))


def bounding_configuration(traits: Traits) -> Configuration:
    strength = 1 if traits.labels <= 3 else 0.25 if traits.tied else 0.75
    return Configuration(traits.balanced, strength, phase=0.3)
