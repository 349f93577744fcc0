"""Taking back edits made since the baseline. A patch is saved first, and git's index is not touched."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from inquest.case import events
from inquest.proof.changes import is_within
from inquest.system.errors import BadInput
from inquest.system.files import write_atomic
from inquest.system.snapshots import Change, Entry
from inquest.system.text import listed
from inquest.workflow.cases import OpenCase
from inquest.workflow.freshness import baseline_of


@dataclass(frozen=True)
class UndoResult:
    """What `undo` restored, the patch that brings it back, and the edits that are still in place."""

    restored: tuple[str, ...]
    patch: Path | None
    remaining: tuple[Change, ...]


def undo(open_case: OpenCase, places: Sequence[str]) -> UndoResult:
    """Restore the files in `places`, which are paths from the root. With none, only list the edits."""
    snapshots, baseline = open_case.snapshots, baseline_of(open_case)
    now = snapshots.take()
    changes = snapshots.changes(baseline, now)
    _require_edited(places, changes)
    # With other ignore rules, a file that looks new may be an old one that was ignored, such as .env.
    since_start = snapshots.changes(open_case.case.baseline_as_taken, now)
    rules_changed = any(Path(change.path).name == ".gitignore" for change in (*changes, *since_start))
    doubtful = [one for one in changes if rules_changed and one.added and one.path not in places]
    chosen = [one for one in changes if is_within(one.path, places) and one not in doubtful]
    if left := [one.path for one in doubtful if is_within(one.path, places)]:
        open_case.warnings.append(
            f"Left, since a .gitignore changed too: {listed(left)}. Name each to remove it."
        )
    if not chosen:
        return UndoResult((), None, changes)
    _require_room(open_case.root, chosen)
    paths = tuple(change.path for change in chosen)
    patch = (
        open_case.layout.folder / "undone" / f"{len(open_case.case.entries):03}-{os.urandom(2).hex()}.patch"
    )
    write_atomic(patch, snapshots.patch(baseline, now, paths), mode=0o600, sync=True)
    if open_case.case.is_open:
        open_case.record(events.Undone(paths, open_case.short(patch)))
    for change in chosen:
        if change.added:
            _remove(open_case.root, change.path)
    old = {change.path: Entry(change.old_mode, change.old_blob) for change in chosen if not change.added}
    if old:
        _restore(open_case, old)
    return UndoResult(paths, patch, tuple(change for change in changes if change not in chosen))


def _restore(open_case: OpenCase, old: dict[str, Entry]) -> None:
    """Git records only whether a file is executable, so a private one must be kept private."""
    files = [open_case.root / path for path in old]
    modes = {path: path.stat().st_mode for path in files if path.is_file() and not path.is_symlink()}
    open_case.snapshots.objects.extract(old, open_case.root)
    for path, mode in modes.items():
        if not path.is_symlink():
            runs = (mode & 0o444) >> 2 if path.stat().st_mode & 0o100 else 0
            path.chmod(mode & 0o666 | runs)


def _require_edited(places: Sequence[str], changes: Sequence[Change]) -> None:
    idle = [
        place for place in places if place != "." and not any(is_within(one.path, [place]) for one in changes)
    ]
    if idle:
        message = f"{listed(idle)} has not changed since the baseline, so nothing was undone."
        raise BadInput("not_edited", message, "`inquest undo` lists the edits.")


def _require_room(root: Path, chosen: Sequence[Change]) -> None:
    """Putting a file back must not destroy something that the patch doesn't hold, such as an ignored file."""
    leaving = {root / change.path for change in chosen if change.added}
    for change in (one for one in chosen if one.deleted):
        path = root / change.path
        inside = path.rglob("*") if path.is_dir() and not path.is_symlink() else [path]
        held = [one for one in (*inside, *path.parents) if one.is_symlink() or one.is_file()]
        if blocking := [one for one in held if one not in leaving and one.is_relative_to(root)]:
            message = f"{change.path} can't be put back, since {blocking[0].relative_to(root)} is in its way."
            raise BadInput("in_the_way", message, "Move that away, or name the other files to undo.")


def _remove(root: Path, path: str) -> None:
    (root / path).unlink(missing_ok=True)
    for folder in list(Path(path).parents)[:-1]:
        with suppress(OSError):
            (root / folder).rmdir()
