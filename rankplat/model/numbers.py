"""Users' numbers as arrays."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rankplat.errors import InputError

Floats = NDArray[np.float64]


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
