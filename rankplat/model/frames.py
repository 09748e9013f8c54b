"""Frames and series of pandas, polars and pyarrow, read without importing any of them."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from rankplat.errors import InputError

#: `range(n)` stands for pandas' default numbering, which may or may not be meant as labels.
Labels = tuple[object, ...] | range

_PLAIN = {list, tuple, np.ndarray}


def is_frame(values: object) -> bool:
    # The type is asked, since pandas shows its users' labels as attributes.
    kind = type(values)
    return kind not in _PLAIN and hasattr(kind, "columns") and hasattr(kind, "shape")


def columns_of(frame: Any) -> list[tuple[object, Any]]:
    """Each column, after its name."""
    if hasattr(type(frame), "items"):
        return list(frame.items())
    return [(name, frame[name]) for name in _column_names(frame)]


def without_column(frame: Any, name: str) -> Any:
    if hasattr(type(frame), "select"):
        return frame.select([each for each in _column_names(frame) if each != name])
    return frame.drop(columns=name)


def column_labels(values: object) -> Labels | None:
    return _labels(_column_names(values)) if is_frame(values) else None


def row_labels(values: Any) -> Labels | None:
    """The keys of a dict, or the index of a Series or a DataFrame."""
    if type(values) in _PLAIN:
        return None
    if isinstance(values, Mapping):
        return tuple(values)
    index = getattr(values, "index", None)
    return _labels(index) if isinstance(index, Iterable) else None


def as_list(values: Any) -> list[Any]:
    """The values of a dict, or the cells of a column as Python's own objects."""
    if type(values) is list:
        return values
    if isinstance(values, np.ndarray) and values.dtype.kind in "mM":
        # `tolist` would give nanoseconds as integers.
        return list(values)
    for method in "tolist", "to_list", "to_pylist":
        if hasattr(type(values), method):
            return getattr(values, method)()  # type: ignore[no-any-return]
    return list(values.values() if isinstance(values, Mapping) else values)


def listed_names(values: Any) -> list[Any]:
    """Refuses ranks or flags by name, of which a loop would see only the keys or the numbers."""
    if type(values) is list:
        return values
    by_name = any(isinstance(label, str) for label in row_labels(values) or ())
    if isinstance(values, Mapping) or (by_name and kind_of(values) in "biuf"):
        raise InputError("expected a list of names, not a value for each name")
    return as_list(values)


def is_missing(cell: object) -> bool:
    """By how the missing values of Python, NumPy and pandas print."""
    return not isinstance(cell, str) and str(cell) in ("None", "nan", "<NA>", "NaT")


def is_column(values: object) -> bool:
    """Whether it is a one-dimensional array or series, of any library."""
    return hasattr(values, "__array__") and not is_frame(values) and getattr(values, "ndim", 1) == 1


def kind_of(column: Any) -> str:
    """NumPy's letter for the type of the values, such as "f" for floats and "M" for dates."""
    kind = getattr(getattr(column, "dtype", None), "kind", "O")
    return np.asarray(column).dtype.kind if kind == "O" else kind


def check_no_stray_times(columns: list[tuple[object, Any]]) -> None:
    """Refuses a column of dates or durations beside columns that list something else."""
    times = [name for name, column in columns if is_column(column) and kind_of(column) in "mM"]
    if 0 < len(times) < len(columns):
        raise InputError(f"the column {str(times[0])!r} holds dates or durations; drop it")


def _column_names(frame: Any) -> Any:
    return frame.column_names if hasattr(type(frame), "column_names") else frame.columns


def _labels(axis: Any) -> Labels:
    """pandas makes a RangeIndex of any evenly spaced integers, so only the values tell."""
    unnamed_integers = hasattr(axis, "dtype") and axis.dtype.kind == "i" and axis.name is None
    if unnamed_integers and np.array_equal(axis, np.arange(len(axis))):
        return range(len(axis))
    return tuple(as_list(axis))
