"""Answers go to standard output and everything else to standard error."""

import sys
from collections.abc import Mapping
from typing import Any

from rankplat.text import printable


def note(line: str) -> None:
    print(printable(line), file=sys.stderr)


def print_json(record: Mapping[str, object]) -> None:
    import json

    print(json.dumps(record, allow_nan=False))


def print_answer(answer: Any, as_json: bool) -> None:
    if as_json:
        print_json(answer.to_dict())
    else:
        print(answer)
