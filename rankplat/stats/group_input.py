"""Groups of judges as one panel."""

from typing import NamedTuple

import numpy as np

from rankplat.errors import InputError
from rankplat.kernels import Int64s
from rankplat.model.profile import Profile
from rankplat.model.scaling import to_integers
from rankplat.stats.panel import as_panel, judges_of


class GroupPanel(NamedTuple):
    pooled: Profile
    #: Groups x kinds of judge: how many there are, and what one would weigh there, times `scale`.
    counts: Int64s
    weights: Int64s
    scale: float


def group_panel(named: dict[str, Profile], importance: bool) -> GroupPanel:
    profiles = list(named.values())
    if len({profile.unranked for profile in profiles}) > 1:
        raise InputError("the groups must treat unranked items in the same way")
    if not importance:
        _check_weights_agree(named)
    judges = [judges_of(profile, importance) for profile in profiles]
    levels = [np.unique(weights[counts > 0]) for counts, weights in judges]
    # A weight that every judge of a group has belongs to the group, and stays there in a deal.
    if stays := all(level.size == 1 for level in levels):
        judges = [(counts, np.ones(len(counts))) for counts, _ in judges]
    pooled, counts, carried = as_panel(profiles, judges)
    weights = np.outer(np.concatenate(levels) if stays else np.ones(len(named)), carried)
    room = pooled.ballots.weight_room() // int(counts.sum(axis=0).max())
    integers, scale, _ = to_integers(weights, room, "the weights")
    panel = GroupPanel(pooled.with_weights((counts * weights).sum(axis=0)), counts, integers, scale)
    _check_overlap(list(named), panel)
    return panel


def _check_weights_agree(named: dict[str, Profile]) -> None:
    fractional = [name for name, profile in named.items() if not profile.holds_counts]
    for name, profile in named.items():
        if fractional and profile.holds_counts and profile.weights.max() > 1:
            raise InputError(
                f"the weights of {name} look like counts of judges and those of {fractional[0]} "
                "do not; if each ranking is one judge, say --importance (importance=True)"
            )


def _check_overlap(names: list[str], panel: GroupPanel) -> None:
    ballots, last = panel.pooled.ballots, panel.pooled.unranked == "last"
    compared = np.array([ballots.totals(each, last)[0] for each in panel.counts * panel.weights])
    shared = compared & (compared.sum(axis=0) > 1)
    for name, items in zip(names, shared.sum(axis=1), strict=True):
        if items < 2:
            raise InputError(
                f"the judges of {name} compared fewer than two items that another group did; "
                "items are matched by name"
            )
