"""Delta debugging: the smallest part of a sequence, or of a file, that still has some property."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from inquest.system.files import encoding_of

Item = TypeVar("Item")
Holds = Callable[[str], bool]

_LINES = re.compile(r"[^\n]*\n|[^\n]+")
_WORDS = re.compile(r"\w+[,;]?\s*|.", re.DOTALL)
_CHARACTERS = re.compile(r".", re.DOTALL)
# Past this, a list of the pieces alone would take too much memory.
_MOST_PIECES = 200_000


def minimise(items: Sequence[Item], holds: Callable[[list[Item]], bool]) -> list[Item]:
    """A part of `items`, in order, from which no one item can go. `holds` must be true of the whole.

    One culprit among n items takes at most about 2 log n questions, and none is asked twice.
    """
    refuted: set[int] = set()

    def still_holds(places: list[int]) -> bool:
        key = hash(tuple(places))
        if key not in refuted and holds([items[place] for place in places]):
            return True
        refuted.add(key)
        return False

    kept, size = list(range(len(items))), len(items)
    while kept:
        size, before = max(1, min(size + 1, len(kept) + 1) // 2), len(kept)
        # From the end, since what comes later tends to depend on what came before.
        for start in reversed(range(0, len(kept), size)):
            if still_holds(rest := kept[:start] + kept[start + size :]):
                kept = rest
        if size == 1 and len(kept) == before:
            break
    return [items[place] for place in kept]


def shrink(data: bytes, holds: Callable[[bytes], bool]) -> bytes:
    """The file made smaller by coarse cuts, then fine ones. Text stays valid in its encoding."""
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
