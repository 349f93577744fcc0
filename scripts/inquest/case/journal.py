"""The journal: one JSON line an event, appended and synced. Everything else is made from it."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from inquest.case.events import KINDS, Event, Unknown
from inquest.system.errors import BadInput
from inquest.system.records import from_json, to_json, with_masked_prose
from inquest.system.text import encodable

FORMAT_VERSION = 1


@dataclass(frozen=True)
class JournalEntry:
    """An event, its time, and the conversation that wrote it ("" outside Claude Code)."""

    event: Event
    at: datetime
    session: str = ""


@dataclass(frozen=True)
class JournalContents:
    """A journal as it was read.

    `damaged` has the numbers of unreadable lines, `torn` says that the last line was cut off, and `size` is
    the offset at which the next line goes.
    """

    entries: tuple[JournalEntry, ...]
    damaged: tuple[int, ...] = ()
    torn: bool = False
    size: int = 0


def now() -> datetime:
    return datetime.now(timezone.utc)


def stamp(at: datetime) -> str:
    return at.isoformat(timespec="seconds").replace("+00:00", "Z")


def read(path: Path) -> JournalContents:
    data = path.read_bytes()
    entries, damaged = [], []
    *lines, last = data.split(b"\n")
    for number, line in enumerate(lines, 1):
        if entry := _parse(line, path):
            entries.append(entry)
        elif line.strip():
            damaged.append(number)
    if entry := _parse(last, path):  # Whole but for its line end, which an editor may have dropped.
        return JournalContents((*entries, entry), tuple(damaged), size=len(data))
    return JournalContents(
        tuple(entries), tuple(damaged), torn=bool(last.strip()), size=len(data) - len(last)
    )


def first(path: Path) -> JournalEntry | None:
    with path.open("rb") as file:
        return _parse(file.readline(), path)


def append(path: Path, size: int, entries: Sequence[JournalEntry]) -> tuple[JournalEntry, ...]:
    """Write at `size`, over any torn line, and return the entries as stored. The caller holds the lock."""
    lines = [_serialise(entry) for entry in entries]
    with path.open("a+b", buffering=0) as file:
        file.truncate(size)
        file.seek(max(size - 1, 0))
        pending = (b"" if file.read(1) in (b"", b"\n") else b"\n") + b"".join(lines)
        try:
            while pending:
                pending = pending[file.write(pending) :]
            os.fsync(file.fileno())
        except OSError as error:
            file.truncate(size)  # The command will say that it failed, so none of it may stay.
            error.filename = str(path)
            raise
    return tuple(filter(None, (_parse(line, path) for line in lines)))


def _serialise(entry: JournalEntry) -> bytes:
    line = {
        "format_version": FORMAT_VERSION,
        "at": entry.at.isoformat(),
        "session": entry.session,
        "kind": type(entry.event).__name__,
        "data": to_json(with_masked_prose(entry.event)),
    }
    return encodable(json.dumps(line, ensure_ascii=False)).encode() + b"\n"


def _parse(line: bytes, path: Path) -> JournalEntry | None:
    try:
        record = json.loads(line)
        if record["format_version"] > FORMAT_VERSION:
            raise too_new(path, record["format_version"])
        event = from_json(KINDS[record["kind"]], record["data"]) if record["kind"] in KINDS else Unknown()
        at = datetime.fromisoformat(record["at"].replace("Z", "+00:00")).astimezone(timezone.utc)
        return JournalEntry(event, at, str(record.get("session", "")))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError):
        return None


def too_new(path: Path, version: object) -> BadInput:
    message = f"{path} has format {version}, from a newer Inquest; this one reads format {FORMAT_VERSION}."
    return BadInput("newer_format", message, "Update the plugin. Nothing was written.")
