"""rankplat solve"""

import argparse

from rankplat.cli.constraining import add_constraint_flags, constraints_of
from rankplat.cli.output import print_json
from rankplat.cli.reading import add_reading_flags, read_profile
from rankplat.cli.searching import add_search_flags, search_settings
from rankplat.limits import MAX_OPTIMA
from rankplat.solving import solve


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="rankings; - reads standard input")
    parser.add_argument(
        "--all", action="store_true", help=f"list every optimum, up to {MAX_OPTIMA:,}"
    )
    add_constraint_flags(parser)
    add_search_flags(parser)
    add_reading_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    constraints, settings = constraints_of(arguments), search_settings(arguments)
    profile = read_profile(arguments.file, arguments)
    result = solve(profile, constraints=constraints, all_optima=arguments.all, **settings)
    if arguments.json:
        print_json(result.to_dict())
    else:
        print(result)
    return 1 if result.ranking is None else 0
