"""The tables for a terminal, a spreadsheet and LaTeX."""

import re
import textwrap
from typing import Any

from rankplat.text import csv_text, in_columns, printable, width
from rankplat_plugins.renderers.comparison import tables
from rankplat_plugins.renderers.comparison.tables import Record, Table

_MAX_LINES = 12
_NOTE_WIDTH = 80
_NESTED = ("format", "options", "code", "ranks", "history", "output", "outcomes")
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
        return _csv(comparison.summary)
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


def runs(comparison: Any, file_format: str) -> str:
    return _csv(comparison.runs)


def _csv(records: list[Record]) -> str:
    keys = [key for record in records[:1] for key in record if key not in _NESTED]
    return csv_text([keys, *(list(map(record.get, keys)) for record in records)])


def _listing(title: str, lines: list[str]) -> list[str]:
    more = [f"and {len(lines) - _MAX_LINES:,} more"] if len(lines) > _MAX_LINES else []
    return [title, *lines[:_MAX_LINES], *more] if lines else []


def _plain(table: Table) -> list[str]:
    grid = [table.header, *table.rows]
    rule = ["-" * max(width(printable(cell)) for cell in each) for each in zip(*grid, strict=True)]
    wordy = [column < table.words for column in range(len(rule))]
    lines = in_columns([table.header, rule, *table.rows], wordy)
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
