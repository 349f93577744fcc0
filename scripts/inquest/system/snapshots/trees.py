"""Taking, reading and combining snapshots."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path

from inquest.system import git
from inquest.system.files import write_atomic
from inquest.system.folders import STORE
from inquest.system.locks import locked
from inquest.system.snapshots import revisions, working
from inquest.system.snapshots.objects import FILE, Change, Entry, Objects
from inquest.system.snapshots.repository import Repository, split
from inquest.system.snapshots.survey import Survey, survey

_LOCK_WAIT = 600


class Snapshots:
    """The trees of the project at `root`, kept in `home`.

    A store inside the project lasts, so it keeps its own copy of every object that a snapshot needs.
    One elsewhere serves a single command, and borrows what the user's repository already has.
    """

    def __init__(self, root: Path, home: Path) -> None:
        self.root = root.resolve()
        self.home = home.resolve()
        self._lasting = STORE in home.parts
        self.last_survey: Survey | None = None

    @cached_property
    def objects(self) -> Objects:
        return Objects(self.home, Repository.at(self.root))

    def take(self) -> str:
        """The working tree, with uncommitted and untracked files and without ignored ones."""
        with self._lock():
            return self._secured(working.record(self.root, self.objects, self.survey))

    def survey(self) -> Survey:
        self.last_survey = survey(self.root, self.objects)
        return self.last_survey

    def of_revision(self, revision: str) -> str:
        """What `take` would give in a clean checkout of `revision`. With no commit, the empty tree."""
        repository = Repository.at(self.root)
        if not revision or (revision == "HEAD" and not (repository and git.head(self.root))):
            return self.objects.empty_tree
        commit = git.commit_of(self.root, revision)
        if repository is None:
            return self.objects.empty_tree
        with self._lock():
            return self._secured(revisions.tree_of(repository, commit, self.objects))

    def secure(self, tree: str) -> str:
        """Make a tree that was put together here last as long as a snapshot does, and return it."""
        with self._lock():
            return self._secured(tree)

    def changes(self, old: str, new: str) -> tuple[Change, ...]:
        return self.objects.changes(old, new)

    def read(self, tree: str, path: str) -> bytes | None:
        """A file's bytes, or a link's target."""
        done = self.objects.attempt("cat-file", "blob", f"{tree}:{path}")
        return None if done.returncode else done.stdout

    def paths(self, tree: str) -> tuple[str, ...]:
        return tuple(split(self.objects.git("ls-tree", "-r", "-z", "--name-only", tree)))

    def compose(self, base: str, other: str, paths: Iterable[str]) -> str:
        """`base`, with these paths as they are in `other`: one that is absent there is removed."""
        chosen = set(paths)
        changes = self.changes(base, other)
        edits = {change.path: change.new for change in changes if change.path in chosen}
        return other if len(edits) == len(changes) else self.objects.edit(base, edits)

    def overlay(self, tree: str, files: Mapping[str, bytes | None]) -> str:
        """`tree` with these contents, where None removes a file. A file that was there keeps its mode."""
        modes = {path: entry.mode for path, entry in self.objects.entries(tree).items() if path in files}
        edits = {
            path: None if content is None else Entry(modes.get(path, FILE), self.objects.add(content))
            for path, content in files.items()
        }
        return self.objects.edit(tree, edits)

    def patch(self, old: str, new: str, paths: Iterable[str] | None = None) -> bytes:
        """What `git apply` needs to turn `old` into `new`, binary files included."""
        target = new if paths is None else self.compose(old, new, paths)
        return self.objects.git("diff-tree", "-r", "-p", "--binary", "--no-renames", old, target)

    def has(self, tree: str) -> bool:
        return tree.isalnum() and self.objects.attempt("cat-file", "-t", tree).stdout == b"tree\n"

    def keep_only(self, trees: Iterable[str]) -> None:
        """Drop every object that these trees don't need."""
        with self._lock():
            for cache in ("index", "secured"):
                (self.home / cache).unlink(missing_ok=True)
            self.objects.keep_only([tree for tree in set(trees) if self.has(tree)])

    def _lock(self) -> AbstractContextManager[None]:
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        return locked(self.home / "lock", _LOCK_WAIT)

    def _secured(self, tree: str) -> str:
        note = self.home / "secured"
        last = os.fsdecode(note.read_bytes()) if note.exists() else ""
        if self._lasting and tree != last:
            self.objects.adopt(tree, last if self.has(last) else "")
            write_atomic(note, tree)
        return tree
