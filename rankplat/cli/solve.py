"""rankplat solve"""

import argparse
from pathlib import Path

import rankplat
from rankplat.cli.constraining import add_constraint_flags, constraints_of
from rankplat.cli.output import note, print_json
from rankplat.cli.reading import add_reading_flags, read_profile
from rankplat.cli.searching import add_search_flags, search_settings
from rankplat.errors import InputError
from rankplat.files import check_output
from rankplat.host.registry import registry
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
    parser.add_argument(
        "-o", "--output", metavar="FILE", help="also write the answer: .csv, PrefLib or a picture"
    )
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
    if arguments.output is not None:
        _write(result, arguments.output, inputs)
    return 1 if result.ranking is None else 0


def _check_outputs(arguments: argparse.Namespace, inputs: list[str]) -> None:
    trace, output = arguments.trace, arguments.output
    if trace is not None:
        check_output(trace, inputs)
    elif arguments.trace_nodes is not None:
        raise InputError("--trace-nodes needs --trace FILE")
    if output is not None:
        check_output(output, inputs)
        if trace is not None and Path(trace).resolve() == Path(output).resolve():
            raise InputError(f"{output}: --trace and -o need different files")
        if _format(output) not in _DATA_FORMATS:
            try:
                registry.renderer(Result.view_kind, None, _format(output))
            except InputError as error:
                raise InputError(f"{error}, .{', .'.join(_DATA_FORMATS)}") from None


def _format(path: str) -> str:
    return Path(path).suffix[1:].lower() or "txt"


def _write(result: Result, path: str, inputs: list[str]) -> None:
    if result.ranking is None:
        note(f"there is no ranking, so {path} was not written")
    elif _format(path) in _DATA_FORMATS:
        rankplat.write(result, path, inputs=inputs)
    else:
        rankplat.render(result, path, inputs=inputs)
