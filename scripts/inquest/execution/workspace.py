"""The one way to run a user's command: in the project itself, or in a copy that holds any snapshot."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Optional

from inquest.execution import servers
from inquest.execution.copies import Copy, open_copy
from inquest.execution.runners import TestRun, run_tests
from inquest.system.commands import TIMEOUT, Command
from inquest.system.processes import CANNOT_EXECUTE, Outcome
from inquest.system.snapshots import Snapshots


@dataclass(frozen=True)
class RunSpec:
    """A command and how to run it. `serve` is started first, on the same tree."""

    command: Command
    timeout: float = TIMEOUT
    match: Optional[str] = None
    serve: Optional[Command] = None
    ready: Optional[str] = None


class Workspace:
    """Runs commands for one project. Its copy is made on first use, and kept under the name `keep`."""

    def __init__(self, snapshots: Snapshots, keep: str = "") -> None:
        self.snapshots, self.root = snapshots, snapshots.root
        self._keep, self._stack = keep, ExitStack()

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @cached_property
    def _copy(self) -> Copy:
        return self._stack.enter_context(open_copy(self.snapshots, keep=self._keep))

    def run(
        self,
        spec: RunSpec,
        tree: str | None = None,
        *,
        only: Sequence[str] = (),
        collect: bool = False,
        commit: str = "",
        env: Mapping[str, str] | None = None,
        log: Path | None = None,
        watch: Collection[str] = (),
    ) -> TestRun:
        """Run in a copy that holds `tree`, or with no tree in the project. Output names the project's paths.

        `only` names the tests to run, and `collect` asks for their ids alone. A runner that can't do either
        runs them all. Git in the copy sees `commit` as HEAD. The result's `written` has those of the
        `watch` paths that the run wrote to, even with the bytes that they had.
        """
        root, variables, restore = self.root, dict(env or {}), str
        if tree is not None:
            copy = self._copy
            copy.show(tree, commit=commit)
            spec = replace(
                spec,
                command=copy.translate(spec.command),
                serve=spec.serve and copy.translate(spec.serve),
                match=spec.match and spec.match.replace(str(self.root), re.escape(str(copy.root))),
            )
            root, variables, restore = copy.root, {**copy.env, **variables}, copy.restore  # type: ignore[assignment]
        stamps = {path: _stamp(root / path) for path in watch}
        run = _reworded(_run(spec, root, variables, only, log), restore)
        return replace(run, written=tuple(path for path in stamps if _stamp(root / path) != stamps[path]))


def _run(spec: RunSpec, root: Path, env: Mapping[str, str], only: Sequence[str], log: Path | None) -> TestRun:
    def run(command: Command, env: Mapping[str, str]) -> TestRun:
        return run_tests(
            command, root=root, timeout=spec.timeout, env=env, log=log, match=spec.match, only=only
        )

    if not spec.serve:
        return run(spec.command, env)
    try:
        with servers.serving(spec.serve, spec.ready, env, spec.timeout) as port:
            done = run(servers.on_port(spec.command, port), {**env, "PORT": str(port)})
    except servers.NoServer as problem:
        return TestRun(Outcome(CANNOT_EXECUTE, f"The server didn't start: {problem}\n", 0.0), missing=True)
    return _reworded(done, lambda text: re.sub(rf"(?<!\d){port}(?!\d)", servers.PORT, text))


def _reworded(run: TestRun, reword: Callable[[str], str]) -> TestRun:
    outcome = run.outcome
    matched = outcome.matched and reword(outcome.matched)
    results = (replace(one, message=reword(one.message)) if one.message else one for one in run.results)
    outcome = replace(outcome, output=reword(outcome.output), matched=matched)
    return replace(run, outcome=outcome, results=tuple(results))


def _stamp(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.lstat()
        return status.st_mtime_ns, status.st_size
    return None
