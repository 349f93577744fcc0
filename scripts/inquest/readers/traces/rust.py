"""Rust's panics, with or without a backtrace, errors returned from `main`, and rustc's diagnostics."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from inquest.readers.traces.model import Frame, Raised, Trace, Weight, slashed

_LIBRARY = re.compile(
    r"^/?rustc/|/\.?cargo/(?:registry|git)/|/rustlib/|^/rust/deps/|(?:^|/)library/(?:std|core|alloc)/"
)
_PLACE = r"(?P<file>(?:[A-Za-z]:)?[^:']+\.rs):(?P<line>\d{1,9})(?::\d+)?"
_PANIC = re.compile(rf"panicked at (?:'(?P<message>.*)', )?(?:{_PLACE}:?(?: (?P<rest>.*))?$|'(?P<opened>.*))")
_CLOSED = re.compile(rf"', {_PLACE}$")
_AT = re.compile(rf"at {_PLACE}$")
_SYMBOL = re.compile(r"\d+: +(?:0x[0-9a-f]+ - )?(?P<function>.+?)(?:::h[0-9a-f]{16})?$")
_DIAGNOSTIC = re.compile(r"(?P<level>error|warning)(?:\[(?P<code>\w+)\])?: (?P<message>.*)")
_ARROW = re.compile(rf"(?:-->|:::) {_PLACE}$")


def read(lines: Sequence[str]) -> Iterator[Trace]:
    texts = [line.strip() for line in lines]
    starts = [at for at, text in enumerate(texts) if "panicked at" in text or text.startswith("Error: ")]
    for start, end in zip(starts, [*starts[1:], len(texts)]):
        if trace := _panic(texts[start:end], start) or _returned(texts[start:end], start):
            yield trace
    for index, text in enumerate(texts):
        if "has overflowed its stack" in text:
            yield Trace("rust", Raised("stack overflow", text), weight=Weight.FATAL, at=index)
        elif text.startswith("Location:") and (
            place := re.search(_PLACE, " ".join(texts[index : index + 2])[9:].strip())
        ):
            yield _located(place, texts[max(index - 8, 0) : index], index)
        elif found := _DIAGNOSTIC.match(text):
            yield from _diagnostic(found, texts[index + 1 : index + 40], index)


def _frame(found: re.Match[str], function: str = "") -> Frame:
    return Frame(found["file"], int(found["line"]), function, bool(_LIBRARY.search(slashed(found["file"]))))


def _panic(texts: Sequence[str], start: int) -> Trace | None:
    found = _PANIC.search(texts[0])
    if not found:
        return None
    place = found if found["file"] else next(filter(None, map(_CLOSED.search, texts[:20])), None)
    message = found["message"] or found["rest"] or found["opened"] or "".join(texts[1:2])
    sides = [text for text in texts[1:4] if text.startswith(("left:", "right:"))]
    frames = _backtrace(texts)
    if place and not any(_same(frame, _frame(place)) for frame in frames):
        frames.insert(0, _frame(place))
    error = Raised("panic", " ".join([message, *sides]), tuple(frames))
    return Trace("rust", error, weight=Weight.FATAL, at=start)


def _same(frame: Frame, place: Frame) -> bool:
    return frame.line == place.line and slashed(frame.file).endswith(slashed(place.file).rpartition("/")[2])


def _backtrace(texts: Sequence[str]) -> list[Frame]:
    frames, function = [], ""
    for text in texts:
        if found := _AT.match(text):
            frames.append(_frame(found, function))
        elif found := _SYMBOL.match(text):
            function = found["function"]
    return frames


def _returned(texts: Sequence[str], start: int) -> Trace | None:
    """What `anyhow` prints when `main` returns an error."""
    frames = _backtrace(texts)
    if not frames:
        return None
    listed = texts[texts.index("Caused by:") + 1 :] if "Caused by:" in texts else []
    listed = listed[: listed.index("")] if "" in listed else listed
    causes = tuple(Raised("Error", re.sub(r"^\d+: ", "", text)) for text in listed[:20])
    return Trace("rust", Raised("Error", texts[0].removeprefix("Error: "), tuple(frames)), causes, at=start)


def _located(place: re.Match[str], above: Sequence[str], index: int) -> Trace:
    """What `eyre` prints, for a panic or for an error."""
    kind = "panic" if any("panicked" in text for text in above) else "Error"
    said = (found[1] for text in above if (found := re.match(r"(?:Message|Error|0): +(.*)", text)))
    return Trace("rust", Raised(kind, next(said, ""), (_frame(place),)), at=index)


def _diagnostic(found: re.Match[str], below: Sequence[str], index: int) -> Iterator[Trace]:
    end = next((at for at, text in enumerate(below) if _DIAGNOSTIC.match(text)), len(below))
    if frames := tuple(_frame(place) for text in below[:end] if (place := _ARROW.match(text))):
        weight = Weight.FATAL if found["level"] == "error" else Weight.WARNING
        error = Raised(found["code"] or found["level"], found["message"], frames)
        yield Trace("rust", error, weight=weight, at=index)
