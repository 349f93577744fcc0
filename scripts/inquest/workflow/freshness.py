"""Whether a case's proof still holds for the files as they are now."""

from __future__ import annotations

from pathlib import Path

from inquest.execution.roles import Role
from inquest.proof import changes, own_files
from inquest.proof.edits import TEST_SIDE
from inquest.system.errors import Refused
from inquest.workflow.cases import OpenCase
from inquest.workflow.proving import configured_roles


def since_proof(open_case: OpenCase, now: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What was edited between the proof and the snapshot `now`: what makes it stale, and the rest."""
    proof = open_case.case.proof
    if proof is None:
        return (), ()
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
    case, snapshots = open_case.case, open_case.snapshots
    if case.proof and case.proof.observed:
        return since_proof(open_case, snapshots.take())[0]
    start = case.confirmation.answered.tree if case.confirmation else case.baseline
    if not snapshots.has(start):
        return ()
    now, roles = snapshots.take(), configured_roles(open_case.root)
    paths = [
        change.path for change in snapshots.changes(start, now) if roles.role_of(change.path) not in TEST_SIDE
    ]
    if case.reproduction and not case.confirmation and snapshots.has(case.reproduction.tree):
        paths = [path for path in paths if path not in case.reproduction.own_files]
        paths += [change.path for change in snapshots.changes(case.reproduction.tree, now)]
    outputs = written(open_case)
    return tuple(
        path for path in dict.fromkeys(paths) if path not in outputs and roles.role_of(path) is not Role.DOCS
    )


def written(open_case: OpenCase) -> tuple[str, ...]:
    """The files that the case's runs are known to write into the project."""
    latest = open_case.case.proof or open_case.case.reproduction
    return latest.written if latest else ()


def baseline_of(open_case: OpenCase) -> str:
    if not open_case.snapshots.has(open_case.case.baseline):
        message = "This checkout doesn't have the case's baseline."
        raise Refused(
            "no_baseline", message, f"`inquest resume --debug-id {open_case.case.debug_id}` takes one."
        )
    return open_case.case.baseline


def cache_of(open_case: OpenCase) -> Path:
    """Where the reproduction's own files, and the suite's results on the baseline, are kept."""
    return open_case.layout.folder / "proof"
