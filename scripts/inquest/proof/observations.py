"""Everything that a proof saw. `experiment.py` fills it in, and `checks/` decides from it alone."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from inquest.execution.costs import PairedRuns
from inquest.execution.roles import Role, role_of
from inquest.execution.runners import TestResult, TestRun
from inquest.execution.signature import Signature, signature_of
from inquest.execution.workspace import RunSpec
from inquest.proof.changes import Changes
from inquest.proof.edits import Edit
from inquest.proof.installs import changes_dependencies, is_pin
from inquest.proof.leftovers import Leftover
from inquest.proof.model import Caveat, Claim, Red
from inquest.proof.other_code import OtherCode
from inquest.proof.runs import RedRuns, could_not_connect, why_not_green
from inquest.proof.shared_state import is_migration
from inquest.proof.tamper.review import Review


@dataclass(frozen=True)
class NumberedRun:
    """The run that ended a series, and its place in that series."""

    run: TestRun
    number: int = 1


@dataclass(frozen=True)
class SuiteRuns:
    """The suite's run with the fix, and as much of the baseline as it takes to explain that run.

    `baseline_tests` lists every test of the baseline, and `before` has the results of those that were run.
    `baseline_ending` is how a full run of the baseline ended, if one was made. `broken_new_tests` are new
    tests that pass without the fix and fail with it, and `unreached` those that didn't run without it.
    `passed_on_retry` is for a suite with no test results.
    A suite that was stopped has only the tests that ran, in `now` and in `baseline_tests`.
    """

    spec: RunSpec
    now: TestRun
    baseline_tests: tuple[str, ...] = ()
    before: Mapping[str, TestResult] = field(default_factory=dict)
    baseline_ending: Signature | None = None
    broken_new_tests: frozenset[str] = frozenset()
    flaky: frozenset[str] = frozenset()
    passed_on_retry: bool = False
    is_narrowed: bool = False
    unreached: frozenset[str] = frozenset()
    stopped_at_regression: bool = False
    stopped_at_budget: bool = False


@dataclass(frozen=True)
class OldTestsRun:
    """One command on the fixed source: `old` with `files` put back as they were, and `new` as they are.

    `retries` repeat `old`, when it had a failure that no edit to that test explains. `whole_files` are those
    of `files` of which the command runs every test, for a runner that doesn't say which file a test is in.
    """

    files: tuple[str, ...]
    old: TestRun
    new: TestRun
    retries: tuple[TestRun, ...] = ()
    whole_files: tuple[str, ...] = ()


@dataclass(frozen=True)
class Observations:
    """The runs of one proof, in the order that they are made. A run that wasn't made is None."""

    root: Path
    claim: Claim
    changes: Changes
    edits: tuple[Edit, ...] = ()
    # What reading the edits found.
    review: Review = field(default_factory=Review)
    leftovers: tuple[Leftover, ...] = ()
    caveats: tuple[Caveat, ...] = ()
    # The reproduction without the fix, when no case has recorded its failure.
    red_runs: RedRuns | None = None
    # The reproduction with the fix, until a run isn't green or there have been enough.
    green: NumberedRun | None = None
    # The case's challenges, with the fix, by their ids.
    challenges: Mapping[str, TestRun] = field(default_factory=dict)
    # The reproduction in a copy: with the fix, unless the suite has shown that, then with it taken out.
    control: TestRun | None = None
    revert: NumberedRun | None = None
    # In place of those two, when the bug is a cost.
    paired: PairedRuns | None = None
    # The same two with the tests as they were, when the revert run failed in another way.
    old_tests_control: TestRun | None = None
    old_tests_revert: TestRun | None = None
    # The reproduction with the fix's files broken on purpose, when the fix seemed to make no difference.
    canary: TestRun | None = None
    canary_files: tuple[str, ...] = ()
    # The reproduction in a copy with the fix's dependencies installed, when it still failed in the project.
    with_install: TestRun | None = None
    # What the command may run in place of the tree's files, and ignored databases that it may use.
    other_code: tuple[OtherCode, ...] = ()
    databases: tuple[str, ...] = ()
    uses_saved_databases: bool = False
    suite: SuiteRuns | None = None
    # Tests that cover the fix and that the suite didn't have, and a sentence for any that couldn't be run.
    other_suites: tuple[SuiteRuns, ...] = ()
    suite_gaps: tuple[str, ...] = ()
    # The suite and the reproduction with the test side as it was. Empty when there was nothing to run.
    old_tests: tuple[OldTestsRun, ...] | None = None
    # Whether comments alone, in place of the fix or beside it, change the reproduction's result.
    reads_only_text: bool = False
    # Files that the runs wrote, and files whose edit while the proof ran makes it stale.
    written: frozenset[str] = frozenset()
    edited_meanwhile: tuple[str, ...] = ()

    @property
    def red(self) -> Red | None:
        """The reproduction's failure, as the case recorded it or as this proof saw it."""
        runs = self.red_runs
        if runs is None or not runs.failures:
            return self.claim.red
        return Red(self.changes.unfixed, self.signature(runs.run), runs.failures, runs.runs)

    @property
    def fix_files(self) -> tuple[str, ...]:
        """The fix, less any file that turned out to be a run's output."""
        return tuple(path for path in self.changes.fix if path not in self.written) or self.changes.fix

    @property
    def corrects_only_tests(self) -> bool:
        sources = [path for path in self.changes.fix if role_of(path) is not Role.DOCS]
        return bool(self.claim.options.tests and self.changes.tests and not sources)

    @property
    def suites(self) -> tuple[SuiteRuns, ...]:
        return (*filter(None, [self.suite]), *self.other_suites)

    @property
    def suite_timed_out(self) -> bool:
        """If so, the fix can't be proved, and further runs would only make the user wait."""
        return any(runs.now.outcome.timed_out for runs in self.suites)

    @property
    def has_migration(self) -> bool:
        return any(map(is_migration, self.changes.fix))

    @property
    def changed_dependencies(self) -> list[str]:
        """The fix's manifests and lock files that change a dependency."""
        return [
            edit.path for edit in self.edits if edit.path in self.changes.fix and changes_dependencies(edit)
        ]

    @property
    def pins(self) -> list[str]:
        """Those of them that do more than add one."""
        return [edit.path for edit in self.edits if edit.path in self.changes.fix and is_pin(edit)]

    @property
    def results_with_fix(self) -> tuple[TestResult, ...]:
        runs = (self.green and self.green.run, *(suite.now for suite in self.suites))
        return tuple(result for run in runs if run for result in run.results)

    def runs_examples_in(self, path: str) -> bool:
        """Whether the suite or the reproduction runs the examples in a file's docstrings or text."""
        commands = (self.claim.reproduction.command, self.claim.options.suite)
        for text in (command.text for command in commands if command and "doctest" in command.text):
            files = re.findall(r"[^\s'\"=]+\.(?:py|rst|md|txt)\b", text)
            if not files or any(fnmatchcase(f"/{path}", f"*/{one.removeprefix('./')}") for one in files):
                return True
        parts = path.removesuffix(".py").removesuffix("/__init__").split("/")
        modules = tuple(f"{'.'.join(parts[start:])}." for start in range(len(parts)))
        ids = [
            *(one.id for one in self.results_with_fix),
            *(name for suite in self.suites for name in suite.baseline_tests),
        ]
        # pytest names an example by its file, and unittest by its module and function.
        return any(
            name.startswith(f"{path}::") or (f"{name}.".startswith(modules) and ".test" not in name.lower())
            for name in ids
        )

    def signature(self, run: TestRun) -> Signature:
        return signature_of(run, self.root)

    def lost_its_server(self, run: TestRun) -> bool:
        """Whether a server that Inquest didn't start refused the run, though the bug fails in another way."""
        if self.claim.reproduction.serve or self.red is None or not could_not_connect(run):
            return False
        red, now = self.red.signature, self.signature(run)
        return bool(red.matched) or (red.exit_code, red.line) != (now.exit_code, now.line)

    def why_not_green(self, run: TestRun) -> str:
        """Why a run with the fix isn't green, or "". Each test that failed must pass or be renamed."""
        failed = self.red.signature.tests if self.red else ()
        must_pass = [name for name in failed if not self.review.may_be_renamed(name)]
        return why_not_green(self.claim.reproduction, run, self.root, must_pass)
