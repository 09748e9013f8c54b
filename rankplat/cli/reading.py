"""The flags that say how to read a file, for every command that reads one."""

import argparse
from collections.abc import Sequence
from typing import Any

from rankplat import readers
from rankplat.cli.output import note
from rankplat.model.profile import Profile


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--cells",
        choices=("ranks", "scores", "items"),
        help="ranks: smaller is better; scores: larger is better; items: names, best first",
    )
    group.add_argument("--judges", choices=("rows", "columns"), help="where each judge is")
    group.add_argument("--long", metavar="JUDGE,ITEM,RANK", help="the columns of a long table")
    group.add_argument("--weights", metavar="COLUMN", help="how much each judge counts")
    group.add_argument(
        "--unranked",
        choices=("ignore", "last"),
        default="ignore",
        help="what a judge left out says nothing (default), or is tied last",
    )
    _add_table_flags(group)


def add_group_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--by", metavar="COLUMN", help="the column that gives each judge's group")


def add_list_flags(parser: argparse.ArgumentParser) -> None:
    _add_table_flags(parser.add_argument_group("reading"))


def _add_table_flags(group: argparse._ArgumentGroup) -> None:
    group.add_argument(
        "--columns",
        metavar="A,B",
        help="read only these: names, patterns (Q1_*), positions (10-15)",
    )
    group.add_argument(
        "--missing",
        action="append",
        default=[],
        metavar="WORD",
        help="another word for an empty cell; may be repeated",
    )


def reading_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Keywords for `rankplat.read`."""
    names = "cells", "judges", "long", "columns", "weights", "missing", "unranked"
    return {name: getattr(arguments, name) for name in names}


def read_profile(path: str, arguments: argparse.Namespace) -> Profile:
    profile = readers.read(path, **reading_options(arguments))
    note(profile.reading)
    return profile


def read_groups(path: str, arguments: argparse.Namespace) -> dict[str, Profile]:
    """A Profile for each label in the column that --by names."""
    groups = readers.read_groups(path, arguments.by, **reading_options(arguments))
    note(next(iter(groups.values())).reading)
    return groups


def read_lists(paths: Sequence[str], arguments: argparse.Namespace) -> readers.Lists:
    lists = readers.read_lists(paths, columns=arguments.columns, missing=arguments.missing)
    note(lists.reading)
    return lists
