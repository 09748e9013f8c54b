"""Matrices, long tables and names by position."""

import rankplat as rp
from rankplat.readers import layouts
from rankplat.readers.votes import Votes


def recognise(file: rp.InputFile) -> bool:
    return not layouts.is_typed(file.table, file.options)


def read(file: rp.InputFile) -> Votes:
    return layouts.table_votes(file.table, file.options, checking=file.options.cells != "items")


@rp.hookimpl
def rankplat_readers() -> list[rp.ReaderSpec]:
    takes = "cells", "judges", "long", "columns", "weights", "by", "each", "missing"
    return [rp.ReaderSpec("table", recognise, read, "a table", takes, generic=True)]
