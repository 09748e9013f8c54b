"""Says in one line where in a plugin's code an error arose."""

from collections.abc import Container
from typing import NamedTuple


class Place(NamedTuple):
    package: str
    module: str
    file: str
    line: int


def last_place_in(error: BaseException, packages: Container[str]) -> Place | None:
    """The innermost line of the traceback that belongs to one of these top-level packages."""
    place, step = None, error.__traceback__
    while step is not None:
        module = str(step.tb_frame.f_globals.get("__name__"))
        if (package := module.partition(".")[0]) in packages:
            place = Place(package, module, step.tb_frame.f_code.co_filename, step.tb_lineno)
        step = step.tb_next
    return place


def described(error: BaseException, place: Place | None) -> str:
    cause = ": ".join(filter(None, [type(error).__name__, " ".join(str(error).split())]))
    return cause if place is None else f"{cause} ({place.file}, line {place.line})"
