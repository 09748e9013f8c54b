"""Turns what users pass into a Problem and checked settings."""

import os
from collections.abc import Iterable, Mapping
from numbers import Integral

from numpy.typing import ArrayLike

from rankplat.errors import InputError
from rankplat.host.access import constraint
from rankplat.limits import MAX_THREADS
from rankplat.machine import usable_cores
from rankplat.model.constraint import Constraint
from rankplat.model.forbidden import Strict
from rankplat.model.problem import Problem
from rankplat.model.profile import Profile

Data = Problem | Profile | ArrayLike
#: A number, a pair (least, most), or text such as "3-5".
BucketCount = int | tuple[int, int] | str


def as_profile(data: Profile | ArrayLike) -> Profile:
    if isinstance(data, str | os.PathLike):
        raise InputError(f"expected rankings, not a file name; use rankplat.read({str(data)!r})")
    if isinstance(data, Problem):
        raise InputError("this needs the judges' rankings, not a Problem")
    if isinstance(data, Mapping) and any(isinstance(each, Profile) for each in data.values()):
        raise InputError("expected one set of rankings; to solve several, use rankplat.solve_each")
    return data if isinstance(data, Profile) else Profile(data)


def as_problem(
    data: Data,
    buckets: BucketCount | None = None,
    strict: bool = False,
    constraints: Iterable[Constraint] = (),
) -> Problem:
    problem = data if isinstance(data, Problem) else Problem.from_profile(as_profile(data))
    added = as_constraints(buckets, strict, constraints)
    return problem.constrained(*added) if added else problem


def as_constraints(
    buckets: BucketCount | None, strict: bool, constraints: Iterable[Constraint]
) -> list[Constraint]:
    added = [] if buckets is None else [constraint("buckets", buckets)]
    added += [Strict()] if strict else []
    added += [constraints] if isinstance(constraints, Constraint) else constraints
    return added


def whole_number(value: object, what: str, least: int) -> int:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if not isinstance(value, int | Integral) or isinstance(value, bool) or int(value) < least:
        raise InputError(f"{what} must be a whole number of {least} or more, not {value!r}")
    return int(value)


def usable_threads(threads: int | None) -> int:
    """The number asked for, or every core that this process may use."""
    if threads is not None:
        return min(whole_number(threads, "threads", 1), MAX_THREADS)
    return min(usable_cores(), MAX_THREADS)
