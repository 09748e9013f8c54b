"""What a run has found so far, kept in a file so that it outlives a crash or a kill.

The file holds the numbers of items and gains, the best ranking, and (seconds, cost, bound) for each
gain. It is written over in place, since growing a file is slow and the solver's clock is running.
"""

import os
import struct
from pathlib import Path

import numpy as np

from rankplat.harness.job import Outcome
from rankplat.kernels import NO_COST, Search

_COUNTS = struct.Struct("=II")
_GAIN = struct.Struct("=dqq")


class Journal:
    def __init__(self, path: Path) -> None:
        self._file = os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)
        self.clear()

    def clear(self) -> None:
        os.pwrite(self._file, _COUNTS.pack(0, 0), 0)
        self._latest, self._gains = (NO_COST, -NO_COST), 0

    def keep(self, search: Search) -> None:
        latest = NO_COST if search.best_cost is None else search.best_cost, search.bound
        if latest == self._latest:
            return
        best = search.best
        ranks = bytes(4 * search.items) if best is None else best.tobytes()
        place = _COUNTS.size + len(ranks) + _GAIN.size * self._gains
        self._latest, self._gains = latest, self._gains + 1
        os.pwrite(self._file, _GAIN.pack(search.seconds, *latest), place)
        # The gain counts only once its ranking is there.
        os.pwrite(self._file, _COUNTS.pack(search.items, self._gains) + ranks, 0)


def salvage(path: Path) -> Outcome:
    """The ranking, bound and history in a journal; nothing if it is empty or damaged."""
    try:
        content = path.read_bytes()
        items, gains = _COUNTS.unpack_from(content)
        ranks = np.frombuffer(content, np.int32, items, _COUNTS.size)
        start = _COUNTS.size + ranks.nbytes
        history = [_GAIN.unpack_from(content, start + _GAIN.size * gain) for gain in range(gains)]
        bound = history[-1][2]
    except (OSError, ValueError, IndexError, struct.error):
        return {}
    return {"ranks": ranks.tolist() if ranks.any() else None, "bound": bound, "history": history}
