"""The flags that constrain the answer."""

import argparse

from rankplat.host.access import constraint
from rankplat.model.constraint import Constraint
from rankplat.model.problem import Strict


def add_constraint_flags(parser: argparse.ArgumentParser, *, bucket_count: bool = True) -> None:
    """`bucket_count=False` leaves -b to a command that gives it its own meaning."""
    group = parser.add_argument_group("constraints")
    parser.set_defaults(bucket_count=None, strict=False)
    if bucket_count:
        count = group.add_mutually_exclusive_group()
        count.add_argument(
            "-b", "--buckets", dest="bucket_count", metavar="N", help="N buckets, or a range N-M"
        )
        count.add_argument("--strict", action="store_true", help="no ties")


def constraints_of(arguments: argparse.Namespace) -> list[Constraint]:
    count = arguments.bucket_count
    chosen = [] if count is None else [constraint("buckets", count)]
    return [*chosen, Strict()] if arguments.strict else chosen
