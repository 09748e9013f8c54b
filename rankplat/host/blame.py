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
    from traceback import walk_tb

    place = None
    for frame, line in walk_tb(error.__traceback__):
        module, file = str(frame.f_globals.get("__name__")), frame.f_code.co_filename
        if file == "<dynamic-code>":  # as cloudpickle leaves a function that it has sent
            file = frame.f_globals.get("__file__", file)
        if (package := module.partition(".")[0]) in packages:
            place = Place(package, module, file, line)
    return place


def described(error: BaseException, place: Place | None) -> str:
    cause = ": ".join(filter(None, [type(error).__name__, " ".join(str(error).split())]))
    return cause if place is None else f"{cause} ({place.file}, line {place.line})"
