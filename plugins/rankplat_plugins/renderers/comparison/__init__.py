"""A comparison of solvers as tables, as figures, and as one page that holds both."""

from functools import partial
from importlib import import_module
from typing import Any

import rankplat as rp

_FIGURES = {
    "spread": "cost gap and time by solver",
    "proofs": "runs proved over time",
    "convergence": "costs and bounds over time",
    "profiles": "performance profiles",
    "differences": "paired differences with their intervals",
}


def _draw(module: str, *arguments: Any) -> Any:
    return import_module(f"{__name__}.{module}").render(*arguments)


@rp.hookimpl
def rankplat_renderers() -> list[rp.RendererSpec]:
    renderers: list[tuple[Any, ...]] = [
        ("tables", ("txt", "csv", "tex"), partial(_draw, "text"), "the summary tables"),
        ("report", ("html",), partial(_draw, "page"), "all tables and figures in one offline page"),
        ("runs", ("csv",), partial(_draw, "runs"), "one row for each run"),
    ]
    for name, summary in _FIGURES.items():
        renderers.append((name, ("svg", "png", "pdf"), partial(_draw, "figures", name), summary))
    return [rp.RendererSpec(name, "comparison", *rest) for name, *rest in renderers]
