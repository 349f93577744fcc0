"""The stacks of a Node process, through the inspector that SIGUSR1 opens.

The port stays open and the process paused, so this is only for one that is about to be killed.
"""

from __future__ import annotations

import json
import os
import signal
import sys
from pathlib import Path

from inquest.execution import injection
from inquest.instruments.stacks.model import RawStack, output_of, wait_until
from inquest.readers.traces import Frame
from inquest.system.process_table import RunningProcess

_CLIENT = Path(injection.__file__).with_name("inject") / "stacks-client.cjs"


def ask(process: RunningProcess) -> list[RawStack]:
    if sys.platform == "win32":
        return []
    # The parent of `node --test` runs no test, and a debugger can make it abort.
    if "--test" in process.command.split() or process.logs_to_a_file or not process.handles(signal.SIGUSR1):
        return []
    before = process.listening_ports()
    os.kill(process.pid, signal.SIGUSR1)
    wait_until(lambda: process.listening_ports() - before)
    opened = process.listening_ports() - before
    if len(opened) != 1:
        return []
    text = output_of(str(process.executable), str(_CLIENT), str(opened.pop()))
    stacks = (json.loads(line) for line in text.splitlines() if line.startswith('{"name"'))
    return [RawStack(one["name"], tuple(Frame(**frame) for frame in one["frames"])) for one in stacks]
