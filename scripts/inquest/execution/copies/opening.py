"""Opening a copy, and what can be done with one."""

from __future__ import annotations

import errno
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from inquest.execution.copies import disk, kinds, outside, places, repositories, variables
from inquest.execution.copies.contents import Contents
from inquest.execution.copies.ignored import scratch_folders, shared_paths, stock_of
from inquest.execution.copies.ledger import Ledger
from inquest.execution.copies.mirror import Mirror
from inquest.execution.copies.relocation import Relocation
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.snapshots import Snapshots

_MOST_NEIGHBOURS = 500


@contextmanager
def open_copy(snapshots: Snapshots, *, keep: str = "") -> Iterator[Copy]:
    """A copy that is empty or out of date until its first `show`.

    With `keep`, it stays for the next opening under that name. Otherwise it is removed at the end.
    """
    with places.claim(snapshots.root, keep) as place:
        ledger = Ledger.load(place / "ledger")
        try:
            yield Copy(snapshots, place, ledger)
        finally:
            if keep:
                ledger.save(place / "ledger")


@contextmanager
def passing_copy(root: Path) -> Iterator[tuple[Snapshots, Copy]]:
    """A store and a copy for one command. Both go at its end or, after a kill, with the next sweep."""
    with places.claim(root.resolve(), "") as place:
        snapshots = Snapshots(root, place / "snapshots")
        yield snapshots, Copy(snapshots, place, Ledger())


def discard_copy(root: Path, keep: str) -> None:
    places.discard(root.resolve(), keep)


class Copy:
    """Run a command here as `run(copy.translate(command), env=copy.env)`."""

    def __init__(self, snapshots: Snapshots, place: Path, ledger: Ledger) -> None:
        project = self._project = snapshots.root
        self.root = place / "in" / project.name
        self.root.mkdir(parents=True, exist_ok=True)
        found, self._ignored = stock_of(snapshots)
        self._repositories, self._imitated = found.repositories, set[str]()
        named = [path for path in found.files if path.endswith(kinds.WRITTEN_NAMES)]
        self._outside = outside.stand_ins(project, [*self._ignored, *named], place)
        self._relocation = Relocation({project: self.root, **self._outside.copied, **self._outside.empty})
        self.env: Mapping[str, str] = {
            **variables.moved_variables(self._relocation, self.root),
            **variables.python_redirect(self._relocation, place / "python"),
            **self._outside.variables,
        }
        shared = {f"{project}/{path}" for path in shared_paths(project)}
        self._mirror = Mirror(self._relocation, ledger, shared)
        self._contents = Contents(snapshots, self.root, ledger, self._mirror)
        self._link_neighbours(place)

    def show(self, tree: str, *, commit: str = "") -> None:
        """Hold exactly `tree` and the user's ignored files, whatever earlier runs did here.

        Git there sees `commit` as HEAD, when one is given, and at first the user's own.
        """
        ignored = [*self._ignored, *scratch_folders(self._project)]
        with _room_needed(self.root):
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
            current = prefix in self._imitated and (folder / ".git").is_dir()
            if not current and folder.is_dir() and folder.resolve() == folder:
                repositories.create_shadow_repo(repository, folder)
                self._imitated.add(prefix)

    def _link_neighbours(self, place: Path) -> None:
        """So that `../library`, in a command or a manifest, leads where it does from the project."""
        theirs = disk.listing(str(self._project.parent))
        for name in disk.listing(str(self.root.parent)).keys() - {self.root.name}:
            disk.remove(str(self.root.parent / name))
        for name, entry in theirs.items() if len(theirs) <= _MOST_NEIGHBOURS else ():
            if name not in (self.root.name, ".git", place.parent.name):
                with suppress(OSError):
                    disk.link(self._relocation.path(entry.path), str(self.root.parent / name))


@contextmanager
def _room_needed(root: Path) -> Iterator[None]:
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
