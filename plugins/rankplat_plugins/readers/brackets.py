"""A list of buckets on each line, after an optional label: `query: [[a], [b, c]]`."""

import re

import rankplat as rp
from rankplat.readers.table import brief

_NAME = r""""[^"]*"|'[^']*'(?=\s*[,\]}])|[^\s,\[\]{}][^,\[\]{}]*+"""
_NAMES = rf"\s*(?:(?:{_NAME})\s*(?:,\s*(?:{_NAME})\s*)*+)?+"
_BUCKET = rf"\[{_NAMES}\]|\{{{_NAMES}\}}|{_NAME}"
_LINE = rf"(?:([^\[]*?):?[:=])?\s*\[((?:\s*(?:{_BUCKET})\s*,?)*+)\s*\][,;]?"


def recognise(file: rp.InputFile) -> bool:
    opening = rb"\s*+(?:[#%].*\s*+)*+(?:[^\[\n]*[:=])? *\[ *(?:[\[{]|[^\[\]\n]*,.*\] *\n)"
    return bool(re.match(opening, file.utf8[:4096]))


def read(file: rp.InputFile) -> rp.Votes:
    labels: list[str] = []
    orders = []
    for number, line in enumerate(map(str.strip, file.text.split("\n")), 1):
        if not line or line.startswith(("#", "%")):
            continue
        if not (found := re.fullmatch(_LINE, line)):
            raise rp.InputError(f"line {number}: {brief(line)} is no list such as [[a], [b, c]]")
        labels.append((found[1] or f"list {len(labels) + 1}").strip())
        buckets = re.findall(_BUCKET, found[2])
        orders.append([list(map(_unquoted, re.findall(_NAME, bucket))) for bucket in buckets])
    votes = rp.Votes.of_orders(orders)
    votes.names, votes.notes = labels, ["bracketed lists, best first"]
    return votes


def _unquoted(name: str) -> str:
    return name[1:-1] if name[0] == name[-1] in "\"'" else name.strip()


@rp.hookimpl
def rankplat_readers() -> list[rp.ReaderSpec]:
    return [rp.ReaderSpec("brackets", recognise, read, "lines like [[a], [b, c]]")]
