"""The results of `solve --each`, as text or as one table."""

from typing import Any

import rankplat as rp
from rankplat.text import csv_text


def table(results: Any, file_format: str) -> str:
    return csv_text(results.table()) if file_format == "csv" else f"{results}\n"


@rp.hookimpl
def rankplat_renderers() -> list[rp.RendererSpec]:
    summary = "every ranking, as text or as one CSV"
    return [rp.RendererSpec("table", "each", ("txt", "csv"), table, summary)]
