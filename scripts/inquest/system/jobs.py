"""Work in a process of its own, which can outlive the command that asked for it and be joined again.

The worker holds a lock in the job's folder for as long as it lives. It goes on alone only when its
starter tells it to, so a starter that is killed takes the worker along, and the worker still cleans up.
"""

from __future__ import annotations

import gc
import importlib
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from inquest.system.errors import BadInput, InquestError, Refused
from inquest.system.files import write_atomic
from inquest.system.locks import is_held, locked
from inquest.system.text import last_lines, one_line

Progress = Callable[[str], None]

QUIET_SECONDS = 5.0
_STOP_SECONDS = 30.0
_OPEN_FILES = "/proc/self/fd"
_WORKER = "import sys; sys.path.insert(0, sys.argv[1]); from inquest.system.jobs import work; work()"


@dataclass(frozen=True)
class Job:
    """`entry` is `module:function`, called with `request` and a `Progress`. Both ends are JSON values.

    A folder has one job at a time: the same `key` joins it, and another replaces it.
    """

    folder: Path
    key: str
    entry: str
    request: Any


@dataclass(frozen=True)
class _Worker:
    """`tether` is the pipe that it follows its starter by. `reap` waits for its process to end."""

    tether: IO[bytes]
    reap: Callable[[], object]


def is_running(folder: Path) -> bool:
    return is_held(folder / "lock")


def stage(folder: Path) -> str:
    """The last thing that the worker said it was doing."""
    return last_lines(_read(folder / "progress"), 1)


def start_or_join(job: Job, wait: float | None, show: Progress) -> Any | None:
    """The job's result, handed out once. None when `wait` runs out first, and the job goes on."""
    began = time.monotonic()
    worker = None
    try:
        with locked(job.folder.with_name("jobs.lock")):
            alive = is_running(job.folder) or (job.folder / "result").exists()
            if not alive or _read(job.folder / "key") != job.key:
                stop(job.folder)
                worker = _start(job)
        shown = ""
        while is_running(job.folder):
            spent = time.monotonic() - began
            if wait is not None and spent >= wait:
                _release(worker)
                return None
            if spent > QUIET_SECONDS and stage(job.folder) != shown:
                shown = stage(job.folder)
                show(shown)
            time.sleep(min(0.004 + spent / 100, 0.05))
    except KeyboardInterrupt:
        stop(job.folder)
        raise
    _release(worker)
    if worker:
        worker.reap()
    return _collect(job)


def stop(folder: Path) -> None:
    """End the folder's job, if it has one, and forget it."""
    if is_running(folder):
        with suppress(OSError, ValueError):
            _end(int(_read(folder / "pid")))
        with locked(folder / "lock", _STOP_SECONDS):
            pass
    shutil.rmtree(folder, ignore_errors=True)


def _end(pid: int) -> None:
    if sys.platform == "win32":  # It has no signal that lets the worker stop its own children.
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
    else:
        os.kill(pid, signal.SIGTERM)


def _start(job: Job) -> _Worker:
    """It holds its lock by the time this returns."""
    write_atomic(job.folder / "key", job.key)
    (hears, tell), (hear, tells) = os.pipe(), os.pipe()
    with open(hears, "rb") as given, open(tells, "wb") as said, (job.folder / "errors").open("wb") as errors:
        # A fork has everything imported already. It isn't safe beside other threads, or on macOS.
        can_fork = sys.platform == "linux" and os.path.isdir(_OPEN_FILES) and threading.active_count() == 1
        reap = (_fork if can_fork else _spawn)(given, said, errors)
    tether = os.fdopen(tell, "wb")
    # Through a pipe, since a command may hold a credential.
    tether.write(json.dumps([str(job.folder), job.entry, job.request]).encode() + b"\n")
    tether.flush()
    with open(hear, "rb") as answer:
        answer.readline()
    return _Worker(tether, reap)


def _spawn(given: IO[bytes], said: IO[bytes], errors: IO[bytes]) -> Callable[[], object]:
    return subprocess.Popen(
        [sys.executable, "-I", "-c", _WORKER, str(Path(__file__).resolve().parents[2])],
        stdin=given,
        stdout=said,
        stderr=errors,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ).wait


def _fork(*streams: IO[bytes]) -> Callable[[], object]:
    gc.freeze()  # The worker's collector then neither copies nor closes what is the starter's.
    if pid := os.fork():
        return partial(_reap, pid)
    try:
        os.setsid()
        # By way of spare numbers, since a pipe takes the place of any standard stream that was closed.
        for number, spare in enumerate([os.dup(stream.fileno()) for stream in streams]):
            os.dup2(spare, number)
        # The starter's locks are among the rest. A container's limit may be too high to count up to.
        os.closerange(3, max(map(int, os.listdir(_OPEN_FILES))) + 1)
        work()
    except Exception:
        _report_failure()
    finally:
        os._exit(0)


def _reap(pid: int) -> None:
    with suppress(ChildProcessError):  # Where SIGCHLD is ignored, the system has done it.
        os.waitpid(pid, 0)


def _release(worker: _Worker | None) -> None:
    if worker:
        with suppress(OSError), worker.tether as tether:
            tether.write(b"go on\n")


def _collect(job: Job) -> Any:
    with locked(job.folder.with_name("jobs.lock")):
        if _read(job.folder / "key") != job.key:
            raise Refused("replaced", "Another command took over this run.", "Run it again.")
        result, errors = _read(job.folder / "result"), _read(job.folder / "errors")
        shutil.rmtree(job.folder, ignore_errors=True)
    if not result:
        if not errors:
            raise Refused("interrupted", "The run was ended before it finished.", "Run it again.")
        raise RuntimeError(errors if os.environ.get("INQUEST_TRACEBACK") else one_line(last_lines(errors, 1)))
    ((kind, value),) = json.loads(result).items()
    if kind == "value":
        return value
    raise {"refused": Refused, "bad_input": BadInput, "system": OSError}[kind](*value)


def work() -> None:
    """The worker's whole life."""
    signal.signal(signal.SIGTERM, _interrupt_once)
    name, entry, request = json.loads(_line_from_starter())
    folder = Path(name)
    with suppress(KeyboardInterrupt), locked(folder / "lock"):
        write_atomic(folder / "pid", str(os.getpid()))
        os.write(1, b"\n")
        threading.Thread(target=_follow_starter, daemon=True).start()
        write_atomic(folder / "result", json.dumps(_outcome(folder, entry, request)))


def _outcome(folder: Path, entry: str, request: Any) -> dict[str, Any]:
    module, _, function = entry.partition(":")
    perform = getattr(importlib.import_module(module), function)
    try:
        return {"value": perform(request, lambda text: write_atomic(folder / "progress", text))}
    except InquestError as error:
        kind = "refused" if isinstance(error, Refused) else "bad_input"
        return {kind: [error.code, error.message, error.next]}
    except OSError as error:
        return {"system": [error.errno, error.strerror, error.filename and str(error.filename)]}
    except Exception:
        # Told while the lock is held: the starter reads it as soon as that is free.
        _report_failure()
        raise SystemExit(1) from None


def _report_failure() -> None:
    import traceback

    os.write(2, traceback.format_exc().encode(errors="replace"))


def _line_from_starter() -> bytes:
    """Unbuffered: a thread left waiting in a buffered read would abort the interpreter's exit."""
    line = b""
    while not line.endswith(b"\n") and (more := os.read(0, 2**16)):
        line += more
    return line


def _follow_starter() -> None:
    if not _line_from_starter():
        _end(os.getpid())


def _interrupt_once(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
