"""What a user can say about a file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral

from rankplat.errors import InputError

#: A name, a pattern such as "Q1_*", or a position from 1.
Column = str | int
#: A list of those, or text such as "a,b,10-15".
Columns = Column | Sequence[Column]

CELLS = ("ranks", "scores", "items")
JUDGES = ("rows", "columns")
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Layout:
    """None leaves it to the file."""

    cells: str | None = None
    judges: str | None = None
    long: Columns | None = None
    columns: Columns | None = None
    weights: Column | None = None
    groups: Column | None = None
    missing: Column | Iterable[Column] | None = ()
    header: int | None = None
    separator: str | None = None
    sheet: Column | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        for name, choices in ("cells", CELLS), ("judges", JUDGES):
            value = getattr(self, name)
            if value is not None and not (isinstance(value, str) and value in choices):
                raise InputError(f"{name} must be {' or '.join(choices)}, not {value!r}")
        if self.header is not None and not (isinstance(self.header, Integral) and self.header >= 0):
            raise InputError(f"header must be a line number, or 0 for none, not {self.header!r}")
        mark = self.separator_mark
        if mark is not None and (len(mark) != 1 or not mark.isascii() or mark in '"\r\n'):
            raise InputError(f"separator must be one character, tab or space, not {mark!r}")
        # An iterator could be read only once.
        object.__setattr__(self, "missing", self.missing_words)

    @property
    def separator_mark(self) -> str | None:
        if self.separator is None:
            return None
        return _SEPARATORS.get(str(self.separator), str(self.separator))

    @property
    def missing_words(self) -> list[str]:
        words = (str(word).strip().lower() for word in as_list(self.missing))
        return [word.encode(errors="replace").decode() for word in words if word]


def as_list(value: object) -> list[object]:
    """One value or several, as a list."""
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return list(value)
    return [] if value is None else [value]
