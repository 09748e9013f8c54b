"""Runs a solver in a child process, so that one that crashes or never returns can be reported."""

import contextlib
import multiprocessing
import os
import signal
import threading
import time
import warnings
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import NamedTuple

from rankplat.authoring.cases import Case
from rankplat.errors import InputError, RankplatError
from rankplat.host.blame import described, last_place_in
from rankplat.host.specs import SolverSpec
from rankplat.solving import solve

# How many times its patience a late solver is given before it is taken never to return.
_LAST_CHANCE = 10


class Answer(NamedTuple):
    status: str
    ranks: tuple[int, ...] | None
    cost: float | None
    bound: float | None
    optima: frozenset[tuple[int, ...]]
    optima_complete: bool
    stopped_by: str | None


class Fault(NamedTuple):
    message: str
    #: Whether it raised InputError, which is how a solver declines a problem.
    declined: bool = False
    #: Whether it was late, which makes trying more cases slow.
    late: bool = False


class Worker:
    """The child is forked, so it has every plugin that this process has, a notebook's included."""

    def __init__(self, spec: SolverSpec, patience: float) -> None:
        self._spec, self._patience = spec, patience
        self._child: tuple[BaseProcess, Connection] | None = None

    def run(self, case: Case) -> Answer | Fault:
        """A solver is late only if it is so twice, since a first call may import or compile."""
        limit = case.settings["time_limit"]
        for _ in range(2):
            process, pipe = self._child = self._child or self._start()
            pipe.send(case)
            in_time = _arrives(pipe, limit, self._patience)
            if not (in_time or _arrives(pipe, *[_LAST_CHANCE * self._patience] * 2)):
                self.close()
                return Fault(f"it never returned, with a time limit of {limit:g} s", late=True)
            try:
                reply: Answer | Fault = pipe.recv()
            except (EOFError, ConnectionError):
                self.close()
                return Fault(f"it ended the process with {_ending(process)}")
            if in_time:
                return reply
        overrun = f"it ran more than {self._patience:g} s past a time limit of {limit:g} s"
        return Fault(f"{overrun}; call context.should_stop() more often", late=True)

    def close(self) -> None:
        if self._child is not None:
            (process, pipe), self._child = self._child, None
            assert process.pid is not None
            # The whole group, so that no process that the solver started is left behind.
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.join()
            pipe.close()

    def _start(self) -> tuple[BaseProcess, Connection]:
        forking = multiprocessing.get_context("fork")
        ours, theirs = forking.Pipe()
        process = forking.Process(target=_serve, args=(self._spec, theirs, ours))
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            process.start()
        theirs.close()
        return process, ours


def _arrives(pipe: Connection, seconds: float, processor_seconds: float) -> bool:
    """Waits by the clock, and then until this thread has itself had that much processor time.

    A busy machine slows this thread as much as the child, so load raises no false alarm.
    """
    if pipe.poll(seconds + min(0.05, processor_seconds)):
        return True
    until = time.thread_time() + processor_seconds
    while time.thread_time() < until:
        if pipe.poll():
            return True
    return False


def _ending(process: BaseProcess) -> str:
    code = process.exitcode or 0
    return signal.Signals(-code).name if code < 0 else f"status {code}"


def _serve(spec: SolverSpec, pipe: Connection, parents_end: Connection) -> None:
    os.setpgid(0, 0)
    parents_end.close()
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
        os.dup2(nowhere.fileno(), 1)
        with contextlib.suppress(EOFError):
            while True:
                pipe.send(_answer(spec, pipe.recv()))


def _end_with_parent() -> None:
    """A parent that is killed cannot end a solver that hangs."""
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        os.killpg(os.getpid(), signal.SIGKILL)


def _answer(spec: SolverSpec, case: Case) -> Answer | Fault:
    try:
        result = solve(case.problem, solver=spec.name, progress=False, **case.settings)
    except RankplatError as error:
        return Fault(str(error), declined=isinstance(error, InputError))
    except (Exception, SystemExit) as error:
        own = str(getattr(spec.solve, "__module__", "")).partition(".")[0]
        return Fault(f"it raised {described(error, last_place_in(error, [own]))}")
    return Answer(
        result.status,
        None if result.ranking is None else tuple(result.ranking.ranks.tolist()),
        result.cost,
        result.lower_bound,
        frozenset(tuple(optimum.ranks.tolist()) for optimum in result.optima or ()),
        result.optima is not None and result.optima_complete,
        result.stopped_by,
    )
