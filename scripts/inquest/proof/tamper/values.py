"""Literal tables and objects, taken apart as far as the text allows."""

from __future__ import annotations

import re

from inquest.syntax.tokens import (
    Code,
    after,
    before,
    dotted_name,
    find,
    group,
    joined,
    key,
    split,
    text_at,
    without_parentheses,
    word,
)

_VIEWS = {"items", "iter", "into_iter"}
_WRAPPERS = {"entries", "list", "tuple", "sorted", "asList", "of", "listOf"}


def rows_of(source: Code) -> list[Code] | None:
    """The rows of a table that is written out, or None when only running the code would give them."""
    source = without_parentheses(source[text_at(source, 0) == "&" :])
    if len(parts := split(source, "+")) > 1:
        tables = [rows_of(part) for part in parts]
        return None if None in tables else [row for table in tables for row in table or ()]
    if text_at(source, -1) == "(" and text_at(source, -2) in _VIEWS:
        return rows_of(source[:-3])
    names, rest = dotted_name(source)
    if names and names[-1] in _WRAPPERS and len(rest) == 1:
        return rows_of(rest)
    is_typed = text_at(source, 0) in ("[", "map", "vec") and text_at(source, -1) == "{"
    is_plain = text_at(source, 0) in ("[", "(", "{") and len(source) == 1
    if not (is_plain or is_typed or key(source[:2]) == "vec !") or find(source[-1].inner, ("for",)) >= 0:
        return None
    return [row for item in split(source[-1].inner) if (row := _row(item, source[-1].text == "{"))]


def _row(item: Code, may_have_key: bool) -> Code:
    if may_have_key and text_at(item, 1) == ":":
        return (group("(", joined((item[:1], item[2:]))),)
    if text_at(item, -2) != "param":
        return item
    arguments = split(item[-1].inner)
    if any(part[0].text == "marks" and re.search(r"skip|xfail", key(part)) for part in arguments):
        return ()
    return (group("(", joined(part for part in arguments if text_at(part, 1) != "=")),)


def bindings(target: Code, value: Code) -> dict[str, Code]:
    """The names in the target of an assignment, each with its part of the value."""
    if len(target) == 1 and target[0].is_name:
        return {target[0].text: value}
    is_bracketed = len(target) == 1 and bool(target[0].inner)
    if not is_bracketed and find(target, (",",)) < 0:
        return {}
    names = split(target[0].inner if is_bracketed else target)
    items = _items(value)
    bound: dict[str, Code] = {}
    for index, name in enumerate(names):
        if is_bracketed and target[0].text == "{":
            part = field_of(value, name[0].content) or (*value, word("."), word(name[0].content))
        else:
            part = items[index] if len(items) >= len(names) else (*value, group("[", (word(str(index)),)))
        bound.update(bindings(before(name, "=")[-1:], part))
    return bound


def _items(value: Code) -> list[Code]:
    value = without_parentheses(value)
    return split(value[0].inner if len(value) == 1 and value[0].text in ("(", "[") else value)


def field_of(value: Code, name: str) -> Code:
    """A field of an object that is written out. Empty when the value is no such object."""
    if len(value) != 1 or value[0].text != "{":
        return ()
    fields = split(value[0].inner)
    if not fields or any(text_at(field, 1) != ":" for field in fields):
        return ()
    return next((after(field, ":") for field in fields if field[0].content == name), (word("undefined"),))


def as_operand(value: Code) -> Code:
    """In parentheses, if the operators in it could mix with those around it."""
    operators = (
        "==",
        "===",
        "!=",
        "!==",
        "<",
        ">",
        "<=",
        ">=",
        "in",
        "is",
        "or",
        "and",
        "||",
        "&&",
        ",",
        "if",
    )
    return (group("(", value),) if len(value) > 60 or find(value, operators) >= 0 else value


def extends(new: Code, old: Code, depth: int = 0) -> bool:
    """Whether `new` is `old`, but for more items in its lists, objects and arguments."""
    if key(new) == key(old):
        return True
    if len(new) != len(old) or depth > 20:
        return False
    for have, had in zip(new, old):
        if have.key != had.key:
            items = iter(split(have.inner))
            is_kept = (any(extends(item, was, depth + 1) for item in items) for was in split(had.inner))
            if have.text != had.text or not have.inner or not all(is_kept):
                return False
    return True
