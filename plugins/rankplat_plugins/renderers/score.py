"""A consensus beside a reference, and how their buckets cross."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

import rankplat as rp
from rankplat_plugins.renderers import _charts as charts

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from rankplat.stats import Score


def draw(score: Score, figure: Figure) -> None:
    rankings, labels = [score.ranking, score.reference], ["consensus", "reference"]
    axes, sides = charts.chart_and_grid(figure, rankings, labels, score.headline())
    sides.set_title("each item's bucket")
    # A row and a column of padding, cut off below, let the ticks count from 1.
    table = np.pad(score.confusion, (1, 0))
    axes.imshow(table, "Blues", aspect="auto", interpolation="nearest")
    if max(table.shape) <= 21:
        charts.write_cells(axes, table, str, dark=0.6 * table.max())
    axes.set(xlim=(0.5, table.shape[1] - 0.5), ylim=(table.shape[0] - 0.5, 0.5), title="items")
    axes.set(xlabel="bucket in the consensus", ylabel="bucket in the reference")
    charts.whole_ticks(axes.xaxis)
    charts.whole_ticks(axes.yaxis)


@rp.hookimpl
def rankplat_renderers() -> list[rp.RendererSpec]:
    return charts.report_renderers("score", draw, "the consensus beside the reference")
