"""What is sent to a worker, and what comes back."""

from dataclasses import dataclass
from typing import Any

from rankplat.harness.shipping import Parcel

#: A worker's account of a run, as plain JSON data in the problem's integers. None of it is trusted.
Outcome = dict[str, Any]

_SECONDS_BESIDE_WORK = 60.0
_SLOWEST_TICK = 1e-7


@dataclass(frozen=True)
class Budget:
    time_limit: float | None
    work_limit: int | None
    threads: int
    #: Seconds past the time limit at which a run is killed.
    grace: float
    #: Bytes for one worker. None shares out the machine's memory.
    memory: int | None

    @property
    def deadline(self) -> float:
        if self.time_limit is not None:
            return self.time_limit + self.grace
        if self.work_limit is not None:
            return _SECONDS_BESIDE_WORK + _SLOWEST_TICK * self.work_limit + self.grace
        return float("inf")


@dataclass(frozen=True)
class Job:
    solver: str
    options: dict[str, Any]
    seed: int
    budget: Budget
    #: The rankings or costs, and the constraints.
    case: Parcel
    #: Every solver that this one might call, by name.
    solvers: dict[str, Parcel]
