"""Users' numbers as arrays, and fractional ones as the integers that the solvers compute in."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rankplat.errors import InputError
from rankplat.kernels import Int64s

Floats = NDArray[np.float64]

_MAX_DECIMALS = 9
# Large enough for counts divided by their sum, and small enough to tell such a fraction from noise.
_MAX_DENOMINATOR = 10**7
_FLOAT_NOISE = 1e-14


def as_floats(values: ArrayLike, what: str) -> Floats:
    """Missing values of any usual kind become NaN."""
    try:
        if hasattr(values, "isna") and hasattr(values, "to_numpy"):
            return np.asarray(values.to_numpy(np.float64, na_value=np.nan))
        if isinstance(values, np.ndarray) and values.dtype.kind in "cMmV":
            raise TypeError(f"their type is {values.dtype}")
        if hasattr(values, "mask") and hasattr(values, "filled"):
            return np.asarray(values.astype(np.float64).filled(np.nan))  # type: ignore[union-attr]
        return np.asarray(values, np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        hint = "; move a column of names to the index" if hasattr(values, "set_index") else ""
        raise InputError(f"{what} must be a rectangular array of numbers: {error}{hint}") from None


def to_integers(values: Floats, room: int, what: str) -> tuple[Int64s, int]:
    """Integers whose absolute sum is at most `room`, and the scale that made them.

    Decimals and simple fractions are kept exactly. Other values are rounded as finely as fits.
    """
    total = float(np.abs(values).sum())
    if not total <= room:
        raise InputError(f"{what} are too large to add exactly; divide them by a common factor")
    if (values == np.rint(values)).all():
        return values.astype(np.int64), 1
    # Half the room, since rounding may go up.
    finest = max(1, int(min(room / 2 / total, 1e300)))
    scale = _exact_scale(np.unique(values), finest) or 10 ** int(math.log10(finest))
    integers = np.rint(values * float(scale)).astype(np.int64)
    divisor = math.gcd(int(np.gcd.reduce(integers, axis=None)), scale)
    return integers // divisor, scale // divisor


def _exact_scale(distinct: Floats, finest: int) -> int | None:
    for decimals in range(1, _MAX_DECIMALS + 1):
        scale: int = 10**decimals
        if scale <= finest and _is_whole(distinct * scale):
            return scale
    from fractions import Fraction

    scale = 1
    for value in distinct.tolist():
        scale = math.lcm(scale, Fraction(value).limit_denominator(_MAX_DENOMINATOR).denominator)
        if scale > finest:
            return None
    return scale if _is_whole(distinct * scale) else None


def _is_whole(values: Floats) -> bool:
    return bool((np.abs(values - np.rint(values)) <= _FLOAT_NOISE * np.abs(values)).all())
