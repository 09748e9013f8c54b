"""The tables for a terminal, a spreadsheet and LaTeX."""

import re
import textwrap
from typing import Any

from rankplat.text import csv_text, printable
from rankplat_plugins.renderers.comparison import tables
from rankplat_plugins.renderers.comparison.tables import Table

_MAX_LINES = 12
_NOTE_WIDTH = 80
_LATEX = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # After the \\ that ends a row, LaTeX would take these for its arguments.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}


def render(comparison: Any, file_format: str) -> str:
    if file_format == "csv":
        keys = [key for record in comparison.summary[:1] for key in record if key != "outcomes"]
        return csv_text([keys, *([record[key] for key in keys] for record in comparison.summary)])
    shown = [tables.summary(comparison), *tables.groups(comparison), tables.differences(comparison)]
    shown = [table for table in shown if table.rows]
    if file_format == "tex":
        return "\n".join(["% Needs \\usepackage{booktabs}.", *map(_latex, shown)])
    failures = [
        f"{solver}: {outcome} on {where}: {reason}"
        for (solver, outcome, where, reason), _ in tables.failures(comparison)
    ]
    blocks = [
        [comparison.title, tables.setting(comparison)],
        *map(_plain, shown),
        _listing("Failures", failures),
        _listing("Notes", comparison.notes),
    ]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in blocks if lines)


def _listing(title: str, lines: list[str]) -> list[str]:
    more = [f"and {len(lines) - _MAX_LINES:,} more"] if len(lines) > _MAX_LINES else []
    return [title, *lines[:_MAX_LINES], *more] if lines else []


def _plain(table: Table) -> list[str]:
    from rich.cells import cell_len

    grid = [[printable(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*grid, strict=True)]
    grid.insert(1, ["-" * width for width in widths])

    def padded(column: int, cell: str) -> str:
        space = " " * (widths[column] - cell_len(cell))
        return cell + space if column < table.words else space + cell

    lines = ["  ".join(padded(*each) for each in enumerate(row)).rstrip() for row in grid]
    return [table.title, *lines, *textwrap.wrap(table.note, _NOTE_WIDTH)]


def _latex(table: Table) -> str:
    def row(cells: list[str]) -> str:
        return " & ".join(map(_escaped, cells)) + r" \\"

    lines = [
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{_escaped(table.title)}. {_escaped(table.note)}}}",
        rf"\begin{{tabular}}{{{'l' * table.words}{'r' * (len(table.header) - table.words)}}}",
        *(r"\toprule", row(table.header), r"\midrule", *map(row, table.rows), r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _escaped(text: str) -> str:
    safe = "".join(_LATEX.get(sign, sign) for sign in printable(text))
    return re.sub(r"\btau\\_x\b", r"$\\tau_X$", safe)
