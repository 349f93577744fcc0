"""What the system says about running processes. Without /proc, it knows only their ids and commands."""

from __future__ import annotations

import os
import stat
import subprocess
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_WAITS = {
    "futex": "waiting for a lock or another thread",
    "do_wait": "waiting for a child process",
    "pipe_write": "writing to a full pipe",
    "pipe_read": "reading from a pipe",
    "nanosleep": "sleeping",
    "poll": "waiting for input or a timer",
    "select": "waiting for input or a timer",
    "lock_inode": "waiting for a file lock",
    "wait_for_partner": "opening a named pipe",
}


@dataclass(frozen=True)
class RunningProcess:
    """`activity` is what its main thread does, in words, or "" if that is unknown."""

    pid: int
    parent: int
    command: str
    activity: str = ""

    @property
    def folder(self) -> Path:
        return Path("/proc", str(self.pid))

    @property
    def executable(self) -> Path:
        with suppress(OSError):
            return Path(os.readlink(self.folder / "exe").removesuffix(" (deleted)"))
        return Path(self.command.partition(" ")[0])

    def handles(self, number: int) -> bool:
        """Whether it is known to have a handler for the signal, which then can't end it by default."""
        for line in _read(self.folder / "status").splitlines():
            if line.startswith("SigCgt:"):
                return bool(int(line.split()[1], 16) >> (number - 1) & 1)
        return False

    @property
    def peak_bytes(self) -> int:
        """The most memory that it has held at once. Without /proc, what it holds now."""
        for line in _read(self.folder / "status").splitlines():
            if line.startswith("VmHWM:"):
                return int(line.split()[1]) * 1024
        with suppress(OSError, ValueError):
            return (
                int(subprocess.run(["ps", "-o", "rss=", "-p", str(self.pid)], capture_output=True).stdout)
                * 1024
            )
        return 0

    @property
    def logs_to_a_file(self) -> bool:
        """Whether its standard error is a file with a name, which must not be written into."""
        with suppress(OSError):
            status = (self.folder / "fd/2").stat()
            return stat.S_ISREG(status.st_mode) and status.st_nlink > 0
        return False

    def listening_ports(self) -> set[int]:
        """The ports on 127.0.0.1 that this very process listens on."""
        sockets = set()
        for descriptor in self.folder.glob("fd/*"):
            with suppress(OSError):
                sockets.add(os.readlink(descriptor))
        rows = (line.split() for line in _read(self.folder / "net/tcp").splitlines()[1:])
        return {
            int(row[1].partition(":")[2], 16)
            for row in rows
            if row[1].startswith("0100007F:") and row[3] == "0A" and f"socket:[{row[9]}]" in sockets
        }


def with_descendants(pids: Collection[int]) -> list[RunningProcess]:
    """Those of the processes that are alive and all that they started, by id."""
    if os.name == "nt":  # It has neither, and the `ps` of Git Bash knows other flags and other ids.
        return []
    table = _from_proc() if os.path.isdir("/proc/self") else _from_ps()
    family = set(pids)
    while children := {one.pid for one in table if one.parent in family} - family:
        family |= children
    return sorted((one for one in table if one.pid in family), key=lambda one: one.pid)


def _from_proc() -> list[RunningProcess]:
    table = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        folder = Path("/proc", name)
        fields = _read(folder / "stat").rpartition(")")[2].split()
        if fields and fields[0] != "Z":
            command = _read(folder / "cmdline").replace("\0", " ").strip()
            table.append(RunningProcess(int(name), int(fields[1]), command, _activity(fields[0], folder)))
    return table


def _activity(state: str, folder: Path) -> str:
    if state == "R":
        return "running"
    if state == "T":
        return "stopped by a signal"
    channel = _read(folder / "wchan")
    return next((words for mark, words in _WAITS.items() if mark in channel), "waiting")


def _from_ps() -> list[RunningProcess]:
    with suppress(OSError):
        listing = subprocess.run(["ps", "-axww", "-o", "pid=,ppid=,command="], capture_output=True).stdout
        rows = (line.split(None, 2) for line in listing.decode(errors="replace").splitlines())
        return [RunningProcess(int(row[0]), int(row[1]), row[2]) for row in rows if len(row) == 3]
    return []


def _read(path: Path) -> str:
    with suppress(OSError):
        return path.read_bytes().decode(errors="replace")
    return ""
