"""How stable the buckets are when the judges are drawn again."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Unpack

import numpy as np
from numpy.typing import ArrayLike

from rankplat.errors import InputError
from rankplat.host.registry import registry
from rankplat.kernels import Int32s, Int64s
from rankplat.model.constraint import Constraint
from rankplat.model.numbers import Floats
from rankplat.model.profile import Profile
from rankplat.model.result import Result
from rankplat.model.result_text import left_out_remarks
from rankplat.solving import BucketCount, as_problem, as_profile
from rankplat.solving.inputs import whole_number
from rankplat.stats.batch import Batch, Settings
from rankplat.stats.panel import Panel, Urn, as_panel, judges_of
from rankplat.stats.rankings import NoConsensusError, ranking_of
from rankplat.stats.report import Report, Row, batch_remarks
from rankplat.text import counted

_WIDEST_TABLE = 10


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Bootstrap(Report):
    """Arrays follow `items`. Each row of `shares`, with that item's `absent`, sums to 1."""

    view_kind: ClassVar[str] = "bootstrap"

    #: The solve of the data as given.
    consensus: Result
    #: Items x buckets: the share of samples that put the item there.
    shares: Floats
    #: The share of samples in which no judge compared the item.
    absent: Floats
    judges: int
    #: The samples that gave a ranking, and those that did not.
    samples: int
    failed: int
    #: Samples known to have several optima, and samples whose optima were not all listed.
    tied: int
    unlisted: int
    #: Solves that ended without a proof, that of `consensus` included.
    unproved: int
    interrupted: bool

    @property
    def items(self) -> tuple[str, ...]:
        return self.consensus.problem.items

    @property
    def ranks(self) -> Int32s:
        """Each item's bucket in the consensus."""
        return ranking_of(self.consensus).ranks

    @property
    def stability(self) -> Floats:
        """The share of samples that keep each item in its consensus bucket."""
        return self.shares[np.arange(len(self.items)), self.ranks - 1]

    @property
    def order(self) -> Int64s:
        """The item indices by consensus bucket, then by mean bucket over the samples."""
        totals = self.shares @ np.arange(self.shares.shape[1])
        return np.lexsort((totals / np.maximum(self.shares.sum(axis=1), 1e-300), self.ranks))

    def headline(self) -> str:
        return (
            f"{counted(self.samples, 'sample')} of {counted(self.judges, 'judge')}: "
            f"mean stability {self.stability.mean():.1%}"
        )

    def table(self) -> list[Row]:
        names: list[str] = [str(bucket + 1) for bucket in range(self.shares.shape[1])]
        shares = self.shares
        if self.absent.any():
            names, shares = [*names, "absent"], np.column_stack((shares, self.absent))
        ranks = self.ranks.tolist()
        rows = ([self.items[i], ranks[i], *shares[i].tolist()] for i in self.order)
        return [["item", "bucket", *names], *rows]

    def shown_table(self) -> list[Row]:
        if self.shares.shape[1] > _WIDEST_TABLE:
            return self._summary_table()
        header, *rows = self.table()
        return [header, *([*row[:2], *(share or None for share in row[2:])] for row in rows)]

    def _summary_table(self) -> list[Row]:
        rows: list[Row] = [["item", "bucket", "stability", "middle 95%"]]
        ranks, stability = self.ranks.tolist(), self.stability.tolist()
        for item in self.order:
            below = np.cumsum(self.shares[item])
            low, high = np.searchsorted(below, below[-1] * np.array([0.025, 0.975])) + 1
            span = f"{low}-{high}" if below[-1] else ""
            rows.append([self.items[item], ranks[item], stability[item], span])
        return rows

    def remarks(self) -> list[str]:
        remarks = []
        if self.consensus.unique is False:
            remarks.append("The data has several optima; the bucket column shows one of them.")
        remarks += left_out_remarks(self.consensus)
        if (problem := self.consensus.problem).min_buckets < problem.max_buckets:
            remarks.append(
                "The bucket count is free, so one extra bucket in a sample renumbers every item "
                "below it. Fix the count with -b (buckets=) to judge stability."
            )
        if self.tied:
            remarks.append(f"{counted(self.tied, 'sample')} had tied optima.")
        if self.unlisted:
            remarks.append(
                f"In {counted(self.unlisted, 'sample')} the optima could not be listed; "
                "one was taken with the items shuffled, so that their order favours none."
            )
        if self.absent.any():
            remarks.append("An item is absent from a sample whose judges did not compare it.")
        if self.failed:
            remarks.append(
                f"{counted(self.failed, 'more sample')} gave no ranking that meets the "
                "constraints, and the shares leave those out."
            )
        solves = self.samples + self.failed + 1
        return remarks + batch_remarks(self.unproved, solves, self.interrupted, "samples")

    def to_dict(self) -> dict[str, Any]:
        counts = "judges", "samples", "failed", "tied", "unlisted", "unproved", "interrupted"
        columns = self.ranks.tolist(), self.shares.tolist(), self.absent.tolist()
        return {
            **{name: getattr(self, name) for name in counts},
            "consensus": self.consensus.to_dict(),
            "items": [
                {"name": name, "bucket": bucket, "shares": shares, "absent": absent}
                for name, bucket, shares, absent in zip(self.items, *columns, strict=True)
            ],
        }


def bootstrap(
    data: Profile | ArrayLike,
    buckets: BucketCount | None = None,
    *,
    samples: int = 1000,
    strict: bool = False,
    constraints: Iterable[Constraint] = (),
    importance: bool = False,
    **settings: Unpack[Settings],
) -> Bootstrap:
    """Draws the judges with replacement, solves again, and counts where each item lands.

    A whole-number weight is that many judges. With fractional weights, or `importance`, each
    ranking is one judge, who keeps that weight when drawn. `settings` are those of `solve`.
    """
    samples = whole_number(samples, "the number of samples", 1)
    profile, batch = as_profile(data), Batch(**settings)
    problem = as_problem(profile, buckets, strict, constraints)
    panel = as_panel([profile], [judges_of(profile, importance)])
    judges = int(panel.counts.sum())
    if judges < 2:
        raise InputError("a bootstrap needs two judges or more; one judge never varies")
    consensus = batch.solve_here(problem, all_optima=registry.solver(batch.solver).all_optima)
    tally = _Tally(consensus)
    batch.run(_Sampler(panel, consensus, batch), samples, tally.add, "samples")
    if not tally.samples:
        if batch.interrupted:
            raise KeyboardInterrupt
        raise NoConsensusError("no sample gave a ranking that meets the constraints")
    return Bootstrap(
        consensus=consensus,
        shares=tally.votes / tally.samples,
        absent=1 - tally.present / tally.samples,
        judges=judges,
        samples=tally.samples,
        failed=tally.failed,
        tied=tally.tied,
        unlisted=tally.unlisted,
        unproved=tally.unproved,
        interrupted=batch.interrupted,
    )


class _Sample(NamedTuple):
    proved: bool
    #: The indices of the items that were compared, and their buckets in each optimum, one a row.
    items: Int64s | None = None
    optima: Int32s | None = None
    tied: bool = False
    listed: bool = False


class _Sampler:
    def __init__(self, panel: Panel, consensus: Result, batch: Batch) -> None:
        self._panel, self._batch = panel, batch
        self._constraints = consensus.problem.constraints
        self._position = {name: index for index, name in enumerate(consensus.problem.items)}
        self._urn = Urn(panel.counts[0])
        # Where the data's own optima are too many or too slow to list, so are a sample's.
        self._listing = consensus.optima is not None and consensus.optima_complete

    def __call__(self, number: int) -> _Sample:
        rng, panel = self._batch.rng(number), self._panel
        drawn = self._urn.resample(rng)
        profile, seed = panel.profile.with_weights(drawn * panel.weights), int(rng.integers(2**31))
        if self._listing and (sample := self._solved(profile, seed, listing=True)).listed:
            return sample
        # Whichever optimum a solver meets first, in a fresh order of the items it favours none.
        shuffled = profile.select(rng.permutation(len(profile.items)))
        return self._solved(shuffled, seed, listing=False)

    def _solved(self, profile: Profile, seed: int, *, listing: bool) -> _Sample:
        try:
            problem = as_problem(profile, constraints=self._constraints)
        except InputError:
            # The whole data passed, so items that the constraints need have dropped out.
            return _Sample(proved=True)
        result = self._batch.solve(problem, all_optima=listing, seed=seed)
        if result.ranking is None:
            return _Sample(result.proved)
        return _Sample(
            result.proved,
            np.array([self._position[name] for name in problem.items]),
            np.array([optimum.ranks for optimum in result.optima or [result.ranking]]),
            tied=result.unique is False,
            listed=listing and result.optima_complete,
        )


class _Tally:
    def __init__(self, consensus: Result) -> None:
        items = len(consensus.problem)
        self.votes = np.zeros((items, len(ranking_of(consensus))))
        self.present = np.zeros(items, np.int64)
        self.samples = self.failed = self.tied = self.unlisted = 0
        self.unproved = int(consensus.status != "optimal")

    def add(self, sample: _Sample) -> None:
        self.unproved += not sample.proved
        if sample.items is None or sample.optima is None:
            self.failed += 1
            return
        if (missing := sample.optima.max() - self.votes.shape[1]) > 0:
            self.votes = np.pad(self.votes, ((0, 0), (0, missing)))
        cells, optima = np.unique(
            sample.items * self.votes.shape[1] + sample.optima - 1, return_counts=True
        )
        self.votes.reshape(-1)[cells] += optima / len(sample.optima)
        self.present[sample.items] += 1
        self.samples += 1
        self.tied += sample.tied
        self.unlisted += not sample.listed
