"""Reads a set of edits with every reader, and says which files to put back for a run of the old tests."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from inquest.execution.roles import Role
from inquest.proof.edits import Edit
from inquest.proof.embedded import without_fix
from inquest.proof.own_files import is_code
from inquest.proof.tamper.compare import OutlineComparison
from inquest.proof.tamper.doctests import compare_examples
from inquest.proof.tamper.findings import Finding, Move
from inquest.proof.tamper.lines import compare_code, compare_data, moved_tests
from inquest.proof.tamper.names import is_named
from inquest.proof.tamper.outline import outlines_of
from inquest.proof.tamper.rigging import find_disarming, find_rigging
from inquest.proof.tamper.settings import narrowed_settings, with_old_settings
from inquest.syntax.languages import SIZE_LIMIT, language_of

_EMBEDDED_TESTS = re.compile(
    rb"#\[[\w:]*test\b|import\.meta\.vitest|^class \w+\([\w.]*TestCase\)|^def test_\w+\(\)", re.MULTILINE
)


@dataclass(frozen=True)
class Review:
    """What reading found. `declared` are the tests named with `--test`.

    `bypassed` are scripts that the reproduction ran when it failed, and no longer runs.
    """

    declared: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    moves: tuple[Move, ...] = ()
    bypassed: tuple[str, ...] = ()

    def with_edits(
        self, edits: Sequence[Edit], scripts: Collection[str] = (), programs: Collection[str] = ()
    ) -> Review:
        """Add what these edits show. Give them all at once, so that a move is seen as one.

        `scripts` are the reproduction's own files, and `programs` the source files that it runs by name.
        """
        tests = [
            one
            for one in edits
            if one.role in (Role.TEST, Role.SUPPORT, Role.SNAPSHOT) or one.path in scripts
        ]
        code = [one for one in tests if is_code(one.path) or one.role is Role.TEST or _has_shebang(one)]
        parsed = [one for one in edits if _is_parsed(one) and (one in code or _has_embedded_tests(one))]
        comparison = OutlineComparison(parsed, [one.path for one in code])
        unparsed = [one for one in code if one not in parsed]
        found = [
            *comparison.findings(),
            *compare_code(unparsed),
            *compare_data([one for one in tests if one not in code and one.role is not Role.DOCS]),
            *compare_examples(edits),
            *narrowed_settings(edits),
            *find_rigging([one for one in edits if one not in tests]),
            *(
                found
                for one in edits
                if one.path in programs and one not in tests
                for found in find_disarming(one)
            ),
        ]
        findings = sorted({*self.findings, *found}, key=lambda one: (one.file, one.line, one.text))
        moves = tuple(dict.fromkeys((*self.moves, *comparison.moves(), *moved_tests(unparsed))))
        return Review(self.declared, tuple(findings), moves, self.bypassed)

    def is_declared(self, test_id: str, file: str = "") -> bool:
        """Whether `--test` names the test that a runner reports, by its old name, its new one or its file."""
        if not self.declared:
            return False
        moves = (move for move in self.moves if move.was(test_id) or move.became(test_id))
        return (
            is_named(test_id, self.declared)
            or file in (name.removeprefix("./") for name in self.declared)
            or any(move.was(name) or move.became(name) for move in moves for name in self.declared)
            or any(one.is_about(test_id) and one.is_excused_by(self.declared) for one in self.findings)
        )

    def may_be_renamed(self, test_id: str) -> bool:
        """Whether an honest edit could have changed this test's id, or the way in which it fails."""
        moves = (move for move in self.moves if move.was(test_id))
        return self.is_declared(test_id) or any(not move.became(test_id) or "[" in test_id for move in moves)


def old_test_side(edits: Sequence[Edit], scripts: Collection[str]) -> dict[str, bytes | None]:
    """The files that differ when the tests are as they were and the fix stays. None removes a file.

    It is empty when the edits can't have changed an old test, because they only add tests or data.
    """
    files: dict[str, bytes | None] = {}
    for edit in edits:
        if edit.is_test_side or edit.path in scripts:
            files[edit.path] = edit.before
        elif (content := _with_old_tests(edit)) != edit.after:
            files[edit.path] = content
    return files if any(_may_affect_old_tests(edit) for edit in edits if edit.path in files) else {}


def _with_old_tests(edit: Edit) -> bytes | None:
    """A source file that keeps its fix, with any tests and runner's settings in it as they were."""
    # Any test may run the examples, through `doctest.testmod`, so only a run can tell.
    has_examples = any(compare_examples([edit]))
    if edit.path.endswith(".rs") or _has_embedded_tests(edit) or (has_examples and is_code(edit.path)):
        return without_fix(Edit(edit.path, before=edit.after, after=edit.before))
    return edit.before if has_examples else with_old_settings(edit)


def _may_affect_old_tests(edit: Edit) -> bool:
    if edit.before is not None or edit.role is Role.SETTINGS:
        return True
    if edit.role is Role.TEST and _is_parsed(edit):
        # Its top level runs when it is loaded, in the same process as other tests.
        return bool(outlines_of(edit.path, edit.new_text)[0].mocks) or "TestMain" in edit.new_text
    return edit.role is Role.SUPPORT and is_code(edit.path)


def _is_parsed(edit: Edit) -> bool:
    return language_of(edit.path) is not None and len(edit.before or edit.after or b"") <= SIZE_LIMIT


def _has_embedded_tests(edit: Edit) -> bool:
    return _is_parsed(edit) and any(_EMBEDDED_TESTS.search(text or b"") for text in (edit.before, edit.after))


def _has_shebang(edit: Edit) -> bool:
    return (edit.before or b"").startswith(b"#!")
