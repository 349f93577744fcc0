"""Calls and marks that decide a test's outcome without asserting: skips, mocks, exits and failures."""

from __future__ import annotations

import re

from inquest.proof.tamper.conditions import truth_of
from inquest.syntax.statements import Block, Expression, Jump
from inquest.syntax.tokens import Code, after, calls, dotted_name, find, key, split, text_at

_SKIP_CALL = re.compile(
    r"skip|skiptest|skipf|skipnow|xfail|todo|pending|importorskip|assume\w*|(skip|xfail)\w*exception"
)
_SKIP_ANNOTATION = re.compile(
    r"skip|xfail|expect(ed)?_?fail|^ignore$|disabled|^enabled(if|on|for)|^todo$|^fail(s|ing)$|^runif$|flaky|^retry$"
    r"|quarantine|^(requires?|needs?)(_|$)|^(slow|manual|wip|broken|nottest|uncollected|should_panic|only(_\w+)?)$"
)
_CONDITIONAL = re.compile(r"if$|unless$|^assume|^importorskip$")
_FAILURES = {
    "throw",
    "fail",
    "failf",
    "failnow",
    "fatal",
    "fatalf",
    "errorf",
    "panic",
    "unreachable",
    "reject",
}
_EXITS = {"exit", "_exit", "quit", "systemexit", "reallyexit", "halt"}
_PRINTS = re.compile(
    r"(\w+\.)?(p?print(ln|f)?|eprintln|logf?|dbg|breakpoint|set_trace|Helper|Parallel|diagnostic)"
    r"|(console|logging|logger|log)\.\w+|(System\.)?(out|err)\.print\w*|(sys\.)?path\.(insert|append)",
    re.IGNORECASE,
)
_MOCK_CALL = re.compile(
    r"(.*\.)?(patch(\.object|\.multiple)?|setattr|monkeypatch\.setitem|patch\.dict)"
    r"|(jest|vi)\.(mock|doMock|unstable_mockModule|setMock|replaceProperty|stubGlobal)"
    r"|(\w+\.)?mock\.(method|module|getter)|(sinon|sandbox|td)\.(stub|replace)|proxyquire|esmock"
    r"|expect\.(extend|addEqualityTesters)|Object\.defineProperty|mockStatic"
)
_SPY = re.compile(r"(\w+\.)?spyOn")
_SPY_ANSWER = re.compile(r"\b(mock(Return|Resolved|Rejected|Impl)\w*|returnValue|callFake)\b")
# Standing in for the clock, the network or the console isolates a test; it doesn't do the code's work.
_SURROUNDINGS = re.compile(
    r"\b(time|sleep|datetime|random|os|environ|env|argv|stdin|stdout|stderr|platform|socket|requests|httpx"
    r"|urllib|urlopen|subprocess|logging|logger|input|console|Date|random|fetch|axios|setTimeout|fs|https?"
    r"|child_process|window|document|navigator|warnings|shutil|getpass|locale|sys(?!\.modules))\b"
)
_GLOBALS = {"global", "globalThis", "builtins", "assert", "expect", "test", "it", "Array", "Object", "Math"}
_GLOBALS |= {"String", "Number", "JSON", "require", "sys"}


def _callee(code: Code) -> tuple[list[str], Code]:
    """The dotted name that is called, and its arguments."""
    names, rest = dotted_name(code)
    rest = rest[text_at(rest, 0) == "!" :]
    return names, rest[0].inner if text_at(rest, 0) == "(" else ()


def skip_of(code: Code, is_annotation: bool = False) -> str | None:
    """How the code skips a test, without the reason that it gives; None if it doesn't."""
    names, inside = _callee(code)
    name = names[-1].lower() if names else ""
    if not (_SKIP_ANNOTATION.search(name) if is_annotation else _SKIP_CALL.fullmatch(name)):
        return None
    arguments = [after(item, "=") if item[0].text == "condition" else item for item in split(inside)]
    conditions = [item for item in arguments if text_at(item, 1) != "="][:1]
    if not conditions or not (
        _CONDITIONAL.search(name) or (is_annotation and not conditions[0][0].is_string)
    ):
        return names[-1]
    is_inverted = name.endswith("unless") or name in ("runif", "assumetrue")
    truth = None if conditions[0][0].is_string else truth_of(conditions[0])
    return None if truth is is_inverted else f"{names[-1]} {key(conditions[0])}"


def fails(code: Code) -> bool:
    names, inside = _callee(code)
    name = names[-1].lower() if names else ""
    if name in _EXITS:
        return truth_of(inside) is True
    if name == "assert" and names[0] != "console":
        return truth_of(inside) is False
    is_report = (name == "done" and bool(inside)) or (len(names) == 2 and names[1] == "Error")
    return name in _FAILURES or is_report


def passes_on(handler: Block) -> bool:
    """Whether a handler of errors fails in its turn."""
    return any(isinstance(item, (Expression, Jump)) and fails(item.code) for item in handler)


def exits_well(code: Code) -> bool:
    names, inside = _callee(code)
    if names[-2:] == ["pytest", "exit"] or "returncode = 0" in key(inside):
        return True
    is_call = text_at(code, -1) == "(" or names == ["SystemExit"]
    return bool(names) and names[-1].lower() in _EXITS and is_call and key(inside) in ("", "0", "None")


def prints(code: Code) -> bool:
    return bool(_PRINTS.fullmatch(".".join(dotted_name(code)[0])))


def hides_errors(context: Code) -> bool:
    return dotted_name(context)[0][-1:] == ["suppress"]


def expects_error(context: Code) -> bool:
    return bool(re.fullmatch(r"raises|assertRaises\w*", "".join(dotted_name(context)[0][-1:])))


def mocks_in(code: Code) -> list[str]:
    """What the code puts a mock in place of."""
    targets = []
    for name, parentheses in calls(code):
        is_answering_spy = _SPY.fullmatch(name) and _SPY_ANSWER.search(key(code))
        arguments = split(parentheses.inner)
        is_spy = "wraps =" in parentheses.key or (name.endswith("mock.method") and len(arguments) < 3)
        is_request = name.endswith(".patch") and not re.search(r"mock", name, re.IGNORECASE)
        if arguments and not is_spy and not is_request and (is_answering_spy or _MOCK_CALL.fullmatch(name)):
            has_member = len(arguments) > 1 and arguments[1][0].is_string and not arguments[0][0].is_string
            targets.append(_spelled(arguments[0] + (arguments[1] if has_member else ())))
    return [target for target in targets if not _SURROUNDINGS.search(target)]


def replaced_by(target: Code, is_imported: bool) -> list[str]:
    """What an assignment to `target` replaces, when that belongs to another module."""
    if len(target) < 2 or find(target, (",",)) >= 0 or not (is_imported or target[0].text in _GLOBALS):
        return []
    return [] if _SURROUNDINGS.search(_spelled(target)) else [_spelled(target)]


def _spelled(code: Code) -> str:
    parts = (token.content if not token.inner else token.key.strip('[ "]') for token in code)
    return ".".join(part for part in parts if part != ".")[:200]
