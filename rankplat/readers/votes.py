"""What every format is read into, on its way to a Profile."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rankplat.errors import Ambiguous, InputError
from rankplat.kernels import Int32s
from rankplat.kernels.parsing import Words, best_mentions
from rankplat.limits import MAX_ITEMS, check_group_count
from rankplat.model.numbers import Floats, as_floats
from rankplat.model.profile import Profile
from rankplat.readers import source
from rankplat.readers.table import brief, listed, shortened
from rankplat.readers.vocabulary import unescaped
from rankplat.text import counted, printable

Indices = NDArray[np.integer[Any]]
_MOST_NAMED_JUDGES = 10_000
_UNRANKED = {"ignore": "ignored", "below": "below the ranked ones", "last": "tied last"}


@dataclass(repr=False, eq=False)
class Votes:
    """Judge k gave `entries[starts[k]:starts[k + 1]]` those values; smaller is better."""

    items: list[str]
    starts: Indices
    entries: Indices
    values: NDArray[Any]
    #: The parts of the reading line.
    notes: list[str]
    weights: Floats | None = None
    #: The judges' names and their groups, as text or as numbers of `words`.
    names: list[str] | Int32s | None = None
    groups: Int32s | None = None
    words: Words | None = None
    #: What leaving an item out means in this layout, or None if the user must say.
    unranked: str | None = "ignore"

    @classmethod
    def of_orders(
        cls,
        orders: Iterable[Iterable[str | Iterable[str]]],
        weights: ArrayLike | None = None,
        *,
        items: Iterable[str] = (),
        unranked: str | None = "ignore",
    ) -> "Votes":
        """Each order lists names, or lists of tied names, best first. `items` may be unranked."""
        index = {name: at for at, name in enumerate(dict.fromkeys(items))}
        starts, entries, levels = [0], [], []
        for order in orders:
            for level, bucket in enumerate(order):
                for name in [bucket] if isinstance(bucket, str) else bucket:
                    entries.append(index.setdefault(name, len(index)))
                    levels.append(level)
            starts.append(len(entries))
        arrays = np.array(starts), np.array(entries, np.int32), np.array(levels, np.int32)
        counts = None if weights is None else as_floats(weights, "weights")
        return cls([*index], *arrays, [], counts, unranked=unranked)

    @classmethod
    def of_profile(cls, profile: Profile) -> "Votes":
        ballots = profile.ballots
        votes = cls([*profile.items], ballots.starts, ballots.entries, ballots.levels, [])
        votes.weights, votes.names = profile.weights, profile.judge_names
        votes.unranked = profile.unranked
        return votes

    def settle_unranked(self, stated: str | None) -> None:
        check_item_count(len(self.items))
        self.unranked = stated or self.unranked
        if self.unranked is None and (np.diff(self.starts) < len(self.items)).any():
            raise Ambiguous(
                "some rankings leave items out",
                {"unranked": "below", "means": "those are worse than the ones listed"},
                {"unranked": "ignore", "means": "nothing is known of those"},
            )


def starts_of(lengths: Indices | NDArray[np.bool_]) -> Indices:
    return np.concatenate(([0], np.cumsum(lengths)))


def grouped_order(keys: Int32s) -> Indices:
    """A stable argsort, several times faster than NumPy's on shuffled keys."""
    packed = keys.astype(np.int64) << 32
    packed += np.arange(keys.size, dtype=np.int32)
    packed.sort()
    return packed.astype(np.int32)


def numbered(words: Words, mentions: Int32s) -> tuple[list[str], Int32s]:
    """The distinct names among these words, in the order of the file, and each mention's index."""
    used = np.zeros(len(words), np.bool_)
    used[mentions] = True
    names = [unescaped(name) for name in words.texts(np.flatnonzero(used))]
    return names, (np.cumsum(used, dtype=np.int32) - 1)[mentions]


def check_item_count(count: int) -> None:
    if count > MAX_ITEMS:
        raise InputError(
            f"has {count:,} items, more than the {MAX_ITEMS:,} that can be ranked; "
            "for long lists, use topk"
        )


def check_spelling(names: list[str], remedy: str) -> dict[str, str]:
    """Refuses names that differ only in case, spacing, width or a full stop. Returns their keys."""
    from unicodedata import normalize

    spellings: dict[str, str] = {}
    for name in names:
        key = " ".join(normalize("NFKC", name).casefold().split()).removesuffix(".")
        if (other := spellings.setdefault(key, name)) != name:
            raise InputError(
                f"has both {brief(other)} and {brief(name)}; spell them alike, or use {remedy}"
            )
    return spellings


def check_names(items: list[str]) -> None:
    """Refuses names that are probably slips, each of which would silently become an item."""
    check_item_count(len(items))
    spellings = check_spelling(items, "--cells items if they are two items")
    for name in filter(_is_punctuated, items):
        parts = {part.strip().casefold() for part in re.split(r"[,;|:<>=~*\t]", name)}
        compound = len(parts) > 1 and not parts.isdisjoint(spellings)
        if compound or re.search(r"^[{\[]|[}\u227b]|^[<>=~\u2192]$|\* *\d+$", name):
            raise InputError(
                f"{brief(name)} does not look like one name; write rankings as 3: a > b = c, "
                "give --separator, or use --cells items if it is one item"
            )


def _is_punctuated(name: str) -> bool:
    return not name.replace(" ", "").isalnum()


def _judge_names(votes: Votes) -> list[str] | None:
    """Left out for a crowd, where decoding them would cost more than reading the ballots."""
    names = votes.names
    if names is None or len(names) > _MOST_NAMED_JUDGES:
        return None
    if isinstance(names, list):
        return names
    assert votes.words is not None
    return votes.words.texts(names)


def as_profile(votes: Votes, name: str) -> Profile:
    unranked: Any = votes.unranked or "ignore"
    starts, entries, values = votes.starts, votes.entries, votes.values
    notes = list(votes.notes)
    best = best_mentions(starts, entries, values)
    if repeats := best.size - int(np.count_nonzero(best)):
        starts, entries, values = starts_of(best)[starts], entries[best], values[best]
        notes.append(f"{counted(repeats, 'repeat')} of an item dropped for its best place")
    rankings = starts.size - 1
    if entries.size < rankings * len(votes.items):
        notes.append(f"unranked items {_UNRANKED[unranked]}")
    names = listed([shortened(item, 24) for item in votes.items[:4]])
    size = f"{counted(rankings, 'ranking')} of {counted(len(votes.items), 'item')} ({names})"
    reading = printable(f"{source.shown(name)}: {'; '.join([size, *notes])}")
    return Profile.from_ballots(
        votes.items,
        starts,
        entries,
        values,
        votes.weights,
        unranked=unranked,
        reading=reading,
        judge_names=_judge_names(votes),
    )


def as_groups(
    votes: Votes, whole: Profile, *, limited: bool, own_items: bool
) -> dict[str, Profile]:
    """The judges of `whole`, by their group."""
    assert votes.words is not None
    assert votes.groups is not None
    labels, group_of = numbered(votes.words, votes.groups)
    if limited:
        check_group_count(len(labels))
    ballots, groups = whole.ballots, {}
    judges = grouped_order(group_of)
    members = np.split(judges, np.cumsum(np.bincount(group_of))[:-1])
    for label, chosen in zip(labels, members, strict=True):
        if not whole.weights[chosen].any():
            raise InputError(f"all weights are zero in the group {brief(label)}")
        starts, mentions = gathered(ballots.starts, chosen)
        items, entries = whole.items, ballots.entries[mentions]
        if own_items:
            used, entries = np.unique(entries, return_inverse=True)
            items = tuple(items[at] for at in used.tolist())
        groups[label] = Profile.from_ballots(
            items,
            starts,
            entries,
            ballots.levels[mentions],
            whole.weights[chosen],
            unranked=whole.unranked,
            reading=whole.reading,
        )
    return groups


def gathered(starts: Indices, rows: Indices) -> tuple[Indices, Indices]:
    """For these rows of a ragged array: their new starts, and where their elements were."""
    lengths = starts[rows + 1] - starts[rows]
    new_starts = starts_of(lengths)
    places = np.repeat((starts[rows] - new_starts[:-1]).astype(np.int32), lengths)
    places += np.arange(places.size, dtype=np.int32)
    return new_starts, places
