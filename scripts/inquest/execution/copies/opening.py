"""Opening a copy, and what can be done with one."""

from __future__ import annotations

import errno
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from inquest.execution.copies import disk, kinds, outside, places, repositories
from inquest.execution.copies.contents import Contents
from inquest.execution.copies.ignored import scratch_folders, shared_paths, survey_with_ignored
from inquest.execution.copies.mirror import Mirror
from inquest.execution.copies.relocation import Relocation
from inquest.execution.copies.state import CopyState
from inquest.execution.injection import RunPlugin
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.snapshots import Snapshots

_MOST_NEIGHBOURS = 500
# They describe the user, the host or Inquest, even when they name the project's folder.
_UNMOVED = ("HOME", "USERPROFILE", "OLDPWD", "_", "TMPDIR", "TEMP", "TMP")
_UNMOVED_STARTS = ("INQUEST_", "CLAUDE_")
# Set inside a git hook, and may lead to the user's repository without naming the project.
_IN_REPOSITORY = {
    "GIT_DIR": "",
    "GIT_COMMON_DIR": "",
    "GIT_INDEX_FILE": "index",
    "GIT_OBJECT_DIRECTORY": "objects",
}
_PATH_LISTS = ("PWD", "PATH", "PYTHONPATH", "NODE_PATH", "VIRTUAL_ENV")


@contextmanager
def open_copy(snapshots: Snapshots, *, keep: str = "") -> Iterator[Copy]:
    """A copy that is empty or out of date until its first `show`.

    With `keep`, it stays for the next opening under that name. Otherwise it is removed at the end.
    """
    with places.claim(snapshots.root, keep) as place:
        state = CopyState.load(place / "ledger")
        try:
            yield Copy(snapshots, place, state)
        finally:
            if keep:
                state.save(place / "ledger")


def discard_copy(root: Path, keep: str) -> None:
    places.discard(root.resolve(), keep)


class Copy:
    """A copy of the project. A command runs here after `translate`, with `env` and the `redirect` plugin."""

    def __init__(self, snapshots: Snapshots, place: Path, state: CopyState) -> None:
        project = self._project = snapshots.root
        self.root = place / "in" / project.name
        self.root.mkdir(parents=True, exist_ok=True)
        found, self._ignored = survey_with_ignored(snapshots)
        self._repositories, self._with_git = found.repositories, set[str]()
        named = [path for path in found.files if path.endswith(kinds.WRITTEN_NAMES)]
        self._outside = outside.outside_folders(project, [*self._ignored, *named], place)
        self._relocation = Relocation({project: self.root, **self._outside.copied, **self._outside.empty})
        self.env: Mapping[str, str] = {
            **_moved_variables(self._relocation, self.root),
            **self._outside.variables,
        }
        self.redirect = RunPlugin("redirect", self._relocation.moves)
        shared = {f"{project}/{path}" for path in shared_paths(project)}
        self._mirror = Mirror(self._relocation, state, shared)
        self._contents = Contents(snapshots, self.root, state, self._mirror)
        self._link_neighbours(place)

    def show(self, tree: str, *, commit: str = "") -> None:
        """Hold exactly `tree` and the user's ignored files, whatever earlier runs did here.

        Git there sees `commit` as HEAD, when one is given, and at first the user's own.
        """
        ignored = [*self._ignored, *scratch_folders(self._project)]
        with _reporting_full_disk(self.root):
            self._contents.show(tree, ignored, {f"{prefix}.git" for prefix in self._repositories})
            self._mirror.update((str(source), str(target)) for source, target in self._outside.copied.items())
            self._provide_git()
        if commit and "" in self._repositories:
            repositories.move_head(self.root, commit)

    def translate(self, command: Command) -> Command:
        words = list(self._relocation.in_command(command).words)
        if not command.shell and words:
            words[0] = self._program(words[0])
        return Command(tuple(words), Path(self._relocation.path(str(command.cwd.absolute()))), command.shell)

    def restore(self, text: str) -> str:
        """Output from the copy, as it would have read in the project."""
        return self._relocation.backward(text)

    def _program(self, word: str) -> str:
        """A program on the PATH may be a link into the project, as after `npm link`."""
        found = None if os.path.dirname(word) else shutil.which(word, path=self.env.get("PATH"))
        moved = self._relocation.path(found) if found and os.path.isabs(found) else found
        return moved if moved and moved != found else word

    def _provide_git(self) -> None:
        for prefix, repository in self._repositories.items():
            folder = self.root / prefix
            current = prefix in self._with_git and (folder / ".git").is_dir()
            if not current and folder.is_dir() and folder.resolve() == folder:
                repositories.create_shadow_repo(repository, folder)
                self._with_git.add(prefix)

    def _link_neighbours(self, place: Path) -> None:
        """So that `../library`, in a command or a manifest, leads where it does from the project."""
        theirs = disk.listing(str(self._project.parent))
        for name in disk.listing(str(self.root.parent)).keys() - {self.root.name}:
            disk.remove(str(self.root.parent / name))
        for name, entry in theirs.items() if len(theirs) <= _MOST_NEIGHBOURS else ():
            if name not in (self.root.name, ".git", place.parent.name):
                with suppress(OSError):
                    disk.link(self._relocation.path(entry.path), str(self.root.parent / name))


def _moved_variables(relocation: Relocation, root: Path) -> dict[str, str]:
    """Every variable that leads to the user's folders, leading to the copy's at `root`."""
    for name in _PATH_LISTS:
        relocation.learn(os.environ.get(name, ""))
    moved = {
        name: new
        for name, value in os.environ.items()
        if name not in _UNMOVED and not name.startswith(_UNMOVED_STARTS)
        if (new := relocation.forward(value)) != value
    }
    moved.update(
        {name: str(root / ".git" / rest) for name, rest in _IN_REPOSITORY.items() if name in os.environ}
    )
    return moved


@contextmanager
def _reporting_full_disk(root: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        advice = (
            "Set TMPDIR to a larger disk, or INQUEST_SHARE to the large ignored folders that runs only read."
        )
        raise BadInput(
            "no_room", f"The disk filled up while the project was copied to {root}.", advice
        ) from error
