"""What Inquest reads from one of the user's repositories."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from inquest.system import git

_FALSE = ("false", "no", "off", "0")


@dataclass(frozen=True)
class Repository:
    """A git repository's folders.

    In a linked worktree, `own` has its HEAD and index, and `common` the objects and refs.
    """

    root: Path
    own: Path
    common: Path

    @classmethod
    def at(cls, root: Path) -> Repository | None:
        """The repository whose top level is `root`, if there is one."""
        own = root / ".git"
        if own.is_file():
            own = root / _first_line(own).removeprefix("gitdir: ")
        if not (own / "HEAD").exists():
            return None
        common = own / _first_line(own / "commondir") if (own / "commondir").exists() else own
        return cls(root, own.resolve(), common.resolve())

    @property
    def objects(self) -> Path:
        return self.common / "objects"

    @cached_property
    def settings(self) -> dict[str, str]:
        rows = (row.partition("\n") for row in split(git.call(self.root, "config", "--list", "-z").stdout))
        return {name: value if valued else "true" for name, valued, value in rows}

    @property
    def algorithm(self) -> str:
        return self.settings.get("extensions.objectformat", "sha1")

    @property
    def promisor_remotes(self) -> list[str]:
        """The remotes from which a partial clone fetches objects as it needs them."""
        marks = (name for name in self.settings if name.startswith("remote.") and name.endswith(".promisor"))
        names = [name[len("remote.") : -len(".promisor")] for name in marks if self.enables(name)]
        return names or self.settings.get("extensions.partialclone", "").split()

    def enables(self, setting: str) -> bool:
        return self.settings.get(setting, "false").lower() not in _FALSE

    def output(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """A git command's output. No file system monitor is started."""
        return git.git(self.root, "-c", "core.fsmonitor=", *arguments, stdin=stdin)

    def rows(self, *arguments: str, stdin: bytes = b"") -> list[str]:
        """The output of a git command that was given `-z`."""
        return split(self.output(*arguments, stdin=stdin))


def split(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _first_line(path: Path) -> str:
    return os.fsdecode(path.read_bytes()).partition("\n")[0].rstrip("\r")
