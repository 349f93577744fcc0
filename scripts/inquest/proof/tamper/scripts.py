"""A reproduction's script may gain checks and be tidied after it was seen to fail, and nothing else."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from inquest.proof.edits import Edit
from inquest.proof.tamper.compare import AssertionIndex, VersionPair
from inquest.proof.tamper.facts import Facts, ParsedTest, PlainCall
from inquest.proof.tamper.findings import Finding, Kind
from inquest.proof.tamper.lines import meaningful_lines
from inquest.proof.tamper.suites import reader_of
from inquest.syntax.languages import language_of, statements_of
from inquest.syntax.statements import Definition, DefinitionKind, Import, all_statements, code_of
from inquest.syntax.tokens import key


def edited_script(edit: Edit) -> Iterator[Finding]:
    if edit.before is None:
        return
    if edit.after is None:
        changes = [(1, "it is gone")]
    else:
        try:
            changes = list(_changed_code(edit) if language_of(edit.path) else _changed_lines(edit))
        except RecursionError:
            changes = list(_changed_lines(edit))
    for line, detail in changes[:1]:
        detail = f"the reproduction's script was edited after it failed: {detail}"
        yield Finding(Kind.SCRIPT_EDITED, edit.path, line, "", detail)


def _changed_lines(edit: Edit) -> Iterator[tuple[int, str]]:
    old, new = meaningful_lines(edit.old_text), meaningful_lines(edit.new_text)
    remaining = list(old.values())[::-1]
    for number, line in new.items():
        if remaining and remaining[-1] == line:
            remaining.pop()
        # A shell script's last command gives its exit code, so even an added line can hide a failure.
        elif not (remaining and line.startswith(("echo ", "set -e", "set -x", "test ", "[ ", "grep -q"))):
            yield number, "this line is new or changed"
    if remaining:
        yield max(new, default=1), "a line is gone"


def _changed_code(edit: Edit) -> Iterator[tuple[int, str]]:
    old, new = _whole(edit.path, edit.old_text), _whole(edit.path, edit.new_text)
    for finding in VersionPair(old, new, edit.old_text.split("\n"), AssertionIndex([])).findings():
        yield finding.line, finding.detail
    then = AssertionIndex([old.facts])
    last = max((check.line for check in new.facts.checks if then.covers(check)), default=0)
    last = max([last, *(step.line for step in new.facts.steps if then.runs(step))])
    for step in _unforgiving(edit.path, edit.new_text).steps:
        if step.line <= last and not step.kept and not step.prints and not then.runs(step):
            yield step.line, "this step is new"


def _whole(path: str, text: str) -> ParsedTest:
    """All that the script does as one test, in which even a print counts: the failure may be its output."""
    facts = _unforgiving(path, text)
    facts.steps = [replace(step, kept=False, prints=False) for step in facts.steps]
    return ParsedTest(path, (), 1, facts)


def _unforgiving(path: str, text: str) -> Facts:
    reader = reader_of(path, text)
    outline = reader.outline()
    facts = outline.top.facts
    for test in outline.tests:
        facts.add(test.facts)
    if isinstance(main := outline.names.get("main"), Definition) and not path.endswith((".py", "js", "ts")):
        facts.add(reader.helper(main, outline.names)[0].facts)
    for statement in all_statements(statements_of(path, text)):
        if isinstance(statement, Definition) and statement.kind is DefinitionKind.CLASS:
            body = " ".join(key(code_of(inner)) for inner in all_statements(statement.body))
            facts.steps.append(PlainCall(body, frozenset(), statement.line))
        elif isinstance(statement, Import):
            # Importing may be what fails, and another module may have a function of the same name.
            facts.steps.append(
                PlainCall(f"import {statement.module}", frozenset(), statement.line, kept=True)
            )
    return facts
