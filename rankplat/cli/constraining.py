"""The flags that constrain the answer: one for each constraint plugin."""

import argparse
from typing import Any

from rankplat.errors import InputError
from rankplat.host.access import constraint
from rankplat.host.registry import registry
from rankplat.host.specs import ConstraintSpec
from rankplat.model.constraint import Constraint
from rankplat.model.forbidden import Strict
from rankplat.text import printable


def add_constraint_flags(parser: argparse.ArgumentParser, *, bucket_count: bool = True) -> None:
    """`bucket_count=False` leaves -b to a command that gives it its own meaning."""
    group = parser.add_argument_group("constraints")
    parser.set_defaults(bucket_count=None, strict=False, constraint_group=group, constraints=())
    if bucket_count:
        count = group.add_mutually_exclusive_group()
        count.add_argument(
            "-b", "--buckets", dest="bucket_count", metavar="N", help="N buckets, or a range N-M"
        )
        count.add_argument("--strict", action="store_true", help="no ties")


def parse_with_constraints(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    """Adds the plugins' flags after the command's own, which so keep their names.

    Searching for installed plugins is slow, so it waits until a word is not understood.
    """
    group = parser.get_default("constraint_group")
    if group is None:
        return parser.parse_intermixed_args(words)
    flagged = {"buckets"}

    def parse(installed: bool) -> argparse.Namespace:
        for spec in registry.constraints(installed=installed):
            if spec.name not in flagged:
                flagged.add(spec.name)
                _add_flag(group, spec)
        return parser.parse_intermixed_args(words)

    try:
        return parse(installed="-h" in words or "--help" in words)
    except InputError:
        return parse(installed=True)


def constraints_of(arguments: argparse.Namespace) -> list[Constraint]:
    count = arguments.bucket_count
    chosen = [] if count is None else [constraint("buckets", count)]
    chosen += [Strict()] if arguments.strict else []
    return chosen + [constraint(name, *values) for name, values in arguments.constraints]


def _add_flag(group: Any, spec: ConstraintSpec) -> None:
    settings = {
        "action": _Collect,
        "dest": "constraints",
        "const": spec.name,
        "nargs": len(spec.arguments),
        "metavar": tuple(spec.arguments) or None,
        "help": printable(spec.summary).replace("%", "%%"),
    }
    try:
        group.add_argument(f"--{spec.name}", **settings)
    except argparse.ArgumentError:
        # No constraint's name holds a colon, so this flag is free.
        group.add_argument(f"--constraint:{spec.name}", **settings)


class _Collect(argparse.Action):
    def __call__(self, parser: Any, namespace: Any, values: Any, flag: Any = None) -> None:
        namespace.constraints = (*namespace.constraints, (self.const, values))
