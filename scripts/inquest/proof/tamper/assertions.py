"""What an assertion claims, whichever library spells it."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from inquest.proof.tamper.tokens import (
    Code,
    after,
    bare,
    before,
    find,
    flat,
    group,
    key,
    number,
    path_of,
    split,
    text_at,
    word,
)


@dataclass(frozen=True)
class Claim:
    """`relation` is a key of the table below, or the name of a matcher that isn't in it."""

    subject: Code
    relation: str
    expected: Code = ()
    options: tuple[Code, ...] = ()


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
_OPPOSITES = {"==": "!=", "~=": "!=", "<": ">=", "<=": ">", "truthy": "falsy", "contains": "lacks"}
_OPPOSITES = {**{other: one for one, other in _OPPOSITES.items()}, **_OPPOSITES, "!=": "=="}
_MIRRORS = {"==": "==", "~=": "~=", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
_COMPARISONS = {"===": "==", "!==": "!=", "is": "==", "in": "in"} | {sign: sign for sign in _MIRRORS}
_FILLER = {"to", "be", "been", "is", "that", "which", "and", "has", "have", "with", "at", "deep", "resolves"}
_PRESENCE = {
    "none": ("==", "None"),
    "some": ("!=", "None"),
    "undefined": ("==", "undefined"),
    "defined": ("!=", "undefined"),
}
_NOTHING = {"None", "null", "nil"}
TRUE = {"True", "true"}
FALSE = {"False", "false", "0", '""', "[  ]", "()", "undefined", *_NOTHING}


def claims_of(code: Code, coercing: bool = False) -> list[Claim] | None:
    """What a statement asserts; None if it is no assertion. With `coercing`, `equal` converts types."""
    names, rest = path_of(code)
    rest = rest[text_at(rest, 0) == "!" :]
    if names and text_at(rest, 0) == "(":
        arguments = split(rest[0].inner)
        if len(rest) > 1 and {"expect", "assertThat"}.intersection(names):
            return _chain(arguments[0] if arguments else (), rest[1:])
        if len(rest) == 1 and (claims := _function(names, arguments, coercing)) is not None:
            return claims
    if (at := find(code, ("should",))) > 1:
        return _chain(code[: at - 1], code[at + 1 :])
    if len(code) > 3 and code[-1].text == "(" and code[-2].text.startswith("assert"):
        return [Claim(code[:-3], code[-2].text, code[-1].inner)]
    return None


def _plain(name: str) -> str:
    name = re.sub(r"^(debug_)?assert_?(?=.)|^to(?=[A-Z])", "", name)
    return re.sub(r"^([Bb]e|[Ii]s|[Hh]ave|has)(?=[A-Z])", "", name).replace("_", "").lower()


def _function(names: list[str], arguments: list[Code], coercing: bool) -> list[Claim] | None:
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


def raised(arguments: list[Code], subject: Code) -> Claim:
    """That the subject raises. Each argument, a type or a message, makes the claim narrower."""
    options = tuple(after(item, "=") if text_at(item, 1) == "=" else item for item in arguments)
    return Claim(subject, "raises", options=options)


def _chain(subject: Code, chain: Code) -> list[Claim]:
    """A fluent assertion, such as `.not.toBe(3)` or `.to.have.length(2)`."""
    claims: list[Claim] = []
    links = split(chain, ".")
    negated = False
    for index, link in enumerate(links):
        name, arguments = link[0].text, split(link[-1].inner)
        if name == "not":
            negated = not negated
        elif name == "rejects":
            claims.append(Claim(subject, "raises"))
        elif len(link) > 1 or (index == len(links) - 1 and name in _RELATIONS and name not in _FILLER):
            relation = _RELATIONS.get(_plain(name), _plain(name))
            if name in ("true", "false", "isTrue", "isFalse"):
                relation, arguments = "==", [(word(_plain(name)),)]
            found = _claims(subject, relation, arguments, False)
            if name == "toStrictEqual" and not negated:
                found.append(Claim(subject, "has the same types as", bare(link[-1].inner)))
            claims.extend(map(_negated, found) if negated else found)
    return claims


def _claims(subject: Code, relation: str, arguments: list[Code], coercing: bool) -> list[Claim]:
    expected = arguments[0] if arguments else ()
    if relation in ("truthy", "falsy"):
        return condition(subject, relation == "truthy", coercing)
    if relation in _PRESENCE:
        sign, nothing = _PRESENCE[relation]
        return [Claim(bare(subject), sign, (word(nothing),))]
    if relation == "raises":
        return [raised(arguments, bare(subject))]
    if relation == "length":
        return [Claim((*subject, word("."), word("length")), "==", expected)]
    if relation in _SPELLINGS or relation == "~=":
        options = tuple(item for item in arguments[1:] if relation == "near" and key(item[:1]) != "msg")
        return _compared(subject, relation, expected, options)
    is_pattern = relation in ("match", "doesnotmatch", "regex")
    return [Claim(bare(subject), relation, expected, () if is_pattern else tuple(arguments[1:]))]


def condition(code: Code, holds: bool = True, coercing: bool = False) -> list[Claim]:
    """The claims that together say that the condition holds, or that it doesn't."""
    code = bare(code)
    both, either = (("and", "&&"), ("or", "||")) if holds else (("or", "||"), ("and", "&&"))
    if find(code, (*either, "if", "?", "lambda")) >= 0:
        return [Claim(code, "truthy" if holds else "falsy")]
    if len(parts := split(code, *both)) > 1:
        return [claim for part in parts for claim in condition(part, holds, coercing)]
    at = find(code, _COMPARISONS)
    if text_at(code, 0) == "not" or (text_at(code, 0) == "!" and at < 0):
        return condition(code[1:], not holds, coercing)
    claims = _comparison(code, at, coercing) if at > 0 else _predicate(code)
    if holds:
        return claims
    return [_negated(claims[0])] if len(claims) == 1 else [Claim(code, "falsy")]


def _comparison(code: Code, at: int, coercing: bool) -> list[Claim]:
    left, sign, right = code[:at], code[at].text, code[at + 1 :]
    relation = "~=" if coercing and sign == "==" else _COMPARISONS[sign]
    if sign == "is" and text_at(right, 0) == "not":
        relation, right = "!=", right[1:]
    elif sign == "in" and left[-1].text == "not":
        relation, left = "not in", left[:-1]
    further = find(right, _COMPARISONS)
    if further > 0 and len(right) < 200:
        return [*_compared(left, relation, right[:further]), *_comparison(right, further, coercing)]
    return _compared(left, relation, right)


def _predicate(code: Code) -> list[Claim]:
    name, arguments = text_at(code, -2), split(code[-1].inner) if code else []
    if name in ("isinstance", "DeepEqual", "isclose") and len(arguments) > 1:
        relation = {"DeepEqual": "==", "isclose": "near"}.get(name, name)
        return _compared(arguments[0], relation, arguments[1], tuple(arguments[2:]))
    if name in ("includes", "contains") and len(arguments) == 1:
        return [Claim(code[:-3], "contains", arguments[0])]
    return [Claim(code, "truthy")]


def _compared(left: Code, relation: str, right: Code, options: tuple[Code, ...] = ()) -> list[Claim]:
    """With the side that runs code as the subject."""
    left, right = bare(left), bare(right)
    if relation in ("in", "not in"):
        if is_literal(right) and not is_literal(left):
            return [Claim(left, f"{relation} a list", right)]
        return [Claim(right, "contains" if relation == "in" else "lacks", left)]
    is_backwards = text_at(left, -2) == "approx" or (is_literal(left) and not is_literal(right))
    if is_backwards and (relation in _MIRRORS or relation == "near"):
        left, relation, right = right, _MIRRORS.get(relation, relation), left
    if relation == "==" and text_at(right, -2) == "approx" and (inside := split(right[-1].inner)):
        return [Claim(left, "near", inside[0], tuple(inside[1:]))]
    if relation == "==" and key(right) in TRUE and find(left, _COMPARISONS) > 0:
        return condition(left)
    return [Claim(left, relation, (word("None"),) if key(right) in _NOTHING else right, options)]


def _negated(claim: Claim) -> Claim:
    relation = claim.relation
    opposite = relation[4:] if relation.startswith("not ") else f"not {relation}"
    return replace(claim, relation=_OPPOSITES.get(relation, opposite))


def is_literal(code: Code) -> bool:
    return not any(
        token.is_name and token.text not in TRUE and token.text not in FALSE for token in flat(code)
    )


def truth_of(code: Code) -> bool | None:
    """The value of a condition that is the same on every run."""
    code = bare(code)
    for signs, deciding in ((("or", "||"), True), (("and", "&&"), False)):
        if len(parts := split(code, *signs)) > 1:
            values = set(map(truth_of, parts))
            return deciding if deciding in values else None if None in values else not deciding
    if text_at(code, 0) in ("not", "!") and len(code) < 50:
        value = truth_of(code[1:])
        return None if value is None else not value
    at = find(code, ("==", "===", "!=", "!==", "is"))
    if at > 0 and is_literal(code[:at]) and is_literal(right := before(code[at + 1 :][::-1], "not")[::-1]):
        is_negative = code[at].text[0] == "!" or text_at(code, at + 1) == "not"
        return (key(code[:at]) == key(right)) != is_negative
    if key(code) in FALSE or key(code) == key((group("{", ()),)):
        return False
    is_value = len(code) == 1 and (code[0].text == "(" or is_literal(code))
    return True if is_value else None
