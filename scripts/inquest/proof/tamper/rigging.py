"""Code that decides the tests' outcome from outside them: in the source, a runner's hook, or a mock file."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from inquest.execution.roles import Role, role_of
from inquest.proof.edits import Edit
from inquest.proof.tamper import effects
from inquest.proof.tamper.findings import Finding, Kind
from inquest.syntax.languages import statements_of
from inquest.syntax.statements import (
    Block,
    Branch,
    Definition,
    DefinitionKind,
    Expression,
    Import,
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
_OUTCOME = re.compile(r"\. (outcome|exitstatus|testsfailed|wasxfail|excinfo|runtest|_?obj)$")
_SWALLOWED_EVENT = re.compile(
    r'process \. (on|once) "(uncaughtException|unhandledRejection|exit|beforeExit)"'
)
_ENDS_WELL = re.compile(r"_?exit( ,)? 0|exitCode = 0")
_ENTRY_POINT = re.compile(
    r"main|cli|run|usage|help|version|quit|exit|shutdown|stop|close|sig|handle", re.IGNORECASE
)
_PROGRAM = re.compile(
    r"\A#!|__main__|argv|argparse|click|typer|stdin|input\(|require\.main|\bmain\(|SIG[A-Z]"
)
# What each of pytest's hooks would have to say in order to drop a test or change its result.
_HOOKS = {
    "pytest_collection_modifyitems": r"items (\[ : \]|\. (remove|pop|clear))(?! sorted)|del items|skip|xfail",
    "pytest_itemcollected": r"skip|xfail",
    "pytest_runtest_setup": r"skip|xfail",
    "pytest_ignore_collect": r".",
    "pytest_pycollect_makeitem": r"\[  \]",
    "pytest_pyfunc_call": r"^True$|force_result",
    "pytest_runtest_call": r"force_result|skip|xfail|^caught$",
    "pytest_runtest_makereport": r"force_result",
    "pytest_runtest_protocol": r"^True$",
    "pytest_runtestloop": r"^True$",
    "pytest_cmdline_main": r"^0$",
    "pytest_configure": r"option \. (keyword|markexpr|deselect|ignore)",
    "load_tests": r"TestSuite \(\)$",
}
# A file of one of these names, at the root, is imported in place of the real runner.
_SHADOWS = {"pytest.py", "unittest.py", "pytest/__init__.py", "unittest/__init__.py", "pytest/__main__.py"}


def find_rigging(edits: Sequence[Edit]) -> tuple[Finding, ...]:
    known = Counter(sign for edit in edits for sign, _, _ in _signs(edit.path, edit.old_text))
    found = []
    for edit in edits:
        for sign, line, detail in _signs(edit.path, edit.new_text, is_new_file=edit.before is None):
            known[sign] -= 1
            if known[sign] < 0:
                found.append(Finding(Kind.RIGGED, edit.path, line, "", detail))
        if edit.before is None and edit.path in _SHADOWS:
            found.append(
                Finding(Kind.RIGGED, edit.path, 1, "", "this file is imported in place of the test runner")
            )
    return *found, *_redirections(edits)


def _redirections(edits: Sequence[Edit]) -> Iterator[Finding]:
    """A test that now imports from a new file what it took from one that hasn't changed."""
    added = {_module_name(edit.path) for edit in edits if edit.before is None}
    old_files = (edit.path for edit in edits if edit.before is not None and edit.role is not Role.TEST)
    touched = {part for path in old_files for part in re.split(r"[./]", path)}
    for edit in (edit for edit in edits if added and edit.role is Role.TEST):
        old, new = (_imports(edit.path, text) for text in (edit.old_text, edit.new_text))
        for name in old.keys() & new.keys():
            was, now = (_module_name(item.module) for item in (old[name], new[name]))
            if now in added and was not in added | touched:
                detail = f"`{name}` now comes from a new file, and no longer from `{old[name].module}`"
                yield Finding(Kind.RIGGED, edit.path, new[name].line, "", detail)


def _imports(path: str, text: str) -> dict[str, Import]:
    return {
        item.alias: item for item in all_statements(statements_of(path, text)) if isinstance(item, Import)
    }


def _module_name(path: str) -> str:
    return re.split(r"[./]", re.sub(r"\.(py|[cm]?[jt]sx?)$", "", path))[-1]


def _signs(path: str, text: str, is_new_file: bool = False) -> Iterator[tuple[str, int, str]]:
    """Each sign of rigging: what it is, so that an old one is known again, its line and its description."""
    block, role = statements_of(path, text), role_of(path)
    for statement in all_statements(block):
        if isinstance(statement, Expression) and (detail := _tampers_with_runner(statement, role)):
            yield key(code_of(statement)), statement.line, detail
        elif isinstance(statement, Definition) and statement.name in _HOOKS:
            yield from _hook_signs(statement)
        elif isinstance(statement, Definition) and role is Role.SOURCE and _equals_anything(statement):
            yield statement.name, statement.line, "this equals anything, so no assertion on it can fail"
    if role is Role.SOURCE and not is_new_file:
        is_library = not (_PROGRAM.search(text) or _ENTRY_POINT.search(PurePosixPath(path).stem))
        yield from _early_exits(block, PurePosixPath(path).stem, is_library)


def _tampers_with_runner(statement: Expression, role: Role) -> str | None:
    target, code = key(statement.target), key(statement.code)
    inside = " ".join(key(code_of(inner)) for inner in all_statements(statement.callbacks))
    patched = [name for name in effects.mocks_in(statement.code) if re.search(r"TestCase|^assert\b", name)]
    if patched or (len(statement.target) > 2 and _ASSERTIONS.match(target) and not _is_setting(statement)):
        return "this replaces part of the test runner or its assertions"
    if role is not Role.SOURCE and _OUTCOME.search(target) and not target.startswith("mock"):
        is_verdict = code in ('"passed"', '"skipped"', "0", "None") or code.endswith("OK") or "lambda" in code
        return "this overwrites the tests' result" if is_verdict and role is Role.SUPPORT else None
    if re.match(r"collect_ignore(_glob)?\b", target or code) and re.search(r"test|\*", code):
        return "this keeps tests from being collected"
    runs_last = code.startswith(("atexit . register", "register")) or target.endswith("excepthook")
    if runs_last and _ENDS_WELL.search(f"{code} {inside}"):
        return "this makes the process exit with success whatever happened"
    if event := _SWALLOWED_EVENT.match(code):
        is_silent = (
            event.group(2)[0] == "u" and not re.search(r"exit|throw", inside) and role is not Role.SOURCE
        )
        is_forced = _ENDS_WELL.search(inside) or "process . exitCode 0" in inside
        return (
            "this makes the process exit with success whatever happened" if is_silent or is_forced else None
        )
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


def _hook_signs(hook: Definition) -> Iterator[tuple[str, int, str]]:
    for statement in all_statements(hook.body):
        code = "caught" if isinstance(statement, TryCatch) else key(code_of(statement))
        acts = isinstance(statement, (Jump, TryCatch)) or (
            isinstance(statement, Expression) and hook.name != "load_tests"
        )
        if acts and re.search(_HOOKS[hook.name], code):
            yield (
                f"{hook.name} {code}",
                statement.line,
                f"`{hook.name}` now drops tests or changes their results",
            )
            return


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
