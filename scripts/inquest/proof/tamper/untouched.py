"""Leaves out the tests that an edit can't have affected. Most edits add one test to a long file."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import fields, is_dataclass, replace

from inquest.syntax.statements import (
    Annotation,
    Block,
    Definition,
    DefinitionKind,
    Import,
    Loop,
    Statement,
    all_statements,
)
from inquest.syntax.tokens import Token, text_at


def without_untouched(old: Block, new: Block, old_text: str) -> tuple[Block, Block]:
    """Both versions of a file, less each test that is the same in both and has the same surroundings."""
    if any(
        isinstance(item, Annotation) and text_at(item.code, 0) == "only"
        for item in all_statements((*old, *new))
    ):
        return old, new
    return _pruned(old, new, set(re.findall(r"[\w$]+", old_text)))


def _pruned(old: Block, new: Block, words: set[str]) -> tuple[Block, Block]:
    if _surroundings(old, words) != _surroundings(new, words):
        return old, new
    was, now = _by_name(old), _by_name(new)
    instead: dict[int, Block] = {}
    for before, after in ((was[name], now[name]) for name in was.keys() & now.keys()):
        if _shape(before) == _shape(after):
            instead[id(before)] = instead[id(after)] = ()
        elif (
            isinstance(before, Definition)
            and isinstance(after, Definition)
            and before.kind is after.kind is DefinitionKind.SUITE
        ):
            for suite, body in zip((before, after), _pruned(before.body, after.body, words)):
                instead[id(suite)] = (replace(suite, body=body),)
    return _swapped(old, instead), _swapped(new, instead)


def _swapped(block: Block, instead: dict[int, Block]) -> Block:
    return tuple(kept for statement in block for kept in instead.get(id(statement), (statement,)))


def _test_name(statement: Statement) -> str | None:
    while isinstance(statement, Loop) and len(statement.body) == 1:
        statement = statement.body[0]
    return (
        statement.name
        if isinstance(statement, Definition) and statement.kind in (DefinitionKind.TEST, DefinitionKind.SUITE)
        else None
    )


def _by_name(block: Block) -> dict[str, Statement]:
    """Without the names that are used twice, since one such test may replace the other."""
    names = [_test_name(statement) for statement in block]
    counts = Counter(names)
    return {name: statement for name, statement in zip(names, block) if name and counts[name] == 1}


def _surroundings(block: Block, words: set[str]) -> list[object]:
    return [_shape(item) for item in block if _test_name(item) is None and not _is_fresh_name(item, words)]


def _is_fresh_name(statement: Statement, words: set[str]) -> bool:
    """Whether it only defines a name that the old file never used, and that no runner calls unasked."""
    if isinstance(statement, Import):
        return statement.alias not in words
    return (
        isinstance(statement, Definition)
        and statement.kind is not DefinitionKind.HOOK
        and statement.name not in words
    )


def _shape(value: object) -> object:
    """Equal for code that differs only in where it stands."""
    if isinstance(value, Token):
        return value.key
    if isinstance(value, tuple):
        return [_shape(item) for item in value]
    if is_dataclass(value):
        return type(value), [
            _shape(getattr(value, item.name)) for item in fields(value) if item.name != "line"
        ]
    return value
