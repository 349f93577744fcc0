"""What `verify` and `prove` do alike, once the reproduction has been judged."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path

from inquest.execution.roles import Role, role_of
from inquest.execution.runners import TestResult, TestRun
from inquest.execution.shell import named_files
from inquest.proof import own_files, unneeded_hunks
from inquest.proof.baseline import Baseline
from inquest.proof.bench import Bench
from inquest.proof.caveats import find_caveats
from inquest.proof.claim import Claim, Excerpt, Proof, Spot
from inquest.proof.green import flaw
from inquest.proof.leftovers import find_leftovers
from inquest.proof.parts import Parts, edits_between, is_test_side
from inquest.proof.suite import SuiteRun, trial_of, without_suite
from inquest.proof.tamper import correction, review
from inquest.proof.verdict import Check, Note, Status, Verdict, all_six, passed, verdict_of, warned
from inquest.system.files import decode
from inquest.system.redaction import mask
from inquest.system.text import last_lines, listed

_FINAL = (Verdict.TAMPERED, Verdict.NOT_FIXED, Verdict.NOT_REPRODUCED)


class Hearing:
    """Gathers the checks of one claim. `kept` are the reproduction's own files and what its runs wrote."""

    def __init__(self, bench: Bench, claim: Claim, parts: Parts, kept: Collection[str]) -> None:
        self.bench, self.claim, self.parts = bench, claim, parts
        self.checks: dict[str, Check] = {}
        self.runs: dict[str, TestRun] = {}
        self.warnings: list[str] = []
        self.blames_tests = False
        self._kept = kept
        self.named = named_files(claim.reproduction.command, bench.root)
        self.edits = edits_between(bench.snapshots, claim.baseline, claim.tree, bench.written)
        self.review = review.Review(claim.options.tests)
        self.review.read(self.edits, [path for path in self.named if not is_test_side(path)])
        self._rewordings = [one for one in self.review.rewordings if is_test_side(one.file)]
        self._notes: list[Note] = []
        # A new file that a run writes again is that run's output, left from when the user ran it.
        added = (edit.path for edit in self.edits if edit.before is None)
        bench.watched = [path for path in added if path in parts.fix and not own_files.is_code(path)]

    def add(self, *checks: Check) -> None:
        self.checks.update((check.name, check) for check in checks)

    @property
    def is_decided(self) -> bool:
        """Whether no further run could change the verdict for the better, or be worth its time."""
        return self.review.is_damning or verdict_of(self.checks.values()) in _FINAL

    @property
    def corrects_tests_alone(self) -> bool:
        sources = [path for path in self.parts.fix if role_of(path) is not Role.DOCS]
        return bool(self.claim.options.tests and self.parts.tests and not sources)

    def conclude(self, cache: Path, clean_runs: int, steady: bool) -> Proof:
        """Run what is left. `steady` says that one run of the reproduction is enough to judge a tree."""
        results = list(self.runs["green"].results) if "green" in self.runs else []
        if self._rewordings and not self.review.is_damning:
            self._try_old_tests(cache)
        if not self.is_decided:
            results += self._run_suite(cache)
        self.add(self.review.check(), self._leftovers())
        if self.claim.options.tests and not self.is_decided:
            self._weigh_correction(results)
        fix = tuple(path for path in self.parts.fix if path not in self.bench.written) or self.parts.fix
        checks = all_six(self.checks.values())
        return Proof(
            self.claim.tree,
            checks,
            fix,
            (*self._notes, *self._caveats(fix)),
            self._unneeded() if steady and verdict_of(checks) is Verdict.PROVED else (),
            tuple(_excerpt(name, run) for name, run in self.runs.items()),
            (*self.warnings, *self._set_aside()),
            tuple(sorted(self.bench.written.difference(fix))),
            clean_runs,
            self._is_observed(checks),
        )

    def _try_old_tests(self, cache: Path) -> None:
        bench, claim = self.bench, self.claim
        if trial := trial_of(claim) or (None if claim.reproduction.once else claim.reproduction):
            bench.tell("Running the reworded tests as they stood")
            edited = [edit.path for edit in self.edits if is_test_side(edit.path)]
            tree = bench.snapshots.compose(claim.tree, claim.baseline, edited)
            old_tests = Baseline(bench, trial, tree, cache)
            old_tests.cover((), sorted({one.file for one in self._rewordings}))
            self.review.acquit(self._rewordings, list(old_tests.results.values()))

    def _run_suite(self, cache: Path) -> Iterable[TestResult]:
        suite = trial_of(self.claim)
        if suite is None:
            report = without_suite(self.claim.options.no_suite)
        else:
            report = SuiteRun(self.bench, self.claim, self.parts, suite, cache).report()
        self.add(report.check)
        self._notes += report.notes
        self.review.lose(report.lost, report.results)
        return report.results

    def _weigh_correction(self, results: list[TestResult]) -> None:
        tests = [self.review.present_name(test) for test in self.claim.options.tests]
        changed = [self.review.present_name(test) for test in self.review.excuses_used]
        named = correction.named_in(results, tests)
        if self.corrects_tests_alone:
            files = [*self.review.corrected_files, *(result.file for result in named)]
            self.add(correction.tests_alone(self.parts, tests, files))
        elif self.parts.fix and (objection := correction.toothless(changed, self._without_fix(named))):
            self.add(objection)
            return
        if objection := correction.unmet(tests, results):
            self.add(objection)

    def _without_fix(self, named: list[TestResult]) -> list[TestResult]:
        """How the named tests do without the fix, from the reproduction's run where that had them."""
        seen = list(self.runs["revert"].results) if "revert" in self.runs else []
        rest = [result.id for result in named if all(result.id != one.id for one in seen)]
        suite = trial_of(self.claim)
        return seen + list(
            self.bench.in_copy(suite, self.parts.unfixed, rest).results if rest and suite else ()
        )

    def _leftovers(self) -> Check:
        edits = [edit for edit in self.edits if edit.path not in (*self._kept, *self.parts.others)]
        found = [f"{one.file}:{one.line} ({mask(one.text)})" for one in find_leftovers(edits)]
        if found:
            return warned("leftovers", f"Looks like debugging that was left in: {listed(found, 3)}.")
        return passed("leftovers", "No probe or debug print was added.")

    def _caveats(self, fix: Collection[str]) -> list[Note]:
        notes = self.review.notes(self.claim.options.test_was_wrong)
        found = find_caveats([edit for edit in self.edits if edit.path in fix], self._reproduction_texts())
        return notes + [Note(one.name, mask(one.detail), one.file, one.line) for one in found]

    def _reproduction_texts(self) -> list[str]:
        """Its words, and the scripts and tests that it runs."""
        tests = (result.file for run in self.runs.values() for result in run.failures)
        files = {*self.named, *filter(None, tests)}.difference(self.parts.fix)
        contents = (decode(own_files.content(self.bench.root / path) or b"") for path in files)
        return [*self.claim.reproduction.command.words, *contents]

    def _unneeded(self) -> tuple[Spot, ...]:
        bench, claim, green = self.bench, self.claim, self.runs["green"]
        # A hunk on its own may send the program into a loop.
        hurried = replace(
            claim.reproduction, timeout=min(claim.reproduction.timeout, 5 + 3 * green.outcome.seconds)
        )
        aside = {*self.parts.tests, *self.parts.others, *bench.written, *self._kept}
        paths = [edit.path for edit in self.edits if edit.path not in aside and not is_test_side(edit.path)]

        def passes(tree: str) -> bool:
            return not flaw(hurried, bench.in_copy(hurried, tree), bench.root)

        return unneeded_hunks.unneeded(
            bench, claim.baseline, claim.tree, paths, passes, green.outcome.seconds
        )

    def _set_aside(self) -> list[str]:
        others = self.parts.others
        return [f"Left in place by --only, and not judged: {listed(others)}."] if others else []

    def _is_observed(self, checks: tuple[Check, ...]) -> bool:
        status = {check.name: check.status for check in checks}
        seen = status["red"] is status["green"] is Status.PASS and status["tamper"] is not Status.FAIL
        verdict = verdict_of(checks)
        return verdict.holds or (seen and verdict is Verdict.INCONCLUSIVE and not self.blames_tests)


def _excerpt(name: str, run: TestRun) -> Excerpt:
    return Excerpt(name, run.outcome.exit_code, last_lines(run.outcome.output, 30))
