"""Whether one assertion demands at least as much as another."""

from __future__ import annotations

import operator
import re

from inquest.proof.tamper.conditions import FALSE, Predicate, is_literal, truth_of
from inquest.syntax.tokens import (
    holds,
    key,
    number,
    split,
    text_at,
)

_BOUNDS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_ANY_ERROR = {"Exception", "BaseException", "Error", "Exception . class"}
_WILDCARD = re.compile(r"\b(ANY|any|anything|objectContaining|arrayContaining|stringContaining)\b")
_LENGTH = re.compile(r"^len | \. (length|size|len \(\))$")
_EXACT = ("==", "~=")
_ROUNDING = 1e-4


def cannot_fail(claim: Predicate) -> bool:
    if claim.relation in ("truthy", "falsy"):
        return truth_of(claim.subject) is (claim.relation == "truthy")
    if claim.relation in (*_EXACT, "near", "<=", ">=") and key(claim.subject) == key(claim.expected):
        return True
    return claim.relation in _EXACT and bool(
        re.fullmatch(r"ANY|expect \. anything \(\)", key(claim.expected))
    )


def _pins_a_value(claim: Predicate) -> bool:
    """Whether it says what should happen, and not merely that something does."""
    is_vague = claim.relation in ("truthy", "isinstance", "!=", "in a list", "not raises", "doesnotthrow")
    return not is_vague and claim.relation not in _BOUNDS and not _WILDCARD.search(key(claim.expected))


def is_weaker(new: Predicate, old: Predicate) -> bool:
    """Whether the new assertion plainly lets through more than the old one, and not just other things."""
    subject, former = key(new.subject), key(old.subject)
    if subject == former and new.relation == "near" and old.relation in _EXACT:
        return (_tolerance(new) or 1) > _ROUNDING
    if subject == former:
        is_vaguer = _pins_a_value(old) and old.relation != "falsy" and not _pins_a_value(new)
        return (is_vaguer or implies(old, new)) and not implies(new, old)
    return (
        holds(subject, former)
        and _pins_a_value(old)
        and (not _pins_a_value(new) or _is_length(subject, former))
    )


def _is_length(subject: str, of: str) -> bool:
    return _LENGTH.sub("", subject) == of


def implies(new: Predicate, old: Predicate) -> bool:
    """Whether all that passes the new assertion would have passed the old one."""
    subject, expected = key(new.subject), key(new.expected)
    if subject != key(old.subject):
        is_swapped = (subject, expected) == (key(old.expected), key(old.subject))
        if is_swapped and new.relation in (*_EXACT, "!=", "near"):
            return new.relation == old.relation and _options(new) == _options(old)
        return False
    if new.relation == old.relation == "raises":
        return all(_is_narrowed(option, _options(new)) for option in _options(old) - _ANY_ERROR)
    if new.relation == old.relation and expected == key(old.expected):
        return _is_as_close(new, old) if new.relation == "near" else _options(new) == _options(old)
    if new.relation in _EXACT:
        return not _WILDCARD.search(expected) and _value_satisfies(new, old)
    if new.relation in _BOUNDS and old.relation[0] == new.relation[0]:
        return _within(expected, old)
    if old.relation == "truthy":
        return _rules_out_empty(new)
    if new.relation == old.relation == "contains":
        return new.expected[0].is_string and key(old.expected).strip('"') in expected if expected else False
    return _only_wants_something(old) and new.relation in (
        "truthy",
        "isinstance",
        "contains",
        "near",
        *_BOUNDS,
    )


def _rules_out_empty(claim: Predicate) -> bool:
    """Whether zero, or an empty value, would fail it."""
    size = number(key(claim.expected))
    if claim.relation in (">", ">=", *_EXACT) and size is not None:
        return size > 0 or (size == 0 and claim.relation == ">")
    return claim.relation in ("contains", "match")


def _options(claim: Predicate) -> set[str]:
    return set(map(key, claim.options))


def _is_narrowed(option: str, options: set[str]) -> bool:
    wanted = option.strip('"/') if option.startswith(('"', "/")) else f'"{option}"'
    return option in options or any(wanted in other for other in options)


def _only_wants_something(claim: Predicate) -> bool:
    return claim.relation == "!=" and key(claim.expected) in ("None", "undefined")


def _within(value: str, bound: Predicate) -> bool:
    have, limit = number(value), number(key(bound.expected))
    return have is not None and limit is not None and _BOUNDS[bound.relation](have, limit)


def _value_satisfies(new: Predicate, old: Predicate) -> bool:
    """Whether the exact value that is now demanded would have passed the old assertion."""
    value, wanted = key(new.expected), key(old.expected)
    if old.relation in ("truthy", "falsy"):
        return (value in FALSE or value == "{  }") == (old.relation == "falsy")
    if old.relation in _BOUNDS:
        return _within(value, old) or number(value) is None
    if old.relation in ("contains", "lacks"):
        is_inside = wanted.strip('"') in value or not is_literal(new.expected)
        return is_inside == (old.relation == "contains")
    if old.relation == "in a list":
        return holds(wanted, value)
    if old.relation == "matchobject":
        return all(holds(value, key(field)) for field in split(old.expected[0].inner)) if wanted else True
    if old.relation == "!=":
        return value != wanted
    if old.relation in ("near", "~="):
        return value == wanted and new.relation == "=="
    if old.relation == "==" and _WILDCARD.search(wanted):
        return True
    return old.relation in ("isinstance", "match", "regex", "a", "an", "property", "typeof")


def _is_as_close(new: Predicate, old: Predicate) -> bool:
    wide, was = _tolerance(new), _tolerance(old)
    return _options(new) == _options(old) or (wide is not None and was is not None and wide <= was)


def _tolerance(claim: Predicate) -> float | None:
    """The widest tolerance given. A whole number with no name, or named as such, counts decimal places."""
    widths = []
    for option in claim.options:
        name = option[0].text if text_at(option, 1) == "=" else ""
        size = number(key(option[2:] if name else option))
        if size is None:
            return None
        is_places = name in ("places", "decimal") or (not name and size == int(size) and abs(size) < 20)
        widths.append(10 ** -min(max(size, -20), 300) if is_places else size)
    return max(widths, default=1e-6)
