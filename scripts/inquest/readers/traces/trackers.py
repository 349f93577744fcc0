"""An error as Sentry or Rollbar files it in an issue: the message, then `File` lines in any language."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from inquest.readers.traces import python
from inquest.readers.traces.model import Frame, Raised, Trace, Weight, language_of, path_of

_FRAME = re.compile(r'File "(?P<file>[^"]+)", line (?P<line>\d{1,9})(?:, col\w* \d+)?(?:,? in (?P<name>.+))?')
_ERROR = re.compile(r"(?P<type>[A-Za-z_](?:[\w.$\\]|::)*)(?:: (?P<message>.*))?$")
_OMITTED = re.compile(r"\(\d+ additional frame|\.\.\.$|$")
_LIBRARY = re.compile(r"(?:^|/)(?:node_modules|vendor|gems)/|^node:")


def read(lines: Sequence[str]) -> Iterator[Trace]:
    texts = [line.strip() for line in lines]
    if any("Traceback (" in text for text in texts):
        return
    blocks = list(_blocks(texts))
    if not blocks[-1][2]:  # An error below the last frame ends a traceback that lost its heading.
        return
    trace = None
    for index, error, frames in blocks:
        language = next(filter(None, (language_of(frame.file) for frame in frames)), "unknown")
        # Trackers keep each language's own order of frames, and list a cause before the error it caused.
        raised = Raised(*error, tuple(reversed(frames) if language == "python" else frames))
        trace = trace.wrapped_in(raised) if trace else Trace(language, raised, weight=Weight.FATAL, at=index)
    if trace:
        yield trace


def _blocks(texts: Sequence[str]) -> Iterator[tuple[int, tuple[str, str], list[Frame]]]:
    """Each error that stands above frames, with them, and the last error even if it has none."""
    start, error = 0, None
    frames: list[Frame] = []
    for index, text in enumerate(texts):
        if error and (found := _FRAME.match(text)):
            frames.append(_frame(found))
        elif (found := _ERROR.match(text)) and _is_error(
            found, bool(frames and _FRAME.match(texts[index - 1]))
        ):
            if error and frames:
                yield start, error, frames
            start, error, frames = index, (found["type"], found["message"] or ""), []
        elif not frames and not _OMITTED.match(text) and index - start > 3:
            error = None
    yield start, error or ("", ""), frames


def _is_error(found: re.Match[str], is_below_frame: bool) -> bool:
    """A frame's line of source can look like an error, as `total: int = 0` does."""
    name = re.split(r"[.:\\]", found["type"])[-1]
    is_class = bool(found["message"] and re.match(r"[A-Z][a-z]+[A-Z]", name))
    return bool(python.ERROR_NAME.search(name)) or (is_class and not is_below_frame)


def _frame(found: re.Match[str]) -> Frame:
    file = path_of(found["file"])
    library = python.frame(file, None).library or bool(_LIBRARY.search(file))
    return Frame(file, int(found["line"]), found["name"] or "", library)
