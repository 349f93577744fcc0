"""Python's tracebacks: chains, groups, syntax errors, faulthandler, IPython and Rich."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from inquest.readers.traces.model import Frame, Raised, Trace, Weight, number, slashed

CHAINED = ("During handling of the above exception", "The above exception was the direct cause")
ERROR = re.compile(r"(?P<type>[A-Za-z_][\w.]*(?:<locals>[\w.]+)?)(?::\s*(?P<message>.*))?$")
ERROR_NAME = re.compile(
    r"(?:Error|Exception|Warning|Exit|Interrupt|Group|Iteration|Timeout|Exist|Found|Denied|Failed|Failure)$"
)

_LIBRARY = re.compile(
    r"(?:site|dist)-packages/|(?:^|/)lib(?:64)?/(?:python|pypy)[\d.]*t?/|/(?:Python|python)[\w.-]*/[Ll]ib/"
    r"|(?i:conda\w*|miniforge\w*|envs/[^/]+)/[Ll]ib/|^<(?!ipython-input|stdin|python-input)|^/var/runtime/"
    r"|\.p[xy][xi]$|\.(?:egg|zip)/|/\.?(?:venv|tox|local|virtualenvs)/(?:[^/]+/)?(?:bin|Scripts)/|^/usr/bin/"
    r"|/bin/[^./]+$|\.exe/|/pydev/|/debugpy/"
)
_FRAMES = tuple(
    re.compile(pattern)
    for pattern in (
        r'File "(?P<file>[^"]+)", line (?P<line>\d{1,9})(?:,? in (?P<function>\S+))?',
        r"(?P<file>Cell In ?\[\d*\]), line (?P<line>\d{1,9})(?:, in (?P<function>[^\s(]+))?",
        r"File (?P<file>[^\"]+?):(?P<line>\d{1,9})(?:, in (?P<function>[^\s(]+).*)?$",
        r"(?P<file>\S+\.py):(?P<line>\d{1,9}) in (?P<function>\S+)",
        # Older IPython gives the line only in the listing below.
        r"(?P<file><ipython-input-[\w-]+>|\S+\.py|Input In \[\d+\]),? in (?P<function><[^>]+>|[\w.]+)"
        r"(?P<line>)"
        r"(?:\(|$)",
    )
)
_ARROW = re.compile(r"-*> ?(\d{1,9})(?: |$)")
_HEADER = re.compile(r"Traceback \((?:most recent call|innermost) last\)")
_MEMBER = re.compile(r"[-+]+ (?:\d+|\.\.\.) -+$")
_TEST = re.compile(r"(?:FAIL|ERROR): \w+ \(|_{3,} .* _{3,}$")


def frame(file: str, line: int | None, function: str = "") -> Frame:
    return Frame(file, line, function, bool(_LIBRARY.search(slashed(file))))


def read(lines: Sequence[str]) -> Iterator[Trace]:
    yield from _fatal_errors(lines)
    traces: list[Trace] = []
    for start, end, raised, link in _tracebacks(lines):
        if traces and link == "member":
            traces[-1] = replace(traces[-1], causes=(*traces[-1].causes, raised))
        elif traces and not link and start - traces[-1].at < 4 and not _HEADER.search(lines[start]):
            continue  # Frames that the last error's message quotes.
        elif traces and link == "chained":
            traces[-1] = traces[-1].wrapped_in(raised)
        else:
            weight = _weight(lines[max(start - 4, 0) : start + 1])
            traces.append(Trace("python", raised, weight=weight, at=end))
    yield from traces


def _weight(before: Sequence[str]) -> Weight:
    if any("Exception ignored" in line or "--- Logging error" in line for line in before[-2:]):
        return Weight.WARNING
    return Weight.FATAL if any(_TEST.match(line.strip()) for line in before) else Weight.RAISED


def _tracebacks(lines: Sequence[str]) -> Iterator[tuple[int, int, Raised, str]]:
    """Each traceback's first and last line, and its link to the one before: member, chained or none."""
    frames: list[Frame] = []
    start, end, link, margin, awaited = -1, -1, "", 0, False
    for index, line in enumerate(lines):
        text = line.lstrip(" \t|│>").rstrip(" │")
        indent = len(line) - len(line.lstrip(" \t|│"))
        if _MEMBER.match(text):
            link, awaited = "member", True
        elif text.startswith(CHAINED):
            link = "member" if line.lstrip().startswith("|") and indent > 4 else "chained"
        elif _HEADER.search(text):
            frames, start, awaited = [], index, False
        elif found := _frame_in(text):
            start, margin = start if frames or start > end else index, indent
            frames.append(found)
        elif frames and frames[-1].line is None and (arrow := _ARROW.match(text)):
            frames[-1] = replace(frames[-1], line=int(arrow[1]))
        elif (frames or awaited) and (error := _error_in(text, outdented=indent < margin)):
            yield start, index, Raised(*error, tuple(reversed(frames))), link
            frames, end, link, awaited = [], index, "", False
    if frames and _HEADER.search(lines[start]):  # Cut short, or headed by its error as in AWS Lambda.
        above = _error_in(lines[start - 1].strip(), outdented=False) if start else None
        yield start, len(lines), Raised(*above or ("Exception", ""), tuple(reversed(frames))), link


def _frame_in(text: str) -> Frame | None:
    found = next(filter(None, (pattern.match(text) for pattern in _FRAMES)), None)
    return frame(found["file"], number(found["line"]), found["function"] or "") if found else None


def _error_in(text: str, outdented: bool) -> tuple[str, str] | None:
    """The error on this line, if any.

    Source can look like one (`x: int = 1`), so its name or place must fit.
    """
    found = ERROR.match(text)
    if not found:
        return None
    name = found["type"]
    classlike = name.rpartition(".")[2][:1].isupper() and not name.isupper()
    if ERROR_NAME.search(name) or (outdented and (classlike or ("." in name and found["message"]))):
        return name.removeprefix("__main__."), found["message"] or ""
    return None


def _fatal_errors(lines: Sequence[str]) -> Iterator[Trace]:
    """The traces that faulthandler printed. It lists every thread, innermost frame first."""
    for index, line in enumerate(lines):
        if found := re.search(
            r"(Fatal Python error|Windows fatal exception): (.*)|^(Timeout) (\(\d.*)", line
        ):
            rest = [line.strip() for line in lines[index + 1 : index + 400]]
            start = next((at for at, text in enumerate(rest) if text.startswith("Current thread")), 0)
            frames: list[Frame] = []
            for text in rest[start:]:
                if held := _frame_in(text):
                    frames.append(held)
                elif frames:
                    break
            error = Raised(found[1] or found[3], found[2] or found[4] or "", tuple(frames))
            yield Trace("python", error, weight=Weight.FATAL, at=index)
            return
