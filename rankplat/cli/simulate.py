"""rankplat simulate"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

from rankplat import readers, simulate
from rankplat.cli.output import note, print_json
from rankplat.cli.writing import OutputFile
from rankplat.errors import InputError
from rankplat.text import counted

_SETTINGS: dict[str, tuple[Any, str, str]] = {
    "items": (int, "N", "how many items"),
    "buckets": (int, "N", "exponential, ball: the buckets of every judge"),
    "judges": (str, "N", "a number, or a range N-M to draw it from; default: 50, ratings 1000"),
    "seed": (int, "N", "default: 0"),
    "decay": (float, "X", "exponential: odds fall as exp(-X * distance); default: 0.4"),
    "radius": (float, "X", "ball: the greatest distance, as a share of n(n-1); default: 0.25"),
    "dispersion": (float, "X", "mallows: 0 is unanimous, 1 is uniform; default: 0.8"),
    "rated": (int, "N", "ratings: items that each judge rates; default: 10"),
    "levels": (int, "N", "ratings: points on the scale; default: 5"),
    "noise": (float, "X", "ratings: the spread of errors over that of qualities; default: 1"),
    "skew": (float, "X", "ratings: how much more often good items are rated; default: 0.5"),
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", choices=simulate.MODELS, help="how judges stray from the center")
    parser.add_argument(
        "-o",
        "--out",
        type=OutputFile,
        metavar="FILE",
        help="a .csv or PrefLib file; default: CSV on standard output",
    )
    for name, (kind, metavar, summary) in _SETTINGS.items():
        flags = ["-b", "--buckets"] if name == "buckets" else [f"--{name}"]
        parser.add_argument(*flags, type=kind, metavar=metavar, help=summary)


def run(arguments: argparse.Namespace) -> int:
    if arguments.out is None and arguments.json:
        raise InputError("--json prints the center, so the rankings need -o FILE")
    given = {name: value for name in _SETTINGS if (value := getattr(arguments, name)) is not None}
    profile = simulate.generate(arguments.model, **given)
    if arguments.out is not None:
        readers.write(profile, arguments.out)
    else:
        with tempfile.TemporaryDirectory() as folder:
            readers.write(profile, path := Path(folder, "rankings.csv"))
            print(path.read_text("utf-8-sig"), end="")
    facts = {"model": arguments.model, "items": len(profile.items), "judges": len(profile)}
    if arguments.json:
        print_json(facts | {"file": arguments.out, "center": profile.center.buckets})
    else:
        note(f"Drew {counted(len(profile), 'judge')} around {profile.center}")
    return 0
