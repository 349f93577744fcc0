"""Cutting a long log down to the parts that may hold its error, in one pass and bounded memory."""

from __future__ import annotations

import codecs
from collections.abc import Iterable, Iterator
from typing import IO

from inquest.system.errors import BadInput
from inquest.system.files import encoding_of
from inquest.system.text import in_megabytes

BLOCK = 2**15
WHOLE = 2**20  # A text of up to this many characters is read whole.
LARGEST = 2**30

# Of each sign, the first and the last block that hold it are kept, with the blocks on either side.
_SIGNS = (
    *("Traceback (", 'File "', "\nE   ", "= FAILURES =", "FAIL", "●", "Fatal ", "FATAL", "Uncaught"),
    *("  at ", "\tat ", "\\tat ", "Exception in thread", "Caused by", "Unhandled", "Node.js v"),
    *("panic:", "panicked at", "fatal error", "DATA RACE", "Sanitizer", "runtime error", "#0 ", " at 0x"),
    *(": error", "error[", "error TS", "Error:", "Exception:", ":in ", ".php", ".go:"),
)
_OVERLAP = max(map(len, _SIGNS))


def require_within_limit(size: int) -> None:
    if size > LARGEST:
        message = f"The log is larger than the limit of {in_megabytes(LARGEST)}."
        raise BadInput(
            "too_large",
            message,
            "Pipe in the part with the error: `tail -c 50000000 FILE | inquest diagnose`.",
        )


def excerpt_of(text: str) -> str:
    if len(text) <= WHOLE:
        return text
    return _excerpt(text[start : start + BLOCK] for start in range(0, len(text), BLOCK))


def read_excerpt(stream: IO[bytes]) -> str:
    """The stream's text, in whatever encoding it was saved, cut down if it is long."""
    start = stream.read(WHOLE)
    mark, encoding = encoding_of(start)
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    head = decoder.decode(start[len(mark) :])
    if len(start) < WHOLE:
        return head

    def blocks() -> Iterator[str]:
        yield from (head[at : at + BLOCK] for at in range(0, len(head), BLOCK))
        size = len(start)
        while data := stream.read(BLOCK):
            require_within_limit(size := size + len(data))
            yield decoder.decode(data)

    return _excerpt(blocks())


def _excerpt(blocks: Iterable[str]) -> str:
    first: dict[str, dict[int, str]] = {}
    last: dict[str, dict[int, str]] = {}
    previous = ""
    window: dict[int, str] = {}
    for number, block in enumerate(blocks):
        window[number] = block
        window = {number - 1: previous, number: block}
        joined = previous[-_OVERLAP:] + block
        for sign in ("", *(sign for sign in _SIGNS if sign in joined)):
            first.setdefault(sign, window)
            last[sign] = window
        previous = block
    kept = {number: block for held in (*first.values(), *last.values()) for number, block in held.items()}
    return "".join(kept[number] + ("" if number + 1 in kept else "\n\n") for number in sorted(kept))
