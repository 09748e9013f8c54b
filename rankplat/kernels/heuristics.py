"""The heuristics in C. Each offers its rankings to the search."""

from rankplat.kernels._bridge import lib
from rankplat.kernels.search import Search


def ils(search: Search, seed: int, work: int) -> None:
    """Improves on the incumbent for about `work` ticks."""
    search._call(lib.rp_ils, seed % 2**64, max(0, min(work, 2**62)))
