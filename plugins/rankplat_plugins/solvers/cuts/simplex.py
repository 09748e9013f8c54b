"""A copy of the relaxation in HiGHS. It only proposes a point and duals; it proves nothing."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import highspy
import numpy as np
from numpy.typing import NDArray

from rankplat.kernels import Search
from rankplat.kernels.relaxation import FREE, Relaxation, Rows
from rankplat.kernels.search import now

_TICKS_PER_RUN = 300_000
_TICKS_PER_SLICE = 30_000_000
_RAY_LENGTH = 2.0**61
_OPTIONS: dict[str, int | str] = {
    "output_flag": False,
    "presolve": "off",
    "solver": "simplex",
    "threads": 1,
}


class Simplex:
    """Holds only the columns that are in some row, and keeps its basis from call to call."""

    def __init__(self, search: Search, lp: Relaxation) -> None:
        self._search, self._lp = search, lp
        cost = lp.cost
        self._scale = float(np.abs(cost[cost != 0]).mean()) if cost.any() else 1.0
        self._cost = cost / self._scale
        self._position = np.full(len(cost), -1, np.int32)
        self._columns = np.empty(0, np.int32)
        self._rows = 0
        self._highs: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        for name, value in _OPTIONS.items():
            self._highs.setOptionValue(name, value)

    def keep_rows(self, kept: NDArray[np.bool_]) -> None:
        dropped = np.flatnonzero(~kept[: self._rows]).astype(np.int32)
        self._highs.deleteRows(len(dropped), dropped)
        self._rows -= len(dropped)

    def solve(self) -> bool:
        """Runs a slice of iterations, so that limits and Ctrl-C are heeded in between.

        Leaves the point and the duals in the relaxation, and returns whether it is done.
        """
        lp, highs = self._lp, self._highs
        self._add_rows(lp.rows)
        fixed = lp.fixed
        here = fixed[self._columns]
        every = np.arange(len(here), dtype=np.int32)
        highs.changeColsBounds(len(here), every, 1.0 * (here == 1), 1.0 * (here != 0))
        point = np.where(fixed != FREE, fixed, np.where(self._cost, self._cost < 0, lp.point))
        # The first run on a thread fixes HiGHS's thread count there, so the caller's is left alone.
        with ThreadPoolExecutor(1) as own_thread:
            status, ray, ticks = own_thread.submit(self._run).result()
        self._search.spend(ticks)
        if status == highspy.HighsModelStatus.kInfeasible:
            if len(ray) and ray.max() > 0:
                lp.duals = ray * (_RAY_LENGTH / ray.max())
        elif (solution := highs.getSolution()).dual_valid:
            point[self._columns] = solution.col_value
            lp.duals = np.asarray(solution.row_dual) * self._scale
        lp.point = point
        return status != highspy.HighsModelStatus.kIterationLimit

    def _add_rows(self, rows: Rows) -> None:
        highs, first = self._highs, rows.starts[self._rows]
        columns = rows.columns[first:]
        fresh = np.unique(columns[self._position[columns] < 0])
        self._position[fresh] = len(self._columns) + np.arange(len(fresh))
        self._columns = np.append(self._columns, fresh)
        highs.addVars(len(fresh), np.zeros(len(fresh)), np.ones(len(fresh)))
        highs.changeColsCost(len(fresh), self._position[fresh], self._cost[fresh])
        least = rows.least[self._rows :].astype(float)
        highs.addRows(
            len(least),
            least,
            np.full(len(least), np.inf),
            len(columns),
            rows.starts[self._rows : -1] - first,
            self._position[columns],
            rows.factors[first:].astype(float),
        )
        self._rows = len(rows.least)

    def _run(self) -> tuple[highspy.HighsModelStatus, NDArray[np.float64], int]:
        """The status, a dual ray if that shows it infeasible, and the ticks spent."""
        highs, terms = self._highs, self._lp.terms
        per_iteration = 20_000 + 8 * terms
        highs.setOptionValue("simplex_iteration_limit", _TICKS_PER_SLICE // per_iteration + 20)
        highs.setOptionValue(
            "time_limit", highs.getRunTime() + max(self._search.deadline - now(), 0)
        )
        highs.run()
        iterations = max(0, highs.getInfo().simplex_iteration_count)
        status, ray = highs.getModelStatus(), np.empty(0)
        if status == highspy.HighsModelStatus.kInfeasible:
            _, found, given = highs.getDualRay()  # this may run HiGHS again
            ray = given if found else ray
        return status, ray, _TICKS_PER_RUN + 100 * terms + iterations * per_iteration
