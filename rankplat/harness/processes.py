"""Keeps worker processes on one machine, and kills those that overrun."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from multiprocessing.connection import Pipe
from pathlib import Path

from rankplat.harness.job import Job, Outcome
from rankplat.harness.journal import salvage
from rankplat.machine import usable_memory

_SETUP_SECONDS = 300.0
_TICK_SECONDS = 0.1
_CLOCK_SLACK_TICKS = 5
_OUTPUT_BYTES = 2000
_MEMORY_SHARE = 0.8
# Items and buckets of problems that lead solvers down their usual paths.
_WARM_UPS = ((6, None), (6, 3), (20, 3), (20, None))
_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "NUMBA")
# Its input closes when the harness ends, however it ends. It then takes its process group along.
_GUARD = 'read line; rm -rf "$0"; kill -9 0'
_WORKER = "from rankplat.harness.worker import main; main()"


class _EndedError(Exception):
    """The worker is of no more use. The arguments are a status and a reason."""


class Worker:
    """A process that serves one solver, so that no plugin can disturb another's runs."""

    def __init__(self, threads: int, closing: threading.Event) -> None:
        self.machine: Outcome = {}
        self.warmed: set[str] = set()
        self.case = ""
        #: A lower bound on how long the last request took, whatever this process was doing.
        self.waited = 0.0
        self._closing = closing
        self._temporary = tempfile.TemporaryDirectory("", "rankplat-", ignore_cleanup_errors=True)
        self.folder = Path(self._temporary.name)
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD, self.folder], stdin=subprocess.PIPE, process_group=0
        )
        self._connection, far_end = Pipe()
        environment = {f"{library}_NUM_THREADS": str(threads) for library in _THREAD_VARIABLES}
        environment["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
        environment["TMPDIR"] = str(self.folder)
        with far_end, open(self.folder / "output", "ab") as output:
            self._process = subprocess.Popen(
                [sys.executable, "-Pu", "-c", _WORKER, str(far_end.fileno()), self.folder],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[far_end.fileno()],
                env=os.environ | environment,
                process_group=self._guard.pid,
            )

    def ask(self, seconds: float, *request: object) -> Outcome:
        deadline, ticks = time.monotonic() + seconds, 0
        try:
            self._connection.send(request)
            while not self._connection.poll(_TICK_SECONDS):
                ticks += 1
                if self._process.poll() is not None:
                    raise EOFError
                if time.monotonic() > deadline or self._closing.is_set():
                    raise _EndedError("killed", f"still running after {seconds:g} s")
            return dict(json.loads(self._connection.recv_bytes()))
        except (EOFError, OSError):
            raise _EndedError("crashed", self._cause_of_death()) from None
        except (ValueError, TypeError):
            raise _EndedError("invalid", "sent something that is no answer") from None
        finally:
            self.waited = max(0, ticks - _CLOCK_SLACK_TICKS) * _TICK_SECONDS

    def set_up(self, *request: object) -> Outcome:
        reply = self.ask(_SETUP_SECONDS, *request)
        if "failure" in reply:
            raise _EndedError(reply["failure"], reply.get("reason"))
        return reply

    def output(self) -> str:
        """The end of what it printed."""
        try:
            with open(self.folder / "output", "rb") as stream:
                stream.seek(max(0, stream.seek(0, os.SEEK_END) - _OUTPUT_BYTES))
                return stream.read(_OUTPUT_BYTES).decode(errors="replace")
        except OSError:
            return ""

    def kill(self) -> None:
        # The guard keeps the group's number from being reused until it is waited for.
        if self._guard.returncode is None:
            os.killpg(self._guard.pid, signal.SIGKILL)
            self._process.kill()
            self._process.wait()
            self._guard.communicate()

    def close(self) -> None:
        self.kill()
        self._connection.close()
        self._temporary.cleanup()

    def _cause_of_death(self) -> str:
        try:
            code = self._process.wait(5)
        except subprocess.TimeoutExpired:
            return "closed its connection to the harness"
        if code >= 0:
            return f"exited with status {code}"
        hint = ", perhaps for lack of memory" if code == -signal.SIGKILL else ""
        return f"ended by signal {-code} ({signal.strsignal(-code)}){hint}"


class Pool:
    """Runs jobs from up to `width` threads at once. Whatever a solver does, `run` returns."""

    def __init__(self, width: int) -> None:
        self._memory = int(_MEMORY_SHARE * usable_memory() / width)
        self._idle: dict[str, list[Worker]] = defaultdict(list)
        self._steps_survived: dict[str, int] = {}
        self._lock = threading.Lock()
        self._closing = threading.Event()

    def run(self, job: Job) -> Outcome:
        try:
            worker = self._ready_worker(job)
        except (_EndedError, OSError) as error:
            return {"failure": "lost", "reason": f"could not be started: {error.args[-1]}"}
        started = time.monotonic()
        try:
            outcome = worker.ask(job.budget.deadline, "run", job.options, job.seed, job.budget)
            reusable = outcome.get("failure") != "memory"
        except _EndedError as ended:
            worker.kill()
            outcome = salvage(worker.folder / "journal")
            outcome["failure"], outcome["reason"] = ended.args
            reusable = False
        outcome.setdefault("seconds", time.monotonic() - started)
        outcome |= {"waited": worker.waited, "machine": worker.machine}
        if "failure" in outcome:
            outcome["output"] = worker.output()
        with self._lock:
            if reusable and not self._closing.is_set():
                self._idle[job.solver].append(worker)
            else:
                worker.close()
        return outcome

    def close_idle(self) -> None:
        with self._lock:
            for workers in self._idle.values():
                while workers:
                    workers.pop().close()

    def close(self) -> None:
        """Runs under way end within a tick."""
        self._closing.set()
        self.close_idle()

    def _ready_worker(self, job: Job) -> Worker:
        with self._lock:
            idle = self._idle[job.solver]
            worker = idle.pop() if idle else Worker(job.budget.threads, self._closing)
        was_new = not worker.machine
        try:
            if was_new:
                memory = job.budget.memory or self._memory
                worker.machine = worker.set_up("start", job.solver, job.solvers, memory)
            if self._warm_up(worker, job):
                if worker.case != job.case.fingerprint:
                    worker.set_up("load", job.case)
                    worker.case = job.case.fingerprint
                return worker
        except _EndedError:
            if was_new:
                worker.close()
                raise
        worker.close()
        return self._ready_worker(job)

    def _warm_up(self, worker: Worker, job: Job) -> bool:
        """Whether the worker lived. If not, later workers stop short of the step that ended it."""
        variant = f"{job.solver} {job.options}"
        if variant in worker.warmed:
            return True
        worker.warmed.add(variant)
        seconds = min(job.budget.deadline, _SETUP_SECONDS)
        for step, shape in enumerate(_WARM_UPS[: self._steps_survived.get(variant)]):
            try:
                worker.ask(seconds, "warm_up", *shape, job.options, job.budget.threads)
            except _EndedError:
                self._steps_survived[variant] = step
                return False
        return True
