"""`--test-was-wrong`: what it takes for a changed expectation to stand."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from inquest.execution.runners import Status, TestResult
from inquest.proof.changes import Changes
from inquest.proof.model import Check, Verdict, failed, skipped
from inquest.proof.tamper.findings import names_test
from inquest.system.text import listed


def is_named(test_id: str, tests: Sequence[str]) -> bool:
    """Whether the user means this test, in any of the ways that a test's name is written."""
    head, _, title = test_id.replace("::", " > ").partition(" > ")
    file, title = (head, title.partition("[")[0]) if title else ("", head.replace(".", " > "))
    return any(test == test_id or names_test(test, file, title) for test in tests)


def named_in(results: Iterable[TestResult], tests: Sequence[str]) -> list[TestResult]:
    return [result for result in results if is_named(result.id, tests) or result.file in tests]


def not_passing(tests: Sequence[str], now: Sequence[TestResult]) -> Check | None:
    """A failed check if a named test wasn't seen to pass, where the runner reports tests at all."""
    for test in tests if now else ():
        found = named_in(now, [test])
        if not found:
            advice = "Give its id as the runner prints it, and a reproduction or --suite that runs it."
            return failed("tamper", Verdict.INCONCLUSIVE, f"No test that ran is named {test!r}.", advice)
        if any(one.status.is_failure for one in found) or all(
            one.status is not Status.PASSED for one in found
        ):
            detail = f"{test} was corrected, but doesn't pass."
            return failed("tamper", Verdict.INCONCLUSIVE, detail, "A corrected test has to pass.")
    return None


def passes_without_fix(tests: Sequence[str], without_fix: Sequence[TestResult]) -> Check | None:
    """A failed check if a new expectation also holds when the change to the source is taken out."""
    for test in tests:
        found = named_in(without_fix, [test])
        if found and not any(one.status.is_failure for one in found):
            detail = (
                f"The new expectation of {test} holds without the fix too, so the fix doesn't call for it."
            )
            advice = "Restore the test. If only the test was wrong, take the source edits back."
            return failed("tamper", Verdict.TAMPERED, detail, advice)
    return None


def only_tests_changed(changes: Changes, tests: Sequence[str], accounted: Iterable[str]) -> Check:
    """The `revert` check when no source changed. `accounted` are the files of the named tests."""
    files = set(accounted)
    strays = [path for path in changes.tests if path not in files and not any(path in test for test in tests)]
    if strays:
        detail = f"More than the named tests changed: {listed(strays)}."
        return failed(
            "revert", Verdict.INCONCLUSIVE, detail, "Take those edits back, or name their tests too."
        )
    return skipped("revert", "No source changed: only the named tests did.", Verdict.TEST_CORRECTED)
