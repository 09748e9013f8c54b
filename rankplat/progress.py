"""One line of progress on standard error, for jobs that turn out to be long."""

import sys
import time
from functools import lru_cache
from typing import TYPE_CHECKING, Self, TextIO

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.5


class ProgressLine:
    """Shows nothing unless it is enabled, standard error is a terminal and the job lasts."""

    def __init__(self, enabled: bool = True) -> None:
        self.enabled = enabled and sys.stderr is not None and _is_terminal(sys.stderr)
        self._shown_from = time.monotonic() + _QUIET_SECONDS
        self._display: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._display is not None:
            self._display.stop()

    def update(self, text: str, done: float = 0, total: float | None = None) -> None:
        if self._display is None:
            if not self.enabled or time.monotonic() < self._shown_from:
                return
            self._display = _start_display()
        task = self._display.task_ids[0]
        self._display.update(task, description=text, completed=done, total=total)


@lru_cache(1)
def _is_terminal(stream: TextIO) -> bool:
    """Asking the system takes a twentieth of a small solve."""
    return stream.isatty()


def _start_display() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    display = Progress(
        BarColumn(bar_width=16),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    )
    display.add_task("", total=None)
    display.start()
    return display
