"""The map as one offline page. Its script only looks up estimates that are embedded here."""

import math
from importlib.resources import files
from typing import Any

from rankplat.drawing import page
from rankplat_plugins.renderers.aggregation_map import legend

_SCRIPTS = "dom.js", "map.js", "plots.js", "tables.js", "page.js"
_SHADES = 48


def render(view: Any, file_format: str) -> str:
    data = view.explore() | {key: view[key] for key in ("lists", "delta", "nu")}
    data["caution"] = legend.CAUTION
    steps = (math.expm1(step / _SHADES * math.log(2)) for step in range(_SHADES + 1))
    data["shades"] = [legend.hex_shade(step, 1) for step in steps]
    script = "\n".join(map(_asset, _SCRIPTS))
    return page(legend.title(view), _asset("page.html"), _asset("page.css"), script, data)


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")
