"""Problems from the two kinds of matrix file in the reference data."""

from pathlib import Path

import numpy as np

import rankplat as rp


def obop_problem(path):
    """The optimal bucket order problem for the pair-order matrix after the line `c:`."""
    text = Path(path).read_text().split("c:")[1]
    rows = text[text.index("[") + 1 : text.index("]")].strip().splitlines()
    matrix = np.loadtxt(rows)
    return rp.Problem(abs(1 - matrix) + abs(matrix.T), abs(0.5 - matrix) + abs(0.5 - matrix.T))


def lolib_problem(path):
    """The linear ordering problem, and the total: a published value is that less the cost."""
    items, *weights = map(int, Path(path).read_text().split())
    matrix = np.reshape(weights, (items, items))
    return rp.Problem(matrix.T), int(matrix.sum() - matrix.trace())
