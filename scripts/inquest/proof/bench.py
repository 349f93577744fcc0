"""Where a proof's commands run: in the project itself, or in a copy that shows any snapshot."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from inquest.execution.copies import Copy
from inquest.execution.runners import TestRun
from inquest.execution.workspace import RunSpec, Workspace
from inquest.system.commands import Command
from inquest.system.snapshots import Snapshots


@dataclass(frozen=True)
class Trial:
    """A command and how to run it. `serve` is started first, on the same tree."""

    command: Command
    timeout: float
    match: Optional[str] = None
    serve: Optional[Command] = None
    ready: Optional[str] = None


class Bench:
    """The copy is made when it is first needed. What runs in it reads as if it ran in the project.

    `written` collects those of the `watched` files that a command wrote to in the copy.
    """

    def __init__(self, snapshots: Snapshots, keep: str, tell: Callable[[str], None]) -> None:
        self.snapshots, self.root, self.tell = snapshots, snapshots.root, tell
        self.watched: Iterable[str] = ()
        self.written: set[str] = set()
        self._workspace = Workspace(snapshots, keep)

    def __enter__(self) -> Bench:
        return self

    def __exit__(self, *_: object) -> None:
        self._workspace.__exit__()

    @property
    def copy(self) -> Copy:
        return self._workspace.copy

    def in_place(
        self, trial: Trial, env: Mapping[str, str] | None = None, log: Path | None = None
    ) -> TestRun:
        return self._workspace.run(_spec(trial), env=env, log=log)

    def in_copy(self, trial: Trial, tree: str, only: Sequence[str] = (), log: Path | None = None) -> TestRun:
        run = self._workspace.run(_spec(trial), tree, only=only, log=log, watch=list(self.watched))
        self.written.update(run.written)
        return run


@contextmanager
def noticing_writes(folder: Path, paths: Iterable[str], written: set[str]) -> Iterator[None]:
    """Add to `written` those of `paths` that are written to meanwhile, even with the bytes that they had."""
    before = {path: _stamp(folder / path) for path in paths}
    yield
    written.update(path for path, stamp in before.items() if _stamp(folder / path) != stamp)


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.lstat()
        return status.st_mtime_ns, status.st_size
    return None


def _spec(trial: Trial) -> RunSpec:
    return RunSpec(trial.command, trial.timeout, trial.match, trial.serve, trial.ready)
