"""What a run has found so far, kept in a file so that it outlives a crash or a kill.

The file holds the best ranking, then one (seconds, cost, bound) for each gain.
"""

import os
import struct
from pathlib import Path

import numpy as np

from rankplat.harness.job import Outcome
from rankplat.kernels import NO_COST, Search

_COUNT = struct.Struct("=q")
_GAIN = struct.Struct("=dqq")


class Journal:
    def __init__(self, path: Path) -> None:
        self._file = os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)
        self.clear()

    def clear(self) -> None:
        os.ftruncate(self._file, 0)
        self._cost, self._bound, self._gains = NO_COST, -NO_COST, 0

    def keep(self, search: Search) -> None:
        cost = NO_COST if search.best_cost is None else search.best_cost
        if (cost, search.bound) == (self._cost, self._bound):
            return
        if cost != self._cost or not self._gains:
            best = search.best
            ranks = b"" if best is None else best.tobytes()
            os.pwrite(self._file, _COUNT.pack(search.items) + ranks, 0)
        place = _COUNT.size + 4 * search.items + _GAIN.size * self._gains
        os.pwrite(self._file, _GAIN.pack(search.seconds, cost, search.bound), place)
        self._cost, self._bound, self._gains = cost, search.bound, self._gains + 1


def salvage(path: Path) -> Outcome:
    """The ranking, bound and history in a journal; nothing if it is empty or damaged."""
    try:
        content = path.read_bytes()
        (items,) = _COUNT.unpack_from(content)
        ranks = np.frombuffer(content, np.int32, items, _COUNT.size)
        history = list(_GAIN.iter_unpack(content[_COUNT.size + ranks.nbytes :]))
        bound = history[-1][2]
    except (OSError, ValueError, IndexError, OverflowError, struct.error):
        return {}
    return {"ranks": ranks.tolist() if ranks.any() else None, "bound": bound, "history": history}
