"""Fixes that deserve a second look: they hide the error, or single out the reproduction."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from inquest.execution.roles import Role
from inquest.proof.edits import Edit
from inquest.proof.embedded import without_tests
from inquest.proof.model import Caveat
from inquest.proof.tamper import effects
from inquest.proof.tamper.conditions import is_literal
from inquest.syntax import lexer
from inquest.syntax.languages import javascript, language_of, statements_of
from inquest.syntax.statements import (
    Block,
    Branch,
    Expression,
    Jump,
    Statement,
    TryCatch,
    With,
    all_statements,
    code_of,
)
from inquest.syntax.tokens import Code, Token, all_tokens, calls, key, levels, number, split, text_at
from inquest.system.text import one_line

SWALLOWED = "swallowed_exception"
SPECIAL_CASED = "special_cased"

_UNDER_TEST = re.compile(
    r"PYTEST_\w+|JEST_WORKER_ID|NODE_TEST_CONTEXT|\bVITEST\w*|\"_?(pytest|unittest)\" (not )?in "
    r"|modules \. get \"pytest|cfg ! test"
    r"|(NODE_ENV|MODE)\W{0,6} [!=]==? \"test\"|\"test\" [!=]==? process|typeof (jest|vi|describe|it|expect)\b"
    r"|testing \. Testing|Lookup \"test\.v\"|\"[^\" ]{0,40}test[^\" ]{0,40}\" in sys \. argv"
)
_CALLER = re.compile(
    r"_getframe|inspect \. (stack|currentframe)|extract_stack|f_back|\. stack\b|\. caller\b|argv"
)
_TEST_NAME = re.compile(r'"[^" ]{0,80}(test|repro)', re.IGNORECASE)
_BROAD = {"", "Exception", "BaseException"}
_EQUALS = ("==", "===", "!=", "!==", "is", "in")
_SEARCHES = {"startswith", "startsWith", "endswith", "endsWith", "includes", "equals", "contains"}
_BOUNDARIES = {0.0, 1.0}
_SMALL = 12
_SHAPE = re.compile(r"\b(len|length|size|count|ndim|version_info)\b|%")
_TYPE_NAMES = {
    "string",
    "number",
    "object",
    "function",
    "undefined",
    "boolean",
    "symbol",
    "bigint",
    "__main__",
}


def find_caveats(fix: Sequence[Edit], reproduction_texts: Sequence[str]) -> tuple[Caveat, ...]:
    """`reproduction_texts` are its command line, and the source of its scripts and failing tests."""
    values = {value for text in reproduction_texts for value in _values_in(text)}
    sources = [edit for edit in fix if edit.role is Role.SOURCE and language_of(edit.path)]
    before = [item for edit in sources for item in all_statements(_parse(edit.path, edit.old_text))]
    known = Counter(map(_identity, before))
    old_values = {value for item in before for value in map(_value, _compared(code_of(item)))}
    old_rules = set(map(_rule, before))
    found = {}
    for edit in sources:
        block = _parse(edit.path, edit.new_text)
        constants = {
            key(item.target): item.code
            for item in block
            if isinstance(item, Expression)
            and item.target
            and is_literal(item.code)
            and _identity(item) not in known
        }
        for statement in all_statements(block):
            known[_identity(statement)] -= 1
            if known[_identity(statement)] < 0:
                code = _with_constants(code_of(statement), constants)
                # A branch that already gave this answer for these values was only reworked.
                suspect = set() if _answers(statement) and _rule(statement) in old_rules else values
                for name, detail in _concerns(statement, code, suspect, old_values):
                    found[name, edit.path, statement.line] = Caveat(name, detail, edit.path, statement.line)
    return tuple(found.values())


def _parse(path: str, text: str) -> Block:
    return statements_of(path, without_tests(path, text))


def _identity(statement: Statement) -> str:
    if isinstance(statement, TryCatch):
        return f"catch {key(statement.caught)} {_swallows(statement)}"
    return key(code_of(statement))


def _rule(statement: Statement) -> tuple[tuple[str, ...], ...]:
    """The literals that it compares with, and those that it then gives."""
    parts = (_compared(code_of(statement)), _answers(statement))
    return tuple(tuple(token.key for token in part) for part in parts)


def _concerns(
    statement: Statement, code: Code, values: set[str], old_values: set[str]
) -> Iterator[tuple[str, str]]:
    if _hides_error(statement):
        yield SWALLOWED, "the fix catches an error and carries on without dealing with it"
    spelled = key(code)
    if _UNDER_TEST.search(spelled) or (_CALLER.search(spelled) and _TEST_NAME.search(spelled)):
        yield SPECIAL_CASED, "the fix behaves differently when a test is running"
    elif singled := _singled_out(statement, code, values, old_values):
        yield (
            SPECIAL_CASED,
            f"the fix tests for {one_line(singled, 60)}, which is the reproduction's own value",
        )


def _hides_error(statement: Statement) -> bool:
    if isinstance(statement, TryCatch):
        return _swallows(statement)
    if isinstance(statement, With):
        return effects.hides_errors(statement.context)
    if isinstance(statement, (Expression, Jump)):
        handlers = {
            parentheses.inner[0].text
            for name, parentheses in calls(statement.code)
            if _is_catch(name, parentheses)
        }
        is_recovered = key(statement.code) == "recover ()"
        return is_recovered or any(
            item.name in handlers and _is_idle(item.body) for item in statement.callbacks
        )
    return False


def _is_catch(name: str, parentheses: Token) -> bool:
    return name.rpartition(".")[2] == "catch" and bool(parentheses.inner)


def _swallows(attempt: TryCatch) -> bool:
    if key(attempt.caught) in ("ImportError", "ModuleNotFoundError", "StopIteration", "KeyboardInterrupt"):
        return False
    if key(attempt.caught) in _BROAD:
        acts = (
            item
            for item in all_statements(attempt.handler)
            if isinstance(item, Expression) and not item.target
        )
        returns = (item for item in all_statements(attempt.handler) if isinstance(item, Jump))
        is_computed = any(any(calls(item.code)) for item in returns)
        return not is_computed and all(effects.prints(item.code) for item in acts) and _is_unused(attempt)
    return _is_idle(attempt.handler)


def _is_unused(attempt: TryCatch) -> bool:
    return not any(
        isinstance(item, Expression) and item.target and any(calls(item.code))
        for item in all_statements(attempt.handler)
    )


def _is_idle(handler: Block) -> bool:
    """Whether a handler does no more than log, and give a constant or a value that it already had."""
    for statement in handler:
        if not isinstance(statement, (Expression, Jump)):
            return False
        is_value = isinstance(statement, Jump) or bool(statement.target)
        is_plain = is_literal(statement.code) or not any(given.inner for _, given in calls(statement.code))
        if not (effects.prints(statement.code) or (is_value and is_plain)):
            return False
    return True


def _singled_out(statement: Statement, code: Code, values: set[str], old_values: set[str]) -> str:
    """The reproduction's value that the statement compares with, if it is no ordinary boundary."""
    compared = [token for token in _compared(code) if _value(token) in values]
    answers = _answers(statement)
    is_pinned = any(_value(token) in values and _is_telling(token) for token in answers)
    is_whole_input = len({token.key for token in compared}) > 1
    is_about_shape = bool(_SHAPE.search(key(code)))
    for token in compared:
        # A value that the code already compared with is part of its vocabulary.
        is_new = _is_telling(token) and _value(token) not in old_values
        # Any test file has small numbers, and honest code compares with them.
        stands_out = token.is_string or abs(number(token.key) or 0) > _SMALL
        is_shortcut = not is_about_shape and (is_whole_input or bool(answers))
        if (is_pinned and (_is_telling(token) or is_whole_input)) or (is_new and (stands_out or is_shortcut)):
            return token.key
    return _tabled(statement, values)


def _tabled(statement: Statement, values: set[str]) -> str:
    """The key of a new table that holds nothing but the reproduction's inputs and answers."""
    is_table = (
        isinstance(statement, Expression) and text_at(statement.code, 0) == "{" and is_literal(statement.code)
    )
    entries = [token for token in all_tokens(code_of(statement)) if _value(token)] if is_table else []
    is_copied = all(_value(token) in values for token in entries) and sum(map(_is_telling, entries)) > 1
    return entries[0].key if is_copied and ":" in key(code_of(statement)) else ""


def _with_constants(code: Code, constants: dict[str, Code]) -> Code:
    filled = (
        (token._replace(inner=_with_constants(token.inner, constants)),)
        if token.inner
        else constants.get(token.text, (token,))
        for token in code
    )
    return tuple(token for part in filled for token in part)


def _answers(statement: Statement) -> list[Token]:
    """The literals that a branch gives as its result."""
    body = statement.body if isinstance(statement, Branch) else ()
    results = [item.code for item in body if isinstance(item, (Jump, Expression)) and is_literal(item.code)]
    return [
        token
        for code in results
        for token in all_tokens(code)
        if _value(token) or token.text.lower() in ("true", "false")
    ]


def _compared(code: Code) -> Iterator[Token]:
    """The literals that the code compares something with, or looks something up among."""
    for level in levels(code):
        for at, token in enumerate(level):
            previous, following = text_at(level, at - 1) if at else "", text_at(level, at + 1)
            previous = text_at(level, at - 2) if previous == "-" and at > 1 else previous
            is_left = following in ("==", "===", "=>") and previous not in ("%", "+", "*", "/", "&")
            is_operand = is_left or previous in (*_EQUALS, "case")
            is_member = token.is_string and following == "in"
            is_searched = previous in _SEARCHES and token.text == "("
            is_index = token.text == "[" and at > 0 and previous not in (*_EQUALS, "case", "&&", "and")
            is_table = token.text == "{" and following in ("[", ".")
            if is_table or ((is_operand or is_member or is_searched) and not is_index and following != "."):
                entries = [entry[:1] for entry in split(token.inner)] if is_table else [(token,)]
                yield from (
                    inner
                    for entry in entries
                    if is_literal(entry)
                    for inner in all_tokens(entry)
                    if _value(inner)
                )


def _value(token: Token) -> str:
    return (
        token.content
        if token.is_string
        else token.key
        if not token.inner and number(token.key) is not None
        else ""
    )


def _is_telling(token: Token) -> bool:
    """Whether comparing with it is more than a check for nothing, for one, for a separator or for a type."""
    if token.is_string:
        return len(re.sub(r"\\.|\W", "", token.content)) > 1 and token.content not in _TYPE_NAMES
    return number(token.key) not in _BOUNDARIES


def _values_in(text: str) -> set[str]:
    """The strings, numbers and words of a command line or of source in any language."""
    values = set(text.split()) if "\n" not in text.strip() else set()
    for quotes in (r'"((?:[^"\\\n]|\\.){0,500})"', r"'((?:[^'\\\n]|\\.){0,500})'", r"`([^`\n]{0,500})`"):
        values.update(found.replace("\\'", "'").replace('\\"', '"') for found in re.findall(quotes, text))
    numbers = re.findall(r"(?<![\w.])\d[\d_]{0,30}(?:\.\d{1,30})?(?!\w)", text)
    values.update(token.key for item in set(numbers) for token in lexer.read(item, javascript.DIALECT))
    return values - {""}
