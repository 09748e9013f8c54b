"""The process in which one solver runs. It takes pickled requests and answers in JSON."""

import faulthandler
import json
import os
import platform
import resource
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np

import rankplat
from rankplat.errors import PluginError
from rankplat.harness.job import Budget, Outcome
from rankplat.harness.journal import Journal
from rankplat.harness.shipping import Parcel, Source
from rankplat.host.context import Context
from rankplat.host.registry import registry
from rankplat.host.specs import Options, SolverSpec
from rankplat.kernels import NO_COST, Search, simd_path
from rankplat.solving import solve

_OUTPUT = 2
_WARM_UP_SECONDS = 0.05


def main() -> None:
    faulthandler.enable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    connection = Connection(int(sys.argv[1]))
    os.set_inheritable(connection.fileno(), False)
    server = Server(Path(sys.argv[2]))
    while True:
        request, *arguments = connection.recv()
        try:
            reply = getattr(server, request)(*arguments)
        except BaseException as error:
            reply = _failure(error)
        connection.send_bytes(json.dumps(reply).encode())


class Server:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._journal = Journal(folder / "journal")
        self._unloaded: dict[str, Parcel] = {}
        self._loaded: set[Source] = set()
        self._called: set[str] = set()
        self._search: Search | None = None
        self._find_solver = registry.solver
        # The harness must learn which solvers this one calls, to notice when their code changes.
        vars(registry)["solver"] = self._solver

    def start(self, solver: str, solvers: dict[str, Parcel], memory: int) -> Outcome:
        _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        limit = memory if ceiling == resource.RLIM_INFINITY else min(memory, ceiling)
        # Not every system enforces this limit, or lets it be set.
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (limit, ceiling))
        self._unloaded = solvers
        self._name = self._solver(solver).name
        return {
            "host": platform.node(),
            "system": platform.platform(),
            "processor": _processor(),
            "simd": simd_path(),
            "rankplat": rankplat.__version__,
            "python": platform.python_version(),
            "numpy": np.__version__,
        }

    def warm_up(self, items: int, buckets: int | None, options: Options, threads: int) -> Outcome:
        """Keeps imports and compilation off the clock."""
        solve(
            np.random.default_rng(0).integers(items, size=(5, items)),
            buckets,
            solver=self._name,
            options=options,
            time_limit=_WARM_UP_SECONDS,
            threads=threads,
            progress=False,
        )
        return {}

    def load(self, case: Parcel) -> Outcome:
        self._data, self._constraints = case.unpack(self._folder, self._loaded)
        return {}

    def run(self, options: Options, seed: int, budget: Budget) -> Outcome:
        self._called.clear()
        if os.fstat(_OUTPUT).st_size:
            os.ftruncate(_OUTPUT, 0)
        try:
            outcome = self._solve(options, seed, budget)
        except BaseException as error:
            outcome = _failure(error)
        if (search := self._search) is not None:
            del vars(search)["offer"], vars(search)["raise_bound"]
            search.on_poll, self._search = lambda: None, None
            best = search.best
            ranks = None if best is None else best.tolist()
            outcome |= {"ranks": ranks, "bound": search.bound, "history": search.events}
            outcome.setdefault("seconds", search.seconds)
        self._journal.clear()
        return outcome | {"called": sorted(self._called)}

    def _solve(self, options: Options, seed: int, budget: Budget) -> Outcome:
        result = solve(
            self._data,
            constraints=self._constraints,
            solver=self._name,
            options=options,
            time_limit=budget.time_limit or float("inf"),
            work_limit=budget.work_limit,
            seed=seed,
            threads=budget.threads,
            progress=False,
            prepare=self._watch,
        )
        facts = {key: getattr(result, key) for key in ("seconds", "nodes", "work", "stopped_by")}
        # Rules that contradict each other are refuted before any search begins.
        return facts | ({"bound": NO_COST} if result.status == "infeasible" else {})

    def _watch(self, context: Context) -> None:
        """Journals each gain that comes through Python at once, and those in C at each poll."""
        self._search = search = context.search

        def then_keep(action: Callable[..., Any]) -> Callable[..., Any]:
            def call(*arguments: Any) -> Any:
                returned = action(*arguments)
                self._journal.keep(search)
                return returned

            return call

        for name in ("offer", "raise_bound", "on_poll"):
            setattr(search, name, then_keep(getattr(search, name)))

    def _solver(self, name: str) -> SolverSpec:
        self._called.add(name)
        parcel = self._unloaded.pop(name, None)
        if parcel is not None and (spec := parcel.unpack(self._folder, self._loaded)) is not None:
            registry.register(spec)
        return self._find_solver(name)


def _failure(error: BaseException) -> Outcome:
    traceback.print_exception(error)
    cause = error.__cause__ or error
    if isinstance(cause, MemoryError):
        return {"failure": "memory", "reason": "ran out of memory"}
    if isinstance(cause, PluginError):
        return {"failure": "invalid", "reason": str(cause)}
    return {"failure": "error", "reason": f"{type(cause).__name__}: {cause}"}


def _processor() -> str:
    with suppress(OSError), open("/proc/cpuinfo") as lines:
        for line in lines:
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.machine()
