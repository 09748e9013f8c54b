"""Named groups of judges, from several profiles or from a label for each judge."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rankplat.errors import InputError
from rankplat.limits import check_group_count
from rankplat.model.frames import (
    as_list,
    column_labels,
    columns_of,
    is_frame,
    row_labels,
    without_column,
)
from rankplat.model.labels import aligned, means_names
from rankplat.model.profile import Profile
from rankplat.solving import as_profile
from rankplat.text import suggest

GroupData = Mapping[Any, Profile | ArrayLike] | Sequence[Profile | ArrayLike] | Profile | ArrayLike


def as_groups(data: Any, by: Iterable[object] | str | None) -> dict[str, Profile]:
    if by is not None:
        named = _split(data, by)
    elif isinstance(data, Mapping | list | tuple):
        given = data if isinstance(data, Mapping) else dict(enumerate(data, 1))
        named = {str(name): as_profile(each) for name, each in given.items()}
        if len(named) < len(given):
            raise InputError("two groups have the same name")
        _check_widths([each for each in given.values() if not _has_names(each)], named)
        numbered = {str(name): each for name, each in given.items() if _is_numbered(each)}
        others = next((each.items for name, each in named.items() if name not in numbered), None)
        for name, frame in numbered.items():
            if others is not None and not means_names(range(frame.shape[1]), others):
                named[name] = Profile(frame, others)
    else:
        raise InputError("give a list or dict with each group's rankings, or labels in by=")
    if len(named) < 2:
        raise InputError(f"the test needs two groups or more, not {len(named)}")
    return named


def _has_names(rankings: object) -> bool:
    if isinstance(rankings, list | tuple):
        return isinstance(row_labels(rankings[0]), tuple)
    return isinstance(rankings, Profile) or is_frame(rankings)


def _is_numbered(rankings: object) -> bool:
    return isinstance(column_labels(rankings), range)


def _check_widths(unnamed: list[Any], named: dict[str, Profile]) -> None:
    if unnamed and len({len(profile.items) for profile in named.values()}) > 1:
        raise InputError("groups without item names must have the same number of items")


def _split(data: Any, by: Any) -> dict[str, Profile]:
    if isinstance(by, str):
        columns = dict(columns_of(data)) if is_frame(data) else {}
        if by not in columns:
            raise InputError(f"by= names no column of the data; {suggest(by, map(str, columns))}")
        data, by = without_column(data, by), columns[by]
    profile = as_profile(data)
    if is_frame(by):
        raise InputError("by= takes one column of labels, not a table")
    labels = as_list(by) if isinstance(by, Iterable) else [by]
    if (index := row_labels(by)) is not None:
        cells = np.fromiter(labels, object)
        labels = list(aligned(cells, index, profile.judge_labels, "the groups in by=", "judge"))
    if len(labels) != len(profile):
        raise InputError(f"there are {len(labels):,} labels for {len(profile):,} rankings")
    rows: dict[str, list[int]] = {}
    for row, label in enumerate(labels):
        text = str(label)
        if label is None or text in ("", "nan", "<NA>", "NaT"):
            raise InputError(f"judge {row + 1} has no group label")
        rows.setdefault(text, []).append(row)
    check_group_count(len(rows))
    for label, each in rows.items():
        if not profile.weights[each].any():
            raise InputError(f"every judge of {label} has weight 0")
    return {
        label: profile.of_judges(np.array(each), profile.weights[each])
        for label, each in rows.items()
    }
