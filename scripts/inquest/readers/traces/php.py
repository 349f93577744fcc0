"""PHP's errors: uncaught exceptions and their chains, warnings, Xdebug, Laravel and PHPUnit."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from inquest.readers.traces.model import Frame, Raised, Trace, Weight, slashed

_LIBRARY = re.compile(r"(?:^|/)vendor/|^phar://|^/usr/share/php/|/wp-(?:includes|admin)/|/var/cache/")
# Only a path that starts at a root may hold spaces.
_FILE = r"(?P<file>(?:(?:[A-Za-z]:|phar:|(?=/))(?:(?! in | at )[^:])+?|[^\s:()]+)\.(?:php|phtml|inc))"
_LINE = r"(?P<line>\d{1,9})"
_CLASS = r"(?P<type>[A-Z][\w\\]*)"
_HEADINGS = tuple(
    re.compile(pattern)
    for pattern in (
        rf"(?:Uncaught (?:exception ')?|^Next ){_CLASS}(?::|' with message)? (?P<message>.*)",
        rf"\[object\] \({_CLASS}\(code: \w+\): (?P<message>.*)",
        rf"Uncaught PHP Exception {_CLASS}: (?P<message>.*)",
        r"(?P<type>(?:Fatal|Parse) error|Warning|Notice|Deprecated): +(?P<message>.*)",
        r"^(?P<type>(?:[A-Z][\w\\]*)?(?:Exception|Error))(?:: (?P<message>.*))?$",
        r"^(?P<type>[A-Z]\w*(?:\\\w+)+): (?P<message>.*)",
        r"^(?P<type>)(?P<message>Failed asserting .*)",
    )
)
_THROWN = re.compile(rf"(?:^| )(?:in|at) {_FILE}(?::| on line | line ){_LINE}")
_CALLED = re.compile(rf"#\d+ (?:(?P<file>.+?)\({_LINE}\)|\[internal function\]): (?P<function>[^(]*)")
_LISTED = re.compile(rf"(?:\d+ +|at )?{_FILE}:{_LINE}$")
_XDEBUG = re.compile(rf"(?:PHP +)?(?:[\d.]+ +\d+ +)?\d+\. .* {_FILE}:{_LINE}$")
_MINOR = ("Warning", "Notice", "Deprecated")


def read(lines: Sequence[str]) -> Iterator[Trace]:
    texts = [line.strip() for line in lines]
    headings = [(at, found) for at, text in enumerate(texts) if (found := _heading(text))]
    traces: list[Trace] = []
    for (start, heading), end in zip(headings, [*(at for at, _ in headings[1:]), len(texts)]):
        raised = _raised(heading, texts[start + 1 : min(end, start + 500)])
        above = texts[max(start - 2, 0) : start + 1]
        if not raised.frames:
            continue
        if traces and texts[start].startswith("Next "):
            traces[-1] = traces[-1].wrapped_in(raised)
        elif traces and any(text.startswith(("[previous exception]", "Caused by")) for text in above):
            traces[-1] = traces[-1].caused_by(raised)
        else:
            in_test = any(re.match(r"\d+\) \S+::", text) for text in above)
            weight = Weight.FATAL if in_test else Weight.WARNING if raised.type in _MINOR else Weight.RAISED
            traces.append(Trace("php", raised, weight=weight, at=start))
    yield from traces


def _heading(text: str) -> re.Match[str] | None:
    patterns = _HEADINGS[2:] if "Uncaught PHP" in text else _HEADINGS
    return next(filter(None, (pattern.search(text) for pattern in patterns)), None)


def _frame(found: re.Match[str]) -> Frame:
    file = found["file"].replace("\\\\", "\\")
    return Frame(file, int(found["line"]), library=bool(_LIBRARY.search(slashed(file))))


def _raised(heading: re.Match[str], below: Sequence[str]) -> Raised:
    message = heading["message"] or next(filter(None, below), "")
    # A message may name other places ("called in …"); the last is where it was thrown.
    thrown = [*_THROWN.finditer(message)][-1:]
    if thrown:
        message = message[: thrown[0].start()]
    elif (stack := next((at for at, text in enumerate(below[:20]) if text == "Stack trace:"), 0)) > 0:
        thrown = [*_THROWN.finditer(below[stack - 1])][-1:]
    frames = [_frame(found) for found in thrown]
    outermost_first = []
    for text in below:
        if found := _CALLED.match(text):
            # Each line names a call's place and what it called, which is where the line before it is.
            if frames and not frames[-1].function:
                frames[-1] = replace(frames[-1], function=found["function"])
            frames += [_frame(found)] if found["file"] else []
        elif found := _LISTED.match(text):
            frames.append(_frame(found))
        elif found := _XDEBUG.match(text):
            outermost_first.append(_frame(found))
    frames += reversed([frame for frame in outermost_first if frame.line])
    return Raised(heading["type"].replace("\\\\", "\\") or "AssertionError", message, tuple(frames))
