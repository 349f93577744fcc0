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
    folders = folders_of(found.files)
    real = (folder for folder in folders if os.path.realpath(f"{root}/{folder}") == str(root / folder))
    return [
        path
        for prefix in ("", *(f"{folder}/" for folder in real))
        for name in disk.listing(f"{root}/{prefix}")
        if (path := prefix + name) not in found.files and path not in folders and name not in _NEVER
    ]


def scratch_folders(root: Path) -> list[str]:
    """The one part of the store that a copy has, since reproductions are kept there."""
    return [path.relative_to(root).as_posix() for path in (root / STORE).glob("cases/*/scratch")]


def shared_paths(root: Path) -> list[str]:
    """Ignored paths that the user says are too large to copy, and only read."""
    named = (os.path.normpath(root / name) for name in os.environ.get("INQUEST_SHARE", "").split(os.pathsep))
    inside = (Path(path) for path in named if root in Path(path).parents and os.path.exists(path))
    return [path.relative_to(root).as_posix() for path in inside]
