"""Ruby's backtraces: the interpreter's own, Rails' logs, Rake, RSpec and Minitest."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from inquest.readers.traces.model import Frame, Raised, Trace, Weight, slashed

_LIBRARY = re.compile(
    r"/gems/|/lib/ruby/|/rubygems/|^<internal:|vendor/bundle/|^[\w-]+ \([\d.]+\w*\) |bin/(?:bundle|rspec"
    r"|rake|rails)$"
)
_FRAME = re.compile(
    r"(?:\d+: )?(?P<lead>from |# )?(?P<file>(?:[\w-]+ \([\w.]+\) )?(?:(?:[A-Za-z]:|\.)?/[^:]+|(?:[A-Za-z]:"
    r"|<internal:)?[^:\s]+)):(?P<line>\d{1,9})"
    r"(?::in [`'](?P<function>[^']*)'|(?<=\d)$)(?:: (?P<said>.*))?"
)
_CLASS = r"[A-Z]\w*(?:::[A-Z]\w*)*"
_ENDS_WITH_CLASS = re.compile(rf"(?P<message>.*) \((?P<type>{_CLASS})\)$")
_HEADINGS = (
    re.compile(rf"(?:^|: |\] )(?:Caused by: )?(?P<type>{_CLASS}) \((?P<message>.*?)(?:\):?)?$"),
    re.compile(
        rf"(?:^|: |# )(?P<type>(?=[\w:]*(?:Error|Exception|::)){_CLASS})(?::| -)(?: (?P<message>.*))?$"
    ),
)
_MINITEST = re.compile(r"(?P<function>\S+#\S+) \[(?P<file>.+):(?P<line>\d{1,9})\]:$")
_SYNTAX = re.compile(r"(?:^|: )(?P<file>[^:\s]+\.rb):(?P<line>\d{1,9}): (?P<message>syntax error.*)")
_TEST = re.compile(r"Failure/Error:|(?:\d+\) )?Error:$")


def read(lines: Sequence[str]) -> Iterator[Trace]:
    texts = [line.strip() for line in lines]
    traces: list[Trace] = []
    for start, before, raised, headed in _backtraces(texts):
        caused = not before if headed else any("Caused by" in text for text in before[-6:])
        if traces and caused:
            traces[-1] = traces[-1].caused_by(raised)
        else:
            fatal = headed or any(_TEST.match(text) for text in before)
            traces.append(Trace("ruby", raised, weight=Weight.FATAL if fatal else Weight.RAISED, at=start))
    yield from traces
    for index, text in enumerate(texts):
        if found := _MINITEST.match(text):
            error = Raised("AssertionError", " ".join(texts[index + 1 : index + 3]).strip(), (_frame(found),))
            yield Trace("ruby", error, weight=Weight.FATAL, at=index)
        elif found := _SYNTAX.search(text):
            error = Raised("SyntaxError", found["message"], (_frame(found),))
            yield Trace("ruby", error, weight=Weight.FATAL, at=-1)


def _frame(found: re.Match[str]) -> Frame:
    library = bool(_LIBRARY.search(slashed(found["file"])))
    return Frame(found["file"], int(found["line"]), found.groupdict().get("function") or "", library)


def _frame_line(text: str) -> re.Match[str] | None:
    found = _FRAME.match(text)
    return found if found and (found["function"] or found["file"].endswith((".rb", ".erb"))) else None


def _backtraces(texts: Sequence[str]) -> Iterator[tuple[int, Sequence[str], Raised, bool]]:
    """Each backtrace, the lines before it, and whether its first frame carries the message."""
    index = end = 0
    while index < len(texts):
        first = _frame_line(texts[index])
        if not first or "warning: " in (first["said"] or ""):
            index += 1
            continue
        start, before = index, texts[max(end, index - 40) : index]
        frames, index = _run(texts, index)
        said, headed = _heading(before), bool(first["said"])
        if headed:
            said = _own_heading(first["said"], texts[start + 1 : index])
        elif re.match(r"\d+: from", texts[start]) and (last := _frame_line("".join(texts[index:][:1]))):
            # Ruby 2.5 to 2.7 print the innermost frame last.
            frames = [_frame(last), *reversed(frames)]
            said, headed = _own_heading(last["said"] or "", ()), True
            index += 1
        end = index
        if said[0] != "Error" or any(frame.function for frame in frames):  # Not a mere list of places
            yield start, before, Raised(*said, tuple(frames)), headed


def _run(texts: Sequence[str], start: int) -> tuple[list[Frame], int]:
    """One backtrace's frames.

    A few lines of message or source may stand between the first frame and the `from` lines.
    """
    frames, end = [], start
    for index in range(start, len(texts)):
        found = _frame_line(texts[index])
        if found and index > start and (found["said"] or (index > end and found["lead"] != "from ")):
            break
        if found:
            frames.append(_frame(found))
            end = index + 1
        elif index - end > (12 if len(frames) == 1 else 0):
            break
    return frames, end


def _own_heading(said: str, below: Sequence[str]) -> tuple[str, str]:
    found = next(filter(None, map(_ENDS_WITH_CLASS.match, [said, *below[:12]])), None)
    return (found["type"], found["message"]) if found else ("RuntimeError", said)


def _heading(before: Sequence[str]) -> tuple[str, str]:
    test = max((at for at, text in enumerate(before) if _TEST.match(text)), default=-1)
    said = [text for text in before[test + 1 :] if text]
    for at in reversed(range(len(said))):
        if found := next(filter(None, (pattern.search(said[at]) for pattern in _HEADINGS)), None):
            return found["type"], found["message"] or "".join(said[at + 1 : at + 2]).lstrip("# ")
    return ("AssertionError", " ".join(said[:2])) if test >= 0 else ("Error", "".join(said[-1:]))
