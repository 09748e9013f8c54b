"""rankplat sweep"""

import argparse

from rankplat.cli import reporting
from rankplat.cli.reading import read_profile
from rankplat.stats import Sweep, sweep


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="rankings; - reads standard input")
    parser.add_argument(
        "-b", "--buckets", metavar="N-M", help="the counts, such as 2-8 (the default) or 2,4,6"
    )
    reporting.add_study_flags(parser, bucket_count=False)


def run(arguments: argparse.Namespace) -> int:
    return reporting.run_study(Sweep, _study, arguments)


def _study(arguments: argparse.Namespace) -> Sweep:
    settings = reporting.solve_settings(arguments)
    return sweep(read_profile(arguments.file, arguments), arguments.buckets, **settings)
