"""Running the project's suite with the fix, and on the baseline as far as its results call for."""

from __future__ import annotations

import hashlib
import json
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Optional, Protocol

from inquest.execution.runners import Status, TestResult, TestRun, is_narrowed
from inquest.execution.signature import Signature, signature_of
from inquest.execution.workspace import RunSpec
from inquest.proof.checks.suite import compare, gone_tests, is_read_by_test, paired_ids
from inquest.proof.context import ProofContext
from inquest.proof.model import SUITE_STAGE
from inquest.proof.nearest_tests import SLOW_SECONDS, LastRun, first_tests
from inquest.proof.observations import Observations, SuiteRuns
from inquest.system.files import write_atomic
from inquest.system.folders import relative
from inquest.system.jobs import Progress
from inquest.system.records import from_json, to_json
from inquest.system.redaction import mask
from inquest.system.text import one_line

RETRIES = 4
# After the first, a retry starts only within this many seconds.
RETRY_SECONDS = 30.0


class RunInCopy(Protocol):
    def __call__(
        self, spec: RunSpec, tree: str, *, only: Sequence[str] = (), collect: bool = False
    ) -> TestRun: ...


@dataclass(frozen=True)
class _Cached:
    """What a later proof may reuse. It has no failures, whose cause may lie outside the tree."""

    tests: Optional[tuple[str, ...]] = None
    results: tuple[TestResult, ...] = ()


class Baseline:
    """The suite on a tree without the fix, run only as far as it is asked about."""

    def __init__(self, run: RunInCopy, spec: RunSpec, tree: str, cache: Path) -> None:
        self.tree, self._run, self._spec = tree, run, spec
        self._file = cache / f"suite-{hashlib.sha256(repr((tree, spec)).encode()).hexdigest()[:20]}.json"
        cached = _Cached()
        with suppress(OSError, ValueError):
            cached = from_json(_Cached, json.loads(self._file.read_bytes()))
        self._tests, self._is_list_whole = cached.tests, cached.tests is not None
        self.results = {result.id: result for result in cached.results}
        self.full_run: TestRun | None = None

    def tests(self) -> tuple[str, ...]:
        """The id of every test: collected where the runner can do that, and else from a full run."""
        if self._tests is None:
            self._record(self._run(self._spec, self.tree, collect=True))
        return self._tests or ()

    def run_all(self) -> TestRun:
        if self.full_run is None:
            self.full_run = self._run(self._spec, self.tree)
            self._record(self.full_run)
        return self.full_run

    def run_some(self, names: Sequence[str]) -> None:
        """Learn the results of these tests, or of every test in these files."""
        if names and self.full_run is None:
            self._record(self._run(self._spec, self.tree, only=names))
            # Not every runner can be narrowed to any name, so one with no result may have been passed over.
            if not {name for one in self.results.values() for name in (one.id, one.file)}.issuperset(names):
                self.run_all()

    def _record(self, run: TestRun) -> None:
        if not (run.narrowed or run.collected):
            self.full_run, self.results = run, {}
        self.results.update((result.id, result) for result in run.results)
        if not run.narrowed:
            self._tests = (*run.collected, *(result.id for result in run.results))
            loads = all(result.status is not Status.ERROR for result in run.results)
            self._is_list_whole = run.complete and loads and bool(self._tests)
        reusable = tuple(result for result in self.results.values() if not result.status.is_failure)
        cached = _Cached(self._tests if self._is_list_whole else None, reusable)
        write_atomic(self._file, json.dumps(to_json(cached)))


def run_suite(context: ProofContext, seen: Observations, spec: RunSpec, baseline: Baseline) -> SuiteRuns:
    """Everything runs in the copy, so the user can go on working and their build output is left alone."""
    tree, budget, last = seen.claim.tree, seen.claim.suite_budget, LastRun.load(context.cache, spec)
    limited = replace(spec, timeout=budget) if budget else spec
    compared = partial(_compared, seen, baseline, context.run, context.tell)
    suite_runs = partial(SuiteRuns, spec, is_narrowed=is_narrowed(spec.command))
    now = early = None
    if first := first_tests(context.snapshots, seen, spec, last):
        context.tell("Running the tests that are likeliest to fail")
        now = early = context.run(limited, tree, only=first)
    if early and early.narrowed and early.failures:
        runs = compared(suite_runs(_as_finished(early), stopped_at_regression=True))
        if regressed := compare(runs).regressed:
            replace(last, regressed=regressed).save(context.cache, spec)
            return runs
    if now is None or now.narrowed or now.missing:
        place = "" if spec.command.cwd == seen.root else f" in {relative(spec.command.cwd, seen.root)}"
        context.tell(f"{SUITE_STAGE}{place}: {one_line(mask(spec.command.text), 120)}")
        now = context.run(limited, tree)
    seconds = now.outcome.seconds
    if budget and now.outcome.timed_out:
        runs = compared(suite_runs(_as_finished(now, early), stopped_at_budget=True))
    else:
        runs = compared(suite_runs(now))
    LastRun(seconds, compare(runs).regressed if seconds > SLOW_SECONDS else ()).save(context.cache, spec)
    return runs


def _as_finished(run: TestRun, earlier: TestRun | None = None) -> TestRun:
    """The run, after an `earlier` part of the suite, as if their tests were all that there are."""
    runs = [one for one in (earlier, run) if one]
    results = {result.id: result for one in runs for result in one.results}
    exit_code = int(any(one.status.is_failure for one in results.values()))
    outcome = replace(run.outcome, exit_code=exit_code, timed_out=False)
    runner = next((one.runner for one in runs if one.runner), None)
    return TestRun(outcome, runner, tuple(results.values()), narrowed=True)


def _compared(
    seen: Observations, baseline: Baseline, run: RunInCopy, tell: Progress, runs: SuiteRuns
) -> SuiteRuns:
    """`runs` with what the baseline says about them."""
    spec, now, tree = runs.spec, runs.now, seen.claim.tree
    is_stopped = runs.stopped_at_regression or runs.stopped_at_budget
    if now.outcome.ok and not (now.results if is_stopped else now.runner):
        return runs
    tell("Comparing the suite with the baseline")
    if is_stopped:
        # Whole files, since listing the baseline's tests may take a run of them all.
        unexplained = (one for one in now.results if one.status is not Status.PASSED)
        added = {edit.path for edit in seen.edits if edit.before is None}
        baseline.run_some(sorted({one.file or one.id for one in unexplained}.difference(added)))
        before = {one.id: baseline.results[one.id] for one in now.results if one.id in baseline.results}
        runs = replace(runs, baseline_tests=tuple(before), before=before)
    elif now.results and not now.outcome.timed_out:
        _explain_on_baseline(baseline, now)
        runs = replace(runs, baseline_tests=baseline.tests(), before=dict(baseline.results))
    if not is_read_by_test(runs):
        ending = signature_of(baseline.run_all(), seen.root)
        retried = _may_be_flaky(ending, now) and run(spec, tree).outcome.ok
        return replace(runs, before=dict(baseline.results), baseline_ending=ending, passed_on_retry=retried)

    def rerun(on: str, names: Sequence[str]) -> TestRun:
        return run(spec, on, only=names)

    if (new := compare(runs).new_failures) and seen.changes.fix:
        unfixed = rerun(seen.changes.unfixed, new)
        unreached = frozenset(new).difference(one.id for one in unfixed.results)
        runs = replace(runs, broken_new_tests=frozenset(_passing(unfixed, new)), unreached=unreached)
    if suspects := compare(runs).regressed:
        tell("Retrying the tests that seem to have regressed")
        old = [name for name in suspects if name not in runs.broken_new_tests]
        runs = replace(runs, flaky=frozenset(_flaky(rerun, tree, suspects, baseline.tree, old)))
    return runs


def _explain_on_baseline(baseline: Baseline, now: TestRun) -> None:
    """Run there each test that doesn't pass now or is gone, unless a cached result settles it."""
    if not now.complete or any(one.status is Status.ERROR or one.id == one.file for one in now.results):
        baseline.run_all()
        return
    tests, known = baseline.tests(), baseline.results
    gone = gone_tests(tests, now)
    # With `-x` and the like, the tests after a failure don't run on either side, and aren't gone.
    # A test whose id changes from run to run can't be asked for by name either.
    renamed = paired_ids(tests, now).values()
    if (gone and not now.outcome.ok) or any(one.id in renamed for one in now.failures):
        baseline.run_all()
        return
    listed = set(tests)
    failing = [
        one.id for one in now.failures if one.id not in known or known[one.id].status is not Status.PASSED
    ]
    not_run = [one.id for one in now.results if one.status in (Status.SKIPPED, Status.XFAILED)]
    unknown = [name for name in (*not_run, *gone) if name not in known]
    baseline.run_some([name for name in (*failing, *unknown) if name in listed])


def _may_be_flaky(before: Signature, now: TestRun) -> bool:
    return not (before.exit_code or before.hung or now.outcome.ok or now.outcome.timed_out or now.missing)


def _flaky(
    rerun: Callable[[str, Sequence[str]], TestRun],
    tree: str,
    suspects: Sequence[str],
    baseline: str,
    old: Sequence[str],
) -> set[str]:
    """The suspects that sometimes pass with the fix or, among the `old` ones, sometimes fail without it."""
    alone = _at_least_once(suspects, lambda rest: _passing(rerun(tree, rest), rest))
    # One that passes alone may be failing because of what runs before it, which the fix can cause.
    flaky = _at_least_once(sorted(alone), lambda rest: _passing(rerun(tree, ()), rest))
    depends_on_order = bool(alone - flaky)

    def failing_on_baseline(rest: list[str]) -> set[str]:
        return {one.id for one in rerun(baseline, () if depends_on_order else rest).failures}.intersection(
            rest
        )

    return flaky | _at_least_once([name for name in old if name not in flaky], failing_on_baseline, tries=2)


def _passing(run: TestRun, names: Collection[str]) -> set[str]:
    return {one.id for one in run.results if one.status is Status.PASSED}.intersection(names)


def _at_least_once(
    names: Sequence[str], attempt: Callable[[list[str]], set[str]], tries: int = RETRIES
) -> set[str]:
    """Those of `names` that some attempt returns. Each attempt is given the ones not yet returned."""
    found: set[str] = set()
    deadline = time.monotonic() + RETRY_SECONDS
    for number in range(tries):
        rest = [name for name in names if name not in found]
        if not rest or (number and time.monotonic() > deadline):
            break
        found |= attempt(rest)
    return found
