""".NET's stacks, with inner exceptions, async frames, Mono and Unity, and the test runners' reports."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from inquest.readers.traces.model import Frame, Raised, Trace, Weight, number

_LIBRARY = re.compile(
    r"(?:System|Microsoft|Newtonsoft|Npgsql|Xunit|NUnit|Moq|Dapper|AutoMapper|MediatR|Polly|Serilog|Castle"
    r"|Azure"
    r"|Amazon|FluentAssertions|FluentValidation|StackExchange|MongoDB|Grpc|Swashbuckle|Unity\w+|Mono)\."
)
# The words for "at", "in" and "line" follow the machine's language.
_FRAME = re.compile(
    r"(?:at|bei|à|en|em|в|場所|在|위치:) (?P<function>[^\s(]+\.[^\s(]+) ?\((?![^)]*\.\w+:\d)(?:[^)]*\))"
    r"(?:\+\w+\(\))?"
    r"(?: \[0x\w+\])?(?: \S+ (?P<file>.+?):(?:[^\s\d:]+ )?(?P<line>\d{1,9})\.?)?$"
)
_UNITY = re.compile(r"(?P<function>[^\s(]+) ?\([^)]*\) \(at (?P<file>.+):(?P<line>\d{1,9})\)$")
_HEADING = re.compile(
    r"(?<![\w.])(?P<type>(?:\w+\.){0,12}\w*Exception(?:`\d\S*)?)(?: \([^)]{0,40}\))?(?: ?: ?(?P<message>.*)"
    r"|$)"
)
_END_OF_INNER = re.compile(
    r"--- .*(?:inner exception|internen Ausnahme|exception interne|excepción interna|内部)"
)


def read(lines: Sequence[str]) -> Iterator[Trace]:
    before: list[str] = []
    stacks: list[list[Frame]] = [[]]
    for index, line in enumerate([*lines, "."]):
        text = line.strip().removesuffix("<---")
        if found := _FRAME.match(text) or _UNITY.match(text):
            stacks[-1].append(_frame(found))
        elif _END_OF_INNER.match(text):
            stacks.append([])
        elif text and not text.startswith(("--- ", "at ")):
            if any(stacks):
                yield from _trace(before[-40:], stacks, index)
                before, stacks = [], [[]]
            before.append(text)


def _frame(found: re.Match[str]) -> Frame:
    # The compiler turns `async Task Load()` into `<Load>d__3.MoveNext`.
    function = re.sub(r"<(\w+)>d__\d+\.MoveNext$", r"\1", found["function"])
    file = found["file"] or ""
    library = bool(_LIBRARY.match(function)) or not file or file.startswith(("<", "Library/"))
    return Frame(file, number(found["line"]), function, library)


def _trace(before: Sequence[str], stacks: Sequence[list[Frame]], index: int) -> Iterator[Trace]:
    """Headings run from the outer error to the innermost, and the stacks below them the other way."""
    headings: list[tuple[str, str]] = []
    for text in before:
        for position, part in enumerate(text.split("--->")):
            if found := _HEADING.search(part.strip()):
                headings = [*(headings if position else ()), (found["type"], found["message"] or "")]
    in_test = "Error Message:" in before
    if not headings and in_test:
        headings = [("AssertionError", "".join(before[before.index("Error Message:") + 1 :][:1]))]
    if not headings and not any(frame.file for stack in stacks for frame in stack):
        return
    outer_first = [*reversed(stacks), *([] for _ in headings)]
    chain = [Raised(*said, tuple(stack)) for said, stack in zip(headings or [("Exception", "")], outer_first)]
    fatal = in_test or any(text.lower().startswith("unhandled exception") for text in before)
    if not before or "(Inner Exception #" not in before[0]:
        yield Trace("csharp", chain[0], tuple(chain[1:]), Weight.FATAL if fatal else Weight.RAISED, index)
