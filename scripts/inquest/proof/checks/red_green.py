"""The `red` and `green` checks: the reproduction fails without the fix, and passes with it."""

from __future__ import annotations

import re
from dataclasses import replace

from inquest.execution.runners import Status, TestRun
from inquest.execution.runners.browse import NO_UNCAUGHT_ERROR
from inquest.execution.signature import same_failure
from inquest.proof import flakiness
from inquest.proof.checks.revert import revert_run, survives_canary
from inquest.proof.model import Caveat, Check, Red, Verdict, failed, passed, skipped
from inquest.proof.observations import Observations
from inquest.proof.runs import advice_for_invalid, why_invalid
from inquest.system.text import counted, listed

_LIKE_TEST_DATA = re.compile(r"(?i)(?<![a-z])(test|spec|fixture|golden|expected|cases?\b)")


def check_red(seen: Observations) -> Check:
    if seen.red and seen.claim.reproduction.measure:
        return passed(
            "red", f"{'Before' if seen.claim.red else 'Without'} the fix, {seen.red.signature.text}."
        )
    if red := seen.red:
        when = "with the old tests" if seen.corrects_only_tests else "without the fix"
        rate = f" in {red.failures} of {red.runs} runs" if red.runs > 1 else ""
        return passed(
            "red", f"It failed {'before the fix' if seen.claim.red else when}{rate}: {red.signature.text}."
        )
    if seen.red_runs is None:
        detail = "The project has no commit, so there is no version without the fix to try."
        advice = (
            "Commit the code as it was. Or `inquest start` a case before you fix it, which needs no commit."
        )
        return failed("red", Verdict.INCONCLUSIVE, detail, advice)
    run = seen.red_runs.run
    reason = why_invalid(seen.claim.reproduction, run)
    if _is_missing_on_both_sides(seen):
        return failed("red", Verdict.NOT_REPRODUCED, f"It never ran: {reason}.", advice_for_invalid(run))
    if reason:
        return failed("red", Verdict.INCONCLUSIVE, f"Without the fix, {reason}.", advice_for_invalid(run))
    if survives_canary(seen):
        return skipped("red", "It was never seen to fail, but the copy may be why.", Verdict.INCONCLUSIVE)
    return _never_failed(seen)


def check_green(seen: Observations) -> Check:
    if seen.green is None:
        detail = "The command has side effects (--once), so it wasn't run again."
        advice = (
            "If running it again is safe, add --rerun. Otherwise ask the user at a human-verify checkpoint."
        )
        return skipped("green", detail, Verdict.INCONCLUSIVE, advice)
    if _is_missing_on_both_sides(seen):
        return skipped("green", "It can't run with the fix either.", Verdict.NOT_REPRODUCED)
    run, number = seen.green.run, seen.green.number
    if problem := seen.why_not_green(run):
        if doubt := _failed_for_another_reason(seen, run, problem):
            return doubt
        when = f"Run {number} failed" if number > 1 and not run.outcome.ok else "It still fails"
        advice = "The fix doesn't reach the cause. Read the output, and test another hypothesis."
        return failed("green", Verdict.NOT_FIXED, f"{when}: {problem}.", advice)
    if seen.red and seen.red.signature.tests == (NO_UNCAUGHT_ERROR,):
        return _only_the_error_is_gone(seen, run)
    detail = f"It passes {number} times in a row" if number > 1 else "It passes"
    if run.runner:
        detail += f" ({counted(sum(result.status is Status.PASSED for result in run.results), 'test')})"
    return replace(passed("green", f"{detail}.{_on_luck(seen.red)}"), caveats=_unread_results(run))


def _failed_for_another_reason(seen: Observations, run: TestRun, problem: str) -> Check | None:
    """An inconclusive check, if the failure says nothing of the fix."""
    if run.page.problem:
        return failed("green", Verdict.INCONCLUSIVE, f"With the fix, {problem}.", advice_for_invalid(run))
    if seen.lost_its_server(run):
        detail = f"It couldn't reach its server, which is not how the bug failed: {problem}."
        return failed(
            "green", Verdict.INCONCLUSIVE, detail, "Start the server, or have Inquest do that with --serve."
        )
    if seen.with_install and not seen.why_not_green(seen.with_install):
        detail = f"It still fails here, but passes in a copy that has the packages of {listed(seen.pins, 3)}."
        return failed(
            "green", Verdict.INCONCLUSIVE, detail, "Install them in the project, then run this again."
        )
    if seen.canary and seen.other_code and same_failure(seen.signature(run), seen.signature(seen.canary)):
        cause, fix = seen.other_code[0], listed(seen.canary_files or seen.changes.fix, 3)
        detail = f"It fails the same way with {fix} broken on purpose, so it never runs that."
        return failed("green", Verdict.INCONCLUSIVE, f"{detail} It may use {cause.what}.", cause.advice)
    return None


def _only_the_error_is_gone(seen: Observations, green: TestRun) -> Check:
    """For a page that failed none of its checks without the fix. Hiding the error would pass as well."""
    without_fix = revert_run(seen)
    is_same = without_fix and without_fix.page.digest == (seen.control or green).page.digest
    if is_same or any(caveat.name == "swallowed_exception" for caveat in seen.caveats):
        doubt = "the page ends as it did before" if is_same else "the fix catches an error and carries on"
        detail = f"The error is gone, but {doubt}, and no check shows that the page now works."
        advice = "Give the reproduction again, with an --expect that fails without the fix."
        return failed("green", Verdict.INCONCLUSIVE, detail, advice)
    caveat = Caveat("page_unchecked", "No check of the page failed without the fix: only an error did.")
    return replace(passed("green", "No error goes uncaught, and the page has changed."), caveats=(caveat,))


def _is_missing_on_both_sides(seen: Observations) -> bool:
    return bool(
        not seen.red and seen.red_runs and seen.red_runs.run.missing and seen.green and seen.green.run.missing
    )


def _never_failed(seen: Observations) -> Check:
    match = seen.claim.reproduction.match
    detail = "Without the fix its output doesn't match --match." if match else "It passes without the fix."
    advice = "Give a command that fails without the fix. For a bug that comes and goes, add --runs 20."
    if not seen.changes.fix:
        detail = "It never failed, and no source file differs from the base."
        advice = "If the fix is already committed, name the commit before it with --base."
    elif seen.changes.tests:
        detail += " Changes to tests and fixtures stayed in place."
    if data := [path for path in seen.changes.fix if _LIKE_TEST_DATA.search(path)]:
        detail += f" It ran without the changes to {listed(data, 3)}, which count as part of the fix."
        advice += " If those serve the tests, name the real fix with --only PATH."
    return failed("red", Verdict.NOT_REPRODUCED, detail, advice)


def _on_luck(red: Red | None) -> str:
    if red is None or red.failures == red.runs:
        return ""
    rate, needed = flakiness.least_rate(red.failures, red.runs), flakiness.runs_needed(red.failures, red.runs)
    return (
        f" At a cautious failure rate of {rate:.0%}, {needed} clean runs "
        f"make luck less than {flakiness.LUCK:.0%} likely."
    )


def _unread_results(run: TestRun) -> tuple[Caveat, ...]:
    if not run.expected_runner:
        return ()
    detail = (
        f"The reproduction names {run.expected_runner}, but no test results came back. "
        "Only its exit code was read, so a skipped test would look like a pass."
    )
    return (Caveat("suite_weak", detail),)
