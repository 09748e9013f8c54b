"""rankplat score"""

import argparse

from rankplat.cli import reporting
from rankplat.cli.reading import read_profile
from rankplat.solving import solve
from rankplat.stats import Score, score_against


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="rankings; - reads standard input")
    reporting.add_against_flag(parser, required=True)
    parser.add_argument("--all", action="store_true", help="give the range over every optimum")
    reporting.add_study_flags(parser)


@reporting.study(Score)
def run(arguments: argparse.Namespace, settings: reporting.Settings) -> Score:
    profile = read_profile(arguments.file, arguments)
    reference = reporting.read_against(arguments, profile)
    return score_against(solve(profile, all_optima=arguments.all, **settings), reference)
