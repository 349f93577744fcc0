"""A suite's results before and after the fix, compared test by test."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from inquest.execution.runners import Status, TestResult, TestRun
from inquest.proof.green import stands_for
from inquest.proof.verdict import Check, Verdict, failed, passed, warned
from inquest.system.redaction import mask
from inquest.system.text import counted, listed, one_line

_PARAMETERS = re.compile(r"\[.*| \(#\d+\)$")


@dataclass(frozen=True)
class Comparison:
    """`lost` passed before, and are skipped or gone with no failure to explain it.

    `old_cause` is the old failures' commonest error, and `altered` those of them that now raise another.
    """

    passing: int
    regressed: tuple[str, ...] = ()
    old_failures: tuple[str, ...] = ()
    new_failures: tuple[str, ...] = ()
    flaky: tuple[str, ...] = ()
    lost: tuple[TestResult, ...] = ()
    old_cause: str = ""
    altered: tuple[str, ...] = ()


def compare(before: Mapping[str, TestResult], now: TestRun) -> Comparison:
    """`before` has the baseline's result for each test that was run there."""
    fates = {result.id: result.status for result in now.results}
    was = {name: result.status for name, result in before.items()}
    failing = [result.id for result in now.failures]
    old = [name for name in failing if name in was and was[name].is_failure]
    regressed = [name for name in failing if was.get(name) is Status.PASSED]
    new = [name for name in failing if name not in {*old, *regressed}]
    passed_before = [result for result in before.values() if result.status is Status.PASSED]
    silenced = [one for one in passed_before if fates.get(one.id) in (Status.SKIPPED, Status.XFAILED)]
    # Parameters are part of a test's name, so a table with as many rows as before has lost none.
    shrunk = Counter(map(family, before)) - Counter(map(family, fates))
    gone = [one for one in passed_before if one.id not in fates and family(one.id) in shrunk]
    # A file that no longer loads, or a runner that crashed or stopped early, takes tests down with it.
    if gone and not now.outcome.ok and (regressed or not now.complete or _breaks_loading(now, new)):
        regressed, new, gone = [*regressed, *new, *(one.id for one in gone)], [], []
    passing = sum(status is Status.PASSED for status in fates.values())
    stale = [one for one in now.failures if one.id in was and was[one.id].is_failure]
    return Comparison(
        passing,
        tuple(regressed),
        tuple(old),
        tuple(new),
        lost=(*silenced, *gone),
        old_cause=_commonest_error(stale),
        altered=tuple(one.id for one in stale if one.error_type != before[one.id].error_type),
    )


def _commonest_error(failures: Collection[TestResult]) -> str:
    errors = (": ".join(filter(None, (one.error_type, one.message.partition("\n")[0]))) for one in failures)
    commonest = Counter(filter(None, errors)).most_common(1)
    return "".join(f"{count} with {one_line(mask(error), 120)}" for error, count in commonest)


def _breaks_loading(now: TestRun, new: Collection[str]) -> bool:
    return any(one.id in new and (one.status is Status.ERROR or one.id == one.file) for one in now.results)


def family(test: str) -> str:
    """The test's name without its parameters."""
    return _PARAMETERS.sub("", test)


def could_not_load(before: Mapping[str, TestResult], test: TestResult) -> bool:
    """Whether the test's whole file or package already failed on the baseline."""
    return any(one.status.is_failure and stands_for(test, one.id) for one in before.values())


def check_suite(comparison: Comparison, command: str) -> Check:
    if comparison.regressed:
        detail = f"Passed before and not now: {listed(comparison.regressed)}."
        advice = "Change the fix so that they pass. If one's expectation was wrong, see --test-was-wrong."
        return failed("suite", Verdict.REGRESSED, detail, advice)
    cause = comparison.old_cause and f", {comparison.old_cause}"
    remarks = {
        f"Failed before the fix too ({len(comparison.old_failures)}{cause})": comparison.old_failures,
        "Of those, failing in another way now": comparison.altered,
        "Flaky, and not held against the fix": comparison.flaky,
        "New and failing": comparison.new_failures,
    }
    detail = f"`{command}`: {counted(comparison.passing, 'test passes', 'tests pass')}."
    detail += "".join(f" {remark}: {listed(tests)}." for remark, tests in remarks.items() if tests)
    return (warned if comparison.new_failures or comparison.flaky else passed)("suite", detail)
