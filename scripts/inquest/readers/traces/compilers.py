"""One-line diagnostics of compilers, type checkers, bundlers and linkers."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from inquest.readers.traces import native
from inquest.readers.traces.model import Frame, Raised, Trace, Weight, language_of, path_of

_FILE = r"(?P<file>(?:file://)?/?(?:[A-Za-z]:)?[^:\s][^:]{0,300}?)"
_LINE = r"(?P<line>\d{1,9})"
_LEVEL = r"(?:fatal )?(?P<level>error|warning|ERROR)"
_CODE = r"(?:[ \[](?P<code>[A-Z]{1,4}\d+)\]?)?"
_FORMATS = tuple(
    re.compile(pattern)
    for pattern in (
        # gcc, clang, javac, mypy, esbuild; with a dash, `tsc --pretty` and pyright
        rf"(?:Error: |ERROR in )?{_FILE}:{_LINE}(?::\d+)?(?::| -) {_LEVEL}{_CODE}: (?P<message>.*)",
        # tsc, MSVC, csc
        rf"(?:\d+>)?{_FILE}\({_LINE}(?:,\d+){{0,3}}\) ?: {_LEVEL}{_CODE} ?: (?P<message>.*)",
        rf"{_FILE}:\[{_LINE},\d+\] (?P<message>.*)",  # Maven
        rf"e: {_FILE}:(?: \()?{_LINE}(?::\d+|, \d+\):) (?P<message>.*)",  # kotlinc
        rf"(?:vet: )?(?P<file>\S+\.go):{_LINE}:\d+: (?P<message>.*)",
        rf"(?:\S+ld: )?{_FILE}:(?:{_LINE}:?)?(?:\(\S+\):)? (?P<message>(?:undefined reference"
        rf"|multiple definition).*)",
    )
)
# The place on one line and the error on the next: Next.js, webpack's ts-loader, GoogleTest.
_PLACE_ALONE = re.compile(
    rf"(?:ERROR in )?(?P<file>\S+)[:(]{_LINE}(?:[:,][\d-]+[:)]?|: (?P<failure>Failure))$"
)
_SAID_ABOVE = re.compile(r"[✘X] \[ERROR\] (?P<message>.*)")  # esbuild
_SAID_BELOW = re.compile(r"(?:Type error|Module not found|(?P<code>TS\d+)): (?P<message>.*)")
_INSTANTIATED = re.compile(rf"{_FILE}:{_LINE}:\d+: +(?:required from|note: in instantiation of)")


def read(lines: Sequence[str]) -> Iterator[Trace]:
    texts = [line.strip() for line in lines]
    for index, text in enumerate(texts):
        if not re.search(r"[:(\[]\d|undefined reference", text):
            continue
        fields = _fields(text, texts[max(index - 2, 0)], "".join(texts[index + 1 : index + 2]))
        if not fields:
            continue
        frames = [_frame(fields["file"], fields.get("line"))]
        if frames[0].library:  # An error inside a template: the user's line is the one that asked for it.
            near = filter(None, map(_INSTANTIATED.match, texts[max(index - 12, 0) : index + 30]))
            frames += [_frame(found["file"], found["line"]) for found in near]
        if language := next(filter(None, (language_of(frame.file) for frame in reversed(frames))), None):
            minor = fields.get("level") == "warning"
            kind = fields.get("code") or ("warning" if minor else "error")
            error = Raised(kind, fields["message"], tuple(frames))
            yield Trace(language, error, weight=Weight.WARNING if minor else Weight.FATAL, at=index)


def _fields(text: str, above: str, below: str) -> dict[str, str]:
    if found := next(filter(None, (pattern.match(text) for pattern in _FORMATS)), None):
        return found.groupdict("")
    if place := _PLACE_ALONE.match(text):
        if place["failure"]:
            return {**place.groupdict(""), "code": "AssertionError", "message": below}
        if said := _SAID_BELOW.match(below) or _SAID_ABOVE.match(above):
            return {**place.groupdict(""), **said.groupdict("")}
    return {}


def _frame(file: str, line: str | None) -> Frame:
    file = path_of(file)
    library = "node_modules" in file or native.frame(file, 0).library
    return Frame(file, int(line) if line else None, library=library)
