"""rankplat solve"""

import argparse
from pathlib import Path

import rankplat
from rankplat.cli.constraining import add_constraint_flags, constraints_of
from rankplat.cli.output import note, print_json
from rankplat.cli.reading import add_reading_flags, read_profile
from rankplat.cli.searching import add_search_flags, search_settings
from rankplat.cli.writing import add_output_flags, check_outputs, file_format
from rankplat.errors import InputError
from rankplat.files import check_output
from rankplat.limits import MAX_OPTIMA
from rankplat.model.result import Result
from rankplat.solving import solve
from rankplat.solving.run import DEFAULT_NODE_CAP, TracedError
from rankplat.text import counted

_DATA_FORMATS = ("csv", "soc", "soi", "toc", "toi")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="rankings; - reads standard input")
    parser.add_argument(
        "--all", action="store_true", help=f"list every optimum, up to {MAX_OPTIMA:,}"
    )
    add_output_flags(parser, "the ranking (.csv, PrefLib) or a figure (.svg .png .pdf)")
    parser.add_argument("--trace", metavar="FILE", help="save the search tree for `rankplat tree`")
    parser.add_argument(
        "--trace-nodes",
        type=int,
        metavar="N",
        help=f"how many nodes the trace stores; default: {DEFAULT_NODE_CAP:,}",
    )
    add_constraint_flags(parser)
    add_search_flags(parser)
    add_reading_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    constraints, settings = constraints_of(arguments), search_settings(arguments)
    inputs = [arguments.file, *arguments.plugin]
    _check_outputs(arguments, inputs)
    if arguments.trace is not None:
        settings["trace"] = True if arguments.trace_nodes is None else arguments.trace_nodes
    profile = read_profile(arguments.file, arguments)
    try:
        result = solve(profile, constraints=constraints, all_optima=arguments.all, **settings)
    except TracedError as error:
        error.tree.save(arguments.trace, inputs)
        note(f"wrote the search tree so far to {arguments.trace}")
        raise
    if arguments.json:
        print_json(result.to_dict())
    else:
        print(result)
    if result.tree is not None:
        result.tree.save(arguments.trace, inputs)
        rest = f" and totals for {result.tree.not_stored:,} more" if result.tree.not_stored else ""
        note(f"wrote {counted(len(result.tree), 'node')}{rest} to {arguments.trace}")
    for path in arguments.output:
        _write(result, path, arguments, inputs)
    return 1 if result.ranking is None else 0


def _check_outputs(arguments: argparse.Namespace, inputs: list[str]) -> None:
    if (trace := arguments.trace) is not None:
        check_output(trace, inputs)
        if any(Path(trace).resolve() == Path(path).resolve() for path in arguments.output):
            raise InputError(f"{trace}: --trace and -o need different files")
    elif arguments.trace_nodes is not None:
        raise InputError("--trace-nodes needs --trace FILE")
    check_outputs(Result.view_kind, arguments, inputs, _data_formats(arguments))


def _data_formats(arguments: argparse.Namespace) -> tuple[str, ...]:
    return () if arguments.render else _DATA_FORMATS


def _write(result: Result, path: str, arguments: argparse.Namespace, inputs: list[str]) -> None:
    if result.ranking is None:
        note(f"there is no ranking, so {path} was not written")
    elif file_format(path) in _data_formats(arguments):
        rankplat.write(result, path, inputs=inputs)
    else:
        rankplat.render(result, path, renderer=arguments.render, inputs=inputs)
