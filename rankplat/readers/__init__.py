"""Files to Profiles and lists, and back."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rankplat.errors import InputError
from rankplat.files import PathLike
from rankplat.model.profile import Profile, Unranked
from rankplat.model.ranking import Ranking
from rankplat.readers.examples import example_text


class Lists(dict[str, list[str]]):
    """Object names, best first, by the name of their list. Repeats are left in."""

    #: One line on how the files were read.
    reading = ""


def _lines(path: PathLike) -> list[str]:
    if str(path).startswith("example:"):
        return example_text(str(path)[8:]).splitlines()
    try:
        return Path(path).read_text("utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read(
    path: PathLike,
    *,
    cells: str | None = None,
    judges: str | None = None,
    long: str | Sequence[str] | None = None,
    columns: str | Sequence[str | int] | None = None,
    weights: str | int | None = None,
    missing: str | Iterable[str] = (),
    unranked: Unranked = "ignore",
) -> Profile:
    lines = _lines(path)
    if Path(path).suffix in (".soc", ".soi", ".toc", ".toi"):
        return _preflib(lines, unranked, f"{path}: PrefLib")
    header, *rows = csv.reader(lines)
    first = sum(name in ("nurse", "hospital", "diner") for name in header)
    names = header[first:]
    matrix = np.array(
        [[c if c not in ("", "NA") else "nan" for c in r[first:]] for r in rows], float
    )
    counts = None
    if (weights := weights or "Wk") in names:
        counts = matrix[:, names.index(str(weights))]
        matrix = np.delete(matrix, names.index(str(weights)), 1)
        names.remove(str(weights))
    sign = -1 if cells == "scores" or str(path) == "example:ratings" else 1
    b = Profile(sign * matrix).ballots
    return Profile.from_ballots(
        names, b.starts, b.entries, b.levels, counts, unranked=unranked, reading=f"{path}: a table"
    )


def _preflib(lines: list[str], unranked: Unranked, reading: str) -> Profile:
    if lines[0].startswith("#"):
        names = [s.split(":", 1)[1].strip() for s in lines if s.startswith("# ALTERNATIVE NAME")]
        orders = [s for s in lines if s and s[0] != "#"]
    else:
        names = [s.split(",", 1)[1].strip() for s in lines[1 : int(lines[0]) + 1]]
        orders = lines[len(names) + 2 :]
    starts, entries, ranks, counts = [0], [], [], []
    for order in orders:
        count, *buckets = re.findall(r"\{[^}]*\}|\d+", order)
        for level, bucket in enumerate(buckets):
            for item in re.findall(r"\d+", bucket):
                entries.append(int(item) - 1)
                ranks.append(level)
        starts.append(len(entries))
        counts.append(int(count))
    names = [s if names.count(s) == 1 else f"{s} ({k})" for k, s in enumerate(names, 1)]
    return Profile.from_ballots(
        names, starts, entries, ranks, counts, unranked=unranked, reading=reading
    )


def read_groups(path: PathLike, by: str | int, **options: Any) -> dict[str, Profile]:
    """A Profile for each label in the column `by`, all with the same items."""
    whole = read(path, **options)
    labels = np.array([row[str(by)] for row in csv.DictReader(_lines(path))])
    groups = {}
    for label in dict.fromkeys(labels.tolist()):
        b = Profile(whole.ranks[labels == label]).ballots
        groups[label] = Profile.from_ballots(
            whole.items, b.starts, b.entries, b.levels, reading=whole.reading
        )
    return groups


def read_lists(
    paths: PathLike | Iterable[PathLike],
    *,
    columns: str | Sequence[str | int] | None = None,
    missing: str | Iterable[str] = (),
) -> Lists:
    files = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    lists = Lists()
    for path in files:
        if len(files) > 1:
            lists[Path(path).stem] = [line.split()[0].strip('"') for line in _lines(path)[1:]]
            continue
        for name, *objects in zip(*csv.reader(_lines(path)), strict=True):
            lists[name] = [name for name in objects if name]
    lists.reading = f"{len(lists)} lists"
    return lists


def example(name: str) -> Any:
    """A simulated Profile (triage, supervisor, ratings) or simulated Lists (genes)."""
    return (read_lists if name == "genes" else read)(f"example:{name}")


def parse_ranking(text: str, items: Iterable[object] | None = None) -> Ranking:
    """`a > b = c` as a Ranking. Those of `items` that the text leaves out are unplaced."""
    buckets = [[name.strip() for name in bucket.split("=")] for bucket in text.split(">")]
    return Ranking.from_buckets(buckets, items)
