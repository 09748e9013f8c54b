"""Standard streams whose failure does not stop a command, so that its files are still written."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any


class _Outlet:
    """Adds its stream's error to `failures` in place of raising it."""

    def __init__(self, stream: Any, failures: list[OSError]) -> None:
        self._stream, self._failures = stream, failures

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    @property
    def buffer(self) -> "_Outlet":
        return _Outlet(self._stream.buffer, self._failures)

    def write(self, content: str | bytes) -> int:
        self._do(self._stream.write, content)
        return len(content)

    def flush(self) -> None:
        self._do(self._stream.flush)

    def _do(self, action: Callable[..., object], *arguments: object) -> None:
        try:
            action(*arguments)
        except OSError as error:
            self._failures.append(error)
            # Also keeps Python from failing again when it flushes at exit.
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), self._stream.fileno())


@contextmanager
def lasting_streams() -> Iterator[list[OSError]]:
    """Gives the errors that standard output has met so far."""
    _occupy_closed_descriptors()
    answers = sys.stdout or open(1, "w", closefd=False)  # noqa: SIM115
    if isinstance(answers, io.TextIOWrapper):
        # A name that the terminal's encoding lacks must not cost the answer.
        answers.reconfigure(errors="backslashreplace")
    failures: list[OSError] = []
    with (
        redirect_stdout(_Outlet(answers, failures)),
        redirect_stderr(_Outlet(sys.stderr or io.StringIO(), [])),
    ):
        yield failures


def _occupy_closed_descriptors() -> None:
    """Else a file opened later would become standard output. Writing to these still fails."""
    while (descriptor := os.open(os.devnull, os.O_RDONLY)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
