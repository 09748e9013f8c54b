"""rankplat bootstrap"""

import argparse

from rankplat.cli import reporting
from rankplat.cli.reading import read_profile
from rankplat.stats import Bootstrap, bootstrap


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="rankings; - reads standard input")
    parser.add_argument("--samples", type=int, default=1000, metavar="N", help="default: 1000")
    reporting.add_importance_flag(parser)
    reporting.add_study_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    return reporting.run_study(Bootstrap, _study, arguments)


def _study(arguments: argparse.Namespace) -> Bootstrap:
    settings = reporting.solve_settings(arguments)
    profile = read_profile(arguments.file, arguments)
    return bootstrap(
        profile, samples=arguments.samples, importance=arguments.importance, **settings
    )
