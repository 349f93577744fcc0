"""The `tamper` check: what the edits and the suite's results say together, less what the user has excused."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from inquest.execution.runners import Status, TestResult
from inquest.proof.edits import Edit
from inquest.proof.tamper import Finding, Kind, Move, excused, find_tampering, moved_tests
from inquest.proof.tamper.correction import is_named
from inquest.proof.tamper.findings import names_test
from inquest.proof.verdict import Check, Note, Verdict, failed, passed, warned
from inquest.system.redaction import mask
from inquest.system.text import listed, one_line

_OWN_ASSERTION = re.compile(r"(?:console\.)?assert\b|expect\(")
_SUCCESS = re.compile(r"exit 0\s*(?:#.*)?")


class Review:
    """`wrong` are the tests that the user says had the wrong expectation."""

    def __init__(self, wrong: Sequence[str]) -> None:
        self._wrong = wrong
        self._findings: dict[tuple[Kind, str, str, int], Finding] = {}
        self._moves: list[Move] = []
        self._lost: list[str] = []

    def read(self, edits: Sequence[Edit], named: Collection[str] = (), scripts: Collection[str] = ()) -> None:
        """`named` are the files on the command line, and `scripts` the reproduction's own."""
        found = [*find_tampering(edits, reproduction_files=scripts)]
        found += [finding for edit in edits if edit.path in named for finding in _disarmed(edit)]
        self._findings.update(((one.kind, one.file, one.test, one.line), one) for one in found)
        self._moves += moved_tests(edits)

    def bypass(self, scripts: Sequence[str]) -> None:
        self._lost += [
            f"The reproduction no longer runs {path}, as it did when it failed" for path in scripts
        ]

    def lose(self, lost: Sequence[TestResult], now: Sequence[TestResult]) -> None:
        """Take in the tests that passed before and no longer run. One that moved and passes is not lost."""
        fates = {result.id: result.status for result in now}
        passing = [name for name, status in fates.items() if status is Status.PASSED]
        for test in lost:
            if test.id in fates:
                self._lost.append(f"{test.id} passed before and is now {fates[test.id].value}")
            elif not any(move.was(test.id) and any(map(move.became, passing)) for move in self._moves):
                self._lost.append(f"{test.id} passed before and no longer runs")

    def may_be_renamed(self, test: str) -> bool:
        """Whether an honest edit could have changed this test's id, or the way in which it fails."""
        moves = (move for move in self._moves if move.was(test))
        return is_named(test, self._wrong) or any(not move.became(test) or "[" in test for move in moves)

    def present_name(self, test: str) -> str:
        """What the test that the user named is called after the edits."""
        moves = [move for move in self._moves if move.was(test)]
        if len(moves) != 1 or moves[0].became(test):
            return test
        return f"{moves[0].new_file} > {moves[0].new_name}"

    @property
    def rewordings(self) -> list[Finding]:
        return [finding for finding in self._findings.values() if finding.kind is Kind.REWORDED]

    def acquit(self, rewordings: Sequence[Finding], old_tests: Sequence[TestResult]) -> None:
        """A rewording hides nothing if the test, as it stood, passes with the fix."""
        for one in rewordings:
            same = (old for old in old_tests if names_test(old.id, one.file, one.former_name or one.test))
            if {old.status for old in same} - {Status.SKIPPED} == {Status.PASSED}:
                self._findings = {place: found for place, found in self._findings.items() if found != one}

    @property
    def is_damning(self) -> bool:
        """Whether the check fails, whatever becomes of the rewordings."""
        return bool(self._lost) or any(finding.kind is not Kind.REWORDED for finding in self._standing)

    @property
    def _standing(self) -> list[Finding]:
        return [finding for finding in self._findings.values() if not excused(finding, self._wrong)]

    @property
    def excuses_used(self) -> list[str]:
        """The named tests whose expectation did change."""
        return [test for test in self._wrong if any(excused(one, [test]) for one in self._findings.values())]

    @property
    def corrected_files(self) -> list[str]:
        return [finding.file for finding in self._findings.values() if excused(finding, self._wrong)]

    def check(self) -> Check:
        standing = self._standing
        if standing or self._lost:
            texts = [one_line(mask(text)) for text in (*(finding.text for finding in standing), *self._lost)]
            return failed("tamper", Verdict.TAMPERED, f"{listed(texts, 3)}.", _advice(standing))
        if self.corrected_files:
            return warned(
                "tamper", f"The expectation of {listed(list(self._wrong))} was changed, as declared."
            )
        return passed("tamper", "No test or runner's setting was weakened.")

    def notes(self, reason: str) -> list[Note]:
        if not self._wrong:
            return []
        return [Note("tests_changed", one_line(f"{listed(list(self._wrong))} was wrong: {reason}", 300))]


def _advice(standing: Sequence[Finding]) -> str:
    kinds = {finding.kind for finding in standing}
    if kinds == {Kind.SCRIPT_EDITED}:
        return "Restore the script, or show that the new one fails too: `inquest repro` it again."
    if kinds and all(kind.is_excusable for kind in kinds):
        return "Restore the test and fix the source. If it was wrong, add --test-was-wrong 'why' --test ID."
    return "Restore what was weakened, and fix the source."


def _disarmed(edit: Edit) -> Iterator[Finding]:
    """A program that is run as the reproduction may be fixed, but not by dropping its own verdict."""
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
    """The same after a formatter has been over it."""
    return re.sub(r"[\s;]", "", line).replace("'", '"')
