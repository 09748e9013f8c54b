"""The flags -o and --render, for the commands that answer with a consensus or a statistic."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from rankplat.errors import InputError
from rankplat.files import check_output
from rankplat.host.registry import registry


def add_output_flags(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="FILE",
        help=f"write {what}; may be repeated",
    )
    parser.add_argument("--render", metavar="NAME", help="the renderer that writes -o")


def file_format(path: str) -> str:
    return Path(path).suffix[1:].lower()


def check_outputs(
    view: str, arguments: argparse.Namespace, inputs: Sequence[str], own_formats: Sequence[str] = ()
) -> None:
    """Run before the work starts. The command writes `own_formats` without a renderer."""
    if arguments.render and not arguments.output:
        raise InputError("--render needs a file to write; add -o FILE")
    for path in arguments.output:
        check_output(path, inputs)
        if (suffix := file_format(path)) in own_formats:
            continue
        try:
            spec = registry.renderer(view, arguments.render, suffix or "txt")
        except InputError as error:
            raise InputError(", .".join([str(error), *own_formats])) from None
        if suffix and suffix not in spec.formats:
            raise InputError(f"{path}: the {spec.name} renderer does not write .{suffix}")
