"""A DataFrame as the cells that its CSV file would have."""

from typing import Any

import numpy as np

from rankplat.errors import InputError
from rankplat.kernels.parsing import Cells, split_cells
from rankplat.model.frames import as_list, columns_of, is_missing, kind_of, row_labels


def frame_cells(frame: Any) -> Cells:
    columns = columns_of(frame)
    if isinstance(row_labels(frame), tuple):
        levels = enumerate(frame.index.names)
        columns[:0] = [(name or "", frame.index.get_level_values(at)) for at, name in levels]
    if not columns or not frame.shape[0]:
        raise InputError("is empty")
    spellings: dict[object, int] = {}
    cells = np.empty((frame.shape[0] + 1, len(columns)), np.int32)
    for at, (name, column) in enumerate(columns):
        if kind_of(column) in "iuf" and (array := np.asarray(column)).dtype != object:
            distinct, codes = np.unique(array, return_inverse=True)
            values = distinct.tolist()
        else:
            known: dict[object, int] = {}
            codes = np.array(
                [
                    known.setdefault(str(v) * (not is_missing(v)), len(known))
                    for v in as_list(column)
                ]
            )
            values = [*known]
        words = [spellings.setdefault(_text(each), len(spellings)) for each in (*values, name)]
        cells[0, at], cells[1:, at] = words[-1], np.array(words)[codes]
    # The splitter numbers the words and finds their values. The 0 keeps it from skipping a blank.
    split = split_cells(
        "".join(f'0,"{text}"\n' for text in spellings).encode(errors="replace"), b","
    )
    starts = np.arange(0, cells.size + 1, len(columns), dtype=np.int32)
    lines = np.arange(1, len(cells) + 1, dtype=np.int32)
    return split._replace(cells=split.cells[1::2][cells].ravel(), starts=starts, lines=lines)


def _text(value: object) -> str:
    if isinstance(value, float):
        # Infinity is a fair rank or score, which only a finite number can spell.
        return repr(value).removesuffix(".0").replace("inf", "1e308").replace("nan", "")
    return str(value).replace('"', '""')
