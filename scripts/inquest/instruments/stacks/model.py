"""A stack as a runtime reports it, and what the readers of all runtimes share."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from inquest.readers.traces import Frame
from inquest.system import processes
from inquest.system.commands import Command

# How long a process gets to answer a signal, and a tool to read one process.
ANSWER_SECONDS = 4.0
_TOOL_SECONDS = 30.0


@dataclass(frozen=True)
class RawStack:
    """One thread or task, innermost frame first, with paths that are not yet matched to the project."""

    name: str
    frames: tuple[Frame, ...] = ()


def wait_until(is_done: Callable[[], object], seconds: float = ANSWER_SECONDS) -> bool:
    deadline = time.monotonic() + seconds
    while not is_done():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def output_of(*words: str) -> str:
    """All that a tool prints, or as much as it printed in its time."""
    blocks: list[str] = []
    command = Command(words, Path("/"))
    processes.run(command, timeout=_TOOL_SECONDS, env={"NODE_OPTIONS": ""}, on_text=blocks.append)
    return "".join(blocks)
