"""The flags that name files to write, and --render."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from rankplat.errors import InputError
from rankplat.host.registry import registry


class OutputFile(str):
    """The `type` of every flag that names a file to write, to have it checked before the work."""


def output_files(arguments: argparse.Namespace) -> list[OutputFile]:
    values = (value if isinstance(value, list) else [value] for value in vars(arguments).values())
    return [path for paths in values for path in paths if isinstance(path, OutputFile)]


def add_output_flags(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        type=OutputFile,
        default=[],
        metavar="FILE",
        help=f"write {what}; may be repeated",
    )
    parser.add_argument("--render", metavar="NAME", help="the renderer that writes -o")


def file_format(path: str) -> str:
    return Path(path).suffix[1:].lower()


def check_renderers(
    view: str, arguments: argparse.Namespace, own_formats: Sequence[str] = ()
) -> None:
    """Run before the work starts. The command writes `own_formats` without a renderer."""
    if arguments.render and not arguments.output:
        raise InputError("--render needs a file to write; add -o FILE")
    for path in arguments.output:
        if (suffix := file_format(path)) in own_formats:
            continue
        try:
            spec = registry.renderer(view, arguments.render, suffix or "txt")
        except InputError as error:
            raise InputError(", .".join([str(error), *own_formats])) from None
        if suffix and suffix not in spec.formats:
            raise InputError(f"{path}: the {spec.name} renderer does not write .{suffix}")
