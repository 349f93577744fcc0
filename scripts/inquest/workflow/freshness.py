"""Whether a case's proof still holds for the files as they are now."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from inquest.case import events
from inquest.execution.roles import Role
from inquest.proof import changes, own_files
from inquest.proof.edits import TEST_SIDE
from inquest.system.errors import Refused
from inquest.workflow import moves
from inquest.workflow.cases import OpenCase
from inquest.workflow.proving import configured_roles

RunEvent = TypeVar("RunEvent", events.Reproduced, events.Verified)


def since_proof(open_case: OpenCase, now: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What changed between the proof and the snapshot `now`: what makes it stale, and the rest.

    Other people's commits count here, since a proof holds only for the tree that it ran on.
    """
    return _changed_since(open_case, open_case.case.proof, now) if open_case.case.proof else ((), ())


def _changed_since(
    open_case: OpenCase, proof: events.Verified, now: str
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    if not open_case.snapshots.has(proof.tree):
        return ("the checkout itself",), ()
    roles = configured_roles(open_case.root)
    stale, others = changes.since_proof(
        open_case.snapshots, proof.tree, now, proof.fix_files, proof.written, roles
    )
    scripts = own_files.edited(proof.own_files, open_case.root)
    return tuple(dict.fromkeys([*stale, *scripts])), tuple(path for path in others if path not in scripts)


def unproved_edits(open_case: OpenCase) -> tuple[str, ...]:
    """The edits that neither a proof nor the user's confirmation covers, less the reproduction's files."""
    try:
        baseline = baseline_of(open_case)
    except Refused:  # With no baseline, or amid a conflict, nobody can say which edits are the user's.
        return ()
    case, snapshots = open_case.case, open_case.snapshots
    if case.proof and case.proof.observed:
        return _changed_since(open_case, after_moves(open_case, case.proof), snapshots.take())[0]
    answered = case.confirmation and case.confirmation.answered
    start = case.moved(answered, answered.tree) if answered else baseline
    if not snapshots.has(start):
        return ()
    now, roles = snapshots.take(), configured_roles(open_case.root)
    paths = [
        change.path for change in snapshots.changes(start, now) if roles.role_of(change.path) not in TEST_SIDE
    ]
    if case.reproduction and not case.confirmation and snapshots.has(case.reproduction.tree):
        paths = [path for path in paths if path not in case.reproduction.own_files]
        red = case.moved(case.reproduction, case.reproduction.tree)
        paths += [change.path for change in snapshots.changes(red, now)]
    outputs = written(open_case)
    return tuple(
        path for path in dict.fromkeys(paths) if path not in outputs and roles.role_of(path) is not Role.DOCS
    )


def written(open_case: OpenCase) -> tuple[str, ...]:
    """The files that the case's runs are known to write into the project."""
    latest = open_case.case.proof or open_case.case.reproduction
    return latest.written if latest else ()


def baseline_of(open_case: OpenCase) -> str:
    """The tree without the fix. If git has moved, the case's snapshots move first, and the case says so."""
    if not open_case.snapshots.has(open_case.case.baseline):
        message = "This checkout doesn't have the case's baseline."
        raise Refused(
            "no_baseline", message, f"`inquest resume --debug-id {open_case.case.debug_id}` takes one."
        )
    moves.follow(open_case)
    return open_case.case.baseline


def after_moves(open_case: OpenCase, event: RunEvent) -> RunEvent:
    """The event with other people's later commits in its tree, and in the reproduction's own files."""
    snapshots, tree = open_case.snapshots, open_case.case.moved(event, event.tree)
    if tree == event.tree:
        return event
    changed = {change.path for change in snapshots.changes(event.tree, tree)}.intersection(event.own_files)
    contents = {path: snapshots.read(tree, path) for path in changed}
    digests = {path: own_files.keep_content(text, cache_of(open_case)) for path, text in contents.items()}
    return replace(event, tree=tree, own_files={**event.own_files, **digests})


def cache_of(open_case: OpenCase) -> Path:
    """Where the reproduction's own files, and the suite's results on the baseline, are kept."""
    return open_case.layout.folder / "proof"
