"""Real descriptions of bugs: the entries about fixes in published releases' changelogs."""

import hashlib
import re

from benchmarks.releases import release

_CHANGELOG = re.compile(r"(?:changelog(?:\.md|\.rst)?|changes\.rst|history\.md)", re.I)
_ENTRY_BREAK = re.compile(r"\n\s*\n|\n\s*[-*] +")
_NOISE = re.compile(
    r"\]\([^)]*\)|https?://\S+|:(?:issue|pr|user):`[^`]*`|\b(?:issue|pr) ?#?\d+|#\d+|@[\w-]+"
    r"|\b[0-9a-f]{7,40}\b|:\w+:(?=`)|[`*~\[\]]|\bThanks\b.*|\bcloses\b"
)
_LABEL = re.compile(
    r"^\W*(?:(?:bug ?)?fix(?:e[sd])?\b\W*(?:(?:an? )?(?:bug|issue|problem) (?:\w+ ))?)?", re.I
)
_ABOUT_A_FIX = re.compile(r"\b(?:bug)?fix(?:e[sd])?\b|\bno longer\b|\bprevent\b", re.I)
_HOUSEKEEPING = re.compile(r"\b(?:typos?|docs?|documentation|readme|tests?|lint\w*|changelog|ci)\b", re.I)
_FEWEST_WORDS = 6
_MOST_WORDS = 60


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def fixes(releases):
    """Each entry by its digest, in the digests' order, which is a shuffle that never changes."""
    entries = {digest(entry): entry for one in releases for entry in _entries(release(*one))}
    return dict(sorted(entries.items()))


def _entries(folder):
    path = next(path for path in folder.iterdir() if _CHANGELOG.fullmatch(path.name))
    for raw in _ENTRY_BREAK.split(path.read_text(encoding="utf-8")):
        text = re.sub(r"\(\W*\)", "", _NOISE.sub("", " ".join(raw.split())))
        entry = " ".join(_LABEL.sub("", text).split()).rstrip(" .,-")
        fits = _FEWEST_WORDS <= len(entry.split()) <= _MOST_WORDS
        if fits and _ABOUT_A_FIX.search(text) and not _HOUSEKEEPING.search(text):
            yield entry
