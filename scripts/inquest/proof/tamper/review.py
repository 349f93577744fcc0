"""The `tamper` check: what the edits and the suite's results say together, less what the user has excused."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from inquest.execution.roles import role_of
from inquest.execution.runners import Status, TestResult
from inquest.proof.edits import TEST_SIDE, Edit
from inquest.proof.model import Caveat, Check, Verdict, failed, passed, warned
from inquest.proof.tamper import Finding, Kind, Move, excused, find_tampering, moved_tests
from inquest.proof.tamper.correction import is_named
from inquest.proof.tamper.findings import names_test
from inquest.system.redaction import mask
from inquest.system.text import listed, one_line

_OWN_ASSERTION = re.compile(r"(?:console\.)?assert\b|expect\(")
_SUCCESS = re.compile(r"exit 0\s*(?:#.*)?")


@dataclass(frozen=True)
class Review:
    """What was found weakened. `declared` are the tests that the user says had the wrong expectation.

    `lost` has a sentence for each test or script that ran before and no longer does.
    """

    declared: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    moves: tuple[Move, ...] = ()
    lost: tuple[str, ...] = ()

    def with_edits_since_red(
        self, edits: Sequence[Edit], scripts: Collection[str], bypassed: Sequence[str]
    ) -> Review:
        """`scripts` are the reproduction's own files, and `bypassed` those that it no longer runs."""
        found = (*self.findings, *find_tampering(edits, reproduction_files=scripts))
        lost = (f"The reproduction no longer runs {path}, as it did when it failed" for path in bypassed)
        return Review(
            self.declared, _distinct(found), (*self.moves, *moved_tests(edits)), (*self.lost, *lost)
        )

    def with_lost_tests(self, lost: Sequence[TestResult], now: Sequence[TestResult]) -> Review:
        """Add the tests that passed before and no longer run. One that moved and passes is not lost."""
        statuses = {result.id: result.status for result in now}
        passing = [name for name, status in statuses.items() if status is Status.PASSED]
        said = list(self.lost)
        for test in lost:
            if test.id in statuses:
                said.append(f"{test.id} passed before and is now {statuses[test.id].value}")
            elif not any(move.was(test.id) and any(map(move.became, passing)) for move in self.moves):
                said.append(f"{test.id} passed before and no longer runs")
        return replace(self, lost=tuple(said))

    def dismiss(self, old_tests: Sequence[TestResult]) -> Review:
        """Drop each rewording whose test, as it stood, passes with the fix."""

        def is_harmless(one: Finding) -> bool:
            same = (old for old in old_tests if names_test(old.id, one.file, one.former_name or one.test))
            return {old.status for old in same} - {Status.SKIPPED} == {Status.PASSED}

        kept = (one for one in self.findings if not (_is_reworded_test(one) and is_harmless(one)))
        return replace(self, findings=tuple(kept))

    def may_be_renamed(self, test: str) -> bool:
        """Whether an honest edit could have changed this test's id, or the way in which it fails."""
        moves = (move for move in self.moves if move.was(test))
        return is_named(test, self.declared) or any(not move.became(test) or "[" in test for move in moves)

    def present_name(self, test: str) -> str:
        """What the test that the user named is called after the edits."""
        moves = list(dict.fromkeys(move for move in self.moves if move.was(test)))
        if len(moves) != 1 or moves[0].became(test):
            return test
        return f"{moves[0].new_file} > {moves[0].new_name}"

    @property
    def reworded_files(self) -> list[str]:
        return sorted({finding.file for finding in self.findings if _is_reworded_test(finding)})

    @property
    def has_blocking_finding(self) -> bool:
        """Whether the check fails even if every rewording is dismissed."""
        return bool(self.lost) or any(finding.kind is not Kind.REWORDED for finding in self._unexcused)

    @property
    def _unexcused(self) -> list[Finding]:
        return [finding for finding in self.findings if not excused(finding, self.declared)]

    @property
    def declared_and_changed(self) -> list[str]:
        return [test for test in self.declared if any(excused(one, [test]) for one in self.findings)]

    @property
    def corrected_files(self) -> list[str]:
        return [finding.file for finding in self.findings if excused(finding, self.declared)]

    def check(self) -> Check:
        unexcused = self._unexcused
        if unexcused or self.lost:
            texts = [one_line(mask(text)) for text in (*(finding.text for finding in unexcused), *self.lost)]
            return failed("tamper", Verdict.TAMPERED, f"{listed(texts, 3)}.", _advice(unexcused))
        if self.corrected_files:
            return warned("tamper", f"The expectation of {listed(self.declared)} was changed, as declared.")
        return passed("tamper", "No test or runner's setting was weakened.")

    def caveats(self, reason: str) -> list[Caveat]:
        if not self.declared:
            return []
        return [Caveat("tests_changed", one_line(f"{listed(self.declared)} was wrong: {reason}", 300))]


def review_edits(edits: Sequence[Edit], named: Collection[str], declared: Sequence[str]) -> Review:
    """Read the edits for tampering. `named` are the files on the reproduction's command line."""
    programs = (edit for edit in edits if edit.path in named and not edit.is_test_side)
    found = (*find_tampering(edits), *(finding for edit in programs for finding in _dropped_own_checks(edit)))
    return Review(tuple(declared), _distinct(found), moved_tests(edits))


def _distinct(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    return tuple({(one.kind, one.file, one.test, one.line): one for one in findings}.values())


def _is_reworded_test(finding: Finding) -> bool:
    return finding.kind is Kind.REWORDED and role_of(finding.file) in TEST_SIDE


def _advice(unexcused: Sequence[Finding]) -> str:
    kinds = {finding.kind for finding in unexcused}
    if kinds == {Kind.SCRIPT_EDITED}:
        return "Restore the script, or show that the new one fails too: `inquest repro` it again."
    if kinds and all(kind.is_excusable for kind in kinds):
        return "Restore the test and fix the source. If it was wrong, add --test-was-wrong 'why' --test ID."
    return "Restore what was weakened, and fix the source."


def _dropped_own_checks(edit: Edit) -> Iterator[Finding]:
    """Findings in a program that is itself the reproduction: it may be fixed, but must keep its checks."""
    lines = [line.rstrip() for line in edit.new_text.split("\n")]
    kept = {_bare(line) for line in lines}
    body, _, entry = edit.old_text.partition("if __name__")
    own = [*body.split("\n"), *(line.strip() for line in entry.split("\n"))]
    if any(_OWN_ASSERTION.match(line) and _bare(line) not in kept for line in own):
        yield Finding(
            Kind.EXPECTATION_CHANGED, edit.path, 1, "", "an assertion of its own is changed or gone"
        )
    commands = [number for number, line in enumerate(lines, 1) if line and not line.lstrip().startswith("#")]
    for number, line in edit.added_lines().items() if edit.before else ():
        if _SUCCESS.fullmatch(line) and (number != commands[-1] or len(commands) == 1):
            yield Finding(Kind.RIGGED, edit.path, number, "", "it exits 0 before it has done its work")


def _bare(line: str) -> str:
    """The line without the spacing, semicolons and quote style that a formatter may change."""
    return re.sub(r"[\s;]", "", line).replace("'", '"')
