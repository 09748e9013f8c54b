"""The optimum for each bucket count."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Unpack

import numpy as np

from rankplat.errors import InputError
from rankplat.kernels import NO_COST, Int32s
from rankplat.model.constraint import Constraint
from rankplat.model.problem import Problem
from rankplat.model.result import Gain, Result
from rankplat.solving import Data, as_problem
from rankplat.solving.inputs import whole_number
from rankplat.stats.batch import Batch, Settings
from rankplat.stats.report import Report, Row, some, unproved_remarks

_USUAL_COUNTS = range(2, 9)
_FREE_TICKS = 1_000_000_000
_SECOND_TRY_TICKS = 50_000_000
_SIZES_SHOWN = 12


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Sweep(Report):
    """`results` follow `counts`, which rise. `sweep[4]` is the Result for four buckets."""

    view_kind: ClassVar[str] = "sweep"

    counts: list[int]
    results: list[Result]
    interrupted: bool

    def __getitem__(self, buckets: int) -> Result:
        return dict(zip(self.counts, self.results, strict=True))[buckets]

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __len__(self) -> int:
        return len(self.results)

    @property
    def unproved(self) -> int:
        return sum(not _proved(result) for result in self.results)

    @property
    def best(self) -> Result | None:
        """The result of least cost, with the fewest buckets among equals."""
        solved = [result for result in self.results if result.cost is not None]
        return min(solved, key=lambda result: result.cost or 0, default=None)

    @property
    def answered(self) -> bool:
        return self.best is not None

    def headline(self) -> str:
        best = self.best
        if best is None or best.ranking is None:
            return "no bucket count gave a ranking"
        return f"least cost of these counts: {best.cost:.12g}, at {len(best.ranking)} buckets"

    def table(self) -> list[Row]:
        names = ["status", "cost", "lower_bound", "tau_x", "agreement"]
        return [
            ["buckets", *names, "sizes"],
            *(
                [count, *(getattr(result, name) for name in names), _sizes(result)]
                for count, result in zip(self.counts, self.results, strict=True)
            ),
        ]

    def shown_table(self) -> list[Row]:
        header, *rows = self.table()
        hidden = set() if self.unproved else {"lower_bound"}
        if all(math.isclose(each.tau_x or 0, each.agreement or 0) for each in self.results):
            hidden.add("agreement")
        if self.counts[-1] > _SIZES_SHOWN:
            hidden.add("sizes")
        kept = [column for column, name in enumerate(header) if name not in hidden]
        return [[row[column] for column in kept] for row in [header, *rows]]

    def remarks(self) -> list[str]:
        remarks = []
        if not_compared := self.results[0].not_compared:
            remarks.append(f"Compared by no judge: {some(not_compared)}.")
        if tied := [str(count) for count in self.counts if self[count].unique is False]:
            remarks.append(f"The optimum is known not to be unique for these counts: {some(tied)}.")
        remarks += unproved_remarks(self.unproved, len(self))
        return (
            [*remarks, "Interrupted: these are the counts so far."] if self.interrupted else remarks
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "counts": self.counts,
            "results": [result.to_dict() for result in self.results],
            "unproved": self.unproved,
            "interrupted": self.interrupted,
        }


def sweep(
    data: Data,
    buckets: int | str | Iterable[int] | None = None,
    *,
    constraints: Iterable[Constraint] = (),
    **settings: Unpack[Settings],
) -> Sweep:
    """Solves for each bucket count: "2-8", "2,4,6-8", a pair (least, most), a range or a list.

    The default is 2 to 8, or to the number of items. `settings` are those of `solve`.
    """
    free, batch = as_problem(data, constraints=constraints), Batch(**settings)
    counts = _counts(buckets, free)
    found: list[Result] = []
    problems = [as_problem(free, count) for count in counts]
    batch.run(lambda task: batch.solve(problems[task]), len(counts), found.append, "counts")
    if not found:
        raise KeyboardInterrupt
    results = dict(zip(counts, found, strict=False))
    # A named solver gets no help, so that its answers are its own.
    if batch.solver == "auto" and not all(map(_proved, found)):
        results |= _second_tries(free, results, batch)
    return Sweep(
        counts=list(results), results=list(results.values()), interrupted=batch.interrupted
    )


def _second_tries(free: Problem, results: dict[int, Result], batch: Batch) -> dict[int, Result]:
    """Gives each unproved count what its neighbours and the free problem have found.

    Doing so first does not speed up a proof, and would make each count wait for another.
    """
    counts = [count for count, result in results.items() if not _proved(result)]
    ticks = min(batch.work_limit or _FREE_TICKS, _FREE_TICKS)
    relaxed: list[Result] = []
    batch.run(lambda _: batch.solve(free, work_limit=ticks), 1, relaxed.append, "bounds")

    def try_again(task: int) -> Result:
        count, first = counts[task], results[counts[task]]
        near = [results[each] for each in (count, count - 1, count + 1) if each in results]
        starts = (ranks for each in near + relaxed for ranks in _recut(each, count))
        # Dropping the bucket count only widens the choice, so that bound holds here too.
        bound = max(map(_integer_bound, [first, *relaxed]))
        limit = min(ticks, _SECOND_TRY_TICKS)
        return _joined(first, batch.solve(first.problem, starts, bound, work_limit=limit))

    found: list[Result] = []
    batch.run(try_again, len(counts), found.append, "second tries")
    return dict(zip(counts, found, strict=False))


def _joined(first: Result, second: Result) -> Result:
    seconds = first.seconds + second.seconds
    return replace(
        second,
        stopped_by=None if _proved(second) else first.stopped_by,
        seconds=seconds,
        nodes=first.nodes + second.nodes,
        work=first.work + second.work,
        history=(*first.history, Gain(seconds, second.cost, second.lower_bound)),
    )


def _recut(result: Result, count: int) -> Iterator[Int32s]:
    """The result's ranking, and the cheapest one of `count` buckets that keeps its order."""
    if result.ranking is not None:
        costs, ranks = result.problem.costs, result.ranking.ranks
        borda = costs.borda_order()
        yield ranks
        yield costs.cut_order(borda[np.argsort(ranks[borda], kind="stable")], count, count)


def _integer_bound(result: Result) -> int:
    if result.lower_bound is None:
        return NO_COST
    if result.status == "optimal" and result.ranking is not None:
        return result.problem.costs.cost(result.ranking.ranks)
    # Rounded down, since undoing the scale passes through a float.
    scaled = result.lower_bound * result.problem.scale
    return math.floor(scaled - abs(scaled) * 1e-15) if isinstance(scaled, float) else scaled


def _counts(buckets: int | str | Iterable[int] | None, problem: Problem) -> list[int]:
    if buckets is None:
        return [count for count in _USUAL_COUNTS if count <= len(problem)]
    spans: Iterable[tuple[object, object]]
    if isinstance(buckets, str):
        spans = [_span(part, buckets) for part in buckets.split(",")]
    elif isinstance(buckets, tuple) and len(buckets) == 2:
        spans = [buckets]
    else:
        spans = ((each, each) for each in (buckets if isinstance(buckets, Iterable) else [buckets]))
    counts: set[int] = set()
    for span in spans:
        least, most = (whole_number(end, "a bucket count", 1) for end in span)
        if least > most:
            raise InputError(f"a range of bucket counts must rise, unlike {least}-{most}")
        if most > len(problem):
            raise InputError(f"{most} buckets are more than the {len(problem)} items can fill")
        counts.update(range(least, most + 1))
    if not counts:
        raise InputError("there are no bucket counts to solve for")
    return sorted(counts)


def _span(part: str, whole: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*([0-9]{1,18})\s*(?:-\s*([0-9]{1,18})\s*)?", part)
    if match is None:
        raise InputError(f"bucket counts are written like 2-8 or 2,4,6, not {whole!r}")
    return int(match[1]), int(match[2] or match[1])


def _proved(result: Result) -> bool:
    return result.status in ("optimal", "infeasible")


def _sizes(result: Result) -> str:
    return "" if result.ranking is None else " ".join(map(str, result.ranking.sizes))
