"""Making a text or a file smaller while it keeps some property: coarse cuts first, then fine ones."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from inquest.instruments.bisect.reduction import minimise
from inquest.system.files import encoding_of

Holds = Callable[[str], bool]

_LINES = re.compile(r"[^\n]*\n|[^\n]+")
_WORDS = re.compile(r"\w+[,;]?\s*|.", re.DOTALL)
_CHARACTERS = re.compile(r".", re.DOTALL)
# Past this, a list of the pieces alone would take too much memory.
_MOST_PIECES = 200_000


def shrink(data: bytes, holds: Callable[[bytes], bool]) -> bytes:
    """Text is cut between characters, so that it stays valid in its encoding."""
    mark, encoding = encoding_of(data)
    try:
        text = data[len(mark) :].decode(encoding)
    except UnicodeDecodeError:
        mark, encoding, text = b"", "latin-1", data.decode("latin-1")

    def text_holds(candidate: str) -> bool:
        return holds(mark + candidate.encode(encoding, "backslashreplace"))

    before = None
    while text != before:
        before, text = text, _as_json(text, text_holds)
        for pattern in (_LINES, _WORDS, _CHARACTERS):
            text = "".join(minimise(_pieces(pattern, text), lambda pieces: text_holds("".join(pieces))))
    return mark + text.encode(encoding, "backslashreplace")


def _pieces(pattern: re.Pattern[str], text: str) -> list[str]:
    if pattern is not _LINES and len(text) > _MOST_PIECES:
        size = len(text) // _MOST_PIECES + 1
        return [text[start : start + size] for start in range(0, len(text), size)]
    return pattern.findall(text)


def _as_json(text: str, holds: Holds) -> str:
    """Drop whole members, since nearly every blind cut of JSON gives a syntax error."""

    def written(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))

    with suppress(ValueError, RecursionError):
        document = json.loads(text)
        if len(written(document)) <= len(text) and holds(written(document)):
            return written(_pruned(document, lambda value: holds(written(value))))
    return text


def _pruned(value: Any, holds: Callable[[Any], bool]) -> Any:
    if not isinstance(value, (dict, list)):
        return value

    def built(members: list[tuple[Any, Any]]) -> Any:
        return dict(members) if isinstance(value, dict) else [member for _, member in members]

    members = list(value.items() if isinstance(value, dict) else enumerate(value))
    kept = minimise(members, lambda some: holds(built(some)))
    for at, (key, member) in enumerate(kept):

        def holds_here(smaller: Any, at: int = at, key: Any = key) -> bool:
            return holds(built([*kept[:at], (key, smaller), *kept[at + 1 :]]))

        kept[at] = key, _pruned(member, holds_here)
    return built(kept)
