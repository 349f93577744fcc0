"""Where a program is stuck or has crashed: the stacks of its threads and tasks, and of its children."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from inquest.execution.injection import RunPlugin
from inquest.execution.runners import TestRun
from inquest.execution.runners.browse import MAY_ACT
from inquest.execution.workspace import RunSpec, Workspace
from inquest.instruments.pages import evidence_in, page_events, pages_plugin
from inquest.instruments.stacks import asking, native, python
from inquest.instruments.stacks.model import RawStack
from inquest.instruments.stacks.places import placed
from inquest.system import process_group, process_table
from inquest.system.errors import BadInput
from inquest.system.files import read_or_empty
from inquest.system.processes import Outcome
from inquest.system.stacks import Stack

_WAITS_FOR_OTHERS = ("join", "run_forever", "communicate", "_try_wait", "result", "Wait")


def run_with_stacks(
    workspace: Workspace, spec: RunSpec, plugins: Sequence[RunPlugin] = (), **options: Any
) -> TestRun:
    """`Workspace.run` in the project, with `stacks`, `server_output` and `pages` in the outcome."""
    token, found = os.urandom(8).hex(), list[RawStack]()
    with tempfile.TemporaryDirectory(prefix="inquest-stacks-") as folder:
        dumps = Path(folder)

        def on_timeout(late_output: Callable[[], str]) -> None:
            family = process_table.with_descendants(process_group.marked(token))
            found.extend(asking.before_kill(family, dumps, late_output))

        run = workspace.run(
            spec,
            plugins=[
                RunPlugin("stacks", {"folder": folder}),
                pages_plugin(dumps, spec.command.cwd),
                *plugins,
            ],
            env={**process_group.mark(token), **MAY_ACT},
            on_timeout=on_timeout,
            keep_server_output=True,
            **options,
        )
        reports = [read_or_empty(path) for path in sorted(dumps.iterdir()) if path.suffix != ".jsonl"]
        run = replace(
            run, outcome=replace(run.outcome, pages=evidence_in(page_events(dumps), workspace.root))
        )
    # pytest, and a program that turns faulthandler on itself, print the report.
    reports += (
        [run.outcome.server_output] if run.outcome.ok else [run.outcome.output, run.outcome.server_output]
    )
    crashes = [stack for report in reports for stack in python.crashes(report)]
    return _with_stacks(run, placed([*crashes, *found], workspace.root))


def with_native_stack(workspace: Workspace, spec: RunSpec, run: TestRun) -> TestRun:
    """The run, with the native stack added if a fatal signal ended it. That takes a second run, under gdb.

    A core file would save that run, but it changes what a shell prints, and can replace a file named `core`.
    """
    if not can_add_native_stack(run.outcome):
        return run
    blocks: list[str] = []
    command = native.under_gdb(spec.command, native.fatal_signal(run.outcome))
    debugged = replace(spec, command=command, timeout=60 + 10 * run.outcome.seconds, match=None, build=None)
    workspace.run(debugged, read_tests=False, leave_caches=False, on_text=blocks.append)
    stacks = placed(native.crashes("".join(blocks)), workspace.root)
    return _with_stacks(run, [*stacks, *run.outcome.stacks])


def can_add_native_stack(outcome: Outcome) -> bool:
    return bool(native.fatal_signal(outcome)) and native.has_gdb()


def stacks_of_process(pid: int, root: Path) -> tuple[Stack, ...]:
    """The stacks of a running process and its children, which run on."""
    if os.name == "nt":
        raise BadInput("usage", "--pid needs Linux or macOS.", "Trace the command from its start instead.")
    family = [one for one in process_table.with_descendants([pid]) if one.pid != os.getpid()]
    if not any(one.pid == pid for one in family):
        raise BadInput("no_process", f"There is no process {pid}.", "Look its id up with `ps`.")
    return _own_first(placed(asking.unharmed(family), root))


def _with_stacks(run: TestRun, stacks: Sequence[Stack]) -> TestRun:
    return replace(run, outcome=replace(run.outcome, stacks=_own_first(stacks)))


def _own_first(stacks: Sequence[Stack]) -> tuple[Stack, ...]:
    """The stacks with the project's frames first, and of those first the ones that wait for no other.

    A thread that only joins the others, or runs the event loop, says least about the cause.
    """

    def rank(stack: Stack) -> tuple[bool, bool, bool]:
        own = next((at for at, frame in enumerate(stack.frames) if frame.in_project), None)
        inner = {frame.function.rpartition(".")[2] for frame in stack.frames[: own or 0]}
        return own is None, not stack.frames, not inner.isdisjoint(_WAITS_FOR_OTHERS)

    return tuple(sorted(stacks, key=rank))
