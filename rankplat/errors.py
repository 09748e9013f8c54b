"""The errors that rankplat raises on purpose."""

from typing import Any


class RankplatError(Exception):
    """Its message is one line that names the cause."""


class InputError(RankplatError, ValueError):
    """A file, an array or an option cannot be used."""


class Ambiguous(InputError):  # noqa: N818
    """A file that options would settle. Each of `readings` holds keywords of `read`.

    The key "means", if a reading has it, is no keyword but a few words on that reading.
    """

    def __init__(self, cause: str, *readings: dict[str, Any]) -> None:
        super().__init__(cause)
        self.readings = readings


class Declined(InputError):  # noqa: N818
    """A solver cannot take this problem, though another may."""


class PluginError(RankplatError):
    """A plugin is broken, or returned something that is not true."""
