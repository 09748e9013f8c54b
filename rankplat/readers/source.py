"""A path as bytes, and bytes as tidy UTF-8."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from rankplat.errors import InputError
from rankplat.files import protect
from rankplat.limits import MAX_FILE_BYTES

EXAMPLE = "example:"
#: The examples that are not simulated.
PUBLISHED = "table1", "universum"
TOO_LARGE = f"holds more than the {MAX_FILE_BYTES >> 20} MB that can be read"
_GZIP = b"\x1f\x8b"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CHUNK = 2**22


def name_of(path: object) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected a file name, not a {type(path).__name__}")
    return os.fsdecode(path)


def shown(name: str) -> str:
    if name.startswith(EXAMPLE) and name.removeprefix(EXAMPLE) not in PUBLISHED:
        return f"{name} (simulated)"
    return "standard input" if name == "-" else name


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Puts a file's or a sheet's name before any complaint."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}" if place else str(error),)
        raise error from None


def load(name: str) -> bytes:
    """The content of a file, an example or standard input, unzipped."""
    if name.startswith(EXAMPLE):
        from rankplat.readers.examples import example_text

        return example_text(name.removeprefix(EXAMPLE)).encode()
    try:
        data = _standard_input() if name == "-" else _file_bytes(name)
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or error}") from None
    return _unzipped(data) if data.startswith(_GZIP) else data


def _standard_input() -> bytes:
    if sys.stdin is None:
        raise InputError("is closed")
    # A stream in memory has no descriptor.
    with suppress(io.UnsupportedOperation):
        protect(sys.stdin.buffer.fileno())
    return _within_limit(sys.stdin.buffer)


def _file_bytes(name: str) -> bytes:
    if "\0" in name:
        raise InputError("is not a file name")
    with open(os.path.expanduser(name), "rb") as stream:
        protect(stream.name)
        if os.fstat(stream.fileno()).st_size > MAX_FILE_BYTES:
            raise InputError(TOO_LARGE)
        return _within_limit(stream)


def _within_limit(stream: IO[bytes]) -> bytes:
    chunks, size = [], 0
    while chunk := stream.read(_CHUNK):
        chunks.append(chunk)
        if (size := size + len(chunk)) > MAX_FILE_BYTES:
            raise InputError(TOO_LARGE)
    return b"".join(chunks)


def _unzipped(data: bytes) -> bytes:
    import gzip
    import zlib

    try:
        return _within_limit(io.BufferedReader(gzip.GzipFile(fileobj=io.BytesIO(data))))
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"is a damaged gzip file: {error}") from None


def is_workbook(data: bytes) -> bool:
    return data.startswith(_WORKBOOKS)


def plain_text(data: bytes, encoding: str | None = None) -> tuple[bytes, list[str]]:
    """UTF-8 with line feeds, which is what the parsers take, and a note of any other encoding."""
    notes = []
    if data in (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise InputError("is empty")
    if encoding is not None or not data.isascii():
        text, used = _decoded(data, encoding)
        data = tidy(text).encode(errors="replace")
        if not codecs.lookup(used).name.startswith("utf-8"):
            notes.append(f"encoding {used}")
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if data.count(b"\0", 0, 1000) * 8 > len(data[:1000]):
        raise InputError("is not text; if it is UTF-16 without a mark, use --encoding utf-16-le")
    if not data or data.isspace():
        raise InputError("is empty")
    return data, notes


def _decoded(data: bytes, encoding: str | None) -> tuple[str, str]:
    if encoding is None:
        from bs4.dammit import UnicodeDammit

        # A byte-order mark counts first. Latin-1 is last because it takes any bytes.
        found = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"])
        return found.unicode_markup or "", found.original_encoding or "utf-8"
    try:
        return data.decode(str(encoding)), str(encoding)
    except (LookupError, ValueError) as error:
        raise InputError(f"cannot be read as {encoding}: {error}") from None


def tidy(text: str) -> str:
    """Names that look the same become the same: one form of accents, and no invisible spaces."""
    if text.isascii():
        return text
    import unicodedata

    visible = re.sub("[\u200b\u2060\ufeff]", "", text)
    return unicodedata.normalize("NFC", re.sub("[\xa0\u2007\u2009\u202f\u3000]", " ", visible))
