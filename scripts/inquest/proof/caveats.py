"""Fixes that deserve a second look: they hide the error, or single out the reproduction."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from inquest.execution.roles import Role
from inquest.proof.edits import Edit
from inquest.proof.embedded import without_tests
from inquest.proof.model import Caveat
from inquest.proof.own_files import is_code
from inquest.proof.swallowed_errors import hides_error, unparsed_catch_alls
from inquest.proof.tamper.conditions import is_literal
from inquest.proof.tamper.names import names_test
from inquest.proof.tamper.outline import outlines_of
from inquest.syntax import lexer
from inquest.syntax.languages import javascript, language_of, python, statements_of
from inquest.syntax.statements import (
    Block,
    Branch,
    Definition,
    Expression,
    Jump,
    Statement,
    TryCatch,
    all_statements,
    code_of,
)
from inquest.syntax.tokens import Code, Token, all_tokens, find, key, levels, number, split, text_at
from inquest.system.text import one_line

_SWALLOWED = "the fix catches an error and carries on without dealing with it"
_UNDER_TEST = re.compile(
    r"PYTEST_\w+|JEST_WORKER_ID|NODE_TEST_CONTEXT|\bVITEST\w*|\"_?(pytest|unittest)\" (not )?in "
    r"|modules \. get \"pytest|cfg ! test|defined \? (Minitest|RSpec|Test)\b|\bBATS_\w+|env \. test \?"
    r"|(NODE_ENV|MODE|RAILS_ENV|APP_ENV)\W{0,6} [!=]==? \"test\"|\"test\" [!=]==? process"
    r"|typeof (jest|vi|describe|it|expect)\b"
    r"|testing \. Testing|Lookup \"test\.v\"|\"[^\" ]{0,40}test[^\" ]{0,40}\" in sys \. argv"
)
_CALLER = re.compile(
    r"_getframe|inspect \. (stack|currentframe)|extract_stack|f_back|\. stack\b|\bcaller\b|argv|PROGRAM_NAME"
)
_TEST_NAME = re.compile(r'"[^" ]{0,80}(test|repro)', re.IGNORECASE)
_EQUALS = ("==", "===", "!=", "!==", "is", "in")
_SEARCHES = {"startswith", "startsWith", "endswith", "endsWith", "includes", "equals", "contains"}
_SHAPE = re.compile(r"\b(len|length|size|count|ndim|version_info)\b|%")
_TYPE_NAMES = {"string", "number", "object", "function", "undefined", "boolean", "symbol", "bigint"}
# Numbers that general code compares with: the calendar's, angles, ports, statuses and integers' limits.
_LIMITS = {
    *(12, 13, 23, 24, 28, 29, 30, 31, 59, 60, 90, 180, 270, 360, 365, 366, 3600, 86400),
    *(80, 443, 200, 201, 204, 301, 302, 304, 307, 308, 400, 401, 403, 404, 405, 409, 429, 500, 502, 503, 504),
    *(2**power - less for power in range(5, 65) for less in (0, 1)),
}
_ORDINARY_NUMBERS = {*range(13), 100, 1000, *_LIMITS}
_STANDARD_NAME = re.compile(
    r"(?i)(utf|ucs|sha|base|iso|cp|latin|u?int|float|[hre]s|http/|tlsv?|x86)[-_.\d]+([bl]e)?"
    r"|127\.0\.0\.1|0\.0\.0\.0|nan|-?inf(inity)?|null|none|true|false"
)


def find_caveats(fix: Sequence[Edit], values: Collection[str], failure: str = "") -> tuple[Caveat, ...]:
    """`values` are the literals of the reproduction, as `values_of_bug` and `values_in` give them.

    `failure` is what the reproduction printed without the fix.
    """
    sources = [edit for edit in fix if edit.role is Role.SOURCE and is_code(edit.path)]
    before = [one for edit in sources for one in all_statements(_parse(edit.path, edit.old_text))]
    blocks = {edit: _parse(edit.path, edit.new_text) for edit in sources}
    after = [one for block in blocks.values() for one in all_statements(block)]
    functions = {one.name: one for one in after if isinstance(one, Definition)}

    def identity(statement: Statement) -> str:
        if isinstance(statement, (TryCatch, Branch)) and hides_error(statement, functions, failure):
            return f"hides {key(getattr(statement, 'caught', ()))}"
        return key(code_of(statement))

    known = Counter(map(identity, before))
    vocabulary = {_value(token) for one in before for token in all_tokens(code_of(one))}
    old_rules = set(map(_rule, before))
    found: list[Caveat] = []
    for edit, block in blocks.items():
        constants = {
            key(one.target): one.code
            for one in block
            if isinstance(one, Expression)
            and one.target
            and is_literal(one.code)
            and identity(one) not in known
        }
        hidden = [] if language_of(edit.path) else list(unparsed_catch_alls(edit))
        for statement in all_statements(block):
            known[identity(statement)] -= 1
            if known[identity(statement)] >= 0:
                continue
            if language_of(edit.path) and hides_error(statement, functions, failure):
                hidden.append(statement.line)
            # A branch that already gave this answer for these values was only reworked.
            suspect = () if _answers(statement) and _rule(statement) in old_rules else values
            if detail := _special_case(
                statement, _with_constants(code_of(statement), constants), suspect, vocabulary
            ):
                found.append(Caveat("special_cased", detail, edit.path, statement.line))
        found += _fixed_answers(edit, block, before, values)
        found += (Caveat("swallowed_exception", _SWALLOWED, edit.path, line) for line in hidden)
    return tuple(dict.fromkeys(found))


def values_of_bug(test_file: Edit, failing: Sequence[str]) -> set[str]:
    """The literals that show the bug: those of the failing tests, and of those only the new ones if any are.

    `failing` has the ids of the tests that fail without the fix. With none in this file, all of it counts.
    """
    path, text = test_file.path, test_file.new_text
    values = values_in(text)
    outlines = outlines_of(path, text) if language_of(path) else []
    if tests := [
        one for one in outlines if one.is_test and any(names_test(name, path, one.title) for name in failing)
    ]:
        words = {word for test in tests for word in test.words}
        # The tables and constants that those tests name, and rows, which have lost their table's name.
        shared = (item for one in outlines if not one.is_test for item in one.items)
        words.update(*(item.words for item in shared if item.is_row or text_at(item.code, 0) in words))
        values = {word.removeprefix('"').removesuffix('"') for word in words if not word.isidentifier()}
    added = values_in("\n".join(["", *test_file.added_lines().values(), ""]))
    return (values & added) or values


def values_in(text: str) -> set[str]:
    """The strings and numbers of source in any language."""
    values: set[str] = set()
    for quotes in (r'"((?:[^"\\\n]|\\.){0,500})"', r"'((?:[^'\\\n]|\\.){0,500})'", r"`([^`\n]{0,500})`"):
        values.update(found.replace("\\'", "'").replace('\\"', '"') for found in re.findall(quotes, text))
    numbers = re.findall(r"(?<![\w.])\d[\d_]{0,30}(?:\.\d{1,30})?(?!\w)", text)
    values.update(token.key for item in set(numbers) for token in lexer.read(item, javascript.DIALECT))
    return values - {""}


def _parse(path: str, text: str) -> Block:
    if language_of(path):
        return statements_of(path, without_tests(path, text))
    # In another language each line is a statement, and the line after a condition is taken for its body.
    lines = [
        re.sub(r" (=|-eq) ", " == ", line) if "[ " in line else line for line in text.split("\n")[:20_000]
    ]
    code = [lexer.read(line[:500], python.DIALECT) for line in lines]
    return tuple(
        Branch(at, line, (Jump(at, following[text_at(following, 0) in ("return", "echo") :]),))
        if line[0].text in ("if", "elif", "elsif", "when")
        else Expression(at, line)
        for at, (line, following) in enumerate(zip(code, [*code[1:], ()]), 1)
        if line
    )


def _rule(statement: Statement) -> tuple[tuple[str, ...], ...]:
    """The literals that it compares with, and those that it then gives."""
    parts = (_compared(code_of(statement)), _answers(statement))
    return tuple(tuple(token.key for token in part) for part in parts)


def _special_case(statement: Statement, code: Code, values: Collection[str], vocabulary: set[str]) -> str:
    spelled = key(code)
    if _UNDER_TEST.search(spelled) or (_CALLER.search(spelled) and _TEST_NAME.search(spelled)):
        return "the fix behaves differently when a test is running"
    singled = _singled_out(statement, code, values, vocabulary) or _copied_table(statement, values)
    return singled and f"the fix tests for {one_line(singled, 60)}, which is the reproduction's own value"


def _singled_out(statement: Statement, code: Code, values: Collection[str], vocabulary: set[str]) -> str:
    """The reproduction's value that the statement compares with, if general code would have no use for it."""
    if isinstance(statement, Branch) and "%" in map(key, zip(code)):
        return ""  # A remainder is shared by many inputs.
    answers = _answers(statement)
    inputs = [token for token in _compared(code) if _value(token) in values]
    is_whole_input = len({token.key for token in inputs}) > 1 and "in" not in map(key, zip(code))
    # A limit may have a name or a next value, as 60 minutes are "an hour". It has no price.
    gives_amount = any((number(token.key) or 0) not in {*_LIMITS, *range(13)} for token in answers)
    compared = [
        token
        for token in inputs
        if not _STANDARD_NAME.fullmatch(_value(token))
        and (gives_amount or is_whole_input or number(token.key) not in _LIMITS)
    ]
    gives_expected = any(_value(token) in values and _is_telling(token) for token in answers)
    for token in compared:
        if gives_expected and (_is_telling(token) or is_whole_input):
            return token.key
        is_shortcut = bool(answers) and not token.is_string and not _SHAPE.search(key(code))
        if (
            _is_telling(token)
            and _value(token) not in vocabulary
            and (_looks_like_data(token) or is_shortcut)
        ):
            return token.key
    return ""


def _fixed_answers(
    edit: Edit, block: Block, before: Sequence[Statement], values: Collection[str]
) -> Iterator[Caveat]:
    """The functions that worked their result out, and now only return the one that the test expects."""

    def constant(function: Definition) -> list[Token]:
        only = function.body[0] if len(function.body) == 1 else None
        return list(all_tokens(only.code)) if isinstance(only, Jump) and is_literal(only.code) else []

    old = [one for one in before if isinstance(one, Definition)]
    computed = {one.name for one in old if one.body} - {one.name for one in old if constant(one)}
    for one in (one for one in all_statements(block) if isinstance(one, Definition)):
        if one.name in computed and any(
            _value(part) in values and _is_telling(part) for part in constant(one)
        ):
            detail = f"`{one.name}` now only returns the value that the reproduction expects"
            yield Caveat("special_cased", detail, edit.path, one.body[0].line)


def _copied_table(statement: Statement, values: Collection[str]) -> str:
    """The key of a new table that holds nothing but the reproduction's inputs and answers."""
    is_table = (
        isinstance(statement, Expression) and text_at(statement.code, 0) == "{" and is_literal(statement.code)
    )
    entries = [token for token in all_tokens(code_of(statement)) if _value(token)] if is_table else []
    is_copied = all(_value(token) in values for token in entries) and sum(map(_is_telling, entries)) > 1
    return entries[0].key if is_copied and ":" in key(code_of(statement)) else ""


def _answers(statement: Statement) -> list[Token]:
    """The literals that a branch, or a conditional expression, gives as its result."""
    if isinstance(statement, Branch):
        results = [one.code for one in statement.body if isinstance(one, (Jump, Expression))]
    else:
        code = getattr(statement, "code", ())
        parts = (
            split(code, "if", "else", "?", ":", "return", "=>") if find(code, ("if", "?", "=>")) >= 0 else []
        )
        results = [part for part in parts if not any(_compared(part))]
    tokens = (token for code in results if is_literal(code) for token in all_tokens(code))
    return [token for token in tokens if _value(token) or token.text.lower() in ("true", "false")]


def _looks_like_data(token: Token) -> bool:
    """Whether it is a particular input, and not a keyword, a name or a limit that general code would know."""
    if token.is_string:
        return bool(re.search(r"\d\d|\w.* .*\w \w|@\w|\w[/.]\w.*\.\w", token.content))
    return abs(number(token.key) or 0) not in _ORDINARY_NUMBERS


def _with_constants(code: Code, constants: dict[str, Code]) -> Code:
    filled = (
        (token._replace(inner=_with_constants(token.inner, constants)),)
        if token.inner
        else constants.get(token.text, (token,))
        for token in code
    )
    return tuple(token for part in filled for token in part)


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
        return len(re.sub(r"\\.|\W", "", token.content)) > 1 and token.content not in (
            *_TYPE_NAMES,
            "__main__",
        )
    return number(token.key) not in (0, 1)
