"""Edits that look like a tidy-up: the same calls and values, put another way. Only a run can confirm one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from inquest.proof.tamper.conditions import Predicate
from inquest.proof.tamper.facts import ParsedTest
from inquest.syntax.tokens import Code, all_tokens, key

# What linters' own fixes trade for each other, as in `list(x.keys())[0]` and `next(iter(x))`.
_PLUMBING = frozenset(
    {"list", "tuple", "dict", "iter", "next", "keys", "Array", "from", "at", "concat", "Object", "assign"}
    | {"float", "int", "str"}
    | {"(", "[", "{", ",", ".", "...", ";"}
)
# With values put in place of their names, a claim can double in length at each line.
_MOST_WORDS = 2000
# Short tests resemble each other by chance.
_FEWEST_WORDS = 30
_LEAST_LIKENESS = 0.75


def is_reworded(new: Predicate, old: Predicate) -> bool:
    """Whether they differ only in brackets, in conversions, and in how a first item is taken."""
    is_same_demand = (new.relation, *map(key, new.options)) == (old.relation, *map(key, old.options))
    sides = ((new.subject, old.subject), (new.expected, old.expected))
    return is_same_demand and all(_is_same_in_substance(now, was) for now, was in sides)


def _is_same_in_substance(new: Code, old: Code) -> bool:
    now, was = (list(islice(_spelled(code), _MOST_WORDS)) for code in (new, old))
    is_whole = max(len(now), len(was)) < _MOST_WORDS
    return is_whole and list(filter(None, now)) == list(filter(None, was))


def _spelled(code: Code) -> Iterator[str]:
    """One item for each token, which is empty for plumbing."""
    for token in code:
        yield "" if token.text in _PLUMBING else token.key
        yield from () if token.key == "[ 0 ]" else _spelled(token.inner)


def likeness(old: ParsedTest, new: ParsedTest) -> float:
    """How much of what they check is spelled alike, up to 1; 0 unless one is plainly the other, reworked."""
    was, now = _words(old), _words(new)
    size = max(sum(was.values()), sum(now.values()))
    share = sum((was & now).values()) / size if size >= _FEWEST_WORDS else 0
    return share if share >= _LEAST_LIKENESS else 0


def _words(test: ParsedTest) -> Counter[str]:
    claims = (check.claim for check in test.facts.checks)
    return Counter(
        token.key
        for claim in claims
        for token in all_tokens((*claim.subject, *claim.expected))
        if not token.inner
    )
