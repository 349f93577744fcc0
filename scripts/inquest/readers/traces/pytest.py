"""pytest's failure reports, in each `--tb` style but `native`, which is Python's own."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from inquest.readers.traces.model import Frame, Raised, Trace, Weight
from inquest.readers.traces.python import CHAINED, ERROR, ERROR_NAME, frame

_SECTION = re.compile(r"_+ \S.* _+$|={3,} .* =+$|-{3,} Captured .* -+$")
_PLACE = re.compile(
    r"(?P<file><[^>]+>|(?:[A-Za-z]:)?[^:>#=]+\.(?:py|pyx|pxi)):(?P<line>\d{1,9})"
    r"(?::(?: in (?P<function>\S+)| (?P<rest>.+))?)?$"
)
_SYNTAX = re.compile(r'File "([^"]+)", line (\d{1,9})$')
_DEFINITION = re.compile(r"(?:async )?def (\w+)\(")
_SUMMARY = re.compile(r"(?:FAILED|ERROR) (?P<file>\S+\.py)(?:::(?P<test>\S+))?(?: - (?P<said>.*))?")


def read(lines: Sequence[str]) -> Iterator[Trace]:
    texts = [line.strip() for line in lines]
    starts = [0, *(at for at, text in enumerate(texts) if _SECTION.match(text) and text.strip("_ "))]
    for start, end in zip(starts, [*starts[1:], len(texts)]):
        section = texts[start:end]
        if chain := [raised for part in _chain(section) if (raised := _raised(part))]:
            yield Trace("python", chain[-1], tuple(reversed(chain[:-1])), Weight.FATAL, start)
        elif section and " FAILURES " in section[0]:
            yield from _one_liners(section, start)
    for index, text in enumerate(texts):
        if found := _SUMMARY.match(text):
            place = frame(found["file"], None, (found["test"] or "").rpartition("::")[2])
            error = Raised(*_error([found["said"] or ""], ""), (place,))
            yield Trace("python", error, weight=Weight.MENTION, at=-len(texts) + index)


def _chain(section: Sequence[str]) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for text in section:
        if text.startswith(CHAINED):
            parts.append([])
        parts[-1].append(text)
    return parts


def _raised(texts: Sequence[str]) -> Raised | None:
    frames: list[Frame] = []
    said: list[str] = []
    function = named = ""
    for text in texts:
        if text.startswith(("E ", "E\t")):
            said.append(text[1:].strip())
            if found := _SYNTAX.match(said[-1]):
                frames.append(frame(found[1], int(found[2])))
        elif found := _PLACE.match(text):
            if found["rest"] and not re.fullmatch(r"[\w.]+", found["rest"]):
                continue
            frames.append(frame(found["file"], int(found["line"]), found["function"] or function))
            function, named = "", found["rest"] or ""
        elif not function and (found := _DEFINITION.match(text)):
            function = found[1]
    if not (said and frames):
        return None
    return Raised(*_error(said, named), tuple(reversed(frames)))


def _error(said: Sequence[str], named: str) -> tuple[str, str]:
    """The type and message in the `E` lines. A bare `assert` is printed with no type."""
    for text in said:
        if text.startswith("assert "):
            break
        found = ERROR.match(text)
        if found and (text is said[0] or ERROR_NAME.search(found["type"])):
            return found["type"], found["message"] or ""
    fallback = "FixtureLookupError" if said[0].startswith("fixture '") else "AssertionError"
    return named or fallback, said[0]


def _one_liners(section: Sequence[str], start: int) -> Iterator[Trace]:
    for offset, text in enumerate(section):
        if (found := _PLACE.match(text)) and found["rest"]:
            error = Raised(*_error([found["rest"]], ""), (frame(found["file"], int(found["line"])),))
            yield Trace("python", error, weight=Weight.FATAL, at=start + offset)
