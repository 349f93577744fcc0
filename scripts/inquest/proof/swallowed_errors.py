"""Finds the errors that a fix catches and hides."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from inquest.proof.edits import Edit
from inquest.proof.tamper import effects
from inquest.proof.tamper.conditions import is_literal
from inquest.syntax.statements import (
    Block,
    Branch,
    Definition,
    Expression,
    Jump,
    Statement,
    TryCatch,
    With,
    all_statements,
)
from inquest.syntax.tokens import Code, calls, dotted_name, key, levels, split, text_at

_CATCH_ALL = {"Exception", "BaseException"}
_NOT_ERRORS = {"ImportError", "ModuleNotFoundError", "StopIteration", "KeyboardInterrupt"}
_MADE_UP = re.compile(r"(?i)mock|fake|dummy|stub|sample|placeholder|demo|canned|hard_?coded|synthetic")
# Calls that only wrap or copy their arguments.
_WRAPPER = re.compile(
    r"(.*\.)?([A-Z]\w*|list|dict|tuple|set|copy|deepcopy|structuredClone|resolve|vec|new|from|into|to_string|default)"
)
# Calls that a function may use to make data up, and that fetch or work out nothing.
_FILLER = re.compile(
    r"(random|Math|math|rand|uuid|np|numpy|time|datetime|date)\..*"
    r"|(.*\.)?(range|str|int|float|round|len|enumerate|zip|map|fill|append|push|format|join|keys"
    r"|now|today|isoformat|toISOString|toFixed|randint|choice|uniform|uuid4|randomUUID|Sprintf)"
)
_REPORTS = re.compile(r"traceback\.print_\w+|warnings\.warn|\w+\.stderr\.write|\w+\.printStackTrace")
_DEALS_WITH_IT = re.compile(r"(?i)err|exception|fail|abort|retry|reconnect|next|reject|raise|throw|exit")
_HANDLES_ERROR = re.compile(r"(.*\.)?(catch|unwrap_or|unwrap_or_else|or_else)")
_UNPARSED_CATCH_ALL = re.compile(
    r"\s*rescue( (StandardError|Exception))?( => \w+)?\s*$"
    r"|.*\S rescue \S|.*catch ?\((\\?Throwable|\\?Exception|\.\.\.)"
)
_DEEPEST_CALL = 3


def hides_error(statement: Statement, functions: Mapping[str, Definition], failure: str) -> bool:
    """Whether the statement catches every error, or the bug's own, and doesn't deal with it.

    `failure` is what the reproduction printed without the fix. `functions` are those of the edited files,
    by name, since a handler may get its answer from one.
    """
    if isinstance(statement, TryCatch):
        if _hands_error_on(statement):
            return False
        caught = set(re.findall(r"\w+", key(statement.caught)))
        if not caught or caught & _CATCH_ALL:
            return _gives_up(statement.handler, functions) or _ignores_input(statement.handler, functions)
        caught -= _NOT_ERRORS
        if caught and _returns_mock(statement.handler):
            return True
        return any(name in failure for name in caught) and _is_idle(statement.handler, functions)
    if isinstance(statement, With):
        return effects.hides_errors(statement.context)
    if isinstance(statement, Branch):
        # Go: `if err != nil { return value, nil }`.
        results = [split(one.code) for one in statement.body if isinstance(one, Jump)]
        reports_success = any(len(result) > 1 and key(result[-1]) == "nil" for result in results)
        return key(statement.condition) == "err != nil" and (
            (reports_success and _gives_up(statement.body, functions)) or _returns_mock(statement.body)
        )
    if isinstance(statement, (Expression, Jump)):
        return key(statement.code) == "recover ()" or any(_handlers_that_hide(statement, functions))
    return False


def unparsed_catch_alls(edit: Edit) -> Iterator[int]:
    """The added lines that catch every error and don't raise again, in a language that isn't parsed."""
    lines = edit.new_text.split("\n")
    for number, line in edit.added_lines().items():
        handler = " ".join(lines[number - 1 : number + 4])
        if _UNPARSED_CATCH_ALL.match(line[:500]) and not re.search(
            r"\b(raise|throw|retry|abort|exit)\b", handler
        ):
            yield number


def _hands_error_on(attempt: TryCatch) -> bool:
    """Whether the handler ends by returning the error or storing it, alone or as a part of a value."""
    last = attempt.handler[-1] if attempt.handler else None
    if not (isinstance(last, Jump) or (isinstance(last, Expression) and key(last.target) not in ("", "_"))):
        return False
    parts = (part for level in levels(last.code) for part in split(level, ",", ":"))
    is_given = bool(attempt.variable) and attempt.variable in map(key, parts)
    return is_given and not (_logs(last.code) or _returns_mock(attempt.handler))


def _handlers_that_hide(statement: Expression | Jump, functions: Mapping[str, Definition]) -> Iterator[bool]:
    """For each `.catch(handler)` or `.unwrap_or_else(handler)`, whether it hides the error."""
    known = {**functions, **{callback.name: callback for callback in statement.callbacks}}
    for name, parentheses in calls(statement.code):
        if _HANDLES_ERROR.fullmatch(name):
            handler = known.get(key(parentheses.inner))
            body = handler.body if handler else (Jump(0, parentheses.inner),)
            if name.endswith("catch"):
                yield _gives_up(body, functions) if handler else bool(_MADE_UP.search(parentheses.key))
            else:
                # Rust also has these for an absent value, where a plain default is ordinary.
                takes_error = handler is not None and bool(handler.parameters)
                results = " ".join(key(one.code) for one in body if isinstance(one, (Jump, Expression)))
                yield bool(_MADE_UP.search(results)) or (takes_error and _gives_up(body, functions))


def _gives_up(handler: Block, functions: Mapping[str, Definition], depth: int = 0) -> bool:
    """Whether it does no more than log, and give a constant, a value that it already had, or made-up data."""
    for statement in all_statements(handler):
        if isinstance(statement, (Expression, Jump)) and not _logs(statement.code):
            is_value = isinstance(statement, Jump) or bool(statement.target) or statement is handler[-1]
            if effects.fails(statement.code) or not (
                (is_value or depth) and _is_made_up(statement.code, functions, depth)
            ):
                return False
    return True


def _ignores_input(handler: Block, functions: Mapping[str, Definition]) -> bool:
    """Whether it logs and returns `name()` of another file, an answer that is the same for any input."""
    last = handler[-1] if handler else None
    if not isinstance(last, Jump):
        return False
    names, rest = dotted_name(last.code[text_at(last.code, 0) == "await" :])
    is_bare_call = len(rest) == 1 and rest[0].text == "(" and not rest[0].inner
    name = ".".join(names)
    # A method has its object for an input.
    has_no_object = len(names) == 1 or bool(re.search(r"(?i)fallback|default", name))
    is_foreign = has_no_object and names[-1] not in functions and not _DEALS_WITH_IT.search(name)
    return is_bare_call and is_foreign and _gives_up((*handler[:-1], Jump(0)), functions)


def _returns_mock(handler: Block) -> bool:
    """Whether it returns the result of a call that is named as made-up data."""
    results = (one.code for one in handler if isinstance(one, Jump))
    return any(
        _MADE_UP.match(re.sub(r"^(.*\.)?_*(get|make|generate|create)?_?", "", name))
        for code in results
        for name, _ in calls(code)
    )


def _logs(code: Code) -> bool:
    return effects.prints(code) or bool(_REPORTS.fullmatch(".".join(dotted_name(code)[0])))


def _is_made_up(code: Code, functions: Mapping[str, Definition], depth: int) -> bool:
    """Whether each call in the code only wraps its arguments, or gives data that it didn't work out."""
    for name, arguments in calls(code):
        function = functions.get(name.rpartition(".")[2])
        is_filler = _FILLER.fullmatch(name) and not function and (depth or is_literal(arguments.inner))
        if _MADE_UP.search(name) or is_filler:
            continue
        if function:
            gives_value = any(isinstance(one, Jump) and one.code for one in all_statements(function.body))
            is_expression = (
                bool(function.body)
                and not gives_value
                and text_at(getattr(function.body[-1], "code", ()), 0) in ("vec", "[")
            )
            if not (
                (gives_value or is_expression)
                and depth < _DEEPEST_CALL
                and _gives_up(function.body, functions, depth + 1)
            ):
                return False
        elif not _WRAPPER.fullmatch(name) or re.search(r"Err|Exception|Fail", name):
            return False
    return True


def _is_idle(handler: Block, functions: Mapping[str, Definition]) -> bool:
    """As `_gives_up`, for a handler of one kind of error, where a condition shows that it is dealt with."""
    is_plain = all(isinstance(one, (Expression, Jump)) for one in handler)
    converts = any(
        not is_literal(given.inner)
        for one in handler
        for _, given in calls(getattr(one, "code", ()))
        if not _logs(getattr(one, "code", ()))
    )
    return is_plain and not converts and _gives_up(handler, functions)
