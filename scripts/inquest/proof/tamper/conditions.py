"""A condition, taken apart into claims about values."""

from __future__ import annotations

from dataclasses import dataclass, replace

from inquest.syntax.tokens import (
    Code,
    all_tokens,
    before,
    find,
    group,
    key,
    split,
    text_at,
    without_parentheses,
    word,
)


@dataclass(frozen=True)
class Predicate:
    """`relation` is a sign such as `==`, or the name of a library's own matcher."""

    subject: Code
    relation: str
    expected: Code = ()
    options: tuple[Code, ...] = ()


_OPPOSITES = {"==": "!=", "~=": "!=", "<": ">=", "<=": ">", "truthy": "falsy", "contains": "lacks"}
_OPPOSITES = {**{other: one for one, other in _OPPOSITES.items()}, **_OPPOSITES, "!=": "=="}
_MIRRORS = {"==": "==", "~=": "~=", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
_COMPARISONS = {"===": "==", "!==": "!=", "is": "==", "in": "in"} | {sign: sign for sign in _MIRRORS}
_NOTHING = {"None", "null", "nil"}
TRUE = {"True", "true"}
FALSE = {"False", "false", "0", '""', "[  ]", "()", "undefined", *_NOTHING}


def condition(code: Code, holds: bool = True, coercing: bool = False) -> list[Predicate]:
    """The claims that together say that the condition holds, or that it doesn't."""
    code = without_parentheses(code)
    both, either = (("and", "&&"), ("or", "||")) if holds else (("or", "||"), ("and", "&&"))
    if find(code, (*either, "if", "?", "lambda")) >= 0:
        return [Predicate(code, "truthy" if holds else "falsy")]
    if len(parts := split(code, *both)) > 1:
        return [claim for part in parts for claim in condition(part, holds, coercing)]
    at = find(code, _COMPARISONS)
    if text_at(code, 0) == "not" or (text_at(code, 0) == "!" and at < 0):
        return condition(code[1:], not holds, coercing)
    claims = _comparison(code, at, coercing) if at > 0 else _predicate(code)
    if holds:
        return claims
    return [negated(claims[0])] if len(claims) == 1 else [Predicate(code, "falsy")]


def _comparison(code: Code, at: int, coercing: bool) -> list[Predicate]:
    left, sign, right = code[:at], code[at].text, code[at + 1 :]
    relation = "~=" if coercing and sign == "==" else _COMPARISONS[sign]
    if sign == "is" and text_at(right, 0) == "not":
        relation, right = "!=", right[1:]
    elif sign == "in" and left[-1].text == "not":
        relation, left = "not in", left[:-1]
    further = find(right, _COMPARISONS)
    if further > 0 and len(right) < 200:
        return [*compared(left, relation, right[:further]), *_comparison(right, further, coercing)]
    return compared(left, relation, right)


def _predicate(code: Code) -> list[Predicate]:
    name, arguments = text_at(code, -2), split(code[-1].inner) if code else []
    if name in ("isinstance", "DeepEqual", "isclose") and len(arguments) > 1:
        relation = {"DeepEqual": "==", "isclose": "near"}.get(name, name)
        return compared(arguments[0], relation, arguments[1], tuple(arguments[2:]))
    if name in ("includes", "contains") and len(arguments) == 1:
        return [Predicate(code[:-3], "contains", arguments[0])]
    return [Predicate(code, "truthy")]


def compared(left: Code, relation: str, right: Code, options: tuple[Code, ...] = ()) -> list[Predicate]:
    """With the side that runs code as the subject."""
    left, right = without_parentheses(left), without_parentheses(right)
    if relation in ("in", "not in"):
        if is_literal(right) and not is_literal(left):
            return [Predicate(left, f"{relation} a list", right)]
        return [Predicate(right, "contains" if relation == "in" else "lacks", left)]
    is_backwards = text_at(left, -2) == "approx" or (is_literal(left) and not is_literal(right))
    if is_backwards and (relation in _MIRRORS or relation == "near"):
        left, relation, right = right, _MIRRORS.get(relation, relation), left
    if relation == "==" and text_at(right, -2) == "approx" and (inside := split(right[-1].inner)):
        return [Predicate(left, "near", inside[0], tuple(inside[1:]))]
    if relation == "==" and key(right) in TRUE and find(left, _COMPARISONS) > 0:
        return condition(left)
    return [Predicate(left, relation, (word("None"),) if key(right) in _NOTHING else right, options)]


def negated(claim: Predicate) -> Predicate:
    relation = claim.relation
    opposite = relation[4:] if relation.startswith("not ") else f"not {relation}"
    return replace(claim, relation=_OPPOSITES.get(relation, opposite))


def is_literal(code: Code) -> bool:
    return not any(
        token.is_name and token.text not in TRUE and token.text not in FALSE for token in all_tokens(code)
    )


def truth_of(code: Code) -> bool | None:
    """The value of a condition that is the same on every run."""
    code = without_parentheses(code)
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
