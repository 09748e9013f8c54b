"""Distances, correlations and score matrices, as Kemeny and as Emond and Mason define them."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rankplat.errors import InputError
from rankplat.kernels import Int32s, Int64s
from rankplat.model.profile import Profile
from rankplat.stats.rankings import RankingLike, as_rankings


def kemeny_distance(first: RankingLike, second: RankingLike | None = None) -> Any:
    """2 for each pair in opposite orders and 1 for each that only one side ties.

    Two rankings give a number. A table of rankings on either side adds an axis, and one table
    alone is compared with itself. A pair that either side does not compare adds nothing.
    """
    match = _match(first, second)
    return match.shaped(match.each(Profile.distances))


def tau_x(first: RankingLike, second: RankingLike | None = None) -> Any:
    """Emond and Mason's rank correlation, from -1 to 1. It takes what `kemeny_distance` takes."""
    match = _match(first, second)
    net = match.each(lambda profile, ranks: shared_pairs(profile, ranks) - profile.distances(ranks))
    return match.shaped(net / pairs_of(match.items))


def score_matrix(ranking: RankingLike) -> Int64s:
    """1 where item i is ahead of j or tied with it, -1 where behind, and 0 where unranked."""
    profile = as_rankings(ranking).profile
    if len(profile) != 1:
        raise InputError(f"expected one ranking, not {len(profile):,}")
    return combined_input_matrix(profile.with_weights([1]))


def combined_input_matrix(rankings: RankingLike) -> NDArray[Any]:
    """The weighted sum of the judges' score matrices."""
    profile = as_rankings(rankings).profile
    whole = profile.integer_weights[1] == 1 and profile.weight_errors is None
    matrix = profile.pair_matrix(1, 1, -1) if whole else profile.weighted_pairs(1, 1, -1)
    np.fill_diagonal(matrix, 0)
    return matrix


def shared_pairs(profile: Profile, ranks: Int32s) -> Int64s:
    """How many pairs each judge ranked that `ranks` does too."""
    return profile.ballots.compared_pairs(ranks > 0)


def pairs_of(items: Any) -> Any:
    return items * (items - 1) // 2


class _Match(NamedTuple):
    """Two tables of rankings over the same items, in the same order."""

    first: Profile
    second: Profile
    #: How many items either side has.
    items: int
    shape: tuple[int, ...]

    def each(self, measure: Callable[[Profile, Int32s], Int64s]) -> Int64s:
        """A symmetric measure for each two rankings. Python loops over the shorter table."""
        swapped = len(self.first) > len(self.second)
        short, long = (self.second, self.first) if swapped else (self.first, self.second)
        table = np.empty((len(short), len(long)), np.int64)
        for row, ranks in zip(table, np.nan_to_num(short.ranks).astype(np.int32), strict=True):
            if short.unranked == "below" and not ranks.all():
                # As if tied last, less what the pairs within that bucket add.
                as_last = np.where(ranks, ranks, ranks.max() + 1)
                row[:] = measure(long, as_last) - measure(long, (ranks == 0).astype(np.int32))
            else:
                row[:] = measure(long, ranks)
        return table.T if swapped else table

    def shaped(self, table: NDArray[Any]) -> Any:
        return table.reshape(self.shape) if self.shape else table.item()


def _match(first: RankingLike, second: RankingLike | None) -> _Match:
    left = as_rankings(first)
    if second is None and left.single:
        raise InputError("give two rankings, or a table of them")
    right = left if second is None else as_rankings(second)
    if right.named:
        left = left.beside(right.profile.items)
    if left.named:
        right = right.beside(left.profile.items)
    shape = tuple(len(side.profile) for side in (left, right) if not side.single)
    one, other = left.profile, right.profile
    items = len(one.items)
    if left.named and right.named and one.items != other.items:
        position = {name: index for index, name in enumerate(other.items)}
        shared = [index for index, name in enumerate(one.items) if name in position]
        items += len(other.items) - len(shared)
        one, other = one.select(shared), other.select(position[one.items[i]] for i in shared)
    elif items != len(other.items):
        raise InputError(f"one side ranks {items} items and the other {len(other.items)}")
    if len(one.items) < 2:
        raise InputError("the rankings have fewer than two items in common")
    return _Match(one, other, items, shape)
