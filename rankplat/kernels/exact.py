"""The exact searches in C. Each returns when it has a proof or the search must stop."""

from rankplat.kernels._bridge import lib
from rankplat.kernels.search import Search
from rankplat.machine import usable_memory

SUBSETS_MAX_ITEMS: int = lib.RP_SUBSETS_MAX_ITEMS

_BYTES_PER_PAIR = 16
_SHARE_FOR_TABLES = 0.5


def spare_memory(search: Search) -> int:
    """The bytes that a solver's tables can safely take beside the problem's own matrices."""
    return max(0, int(_SHARE_FOR_TABLES * (usable_memory() - _BYTES_PER_PAIR * search.items**2)))


def bb(search: Search) -> None:
    search._call(lib.rp_bb)


def subsets(search: Search) -> None:
    """Does nothing past SUBSETS_MAX_ITEMS, or under checks in Python."""
    search._call(lib.rp_subsets)
