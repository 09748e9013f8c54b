"""Groups of judges, from several profiles or from labels, as one panel."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rankplat.errors import InputError
from rankplat.kernels import Int64s
from rankplat.model.profile import Profile
from rankplat.model.scaling import to_integers
from rankplat.solving import as_profile
from rankplat.stats.panel import as_panel, judges_of
from rankplat.text import suggest

GroupData = Mapping[Any, Profile | ArrayLike] | Sequence[Profile | ArrayLike] | Profile | ArrayLike


class GroupPanel(NamedTuple):
    pooled: Profile
    #: Groups x kinds of judge: how many there are, and what one would weigh there, times `scale`.
    counts: Int64s
    weights: Int64s
    scale: float


def as_groups(data: Any, by: Iterable[object] | str | None) -> dict[str, Profile]:
    if by is not None:
        named = _split(data, by)
    elif isinstance(data, Mapping | list | tuple):
        given = data if isinstance(data, Mapping) else dict(enumerate(data, 1))
        named = {str(name): as_profile(each) for name, each in given.items()}
        if len(named) < len(given):
            raise InputError("two groups have the same name")
        _check_widths([each for each in given.values() if not _has_names(each)], named)
    else:
        raise InputError("give a list or dict with each group's rankings, or labels in by=")
    if len(named) < 2:
        raise InputError(f"the test needs two groups or more, not {len(named)}")
    return named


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


def _has_names(rankings: object) -> bool:
    return isinstance(rankings, Profile) or hasattr(rankings, "columns")


def _check_widths(unnamed: list[Any], named: dict[str, Profile]) -> None:
    if unnamed and len({len(profile.items) for profile in named.values()}) > 1:
        raise InputError("groups without item names must have the same number of items")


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


def _split(data: Any, by: Any) -> dict[str, Profile]:
    if isinstance(by, str):
        columns = list(getattr(data, "columns", ()))
        if by not in columns:
            raise InputError(f"by= names no column of the data; {suggest(by, map(str, columns))}")
        data, by = data.drop(columns=by), data[by]
    profile = as_profile(data)
    labels = list(by) if isinstance(by, Iterable) else [by]
    if len(labels) != len(profile):
        raise InputError(f"there are {len(labels):,} labels for {len(profile):,} rankings")
    rows: dict[str, list[int]] = {}
    for row, label in enumerate(labels):
        if label is None or str(label) in ("", "nan", "<NA>", "NaT"):
            raise InputError(f"judge {row + 1} has no group label")
        rows.setdefault(str(label), []).append(row)
    return {label: _only(profile, each, label) for label, each in rows.items()}


def _only(profile: Profile, rows: list[int], label: str) -> Profile:
    from rankplat.readers.votes import gathered

    if not profile.weights[rows].any():
        raise InputError(f"every judge of {label} has weight 0")
    ballots = profile.ballots
    starts, kept = gathered(ballots.starts, np.array(rows))
    return Profile.from_ballots(
        profile.items,
        starts,
        ballots.entries[kept],
        ballots.levels[kept],
        profile.weights[rows],
        unranked=profile.unranked,
    )
