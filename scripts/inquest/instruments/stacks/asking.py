"""Asking each of some processes for its stacks, in the way that suits its runtime."""

from __future__ import annotations

import os
import re
import signal
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from inquest.instruments.stacks import go, java, native, node, python
from inquest.instruments.stacks.model import RawStack
from inquest.system.process_table import RunningProcess
from inquest.system.processes import USAGE_LAUNCHER
from inquest.system.text import one_line

_MOST_PROCESSES = 16
_SYSTEM_FOLDERS = ("/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/lib/", "/usr/libexec/")
_LAUNCHER = re.compile(r"(?:ba|da|z|k)?sh|g?make|go|cargo|rustup|uv|timeout|env")
_PYTHON = re.compile(r"python[\d.]*\w?")
_NODE = ("node", "nodejs")

Reader = Callable[[RunningProcess], list[RawStack]]


def before_kill(
    family: Sequence[RunningProcess], dumps: Path, late_output: Callable[[], str]
) -> list[RawStack]:
    """The stacks of processes that have run out of time, and may be left paused or ended."""

    def read(process: RunningProcess) -> list[RawStack]:
        if dump := python.dump_of(process, dumps):
            return python.ask(process, dump)
        return node.ask(process) if process.executable.name in _NODE else _from_outside(process)

    asked = _without_launchers(family)
    # A script must not go on to its next command while its child is being read.
    _stop([one for one in family if one not in asked and one.executable.name != "go"])
    in_go = [one for one in asked if go.is_go(one)]
    found = _ask_all([one for one in asked if one not in in_go], read)
    _stop([one for one in asked if one not in in_go and any(child.parent == one.pid for child in in_go)])
    for process in in_go:  # One at a time, since they print to the same place.
        found |= _ask_all([process], lambda one: go.ask(one, late_output))
    return _named(found)


def unharmed(family: Sequence[RunningProcess]) -> list[RawStack]:
    """The stacks of processes that must run on as before."""
    return _named(_ask_all(_without_launchers(family), _from_outside))


def _from_outside(process: RunningProcess) -> list[RawStack]:
    executable = process.executable
    if _PYTHON.fullmatch(executable.name):
        return python.spy_on(process)
    if executable.name == "java":
        return java.ask(process)
    if executable.name in _NODE or str(executable).startswith(_SYSTEM_FOLDERS):
        return []
    return native.ask(process)


def _without_launchers(family: Sequence[RunningProcess]) -> list[RunningProcess]:
    parents = {one.parent for one in family}
    kept = [one for one in family if not (one.pid in parents and _LAUNCHER.fullmatch(one.executable.name))]
    return [one for one in kept if USAGE_LAUNCHER not in one.command][:_MOST_PROCESSES]


def _stop(processes: Sequence[RunningProcess]) -> None:
    if sys.platform == "win32":
        return
    for process in processes:
        with suppress(OSError):
            os.kill(process.pid, signal.SIGSTOP)


def _ask_all(processes: Sequence[RunningProcess], read: Reader) -> dict[RunningProcess, list[RawStack]]:
    def attempt(process: RunningProcess) -> list[RawStack]:
        with suppress(OSError, ValueError):  # It has ended, or its answer was cut short.
            return [stack for stack in read(process) if stack.frames]
        return []

    with ThreadPoolExecutor(_MOST_PROCESSES) as pool:
        return dict(zip(processes, pool.map(attempt, processes)))


def _named(found: dict[RunningProcess, list[RawStack]]) -> list[RawStack]:
    """The stacks with their process in their names, and an empty one for each process that gave none."""
    named = []
    for process, stacks in found.items():
        owner = f" of {process.executable.name} {process.pid}" if len(found) > 1 else ""
        named += [replace(stack, name=stack.name + owner) for stack in stacks]
        if not stacks:
            facts = (f"process {process.pid} `{one_line(process.command, 80)}`", process.activity)
            named.append(RawStack(", ".join(filter(None, facts))))
    return named
