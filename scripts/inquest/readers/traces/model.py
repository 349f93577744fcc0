"""What every language's reader returns, and helpers for the paths and numbers in a frame."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass, replace
from enum import IntEnum
from urllib.parse import unquote

_MOST_CAUSES = 50
_LANGUAGES = {
    suffix: language
    for language, suffixes in {
        "c": ".c .h .m",
        "cpp": ".cc .cpp .cxx .hpp .hh .tcc .cu .ipp",
        "typescript": ".ts .tsx .mts .cts .vue",
        "javascript": ".js .jsx .mjs .cjs",
        "java": ".java",
        "kotlin": ".kt .kts",
        "csharp": ".cs .razor .cshtml",
        "go": ".go",
        "rust": ".rs",
        "ruby": ".rb",
        "php": ".php",
        "python": ".py .pyi",
    }.items()
    for suffix in suffixes.split()
}

# Bundlers' schemes, with the namespace and layer that they put before the source's own path.
_BUNDLER = r"^(?:webpack-internal:///|webpack://[^/]*/|rsc://React/\w+/|turbopack:///)+(?:\([\w-]+\)/)?"


class Weight(IntEnum):
    """How surely an error is the one that its log was pasted for."""

    MENTION = 0  # An error's name, with no stack.
    WARNING = 1
    RAISED = 2  # The program may have gone on, so of several the last counts.
    FATAL = 3  # A crash, a failed test or a failed build. Later ones follow from it, so the first counts.


@dataclass(frozen=True)
class Frame:
    """One line of a stack.

    `library` is a guess from the text alone. `package` is the folder that a JVM class's name implies.
    """

    file: str
    line: int | None
    function: str = ""
    library: bool = False
    package: str = ""


@dataclass(frozen=True)
class Raised:
    """One error of a chain. Frames are innermost first."""

    type: str
    message: str
    frames: tuple[Frame, ...] = ()


@dataclass(frozen=True)
class Trace:
    """The error finally raised, and its causes, nearest first. `at` is where it starts among the lines."""

    language: str
    error: Raised
    causes: tuple[Raised, ...] = ()
    weight: Weight = Weight.RAISED
    at: int = 0

    @property
    def all_frames(self) -> tuple[Frame, ...]:
        return tuple(frame for raised in (self.error, *self.causes) for frame in raised.frames)

    def caused_by(self, cause: Raised) -> Trace:
        """The trace with one more cause, behind those that it has."""
        return replace(self, causes=(*self.causes, cause)[:_MOST_CAUSES])

    def wrapped_in(self, error: Raised) -> Trace:
        """The trace of an error that this one caused."""
        return replace(self, error=error, causes=(self.error, *self.causes)[:_MOST_CAUSES])


def path_of(location: str) -> str:
    """The file that a path or URL names. A web address keeps its host, which tells a CDN from the site."""
    if "://" in location or location.startswith("file:"):
        location = unquote(re.split(r"[?#]", location)[0])
        location = re.sub(_BUNDLER, "", location)
        location = re.sub(r"^file:(?://)?(?:/(?=[A-Za-z]:))?", "", location)
    return location.removeprefix("[project]/")


def language_of(file: str) -> str:
    """The language that a file's suffix implies, or "" if it is none that has a reader."""
    return _LANGUAGES.get(posixpath.splitext(file)[1], "")


def slashed(path: str) -> str:
    return path.replace("\\", "/")


def number(digits: str | None) -> int | None:
    return int(digits) if digits else None
