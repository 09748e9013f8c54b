"""What the commands of the statistics share: their flags, and how the answer is shown."""

import argparse
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from rankplat.cli.constraining import add_constraint_flags, constraints_of
from rankplat.cli.output import note, print_json
from rankplat.cli.reading import add_reading_flags
from rankplat.cli.searching import add_search_flags, search_settings
from rankplat.errors import InputError
from rankplat.files import check_output
from rankplat.host.access import render
from rankplat.host.registry import registry
from rankplat.model.profile import Profile
from rankplat.model.ranking import Ranking
from rankplat.readers import read
from rankplat.stats import NoConsensusError, Report
from rankplat.stats.rankings import as_ranking


def add_study_flags(parser: argparse.ArgumentParser, *, bucket_count: bool = True) -> None:
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="FILE",
        help="write a figure (.svg .png .pdf) or the table (.csv .txt); may be repeated",
    )
    parser.add_argument("--render", metavar="NAME", help="the renderer that writes -o")
    add_constraint_flags(parser, bucket_count=bucket_count)
    add_search_flags(parser)
    add_reading_flags(parser)


def solve_settings(arguments: argparse.Namespace) -> dict[str, Any]:
    return search_settings(arguments) | {"constraints": constraints_of(arguments)}


def add_importance_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--importance",
        action="store_true",
        help="each ranking is one judge, even if the weights are whole numbers",
    )


def add_against_flag(parser: argparse.ArgumentParser, *, required: bool) -> None:
    parser.add_argument(
        "--against",
        required=required,
        metavar="RANKING",
        help="a ranking typed as 'a > b = c', or a file that holds one",
    )


def read_against(arguments: argparse.Namespace, profile: Profile) -> Ranking:
    """A file's cells mean what those of the judges' file do."""
    given = arguments.against
    if os.path.exists(given) or not {">", "="} & set(given):
        given = read(given, cells=arguments.cells, missing=arguments.missing)
        note(given.reading)
    return as_ranking(given, profile.items)


def run_study(
    kind: type[Report],
    study: Callable[[argparse.Namespace], Report],
    arguments: argparse.Namespace,
    files: Sequence[str],
) -> int:
    """Refuses an output that cannot be written before the work starts, and not after it."""
    inputs = [*files, *arguments.plugin]
    _check_outputs(kind, arguments, inputs)
    try:
        report = study(arguments)
        _show(report, arguments, inputs)
    except NoConsensusError as error:
        note(f"rankplat: {error}")
        return 1
    return 0 if report.answered else 1


def _check_outputs(
    kind: type[Report], arguments: argparse.Namespace, inputs: Sequence[str]
) -> None:
    if arguments.render and not arguments.output:
        raise InputError("--render needs a file to write; add -o FILE")
    for path in arguments.output:
        check_output(path, inputs)
        suffix = Path(path).suffix[1:].lower()
        spec = registry.renderer(kind.view_kind, arguments.render, suffix or "txt")
        if suffix and suffix not in spec.formats:
            raise InputError(f"{path}: the {spec.name} renderer does not write .{suffix}")


def _show(report: Report, arguments: argparse.Namespace, inputs: Sequence[str]) -> None:
    try:
        for path in arguments.output:
            render(report, path, renderer=arguments.render, inputs=inputs)
    finally:
        # A file that fails must not cost the answer.
        if arguments.json:
            print_json(report.to_dict())
        else:
            print(report)
