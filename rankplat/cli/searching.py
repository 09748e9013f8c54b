"""The flags that choose a solver and its limits, for every command that solves."""

import argparse
from typing import Any

from rankplat.errors import InputError


def add_search_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("search")
    group.add_argument("--solver", default="auto", metavar="NAME", help="default: auto")
    group.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="an option of the solver"
    )
    group.add_argument(
        "--time-limit", type=float, metavar="S", help="seconds a solve; auto has 10, inf is none"
    )
    group.add_argument(
        "--work-limit", type=float, metavar="TICKS", help="a repeatable limit; a tick is about 1 ns"
    )
    group.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")
    group.add_argument("--threads", type=int, metavar="N", help="default: all cores")


def search_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    """Keywords for `rankplat.solve`."""
    names = "solver", "time_limit", "work_limit", "seed", "threads"
    return {name: getattr(arguments, name) for name in names} | {"options": options(arguments.set)}


def options(assignments: list[str]) -> dict[str, str]:
    for assignment in assignments:
        if "=" not in assignment:
            raise InputError(f"--set takes KEY=VALUE, not {assignment!r}")
    return dict(assignment.split("=", 1) for assignment in assignments)
