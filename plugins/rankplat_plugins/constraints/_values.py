"""The values of constraints, as given in Python or typed in a shell."""

import csv
import re
from collections.abc import Iterable
from numbers import Real

import rankplat as rp
from rankplat.model.frames import listed_names


def whole_number(value: object, what: str, least: int | None = 1) -> int:
    text = str(value).strip()
    # A number read from a table is often a float.
    digits = text.removesuffix(".0") if isinstance(value, Real) else text
    if not re.fullmatch(r"-?[0-9]{1,18}", digits) or (least is not None and int(digits) < least):
        floor = "" if least is None else f" of {least} or more"
        raise rp.InputError(f"{what} must be a whole number{floor}, not {text!r}")
    return int(digits)


def several(values: object) -> list[object]:
    """The members of a collection, or the cells of one line of CSV."""
    if not isinstance(values, str):
        return listed_names(values) if isinstance(values, Iterable) else [values]
    try:
        cells = next(csv.reader([values], skipinitialspace=True, strict=True))
    except csv.Error:
        raise rp.InputError(
            f'cannot split {values!r} at its commas; write it as a,b,"c, d"'
        ) from None
    return [cell.strip() for cell in cells if cell.strip()]


def span(value: object, what: str, least: int) -> tuple[int, int | None]:
    """N, N-M or N- (N or more); from Python also a range or a pair whose ends may be None."""
    if type(value) is int and value >= least:
        return value, value
    ends: list[object]
    if isinstance(value, range) and value.step == 1:
        ends = [value.start, value.stop - 1]
    elif isinstance(value, tuple | list):
        ends = [least if value[0] is None else value[0], *value[1:]] if value else []
    elif "-" in str(value):
        ends = [end.strip() or None for end in str(value).split("-")]
    else:
        ends = [value, value]
    try:
        first, last = ends
        low = whole_number(first, what, least)
        return low, None if last is None else whole_number(last, what, low)
    except ValueError:
        raise rp.InputError(
            f"{what} must be {least} or more, or a range such as 3-5, not {value!r}"
        ) from None


def span_text(least: int, most: int | None) -> str:
    return str(least) if least == most else f"{least}-{'' if most is None else most}"


def item_count(problem: rp.Problem) -> str:
    compared = " that judges compared" if problem.not_compared else ""
    return f"the {len(problem)} items{compared}"
