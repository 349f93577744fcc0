"""A diagnosis: an error, placed in the project."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum


class Category(Enum):
    TYPE = "type"
    LOGIC = "logic"
    ENVIRONMENT = "environment"
    CONCURRENCY = "concurrency"


@dataclass(frozen=True)
class Error:
    type: str
    message: str

    def __str__(self) -> str:
        return f"{self.type}: {self.message}" if self.message else self.type


@dataclass(frozen=True)
class Place:
    """A frame's place. `file` is the project's own path if `found`, else as the text spells it."""

    file: str
    line: int | None
    function: str
    in_project: bool
    found: bool = False

    def __str__(self) -> str:
        where = f"{self.file}:{self.line}" if self.line else self.file
        return " in ".join(filter(None, (where, self.function)))


@dataclass(frozen=True)
class Cause(Error):
    frames: tuple[Place, ...]
    origin: Place | None


@dataclass(frozen=True)
class NumberedLine:
    line: int
    text: str


@dataclass(frozen=True)
class LastChange:
    """The commit that last changed a line. `commit` is empty for an edit that is not committed yet."""

    commit: str
    author: str
    date: str
    subject: str

    def __str__(self) -> str:
        return f"{self.commit[:8]} {self.date} {self.author}: {self.subject}" if self.commit else self.subject


@dataclass(frozen=True)
class Diagnosis:
    """What an error's text says, masked. Frames are innermost first, and causes nearest first."""

    language: str
    error: Error
    frames: tuple[Place, ...]
    origin: Place | None
    causes: tuple[Cause, ...]
    category: Category
    category_reason: str
    specialist_hint: str
    source: tuple[NumberedLine, ...] = ()
    last_change: LastChange | None = None
    other_errors: tuple[str, ...] = ()
    origin_is_mention: bool = False  # No stack led to the origin: the text only names it.
