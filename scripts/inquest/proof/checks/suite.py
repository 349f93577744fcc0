"""The `suite` check: the suite's results with the fix, compared test by test with the baseline's."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from inquest.execution.runners import Status, TestResult, TestRun
from inquest.execution.runners.registry import stops_early
from inquest.execution.signature import same_failure, stable_id
from inquest.proof.installs import installs_dependencies
from inquest.proof.model import Caveat, Check, CheckStatus, Verdict, failed, passed, skipped, warned
from inquest.proof.observations import Observations, SuiteRuns
from inquest.proof.runs import failure_text, is_part_of, last_line
from inquest.system.folders import relative
from inquest.system.redaction import mask
from inquest.system.text import counted, listed, one_line

_PARAMETERS = re.compile(r"\[.*| \(#\d+\)$")
# Django gives each run in a copy a test database of its own.
_OWN_DATABASE = re.compile(r"manage\.py test|django-admin test")


@dataclass(frozen=True)
class SuiteComparison:
    """The tests that don't pass with the fix, by cause.

    `lost` passed before, and are skipped or gone with no failure to explain it.
    """

    regressed: tuple[str, ...] = ()
    old_failures: tuple[str, ...] = ()
    new_failures: tuple[str, ...] = ()
    flaky: tuple[str, ...] = ()
    lost: tuple[TestResult, ...] = ()


def check_suite(seen: Observations) -> Check | None:
    """None when the proof stopped before this check."""
    gaps = tuple(Caveat("suite_weak", gap) for gap in seen.suite_gaps)
    if seen.claim.suite is None and not seen.suites:
        detail = f"No suite was run: {one_line(seen.claim.options.no_suite, 300).rstrip('.')}."
        return replace(skipped("suite", detail), caveats=(Caveat("no_suite", detail),))
    checks = [_check_one(seen, runs) for runs in seen.suites]
    if not checks:
        return None
    worst = min(checks, key=lambda one: (list(Verdict).index(one.allows), one.status is CheckStatus.PASS))
    shown = [one for one in checks if one.allows is worst.allows]
    caveats = [caveat for one in checks for caveat in one.caveats]
    if sum(one.name == "no_suite" for one in caveats) < len(checks):
        caveats = [replace(one, name="suite_weak") if one.name == "no_suite" else one for one in caveats]
    return replace(
        worst,
        detail=" ".join(one.detail for one in shown),
        caveats=(*caveats, *gaps),
        tests_to_declare=tuple(test for one in shown for test in one.tests_to_declare),
    )


def _check_one(seen: Observations, runs: SuiteRuns) -> Check:
    command = runs.spec.command
    name = f"`{one_line(mask(command.text), 120)}`"
    if seen.other_suites and command.cwd != seen.root:
        name += f" in {relative(command.cwd, seen.root)}"
    check = _by_test(runs, name) if is_read_by_test(runs) else _by_exit_code(seen, runs, name)
    caveats = list(check.caveats)
    if check.allows.holds and not caveats:
        caveats += (Caveat("suite_weak", reason) for reason in _weaknesses(seen, runs, name))
    if runs.is_narrowed:
        caveats.append(Caveat("suite_narrowed", f"{name} runs only part of the suite."))
    return replace(check, caveats=tuple(caveats))


def _weaknesses(seen: Observations, runs: SuiteRuns, name: str) -> Iterator[str]:
    """Why a suite that shows no regression may guard little."""
    if runs.stopped_at_budget:
        files = counted(len({one.file for one in runs.now.results if one.file}), "file")
        yield (
            f"{name} was stopped at its budget of {seen.claim.suite_budget:g} s. "
            f"{counted(len(runs.now.results), 'test')} in {files} ran, those nearest the fix first. "
            "All others were left out."
        )
    if runs.now.expected_runner:
        yield f"{name} names {runs.now.expected_runner}, but no test results came back."
    # The tests of the bug itself pass now, so these are failures that the fix has nothing to do with.
    old = len(compare(runs).old_failures)
    ran = sum(one.status is not Status.SKIPPED for one in runs.now.results)
    if old > 1 and 3 * old >= ran:
        yield f"{old} of the {ran} tests of {name} fail on both sides, and guard nothing."
    failing = counted(old, "test")
    if old and seen.has_migration and not _OWN_DATABASE.search(runs.spec.command.text):
        yield f"The fix has a migration. A database that both sides used may be why {failing} failed on both."
    changed = seen.changed_dependencies if old else seen.pins
    if changed and not installs_dependencies(runs.spec):
        effect = f"may be why {failing} failed on both" if old else "may not be the fix's"
        yield (
            f"{listed(changed)} changed, but both sides had the same packages, which {effect}. "
            "Give the install command with --build."
        )
    if old and stops_early(runs.spec.command):
        yield f"{name} stops at a failure that is older than the fix, so the tests after it never ran."
    if unreached := _unreached_failures(seen, runs):
        yield f"Without the fix {name} never got to {listed(unreached, 3)}, so the fix may be why that fails."


def _unreached_failures(seen: Observations, runs: SuiteRuns) -> list[str]:
    """Failing tests that aren't new by any edit, and that no suite has a result of without the fix."""
    edited = {edit.path for edit in seen.edits}
    judged = {(one.id, one.file) for suite in seen.suites for one in suite.before.values()}
    return [
        one.id
        for one in runs.now.failures
        if one.id in runs.unreached and (one.id, one.file) not in judged
        if (one.file not in edited if one.file else not seen.changes.tests)
    ]


def is_read_by_test(runs: SuiteRuns) -> bool:
    """Whether the tests' results explain how the suite ended. If not, only exit codes can be compared."""
    now = runs.now
    if not now.results or now.outcome.timed_out:
        return False
    comparison = compare(runs)
    return bool(now.outcome.ok or now.failures or comparison.lost or comparison.regressed)


def lost_tests(runs: SuiteRuns) -> tuple[TestResult, ...]:
    """The tests that passed on the baseline, and are now skipped or gone."""
    if is_read_by_test(runs):
        return compare(runs).lost
    if _runs_no_test(runs.now):
        return tuple(one for one in runs.before.values() if one.status is Status.PASSED)
    return ()


def gone_tests(baseline_tests: Sequence[str], now: TestRun) -> list[str]:
    """The baseline's tests that didn't run. A table with as many rows as before has lost none."""
    present = {result.id for result in now.results}
    shrunk = Counter(map(_without_parameters, baseline_tests)) - Counter(map(_without_parameters, present))
    return [name for name in baseline_tests if name not in present and _without_parameters(name) in shrunk]


def paired_ids(baseline_tests: Sequence[str], now: TestRun) -> dict[str, str]:
    """The id now of each test whose id has changed. Rows of one table are paired in their order."""
    present, known = {one.id for one in now.results}, set(baseline_tests)
    old, new = defaultdict(list), defaultdict(list)
    for name in (name for name in baseline_tests if name not in present):
        old[_without_parameters(name)].append(name)
    for name in (one.id for one in now.results if one.id not in known):
        new[_without_parameters(name)].append(name)
    return {
        a: b for table, rows in old.items() if len(rows) == len(new[table]) for a, b in zip(rows, new[table])
    }


def compare(runs: SuiteRuns) -> SuiteComparison:
    now, before = runs.now, dict(runs.before)
    for was, name in paired_ids(runs.baseline_tests, now).items():
        # Another row's failure excuses nothing, unless the two ids differ only in what is generated.
        if was in before and (not before[was].status.is_failure or stable_id(was) == stable_id(name)):
            before[name] = replace(before[was], id=name)
    passed_before = {name: one for name, one in before.items() if one.status is Status.PASSED}
    failed_before = {name for name, one in before.items() if one.status.is_failure}
    regressed, old, new = [], [], []
    for test in now.failures:
        if test.id in passed_before or test.id in runs.broken_new_tests:
            regressed.append(test.id)
        elif test.id in failed_before or (test.id not in before and _could_not_load(test, failed_before)):
            old.append(test.id)
        else:
            new.append(test.id)
    not_run = (one.id for one in now.results if one.status in (Status.SKIPPED, Status.XFAILED))
    silenced = [name for name in not_run if name in passed_before]
    gone = [name for name in gone_tests(runs.baseline_tests, now) if name in passed_before]
    # A file that no longer loads, or a runner that crashed or stopped early, takes tests down with it.
    if gone and not now.outcome.ok and (regressed or not now.complete or _breaks_loading(now, new)):
        regressed, new, gone = [*regressed, *new, *gone], [], []
    return SuiteComparison(
        regressed=tuple(name for name in regressed if name not in runs.flaky),
        old_failures=tuple(old),
        new_failures=tuple(new),
        flaky=tuple(name for name in regressed if name in runs.flaky),
        lost=tuple(passed_before[name] for name in (*silenced, *gone)),
    )


def _by_test(runs: SuiteRuns, name: str) -> Check:
    comparison = compare(runs)
    if comparison.regressed:
        detail = f"Passed before and not now: {listed(comparison.regressed)}."
        failures = [one for one in runs.now.failures if one.id in comparison.regressed]
        detail += "".join(f" {one.id}: {failure_text(one)}." for one in failures[:3])
        detail += " The rest of the suite was not run." if runs.stopped_at_regression else ""
        check = failed("suite", Verdict.REGRESSED, detail, "Change the fix so that they pass.")
        return replace(check, tests_to_declare=comparison.regressed)
    passing = sum(result.status is Status.PASSED for result in runs.now.results)
    if not (passing or comparison.lost):
        return _shows_nothing(f"no test of {name} passes, with the fix or without it")
    old = [
        one for one in runs.now.failures if one.id in runs.before and runs.before[one.id].status.is_failure
    ]
    summary = f"{len(comparison.old_failures)}{_commonest_error(old)}"
    remarks = {
        f"Failed before the fix too ({summary})": comparison.old_failures,
        "Of those, failing in another way now": tuple(
            one.id for one in old if one.error_type != runs.before[one.id].error_type
        ),
        "Flaky, and not held against the fix": comparison.flaky,
        "New and failing": comparison.new_failures,
    }
    detail = f"{name}: {counted(passing, 'test passes', 'tests pass')}."
    detail += "".join(f" {remark}: {listed(tests)}." for remark, tests in remarks.items() if tests)
    return warned("suite", detail) if comparison.new_failures or comparison.flaky else passed("suite", detail)


def _by_exit_code(seen: Observations, runs: SuiteRuns, name: str) -> Check:
    now, before, after = runs.now, runs.baseline_ending, seen.signature(runs.now)
    if runs.stopped_at_budget:
        return _shows_nothing(f"{name} gave no result within its budget of {seen.claim.suite_budget:g} s")
    if before is None:
        return passed(
            "suite", f"{name} exits 0. No test results were read, so only the exit code was compared."
        )
    if now.outcome.ok or lost_tests(runs):
        return _shows_nothing(f"{name} runs no test")
    if runs.passed_on_retry:
        return warned("suite", f"{name} failed once and then exited 0: it is flaky.")
    if not (before.exit_code or before.hung):
        detail = f"{name} passed before and fails now, judged by its exit code: {after.text}."
        check = failed("suite", Verdict.REGRESSED, detail, "Change the fix so that the suite passes.")
        return replace(check, tests_to_declare=("TEST_FILE",))
    if now.outcome.timed_out:
        detail = f"{name} was stopped after {runs.spec.timeout:g} s."
        return _inconclusive(detail, "Raise --timeout, or give part of the suite with --suite CMD.")
    if now.missing and not seen.claim.suite_was_found:
        return _inconclusive(f"{name} runs no test: {last_line(now)}", "Check the command in --suite.")
    if same_failure(before, after) and not (after.line or after.tests):
        return _shows_nothing(f"{name} exits {after.exit_code} on both sides, with no word of why")
    if same_failure(before, after):
        return _shows_nothing(f"{name} fails the same way without the fix ({after.text})")
    detail = f"{name} fails ({after.text}). It failed before too, but in another way."
    return _inconclusive(detail, "Only its exit code can be read. Give tests that can pass with --suite CMD.")


def _runs_no_test(now: TestRun) -> bool:
    return now.outcome.ok or (now.missing and not now.outcome.could_not_start)


def _could_not_load(test: TestResult, failed_before: Collection[str]) -> bool:
    """Whether the test's whole file or package failed on the baseline."""
    return any(is_part_of(test, name) for name in failed_before)


def _breaks_loading(now: TestRun, new: Collection[str]) -> bool:
    return any(one.id in new and (one.status is Status.ERROR or one.id == one.file) for one in now.results)


def _without_parameters(test: str) -> str:
    return _PARAMETERS.sub("", stable_id(test))


def _commonest_error(failures: Collection[TestResult]) -> str:
    errors = (": ".join(filter(None, (one.error_type, one.message.partition("\n")[0]))) for one in failures)
    commonest = Counter(filter(None, errors)).most_common(1)
    return "".join(f", {count} with {one_line(mask(error), 120)}" for error, count in commonest)


def _shows_nothing(reason: str) -> Check:
    detail = f"The suite shows nothing: {reason}."
    return replace(warned("suite", detail), caveats=(Caveat("no_suite", detail),))


def _inconclusive(detail: str, advice: str) -> Check:
    return failed("suite", Verdict.INCONCLUSIVE, detail, advice)
