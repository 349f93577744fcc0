"""Starting a process so that it and all that it starts can be ended, even if Inquest is killed."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

from inquest.system.commands import Command

if sys.platform == "win32":
    from inquest.system import windows_api, windows_programs

_MARK = "INQUEST_FAMILY"

# Waits on a pipe from Inquest. If that closes with no word, Inquest is gone, so the group goes too.
_WATCHDOG = 'read -r word || kill -s KILL -- "-$0"'


class ProcessGroup:
    """A running command and its descendants. Its output and errors go to `output`; it gets no input."""

    def __init__(self, command: Command, env: Mapping[str, str], output: int | IO[bytes]) -> None:
        self._token = os.urandom(8).hex()
        environment = {**os.environ, "PWD": str(command.cwd), **env}
        environment[_MARK] = f"{environment.get(_MARK, '')}:{self._token}"
        streams: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": subprocess.STDOUT}
        self.process: subprocess.Popen[bytes]
        if sys.platform == "win32":
            line = windows_programs.command_line(command.argv, command.cwd, environment)
            flags = subprocess.CREATE_NEW_PROCESS_GROUP | windows_api.CREATE_SUSPENDED
            self._job = windows_api.JobObject()
            with ExitStack() as on_failure:
                on_failure.callback(self._job.close)
                self.process = subprocess.Popen(
                    line, cwd=command.cwd, env=environment, creationflags=flags, **streams
                )
                on_failure.callback(self.process.kill)
                self._job.add_and_resume(self.process.pid)
                on_failure.pop_all()
        else:
            self.process = subprocess.Popen(
                command.argv, cwd=command.cwd, env=environment, start_new_session=True, **streams
            )
            self._watchdog = _watch(self.process.pid)

    def __enter__(self) -> ProcessGroup:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self.process.wait()
        if sys.platform == "win32":
            self._job.close()
        else:
            self._watchdog.communicate(b"done\n")

    def members(self) -> list[int]:
        return marked(self._token)

    def kill(self) -> None:
        if sys.platform == "win32":
            self._job.kill()
            return
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        for pid in marked(self._token):
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGKILL)


def _watch(group: int) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG, str(group)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def mark(token: str) -> dict[str, str]:
    """The variable by which `marked` finds the processes of every command that is given it."""
    return {_MARK: f"{os.environ.get(_MARK, '')}:{token}"}


def marked(token: str) -> list[int]:
    """The processes with the token in their environment, which stays there when a daemon leaves its group."""
    if sys.platform == "win32":
        return []
    if not os.path.isdir("/proc/self"):
        with suppress(OSError):
            listing = subprocess.run(["ps", "-axEww", "-o", "pid=,command="], capture_output=True).stdout
            return [int(line.split()[0]) for line in listing.splitlines() if token.encode() in line]
        return []
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        with suppress(OSError):
            if token.encode() in Path("/proc", name, "environ").read_bytes():
                found.append(int(name))
    return found
