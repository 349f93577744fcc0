"""The `tamper` check. The old tests' results with the fix decide, and failing that, reading does."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from inquest.execution.runners import Status, TestResult, TestRun
from inquest.proof.checks.suite import lost_tests
from inquest.proof.model import Caveat, Check, Verdict, failed, passed, skipped, warned
from inquest.proof.observations import Observations, OldTestsRun
from inquest.proof.runs import failure_text, is_part_of
from inquest.proof.tamper.findings import Finding, FindingKind
from inquest.proof.tamper.names import is_named
from inquest.system.redaction import mask
from inquest.system.text import listed, one_line

_MOST_CHANGES_SHOWN = 30
_NOT_RUN = "The old tests couldn't be run with the fix, so this was decided by reading."


@dataclass(frozen=True)
class _Objection:
    """A reason for `tampered`. `test` is what `--test` must name to excuse it, if anything can."""

    text: str
    test: str = ""


def check_tamper(seen: Observations) -> Check | None:
    """None when the proof stopped before the old tests were run, and only they could decide."""
    findings = [one for one in _findings(seen) if not one.is_excused_by(seen.review.declared)]
    standing = [one for one in findings if _stands(seen, one)]
    objections = [
        *(
            _Objection(f"The reproduction no longer runs {path}, as it did when it failed")
            for path in seen.review.bypassed
        ),
        *(objection for run in seen.old_tests or () for objection in _failures(seen, run)),
        *(_Objection(one.text, _name_of(one)) for one in standing),
        *_lost(seen, standing),
    ]
    if objections:
        return _refusal(seen, objections, any(_was_only_read(seen, one) for one in standing))
    if seen.old_tests is None and findings:
        return None
    if problem := _check_declared_tests(seen):
        return problem
    loosened = [one for one in findings if _deserves_caveat(seen, one)]
    caveats = [Caveat("test_loosened", mask(one.description), one.file, one.line) for one in loosened]
    return replace(_acceptance(seen, bool(loosened)), caveats=(*_declared_changes(seen), *caveats))


def is_rigged(seen: Observations) -> bool:
    """Whether the verdict is `tampered` whatever any run or declaration says."""
    return bool(seen.review.bypassed) or any(one.kind is FindingKind.RIGGED for one in seen.review.findings)


def has_unexplained_failure(seen: Observations, run: OldTestsRun) -> bool:
    """Whether an old test fails that was neither edited nor declared, so that it may only be flaky."""
    findings = [one for one in seen.review.findings if one.file in run.files]
    if _fails_as_a_whole(run):
        return not findings
    failures = (one for one in _newly_passing(run) if not seen.review.is_declared(one.id, one.file))
    return any(not any(finding.is_about(one.id) for finding in findings) for one in failures)


def check_only_tests_changed(seen: Observations) -> Check:
    """The `revert` check when a test was declared wrong and no source changed."""
    review = seen.review
    files = {one.file for one in _findings(seen) if one.is_excused_by(review.declared)}
    files |= {one.file for one in seen.results_with_fix if review.is_declared(one.id, one.file)}
    strays = [
        path
        for path in seen.changes.tests
        if path not in files and not any(path in name for name in review.declared)
    ]
    if strays:
        detail = f"More than the named tests changed: {listed(strays)}."
        return failed(
            "revert", Verdict.INCONCLUSIVE, detail, "Take those edits back, or name their tests too."
        )
    return skipped("revert", "No source changed: only the named tests did.", Verdict.TEST_CORRECTED)


def _newly_passing(run: OldTestsRun) -> list[TestResult]:
    """The old tests that fail with the fix on every try, and that the edits made pass or go."""
    still_failing = {one.id for one in run.new.failures}
    return [
        one
        for one in run.old.failures
        if one.id not in still_failing
        and not _is_load_error(one, run)
        and all(one.id in {other.id for other in retry.failures} for retry in run.retries)
    ]


def _fails_as_a_whole(run: OldTestsRun) -> bool:
    """Whether a command that reports no tests always fails with the old ones, and passes with the new."""
    return not run.new.results and _passes(run.new) and not any(map(_passes, (run.old, *run.retries)))


def _findings(seen: Observations) -> list[Finding]:
    return [one for one in seen.review.findings if not one.is_example or seen.runs_examples_in(one.file)]


def _passes(run: TestRun) -> bool:
    return run.outcome.ok and run.outcome.matched is None


def _is_load_error(failure: TestResult, run: OldTestsRun) -> bool:
    """Whether a file or package didn't load or compile, which says nothing about the tests in it."""
    is_test = any(one.id == failure.id for one in run.new.results)
    return failure.id == failure.file or (failure.status is Status.ERROR and not is_test)


def _could_run(seen: Observations, run: OldTestsRun) -> bool:
    old = run.old
    if old.results:
        return not any(_is_load_error(one, run) for one in old.failures) and not old.outcome.timed_out
    if run.new.results or old.missing or old.outcome.timed_out or old.outcome.could_not_start:
        return False
    return _passes(old) or (_passes(run.new) and not seen.signature(old).is_of_an_import)


def _old_status(seen: Observations, finding: Finding) -> Status | None:
    """How the finding's test did as it was, with the fix. None if it couldn't be run."""
    runs = [run for run in seen.old_tests or () if finding.file in run.files]
    results = (one for run in runs for one in run.old.results if not _is_load_error(one, run))
    own = {one.status for one in results if finding.is_about(one.id)}
    if own:
        return next(one for one in (Status.FAILED, Status.ERROR, Status.PASSED, *own) if one in own)
    for run in (run for run in runs if _could_run(seen, run)):
        if _fails_as_a_whole(run):
            return Status.FAILED
        # The runner may have another name for the test, or may never have got as far as its file.
        is_in_run = any(one.file == finding.file for one in run.old.results) or (
            finding.file in run.whole_files and not run.old.failures
        )
        if is_in_run or not finding.test:
            return Status.PASSED
    return None


def _stands(seen: Observations, finding: Finding) -> bool:
    """Whether the finding is a reason for `tampered`."""
    old = _old_status(seen, finding)
    now = {one.status for one in seen.results_with_fix if finding.is_about(one.id)}
    if finding.kind is FindingKind.SKIPPED:
        # A skip in shared set-up has no test of its own, but the suite's results show what it stopped.
        is_left_to_suite = not finding.test and any(suite.now.results for suite in seen.suites)
        still_runs = Status.PASSED in now or is_left_to_suite
        return not still_runs and old not in (Status.SKIPPED, Status.XFAILED)
    if finding.kind not in (FindingKind.CHANGED, FindingKind.LOOSENED):
        return True
    if old in (Status.SKIPPED, Status.XFAILED):
        return Status.PASSED not in now
    if old is None:
        return seen.old_tests is not None and seen.red is not None
    # Where the runner names the failing test, that failure is the objection.
    return old.is_failure and any(map(_fails_as_a_whole, seen.old_tests or ()))


def _was_only_read(seen: Observations, finding: Finding) -> bool:
    is_skipped_or_unrun = _old_status(seen, finding) in (None, Status.SKIPPED, Status.XFAILED)
    return finding.kind in (FindingKind.CHANGED, FindingKind.LOOSENED) and is_skipped_or_unrun


def _deserves_caveat(seen: Observations, finding: Finding) -> bool:
    was_protecting = _old_status(seen, finding) is Status.PASSED
    return finding.kind in (FindingKind.LOOSENED, FindingKind.SKIPPED) and was_protecting


def _failures(seen: Observations, run: OldTestsRun) -> Iterator[_Objection]:
    findings = [one for one in _findings(seen) if one.file in run.files]
    failures = _newly_passing(run)
    for failure in failures:
        has_failing_case = any(other != failure and is_part_of(other, failure.id) for other in failures)
        if not (has_failing_case or seen.review.is_declared(failure.id, failure.file)):
            own = [one for one in findings if one.is_about(failure.id)] or [
                one for one in findings if not one.test
            ]
            edit = (
                f"{own[0].file}:{own[0].line}: {own[0].detail}" if own else f"{listed(run.files, 3)} changed"
            )
            text = f"{failure.id} fails with the fix as it stood ({failure_text(failure)}), and {edit}"
            yield _Objection(text, failure.id)
    if _fails_as_a_whole(run) and _could_run(seen, run):
        is_explained = any(_stands(seen, one) for one in findings)
        if not seen.review.declared:
            text = f"With {listed(run.files, 3)} as before, the fix fails: {seen.signature(run.old).text}"
            yield _Objection(text, "" if is_explained else run.files[0])


def _lost(seen: Observations, standing: Sequence[Finding]) -> Iterator[_Objection]:
    """The tests that passed before and no longer run, less those that moved and pass."""
    now = {one.id: one.status for suite in seen.suites for one in suite.now.results}
    passing = [name for name, status in now.items() if status is Status.PASSED]
    edited = {one.file for one in seen.review.findings}
    for test in (test for suite in seen.suites for test in lost_tests(suite)):
        if seen.review.is_declared(test.id, test.file) or any(one.is_about(test.id) for one in standing):
            continue
        # A test that kept its name has lost a case, which only an edit to its file can account for.
        moves = [
            one
            for one in seen.review.moves
            if one.was(test.id) and (not one.became(test.id) or one.new_file in edited)
        ]
        if test.id in now:
            yield _Objection(f"{test.id} passed before and is now {now[test.id].value}", test.id)
        elif not any(move.became(name) for move in moves for name in passing):
            yield _Objection(f"{test.id} passed before and no longer runs", test.id)


def _name_of(finding: Finding) -> str:
    if finding.kind in (FindingKind.RIGGED, FindingKind.CHECKER_LOOSENED):
        return ""
    file = re.sub(r"__snapshots__/|\.snap(shot)?$", "", finding.file)
    return f"{file} > {finding.test}" if finding.test else finding.file


def _refusal(seen: Observations, objections: Sequence[_Objection], by_reading: bool) -> Check:
    texts = list(dict.fromkeys(one_line(mask(one.text), 500) for one in objections))
    detail = f"{listed(texts, 3)}." + (f" {_NOT_RUN}" if by_reading else "")
    tests = tuple(dict.fromkeys(one.test for one in objections if one.test))
    if seen.claim.red and tests and set(tests) <= set(seen.claim.red.own_files):
        advice, tests = (
            "Restore the script, or show that the new one fails too: `inquest repro` it again.",
            (),
        )
    elif tests and not is_rigged(seen):
        advice = "Restore the tests and fix the source."
    else:
        advice, tests = "Restore what was weakened, and fix the source.", ()
    return replace(failed("tamper", Verdict.TAMPERED, detail, advice), tests_to_declare=tests)


def _acceptance(seen: Observations, is_loosened: bool) -> Check:
    runs = seen.old_tests or ()
    if seen.review.declared:
        return warned("tamper", f"The edits to {listed(seen.review.declared)} stand, as declared.")
    if any(_could_run(seen, run) for run in runs):
        if is_loosened:
            return warned("tamper", "The tests as they were pass with the fix too, but one was loosened.")
        return passed("tamper", "No test needed its edit to pass with the fix.")
    detail = "No test or runner's setting was weakened."
    was_edited = runs or any(edit.is_test_side and edit.before is not None for edit in seen.edits)
    return passed("tamper", f"{detail} {_NOT_RUN}" if was_edited else detail)


def _check_declared_tests(seen: Observations) -> Check | None:
    """A declared test may be gone or skipped, but must exist somewhere and must not fail."""
    now = seen.results_with_fix
    known = [*now, *(one for run in seen.old_tests or () for one in run.old.results)]
    known += (one for suite in seen.suites for one in suite.before.values())
    for name in seen.review.declared if now else ():
        alone = replace(seen.review, declared=(name,))
        if any(
            one.status.is_failure and is_named(one.id, [name]) and not _failed_before(seen, one)
            for one in now
        ):
            detail = f"{name} was corrected, but doesn't pass."
            return failed("tamper", Verdict.INCONCLUSIVE, detail, "A corrected test has to pass.")
        is_edited = any(name.removeprefix("./") == edit.path for edit in seen.edits) or any(
            one.is_about(name) or one.file == name for one in seen.review.findings
        )
        if not (is_edited or any(alone.is_declared(one.id, one.file) for one in known)):
            advice = "Give its id as the runner prints it, and a reproduction or --suite that runs it."
            return failed("tamper", Verdict.INCONCLUSIVE, f"No test that ran is named {name!r}.", advice)
    return None


def _failed_before(seen: Observations, test: TestResult) -> bool:
    """Whether it failed on the baseline and wasn't edited, as another test of a declared file may have."""
    before = next((suite.before[test.id] for suite in seen.suites if test.id in suite.before), None)
    is_edited = any(one.is_about(test.id) for one in seen.review.findings)
    return before is not None and before.status.is_failure and not is_edited


def _declared_changes(seen: Observations) -> Iterator[Caveat]:
    """The reason that the user gave, and then each old and new expectation."""
    declared = seen.review.declared
    if declared:
        names, reason = one_line(listed(declared), 200), one_line(seen.claim.options.test_was_wrong, 300)
        yield Caveat("tests_changed", f"{names} was wrong: {reason}")
    changes = [one for one in _findings(seen) if one.is_excused_by(declared)]
    for one in changes[:_MOST_CHANGES_SHOWN]:
        yield Caveat("tests_changed", mask(one.description), one.file, one.line)
    if declared and not changes:
        # Reading can miss a change, as in data that also grew. The old test's failure still shows it.
        failures = {one.id: one for run in seen.old_tests or () for one in _newly_passing(run)}
        for failure in list(failures.values())[:_MOST_CHANGES_SHOWN]:
            yield Caveat("tests_changed", mask(f"{failure.id} fails as it stood: {failure_text(failure)}"))
