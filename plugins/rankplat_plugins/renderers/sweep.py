"""The cost of each bucket count, and how the items move as buckets are added."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

import rankplat as rp
from rankplat.stats import NoConsensusError, Sweep
from rankplat_plugins.renderers import _charts as charts

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def draw(sweep: Sweep, figure: Figure) -> None:
    rankings = [result.ranking for result in sweep if result.ranking is not None]
    if not rankings:
        raise NoConsensusError("there is nothing to draw: no bucket count gave a ranking")
    counts = [str(len(ranking)) for ranking in rankings]
    curve, moves = charts.chart_and_grid(figure, rankings, counts, sweep.headline())
    moves.set(xlabel="buckets", title="each item's bucket")
    _curve(curve, sweep)


def _curve(axes: Axes, sweep: Sweep) -> None:
    counts = np.array(sweep.counts)
    costs, bounds, taus = np.array(
        [(result.cost, result.lower_bound, result.tau_x) for result in sweep], float
    ).T
    unproved = np.array([result.status == "feasible" for result in sweep])
    axes.plot(counts, costs, "o-", color=charts.INK, markersize=5)
    if unproved.any():
        axes.vlines(counts[unproved], bounds[unproved], costs[unproved], charts.ACCENT)
        label = "not proved, down to its bound"
        axes.plot(counts[unproved], costs[unproved], "o", mec=charts.ACCENT, mfc="w", label=label)
        axes.legend(frameon=False)
    axes.set(xlabel="buckets", ylabel="cost", title="the optimum")
    axes.ticklabel_format(axis="y", useOffset=False)
    charts.whole_ticks(axes.xaxis)
    problem = sweep.results[0].problem
    at_zero, cost = problem.tau_x(0), np.nanmax(costs)
    if at_zero is not None and cost:
        slope = (np.nanmin(taus) - at_zero) / cost
        scales = (lambda cost: at_zero + slope * cost), (lambda tau: (tau - at_zero) / slope)
        axes.secondary_yaxis("right", functions=scales).set_ylabel("tau_x")


@rp.hookimpl
def rankplat_renderers() -> list[rp.RendererSpec]:
    return charts.report_renderers("sweep", draw, "the cost curve and each item's bucket")
