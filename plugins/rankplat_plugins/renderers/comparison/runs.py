"""The runs as CSV."""

from typing import Any

from rankplat.text import csv_text

_NESTED = ("format", "options", "code", "ranks", "history", "output")


def render(comparison: Any, file_format: str) -> str:
    keys = [key for run in comparison.runs[:1] for key in run if key not in _NESTED]
    return csv_text([keys, *([run.get(key) for key in keys] for run in comparison.runs)])
