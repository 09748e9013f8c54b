"""The heuristics in C. Each search offers its rankings itself."""

import numpy as np
from numpy.typing import ArrayLike

from rankplat.errors import InputError
from rankplat.kernels._bridge import Int32s, allocated, ffi, lib, pointer
from rankplat.kernels.search import Search

# The most passes, members or idle generations, and a count of ticks or restarts that never ends.
MOST_STEPS = 10**6
_ENDLESS = 2**62

# No product of two settings and a count of pairs overflows.
ILS_MOST = 10**5
# The defaults are in C, where exact searches call ils too.
ILS_DEFAULTS: dict[str, int] = {
    name: getattr(lib.rp_ils_defaults, name) for name, _ in ffi.typeof("rp_ils_settings").fields
}


def ils(search: Search, seed: int, work: int, **settings: int) -> None:
    """Improves on the incumbent for about `work` ticks. `settings` override `ILS_DEFAULTS`."""
    chosen = ffi.new("rp_ils_settings *", lib.rp_ils_defaults)
    if settings and settings != ILS_DEFAULTS:
        for name, value in settings.items():
            _require(name, value, 1, ILS_MOST)
            setattr(chosen, name, value)
    search._call(lib.rp_ils_with, seed % 2**64, max(0, min(work, _ENDLESS)), chosen)


def cut_in_time(search: Search, order: ArrayLike, min_buckets: int, max_buckets: int) -> Int32s:
    """`PairCosts.cut_order`, or rougher segments if the search has no time left for that."""
    sequence = pointer("int32_t", search.costs._checked_cut(order, min_buckets, max_buckets))
    ranks = np.empty(search.items, np.int32)
    settings = min_buckets, max_buckets, _ENDLESS
    allocated(
        search._call(lib.rp_segment_in_time, sequence, *settings, pointer("int32_t", ranks)) >= 0
    )
    return ranks


def quick(search: Search, seed: int, *, restarts: int, passes: int) -> None:
    """The paper's Algorithm 1, from `restarts` random rankings."""
    _require("passes", passes, 1, MOST_STEPS)
    search._call(lib.rp_quick, seed % 2**64, min(restarts, _ENDLESS), passes)


def decor(
    search: Search,
    seed: int,
    *,
    restarts: int,
    population: int,
    patience: int,
    scale: float,
    crossover: float,
) -> None:
    """The paper's differential evolution, from `restarts` random populations."""
    _require("population", population, 4, MOST_STEPS)
    _require("patience", patience, 1, MOST_STEPS)
    _require("scale", scale, 0, 2)
    _require("crossover", crossover, 0, 1)
    settings = population, patience, scale, crossover
    search._call(lib.rp_decor, seed % 2**64, min(restarts, _ENDLESS), settings)


def _require(name: str, value: float, least: int, most: int) -> None:
    if not least <= value <= most:
        raise InputError(f"{name} must be from {least:,} to {most:,}, not {value}")
