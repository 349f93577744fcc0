"""Looking at the fix itself once the runs are made: its caveats, and the hunks that it doesn't need."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from inquest.execution.runners import TestResult
from inquest.execution.shell import calls
from inquest.proof import own_files, runs
from inquest.proof.caveats import find_caveats, values_in, values_of_bug
from inquest.proof.changes import test_files_with
from inquest.proof.checks.revert import revert_run, shows_the_bug
from inquest.proof.context import ProofContext
from inquest.proof.edits import Edit
from inquest.proof.model import SourceLine
from inquest.proof.observations import Observations
from inquest.proof.source_text import may_read_source, with_other_side_as_comments
from inquest.proof.tamper.checkers import failing_checkers
from inquest.proof.tamper.silencing import find_silencing
from inquest.proof.unneeded_hunks import unneeded_hunks


def review_fix(context: ProofContext, seen: Observations) -> Observations:
    """Look for caveats, now that the runs have shown their output files and how the bug fails."""
    seen = replace(seen, written=frozenset(context.written))
    without_fix = revert_run(seen) or (seen.red_runs and seen.red_runs.run)
    failures = without_fix.failures if without_fix else ()
    fix = [edit for edit in seen.edits if edit.path in seen.fix_files]
    tests = _files_of_bug(context, seen, failures)
    words = seen.claim.reproduction.command.words
    values = {value for word in words for value in (*word.split(), *values_in(word))}
    values.update(*(values_of_bug(file, [one.id for one in failures]) for file in tests))
    output = without_fix.outcome.output if without_fix else ""
    seen = replace(seen, caveats=find_caveats(fix, values, output))
    commands = [call.words for call in calls(seen.claim.reproduction.command)]
    checkers = failing_checkers([" ".join(one) + " " for one in commands], output)
    if checkers and without_fix and not failures:
        silencing = find_silencing(seen.edits, checkers, {word for one in commands for word in one}, output)
        review = replace(seen.review, findings=(*seen.review.findings, *silencing.findings))
        return replace(seen, review=review, caveats=(*seen.caveats, *silencing.caveats))
    code = [edit for edit in fix if own_files.is_code(edit.path) and edit.after is not None]
    if seen.revert and may_read_source(code, [*words, *(file.new_text for file in tests)]):
        return replace(seen, reads_only_text=_turns_on_comments(context, seen, code))
    return seen


def _files_of_bug(context: ProofContext, seen: Observations, failures: Sequence[TestResult]) -> list[Edit]:
    """The reproduction's scripts and the files of its failing tests, each with its edit if it has one."""
    scripts = (path for path in context.named if not re.search(r"(^|/)(node_modules|\.?venv|bin)/", path))
    paths = {*scripts, *(one.file for one in failures if one.file)}
    if unplaced := [one.id.rpartition(" > ")[2].partition("/")[0] for one in failures[:20] if not one.file]:
        paths.update(test_files_with(context.snapshots, seen.claim.tree, unplaced))
    edits = {edit.path: edit for edit in seen.edits}
    contents = {path: own_files.content(seen.root / path) for path in paths.difference(seen.changes.fix)}
    return [edits.get(path) or Edit(path, content, content) for path, content in contents.items()]


def _turns_on_comments(context: ProofContext, seen: Observations, code: Sequence[Edit]) -> bool:
    """Whether it passes with the fix's lines as comments, or fails with the removed lines as such."""
    context.tell("Checking that the reproduction runs the code, and doesn't only read it")
    unfixed = {one.path: with_other_side_as_comments(one.path, one.old_text, one.new_text) for one in code}
    if not seen.why_not_green(context.reproduce(context.snapshots.overlay(seen.changes.unfixed, unfixed))):
        return True
    fixed = {one.path: with_other_side_as_comments(one.path, one.new_text, one.old_text) for one in code}
    return shows_the_bug(seen, context.reproduce(context.snapshots.overlay(seen.claim.tree, fixed)))


def find_unneeded_hunks(context: ProofContext, seen: Observations) -> tuple[SourceLine, ...]:
    # One run can't judge a tree when the bug comes and goes, or is a cost.
    if not (seen.red and seen.green) or seen.red.failures < seen.red.runs or seen.paired:
        return ()
    seconds = seen.green.run.outcome.seconds
    # A hunk on its own may send the program into a loop.
    hurried = replace(seen.claim.reproduction, timeout=min(seen.claim.reproduction.timeout, 5 + 3 * seconds))

    def passes(tree: str) -> bool:
        context.tell("Looking for hunks that the reproduction passes without")
        return not runs.why_not_green(hurried, context.run(hurried, tree), seen.root)

    scripts = {*seen.red.own_files, *context.named}.difference(seen.changes.fix)
    aside = {*seen.changes.tests, *seen.changes.others, *seen.written, *scripts}
    edits = [edit for edit in seen.edits if edit.path not in aside]
    return unneeded_hunks(context.snapshots, seen.claim.baseline, seen.claim.tree, edits, passes, seconds)
