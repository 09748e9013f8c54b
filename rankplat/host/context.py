"""What a solver is handed beside its problem and options."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rankplat.errors import InputError, PluginError
from rankplat.host.registry import registry
from rankplat.kernels import NO_COST, Int32s, Search, Stop
from rankplat.kernels.search import now, whole_bound

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from rankplat.host.recorder import Recorder
    from rankplat.host.specs import Options, SolverSpec
    from rankplat.model.problem import Problem
    from rankplat.model.tree import Tree


class Prover(NamedTuple):
    name: str
    built_in: bool


_HOST = Prover("rankplat", True)


class Context:
    """One search for one problem. All costs and bounds here are the problem's integers."""

    def __init__(
        self,
        problem: Problem,
        *,
        seed: int = 0,
        threads: int = 1,
        started: float | None = None,
        deadline: float = math.inf,
        work_limit: int | None = None,
        all_optima: bool = False,
        node_cap: int | None = None,
    ) -> None:
        self.problem = problem
        self.seed = seed
        #: The shared state, as the searches in `rankplat.kernels` take it.
        self.search = Search(
            problem.costs,
            problem.rules,
            check=_PythonChecks(problem) if problem.checked_in_python else None,
            threads=threads,
            started=started,
            deadline=deadline,
            work_limit=work_limit,
            all_optima=all_optima,
        )
        #: Who last raised the bound or completed the list of optima.
        self.prover = self._running = _HOST
        self._credited = self.search.bound, False
        self._node_cap = node_cap
        # Searches in C record too, so the recorder cannot wait until Python asks for it.
        self._recorder = None if node_cap is None else self.tree

    @cached_property
    def tree(self) -> Recorder:
        """Takes the nodes of a search written in Python. Without tracing it only counts them."""
        from rankplat.host.recorder import Recorder

        return Recorder(self.problem, self.search, self._node_cap)

    @cached_property
    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    @property
    def threads(self) -> int:
        return self.search.threads

    @property
    def all_optima(self) -> bool:
        return self.search.wants_all_optima

    @property
    def best(self) -> Int32s | None:
        return self.search.best

    @property
    def best_cost(self) -> int | None:
        return self.search.best_cost

    @property
    def bound(self) -> int:
        return self.search.bound

    @property
    def cutoff(self) -> int:
        """Cut a branch whose bound reaches this. It keeps ties alive when all optima are wanted."""
        return self.search.cutoff

    @property
    def finished(self) -> bool:
        """Whether nothing is left to prove or to list."""
        search = self.search
        cost = search.best_cost
        proved = search.bound >= (NO_COST if cost is None else cost)
        listing = self.all_optima and not (search.optima_complete or search.optima_capped)
        return proved and not listing

    @property
    def seconds_left(self) -> float:
        return self.search.deadline - now()

    def should_stop(self, work: int = 1000) -> bool:
        """Whether to return now. Call it often, with the ticks (about 1 ns) since the last call."""
        return self.search.spend(work)

    def offer(self, ranks: ArrayLike) -> bool:
        """Keeps a ranking if it is feasible and the best so far. Returns whether it is feasible."""
        return self.search.offer(ranks)

    def report(self, ranks: ArrayLike, cost: int | None = None) -> None:
        """Like `offer`, for a ranking that is claimed to be feasible, and to have this cost."""
        try:
            broken = None if self.offer(ranks) else self.problem.broken_by(ranks) or "a rule"
        except InputError as error:
            raise PluginError(
                f"{self._running.name} gave something that is no ranking: {error}"
            ) from None
        if broken is not None:
            raise PluginError(f"{self._running.name} gave a ranking that breaks {broken}")
        if cost is not None and cost != (actual := self.problem.costs.cost(ranks)):
            raise PluginError(
                f"{self._running.name} said that a ranking costs {cost}; it costs {actual}"
            )

    def report_bound(self, bound: float) -> None:
        """Claims that no feasible ranking costs less. A float is allowed an LP solver's noise."""
        self.search.raise_bound(whole_bound(bound))

    def report_exhausted(self) -> None:
        """Claims that every feasible ranking below the cutoff has been offered.

        Once a limit is reached this is ignored, since the search may have been cut short.
        """
        self.search.exhausted()

    def run(self, solver: str, options: Options | None = None, work: int | None = None) -> None:
        """Gives another solver a turn at this search, of at most `work` ticks."""
        spec = registry.solver(solver)
        if lack := spec.lacks(self.problem):
            raise InputError(f"{solver} cannot {lack}")
        with nullcontext() if work is None else self.search.turn(work):
            self.start(spec, spec.settle(options))

    def solve(
        self,
        problem: Problem,
        solver: str,
        options: Options | None = None,
        work: int | None = None,
        all_optima: bool = False,
    ) -> Context:
        """Runs a solver on another problem within this one's limits, and returns its context."""
        outer = self.search
        inner = Context(
            problem,
            seed=self.seed,
            threads=outer.threads,
            deadline=outer.deadline,
            work_limit=outer.ticks_left if work is None else min(work, outer.ticks_left),
            all_optima=all_optima,
        )
        inner.search.on_poll = outer.on_poll
        try:
            inner.run(solver, options)
        finally:
            outer.count_nodes(inner.search.nodes)
        if inner.search.stop == Stop.INTERRUPT:
            outer.stop = Stop.INTERRUPT
        outer.spend(inner.search.ticks)
        return inner

    def recorded_tree(self, solver: str) -> Tree | None:
        """For the host: ends the recording, if there is one."""
        return None if self._recorder is None else self._recorder.finish(solver)

    def start(self, spec: SolverSpec, options: Options) -> None:
        """Runs a solver whose options are settled, and takes the ranking that it returns."""
        with self.speaking_for(spec):
            if (ranks := spec.solve(self.problem, options, self)) is not None:
                self.report(ranks)

    @contextmanager
    def speaking_for(self, spec: SolverSpec) -> Iterator[None]:
        """For the host: whatever is claimed inside the block is this solver's word."""
        caller = self._hand_over(Prover(spec.name, registry.is_built_in(spec)))
        try:
            yield
        finally:
            self._hand_over(caller)

    def _hand_over(self, successor: Prover) -> Prover:
        search, before = self.search, self._running
        bound, listed = self._credited
        # Listing the optima leans on the bound, so it does not make a plugin's claim ours.
        if search.bound > bound or (search.optima_complete > listed and self.prover.built_in):
            self.prover = before
        self._credited, self._running = (search.bound, search.optima_complete), successor
        return before


class _PythonChecks:
    """Apart from Context, so that a search holds no reference cycle and is freed at once."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem

    def __call__(self, ranks: Int32s, complete: bool) -> int:
        ranking = self._problem.ranking(ranks)
        for index in self._problem.checked_in_python:
            constraint = self._problem.constraints[index]
            if not (constraint.check if complete else constraint.check_partial)(ranking):
                return index
        return -1
