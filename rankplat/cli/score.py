"""rankplat score"""

import argparse

from rankplat.cli.reading import read_profile
from rankplat.cli.reporting import (
    add_against_flag,
    add_study_flags,
    check_outputs,
    read_against,
    show,
    solve_settings,
)
from rankplat.solving import solve
from rankplat.stats import Score, score_against


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="rankings; - reads standard input")
    add_against_flag(parser, required=True)
    parser.add_argument("--all", action="store_true", help="give the range over every optimum")
    add_study_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    inputs = [arguments.file, arguments.against]
    check_outputs(Score, arguments, inputs)
    settings = solve_settings(arguments) | {"all_optima": arguments.all}
    profile = read_profile(arguments.file, arguments)
    reference = read_against(arguments, profile)
    show(score_against(solve(profile, **settings), reference), arguments, inputs)
    return 0
