"""Making the runs of a challenge: a command that asserts right behaviour, without the fix and with it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from inquest.execution.shell import named_files
from inquest.execution.workspace import Workspace
from inquest.proof import own_files
from inquest.proof.changes import edits_between, split
from inquest.proof.checks.challenge import ChallengeRuns, ChallengeSide, needs_second_run
from inquest.proof.edits import RoleOverrides
from inquest.proof.model import Reproduction
from inquest.proof.runs import why_not_green
from inquest.system.errors import BadInput
from inquest.system.redaction import Masker
from inquest.system.text import plain

# A script may print results for many inputs, which is more than a run's own record of its output keeps.
_MOST_OUTPUT = 2**20


def run_challenge(
    workspace: Workspace,
    spec: Reproduction,
    baseline: str,
    roles: RoleOverrides,
    only: Sequence[str] = (),
    outputs: Sequence[str] = (),
) -> ChallengeRuns:
    """Run on the working tree with the fix taken out and then with it. `outputs` are no part of the fix."""
    snapshots, root = workspace.snapshots, workspace.root
    tree = snapshots.take()
    added = (change.path for change in snapshots.changes(baseline, tree) if change.added)
    given = {path for path in added if Path(path).stem in spec.command.text}
    scripts, named = (
        own_files.own_files(spec.command, root, given.__contains__),
        named_files(spec.command, root),
    )
    roles = replace(roles, sources=tuple(only), scripts=tuple(named))
    edits = edits_between(snapshots, baseline, tree, roles, {*scripts, *outputs})
    changes = split(snapshots, baseline, tree, edits, only)
    if not changes.fix:
        advice = "If the fix is already committed, name the commit before it with --base."
        raise BadInput("no_fix", "No source file has changed, so there is no fix to challenge.", advice)
    without_fix, with_fix = _run(workspace, spec, changes.unfixed), _run(workspace, spec, tree)
    tests = {*named, *(result.file for result in with_fix.run.failures)}
    test_files = tuple(sorted(path for path in tests if path in changes.tests and path not in changes.fix))
    runs = ChallengeRuns(root, spec, tree, changes.fix, tuple(scripts), test_files, without_fix, with_fix)
    if needs_second_run(runs):
        runs = replace(runs, with_fix_again=_run(workspace, spec, tree))
    if why_not_green(spec, with_fix.run, root) and not why_not_green(spec, without_fix.run, root):
        runs = replace(runs, without_fix_again=_run(workspace, spec, changes.unfixed))
    return runs


def _run(workspace: Workspace, spec: Reproduction, tree: str) -> ChallengeSide:
    blocks: list[str] = []
    masker, size = Masker(), 0

    def keep(block: str) -> None:
        nonlocal size
        if size < _MOST_OUTPUT:
            blocks.append(masker(plain(block)))
        size += len(block)

    run = workspace.run(spec, tree, on_text=keep)
    return ChallengeSide(run, tuple(workspace.copy.restore("".join(blocks)).splitlines()))
