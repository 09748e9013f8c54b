"""Files to Profiles and lists, and back.

A file becomes tidy text (`source`), then a `Table` under its `header`. `layouts` hands that to the
reader for its layout, and each of those gives `Votes`.
"""

from collections.abc import Iterable
from typing import Any

from rankplat.errors import InputError
from rankplat.files import PathLike
from rankplat.model.profile import Profile, Unranked
from rankplat.model.ranking import Ranking
from rankplat.model.result import Result
from rankplat.readers import source
from rankplat.readers.layouts import file_votes
from rankplat.readers.lists import Lists, lists_in
from rankplat.readers.options import Column, Columns, Layout, as_list
from rankplat.readers.typed import parse_ranking
from rankplat.readers.votes import as_groups, as_profile

__all__ = ["Lists", "example", "parse_ranking", "read", "read_groups", "read_lists", "write"]


def read(
    path: PathLike,
    *,
    cells: str | None = None,
    judges: str | None = None,
    long: Columns | None = None,
    columns: Columns | None = None,
    weights: Column | None = None,
    missing: Column | Iterable[Column] | None = (),
    unranked: Unranked = "ignore",
    header: int | None = None,
    separator: str | None = None,
    sheet: Column | None = None,
    encoding: str | None = None,
) -> Profile:
    """The rankings in a table, a workbook, a PrefLib file or lines like `a > b = c`.

    `path` may be gzipped, "-" for standard input, or "example:NAME". The options are needed only
    where the file is ambiguous, and the Profile's `reading` says how it was read.

    `cells` is "ranks" (smallest is best), "scores" (largest is best) or "items" (names in order).
    `judges` is "rows" or "columns". `long` names the judge, item and rank columns of a long table.
    `columns` keeps only some, by name, pattern or position from 1. `header` is a line, or 0.
    """
    name = source.name_of(path)
    layout = Layout(
        cells=cells,
        judges=judges,
        long=long,
        columns=columns,
        weights=weights,
        missing=missing,
        header=header,
        separator=separator,
        sheet=sheet,
        encoding=encoding,
    )
    with source.blaming(source.shown(name)):
        return as_profile(file_votes(name, layout), name, unranked)


def read_groups(
    path: PathLike,
    by: Column,
    *,
    unranked: Unranked = "ignore",
    limited: bool = False,
    **options: Any,
) -> dict[str, Profile]:
    """A Profile for each label in the column `by`, with the same items. Options as in `read`.

    With `limited`, more groups than `rankplat.groups` takes are refused before any is built.
    """
    name = source.name_of(path)
    if by is None:
        raise InputError("name the column of groups with --by")
    layout = Layout(groups=by, **options)
    with source.blaming(source.shown(name)):
        votes = file_votes(name, layout)
        return as_groups(votes, as_profile(votes, name, unranked), limited)


def read_lists(paths: PathLike | Iterable[PathLike], **options: Any) -> Lists:
    """Ranked lists: one in each column, in each file or in each sheet. Options as in `read`."""
    names = [source.name_of(path) for path in as_list(paths)]
    if not names:
        raise InputError("name at least one file of lists")
    return lists_in(names, Layout(**options))


def example(name: str) -> Any:
    """A simulated Profile ("triage", "supervisor", "ratings"), or Lists for `topk`.

    The Lists are "genes", which is simulated, and "table1" and "universum" from the top-k paper.
    """
    return (read_lists if name in ("genes", *source.PUBLISHED) else read)(f"{source.EXAMPLE}{name}")


def write(
    data: Profile | Result | Ranking,
    path: PathLike,
    inputs: Iterable[PathLike] = (),
    *,
    overwrite: bool = False,
) -> None:
    """Saves rankings as .csv, .soc, .soi, .toc or .toi, whole or not at all.

    Only `overwrite` replaces a file that rankplat has read. `inputs` are files never to replace,
    such as those that another library read.
    """
    from rankplat.readers.writing import write_file

    write_file(data, path, inputs, overwrite)
