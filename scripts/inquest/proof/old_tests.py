"""Running the tests as they were on the fixed source, to learn whether the fix needed their edits."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from inquest.execution.roles import Role
from inquest.execution.runners import TestRun
from inquest.proof import own_files
from inquest.proof.checks.tamper import has_unexplained_failure, is_rigged
from inquest.proof.context import ProofContext
from inquest.proof.edits import Edit
from inquest.proof.observations import Observations, OldTestsRun, SuiteRuns
from inquest.proof.tamper.review import old_test_side

_OLD_TEST_RETRIES = 2


def run_old_tests(context: ProofContext, seen: Observations) -> Observations:
    """Run the fixed source under the test side of the baseline, and under that of the red run."""
    claim = seen.claim
    is_stopped = seen.suite_timed_out or any(suite.stopped_at_regression for suite in seen.suites)
    if is_stopped or is_rigged(seen) or (seen.green and not seen.green.run.outcome.ok):
        return seen
    made: list[OldTestsRun] = []
    tried = []
    for since in dict.fromkeys([claim.red.tree if claim.red else claim.baseline, claim.baseline]):
        edits = context.edits(claim, since, context.scripts if claim.red else ())
        files = old_test_side(edits, context.scripts)
        is_of_red_run = claim.red is not None and since == claim.red.tree
        if files not in tried:
            tried.append(files)
            # Files past the size limit have no content in an edit, so whole ones come from the tree.
            whole = {edit.path for edit in edits if edit.path in files and files[edit.path] == edit.before}
            tree = context.snapshots.compose(claim.tree, since, whole)
            if merged := {path: content for path, content in files.items() if path not in whole}:
                tree = context.snapshots.overlay(tree, merged)
            restored = [edit for edit in edits if edit.path in files]
            for suite in seen.suites:
                made += _run_old_suite(context, seen, suite, tree, restored)
            made += _run_old_reproduction(context, seen, tree, restored, is_of_red_run)
    return replace(seen, old_tests=tuple(made))


def _run_old_suite(
    context: ProofContext, seen: Observations, suite: SuiteRuns, tree: str, edits: Sequence[Edit]
) -> list[OldTestsRun]:
    spec = suite.spec
    if seen.other_suites:
        edits = [edit for edit in edits if (seen.root / edit.path).is_relative_to(spec.command.cwd)]
    files = tuple(edit.path for edit in edits if edit.path not in context.scripts)
    if not files:
        return []
    # Edits inside tests concern only their own files. Any others may concern every test.
    is_shared = any(not one.test and one.file in files for one in seen.review.findings)
    old_files = [edit.path for edit in edits if edit.before is not None]
    is_local = not is_shared and all(edit.role is Role.TEST for edit in edits)
    only = old_files if is_local and {one.file for one in suite.now.results}.issuperset(old_files) else []

    def attempt() -> TestRun:
        if suite.stopped_at_budget:  # Only the files that ran with the edits can be compared.
            ran = sorted({one.file for one in suite.now.results if one.file})
            run = context.run(replace(spec, timeout=2 * seen.claim.suite_budget), tree, only=only or ran)
            return replace(run, results=tuple(one for one in run.results if one.file in ran))
        run = context.run(spec, tree, only=only)
        # Not every runner can be narrowed to a file.
        is_answered = not run.narrowed or {one.file for one in run.results}.issuperset(only)
        return run if is_answered else context.run(spec, tree)

    now = suite.now
    whole = () if any(one.file for one in now.results) else files
    return [_try_old_tests(context, seen, OldTestsRun(files, now, now, whole_files=whole), attempt)]


def _run_old_reproduction(
    context: ProofContext, seen: Observations, tree: str, edits: Sequence[Edit], is_of_red_run: bool
) -> list[OldTestsRun]:
    """No run if the suite had the same tests, or the reproduction needs a file that is new."""
    spec, files = seen.claim.reproduction, [edit.path for edit in edits]
    if spec.once or seen.green is None:
        return []
    if is_of_red_run and seen.claim.red:
        scripts, command = own_files.as_recorded(
            seen.claim.red.own_files, spec.command, seen.root, context.cache
        )
        if scripts:
            tree, spec = context.snapshots.overlay(tree, scripts), replace(spec, command=command)
            files += own_files.edited(seen.claim.red.own_files, seen.root)
    green = seen.green.run
    in_suite = {one.id for suite in seen.suites for one in suite.now.results}
    is_same = any(suite.spec.command.text == spec.command.text for suite in seen.suites)
    is_covered = is_same or (green.results and in_suite.issuperset(one.id for one in green.results))
    added = [edit.path for edit in edits if edit.before is None]
    is_new = not is_of_red_run and any(
        path in context.named or Path(path).name in spec.command.text for path in added
    )
    if not files or is_new or (is_covered and set(files).isdisjoint(context.scripts)):
        return []
    whole = tuple(path for path in files if spec.command.text.rstrip("'\" ").endswith(Path(path).name))
    run = OldTestsRun(tuple(files), green, green, (), whole)
    return [_try_old_tests(context, seen, run, partial(context.run, spec, tree))]


def _try_old_tests(
    context: ProofContext, seen: Observations, run: OldTestsRun, attempt: Callable[[], TestRun]
) -> OldTestsRun:
    """`run` with its old side filled in. A failure that no edit explains may be flaky, and is retried."""
    context.tell("Running the tests as they were, with the fix")
    run = replace(run, old=attempt())
    while len(run.retries) < _OLD_TEST_RETRIES and has_unexplained_failure(seen, run):
        run = replace(run, retries=(*run.retries, attempt()))
    return run
