"""How a result reads in a terminal and in a notebook."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from rankplat.limits import MAX_OPTIMA
from rankplat.text import counted, printable, quoted, some, width

if TYPE_CHECKING:
    from rankplat.model.result import Result

_STOPPED = {
    "time": "The time limit ended the search. To go on, raise --time-limit (time_limit= in "
    "Python); inf removes it.",
    "work": "The work limit ended the search. To go on, raise --work-limit (work_limit= in "
    "Python).",
    "interrupt": "The search was interrupted.",
}


def as_text(result: Result) -> str:
    buckets = result.buckets or []
    lines = [headline(result)]
    if buckets:
        digits, columns = len(str(len(buckets))), _terminal_width()
        lines.append("")
        for number, bucket in enumerate(buckets, 1):
            lines += _wrapped(f"{number:>{digits + 2}}  ", bucket, columns)
    if result.optima is not None and len(result.optima) > 1:
        lines += ["", *(f"  {optimum}" for optimum in result.optima)]
    if remarks := _remarks(result):
        lines += ["", *map(printable, remarks)]
    return "\n".join(lines)


def as_html(result: Result) -> str:
    from html import escape

    buckets = (escape(", ".join(map(_listed, bucket))) for bucket in result.buckets or [])
    rows = "".join(
        f'<tr><th>{number}</th><td style="text-align:left">{names}</td></tr>'
        for number, names in enumerate(buckets, 1)
    )
    remarks = "".join(f"<p>{escape(remark)}</p>" for remark in _remarks(result))
    # The classes keep a notebook from typesetting names that hold dollar signs.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(headline(result))}</b></p>'
        f"<table>{rows}</table>{remarks}</div>"
    )


def headline(result: Result) -> str:
    facts = []
    if result.ranking is not None:
        facts += [counted(len(result.ranking), "bucket"), f"cost {number(result.cost)}"]
    elif not result.proved:
        facts.append("no ranking found yet")
    if not result.proved:
        facts.append(f"lower bound {number(result.lower_bound)}")
    if result.gap:
        facts.append(f"gap {result.gap * 100:.3g}%")
    if result.tau_x is not None and result.agreement is not None:
        facts.append(f"tau_x {result.tau_x:.4f}, agreement {result.agreement:.4f}")
    seconds = result.seconds
    duration = f"{seconds * 1000:.1f} ms" if seconds < 1 else f"{seconds:.1f} s"
    summary = ", ".join(facts) or "no ranking meets the constraints"
    return printable(f"{status_words(result)}: {summary} ({result.solver}, {duration})")


def status_words(result: Result) -> str:
    return f"{result.status}, as claimed by {result.proved_by}" if result.claimed else result.status


def number(cost: float | None) -> str:
    return str(cost) if isinstance(cost, int) else f"{cost:.12g}"


def conflict_remarks(result: Result) -> list[str]:
    if len(result.conflict) == 1:
        items = counted(len(result.problem), "item")
        return [f"No ranking of the {items} can meet this: {result.conflict[0]}."]
    return [f"These cannot hold together: {'; '.join(result.conflict)}."] if result.conflict else []


def left_out_remarks(result: Result) -> list[str]:
    names = result.not_compared
    return [f"Not compared by any judge, so left out: {some(names)}."] if names else []


def _remarks(result: Result) -> list[str]:
    remarks = conflict_remarks(result) + left_out_remarks(result)
    if result.optima_capped:
        remarks.append(f"There are more optima than the {MAX_OPTIMA:,} that can be listed.")
    elif result.unique:
        remarks.append("This is the only optimum.")
    elif result.optima:
        more = "" if result.optima_complete else " so far; there may be more"
        remarks.append(f"{counted(len(result.optima), 'optimum', 'optima')}{more}.")
    elif result.unique is False:
        remarks.append("This optimum is not unique; --all (all_optima=True) lists the others.")
    if result.rounding_gap:
        remarks.append("The costs need more digits than the search has, which leaves this gap.")
    if result.stopped_by is not None:
        remarks.append(_STOPPED[result.stopped_by])
    return remarks


def _listed(name: str) -> str:
    return printable(quoted(name))


def _terminal_width() -> int:
    try:
        return os.get_terminal_size().columns or 100
    except OSError:
        return 100


def _wrapped(label: str, names: list[str], columns: int) -> list[str]:
    """Breaks between names only, which textwrap cannot do for names with spaces."""
    first, *rest = map(_listed, names)
    lines = [label + first]
    for name in rest:
        if width(lines[-1]) + width(name) + 3 > columns:
            lines[-1] += ","
            lines.append(" " * len(label) + name)
        else:
            lines[-1] += ", " + name
    return lines
