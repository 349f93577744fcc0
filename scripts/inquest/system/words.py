"""Text as comparable terms: identifiers in any case style, English endings, Japanese and Chinese."""

from __future__ import annotations

import re
import unicodedata

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_RUNS = re.compile(rf"([{_UNSPACED}]+)|(?:\bv(?=\d+\.\d))?(\d+(?:\.\d+)+|[^\W_{_UNSPACED}]+)")
_HUMPS = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_CONTRACTIONS = re.compile(r"(?:\b(?:ca|wo))?n['’]t\b|\bcannot\b|['’](?:s|m|d|re|ve|ll)\b", re.IGNORECASE)
_INFLECTIONS = ("ingly", "ing", "edly", "ed", "es", "ly", "s")
# What makes a noun of a verb or an adjective, and what stands in its place.
_DERIVATIONS = {"ization": "iz", "bility": "bl", "tion": "t", "ssion": "ss", "ment": "", "ness": ""}
_LONGEST_NAME = 6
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
    for unspaced, word in _RUNS.findall(_normalised(text)):
        if unspaced:
            found += [unspaced[start : start + 2] for start in range(max(len(unspaced) - 1, 1))]
        else:
            found += [_stem(part) for part in _parts(word) if part not in _FILLER]
    return found


def compounds(text: str) -> dict[str, str]:
    """The term that neighbouring words would be if written as one, with those words.

    `fetchuser` can't be split by looking at it, but `fetch_user` and `sub table` can be joined.
    """
    found = {}
    before = ""
    for name in re.findall(r"[A-Za-z0-9]+(?:[_-]+[A-Za-z0-9]+)*", _normalised(text)):
        parts = [part for word in re.split("[_-]+", name) for part in _parts(word)]
        groups = [parts[:_LONGEST_NAME], *zip(parts, parts[1:])]
        if before not in _FILLER and parts[0] not in _FILLER:
            groups.append([before, parts[0]])
        found.update({_stem("".join(group)): " ".join(group) for group in groups if group[0] and group[1:]})
        before = parts[-1]
    return found


def _normalised(text: str) -> str:
    text = unicodedata.normalize("NFKC", text)
    return _CONTRACTIONS.sub(lambda found: " not" if found[0][-1] in "tT" else "", text)


def _parts(word: str) -> list[str]:
    return [part.casefold() for part in _HUMPS.split(word)]


def _stem(word: str) -> str:
    word = _uninflected(word)
    for ending, replacement in _DERIVATIONS.items():
        if word.endswith(ending) and len(word) - len(ending) + len(replacement) >= 5:
            word = word[: -len(ending)] + replacement
            break
    if len(word) > 6:
        word = re.sub(r"is(?:e|at)?$", "iz", word)  # British spelling.
    return word[:-1] if word.endswith("e") and len(word) > 3 else word


def _uninflected(word: str) -> str:
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("ss", "us", "eed", "ply")):
        return word
    for ending in _INFLECTIONS:
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            stem = word[: -len(ending)]
            if ending == "s":
                return _uninflected(stem)  # `warnings` is `warning`, which is `warn`.
            doubled = ending in ("ing", "ed") and len(stem) > 3 and stem[-1] == stem[-2] not in "flsz"
            return stem[:-1] if doubled else stem
    return word
