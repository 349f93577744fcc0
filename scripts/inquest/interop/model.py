"""What another tool's file holds, in Inquest's terms, and the limits on reading one."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass
from datetime import datetime, timezone

from inquest.case.events import Event, Started
from inquest.lessons.lesson import Lesson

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
