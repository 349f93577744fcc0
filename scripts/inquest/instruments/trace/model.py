"""What is asked of a trace, and what it saw."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from inquest.system.processes import Outcome

HIT_LIMIT = 1000


class HitKind(Enum):
    LINE = "line"
    CALL = "call"
    CRASH = "crash"


@dataclass(frozen=True)
class Point:
    """A line to probe. `name` is its FILE:LINE from the project's root."""

    path: Path
    line: int
    name: str


@dataclass(frozen=True)
class TraceRequest:
    root: Path
    points: tuple[Point, ...] = ()
    watches: tuple[str, ...] = ()
    when: str = ""
    calls: bool = False
    limit: int = HIT_LIMIT


@dataclass(frozen=True)
class Hit:
    """The values at one place, on its `number`th hit. A call's result is the value `return` or `raise`."""

    file: str
    line: int
    function: str
    values: dict[str, str]
    kind: HitKind
    number: int = 1
    process: int = 0
    thread: str = ""
    error: str = ""


@dataclass(frozen=True)
class HitCount:
    """How often a place was hit. With `stopped`, the probe was taken off, so there may have been more."""

    file: str
    line: int
    kind: HitKind
    hits: int
    stopped: bool


@dataclass(frozen=True)
class NoHits:
    """Why there is nothing to show, and what to try."""

    code: str
    message: str
    next: str


@dataclass(frozen=True)
class Recording:
    """What a trace saw: the `hits` asked for and, in any case, a crash's frames, innermost first."""

    hits: tuple[Hit, ...]
    crash: tuple[Hit, ...]
    counts: tuple[HitCount, ...]
    outcome: Outcome
    warnings: tuple[str, ...] = ()
    no_hits: NoHits | None = None
