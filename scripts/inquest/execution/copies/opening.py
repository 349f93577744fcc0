"""Opening a copy, and what can be done with one."""

from __future__ import annotations

import errno
import os
import shlex
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from inquest.execution.copies import kinds, outside, places, repositories
from inquest.execution.copies.contents import Contents
from inquest.execution.copies.ignored import links_in, scratch_folders, shared_paths, survey_with_ignored
from inquest.execution.copies.mirror import Mirror
from inquest.execution.copies.neighbours import Neighbours
from inquest.execution.copies.relocation import Relocation
from inquest.execution.copies.state import CopyState
from inquest.execution.injection import RunPlugin
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.folders import relative
from inquest.system.snapshots import Snapshots
from inquest.system.text import in_megabytes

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

    With `keep`, it stays for the next opening under that name, unless it could not be filled.
    Otherwise it is removed at the end.
    """
    with places.claim(snapshots.root, keep) as place:
        state = CopyState.load(place / places.STATE)
        (place / places.STATE).unlink(missing_ok=True)
        copy = Copy(snapshots, place, state)
        try:
            yield copy
        finally:
            if keep and not copy.has_failed:
                with suppress(OSError):  # A run has filled the disk, and the copy had better go.
                    state.save(place / places.STATE)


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
        self.has_failed = False
        shared, links = shared_paths(project), links_in(project, found, self._ignored)
        neighbours = Neighbours(project, place, links, self._relocation, shared)
        self._unfilled_neighbours = neighbours.copied
        self._mirror = Mirror(self._relocation, state, shared, neighbours.stand_ins)
        self._contents = Contents(snapshots, self.root, state, self._mirror)

    def show(self, tree: str, *, commit: str = "") -> None:
        """Hold exactly `tree` and the user's ignored files, whatever earlier runs did here.

        Git there sees `commit` as HEAD, when one is given, and at first the user's own.
        """
        ignored = [*self._ignored, *scratch_folders(self._project)]
        with self._filling():
            self._contents.show(tree, ignored, {f"{prefix}.git" for prefix in self._repositories})
            self._mirror.update((str(source), str(target)) for source, target in self._outside.copied.items())
            self._mirror.update(self._unfilled_neighbours.items())
            self._unfilled_neighbours = {}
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

    @contextmanager
    def _filling(self) -> Iterator[None]:
        """Note a failure, so that the copy isn't kept, and explain a full disk."""
        try:
            yield
        except Exception as error:
            self.has_failed = True
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise self._no_room() from error
            raise

    def _no_room(self) -> BadInput:
        message = f"{self.root.parents[2]} has no room for a copy of the project, so none was kept."
        advice = "Set TMPDIR to a folder on a larger disk"
        path, size = self._mirror.largest
        if size >= 2**20:
            name = relative(Path(path), self._project)
            message += f" The largest ignored part is {name} ({in_megabytes(size)})."
            advice += f", or if runs only read that part, set INQUEST_SHARE={shlex.quote(name)}"
        return BadInput("no_room", message, f"{advice}.")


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
