"""rankplat judges"""

import argparse

from rankplat.cli import reporting
from rankplat.cli.reading import read_profile
from rankplat.errors import InputError
from rankplat.solving import solve
from rankplat.stats import JudgeDistances, judge_distances


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="rankings; - reads standard input")
    reporting.add_against_flag(parser, required=False)
    reporting.add_study_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    inputs = [arguments.file, arguments.against or ""]
    reporting.check_outputs(JudgeDistances, arguments, inputs)
    settings = reporting.solve_settings(arguments)
    if arguments.against is not None and settings["constraints"]:
        raise InputError("--against takes the place of the consensus, so drop -b and constraints")
    profile = read_profile(arguments.file, arguments)
    if arguments.against is None:
        report = judge_distances(solve(profile, **settings))
    else:
        report = judge_distances(profile, reporting.read_against(arguments, profile))
    reporting.show(report, arguments, inputs)
    return 0
