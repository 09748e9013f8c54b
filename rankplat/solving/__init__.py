"""Profile and constraints -> Problem -> a solver -> a checked Result."""

from rankplat.solving.inputs import BucketCount, Data, as_problem, as_profile, usable_threads
from rankplat.solving.run import capable_solver, solve

__all__ = [
    "BucketCount",
    "Data",
    "as_problem",
    "as_profile",
    "capable_solver",
    "solve",
    "usable_threads",
]
