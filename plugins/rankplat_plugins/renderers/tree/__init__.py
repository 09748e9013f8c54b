"""Search trees as text, pictures, graph files and a page. Each loads when it is used."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import rankplat as rp
from rankplat.drawing import FIGURE_FORMATS


def _lazy(module: str, function: str) -> Callable[[Any, str], str | bytes]:
    def render(view: Any, file_format: str) -> str | bytes:
        content: str | bytes = getattr(import_module(f"{__name__}.{module}"), function)(view)
        return content

    return render


def _summary(tree: Any, file_format: str) -> str:
    from rankplat.tree import explain, summarize

    if tree.focus.ranking is not None:
        return f"{explain(tree, tree.focus.ranking)}\n"
    return f"{summarize(tree, tree.focus.node)}\n"


def _charts(comparison: Any, file_format: str) -> bytes:
    from rankplat_plugins.renderers.tree.charts import comparison_charts

    return comparison_charts(comparison, file_format)


@rp.hookimpl
def rankplat_renderers() -> list[rp.RendererSpec]:
    spec, pair = rp.RendererSpec, "tree comparison"
    return [
        spec("summary", "tree", ("txt",), _summary, "counts by outcome and depth, and incumbents"),
        spec("page", "tree", ("html",), _lazy("page", "tree_page"), "an interactive offline page"),
        spec("svg", "tree", ("svg",), _lazy("picture", "tree_svg"), "a picture of a small tree"),
        spec("dot", "tree", ("dot", "gv"), _lazy("graphs", "tree_dot"), "a graph for Graphviz"),
        spec("graphml", "tree", ("graphml",), _lazy("graphs", "tree_graphml"), "for graph editors"),
        spec("tables", pair, ("txt",), lambda view, _: f"{view}\n", "two trees side by side"),
        spec("charts", pair, FIGURE_FORMATS, _charts, "depths, cuts and incumbents of two trees"),
    ]
