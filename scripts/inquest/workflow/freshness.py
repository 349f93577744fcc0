"""Whether a case's proof still holds for the files as they are now."""

from __future__ import annotations

from pathlib import Path

from inquest.proof import own_files, staleness
from inquest.proof.parts import is_test_side
from inquest.readers.roles import Role, role_of
from inquest.system.errors import Refused
from inquest.workflow.cases import Handle


def since_proof(handle: Handle, now: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What was edited between the proof and the snapshot `now`: what makes it stale, and the rest."""
    proof = handle.case.proof
    if proof is None:
        return (), ()
    if not handle.snapshots.has(proof.tree):
        return ("the checkout itself",), ()
    stale, others = staleness.since(handle.snapshots, proof.tree, now, proof.fix_files, proof.written)
    scripts = own_files.edited(proof.own_files, handle.root)
    return tuple(dict.fromkeys([*stale, *scripts])), tuple(path for path in others if path not in scripts)


def unproved_edits(handle: Handle) -> tuple[str, ...]:
    """Edits that no proof and no word of the user's covers. Writing the reproduction is not one."""
    case, snapshots = handle.case, handle.snapshots
    if case.proof and case.proof.observed:
        return since_proof(handle, snapshots.take())[0]
    start = case.confirmation.answered.tree if case.confirmation else case.baseline
    if not snapshots.has(start):
        return ()
    now = snapshots.take()
    paths = [change.path for change in snapshots.changes(start, now) if not is_test_side(change.path)]
    if case.reproduction and not case.confirmation and snapshots.has(case.reproduction.tree):
        paths = [path for path in paths if path not in case.reproduction.own_files]
        paths += [change.path for change in snapshots.changes(case.reproduction.tree, now)]
    outputs = written(handle)
    return tuple(
        path for path in dict.fromkeys(paths) if path not in outputs and role_of(path) is not Role.DOCS
    )


def written(handle: Handle) -> tuple[str, ...]:
    """The files that the case's runs are known to write into the project."""
    latest = handle.case.proof or handle.case.reproduction
    return latest.written if latest else ()


def baseline_of(handle: Handle) -> str:
    if not handle.snapshots.has(handle.case.baseline):
        message = "This checkout doesn't have the case's baseline."
        raise Refused(
            "no_baseline", message, f"`inquest resume --debug-id {handle.case.debug_id}` takes one."
        )
    return handle.case.baseline


def cache_of(handle: Handle) -> Path:
    """Where the reproduction's own files, and the suite's results on the baseline, are kept."""
    return handle.layout.folder / "proof"
