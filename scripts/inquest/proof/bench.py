"""Where a proof's commands run: in the project itself, or in a copy that shows any snapshot."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Optional

from inquest.execution import servers
from inquest.execution.copies import Copy, open_copy
from inquest.execution.runners import TestRun, run_tests
from inquest.system.commands import Command
from inquest.system.processes import CANNOT_EXECUTE, Outcome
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
        self._keep, self._stack = keep, ExitStack()

    def __enter__(self) -> Bench:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @cached_property
    def copy(self) -> Copy:
        return self._stack.enter_context(open_copy(self.snapshots, keep=self._keep))

    def in_place(
        self, trial: Trial, env: Mapping[str, str] | None = None, log: Path | None = None
    ) -> TestRun:
        return _run(trial, self.root, env or {}, (), log)

    def in_copy(self, trial: Trial, tree: str, only: Sequence[str] = (), log: Path | None = None) -> TestRun:
        copy = self.copy
        copy.show(tree)
        moved = replace(
            trial,
            command=copy.translate(trial.command),
            serve=trial.serve and copy.translate(trial.serve),
            match=trial.match and trial.match.replace(str(self.root), re.escape(str(copy.root))),
        )
        with noticing_writes(copy.root, self.watched, self.written):
            return _reworded(_run(moved, copy.root, copy.env, only, log), copy.restore)


@contextmanager
def noticing_writes(folder: Path, paths: Iterable[str], written: set[str]) -> Iterator[None]:
    """Add to `written` those of `paths` that are written to meanwhile, even with the bytes that they had."""
    before = {path: _stamp(folder / path) for path in paths}
    yield
    written.update(path for path, stamp in before.items() if _stamp(folder / path) != stamp)


def _run(trial: Trial, root: Path, env: Mapping[str, str], only: Sequence[str], log: Path | None) -> TestRun:
    def run(command: Command, env: Mapping[str, str]) -> TestRun:
        return run_tests(
            command, root=root, timeout=trial.timeout, env=env, log=log, match=trial.match, only=only
        )

    if not trial.serve:
        return run(trial.command, env)
    try:
        with servers.serving(trial.serve, trial.ready, env, trial.timeout) as port:
            done = run(servers.on_port(trial.command, port), {**env, "PORT": str(port)})
    except servers.NoServer as problem:
        return TestRun(Outcome(CANNOT_EXECUTE, f"The server didn't start: {problem}\n", 0.0), missing=True)
    return _reworded(done, lambda text: re.sub(rf"(?<!\d){port}(?!\d)", servers.PORT, text))


def _reworded(run: TestRun, reword: Callable[[str], str]) -> TestRun:
    outcome = run.outcome
    return replace(
        run,
        outcome=replace(
            outcome, output=reword(outcome.output), matched=outcome.matched and reword(outcome.matched)
        ),
        results=tuple(
            replace(result, message=reword(result.message)) if result.message else result
            for result in run.results
        ),
    )


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.lstat()
        return status.st_mtime_ns, status.st_size
    return None
