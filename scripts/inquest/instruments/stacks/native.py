"""The stacks of C, C++ and Rust programs, from gdb."""

from __future__ import annotations

import re
import shutil
from dataclasses import replace

from inquest.instruments.stacks.model import RawStack, output_of
from inquest.readers.traces import Frame
from inquest.system.commands import Command
from inquest.system.process_table import RunningProcess

# No start-up file or script is run, nothing is downloaded, and no argument's value is printed.
_SETTINGS = (
    "auto-load off",
    "debuginfod enabled off",
    "print frame-arguments none",
    "filename-display absolute",
    "width 0",
    "disable-randomization off",
)
_GDB = ("gdb", "-nx", "-batch", *(word for one in _SETTINGS for word in ("-iex", f"set {one}")))
_FRAME = re.compile(
    r"(?m)^#\d+ +(?:0x[0-9a-f]+ in )?(?P<function>.+?) \([^()]*\)"
    r"(?: at (?P<file>.+):(?P<line>\d+)| from (?P<library>.+))?$"
)
_THREAD = re.compile(r'(?m)^Thread (\d+) \(.*?(?: "(.*)")?\):\n((?:#.*\n)+)')
_SIGNAL = re.compile(r"received signal (SIG\w+)")


def has_gdb() -> bool:
    return shutil.which("gdb") is not None


def ask(process: RunningProcess) -> list[RawStack]:
    if not has_gdb():
        return []
    text = output_of(*_GDB, "-p", str(process.pid), "-ex", "thread apply all -ascending bt 100")
    return [
        RawStack(f"thread {number} {name}".strip(), _frames(body))
        for number, name, body in _THREAD.findall(text)
    ]


def under_gdb(command: Command) -> Command:
    """The command, made to stop at a fatal signal and print its stack. gdb can't start a script itself."""
    steps = ("handle all nostop noprint pass", "handle SIGSEGV SIGABRT SIGBUS SIGILL SIGFPE stop", "run")
    options = (word for step in (*steps, "bt 100") for word in ("-ex", step))
    words = (*_GDB, *options, "--args", "/bin/sh", "-c", 'exec "$@"', "sh", *command.argv)
    return replace(command, words=words, shell=False)


def crashes(text: str) -> list[RawStack]:
    """The stack in the output of a command that ran `under_gdb`."""
    *before, report = _SIGNAL.split(text)
    frames = _frames(report) if before else ()
    return [RawStack(f"{before[-1]} in native code, in a second run under gdb", frames)] if frames else []


def _frames(text: str) -> tuple[Frame, ...]:
    return tuple(
        Frame(found["file"] or found["library"] or "", int(found["line"] or 0) or None, found["function"])
        for found in _FRAME.finditer(text)
    )
