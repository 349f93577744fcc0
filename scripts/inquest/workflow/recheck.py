"""Running proved lessons' reproductions again, in a copy, to find a bug that has come back."""

from __future__ import annotations

import shlex
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from pathlib import Path, PurePosixPath

from inquest.execution.signature import signature_of
from inquest.lessons import approval
from inquest.lessons.lesson import ROOT, Replay
from inquest.lessons.store import StoredLesson
from inquest.proof import red
from inquest.proof.bench import Bench
from inquest.proof.claim import Reproduction
from inquest.proof.green import flaw
from inquest.system import trust
from inquest.system.commands import Command
from inquest.system.folders import STORE
from inquest.system.jobs import Progress
from inquest.system.redaction import MASK
from inquest.system.snapshots import Snapshots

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
class Result:
    id: str
    status: RecheckStatus
    detail: str = ""


def recheck(
    root: Path, lessons: list[StoredLesson], may_run: Callable[[StoredLesson], bool], tell: Progress
) -> list[Result]:
    """`may_run` is asked about each reproduction that wasn't proved or approved in this checkout."""
    results = {one.id: held for one in lessons if (held := _held_back(root, one, may_run))}
    due = {
        one.id: one.lesson.reproduction
        for one in lessons
        if one.id not in results and one.lesson.reproduction
    }
    with (
        tempfile.TemporaryDirectory(prefix="inquest-check-") as home,
        Bench(Snapshots(root, Path(home)), "", tell) as bench,
    ):
        tree = bench.snapshots.take() if due else ""
        results.update({name: Result(name, *_replayed(bench, tree, replay)) for name, replay in due.items()})
    return [results[one.id] for one in lessons]


def _held_back(root: Path, stored: StoredLesson, may_run: Callable[[StoredLesson], bool]) -> Result | None:
    replay = stored.lesson.reproduction
    if replay is None or replay.once:
        why = "its command has side effects" if replay else "it has no proved reproduction"
        return Result(stored.id, RecheckStatus.SKIPPED, why)
    paths = [PurePosixPath(path.replace("\\", "/")) for path in (replay.folder, *replay.scripts)]
    leaves = any(path.is_absolute() or ".." in path.parts or ":" in str(path) for path in paths)
    if leaves or not all(path.startswith(_CASES) for path in replay.scripts):
        return Result(stored.id, RecheckStatus.SKIPPED, "its folder or scripts lie outside the project")
    if not approval.is_approved(root, replay):
        if not may_run(stored):
            return Result(stored.id, RecheckStatus.NEEDS_APPROVAL, replay.command)
        approval.approve(root, replay)
    return None


def _replayed(bench: Bench, tree: str, replay: Replay) -> tuple[RecheckStatus, str]:
    lacks_command = MASK in replay.command and not trust.recall(bench.root, replay.key)
    if lacks_command or any(MASK in text for text in (replay.serve, *replay.scripts.values())):
        return RecheckStatus.INCONCLUSIVE, "a credential was masked out of it, so it can't run as it did"
    try:
        reproduction = _reproduction(bench.root, replay)
    except ValueError as error:
        return RecheckStatus.INCONCLUSIVE, f"its command can't be read: {error}"
    scripts = {
        _local(bench.root, replay, path): _local(bench.root, replay, text).encode()
        for path, text in replay.scripts.items()
    }
    tree = bench.snapshots.overlay(tree, scripts)
    seen = red.look(
        bench, reproduction, min(max(replay.runs, 1), _MOST_RUNS), lambda: bench.in_copy(reproduction, tree)
    )
    if not seen.failures:
        problem = flaw(reproduction, seen.run, bench.root)
        return (RecheckStatus.INCONCLUSIVE, problem) if problem else (RecheckStatus.FIXED, "")
    signature = signature_of(seen.run, bench.root)
    if replay.match or signature.error_type == replay.error_type:
        return RecheckStatus.BACK, signature.text
    return RecheckStatus.INCONCLUSIVE, f"it fails in another way: {signature.text}"


def _reproduction(root: Path, replay: Replay) -> Reproduction:
    """The command as it was given here, if it was: the lesson's own text has its credentials masked."""
    given = trust.recall(root, replay.key) if MASK in replay.command else None
    words = given.words if given else shlex.split(replay.command)
    if not words:
        raise ValueError("it is empty")
    folder = root / _local(root, replay, replay.folder + "/")
    command = Command(tuple(_local(root, replay, word) for word in words), folder)
    serve = Command.of_line(_local(root, replay, replay.serve), folder) if replay.serve else None
    return Reproduction(
        command, replay.timeout, replay.match or None, serve, replay.ready or None, replay.hang
    )


def _local(root: Path, replay: Replay, text: str) -> str:
    text = text.replace(ROOT, str(root))
    return text.replace(_CASES, _SCRIPTS) if replay.scripts else text
