"""Keeping the store's private folders out of git, and away from the machine's other users.

The store's own `.gitignore` can be lost: to a branch that doesn't have it, or to an edit. So each private
folder also has one that ignores all, itself included, which `git stash -u` and `git clean` leave alone.
"""

from __future__ import annotations

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from inquest.system import git
from inquest.system.files import read_or_empty, write_atomic
from inquest.system.folders import STORE, store_of
from inquest.system.places import IN_SUBFOLDER

_PRIVATE = ("cases", "open", "commands", "snapshots", "inbox", "cache")
_SHARED = "lessons"

_COMMENT = "# Cases are private to this checkout. Settings and lessons are for the team.\n"
_RULES = f"{_COMMENT}/*\n!/config.toml\n!/lessons/\n/lessons/.*\n"
# As release 0.1.0 wrote them. They don't ignore their own file, so `git stash -u` took it.
_OLD_RULES = _RULES.replace("/*\n", "/*\n!/.gitignore\n", 1)


def protect_store(root: Path) -> None:
    """Make the store's private folders, each ignored by git and readable by its owner alone."""
    store = store_of(root)
    store.mkdir(exist_ok=True)
    if store.parent != root:
        (store / IN_SUBFOLDER).touch()
    others = [path.name for path in store.iterdir() if path.is_dir() and path.name != _SHARED]
    for folder in (store / name for name in dict.fromkeys([*_PRIVATE, *others])):
        if not folder.is_symlink():
            _protect_folder(folder)
    if _needs_rules(store.parent):
        write_atomic(store / ".gitignore", _RULES)


@cache
def protect_existing_store(root: Path) -> None:
    """The same, once in a process, for a store that has private folders. One that is read-only is left."""
    with suppress(OSError):
        if any((store_of(root) / name).is_dir() for name in _PRIVATE):
            protect_store(root)


def ignore_all_in(folder: Path) -> None:
    if not os.path.exists(f"{folder}/.gitignore"):
        write_atomic(folder / ".gitignore", "*\n")


def _protect_folder(folder: Path) -> None:
    folder.mkdir(mode=0o700, exist_ok=True)
    # Scripts take every name in `cases/` for a case, so each case has the file inside it.
    for inner in folder.iterdir() if folder.name == "cases" else [folder]:
        if inner.is_dir():
            ignore_all_in(inner)
    if os.name != "nt" and (mode := folder.stat().st_mode) & 0o077:
        with suppress(PermissionError):  # Another user's, in a checkout that they share.
            folder.chmod(mode & 0o7700)


def _needs_rules(folder: Path) -> bool:
    """Whether the store's `.gitignore` is missing or outdated, and is not the user's to restore."""
    path = f"{STORE}/.gitignore"
    if (folder / path).exists():
        return read_or_empty(folder / path) == _OLD_RULES and not git.ask(folder, "ls-files", "--", path)
    # `git stash pop` refuses to put back a file that is there again.
    return git.ask(folder, "cat-file", "-e", f"refs/stash^3:./{path}") is None
