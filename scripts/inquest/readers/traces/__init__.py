"""Errors and stack traces, as people paste them."""

from __future__ import annotations

import importlib
import posixpath
from collections.abc import Iterator
from dataclasses import replace

from inquest.readers.traces.cleaning import clean
from inquest.readers.traces.excerpts import excerpt_of
from inquest.readers.traces.model import Frame, Raised, Trace, Weight

__all__ = ["Frame", "Raised", "Trace", "Weight", "read_places", "read_trace", "read_traces"]

# Languages that share a runtime's format are told apart by the user's own files.
_DIALECTS = {
    "javascript": dict.fromkeys((".ts", ".tsx", ".mts", ".cts"), "typescript"),
    "java": {".kt": "kotlin", ".kts": "kotlin", ".scala": "scala", ".groovy": "groovy", ".clj": "clojure"},
    "c": {**dict.fromkeys((".cpp", ".cc", ".cxx", ".hpp", ".hh", ".C", ".cu"), "cpp"), ".rs": "rust"},
}

# Each reader's module, with its markers. A text that holds none of them has nothing for that reader.
READERS = {
    "pytest": (".py:", "\nE  ", "FAILED "),
    "python": ("Traceback", "File ", "Cell In", "Fatal Python"),
    "trackers": ('File "',),
    "javascript": ("at ", "--trace-uncaught", "❯ ", ".js", ".ts", ".mjs", ".cjs", ".vue", "@http"),
    "jvm": (".java:", ".kt:", ".kts:", ".scala:", ".groovy:", ".clj:", "Unknown Source", "Native Method"),
    "go": (".go:", "panic: ", "fatal error: "),
    "rust": (".rs:", "panicked at", "overflowed its"),
    "native": ("Sanitizer", "runtime error: ", "#0 ", "frame #", " at 0x", "SIG", "Assertion", "terminat"),
    "csharp": (".cs:", ".fs:", ".vb:", ".cshtml:", ".razor:", "System.", "Unhandled exception"),
    "ruby": (".rb:", ".erb:", ":in "),
    "php": (".php", ".phtml"),
    "compilers": ("error", "ERROR", "e: ", "warning", "undefined reference", ".go:", ".java:[", "Failure"),
    "mentions": ("Error", "Exception", "ERROR", "fault", "Warning", "error"),
}


def read_trace(text: str) -> Trace | None:
    """The error that the text is most likely about."""
    return next(iter(read_traces(text)), None)


def read_traces(text: str) -> list[Trace]:
    """Every error in the text, the likeliest first."""
    found = _read(clean(excerpt_of(text)))
    return [_in_dialect(trace) for trace in sorted(found, key=_rank, reverse=True)]


def read_places(text: str) -> list[Trace]:
    """Each file and line that the text names in any format, in the text's order but with warnings last."""
    from inquest.readers.traces import places

    return sorted(places.read(clean(excerpt_of(text))), key=lambda trace: trace.weight is Weight.WARNING)


def _rank(trace: Trace) -> tuple[bool, bool, bool, int, int]:
    frames = trace.all_frames
    own = any(not frame.library and frame.line for frame in frames)
    order = trace.at if trace.weight is Weight.RAISED else -trace.at
    serious = trace.weight >= Weight.RAISED
    return serious and bool(frames), trace.weight is not Weight.WARNING, own, trace.weight, order


def _in_dialect(trace: Trace) -> Trace:
    dialects = _DIALECTS.get(trace.language, {})
    own = [frame for frame in trace.all_frames if not frame.library]
    # A header belongs to C and C++ alike.
    suffixes = (suffix for frame in own if (suffix := posixpath.splitext(frame.file)[1]) != ".h")
    return replace(trace, language=dialects.get(next(suffixes, ""), trace.language))


def _read(lines: list[str]) -> Iterator[Trace]:
    """What each reader finds. Only those whose markers are in the text are imported, which saves time."""
    text = "\n".join(["", *lines])
    for name, markers in READERS.items():
        if any(marker in text for marker in markers):
            yield from importlib.import_module(f"inquest.readers.traces.{name}").read(lines)
