"""The stacks of Python processes: from the dumps that `inquest_stacks.py` writes, else from py-spy."""

from __future__ import annotations

import os
import re
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

from inquest.instruments.stacks.model import RawStack, output_of, wait_until
from inquest.readers.traces import Frame
from inquest.system.files import read_or_empty
from inquest.system.process_table import RunningProcess

_FATAL = re.compile(
    r"Fatal Python error: (Segmentation fault|Aborted|Bus error|Illegal instruction|Floating.point exception)"
)
_HEADING = re.compile(
    r"(?:(?P<kind>Current thread|Thread) 0x(?P<id>[0-9a-f]+).*|Task (?P<task>.*)|Stack)"
    r" \(most recent call first\):"
)
_FRAME = re.compile(r'  File "(?P<file>.*)", line (?P<line>\d+) in (?P<function>.*)')
_ESCAPE = re.compile(r"\\(?:x([0-9a-f]{2})|u([0-9a-f]{4})|U(000[0-9a-f]{5}))")
_SPY_FRAME = re.compile(r" +(?P<function>\S+) \((?P<file>.*):(?P<line>\d+)\)")


def dump_of(process: RunningProcess, folder: Path) -> Path | None:
    """The process's dump file, unless it has closed that or become another program."""
    for path in folder.glob(f"{process.pid}-*.txt"):
        with suppress(OSError):
            descriptor = process.folder / "fd" / path.stem.partition("-")[2]
            if not os.path.isdir("/proc/self") or descriptor.samefile(path):
                return path
    return None


def ask(process: RunningProcess, dump: Path) -> list[RawStack]:
    if sys.platform == "win32":
        return []
    os.kill(process.pid, signal.SIGURG)
    # The end never comes while the main thread stays in C code. The threads are there all the same.
    wait_until(lambda: read_or_empty(dump).endswith("\nEnd\n"))
    return [stack for stack, _ in _stacks(read_or_empty(dump))]


def crashes(text: str) -> list[RawStack]:
    """The stacks in faulthandler's last report of a fatal signal, the thread that got it first."""
    *before, report = _FATAL.split(text)
    if not before:
        return []
    stacks = _stacks(report)
    crashed = [RawStack(f"{before[-1]} in Python", one.frames) for one, is_current in stacks if is_current]
    return crashed + [one for one, is_current in stacks if not is_current]


def _stacks(text: str) -> list[tuple[RawStack, bool]]:
    """Each stack, and whether it is that of the thread which got the signal."""
    text = _ESCAPE.sub(lambda found: chr(int(found[found.lastindex or 0], 16)), text)
    names = {int(ident, 16): name for ident, name in re.findall(r"(?m)^Name 0x([0-9a-f]+) (.*)", text)}
    stacks: list[tuple[str, bool, list[Frame]]] = []
    is_open = False
    for line in text.splitlines():
        if heading := _HEADING.fullmatch(line):
            thread = names.get(int(heading["id"] or "0", 16), "")
            name = f"task {heading['task']}" if heading["task"] else f"thread {thread}".strip()
            stacks.append((name, heading["kind"] != "Thread", []))
            is_open = True
        elif is_open and (found := _FRAME.fullmatch(line)):
            stacks[-1][2].append(Frame(found["file"], int(found["line"]), found["function"]))
        elif not line.startswith("  "):
            is_open = False
    return [(RawStack(name, tuple(frames)), is_current) for name, is_current, frames in stacks if frames]


def spy_on(process: RunningProcess) -> list[RawStack]:
    """The threads of a process that was not prepared, if py-spy is beside its Python or on the PATH."""
    beside = os.path.dirname(process.command.partition(" ")[0])
    spy = shutil.which("py-spy") or (os.path.isabs(beside) and shutil.which("py-spy", path=beside))
    if not spy:
        return []
    text = output_of(spy, "dump", "--nonblocking", "--full-filenames", "--pid", str(process.pid))
    stacks = []
    for block in re.split(r"(?m)^Thread ", text)[1:]:
        heading, *lines = block.splitlines()
        matches = filter(None, map(_SPY_FRAME.fullmatch, lines))
        frames = tuple(Frame(found["file"], int(found["line"]), found["function"]) for found in matches)
        name = heading.partition(": ")[2].strip('"') or heading.partition(" ")[0]
        stacks.append(RawStack(f"thread {name}", frames))
    return stacks
