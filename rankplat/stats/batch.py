"""Many solves on all cores, with one line of progress and a prompt end at Ctrl-C."""

import itertools
import threading
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Generic, TypedDict, TypeVar, Unpack

import numpy as np

from rankplat.host.context import Context
from rankplat.host.specs import Options
from rankplat.kernels import Int32s
from rankplat.model.problem import Problem
from rankplat.model.result import Result
from rankplat.progress import ProgressLine
from rankplat.solving import solve, usable_threads
from rankplat.solving.inputs import whole_number

if TYPE_CHECKING:
    from numpy.random import Generator

Outcome = TypeVar("Outcome")

_WATCH_SECONDS = 0.02
# About this much of each solve is Python, so threads that finish solves more often than this only
# fight over the interpreter lock.
_PYTHON_SECONDS_A_SOLVE = 0.0002


class Settings(TypedDict, total=False):
    """As for `rankplat.solve`. The limits apply to each solve."""

    solver: str
    options: Options | None
    time_limit: float | None
    work_limit: int | None
    seed: int
    threads: int | None
    progress: bool


class Batch:
    """The solves of one statistic. No answer depends on how many threads share them."""

    def __init__(self, **settings: Unpack[Settings]) -> None:
        for unknown in settings.keys() - Settings.__optional_keys__:
            raise TypeError(f"got an unexpected keyword argument {unknown!r}")
        self.solver = settings.get("solver", "auto")
        self.seed = whole_number(settings.get("seed", 0), "the seed", 0)
        limit = settings.get("work_limit")
        self.work_limit = None if limit is None else whole_number(limit, "the work limit", 1)
        self.interrupted = False
        #: The solvers on whose word alone some proof rests.
        self.claimed_by: set[str] = set()
        self._settings: dict[str, Any] = dict(settings)
        self._threads = self._threads_a_solve = usable_threads(settings.get("threads"))
        self._cancelled = threading.Event()
        self._solves = 0

    def rng(self, task: int) -> "Generator":
        """Each task has its own stream, so it draws the same wherever it runs."""
        return np.random.default_rng([self.seed, task])

    def solve_here(self, problem: Problem, **changes: Any) -> Result:
        """A solve in the calling thread. Unlike `rankplat.solve`, it passes Ctrl-C on."""
        result = solve(problem, **self._settings | changes)
        if result.stopped_by == "interrupt":
            raise KeyboardInterrupt
        if result.claimed_by is not None:
            self.claimed_by.add(result.claimed_by)
        return result

    def solve(
        self,
        problem: Problem,
        starts: Iterable[Int32s] = (),
        bound: int | None = None,
        **changes: Any,
    ) -> Result:
        """A solve inside a task, from rankings to beat and an integer bound known to hold."""

        def prepare(context: Context) -> None:
            context.search.on_poll = self._end_if_cancelled
            for ranks in starts:
                context.offer(ranks)
            if bound is not None:
                context.report_bound(bound)

        self._end_if_cancelled()
        self._solves += 1
        changes |= {"threads": self._threads_a_solve, "progress": False, "prepare": prepare}
        return self.solve_here(problem, **changes)

    def run(
        self, task: Callable[[int], Outcome], count: int, take: Callable[[Outcome], None], noun: str
    ) -> None:
        """Hands `take` the outcomes of tasks 0..count - 1 in order, until Ctrl-C if that comes."""
        if self.interrupted or not count:
            return
        self._threads_a_solve = max(1, self._threads // count)
        crew = _Crew(task, count, take, self._cancelled)
        started, self._solves = time.monotonic(), 0
        try:
            with ProgressLine(self._settings.get("progress", True)) as line:
                crew.grow(1)
                while not crew.over.wait(_WATCH_SECONDS):
                    elapsed = time.monotonic() - started
                    seconds = elapsed / max(self._solves, 1)
                    crew.grow(min(self._threads, count, round(seconds / _PYTHON_SECONDS_A_SOLVE)))
                    line.update(_progress(crew.taken, count, noun, elapsed), crew.taken, count)
        except KeyboardInterrupt:
            self.interrupted = True
        finally:
            if crew.taken < count:
                self._cancelled.set()
            crew.join()
        if isinstance(crew.error, KeyboardInterrupt):
            self.interrupted = True
        elif crew.error is not None:
            raise crew.error

    def _end_if_cancelled(self) -> None:
        # Only the main thread gets signals, so a worker's search is told the way that it would be.
        if self._cancelled.is_set():
            raise KeyboardInterrupt


def _progress(done: int, count: int, noun: str, elapsed: float) -> str:
    minutes = elapsed * (count - done) / done / 60 if done else 0
    left = f", about {minutes:,.0f} min left" if minutes >= 1 else ""
    return f"{done:,} of {count:,} {noun}{left}; Ctrl-C keeps these"


class _Crew(Generic[Outcome]):
    """Worker threads. They also deliver the outcomes, where no signal can cut one in half."""

    def __init__(
        self,
        task: Callable[[int], Outcome],
        count: int,
        take: Callable[[Outcome], None],
        cancelled: threading.Event,
    ) -> None:
        self.taken = 0
        self.error: BaseException | None = None
        self.over = threading.Event()
        self._task, self._count, self._take, self._cancelled = task, count, take, cancelled
        self._numbers = itertools.count()
        self._waiting: dict[int, Outcome] = {}
        self._lock = threading.Lock()
        self._workers: list[threading.Thread] = []

    def grow(self, size: int) -> None:
        while len(self._workers) < size:
            worker = threading.Thread(target=self._work, daemon=True)
            worker.start()
            self._workers.append(worker)

    def join(self) -> None:
        for worker in self._workers:
            worker.join()

    def _work(self) -> None:
        try:
            while not self._cancelled.is_set() and (number := self._next()) < self._count:
                self._deliver(number, self._task(number))
        except BaseException as error:
            self.error = self.error or error
            self.over.set()

    def _next(self) -> int:
        with self._lock:
            return next(self._numbers)

    def _deliver(self, number: int, outcome: Outcome) -> None:
        with self._lock:
            self._waiting[number] = outcome
            while self.taken in self._waiting:
                self._take(self._waiting.pop(self.taken))
                self.taken += 1
            if self.taken == self._count:
                self.over.set()
