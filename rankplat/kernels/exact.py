"""The exact searches in C. Each returns when it has a proof or the search must stop."""

from rankplat.kernels._bridge import lib
from rankplat.kernels.search import Search


def bb(search: Search) -> None:
    search._call(lib.rp_bb)
