"""Which of the project's functions take the time, or hold memory that keeps growing: in Python and Node."""

from __future__ import annotations

import math
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from inquest.execution.injection import RunPlugin
from inquest.execution.workspace import RunSpec, Workspace
from inquest.instruments.profile import rows
from inquest.instruments.profile.hotspots import Hotspot, by_memory, by_time
from inquest.instruments.stacks import run_with_stacks
from inquest.system.processes import Outcome


@dataclass(frozen=True)
class ProfileResult:
    """The hotspots, worst first. `settled` are those that hold much memory and stopped growing."""

    is_memory: bool
    hotspots: tuple[Hotspot, ...]
    settled: tuple[Hotspot, ...]
    processes: int
    outcome: Outcome


def profile(workspace: Workspace, spec: RunSpec, is_memory: bool) -> ProfileResult:
    """Run once in the project. Of a server, only what it does while the command runs is counted."""
    since, until = 0.0, math.inf
    with tempfile.TemporaryDirectory(prefix="inquest-profile-") as name:
        folder = Path(name)
        rows.prepare(folder)

        @contextmanager
        def while_serving() -> Iterator[None]:
            nonlocal since, until
            rows.ask_for_rows(folder)
            since = time.time()
            yield
            rows.ask_for_rows(folder)
            until = time.time()

        plugin = RunPlugin("profile", {"folder": name, "memory": is_memory})
        outcome = run_with_stacks(
            workspace, spec, [plugin], read_tests=False, leave_caches=False, while_serving=while_serving
        ).outcome
        processes = rows.read_rows(folder)
    during = [[row for row in one if since < row.time <= until] for one in processes]
    if not is_memory:
        return ProfileResult(
            False, by_time(during, workspace.root, outcome.seconds), (), len(processes), outcome
        )
    starts = [[row for row in one if row.time <= since][-1:] for one in processes]
    growing, settled = by_memory([[*start, *rest] for start, rest in zip(starts, during)], workspace.root)
    return ProfileResult(True, growing or settled, settled, len(processes), outcome)
