"""Keeps users' text as text in a terminal and in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?[0-9]+(\.[0-9]+)?")


def printable(text: str) -> str:
    """One line in which control characters are spelled out instead of obeyed."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def csv_text(rows: Iterable[Sequence[object]]) -> str:
    """CSV in which an apostrophe stands before any text that a spreadsheet would run."""
    output = io.StringIO()
    csv.writer(output).writerows([_inert(cell) for cell in row] for row in rows)
    return output.getvalue()


def _inert(cell: object) -> object:
    if isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def counted(count: float, noun: str, plural: str = "") -> str:
    """'1 item', '1,200 items'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def suggest(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    import difflib

    names = list(known)
    if len(names) <= 20:
        return f"choose from {', '.join(names)}" if names else "there are none"
    close = difflib.get_close_matches(name, names) or names[:3]
    return f"did you mean {' or '.join(map(repr, close))}?"
