"""A repository for a copy: the user's history and refs to read, and nothing of theirs to write."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from pathlib import Path

from inquest.execution.copies.disk import remove
from inquest.system import git
from inquest.system.folders import STORE
from inquest.system.snapshots.objects import format_settings
from inquest.system.snapshots.repository import Repository

# The user's own settings come first, for their name, filters and remotes. These overrule them.
_SETTINGS = """\
[core]
bare = false
fsmonitor = false
hooksPath = no-hooks
[gc]
auto = 0
[maintenance]
auto = false
[lfs]
storage = lfs
"""


def create_shadow_repo(theirs: Repository, folder: Path) -> None:
    own = folder / ".git"
    remove(str(own))
    for name in ("objects/info", "refs", "info"):
        (own / name).mkdir(parents=True)
    included = (theirs.common / "config").as_posix().replace("\\", "\\\\").replace('"', '\\"')
    settings = f'[include]\npath = "{included}"\n{_SETTINGS}{format_settings(theirs.algorithm)}'
    (own / "config").write_bytes(os.fsencode(settings))
    (own / "objects/info/alternates").write_bytes(os.fsencode(theirs.objects.as_posix()) + b"\n")
    refs = git.call(theirs.root, "for-each-ref", "--format=%(objectname) %(refname)").stdout
    (own / "packed-refs").write_bytes(refs)
    (own / "HEAD").write_bytes(_head(theirs))
    shared = {name: theirs.common / name for name in ("shallow", "info/exclude", "info/attributes")}
    indexes = {path.name: path for path in (theirs.own / "index", *theirs.own.glob("sharedindex.*"))}
    for name, source in {**shared, **indexes}.items():
        with suppress(FileNotFoundError):
            shutil.copyfile(source, own / name)
    with (own / "info/exclude").open("a", encoding="utf-8") as file:
        file.write(f"\n{STORE}/\n")


def move_head(folder: Path, commit: str) -> None:
    own = {"GIT_DIR": str(folder / ".git")}
    (folder / ".git" / "HEAD").write_bytes(f"{commit}\n".encode())
    git.git(folder, "read-tree", commit, env=own)


def _head(theirs: Repository) -> bytes:
    written = (theirs.own / "HEAD").read_bytes()
    if b".invalid" not in written:  # What the file says when the refs are kept in a reftable.
        return written
    branch = git.ask(theirs.root, "symbolic-ref", "--quiet", "HEAD")
    return os.fsencode(f"ref: {branch}\n" if branch else f"{git.head(theirs.root)}\n")
