"""The exact searches in C. Each returns when it has a proof or the search must stop."""

from rankplat.kernels._bridge import lib
from rankplat.kernels.search import Search

SUBSETS_MAX_ITEMS: int = lib.RP_SUBSETS_MAX_ITEMS


def bb(search: Search) -> None:
    search._call(lib.rp_bb)


def dolls(search: Search, seed: int, memory: int) -> bool:
    """False, with at most an incumbent, if its tables would not fit in `memory` bytes."""
    return bool(search._call(lib.rp_dolls, seed % 2**64, max(1, min(memory, 2**62))))


def subsets(search: Search) -> None:
    """Does nothing past SUBSETS_MAX_ITEMS, or under checks in Python."""
    search._call(lib.rp_subsets)
