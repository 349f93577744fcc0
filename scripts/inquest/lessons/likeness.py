"""How alike a symptom and a lesson are. Silence matters as much as rank, so the score has a floor."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from inquest.lessons.lesson import Lesson
from inquest.lessons.vocabulary import COMMON, SAME
from inquest.system.words import terms

# A symptom is told like a symptom, so a lesson's other fields count for less.
_DETAIL = 0.7
_COMMON_WEIGHT = 0.3
# Rarity is judged as if the shelf had this many more lessons, or with three of them every word is common.
_UNSEEN_LESSONS = 40
_MOST_TERMS = 120
_SAME_SIGNATURE = 0.5
_SAME_FILE = 0.1

LEAST_SHARED = 1.5
LEAST_SCORE = 0.25


@dataclass(frozen=True)
class Query:
    """A `deliberate` query is a person's search. Its few words were chosen, so holding them is enough."""

    text: str
    signature: str = ""
    files: tuple[str, ...] = ()
    deliberate: bool = False


@dataclass(frozen=True)
class Profile:
    """A lesson as the index keeps it: the terms of its symptom, and those of the rest."""

    id: str
    head: frozenset[str]
    detail: frozenset[str]
    signature: str
    file: str


@dataclass(frozen=True)
class Likeness:
    score: float
    related: bool


def profile_of(lesson_id: str, lesson: Lesson) -> Profile:
    head = frozenset(terms_of(f"{lesson.title}\n{lesson.symptom}\n{lesson.signature}"))
    prose = re.sub(r"(?ms)^(`{3,}).*?(?:^\1|\Z)", "", lesson.body)
    detail = frozenset(terms_of(f"{lesson.cause}\n{lesson.fix}\n{_stem(lesson.root_cause.file)}\n{prose}"))
    return Profile(lesson_id, head, detail - head, _evened(lesson.signature), lesson.root_cause.file)


def terms_of(text: str) -> list[str]:
    return list(dict.fromkeys(SAME.get(term, term) for term in terms(text[:20_000])))[:_MOST_TERMS]


def query_terms(query: Query) -> list[str]:
    return terms_of("\n".join([query.signature, *map(_stem, query.files), query.text]))


def weights(frequencies: Mapping[str, int], lessons: int) -> dict[str, float]:
    """1 for a word that one lesson has, falling toward 0 for one that all have."""
    total = lessons + _UNSEEN_LESSONS
    return {
        term: math.log(total / max(count, 1)) / math.log(total) * _prior(term)
        for term, count in frequencies.items()
    }


def likeness(query: Query, asked: frozenset[str], profile: Profile, weight: Mapping[str, float]) -> Likeness:
    shared = sum(weight[term] for term in asked & profile.head)
    shared += _DETAIL * sum(weight[term] for term in asked & profile.detail)
    ours, theirs = (sum(weight[term] for term in side) for side in (asked, profile.head))
    score = shared / math.sqrt(ours * max(theirs, shared)) if shared else 0.0
    same_file = profile.file in query.files
    # A bare `AssertionError` or `exit 1` is many bugs' signature.
    same_signature = (
        bool(profile.signature)
        and profile.signature == _evened(query.signature)
        and (same_file or sum(weight.get(term, 0) for term in terms_of(query.signature)) >= 1)
    )
    score += _SAME_SIGNATURE * same_signature + _SAME_FILE * same_file
    enough = shared + 0.5 * same_file >= min(LEAST_SHARED, max(0.8 * ours, 0.6))
    holds_it = query.deliberate and shared >= 0.6 * ours > 0
    return Likeness(score, same_signature or holds_it or (enough and score >= LEAST_SCORE))


def _prior(term: str) -> float:
    if term in COMMON or (term.isascii() and (len(term) < 2 or (term.isdigit() and len(term) < 3))):
        return _COMMON_WEIGHT
    if "\u3040" <= term[0] <= "\u309f" or "\u3040" <= term[-1] <= "\u309f":
        return _COMMON_WEIGHT / 2  # Hiragana is mostly grammar.
    return (
        0.7 if "\u30a0" <= term[0] <= "\ud7af" else 1
    )  # Pairs overlap, so a word is counted more than once.


def _stem(file: str) -> str:
    return PurePosixPath(file).stem


def _evened(signature: str) -> str:
    return " ".join(re.sub(r"\d+", "0", signature.casefold()).split())
