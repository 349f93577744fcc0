"""Running proved lessons' reproductions again, in a copy, to find a bug that has come back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import partial
from pathlib import Path, PurePosixPath

from inquest.execution.signature import signature_of
from inquest.execution.workspace import Workspace
from inquest.lessons import approval
from inquest.lessons.lesson import ROOT, Replay
from inquest.lessons.store import StoredLesson
from inquest.proof.runs import look_for_red, why_not_green
from inquest.system import trust
from inquest.system.folders import STORE
from inquest.system.jobs import Progress
from inquest.system.redaction import MASK
from inquest.workflow import reproductions

# A lesson's scripts go where they were, but beside the store: a snapshot can't hold the store's own paths.
_CASES, _SCRIPTS = f"{STORE}/cases/", f"{STORE}-lessons/cases/"
_MOST_RUNS = 100


class RecheckStatus(str, Enum):
    FIXED = "fixed"
    BACK = "back"
    INCONCLUSIVE = "inconclusive"
    NEEDS_APPROVAL = "needs_approval"
    SKIPPED = "skipped"


@dataclass(frozen=True)
class RecheckResult:
    id: str
    status: RecheckStatus
    detail: str = ""


def recheck(
    root: Path, lessons: list[StoredLesson], may_run: Callable[[StoredLesson], bool], tell: Progress
) -> list[RecheckResult]:
    """Each lesson's result.

    `may_run` is asked about a reproduction not proved or approved in this checkout.
    """
    results = {one.id: result for one in lessons if (result := _not_run(root, one, may_run))}
    due = {
        one.id: one.lesson.reproduction
        for one in lessons
        if one.id not in results and one.lesson.reproduction
    }
    with Workspace(root) as workspace:
        tree = workspace.snapshots.take() if due else ""
        for name, replay in due.items():
            results[name] = RecheckResult(name, *_replay(workspace, tree, replay, tell))
    return [results[one.id] for one in lessons]


def _not_run(
    root: Path, stored: StoredLesson, may_run: Callable[[StoredLesson], bool]
) -> RecheckResult | None:
    replay = stored.lesson.reproduction
    if replay is None or replay.once:
        why = "its command has side effects" if replay else "it has no proved reproduction"
        return RecheckResult(stored.id, RecheckStatus.SKIPPED, why)
    if replay.measure:
        why = "its bug was a cost, which one run can't judge"
        return RecheckResult(stored.id, RecheckStatus.SKIPPED, why)
    paths = [PurePosixPath(path.replace("\\", "/")) for path in (replay.folder, *replay.scripts)]
    leaves = any(path.is_absolute() or ".." in path.parts or ":" in str(path) for path in paths)
    if leaves or not all(f"/{_CASES}" in f"/{path}" for path in replay.scripts):
        return RecheckResult(
            stored.id, RecheckStatus.SKIPPED, "its folder or scripts lie outside the project"
        )
    if not approval.is_approved(root, replay):
        if not may_run(stored):
            return RecheckResult(stored.id, RecheckStatus.NEEDS_APPROVAL, replay.command)
        approval.approve(root, replay)
    return None


def _replay(workspace: Workspace, tree: str, replay: Replay, tell: Progress) -> tuple[RecheckStatus, str]:
    lacks_command = MASK in replay.command and not trust.recall(workspace.root, replay.key)
    if lacks_command or any(MASK in text for text in (replay.serve, replay.build, *replay.scripts.values())):
        return RecheckStatus.INCONCLUSIVE, "a credential was masked out of it, so it can't run as it did"
    local = partial(_local, workspace.root, replay)
    try:
        reproduction = reproductions.from_replay(workspace.root, replay, local)
    except ValueError as error:
        return RecheckStatus.INCONCLUSIVE, f"its command can't be read: {error}"
    scripts = {local(path): local(text).encode() for path, text in replay.scripts.items()}
    tree = workspace.snapshots.overlay(tree, scripts)
    runs = min(max(replay.runs, 1), _MOST_RUNS)
    seen = look_for_red(reproduction, runs, lambda: workspace.run(reproduction, tree), tell)
    if not seen.failures:
        problem = why_not_green(reproduction, seen.run, workspace.root)
        return (RecheckStatus.INCONCLUSIVE, problem) if problem else (RecheckStatus.FIXED, "")
    signature = signature_of(seen.run, workspace.root)
    if replay.match or signature.error_type == replay.error_type:
        return RecheckStatus.BACK, signature.text
    return RecheckStatus.INCONCLUSIVE, f"it fails in another way: {signature.text}"


def _local(root: Path, replay: Replay, text: str) -> str:
    text = text.replace(ROOT, str(root))
    return text.replace(_CASES, _SCRIPTS) if replay.scripts else text
