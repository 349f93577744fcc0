"""Finding what a project holds beside its snapshot."""

from __future__ import annotations

import os
import shlex
import stat
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from inquest.execution.copies import changed_files, disk, kinds
from inquest.execution.copies.contents import folders_of
from inquest.execution.copies.relocation import is_within
from inquest.system.folders import STORE, store_of
from inquest.system.snapshots import Snapshots
from inquest.system.snapshots.survey import Survey
from inquest.system.text import in_megabytes

LARGE = 100 * 2**20

_MOST_MEASURED = 40_000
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
    return [path.relative_to(root).as_posix() for path in store_of(root).glob("cases/*/scratch")]


def links_in(root: Path, found: Survey, ignored: Iterable[str]) -> list[str]:
    """The symbolic links in the snapshot, and those among the topmost ignored paths."""
    return [*found.links, *(path for path in ignored if os.path.islink(f"{root}/{path}"))]


def shared_paths(root: Path) -> set[str]:
    """The whole paths that the user wants linked into a copy: too large to copy, and only read."""
    names = filter(None, os.environ.get("INQUEST_SHARE", "").split(os.pathsep))
    named = (Path(os.path.normpath(root / name)) for name in names)
    return {str(path.parent.resolve() / path.name) for path in named if os.path.exists(path)}


def large_ignored_notice(snapshots: Snapshots) -> str:
    """A sentence that names the large ignored paths that a copy will hold, or "". Packages aren't named."""
    root, sizes = snapshots.root, {}
    shared, budget = shared_paths(root), _MOST_MEASURED
    for path in survey_with_ignored(snapshots)[1]:
        if not (kinds.is_bulky(whole := f"{root}/{path}") or kinds.is_worktree(whole) or whole in shared):
            found = list(islice(disk.walk(whole), max(budget // 2, 100)))
            budget -= len(found)
            copied = (facts for name, facts in found if not any(is_within(name, one) for one in shared))
            sizes[path] = sum(map(disk.allocated, copied))
    large = sorted((path for path in sizes if sizes[path] >= LARGE), key=lambda path: -sizes[path])[:5]
    if not large:
        return ""
    names = ", ".join(f"{path} ({in_megabytes(sizes[path])} or more)" for path in large)
    already = filter(None, [os.environ.get("INQUEST_SHARE")])
    return (
        f"A copy of the project, in the temporary folder, will hold {names}. To link what runs only read, "
        f"set INQUEST_SHARE={shlex.quote(os.pathsep.join([*already, *large]))}."
    )
