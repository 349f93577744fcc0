"""Noticing a refuted hypothesis, or an open case's bug, that comes back in other words."""

from __future__ import annotations

import re

from inquest.case.events import HypothesisStatus, Started
from inquest.case.state import Case, Hypothesis
from inquest.system.words import terms

_NEARLY_ALL = 0.75


def refuted_duplicate(case: Case, text: str) -> Hypothesis | None:
    """The refuted hypothesis that `text` names by id, or whose words it mostly shares."""
    refuted = case.with_status(HypothesisStatus.REFUTED)
    named = re.fullmatch(r"(H\d+)(?::.*)?", text.strip(), re.IGNORECASE | re.DOTALL)
    for hypothesis in refuted:
        if (named and named[1].upper() == hypothesis.id) or _alike(text, hypothesis.text):
            return hypothesis
    return None


def is_same_bug(one: Started, other: Started) -> bool:
    return _alike(one.title, other.title) or _alike(one.symptom[:1000], other.symptom[:1000])


def _alike(one: str, other: str) -> bool:
    fewer, more = sorted((set(terms(one)), set(terms(other))), key=len)
    shared = len(fewer & more)
    if not fewer:
        return one.casefold().split() == other.casefold().split()
    return shared >= _NEARLY_ALL * len(fewer) and 2 * shared >= len(more)
