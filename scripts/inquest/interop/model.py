"""What another tool's file holds, in Inquest's terms, and the limits on reading one."""

from __future__ import annotations

import hashlib
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from inquest.case.events import Event, Started
from inquest.lessons.lesson import Lesson
from inquest.system.files import encoding_of, read_bytes

SIZE_LIMIT = 2 * 2**20
DEPTH_LIMIT = 50


@dataclass(frozen=True)
class ForeignCase:
    """A case read from another tool's file. Each event has its own time where the file gives one."""

    format: str
    original: str
    started: Started
    events: tuple[tuple[Event, datetime | None], ...]
    unplaced: str = ""
    created: datetime | None = None
    updated: datetime | None = None
    exported_from: str = ""


@dataclass(frozen=True)
class FileContents:
    """The cases, and the lessons with their ids, that one file holds."""

    cases: tuple[ForeignCase, ...] = ()
    lessons: tuple[tuple[str, Lesson], ...] = ()


@dataclass(frozen=True)
class Bug:
    """One reported bug. `key` is unique within its file, and the same each time the file is read."""

    key: str
    title: str
    symptom: str
    expected: str = ""
    errors: str = ""


@dataclass(frozen=True)
class BugList:
    """A file's bugs, and a sentence for each part of it that was left out."""

    bugs: tuple[Bug, ...]
    warnings: tuple[str, ...] = ()


def read_document(path: Path) -> str:
    """A file's text with `\\n` line ends. Raises ValueError for an encoding that would be misread."""
    data = read_bytes(path, SIZE_LIMIT)
    mark, encoding = document_encoding(data)
    return data[len(mark) :].decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")


def document_encoding(data: bytes) -> tuple[bytes, str]:
    """Like `encoding_of`, but it knows Japanese encodings by their kana, and refuses to guess at others."""
    mark, encoding = encoding_of(data)
    as_utf8 = data.decode("utf-8", "replace")
    invalid, foreign = as_utf8.count("\ufffd"), len(re.findall(r"[^\0-\x7f]", as_utf8))
    if mark or "-le" in encoding or "-be" in encoding or b"\0" in data or invalid * 4 <= foreign:
        return mark, encoding
    for japanese in ("cp932", "euc_jp"):
        with suppress(UnicodeError):
            text = data.decode(japanese)
            kana = len(re.findall("[ぁ-ヿ]", text))
            if kana * 5 > len(re.findall(r"[^\0-\x7f]", text)) and text.encode(japanese) == data:
                return b"", japanese
    # Western text has an accented letter here and there. Other scripts come as runs of such bytes.
    if encoding == "cp1252" and not re.search(rb"[\x80-\x9f\xa1-\xff]{4}|(?:[\x81-\x9f][@-\xfc]){3}", data):
        return mark, encoding
    if invalid <= 2 < foreign:  # UTF-8 with a stray byte.
        return mark, encoding
    raise ValueError("it is in an encoding that can't be told from its bytes, so save it as UTF-8")


def digest(text: str) -> str:
    """A short hash of the text that ignores spacing and case."""
    return hashlib.sha256(" ".join(text.casefold().split()).encode(errors="replace")).hexdigest()[:16]


def parse_time(text: object) -> datetime | None:
    """The ISO date or time that the text starts with, in UTC, or None."""
    found = re.match(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?", str(text).upper())
    zone = re.search(r":\d\d(?:\.\d+)?([+-]\d\d:\d\d)", str(text))
    try:
        moment = datetime.fromisoformat(found.group() if found else "")
        return datetime.fromisoformat(moment.isoformat() + (zone[1] if zone else "+00:00")).astimezone(
            timezone.utc
        )
    except (ValueError, OverflowError):
        return None


def check_depth(text: str) -> None:
    """Raise ValueError where brackets nest past the limit, before any parser recurses into them."""
    depth = 0
    for token in re.findall(r'"(?:[^"\\\n]|\\.)*"?|[][{}]', text):
        depth = max(depth + (token in "[{") - (token in "]}"), 0)
        if depth > DEPTH_LIMIT:
            raise ValueError(f"it is nested deeper than the limit of {DEPTH_LIMIT} levels")
