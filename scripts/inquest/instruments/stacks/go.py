"""The goroutines of a Go program. SIGQUIT makes it print them and exit, so this comes just before a kill."""

from __future__ import annotations

import mmap
import os
import re
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

from inquest.instruments.stacks.model import RawStack, wait_until
from inquest.readers.traces import Frame
from inquest.system.process_table import RunningProcess

_GOROUTINE = re.compile(r"(?m)^goroutine (\d+) [^\[\n]*\[(.*)\]:\n((?:.+\n)+)")
_FRAME = re.compile(r"(?m)^(?!created by )(\S+)\(.*\)\n\t(.+):(\d+)")
# The registers come last.
_END = re.compile(r"(?m)^(?:gs|fault) +0x")


def is_go(process: RunningProcess) -> bool:
    with (
        suppress(OSError, ValueError),
        (process.folder / "exe").open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        return content.find(b"\xff Go buildinf:") >= 0
    return False


def ask(process: RunningProcess, late_output: Callable[[], str]) -> list[RawStack]:
    """`late_output` gives what the command and its server have printed since the time limit."""
    if sys.platform == "win32" or process.logs_to_a_file:
        return []
    start = len(late_output())
    os.kill(process.pid, signal.SIGQUIT)
    wait_until(lambda: _END.search(late_output(), start))
    return [
        RawStack(
            f"goroutine {number} [{state}]",
            tuple(Frame(file, int(line), function) for function, file, line in _FRAME.findall(body)),
        )
        for number, state, body in _GOROUTINE.findall(late_output(), start)
        if number != "0"
    ]
