"""Running the project's suite with the fix, and finding out which failures are the fix's doing."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from inquest.execution.roles import Role, role_of
from inquest.execution.runners import Status, TestResult, TestRun, is_narrowed
from inquest.execution.signature import same_failure, signature_of
from inquest.proof.baseline import Baseline
from inquest.proof.bench import Bench, Trial
from inquest.proof.claim import Claim
from inquest.proof.comparison import Comparison, check_suite, compare, could_not_load
from inquest.proof.own_files import is_code
from inquest.proof.parts import Parts
from inquest.proof.red import last_words
from inquest.proof.verdict import Check, Note, Verdict, failed, passed, skipped, warned
from inquest.system.commands import TIMEOUT
from inquest.system.redaction import mask
from inquest.system.text import one_line

RETRIES = 4
# After the first, a retry starts only within this many seconds.
RETRY_SECONDS = 30.0


@dataclass(frozen=True)
class SuiteReport:
    """`lost` are tests that passed before and are now skipped or gone."""

    check: Check
    notes: tuple[Note, ...] = ()
    results: tuple[TestResult, ...] = ()
    lost: tuple[TestResult, ...] = ()


def trial_of(claim: Claim) -> Trial | None:
    suite = claim.options.suite
    return Trial(suite, claim.options.timeout or max(TIMEOUT, claim.reproduction.timeout)) if suite else None


def without_suite(reason: str) -> SuiteReport:
    detail = f"No suite was run: {one_line(reason, 300).rstrip('.')}."
    return SuiteReport(skipped("suite", detail), (Note("no_suite", detail),))


class SuiteRun:
    """Everything runs in the copy, so the user can go on working, and their build output is left alone."""

    def __init__(self, bench: Bench, claim: Claim, parts: Parts, suite: Trial, cache: Path) -> None:
        self._bench, self._claim, self._parts, self._suite = bench, claim, parts, suite
        self._text = one_line(mask(suite.command.text), 120)
        # The edits that --only set aside are on both sides, so that the fix isn't blamed for them.
        self._baseline = Baseline(
            bench, suite, bench.snapshots.compose(claim.baseline, claim.tree, parts.others), cache
        )

    def report(self) -> SuiteReport:
        self._bench.tell(f"Running the suite: {self._text}")
        now = self._run(self._claim.tree)
        report = self._by_name(now) if now.results and not now.outcome.timed_out else self._by_exit_code(now)
        if is_narrowed(self._suite.command):
            note = Note("suite_narrowed", f"`{self._text}` runs only part of the suite.")
            report = replace(report, notes=(*report.notes, note))
        return report

    def _run(self, tree: str, only: Sequence[str] = ()) -> TestRun:
        return self._bench.in_copy(self._suite, tree, only)

    def _by_name(self, now: TestRun) -> SuiteReport:
        self._learn_baseline(now)
        comparison = self._settled(compare(self._baseline.results, now), now)
        check = check_suite(comparison, self._text)
        if not (now.outcome.ok or now.failures or comparison.lost or comparison.regressed):
            return replace(self._by_exit_code(now), results=now.results)
        if not (comparison.passing or comparison.regressed or comparison.lost):
            return self._showed_nothing(f"no test of `{self._text}` passes, with the fix or without it")
        return SuiteReport(check, (), now.results, comparison.lost)

    def _learn_baseline(self, now: TestRun) -> None:
        """Run there what doesn't pass now or was edited; all of it, where tests could have vanished."""
        changes = self._bench.snapshots.changes(self._baseline.tree, self._claim.tree)
        roles = {change: role_of(change.path) for change in changes}
        edited = [change.path for change in changes if not change.added]
        files = [path for path in edited if role_of(path) is Role.TEST or path in self._parts.tests]
        steers = any(
            role in (Role.SUPPORT, Role.SETTINGS) or (role is Role.SOURCE and not is_code(change.path))
            for change, role in roles.items()
        )
        unloaded = any(one.status is Status.ERROR or one.id == one.file for one in now.results)
        if steers or unloaded or not now.complete:
            self._baseline.whole()
        else:
            touched = {change.path for change in changes if change.added}.union(files)
            doubtful = [one for one in now.results if one.status is not Status.PASSED]
            self._baseline.cover([one.id for one in doubtful if one.file not in touched], files)

    def _settled(self, comparison: Comparison, now: TestRun) -> Comparison:
        """Retry what seems to have regressed. A new test counts if it passes without the fix."""
        before = self._baseline.results
        unloaded = [one.id for one in now.failures if one.id not in before and could_not_load(before, one)]
        new = [name for name in comparison.new_failures if name not in unloaded]
        broken = _passing(self._run(self._parts.unfixed, new), new) if new and self._parts.fix else set()
        suspects = [*comparison.regressed, *(name for name in new if name in broken)]
        flaky = self._flaky(suspects, [name for name in suspects if name not in broken])
        return replace(
            comparison,
            regressed=tuple(name for name in suspects if name not in flaky),
            old_failures=(*comparison.old_failures, *unloaded),
            new_failures=tuple(name for name in new if name not in broken),
            flaky=tuple(name for name in suspects if name in flaky),
        )

    def _flaky(self, suspects: Sequence[str], known_before: Sequence[str]) -> set[str]:
        if not suspects:
            return set()
        self._bench.tell("Retrying the tests that seem to have regressed")
        tree, baseline = self._claim.tree, self._baseline.tree
        alone = _at_least_once(suspects, lambda rest: _passing(self._run(tree, rest), rest))
        # One that passes alone may be failing because of what runs before it, which the fix can cause.
        flaky = _at_least_once(sorted(alone), lambda rest: _passing(self._run(tree), rest))
        steady = [name for name in known_before if name not in flaky]
        whole = bool(alone - flaky)
        return flaky | _at_least_once(
            steady, lambda rest: _failing(self._run(baseline, () if whole else rest), rest), 2
        )

    def _by_exit_code(self, now: TestRun) -> SuiteReport:
        if now.outcome.ok and not now.runner:
            detail = f"`{self._text}` exits 0. Its runner is unknown, so only the exit code was compared."
            return SuiteReport(passed("suite", detail))
        before, after = self._baseline.whole(), signature_of(now, self._bench.root)
        if now.outcome.ok or (now.missing and not now.outcome.could_not_start):
            lost = tuple(one for one in self._baseline.results.values() if one.status is Status.PASSED)
            if lost or now.outcome.ok:
                return replace(self._showed_nothing(f"`{self._text}` runs no test"), lost=lost)
        if not (before.exit_code or before.hung):
            return self._passed_before(now)
        if now.outcome.timed_out:
            detail = f"`{self._text}` was stopped after {self._suite.timeout:g} s."
            return _undecided(detail, "Raise --timeout, or give part of the suite with --suite CMD.")
        if now.missing and not self._claim.suite_was_found:
            return _undecided(
                f"`{self._text}` runs no test: {last_words(now)}", "Check the command in --suite."
            )
        if same_failure(before, after):
            return self._showed_nothing(f"`{self._text}` fails the same way without the fix ({after.text})")
        detail = f"`{self._text}` fails ({after.text}). It failed before too, but in another way."
        return _undecided(
            detail, "Only its exit code can be read. Give tests that can pass with --suite CMD."
        )

    def _passed_before(self, now: TestRun) -> SuiteReport:
        if not now.outcome.timed_out and self._run(self._claim.tree).outcome.ok:
            return SuiteReport(warned("suite", f"`{self._text}` failed once and then exited 0: it is flaky."))
        failure = signature_of(now, self._bench.root).text
        detail = f"`{self._text}` passed before and fails now, judged by its exit code: {failure}."
        return SuiteReport(
            failed("suite", Verdict.REGRESSED, detail, "Change the fix so that the suite passes.")
        )

    def _showed_nothing(self, reason: str) -> SuiteReport:
        detail = f"The suite shows nothing: {reason}."
        return SuiteReport(warned("suite", detail), (Note("no_suite", detail),))


def _undecided(detail: str, advice: str) -> SuiteReport:
    return SuiteReport(failed("suite", Verdict.INCONCLUSIVE, detail, advice))


def _passing(run: TestRun, names: Collection[str]) -> set[str]:
    return {one.id for one in run.results if one.status is Status.PASSED}.intersection(names)


def _failing(run: TestRun, names: Collection[str]) -> set[str]:
    return {one.id for one in run.failures}.intersection(names)


def _at_least_once(
    names: Sequence[str], attempt: Callable[[list[str]], set[str]], tries: int = RETRIES
) -> set[str]:
    """Those of `names` that some attempt returns. Each attempt is given the ones still in doubt."""
    found: set[str] = set()
    deadline = time.monotonic() + RETRY_SECONDS
    for number in range(tries):
        rest = [name for name in names if name not in found]
        if not rest or (number and time.monotonic() > deadline):
            break
        found |= attempt(rest)
    return found
