"""The stacks of C, C++ and Rust programs, from gdb."""

from __future__ import annotations

import re
import shutil
import signal
from dataclasses import replace
from pathlib import Path

from inquest.instruments.stacks.model import RawStack, output_of
from inquest.readers.traces import Frame
from inquest.system.commands import Command
from inquest.system.process_table import RunningProcess
from inquest.system.processes import Outcome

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
_FOLLOW = Path(__file__).with_name("follow_children.gdb")
_FATAL_SIGNALS = {
    "SIGSEGV": "Segmentation fault",
    "SIGABRT": "Aborted",
    "SIGBUS": "Bus error",
    "SIGILL": "Illegal instruction",
    "SIGFPE": "Floating point exception",
}
# How make, bash, cargo and Python's `subprocess` say that a signal ended their child.
_REPORTED = r"(?:\*\*\* \[.*\]|: line \d+: +\d+) {words}|(?:\(signal: \d+, |died with <Signals\.){name}"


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


def fatal_signal(outcome: Outcome) -> str:
    """The name of the signal that ended the command, or that it reports of a child; else ""."""
    if outcome.ok or outcome.timed_out:
        return ""
    for name, words in _FATAL_SIGNALS.items():
        reported = re.search(_REPORTED.format(name=name, words=words), outcome.output)
        if reported or outcome.exit_code - 128 == getattr(signal, name, None):
            return name
    return ""


def under_gdb(command: Command, signal_name: str) -> Command:
    """The command, made to stop at that signal and print the stack. gdb can't start a script by itself."""
    steps = (
        "set auto-solib-add off",  # Reading every library of every child would take far longer.
        "handle all nostop noprint pass",
        f"handle {signal_name} stop",
        "run",
        "python follow()",
        "sharedlibrary",
        "bt 100",  # The first one is broken up by messages about loading symbols.
        "bt 100",
    )
    options = (word for step in steps for word in ("-ex", step))
    start = ("/bin/sh", "-c", 'exec "$@"', "sh", *command.argv)
    return replace(command, words=(*_GDB, "-x", str(_FOLLOW), *options, "--args", *start), shell=False)


def crashes(text: str) -> list[RawStack]:
    """The stack in the output of a command that ran `under_gdb`."""
    *before, report = _SIGNAL.split(text)
    frames = _frames(report[report.rfind("\n#0 ") :]) if before else ()
    return [RawStack(f"{before[-1]} in native code, in a second run under gdb", frames)] if frames else []


def _frames(text: str) -> tuple[Frame, ...]:
    return tuple(
        Frame(found["file"] or found["library"] or "", int(found["line"] or 0) or None, found["function"])
        for found in _FRAME.finditer(text)
    )
