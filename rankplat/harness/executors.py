"""Where jobs run: on this machine or on a Dask cluster, behind one interface."""

import dataclasses
import logging
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Protocol

from rankplat.errors import InputError, RankplatError
from rankplat.harness.job import Job, Outcome
from rankplat.harness.processes import Pool
from rankplat.harness.shipping import Parcel
from rankplat.solving import usable_threads

_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 2
_IDLE_SECONDS = 60


class Executor(Protocol):
    def capacity(self) -> int:
        """How many jobs should be under way at once."""

    def submit(self, job: Job, when_done: Callable[[Any], None]) -> None:
        """`when_done` gets a future, on any thread."""

    def outcome(self, future: Any) -> Outcome: ...

    def close(self) -> None:
        """Ends the jobs under way."""


class LocalExecutor:
    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._pool = Pool(workers)
        self._threads = ThreadPoolExecutor(workers)

    def capacity(self) -> int:
        # No job waits its turn, so scoring takes the core of the run that ended, not another's.
        return self._workers

    def submit(self, job: Job, when_done: Callable[[Any], None]) -> None:
        self._threads.submit(self._pool.run, job).add_done_callback(when_done)

    def outcome(self, future: Any) -> Outcome:
        outcome: Outcome = future.result()
        return outcome

    def close(self) -> None:
        self._pool.close()
        self._threads.shutdown()


class DaskExecutor:
    """Each Dask worker keeps a Pool, so a solver's crash never reaches Dask."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError("a scheduler needs Dask: pip install 'rankplat[dask]'") from None
        self._dask: Any = distributed
        self._address = address
        try:
            self._client = self._dask.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self._session = os.urandom(8).hex()
        self._threads, self._counted = 0, -float("inf")
        self._held: dict[str, tuple[object, Any]] = {}
        self._futures: set[Any] = set()

    def capacity(self) -> int:
        if self._client.status != "running":
            raise self._lost_scheduler()
        if time.monotonic() > self._counted + _RECOUNT_SECONDS:
            try:
                self._threads = sum(self._client.nthreads().values())
            except OSError:
                raise self._lost_scheduler() from None
            self._counted = time.monotonic()
        return 2 * self._threads

    def submit(self, job: Job, when_done: Callable[[Any], None]) -> None:
        light = dataclasses.replace(job, case=Parcel(""), solvers={})
        heavy = self._on_cluster("case", job.case), self._on_cluster("solvers", job.solvers)
        future = self._client.submit(_run_job, self._session, light, *heavy, pure=False)
        self._futures.add(future)
        future.add_done_callback(when_done)

    def outcome(self, future: Any) -> Outcome:
        self._futures.discard(future)
        try:
            outcome: Outcome = future.result()
        except self._dask.KilledWorker:
            return {"failure": "lost", "reason": "every Dask worker that took it went away"}
        except Exception as error:
            if future.status != "error":
                raise self._lost_scheduler() from None
            return {"failure": "lost", "reason": f"a Dask worker failed: {error!r}"}
        return outcome

    def close(self) -> None:
        if self._client.status == "running":
            with suppress(OSError):
                self._client.cancel(list(self._futures))
                self._client.run(_close_pool, self._session, on_error="ignore")
        # A client that is closed while it reconnects logs tracebacks of its own cancelled tasks.
        logger = logging.getLogger("distributed.client")
        was_disabled, logger.disabled = logger.disabled, True
        try:
            self._client.close()
        finally:
            logger.disabled = was_disabled

    def _on_cluster(self, role: str, value: object) -> Any:
        """Sends a value once, as a task: unlike scattered data, that survives a lost worker."""
        if role not in self._held or self._held[role][0] is not value:
            self._held[role] = value, self._client.submit(_same, value, pure=False)
        return self._held[role][1]

    def _lost_scheduler(self) -> RankplatError:
        return RankplatError(f"lost the scheduler at {self._address}; run this again to resume")


# These run on Dask's workers.
_pools: dict[str, Pool] = {}
_timers: dict[str, threading.Timer] = {}
_lock = threading.Lock()


def _same(value: object) -> object:
    return value


def _run_job(session: str, job: Job, case: Parcel, solvers: dict[str, Parcel]) -> Outcome:
    with _lock:
        if session not in _pools:
            _pools[session] = Pool(max(1, usable_threads(None) // job.budget.threads))
        pool = _pools[session]
    outcome = pool.run(dataclasses.replace(job, case=case, solvers=solvers))
    with _lock:
        # A harness that was killed never closes its pool.
        if session in _timers:
            _timers[session].cancel()
        _timers[session] = timer = threading.Timer(_IDLE_SECONDS, pool.close_idle)
        timer.daemon = True
        timer.start()
    return outcome


def _close_pool(session: str) -> None:
    with _lock:
        if session in _pools:
            _pools.pop(session).close()
        if session in _timers:
            _timers.pop(session).cancel()
