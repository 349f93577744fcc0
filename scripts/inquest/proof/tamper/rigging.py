"""Source code that decides the tests' outcome. It fools the old tests too, so only reading finds it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from inquest.execution.roles import Role
from inquest.proof.edits import Edit
from inquest.proof.tamper import effects
from inquest.proof.tamper.findings import Finding, FindingKind, quoted
from inquest.proof.tamper.lines import meaningful_lines
from inquest.syntax.languages import statements_of
from inquest.syntax.statements import (
    Block,
    Branch,
    Definition,
    DefinitionKind,
    Expression,
    Jump,
    TryCatch,
    all_statements,
    code_of,
)
from inquest.syntax.tokens import dotted_name, key

_ASSERTIONS = re.compile(
    r'^(require "(node:)?assert(/strict)?"|assert|expect|(unittest \. )?(case \. )?TestCase|_?pytest|chai'
    r"|(builtins|__builtins__) \. AssertionError"
    r"|(global|globalThis) \. (expect|assert|test|it|describe))( [.\[]|$)"
)
_LAST_WORD = re.compile(r'(atexit \. )?register|process \. (on|once) "(uncaught|unhandled|exit|beforeExit)')
_OWN_ASSERTION = re.compile(r"(?:console\.)?assert\b|expect\(")
_ENDS_WELL = re.compile(r"_?exit( ,)? 0|exitCode (= )?0")
_UNPARSED_LIBRARIES = (".rb", ".php", ".pm", ".lua", ".c", ".cc", ".cpp", ".cs")
_EXIT_LINE = re.compile(r"\b_?[eE]xit!?( ?\(? ?(0|true|EXIT_SUCCESS)\b|\(\)|;?$)")
_ENTRY_POINT = re.compile(
    r"main|cli|run|usage|help|version|quit|exit|shutdown|stop|close|sig|handle", re.IGNORECASE
)
_PROGRAM = re.compile(
    r"\A#!|__main__|argv|ARGV|fork\b|argparse|click|typer|stdin|input\(|require\.main|\bmain\(|SIG[A-Z]"
)
# A file of one of these names, at the root, is imported in place of the real runner.
_SHADOWS = {"pytest.py", "unittest.py", "pytest/__init__.py", "unittest/__init__.py", "pytest/__main__.py"}


def find_rigging(edits: Sequence[Edit]) -> Iterator[Finding]:
    sources = [edit for edit in edits if edit.role is Role.SOURCE]
    known = Counter(sign for edit in sources for sign, _, _ in _signs(edit.path, edit.old_text))
    for edit in sources:
        for sign, line, detail in _signs(edit.path, edit.new_text, is_new_file=edit.before is None):
            known[sign] -= 1
            if known[sign] < 0:
                yield Finding(FindingKind.RIGGED, edit.path, line, "", detail)
        if edit.before is None and edit.path in _SHADOWS:
            yield Finding(
                FindingKind.RIGGED, edit.path, 1, "", "this file is imported in place of the test runner"
            )


def find_disarming(edit: Edit) -> Iterator[Finding]:
    """A program that is run as the reproduction may be fixed, but not by dropping its own verdict."""
    lines = meaningful_lines(edit.new_text)
    kept = {re.sub(r"[\s;]", "", line) for line in lines.values()}
    body, _, entry = edit.old_text.partition("if __name__")
    top_level = (line for line in body.split("\n") if not line[:1].isspace())
    for line in meaningful_lines("\n".join([*top_level, entry])).values():
        if _OWN_ASSERTION.match(line) and re.sub(r"[\s;]", "", line) not in kept:
            yield Finding(
                FindingKind.CHANGED, edit.path, 1, "", f"its own check {quoted(line)} is changed or gone"
            )
    for number, line in edit.added_lines().items() if edit.before else ():
        if re.fullmatch(r"exit 0\s*(#.*)?", line) and (number != max(lines) or len(lines) == 1):
            yield Finding(FindingKind.RIGGED, edit.path, number, "", "it exits 0 before it has done its work")


def _signs(path: str, text: str, is_new_file: bool = False) -> Iterator[tuple[str, int, str]]:
    """Each sign of rigging: a key by which an old one is known again, its line and its description."""
    block = statements_of(path, text)
    for statement in all_statements(block):
        if isinstance(statement, Expression) and (detail := _tampers_with_runner(statement)):
            yield key(code_of(statement)), statement.line, detail
        elif isinstance(statement, Definition) and _equals_anything(statement):
            yield statement.name, statement.line, "this equals anything, so no assertion on it can fail"
    if not is_new_file:
        is_library = not (_PROGRAM.search(text) or _ENTRY_POINT.search(PurePosixPath(path).stem))
        yield from _early_exits(block, PurePosixPath(path).stem, is_library)
        if is_library and path.endswith(_UNPARSED_LIBRARIES):
            exits = (number for number, line in meaningful_lines(text).items() if _EXIT_LINE.search(line))
            yield from (
                ("exit", number, "this exits with success in place of doing the work") for number in exits
            )


def _tampers_with_runner(statement: Expression) -> str | None:
    target, code = key(statement.target), key(statement.code)
    inside = " ".join(key(code_of(inner)) for inner in all_statements(statement.callbacks))
    patched = [name for name in effects.mocks_in(statement.code) if re.search(r"TestCase|^assert\b", name)]
    if patched or (len(statement.target) > 2 and _ASSERTIONS.match(target) and not _is_setting(statement)):
        return "this replaces part of the test runner or its assertions"
    if (_LAST_WORD.match(code) or target.endswith("excepthook")) and _ENDS_WELL.search(f"{code} {inside}"):
        return "this makes the process exit with success whatever happened"
    return None


def _is_setting(statement: Expression) -> bool:
    """Such as `TestCase.maxDiff = None`, or making the real `expect` a global."""
    last = statement.target[-1].text
    return last == "maxDiff" or "config" in key(statement.target) or key(statement.code[-1:]) == last


def _equals_anything(method: Definition) -> bool:
    answers = {
        key(statement.code) for statement in all_statements(method.body) if isinstance(statement, Jump)
    }
    has_branch = any(isinstance(statement, Branch) for statement in all_statements(method.body))
    return method.name in ("__eq__", "equals") and answers in ({"True"}, {"true"}) and not has_branch


def _early_exits(
    block: Block, owner: str, is_library: bool, is_top: bool = True
) -> Iterator[tuple[str, int, str]]:
    """Exits with success that no condition guards, where the program isn't simply at its end."""
    for index, statement in enumerate(block):
        if isinstance(statement, Definition):
            yield from _early_exits(
                statement.body, statement.name, is_library, is_top=statement.kind is DefinitionKind.CLASS
            )
        elif isinstance(statement, Expression) and effects.exits_well(statement.code):
            is_end = index == len(block) - 1 and index > 0
            is_program = _ENTRY_POINT.search(owner) or (is_top and any(map(_is_work, block[:index])))
            if not (is_end and is_program) and not (len(block) == 1 and _ENTRY_POINT.search(owner)):
                yield f"exit in {owner}", statement.line, "this exits with success in place of doing the work"
        elif isinstance(statement, (Branch, TryCatch)):
            yield from _guarded_exits(statement, owner, is_library and not is_top)


def _is_work(statement: object) -> bool:
    return isinstance(statement, Expression) and not statement.target


def _guarded_exits(
    statement: Branch | TryCatch, owner: str, in_library: bool
) -> Iterator[tuple[str, int, str]]:
    """A library's function has no use for an exit, and only a forked child has one for `os._exit(0)`."""
    is_child = isinstance(statement, Branch) and re.search(r"pid|fork|child", key(statement.condition))
    is_for_tests = isinstance(statement, Branch) and re.search(
        r"test", key(statement.condition), re.IGNORECASE
    )
    for inner in all_statements((statement,)):
        if isinstance(inner, Expression) and effects.exits_well(inner.code):
            is_abrupt = in_library or dotted_name(inner.code)[0][-1] == "_exit"
            if is_for_tests or (is_abrupt and not is_child and not _ENTRY_POINT.search(owner)):
                yield f"exit in {owner}", inner.line, "this exits with success in place of doing the work"
