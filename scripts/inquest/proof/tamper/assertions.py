"""Parses an assertion into predicates, whichever library spells it."""

from __future__ import annotations

import re

from inquest.proof.tamper.conditions import Predicate, compared, condition, negated
from inquest.syntax.tokens import (
    Code,
    after,
    dotted_name,
    find,
    key,
    number,
    split,
    text_at,
    without_parentheses,
    word,
)

# Names are in lower case, with no underscores and no leading "assert", "to", "be", "is" or "have".
_SPELLINGS = {
    "==": "equal equals eq eql be is strictequal deepstrictequal deepequal equalto same strictsame listequal"
    " dictequal tupleequal setequal sequenceequal multilineequal arrayequal arrayequals equalvalues",
    "!=": "notequal notequals ne not notstrictequal notdeepequal notdeepstrictequal notequalto",
    "truthy": "assert ok true truthy that",
    "falsy": "notok false falsy",
    "<": "less lessthan below lt",
    "<=": "lessequal lessthanorequal lessorequal most lte",
    ">": "greater greaterthan above gt",
    ">=": "greaterequal greaterthanorequal greaterorequal least gte",
    "near": "almostequal closeto allclose indelta approximately",
    "contains": "contain contains include includes containequal",
    "in": "in",
    "not in": "notin",
    "raises": "raises raisesregex raisesregexp throw throws throwerror rejects panics thrownby",
    "isinstance": "instance instanceof",
    "none": "none null nil noerror iferror",
    "undefined": "undefined",
    "defined": "defined",
    "some": "notnone notnull notnil exist exists error",
    "length": "length lengthof len size",
}
_RELATIONS = {name: relation for relation, names in _SPELLINGS.items() for name in names.split()}
_OTHER_ASSERTIONS = {
    "match",
    "doesnotmatch",
    "doesnotthrow",
    "doesnotreject",
    "notthrows",
    "snapshot",
    "warns",
}
_FILLER = {"to", "be", "been", "is", "that", "which", "and", "has", "have", "with", "at", "deep", "resolves"}
_PRESENCE = {
    "none": ("==", "None"),
    "some": ("!=", "None"),
    "undefined": ("==", "undefined"),
    "defined": ("!=", "undefined"),
}


def predicates_of(code: Code, coercing: bool = False) -> list[Predicate] | None:
    """What a statement asserts; None if it is no assertion. With `coercing`, `equal` converts types."""
    names, rest = dotted_name(code)
    rest = rest[text_at(rest, 0) == "!" :]
    if names and text_at(rest, 0) == "(":
        arguments = split(rest[0].inner)
        if len(rest) > 1 and {"expect", "assertThat"}.intersection(names):
            return _chain(arguments[0] if arguments else (), rest[1:])
        if len(rest) == 1 and (claims := _function(names, arguments, coercing)) is not None:
            return claims
    if (at := find(code, ("should",))) > 1:
        return _chain(code[: at - 1], code[at + 1 :])
    if len(code) > 3 and code[-1].text == "(" and re.match(r"assert.", code[-2].text):
        return [Predicate(code[:-3], code[-2].text, code[-1].inner)]
    return None


def _plain(name: str) -> str:
    name = re.sub(r"^(debug_)?assert_?(?=.)|^to(?=[A-Z])", "", name)
    return re.sub(r"^([Bb]e|[Ii]s|[Hh]ave|has)(?=[A-Z])", "", name).replace("_", "").lower()


def _function(names: list[str], arguments: list[Code], coercing: bool) -> list[Predicate] | None:
    if names[0] == "console":
        return None  # console.assert only prints.
    name = _plain(names[-1])
    is_named_so = any(part.lower().startswith(("assert", "debug_assert")) for part in names)
    if not is_named_so and name not in _RELATIONS and name not in _OTHER_ASSERTIONS:
        return None
    if not is_named_so and name in ("error", "size", "len", "exists", "include") and names[0] != "require":
        return None
    if len(names) > 1 and names[-1][0].isupper():
        arguments = arguments[1:]  # testify takes the test first.
    relation = _RELATIONS.get(name, name)
    if coercing and name in ("equal", "deepequal"):
        relation = "~="
    if relation == "raises" and arguments and _is_error_type(arguments[0]):
        return [raised(arguments[:1], tuple(token for part in arguments[1:] for token in part))]
    if names[-1] == "assertEquals" and len(arguments) == 3:
        is_message = arguments[0][0].is_string and not arguments[2][0].is_string
        has_tolerance = number(key(arguments[2])) is not None and not is_message
        relation, arguments = ("near", arguments) if has_tolerance else ("==", arguments[is_message:])
    return _claims(arguments[0] if arguments else (), relation, arguments[1:], coercing)


def _is_error_type(code: Code) -> bool:
    return not key(code).startswith("λ") and bool(re.search(r"(Error|Exception)( \. class)?$", key(code)))


def raised(arguments: list[Code], subject: Code) -> Predicate:
    """That the subject raises. Each argument, a type or a message, makes the claim narrower."""
    options = tuple(after(item, "=") if text_at(item, 1) == "=" else item for item in arguments)
    return Predicate(subject, "raises", options=options)


def _chain(subject: Code, chain: Code) -> list[Predicate]:
    """A fluent assertion, such as `.not.toBe(3)` or `.to.have.length(2)`."""
    claims: list[Predicate] = []
    links = split(chain, ".")
    is_negated = False
    for index, link in enumerate(links):
        name, arguments = link[0].text, split(link[-1].inner)
        if name == "not":
            is_negated = not is_negated
        elif name == "rejects":
            claims.append(Predicate(subject, "raises"))
        elif len(link) > 1 or (index == len(links) - 1 and name in _RELATIONS and name not in _FILLER):
            relation = _RELATIONS.get(_plain(name), _plain(name))
            if name in ("true", "false", "isTrue", "isFalse"):
                relation, arguments = "==", [(word(_plain(name)),)]
            found = _claims(subject, relation, arguments, False)
            if name == "toStrictEqual" and not is_negated:
                found.append(Predicate(subject, "has the same types as", without_parentheses(link[-1].inner)))
            claims.extend(map(negated, found) if is_negated else found)
    return claims


def _claims(subject: Code, relation: str, arguments: list[Code], coercing: bool) -> list[Predicate]:
    expected = arguments[0] if arguments else ()
    if relation in ("truthy", "falsy"):
        return condition(subject, relation == "truthy", coercing)
    if relation in _PRESENCE:
        sign, nothing = _PRESENCE[relation]
        return [Predicate(without_parentheses(subject), sign, (word(nothing),))]
    if relation == "raises":
        return [raised(arguments, without_parentheses(subject))]
    if relation == "length":
        return [Predicate((*subject, word("."), word("length")), "==", expected)]
    if relation in _SPELLINGS or relation == "~=":
        options = tuple(item for item in arguments[1:] if relation == "near" and key(item[:1]) != "msg")
        return compared(subject, relation, expected, options)
    is_pattern = relation in ("match", "doesnotmatch", "regex")
    return [
        Predicate(
            without_parentheses(subject), relation, expected, () if is_pattern else tuple(arguments[1:])
        )
    ]
