"""Judges as the units that a resample draws and a permutation deals."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rankplat.errors import InputError
from rankplat.kernels import Int64s
from rankplat.model.numbers import Floats
from rankplat.model.profile import Profile

# NumPy's hypergeometric sampler stays exact below this.
MAX_JUDGES = 10**9 - 1


class Panel(NamedTuple):
    """Judges who ranked alike and weigh the same are one kind, so work grows with the kinds."""

    #: One ranking for each kind, with the total weight of its judges.
    profile: Profile
    #: Groups x kinds: how many judges.
    counts: Int64s
    #: The weight of one judge of each kind.
    weights: Floats


def holds_counts(profile: Profile) -> bool:
    return bool((profile.weights % 1 == 0).all())


def judges_of(profile: Profile, importance: bool) -> tuple[Floats, Floats]:
    """How many judges each ranking stands for, and the weight of each of them."""
    if importance or not holds_counts(profile):
        return (profile.weights > 0).astype(float), profile.weights
    return profile.weights, np.ones(len(profile))


def as_panel(profiles: Sequence[Profile], judges: Sequence[tuple[Floats, Floats]]) -> Panel:
    """Matches the items by name. `judges` has what `judges_of` gives for each profile."""
    if sum(counts.sum() for counts, _ in judges) > MAX_JUDGES:
        raise InputError(
            f"the weights count more than {MAX_JUDGES:,} judges; if they are not counts, "
            "say --importance (importance=True)"
        )
    items = list(dict.fromkeys(name for profile in profiles for name in profile.items))
    position = {name: index for index, name in enumerate(items)}
    kinds: dict[tuple[bytes, float], int] = {}
    kind_of_row = [
        [
            kinds.setdefault((ballot, weight), len(kinds))
            for ballot, weight in zip(_ballots(profile, position), each.tolist(), strict=True)
        ]
        for profile, (_, each) in zip(profiles, judges, strict=True)
    ]
    counts = np.array(
        [
            np.bincount(rows, row_counts, len(kinds))
            for rows, (row_counts, _) in zip(kind_of_row, judges, strict=True)
        ]
    ).astype(np.int64)
    weights = np.array([weight for _, weight in kinds])
    starts = np.cumsum([0, *(len(ballot) // _PLACE.itemsize for ballot, _ in kinds)])
    places = np.frombuffer(b"".join(ballot for ballot, _ in kinds), _PLACE)
    pooled = Profile.from_ballots(
        items,
        starts,
        places["item"],
        places["level"],
        counts.sum(axis=0) * weights,
        unranked=profiles[0].unranked,
    )
    return Panel(pooled, counts, weights)


_PLACE = np.dtype([("item", np.int32), ("level", np.int32)])


def _ballots(profile: Profile, position: dict[str, int]) -> list[bytes]:
    ballots = profile.ballots
    places = np.empty(ballots.entries.size, _PLACE)
    places["item"] = np.array([position[name] for name in profile.items])[ballots.entries]
    places["level"] = ballots.levels
    packed = places.tobytes()
    return [
        packed[start:end] for start, end in pairwise((ballots.starts * _PLACE.itemsize).tolist())
    ]
