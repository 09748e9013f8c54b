"""rankplat tree"""

import argparse
import os
import sys

from rankplat.cli.output import note, print_json
from rankplat.cli.writing import OutputFile
from rankplat.errors import InputError
from rankplat.host.access import render
from rankplat.tree import (
    Comparison,
    Explanation,
    Summary,
    Tree,
    compare_trees,
    explain,
    load_tree,
    summarize,
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("trace", metavar="TRACE", help="from `rankplat solve --trace`")
    parser.add_argument("other", nargs="?", metavar="OTHER", help="a second trace, to compare")
    parser.add_argument(
        "-o",
        "--output",
        type=OutputFile,
        metavar="FILE",
        help=".html, .svg, .dot, .graphml or .txt; for a comparison .png, .svg, .pdf or .txt",
    )
    parser.add_argument(
        "--explain",
        metavar="RANKING",
        help="follow 'a > b = c', a file from `solve -o`, or 'best' for the run's own answer",
    )
    parser.add_argument("--node", type=int, metavar="ID", help="look at this node's subtree")
    parser.add_argument("--depth", type=int, metavar="N", help="draw only this many levels")
    parser.add_argument("--render", metavar="NAME", help="the renderer, if not the suffix's own")


def run(arguments: argparse.Namespace) -> int:
    if arguments.output is None and arguments.render is None and arguments.depth is not None:
        raise InputError("--depth limits a drawing; give -o FILE or --render NAME")
    if arguments.output is None and arguments.render is not None and arguments.json:
        raise InputError("--render and --json both print; give -o FILE for the drawing")
    view, report = _inspected(arguments) if arguments.other is None else _compared(arguments)
    if arguments.output is not None:
        render(view, arguments.output, renderer=arguments.render)
        note(f"wrote {arguments.output}")
    elif arguments.render is not None:
        content = render(view, renderer=arguments.render)
        sys.stdout.buffer.write(content.encode() if isinstance(content, str) else content)
        return 0
    if arguments.json:
        print_json(report.to_dict())
    elif arguments.output is None or arguments.explain is not None:
        print(report)
    return 0


def _inspected(arguments: argparse.Namespace) -> tuple[Tree, Summary | Explanation]:
    tree = load_tree(arguments.trace)
    if arguments.explain is None:
        return tree.focused(arguments.node, arguments.depth), summarize(tree, arguments.node)
    root = None if arguments.node is None else tree.path(arguments.node)[0]
    found = explain(tree, _ranking(arguments.explain, tree), root)
    return tree.focused(arguments.node, arguments.depth, found.ranking), found


def _ranking(given: str, tree: Tree) -> object:
    if given == "best":
        return None
    if not os.path.isfile(given):
        return given
    from rankplat.readers import read
    from rankplat.stats.rankings import as_ranking

    return as_ranking(read(given), tree.items)


def _compared(arguments: argparse.Namespace) -> tuple[Comparison, Comparison]:
    for flag in ("explain", "node", "depth"):
        if getattr(arguments, flag) is not None:
            raise InputError(f"--{flag} takes one trace, not two")
    paths = arguments.trace, arguments.other
    comparison = compare_trees(*paths, names=paths)
    return comparison, comparison
