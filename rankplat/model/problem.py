"""What a solver is asked: pair costs and constraints."""

from collections.abc import Iterable
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from rankplat.errors import InputError
from rankplat.kernels import Int32s, Int64s, PairCosts, Rules
from rankplat.limits import MAX_CONSTRAINTS, MAX_TOTAL_COST
from rankplat.model.constraint import Constraint
from rankplat.model.names import item_index, item_names, row_labels
from rankplat.model.numbers import Floats, as_floats, to_integers
from rankplat.model.profile import Profile
from rankplat.model.ranking import Ranking
from rankplat.text import counted

# Costs arrive as floats, in which integers from here up may have been rounded.
_FIRST_INEXACT = 2**53


class Problem:
    """Find the ranking of least total pair cost that meets the constraints.

    `ahead[i, j]` is the cost of putting i ahead of j and `tie[i, j]` that of tying them. Without
    `tie`, ties are forbidden. Solvers work in integers: the given costs times `scale`.
    """

    items: tuple[str, ...]
    costs: PairCosts
    scale: int
    constraints: tuple[Constraint, ...]
    rules: Rules
    #: The constraints, by index, that the rules do not fully state.
    checked_in_python: tuple[int, ...]
    #: The judges, with all their items, if the costs came from rankings.
    profile: Profile | None = None
    not_compared: tuple[str, ...] = ()
    _ranked_pairs = 0

    def __init__(
        self, ahead: ArrayLike, tie: ArrayLike | None = None, items: Iterable[object] | None = None
    ) -> None:
        stacked = _cost_matrices(ahead, tie)
        _check_labels(ahead, tie)
        names = item_names(
            getattr(ahead, "columns", None) if items is None else items, len(stacked[0])
        )
        integers, scale = to_integers(stacked, MAX_TOTAL_COST // 2, "the pair costs")
        self.tie = integers[1]
        self.tie.flags.writeable = False
        costs = PairCosts(integers[0] - self.tie, int(np.triu(self.tie).sum()))
        self._start(names, costs, scale)
        if tie is None:
            self._add([Strict()])

    @classmethod
    def from_profile(cls, profile: Profile) -> Self:
        """Kemeny costs. Items that no judge compared with another are left out."""
        weights, scale = profile.integer_weights
        last = profile.unranked == "last"
        compared, ranked_pairs, untied_pairs = profile.ballots.totals(weights, last)
        if len(profile.items) < 2:
            raise InputError(f"ranking needs two items or more, not {len(profile.items)}")
        if not ranked_pairs:
            raise InputError("no judge compared two items, so there is nothing to rank")
        problem = cls.__new__(cls)
        problem.profile, problem._ranked_pairs = profile, ranked_pairs
        if np.count_nonzero(compared) < compared.size:
            problem.not_compared = tuple(profile.items[i] for i in np.flatnonzero(~compared))
            profile = profile.select(np.flatnonzero(compared))
        costs = PairCosts.from_ballots(profile.ballots, weights, untied_pairs, last)
        problem._start(profile.items, costs, scale)
        return problem

    def _start(self, items: tuple[str, ...], costs: PairCosts, scale: int) -> None:
        self.items, self.costs, self.scale = items, costs, scale
        self.constraints, self.checked_in_python = (), ()
        self.rules = Rules(len(items))

    def constrained(self, *constraints: Constraint) -> Self:
        """The same costs, shared, with these constraints added."""
        problem = self.__copy__()
        problem._add(constraints)
        return problem

    def unconstrained(self) -> Self:
        """The same costs, shared, with no constraint at all."""
        problem = self.__copy__()
        problem._start(self.items, self.costs, self.scale)
        return problem

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def _add(self, added: Iterable[Constraint]) -> None:
        self.constraints = (*self.constraints, *added)
        if len(self.constraints) > MAX_CONSTRAINTS:
            raise InputError(f"a problem may have at most {MAX_CONSTRAINTS:,} constraints")
        self.rules = Rules(len(self.items))
        unreduced = []
        for index, constraint in enumerate(self.constraints):
            if not isinstance(constraint, Constraint):
                raise InputError(
                    f"{constraint!r} is not a Constraint; make one with rankplat.constraint"
                )
            self.rules.source = index
            if not constraint.reduce(self, self.rules):
                unreduced.append(index)
        self.checked_in_python = tuple(unreduced)

    @cached_property
    def tie(self) -> Int64s:
        """The integer cost of tying i and j."""
        assert self.profile is not None
        position = {name: index for index, name in enumerate(self.profile.items)}
        weights, _ = self.profile.integer_weights
        compared = self.profile.select(position[name] for name in self.items).ballots
        matrix = compared.pair_matrix(weights, (1, 0, 1), self.profile.unranked == "last")
        matrix.flags.writeable = False
        return matrix

    @property
    def ahead(self) -> Int64s:
        """A new matrix of the integer cost of putting i ahead of j."""
        return self.costs.lead + self.tie

    @property
    def min_buckets(self) -> int:
        return self.rules.min_buckets

    @property
    def max_buckets(self) -> int:
        return self.rules.max_buckets

    @property
    def constraint_kinds(self) -> set[str]:
        """What a solver must honour: buckets, pairs, counts, sizes and check."""
        return self.rules.kinds | ({"check"} if self.checked_in_python else set())

    def index(self, item: object) -> int:
        """The position of a named item in `items`."""
        if str(item) in self.not_compared:
            raise InputError(
                f"no judge compared {str(item)!r} with another item, so it has no place"
            )
        return item_index(self.items, item)

    def ranking(self, ranks: Int32s) -> Ranking:
        return Ranking.of_numbers(ranks, self.items)

    def broken_by(self, ranks: ArrayLike) -> Constraint | None:
        """The first constraint whose own check refuses this complete ranking."""
        numbers = self.costs.checked(ranks)
        if not np.bincount(numbers)[1:].all():
            raise InputError("bucket numbers must be 1..b with none left out")
        ranking = self.ranking(numbers)
        return next((each for each in self.constraints if not each.check(ranking)), None)

    def unscaled(self, cost: int) -> float:
        """An integer cost in the units of the input."""
        return cost if self.scale == 1 else cost / self.scale

    def tau_x(self, cost: int) -> float | None:
        """The judges' mean tau_x with a ranking of this integer cost."""
        if self.profile is None:
            return None
        pairs = len(self) * (len(self) - 1) // 2
        return (self._ranked_pairs - cost) / (self.profile.integer_total * pairs)

    def agreement(self, cost: int) -> float | None:
        """Like tau_x, but over the pairs that judges ranked, so that it can always reach 1."""
        return None if self.profile is None else 1 - cost / self._ranked_pairs

    def __len__(self) -> int:
        return len(self.items)

    def __repr__(self) -> str:
        return f"<Problem: {', '.join([counted(len(self), 'item'), *map(str, self.constraints)])}>"


class Strict(Constraint):
    """No two items tie. It lives here because a Problem without tie costs needs it."""

    name = "strict"

    def check(self, ranking: Ranking) -> bool:
        return len(ranking) == len(ranking.items)

    def reduce(self, problem: Problem, rules: Rules) -> bool:
        rules.bucket_count(len(problem))
        return True


def _check_labels(*matrices: object) -> None:
    """Costs are read by position, so frames that label the items in two orders would be misread."""
    frames = [each for each in matrices if hasattr(each, "columns")]
    axes = [axis for each in frames for axis in (each.columns, row_labels(each))]
    orders = {tuple(map(str, axis)) for axis in axes if axis is not None}
    if len(set(map(frozenset, orders))) < len(orders):
        raise InputError("the rows and columns of the costs must list the items in one order")


def _cost_matrices(ahead: ArrayLike, tie: ArrayLike | None) -> Floats:
    """Both matrices in one array, with the diagonals cleared."""
    first = as_floats(ahead, "the ahead costs")
    if first.ndim != 2 or first.shape[0] != first.shape[1] or len(first) < 2:
        raise InputError(f"the ahead costs must be square, of two items or more, not {first.shape}")
    second = np.zeros_like(first) if tie is None else as_floats(tie, "the tie costs")
    if second.shape != first.shape:
        raise InputError(f"the tie costs must have shape {first.shape}, not {second.shape}")
    stacked = np.stack((first, second))
    stacked[:, np.arange(len(first)), np.arange(len(first))] = 0
    if not np.isfinite(stacked).all():
        raise InputError("pair costs must be finite; forbid a relation with a constraint")
    if np.abs(stacked).max() >= _FIRST_INEXACT:
        raise InputError("pair costs must be below 2^53; divide them by a common factor")
    if not np.allclose(stacked[1], stacked[1].T, rtol=1e-12, atol=0):
        raise InputError("the tie costs must be symmetric")
    stacked[1] = np.maximum(stacked[1], stacked[1].T)
    if tie is None:
        # A tie is never chosen, but pricing it at the dearer order keeps the floor tight.
        stacked[1] = np.maximum(stacked[0], stacked[0].T)
    return stacked
