"""Writes output files whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from rankplat.errors import InputError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuses a path that cannot be written or is an input. Call it before the work starts."""
    try:
        obstacle = _obstacle(path, inputs)
    except (OSError, ValueError, RuntimeError) as error:
        raise _unwritable(path, error) from None
    if obstacle:
        raise InputError(f"{path}: {obstacle}")


def _obstacle(path: PathLike, inputs: Iterable[PathLike]) -> str | None:
    target = Path(path)
    if target.is_dir() or os.fspath(path).endswith(os.sep):
        return "is a folder; name a file to write"
    if not target.parent.is_dir():
        return f"the folder {target.parent} does not exist"
    # Unlike `exists`, this raises for a name that is too long or otherwise impossible.
    with suppress(FileNotFoundError):
        target.stat()
    if target.exists() and any(os.path.exists(old) and target.samefile(old) for old in inputs):
        return "is an input of this job; write to another file"
    # Replacing a file needs only the folder's permission, but a read-only file is meant to stay.
    needed = [target] if target.exists() else []
    needed += [] if _is_device(target) else [target.resolve().parent]
    if not all(os.access(place, os.W_OK) for place in needed):
        return "cannot be written: no permission"
    return None


def _is_device(path: PathLike) -> bool:
    """A pipe or a device such as /dev/stdout must be written to, not replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


def _unwritable(path: PathLike, error: Exception) -> InputError:
    return InputError(f"{path}: cannot be written: {getattr(error, 'strerror', None) or error}")


@contextmanager
def whole_file(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[BinaryIO]:
    """A stream whose content replaces `path` only if the block ends without an error."""
    check_output(path, inputs)
    try:
        with open(path, "wb") if _is_device(path) else _replacing(Path(path).resolve()) as stream:
            yield stream
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _unwritable(path, error) from error


@contextmanager
def _replacing(target: Path) -> Iterator[BinaryIO]:
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with open(draft, "xb") as stream:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield stream
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: PathLike, content: str | bytes, inputs: Iterable[PathLike] = ()) -> None:
    with whole_file(path, inputs) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)
