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
    reporting.check_outputs(Sweep, arguments, [arguments.file])
    settings = reporting.solve_settings(arguments)
    report = sweep(read_profile(arguments.file, arguments), arguments.buckets, **settings)
    reporting.show(report, arguments, [arguments.file])
    return 1 if report.best is None else 0
