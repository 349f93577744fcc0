"""Seeing the reproduction pass, and really run."""

from __future__ import annotations

from collections.abc import Callable, Collection
from pathlib import Path

from inquest.execution.runners import Status, TestResult, TestRun
from inquest.execution.signature import signature_of
from inquest.proof import flakiness
from inquest.proof.bench import Bench
from inquest.proof.claim import Red, Reproduction
from inquest.proof.red import obstacle
from inquest.proof.verdict import Check, Verdict, failed, passed
from inquest.system.text import counted, listed

_JOINTS = ("::", " > ", ".", "/")


def flaw(reproduction: Reproduction, run: TestRun, root: Path, owed: Collection[str] = ()) -> str:
    """Why the run isn't green, or "" when it is. The tests in `owed` failed before, and must pass now."""
    if reason := obstacle(reproduction, run):
        return reason
    if not run.outcome.ok or run.outcome.matched is not None:
        return signature_of(run, root).text
    passing = [result for result in run.results if result.status is Status.PASSED]
    if not run.complete:
        return "it exits 0, but the test runner was stopped before its end"
    if unmet := [name for name in owed if not any(stands_for(one, name) for one in passing)]:
        fates = {result.id: result.status.value for result in run.results}
        return "it exits 0, but " + listed([f"{name} is {fates.get(name, 'not run')}" for name in unmet], 3)
    return "it exits 0, but no test passed" if run.runner and not passing else ""


def stands_for(test: TestResult, name: str) -> bool:
    """A file or package that couldn't be loaded fails under its own name, and passes as the tests in it."""
    return name in (test.id, test.file) or any(test.id.startswith(name + joint) for joint in _JOINTS)


def repeat(
    bench: Bench, reproduction: Reproduction, runs: int, attempt: Callable[[], TestRun]
) -> tuple[TestRun, int]:
    """The last run and the number of clean ones. The first with a flaw ends it."""
    for number in range(1, runs + 1):
        bench.tell("Running the reproduction with the fix" + f" ({number} of {runs})" * (runs > 1))
        run = attempt()
        if flaw(reproduction, run, bench.root):
            return run, number - 1
    return run, runs


def check_green(clean: int, problem: str, run: TestRun, red: Red | None) -> Check:
    if problem:
        when = f"Run {clean + 1} failed" if clean and not run.outcome.ok else "It still fails"
        advice = "The fix doesn't reach the cause. Read the output, and test another hypothesis."
        return failed("green", Verdict.NOT_FIXED, f"{when}: {problem}.", advice)
    passing = sum(result.status is Status.PASSED for result in run.results)
    detail = "It passes" + (f" {clean} times in a row" if clean > 1 else "")
    detail += f" ({counted(passing, 'test')})." if run.runner else "."
    if red and red.failures < red.runs:
        rate = flakiness.least_rate(red.failures, red.runs)
        detail += (
            f" At a cautious failure rate of {rate:.0%}, {flakiness.runs_needed(red.failures, red.runs)} "
            f"clean runs make luck less than {flakiness.LUCK:.0%} likely."
        )
    return passed("green", detail)
