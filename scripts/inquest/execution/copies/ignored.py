"""Finding what a project holds beside its snapshot."""

from __future__ import annotations

import os
import stat
from pathlib import Path

from inquest.execution.copies import changed_files, disk, kinds
from inquest.execution.copies.contents import folders_of
from inquest.system.folders import STORE
from inquest.system.snapshots import Snapshots
from inquest.system.snapshots.survey import Survey

_NEVER = frozenset({".git", ".hg", ".svn", STORE, kinds.BYTECODE})


def survey_with_ignored(snapshots: Snapshots) -> tuple[Survey, list[str]]:
    """What belongs in a snapshot, and the paths beside that. The last snapshot's survey mostly serves."""
    root = snapshots.root
    if found := snapshots.last_survey:
        ignored = _ignored_paths(root, found)
        # A file that was made since would only seem to be ignored.
        if not any(
            changed_files.is_newer(f"{root}/{path}", found.began - changed_files.TICK) for path in ignored
        ):
            return found, ignored
    found = snapshots.survey()
    return found, _ignored_paths(root, found)


def _ignored_paths(root: Path, found: Survey) -> list[str]:
    """The topmost files and folders that hold nothing of the snapshot. Empty folders count."""
    folders, ignored, waiting = folders_of(found.files), [], [""]
    while waiting:
        prefix = waiting.pop()
        for name in disk.names(f"{root}/{prefix}"):
            path = prefix + name
            if path in folders and (facts := disk.status(f"{root}/{path}")) and stat.S_ISDIR(facts.st_mode):
                waiting.append(f"{path}/")
            elif path not in found.files and name not in _NEVER:
                ignored.append(path)
    return ignored


def scratch_folders(root: Path) -> list[str]:
    """The one part of the store that a copy has, since reproductions are kept there."""
    return [path.relative_to(root).as_posix() for path in (root / STORE).glob("cases/*/scratch")]


def shared_paths(root: Path) -> list[str]:
    """Ignored paths that the user says are too large to copy, and only read."""
    named = (os.path.normpath(root / name) for name in os.environ.get("INQUEST_SHARE", "").split(os.pathsep))
    inside = (Path(path) for path in named if root in Path(path).parents and os.path.exists(path))
    return [path.relative_to(root).as_posix() for path in inside]
