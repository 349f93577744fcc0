"""From a paste to the lines that the program printed."""

from __future__ import annotations

import re

from inquest.readers.traces.embedded import rejoined, unfolded
from inquest.readers.traces.prefixes import without_learned_prefix, without_prefixes
from inquest.system.text import plain

LINE_LIMIT = 1000
_LAYERS = 3

# Colour codes whose escape character was spelled out, or lost, on the way to the clipboard.
_SPELLED_COLOUR = r"(?:\\u001[bB]|\\x1[bB]|\\033|#033|\\e|\^\[|␛|←|\ufffd|ESC)?\[\d{1,3}(?:;\d{1,3}){0,9}m"
_ENTITIES = (("&quot;", '"'), ("&#39;", "'"), ("&lt;", "<"), ("&gt;", ">"), ("&nbsp;", " "))
_LOOK_ALIKES = (("\xa0", " "), ("\ufeff", ""), ("\u200b", ""), ("“", '"'), ("”", '"'))


def clean(text: str) -> list[str]:
    """Without colours, log prefixes, quoting or JSON wrapping, and none longer than LINE_LIMIT."""
    lines = _split(text)
    # A container's JSON log may hold the program's JSON log, which holds the trace.
    for _ in range(_LAYERS):
        opened = [part for line in rejoined(lines) for part in _opened(line)]
        if opened == lines:
            break
        lines = opened
    return without_learned_prefix([_tidy(line) for line in lines])


def _split(text: str) -> list[str]:
    text = re.sub(_SPELLED_COLOUR, "", plain(text.replace("\r\r\n", "\n")))
    for written, meant in (*_ENTITIES, *_LOOK_ALIKES):
        text = text.replace(written, meant)
    return [without_prefixes(line) for line in text.split("\n")]


def _opened(line: str) -> list[str]:
    inner = unfolded(line)
    return [line] if inner is None else _split(inner)


def _tidy(line: str) -> str:
    """A run of spaces is cut short, since the readers' patterns would try each split of it."""
    line = line[:LINE_LIMIT].rstrip()
    return re.sub(r"\s{41,}", " " * 40, line) if len(line) > 120 else line
