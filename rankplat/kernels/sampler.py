"""A random walk over bucket orders, for simulation."""

import numpy as np
from numpy.typing import ArrayLike

from rankplat.errors import InputError
from rankplat.kernels._bridge import NO_COST, Int32s, allocated, lib, pointer, whole_numbers

MAX_BUCKETS = 1000


def walk(center: ArrayLike, steps: int, seed: int, decay: float, radius: int = NO_COST) -> Int32s:
    """Where a walk from `center` ends whose odds are exp(-decay * distance) within `radius`."""
    start = whole_numbers(center, "bucket numbers", 1, MAX_BUCKETS)
    if start.ndim != 1 or not start.size:
        raise InputError("a walk starts from one ranking")
    ranks = np.empty_like(start)
    settings = pointer("int32_t", start), decay, radius, steps, seed
    allocated(
        lib.rp_sample_near(start.size, int(start.max()), *settings, pointer("int32_t", ranks))
    )
    return ranks
