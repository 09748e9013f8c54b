"""The aggregation map for a terminal, for a paper and for a browser."""

from importlib import import_module
from typing import Any

import rankplat as rp

_RENDERERS = (
    ("terminal", ("txt", "ansi"), "the map as text, plain or in colour"),
    ("figure", ("svg", "png", "pdf"), "the map as a figure for a paper"),
    ("html", ("html",), "one offline page with sliders for delta and nu"),
)


def _spec(name: str, formats: tuple[str, ...], summary: str) -> rp.RendererSpec:
    def render(view: Any, file_format: str) -> Any:
        return import_module(f"{__name__}.{name}").render(view, file_format)

    return rp.RendererSpec(name, "aggregation_map", formats, render, summary)


@rp.hookimpl
def rankplat_renderers() -> list[rp.RendererSpec]:
    return [_spec(*renderer) for renderer in _RENDERERS]
