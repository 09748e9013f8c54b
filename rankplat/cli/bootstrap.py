"""rankplat bootstrap"""

import argparse

from rankplat.cli.reading import read_profile
from rankplat.cli.reporting import (
    add_importance_flag,
    add_study_flags,
    check_outputs,
    show,
    solve_settings,
)
from rankplat.stats import Bootstrap, bootstrap


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="rankings; - reads standard input")
    parser.add_argument("--samples", type=int, default=1000, metavar="N", help="default: 1000")
    add_importance_flag(parser)
    add_study_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    check_outputs(Bootstrap, arguments, [arguments.file])
    settings = solve_settings(arguments)
    profile = read_profile(arguments.file, arguments)
    report = bootstrap(
        profile, samples=arguments.samples, importance=arguments.importance, **settings
    )
    show(report, arguments, [arguments.file])
    return 0
