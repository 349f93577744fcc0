"""Reading files as people save them, and writing files so that a crash leaves them whole."""

from __future__ import annotations

import codecs
import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from inquest.system.errors import BadInput

SIZE_LIMIT = 5 * 2**20
RETRY_SECONDS = 5.0

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


def encoding_of(data: bytes) -> tuple[bytes, str]:
    """The byte-order mark that `data` starts with, if any, and the encoding of what follows."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return mark, encoding
    sample = data[:4096]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) * 8 > len(sample) and min(even, odd) * 4 < max(even, odd):
        return b"", "utf-16-le" if odd > even else "utf-16-be"
    try:
        codecs.getincrementaldecoder("utf-8")().decode(data)
    except UnicodeDecodeError:
        # A stray byte in UTF-8 text is damage; a file with no valid sequence at all is legacy Windows.
        if data.decode("utf-8", "ignore").isascii():
            return b"", "cp1252"
    return b"", "utf-8"


def decode(data: bytes) -> str:
    """Text with no byte-order mark and `\\n` line ends."""
    mark, encoding = encoding_of(data)
    return data[len(mark) :].decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path, limit: int = SIZE_LIMIT) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise BadInput("unreadable", f"Can't read {path}: {error.strerror}.", "Check the path.") from error
    if len(data) > limit:
        message = f"{path} is larger than the limit of {limit // 1024:,} KB."
        raise BadInput("too_large", message, "Check that it is the right file, or split it.")
    return data


def read_text(path: Path, limit: int = SIZE_LIMIT) -> str:
    return decode(read_bytes(path, limit))


def read_or_empty(path: Path | None) -> str:
    """A small file's text, or "" when it is missing, unreadable or too large."""
    with suppress(BadInput, OSError, ValueError):
        return read_text(path) if path and path.is_file() else ""
    return ""


def json_lines(path: Path) -> Iterator[dict[str, Any]]:
    """The records in a file of JSON lines, without the half line that a killed process may leave."""
    with path.open(encoding="utf-8", errors="replace") as lines:
        for line in lines:
            with suppress(ValueError):
                yield json.loads(line)


def write_atomic(path: Path, content: str | bytes, *, mode: int = 0o666, sync: bool = False) -> None:
    """Write a file so that readers see the old one or the new. With `sync` it also survives a power cut."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            if sync:
                file.flush()
                os.fsync(file.fileno())
        replace_file(draft, path)
    except OSError as error:
        error.filename, error.filename2 = str(path), None
        raise
    finally:
        if draft.exists():
            draft.unlink()
    if sync:
        sync_folder(path.parent)


def replace_file(draft: Path, path: Path) -> None:
    """`os.replace`. Windows refuses that while anyone has either file open, so there it is tried again."""
    deadline = time.monotonic() + RETRY_SECONDS
    while True:
        try:
            return os.replace(draft, path)
        except PermissionError:
            if os.name != "nt" or time.monotonic() >= deadline:
                raise
        time.sleep(0.01)


def sync_folder(folder: Path) -> None:
    """Make a new name in the folder durable. Windows has no such call, and needs none."""
    if os.name != "nt":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
