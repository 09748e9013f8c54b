"""The errors that rankplat raises on purpose."""


class RankplatError(Exception):
    """Its message is one line that names the cause."""


class InputError(RankplatError, ValueError):
    """A file, an array or an option cannot be used."""


class Declined(InputError):  # noqa: N818
    """A solver cannot take this problem, though another may."""


class PluginError(RankplatError):
    """A plugin is broken, or returned something that is not true."""
