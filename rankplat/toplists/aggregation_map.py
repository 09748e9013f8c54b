"""The aggregation map as plain data, which is all that its renderers see."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from rankplat.kernels import Int32s
from rankplat.toplists.chance import beats_chance
from rankplat.toplists.tables import overlaps

if TYPE_CHECKING:
    from rankplat.toplists.result import TopK

#: How far down the lists an exploration reaches, whatever k* is.
EXPLORED_ROWS = 500


class AggregationMap(dict[str, Any]):
    """Plain data: `lists`, `estimator`, `delta`, `nu`, `k_star`, `beats_chance`, `groups`.

    A group has a `reference`, its top `objects`, whether each is `consistent`, and `columns`.
    A column has a `list`, its `k`, and for each object one of `shifts` and of `in_top`.
    """

    view_kind: ClassVar[str] = "aggregation_map"
    #: Returns plain data for every delta and nu of a grid, for an interactive renderer.
    explore: Callable[[], dict[str, Any]]


def aggregation_map(result: TopK, groups: int | None, rows: int | None) -> AggregationMap:
    shown = grouping(result.estimates)[:groups] if result.k_star else []
    depth = min(result.k_star or 0, rows or max(result.lists.lengths))
    view = AggregationMap(
        lists=list(result.lists.names),
        estimator=result.estimator,
        delta=result.delta,
        nu=result.nu,
        k_star=result.k_star,
        beats_chance=result.beats_chance,
        groups=[_group(result, reference, others, depth) for reference, others in shown],
    )
    view.explore = partial(_exploration, result)
    return view


def grouping(estimates: Int32s) -> list[tuple[int, list[int]]]:
    """Each group's reference, which has the largest estimate left, and its columns."""
    table, left = estimates.tolist(), list(range(len(estimates)))
    groups = []
    while len(left) > 1:
        reference = left.pop(int(estimates[left][:, left].max(axis=1).argmax()))
        groups.append((reference, sorted(left, key=table[reference].__getitem__, reverse=True)))
    return groups


def _group(result: TopK, reference: int, others: list[int], depth: int) -> dict[str, Any]:
    lists = result.lists
    objects = lists.numbered[reference][:depth]
    positions = lists.numbered.positions[:, objects][others]
    shifts = np.arange(1, len(objects) + 1) - positions
    near = (positions > 0) & (np.abs(shifts) <= result.delta)
    in_top = lists.in_top(objects, result.k_star or 0)
    return {
        "reference": lists.names[reference],
        "length": lists.lengths[reference],
        "objects": lists.named(objects),
        "consistent": (2 * near.sum(axis=0) >= len(others)).tolist(),
        "columns": [
            {
                "list": lists.names[other],
                "k": int(result.estimates[reference, other]) or None,
                "shifts": [shift if at else None for at, shift in zip(there, moved, strict=True)],
                "in_top": in_top[other].tolist(),
            }
            for other, there, moved in zip(others, positions.tolist(), shifts.tolist(), strict=True)
        ],
    }


def _exploration(result: TopK) -> dict[str, Any]:
    """Objects and lists are given by number, and what several settings share is given once."""
    lists, grid = result.lists, result.grid()
    depths = {min(k, EXPLORED_ROWS) for row in grid.k_star for k in row if k is not None}
    deepest = max(depths, default=0)
    objects = lists.union(deepest)
    number = np.zeros(lists.object_count, np.int32)
    number[objects] = np.arange(len(objects))
    consensus = result.consensus
    return grid.to_dict() | {
        "beats_chance": list(map(partial(beats_chance, lists), grid.estimates, grid.deltas)),
        "rows": EXPLORED_ROWS,
        "lengths": lists.lengths,
        "repeats": lists.repeats,
        "objects": lists.named(objects),
        "positions": lists.numbered.positions[:, objects].tolist(),
        "rank_sums": lists.rank_sums(objects).tolist(),
        "tops": [number[lists.numbered[index][:deepest]].tolist() for index in range(len(lists))],
        "groups": [[_outline(estimates) for estimates in row] for row in grid.estimates],
        "overlaps": {
            depth: [
                [indices, number[inside].tolist()] for indices, inside in overlaps(lists, depth)
            ]
            for depth in sorted(depths)
        },
        "delta_plot": result.delta_plot,
        "consensus": consensus and consensus.to_dict() | {"depth": result.depth},
    }


def _outline(estimates: Int32s) -> list[tuple[int, list[int], list[int]]]:
    groups = grouping(estimates) if estimates.any() else []
    return [(first, others, estimates[first, others].tolist()) for first, others in groups]
