"""Whether groups of judges share a median: Marden's R squared, with a permutation test."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, ClassVar, NamedTuple, Unpack

import numpy as np
from numpy.typing import NDArray

from rankplat.kernels import Int32s, Int64s
from rankplat.model.constraint import Constraint
from rankplat.model.numbers import Floats
from rankplat.model.problem import Problem
from rankplat.model.ranking import Ranking
from rankplat.model.result import Result, Status
from rankplat.solving import BucketCount, as_problem
from rankplat.solving.inputs import whole_number
from rankplat.stats.batch import Batch, Settings
from rankplat.stats.group_input import GroupPanel, group_panel
from rankplat.stats.group_labels import GroupData, as_groups
from rankplat.stats.measures import pairs_of
from rankplat.stats.panel import Urn
from rankplat.stats.rankings import ranking_of
from rankplat.stats.report import Report, Row, batch_remarks
from rankplat.text import counted, some

_NOTABLE_P = 0.1
_UNEQUAL_SPREADS = 1.5


@dataclass(frozen=True, kw_only=True)
class Group:
    name: str
    judges: int
    #: The group's median. An item that none of its judges compared is unplaced.
    ranking: Ranking
    status: Status
    #: False if another median of the group is known.
    unique: bool | None
    #: The group's distance to its own median, and to that of all judges.
    cost: float
    pooled_cost: float
    tau_x: float
    agreement: float
    not_compared: list[str]

    @property
    def buckets(self) -> list[list[str]]:
        return self.ranking.buckets


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class GroupTest(Report):
    view_kind: ClassVar[str] = "groups"

    #: The share of the judges' distance to the pooled median that the groups' own medians save.
    r2: float
    p_value: float
    groups: list[Group]
    pooled: Result
    #: R squared in each replication.
    null: Floats
    solves: int
    unproved: int
    interrupted: bool

    @property
    def replications(self) -> int:
        return len(self.null)

    def headline(self) -> str:
        replications = counted(self.replications, "replication")
        return f"R2 {self.r2:.4f}, p-value {self.p_value:.3g} ({replications})"

    def table(self) -> list[Row]:
        rows: list[Row] = [
            [each.name, each.judges, each.cost, each.pooled_cost, each.tau_x, str(each.ranking)]
            for each in self.groups
        ]
        return [["group", "judges", "cost", "pooled cost", "tau_x", "median"], *rows]

    def shown_table(self) -> list[Row]:
        return [row[:-1] for row in self.table()]

    def remarks(self) -> list[str]:
        remarks = [self._difference()]
        for group in self.groups:
            if group.not_compared:
                remarks.append(f"No judge of {group.name} compared {some(group.not_compared)}.")
            elif group.unique is False:
                remarks.append(f"{group.name} has several medians; R2 is the same for each.")
        spreads = [1 - group.agreement for group in self.groups]
        if self.p_value <= _NOTABLE_P and max(spreads) > _UNEQUAL_SPREADS * min(spreads):
            remarks.append(
                "Some groups agree among themselves far more than others. That alone can give a "
                "small p-value, so check each group's median with a bootstrap."
            )
        if self.pooled.cost == 0:
            remarks.append("Every judge agrees with the pooled median, so R2 is 0.")
        if self.p_value == 1 / (self.replications + 1):
            remarks.append("No replication reached this R2; more could give a smaller p-value.")
        return remarks + batch_remarks(self.unproved, self.solves, self.interrupted, "replications")

    def differing(self) -> list[str]:
        """The items whose bucket number is not the same in every group that placed them."""
        ranks = np.ma.masked_equal([group.ranking.ranks for group in self.groups], 0)
        return [self.pooled.problem.items[i] for i in np.flatnonzero(np.ma.ptp(ranks, axis=0))]

    def _difference(self) -> str:
        moves = [
            f"{name} ({'/'.join(str(each.ranking.bucket_of(name) or '-') for each in self.groups)})"
            for name in self.differing()
        ]
        if not moves:
            return "The groups' medians give each item the same bucket."
        return (
            f"Buckets that differ ({'/'.join(each.name for each in self.groups)}): {some(moves)}."
        )

    def to_dict(self) -> dict[str, Any]:
        names = "r2", "p_value", "replications", "solves", "unproved", "interrupted"
        fields = "name judges status unique cost pooled_cost tau_x agreement buckets not_compared"
        return {
            **{name: getattr(self, name) for name in names},
            "groups": [
                {field: getattr(group, field) for field in fields.split()} for group in self.groups
            ],
            "pooled": self.pooled.to_dict(),
        }


def groups(
    data: GroupData,
    buckets: BucketCount | None = None,
    *,
    by: Iterable[object] | str | None = None,
    replications: int = 1000,
    strict: bool = False,
    constraints: Iterable[Constraint] = (),
    importance: bool = False,
    **settings: Unpack[Settings],
) -> GroupTest:
    """Tests whether groups of judges share a median, by dealing the judges to them at random.

    `data` is a list of Profiles or a dict of them by name, whose items are matched by name; or one
    set of rankings with `by`, a label for each ranking or a DataFrame's column. Weights count as
    in `bootstrap`, and `settings` are those of `solve`.
    """
    replications = whole_number(replications, "the number of replications", 1)
    named, batch = as_groups(data, by), Batch(**settings)
    panel = group_panel(named, importance)
    problem = as_problem(panel.pooled, buckets, strict, constraints)
    dealer = _Dealer(panel, batch.solve_here(problem), batch)
    medians: list[Result] = []
    batch.run(dealer.observed_median, len(named), medians.append, "groups")
    deals: list[_Deal] = []
    batch.run(dealer.replicate, replications, deals.append, "replications")
    if not deals:
        raise KeyboardInterrupt
    observed = dealer.scored(dealer.start, medians, [dealer.pooled, *medians])
    # The observed deal is one of those that chance could give, and a tie is no evidence.
    reached = 1 + sum(deal.r2 >= observed.r2 for deal in deals)
    return GroupTest(
        r2=float(observed.r2),
        p_value=reached / (len(deals) + 1),
        groups=[
            dealer.group(*each) for each in zip(range(len(named)), named, medians, strict=True)
        ],
        pooled=dealer.pooled,
        null=np.array([float(deal.r2) for deal in deals]),
        solves=sum(deal.solves for deal in [observed, *deals]),
        unproved=sum(deal.unproved for deal in [observed, *deals]),
        interrupted=batch.interrupted,
    )


class _Deal(NamedTuple):
    r2: Fraction
    solves: int
    unproved: int


class _Dealer:
    """Works in integer weights of one scale, so that equal statistics compare as equal."""

    def __init__(self, panel: GroupPanel, pooled: Result, batch: Batch) -> None:
        self.pooled, self.start = pooled, ranking_of(pooled).ranks
        self._panel, self._batch = panel, batch
        position = {name: index for index, name in enumerate(panel.pooled.items)}
        self._profile = panel.pooled.select(position[name] for name in pooled.problem.items)
        self._observed = panel.counts * panel.weights
        self._urn, self._sizes = Urn(panel.counts.sum(axis=0)), panel.counts.sum(axis=1)

    def observed_median(self, group: int) -> Result:
        return self._median(self._observed[group], self.start)

    def replicate(self, number: int) -> _Deal:
        weights = self._urn.deal(self._batch.rng(number), self._sizes) * self._panel.weights
        total, start, solves = weights.sum(axis=0), self.start, []
        if not np.array_equal(total, self._observed.sum(axis=0)):
            solves.append(self._median(total, start))
            start = ranking_of(solves[0]).ranks
        medians = [self._median(each, start) for each in weights]
        return self.scored(start, medians, solves + medians)

    def scored(self, pooled: Int32s, medians: list[Result], solves: list[Result]) -> _Deal:
        total = sum(median.problem.costs.cost(pooled) for median in medians)
        within = sum(median.problem.costs.cost(ranking_of(median).ranks) for median in medians)
        unproved = sum(result.status != "optimal" for result in solves)
        return _Deal(Fraction(total - within, total or 1), len(solves), unproved)

    def _median(self, weights: Int64s, start: Int32s) -> Result:
        """The median over all the pooled items, so that the pooled one is always a candidate."""
        profile = self._profile.with_weights(weights)
        if self._compared(weights)[0].all():
            problem = Problem.from_profile(profile)
        else:
            ahead, tie = profile.pair_matrix(0, 1, 2), profile.pair_matrix(1, 0, 1)
            problem = Problem(ahead, tie, profile.items)
        problem = problem.constrained(*self.pooled.problem.constraints)
        # Solvers are quicker from their own start, so this one only serves where they fall short.
        result = self._batch.solve(problem)
        if result.cost is None or result.cost > problem.costs.cost(start):
            return self._batch.solve(problem, [start])
        return result

    def _compared(self, weights: Int64s) -> tuple[NDArray[np.bool_], int, int]:
        return self._profile.ballots.totals(weights, self._profile.unranked == "last")

    def group(self, index: int, name: str, median: Result) -> Group:
        weights, costs = self._observed[index], median.problem.costs
        compared, ranked_pairs, _ = self._compared(weights)
        ranks, items, scale = ranking_of(median).ranks, self._profile.items, self._panel.scale
        cost, pooled_cost = costs.cost(ranks), costs.cost(self.start)
        return Group(
            name=name,
            judges=int(self._sizes[index]),
            ranking=Ranking(np.where(compared, ranks, np.nan), items),
            status=median.status,
            unique=median.unique if compared.all() else None,
            cost=cost if scale == 1 else cost / scale,
            pooled_cost=pooled_cost if scale == 1 else pooled_cost / scale,
            tau_x=(ranked_pairs - cost) / (int(weights.sum()) * pairs_of(int(compared.sum()))),
            agreement=1 - cost / ranked_pairs,
            not_compared=[items[i] for i in np.flatnonzero(~compared)],
        )
