"""Text as comparable terms: identifiers in any case style, English endings, Japanese and Chinese."""

from __future__ import annotations

import re
import unicodedata

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_RUNS = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)")
_HUMPS = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ENDINGS = ("ingly", "ing", "edly", "ed", "es", "ly", "s", "e")
_FILLER_TEXT = """
a about after all also an and any are as at be because been before being but by can could did do does for
from get gets got had has have how i if in into is it its just may maybe me might my of on or our perhaps
probably s should so some t than that the their them then there these they this to too us very was we were
what when where which while why will with would you your
"""
_FILLER = frozenset(_FILLER_TEXT.split())


def terms(text: str) -> list[str]:
    """Stemmed words with filler left out. Scripts with no spaces give overlapping pairs of characters."""
    found: list[str] = []
    for unspaced, word in _RUNS.findall(unicodedata.normalize("NFKC", text)):
        if unspaced:
            found += [unspaced[start : start + 2] for start in range(max(len(unspaced) - 1, 1))]
        else:
            parts = (part.casefold() for part in _HUMPS.split(word))
            found += [_stem(part) for part in parts if part not in _FILLER]
    return found


def _stem(word: str) -> str:
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-3] + "y"
    for ending in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            stem = word[: -len(ending)]
            return stem[:-1] if ending in ("ing", "ed") and stem[-1] == stem[-2] not in "lsz" else stem
    return word
