"""The working tree as a git tree. An index of the store's own remembers what needs no reading again."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from inquest.system.errors import BadInput
from inquest.system.snapshots.conversions import converted
from inquest.system.snapshots.objects import SUBMODULE, Entry, Objects, lines
from inquest.system.snapshots.repository import Repository, split
from inquest.system.snapshots.survey import Survey
from inquest.system.threads import together


def record(root: Path, objects: Objects, wanted: Callable[[], Survey]) -> str:
    """The tree of the `wanted` files as they are on disk now. The caller holds the store's lock."""
    index = objects.home / "index"
    (objects.home / "index.lock").unlink(missing_ok=True)  # Left by a run that was killed.
    try:
        if not index.exists() and (repository := Repository.at(root)):
            _seed(index, repository, objects)
        return _update(index, root, objects, wanted)
    except BadInput as error:
        if error.code != "git_failed":
            raise
        # The index is only a cache: it may be torn, or name objects that have been pruned.
        index.unlink(missing_ok=True)
        return _update(index, root, objects, wanted)


def _seed(index: Path, repository: Repository, objects: Objects) -> None:
    """Start the index from the user's, without the entries that may not match the bytes on disk."""
    draft = index.with_name("seed")
    draft.with_suffix(".lock").unlink(missing_ok=True)
    try:
        # Its time comes along: git rereads any file that is as new as the index itself.
        shutil.copy2(repository.own / "index", draft)
    except FileNotFoundError:
        return
    entries, doubtful = {}, set()
    for row in split(objects.git("ls-files", "-z", "-v", "--stage", index=draft, at=repository.root)):
        facts, _, path = row.partition("\t")
        tag, mode, blob, _ = facts.split()
        entries[path] = Entry(mode, blob)
        if tag != "H" or mode == SUBMODULE:
            doubtful.add(path)
    if doubtful := doubtful | converted(repository, objects, entries):
        objects.stage(dict.fromkeys(doubtful), draft, repository.root)
    os.replace(draft, index)


def _update(index: Path, root: Path, objects: Objects, wanted: Callable[[], Survey]) -> str:
    def git(*arguments: str, stdin: bytes = b"") -> bytes:
        return objects.git(*arguments, stdin=stdin, index=index, at=root)

    def listed(*arguments: str) -> set[str]:
        return set(split(git(*arguments, "-z")))

    large: set[str] = set()

    def surveyed() -> set[str]:
        found = wanted()
        large.update(found.large)
        return found.files

    files, touched, known = together(
        [surveyed, lambda: listed("diff-files", "--name-only"), lambda: listed("ls-files")]
    )
    # A large file that is stored already stays until it changes. Otherwise it would seem to be deleted.
    files = files | ((large & known) - touched) if large else files
    fresh = _readable(root, (files - known) | (files & touched))
    if gone := (known - files) | (touched - fresh):
        objects.stage(dict.fromkeys(gone), index, root)
    if fresh:
        git(
            "update-index",
            "--add",
            "--remove",
            "--replace",
            "-z",
            "--stdin",
            stdin=lines(sorted(fresh), "\0"),
        )
    return git("write-tree").decode().strip()


def _readable(root: Path, paths: Iterable[str]) -> set[str]:
    """The paths that git can store: files and links, reached through real folders."""

    @cache
    def is_real(folder: str) -> bool:
        return not folder or (is_real(folder.rpartition("/")[0]) and not os.path.islink(root / folder))

    kept = set()
    for path in paths:
        with suppress(OSError):
            mode = os.lstat(whole := f"{root}/{path}").st_mode
            storable = stat.S_ISLNK(mode) or (stat.S_ISREG(mode) and os.access(whole, os.R_OK))
            if storable and is_real(path.rpartition("/")[0]):
                kept.add(path)
    return kept
