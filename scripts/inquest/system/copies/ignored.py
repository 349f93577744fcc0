"""Finding what a project holds beside its snapshot."""

from __future__ import annotations

import os
from pathlib import Path

from inquest.system.copies import disk, kinds
from inquest.system.copies.contents import folders_of
from inquest.system.folders import STORE
from inquest.system.snapshots.survey import Survey

_NEVER = frozenset({".git", ".hg", ".svn", STORE, kinds.BYTECODE})


def ignored_paths(root: Path, found: Survey) -> list[str]:
    """The topmost files and folders that hold nothing of the snapshot. Empty folders count."""
    folders, ignored, waiting = folders_of(found.files), [], [""]
    while waiting:
        prefix = waiting.pop()
        for name, entry in disk.listing(f"{root}/{prefix}").items():
            if (path := prefix + name) in folders and entry.is_dir(follow_symlinks=False):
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
