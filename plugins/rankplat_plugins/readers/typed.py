"""Rankings typed as `a > b = c`, on lines of their own or in one column of a table."""

import rankplat as rp
from rankplat.readers import layouts
from rankplat.readers.judges import stated_columns
from rankplat.readers.typed import read_typed, typed_column
from rankplat.readers.votes import Votes, check_names


def recognise(file: rp.InputFile) -> bool:
    return layouts.is_typed(file.table, file.options)


def read(file: rp.InputFile) -> Votes:
    table, options = file.table, file.options
    column = typed_column(table, layouts.chosen_columns(table, options))
    votes = read_typed(table, column or 0, stated_columns(table, options), options)
    if options.cells != "items":
        check_names(votes.items)
    return votes


@rp.hookimpl
def rankplat_readers() -> list[rp.ReaderSpec]:
    takes = "cells", "judges", "columns", "weights", "by", "each", "missing"
    return [rp.ReaderSpec("typed", recognise, read, "lines like a > b = c", takes, generic=True)]
