"""The words by which people head their columns and mark their gaps."""

import re
from typing import Literal

Role = Literal["id", "judge", "item", "rank", "score", "weight", "note", ""]

#: Gaps in any cell.
MISSING = frozenset(
    {"na", "n/a", "n.a.", "nan", "null", "#n/a", "<na>", "-", "--", "\u2013", "\u2014", ".", "?"}
    | {"undervote", "overvote", "$undervote", "$overvote", "skipped"}
)
#: Gaps among numbers, and possible names elsewhere.
MISSING_NUMBER = frozenset(("none", "nil", "missing", "unranked", "not ranked", "nr", "blank"))
#: Names that only look like a gap: sodium, and a given name.
NOT_MISSING = frozenset(("Na", "Nan"))
#: Heads the first column of a CSV file that rankplat wrote, and settles its whole layout.
WRITTEN_CORNER = "judges with these ranks"
#: The header of a single ranking that rankplat wrote.
WRITTEN_RANKING = ["item", "bucket"]

_WORDS: dict[Role, str] = {
    "id": "id index no nr name label row rowname unnamed0 timestamp year",
    "judge": "judge voter ballot respondent response participant rater ranker reviewer assessor "
    "expert panelist panellist evaluator annotator coder user person subject nurse diner list "
    "study source castvoterecord student taster juror customer member",
    "item": "item object alternative option candidate choice case product gene symbol genesymbol "
    "probe probeset protein mir mirna feature entrez",
    "rank": "rank ranking position place order bucket",
    "score": "score rating star point grade",
    "weight": "wk weight count freq frequency vote multiplicity",
    "note": "group hospital site precinct comment note remark date email",
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split()}
_ORDINALS = (
    *("first", "second", "third", "fourth", "fifth"),
    *("sixth", "seventh", "eighth", "ninth", "tenth"),
)


def role(title: str) -> Role:
    """What a column with this title usually holds: "Voter ID" and "voters" give "judge"."""
    key = "".join(filter(str.isalnum, title.lower()))
    if title in ("", "#"):
        return "id"
    if title.endswith("_TEXT"):
        return "note"
    for ending in ("", "s", "id", "name", "no", "number"):
        if key.endswith(ending) and (found := _ROLES.get(key.removesuffix(ending))):
            return found
    return ""


def is_never_item(title: str) -> bool:
    """No item would be called this, whereas "nurse" or "product" might be one."""
    words = title.lower().replace("_", " ").split()
    if words in (["year"], ["years"]):
        return False
    return role(title) == "id" or words in (["item"], ["wk"]) or words[-1:] == ["id"]


def is_p_value(title: str) -> bool:
    """As "pvalue", "adj.P.Val" and "FDR" are, but not "-log10 p"."""
    key = "".join(filter(str.isalnum, title.lower()))
    return bool(re.fullmatch(r"(adj|adjusted)?[pq](val|value)?(adj|adjust)?|fdr", key))


def shared_role(names: list[str]) -> Role:
    """The role of numbered names such as "judge 1" and "judge 2"."""
    roles = {role(stem) if (stem := name.rstrip("0123456789")) else "" for name in names[:20]}
    return roles.pop() if len(roles) == 1 else ""


def place(title: str) -> int | None:
    """The place in an ordering that a title such as "Choice 2", "2nd" or "second" stands for."""
    text = title.lower()
    if found := re.search(
        r"(?:(?<![a-z])(?:choice|rank|pref|preference|place|pos|position|pick)[ _.#-]*|^#?(?=\d+$))"
        r"(\d{1,9})|\b(\d{1,9})(?:st|nd|rd|th)\b",
        text,
    ):
        return int(found[1] or found[2])
    words = text.replace("_", " ").split()
    return next((_ORDINALS.index(word) + 1 for word in words if word in _ORDINALS), None)


def is_ordinal(text: str) -> bool:
    """As "2nd" and "Second choice" are, but not "Second Avenue"."""
    first, *rest = text.lower().split() or [""]
    counts = first in _ORDINALS or (first[:-2].isdecimal() and place(first) is not None)
    return counts and rest in ([], ["choice"], ["place"], ["preference"]) and len(first) < 9


def unescaped(name: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running a name as a formula."""
    return name[1:] if name.startswith(("'=", "'+", "'-", "'@")) else name


def is_written(titles: list[str]) -> bool:
    return titles == WRITTEN_RANKING or titles[:1] == [WRITTEN_CORNER]


def is_date(name: str) -> bool:
    """As in 2004-09-01 or 1-Sep."""
    return bool(re.fullmatch(r"\d{4}-\d\d-\d\d|\d\d?-(Mar|Sep|Dec)", name))
