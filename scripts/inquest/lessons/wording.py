"""A text as recall compares it, and how much each of its terms tells before any shelf is seen."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from inquest.lessons.vocabulary import COMMON, EMPTY, PARTICLES, SAME
from inquest.system.words import compounds, terms

_MOST_CHARACTERS = 20_000
_MOST_TERMS = 200

_IDEOGRAPH = re.compile("[\u3400-\u9fff]")
_HIRAGANA = re.compile("[\u3040-\u309f]")
_KATAKANA = re.compile("[\u30a0-\u30ff]")
_HANGUL = re.compile("[\uac00-\ud7af]")


@dataclass(frozen=True)
class Wording:
    """`joined` has the term that neighbouring words would be if written as one, with those words."""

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
    """An ideograph is a term by itself too, since a retelling often keeps one of a word's two."""
    found: list[str] = []
    for term in terms(text[:_MOST_CHARACTERS]):
        found += [SAME.get(term, term), *_IDEOGRAPH.findall(term)]
    return list(dict.fromkeys(found))[:_MOST_TERMS]


def telling(term: str) -> float:
    """1 for an ordinary word. Pairs of characters overlap, so each is only a part of a word."""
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
