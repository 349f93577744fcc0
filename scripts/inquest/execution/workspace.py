"""The one way to run a user's command: in the project itself, or in a copy that holds any snapshot."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Optional

from inquest.execution import injection, servers
from inquest.execution.copies import Copy, open_copy, places
from inquest.execution.costs import Cost
from inquest.execution.injection import Launch, RunPlugin
from inquest.execution.runners import TestRun
from inquest.execution.runners.reading import ResultReader, without_repeat_number
from inquest.execution.runners.registry import expected_runner, is_absent
from inquest.system import processes
from inquest.system.commands import TIMEOUT, Command
from inquest.system.processes import CANNOT_EXECUTE, OnTimeout, Outcome
from inquest.system.snapshots import Snapshots
from inquest.system.text import last_lines, one_line


@dataclass(frozen=True)
class RunSpec:
    """A command and how to run it. `build` runs first on the same tree, and then `serve` is started.

    With `measure`, the outcome has the command's `usage`. With a server, the peak memory is the server's.
    """

    command: Command
    timeout: float = TIMEOUT
    match: Optional[str] = None
    serve: Optional[Command] = None
    ready: Optional[str] = None
    build: Optional[Command] = None
    measure: Optional[Cost] = None


class Workspace:
    """Runs commands for one project. Its copy is made on first use, and kept under the name `keep`.

    Given the project's root in place of a store, it makes a temporary store if one is ever needed.
    """

    def __init__(self, snapshots: Snapshots | Path, keep: str = "") -> None:
        self._keep, self._stack = keep, ExitStack()
        if isinstance(snapshots, Path):
            self.root = snapshots.resolve()
        else:
            self.root, self.snapshots = snapshots.root, snapshots

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @cached_property
    def snapshots(self) -> Snapshots:
        return Snapshots(self.root, self._stack.enter_context(places.claim(self.root, "")) / "snapshots")

    @cached_property
    def copy(self) -> Copy:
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
        plugins: Sequence[RunPlugin] = (),
        read_tests: bool = True,
        leave_caches: bool = True,
        before: Callable[[], None] | None = None,
        on_text: Callable[[str], None] | None = None,
        on_timeout: OnTimeout | None = None,
        keep_server_output: bool = False,
        while_serving: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> TestRun:
        """Run in a copy that holds `tree`, or with no tree in the project. Output names the project's paths.

        `only` names the tests to run, and `collect` asks for their ids alone. A runner that can't do either
        runs them all. Git in the copy sees `commit` as HEAD. The result's `written` has those of the
        `watch` paths that the run wrote to, even with the bytes that they had.

        `plugins` are loaded into the command's Python and Node processes. Without `read_tests` no runner is
        told or asked anything, and without `leave_caches` Python and pytest write no cache into the tree.
        `before` is called once the tree is in place, and `on_text` gets the raw output as it comes.
        `on_timeout` is called at the time limit, while the command and its server are still alive.
        `while_serving` is entered once a server is ready, and left before that is stopped.
        """
        copy = None if tree is None else self.copy
        if copy and tree is not None:
            copy.show(tree, commit=commit)
            spec = replace(
                spec,
                command=copy.translate(spec.command),
                serve=spec.serve and copy.translate(spec.serve),
                build=spec.build and copy.translate(spec.build),
                match=spec.match and spec.match.replace(str(self.root), re.escape(str(copy.root))),
            )
        if before:
            before()
        root = copy.root if copy else self.root
        job = _Job(
            spec=spec,
            root=root,
            env={**(copy.env if copy else {}), **(env or {})},
            only=tuple(dict.fromkeys(map(without_repeat_number, only))),
            collect=collect,
            redirect=(copy.redirect,) if copy else (),
            plugins=plugins,
            read_tests=read_tests,
            leave_caches=leave_caches,
            log=log,
            on_text=on_text,
            on_timeout=on_timeout,
            keep_server_output=keep_server_output,
            while_serving=while_serving,
        )
        stamps = {path: _stamp(root / path) for path in watch}
        run = _reworded(_failed_build(job) or _serve_and_run(job), copy.restore if copy else str)
        return replace(run, written=tuple(path for path in stamps if _stamp(root / path) != stamps[path]))


@dataclass(frozen=True)
class _Job:
    """The arguments of `Workspace.run`, with paths and variables that lead to where it runs."""

    spec: RunSpec
    root: Path
    env: Mapping[str, str]
    only: tuple[str, ...]
    collect: bool
    redirect: Sequence[RunPlugin]
    plugins: Sequence[RunPlugin]
    read_tests: bool
    leave_caches: bool
    log: Path | None
    on_text: Callable[[str], None] | None
    on_timeout: OnTimeout | None
    keep_server_output: bool
    while_serving: Callable[[], AbstractContextManager[None]]

    @contextmanager
    def launch(self, command: Command) -> Iterator[Launch]:
        with injection.run_folder() as folder:
            launch = Launch(command, self.root, folder, self.env, self.only, self.collect)
            yield launch if self.leave_caches else _without_caches(launch)


def _failed_build(job: _Job) -> TestRun | None:
    """Run the build, if there is one. When it fails, the command counts as one that could not start."""
    if job.spec.build is None:
        return None
    spec = RunSpec(job.spec.build, max(job.spec.timeout, TIMEOUT))
    outcome = _run(
        replace(job, spec=spec, plugins=(), read_tests=False, on_text=None, on_timeout=None)
    ).outcome
    if outcome.ok:
        return None
    output = f"{outcome.output.rstrip()}\nThe build failed: {one_line(last_lines(outcome.output, 2))}\n"
    return TestRun(Outcome(CANNOT_EXECUTE, output, outcome.seconds, log=outcome.log), missing=True)


def _serve_and_run(job: _Job) -> TestRun:
    spec = job.spec
    if not spec.serve:
        return _run(job)
    try:
        with job.launch(spec.serve) as launch:
            server = injection.inject(launch, [*job.redirect, *job.plugins])
            if job.keep_server_output:  # What Python has buffered is lost when the server is killed.
                server = server.with_env(PYTHONUNBUFFERED="1")
            with servers.serving(server.command, spec.ready, server.env, spec.timeout) as running:
                port, on_timeout = running.port, job.on_timeout and running.joining(job.on_timeout)
                on_port = replace(spec, command=servers.on_port(spec.command, port))
                with job.while_serving():
                    done = _run(
                        replace(job, spec=on_port, env={**job.env, "PORT": str(port)}, on_timeout=on_timeout)
                    )
                if done.outcome.usage:
                    usage = replace(done.outcome.usage, peak_bytes=running.peak_bytes())
                    done = replace(done, outcome=replace(done.outcome, usage=usage))
                if job.keep_server_output:
                    done = replace(done, outcome=replace(done.outcome, server_output=running.output()))
    except servers.NoServer as problem:
        said = f"The server didn't start: {problem}\n"
        return TestRun(Outcome(CANNOT_EXECUTE, said, 0.0, server_output=problem.output), missing=True)
    return _reworded(done, lambda text: re.sub(rf"(?<!\d){port}(?!\d)", servers.PORT, text))


def _run(job: _Job) -> TestRun:
    """Run once. Only if the output says that the injection kept it from starting, run again without."""
    run, was_rejected = _run_once(job)
    if not was_rejected:
        return run
    plain, _ = _run_once(replace(job, plugins=(), read_tests=False, leave_caches=True))
    if not job.read_tests:
        return plain
    command = job.spec.command
    return replace(plain, missing=is_absent(command, plain.outcome), expected_runner=expected_runner(command))


def _run_once(job: _Job) -> tuple[TestRun, bool]:
    """The run, and whether a program refused to start because of what Inquest added."""
    with job.launch(job.spec.command) as launch:
        reader = ResultReader(launch) if job.read_tests else None
        plugins = [*job.redirect, *job.plugins, *(reader.plugins if reader else ())]
        launch = injection.inject(reader.launch if reader else launch, plugins)

        def on_text(text: str) -> None:
            if reader:
                reader.feed(text)
            if job.on_text:
                job.on_text(text)

        outcome = (processes.run_measured if job.spec.measure else processes.run)(
            launch.command,
            timeout=job.spec.timeout,
            env=launch.env,
            log=job.log,
            match=job.spec.match,
            on_text=on_text,
            on_timeout=job.on_timeout,
        )
        run = reader.finish(outcome) if reader else TestRun(outcome, complete=not outcome.timed_out)
    return run, not (outcome.timed_out or run.results) and injection.was_rejected(launch, outcome.output)


def _without_caches(launch: Launch) -> Launch:
    options = launch.variable("PYTEST_ADDOPTS")
    if "no:cacheprovider" not in launch.command.text + options:
        options += " " + shlex.join(("-o", f"cache_dir={(launch.folder / 'cache').as_posix()}"))
    return launch.with_env(PYTEST_ADDOPTS=options, PYTHONDONTWRITEBYTECODE="1")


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
