"""Scoring how similar a symptom and a lesson are. A score has a floor, so that unrelated lessons aren't
shown.

The numbers were set on the tuning half of `benchmarks.recall`.
"""

from __future__ import annotations

import math
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from inquest.lessons.lesson import Lesson
from inquest.lessons.vocabulary import COMMON, EMPTY, PARTICLES, SAME
from inquest.system.words import compounds, terms

# A symptom is told like a symptom, so a lesson's other fields count for less.
_DETAIL = 0.7
_LENGTH_OF_A_DETAIL = 0.1
# Rarity is judged as if there were this many more lessons, or with three of them every word is common.
_UNSEEN_LESSONS = 40
_SAME_SIGNATURE = 1.5
_SAME_FILE = 0.5
# More lessons give more chances of a coincidence, so the floor rises with each tenfold.
_FLOOR = 0.5
_FLOOR_PER_TENFOLD = 0.072
_FILE_NAME = re.compile(r"[\w./-]+", re.ASCII)

# What any failed check says, whatever the bug.
_OF_ANY_CHECK = re.compile(
    r"(?i)\b(?:\w*assert\w*|expect\w*|received|actual|values?|strictly|deep(?:ly)?|to(?:Be|\w*Equal)|equal\w*"
    r"|Object\.is|True|False|None|null|undefined|exit|fails?|\d+)\b"
)

_MOST_CHARACTERS = 20_000
_MOST_TERMS = 200

_IDEOGRAPH = re.compile("[\u3400-\u9fff]")
_HIRAGANA = re.compile("[\u3040-\u309f]")
_KATAKANA = re.compile("[\u30a0-\u30ff]")
_HANGUL = re.compile("[\uac00-\ud7af]")


@dataclass(frozen=True)
class Wording:
    """A text's terms.

    `joined` has the term that neighbouring words would be if written as one, with those words.
    """

    terms: frozenset[str]
    joined: Mapping[str, str]

    def spelled_like(self, other: Wording) -> frozenset[str]:
        """The terms, with `fetchuser` taken apart where the other text has `fetch_user`."""
        glued = (self.terms - other.terms) & other.joined.keys()
        return (self.terms - glued).union(*(terms_of(other.joined[term]) for term in glued))


def wording_of(text: str) -> Wording:
    joined = list(compounds(text[:_MOST_CHARACTERS]).items())[:_MOST_TERMS]
    return Wording(frozenset(terms_of(text)), {SAME.get(term, term): words for term, words in joined})


def terms_of(text: str) -> list[str]:
    """The text's terms. Each ideograph counts too, since a rewording often keeps one of a word's two."""
    found: list[str] = []
    for term in terms(text[:_MOST_CHARACTERS]):
        found += [SAME.get(term, term), *_IDEOGRAPH.findall(term)]
    return list(dict.fromkeys(found))[:_MOST_TERMS]


def term_weight(term: str) -> float:
    """How much a term says before rarity counts: 1 for an ordinary word, less for a pair of characters."""
    if term in EMPTY:
        return 0.15
    if term.isascii():
        short = len(term) < 2 or (term.isdigit() and len(term) < 3)
        return 0.3 if short else 0.6 if term in COMMON else 1
    if _HIRAGANA.search(term) or not PARTICLES.isdisjoint(term):
        return 0.05
    if _KATAKANA.search(term):
        return 0.05 if _IDEOGRAPH.search(term) else 0.4
    if term in COMMON:
        return 0.2
    return 0.5 if _IDEOGRAPH.search(term) or _HANGUL.search(term) else 1


@dataclass(frozen=True)
class Query:
    """What to find lessons for.

    A `deliberate` one is a person's search: a lesson need only hold its few words.
    """

    text: str
    signature: str = ""
    files: tuple[str, ...] = ()
    deliberate: bool = False

    @cached_property
    def wording(self) -> Wording:
        return wording_of(f"{self.telling_signature}\n{self.text}")

    @property
    def telling_signature(self) -> str:
        return _OF_ANY_CHECK.sub(" ", self.signature)

    @cached_property
    def named_files(self) -> list[str]:
        """Those given, and whatever in the text looks like one."""
        words = (word.strip("./") for word in _FILE_NAME.findall(self.text[:2000].replace("\\", "/")))
        return [*self.files, *(word for word in words if "." in word)][:100]

    @property
    def keys(self) -> frozenset[str]:
        """What to look up: a lesson with none of these has nothing in common with the query."""
        return self.wording.terms.union(self.wording.joined, map(_file_key, self.named_files))


@dataclass(frozen=True)
class Profile:
    """A lesson as the index keeps it. `head` has the terms of its symptom, and `wording` all of them."""

    id: str
    wording: Wording
    head: frozenset[str]
    signature: str
    file: str

    @property
    def keys(self) -> frozenset[str]:
        return self.wording.terms.union(self.wording.joined, [_file_key(self.file)] if self.file else [])


@dataclass(frozen=True)
class Rarity:
    """How rare each key is. `counts` has the number of lessons with each key."""

    counts: Mapping[str, int]
    lessons: int

    def of(self, key: str) -> float:
        """1 for a telling word that one lesson has, falling toward 0 for one that all have."""
        total = self.lessons + _UNSEEN_LESSONS
        return math.log(total / max(self.counts.get(key, 0), 1), total) * term_weight(key)

    def sum(self, keys: frozenset[str]) -> float:
        return math.fsum(map(self.of, keys))


def profile_of(lesson_id: str, lesson: Lesson) -> Profile:
    head = wording_of(f"{lesson.signature}\n{lesson.title}\n{lesson.symptom}")
    file = lesson.root_cause.file
    prose = re.sub(r"(?ms)^(`{3,}).*?(?:^\1|\Z)", "", lesson.body)
    detail = wording_of(f"{lesson.cause}\n{lesson.fix}\n{PurePosixPath(file).stem}\n{prose}")
    whole = Wording(head.terms | detail.terms, {**detail.joined, **head.joined})
    return Profile(lesson_id, whole, head.terms, _normalised(lesson.signature), file)


def similarity(query: Query, profile: Profile, rarity: Rarity) -> float:
    """A score that is higher for a closer lesson, and 0 for one that isn't worth showing."""
    score, enough = _by_words(query, profile, rarity)
    same_file = any(_same_file(profile.file, file) for file in query.named_files)
    file_weight = same_file * rarity.of(_file_key(profile.file))
    # `AssertionError: assert 3 == 4` or `exit 1` is many bugs' signature.
    same_signature = (
        bool(profile.signature)
        and profile.signature == _normalised(query.signature)
        and (same_file or rarity.sum(frozenset(terms_of(query.telling_signature))) >= 1)
    )
    score += _SAME_SIGNATURE * same_signature + _SAME_FILE * file_weight
    # A file that many lessons blame says little by itself.
    return score if enough or same_signature or file_weight >= 0.6 or (same_file and query.deliberate) else 0


def _by_words(query: Query, profile: Profile, rarity: Rarity) -> tuple[float, bool]:
    """The score, and whether the words alone are reason enough to show the lesson."""
    asked = query.wording.spelled_like(profile.wording)
    held = profile.wording.spelled_like(query.wording)
    detail = held & (profile.wording.terms - profile.head)
    weights = {term: rarity.of(term) * (_DETAIL if term in detail else 1) for term in asked & held}
    shared = math.fsum(weights.values())
    if not shared:
        return 0, False
    ours = rarity.sum(asked)
    theirs = max(rarity.sum(held - detail) + _LENGTH_OF_A_DETAIL * len(detail), shared)
    # Between the plain sum, which favours long texts, and the cosine, which favours short ones.
    score = shared / (ours * theirs) ** 0.25
    cosine = shared / math.sqrt(ours * theirs)
    floor = _FLOOR + _FLOOR_PER_TENFOLD * math.log10(rarity.lessons)
    convincing = score >= floor and (cosine >= 0.4 or not _one_word(weights))
    nearly_same = cosine >= 0.8 and shared >= 0.4
    return score, convincing or nearly_same or (query.deliberate and shared >= 0.6 * ours)


def _one_word(weights: Mapping[str, float]) -> bool:
    """Whether all that is shared is one word, with its own characters and words that say nothing."""
    in_pairs = {character for term in weights if len(term) == 2 for character in term}
    return sum(weight > 0.1 for term, weight in weights.items() if term not in in_pairs) < 2


def _file_key(file: str) -> str:
    return f"file{zlib.crc32(ascii(PurePosixPath(file).name.casefold()).encode())}"


def _same_file(one: str, other: str) -> bool:
    shorter, longer = sorted((f"/{one}".casefold(), f"/{other}".casefold()), key=len)
    return bool(one) and longer.endswith(shorter)


def _normalised(signature: str) -> str:
    return " ".join(re.sub(r"\d+", "0", signature.casefold()).split())
