"""Writes output files whole or not at all."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from rankplat.errors import InputError

PathLike = str | os.PathLike[str]


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuses a path that cannot be written or is an input. Call it before the work starts."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{target}: is a folder; name a file to write")
    if not target.parent.is_dir():
        raise InputError(f"{target}: the folder {target.parent} does not exist")
    if target.exists() and any(os.path.exists(old) and target.samefile(old) for old in inputs):
        raise InputError(f"{target}: is an input of this job; write to another file")


@contextmanager
def whole_file(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[BinaryIO]:
    """A stream whose content replaces `path` only if the block ends without an error."""
    check_output(path, inputs)
    if os.path.exists(path) and not os.path.isfile(path):
        # A pipe or a device such as /dev/stdout must be written to, not replaced.
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    draft = target.with_name(f".{os.urandom(8).hex()}.part")
    try:
        with open(draft, "xb") as stream:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            yield stream
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: PathLike, content: str | bytes, inputs: Iterable[PathLike] = ()) -> None:
    with whole_file(path, inputs) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)
