"""What differs between a run that works and one that doesn't."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from pathlib import Path

from inquest.execution.copies.ignored import large_ignored_notice
from inquest.execution.workspace import RunSpec, Workspace
from inquest.instruments.carried_files import new_and_named, tests_among
from inquest.instruments.compare.differences import differences
from inquest.instruments.compare.model import Difference, DifferenceKind, ObservedRun
from inquest.instruments.compare.observing import observe
from inquest.system.commands import Command
from inquest.system.snapshots import Change, Snapshots


def compare(
    root: Path, good: RunSpec, bad: RunSpec, revision: str | None, say: Callable[[str], None]
) -> tuple[ObservedRun, ObservedRun, list[Difference]]:
    """Both runs, made in a copy, and how they differ. With `revision`, the good one is on that commit."""
    with Workspace(root) as workspace, tempfile.TemporaryDirectory(prefix="inquest-") as folder:
        snapshots = workspace.snapshots
        today = snapshots.take()
        if notice := large_ignored_notice(snapshots):
            say(notice)
        then = _with_todays_tests(snapshots, revision, today, good.command) if revision else today
        seen = []
        for side, tree, spec in (("good", then, good), ("bad", today, bad)):
            say(f"the {side} run: {spec.command.text}")
            seen.append(observe(workspace, spec, tree, Path(folder, side)))
        files = map(_of_file, snapshots.changes(then, today))
        return seen[0], seen[1], [*differences(seen[0], seen[1], root), *files]


def _with_todays_tests(snapshots: Snapshots, revision: str, today: str, command: Command) -> str:
    then = snapshots.of_revision(revision)
    since, uncommitted = (snapshots.changes(tree, today) for tree in (then, snapshots.of_revision("HEAD")))
    new_tests = tests_among(change for change in since if change.added)
    carried = tests_among(uncommitted) | new_tests | new_and_named(since, command, snapshots.root)
    return snapshots.compose(then, today, carried)


def _of_file(change: Change) -> Difference:
    good = "" if change.added else change.path
    bad = "" if change.deleted else f"{change.path} ({'new' if change.added else 'changed'})"
    return Difference(DifferenceKind.FILE, good, bad, change.path)
