"""The threads of a JVM, from the JDK's `jcmd`."""

from __future__ import annotations

import re
import shutil
import signal
import sys

from inquest.instruments.stacks.model import RawStack, output_of
from inquest.readers.traces import jvm
from inquest.system.process_table import RunningProcess

_THREAD = re.compile(r'(?m)^"(.*)" #.*\n +java.lang.Thread.State: (\w+).*\n((?:\t.*\n)+)')


def ask(process: RunningProcess) -> list[RawStack]:
    if sys.platform == "win32":
        return []
    jcmd = shutil.which("jcmd", path=str(process.executable.parent)) or shutil.which("jcmd")
    if not jcmd or not process.handles(signal.SIGQUIT):  # jcmd sends that signal.
        return []
    threads, _, deadlocks = output_of(jcmd, str(process.pid), "Thread.print").partition("Java-level deadlock")
    stacks = []
    for name, state, body in _THREAD.findall(threads):
        # The reader of errors knows neither a module's version nor the lines about locks.
        calls = [re.sub(r"\([\w.]+@[^/]*/", "(", line) for line in body.splitlines() if "\tat " in line]
        frames = tuple(frame for trace in jvm.read(calls) for frame in trace.error.frames)
        state = "deadlocked" if f'\n"{name}":\n' in deadlocks else state.lower()
        stacks.append(RawStack(f"thread {name} [{state}]", frames))
    return stacks
