"""Background jobs: work in its own process, which can outlive the command that started it.

The worker holds a lock in the job's folder for as long as it lives. It carries on alone only after its
starter has detached it, so a starter that is killed takes the worker along, and the worker still cleans up.
"""

from __future__ import annotations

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
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inquest.system.errors import BadInput, InquestError, Refused
from inquest.system.files import read_or_empty, write_atomic
from inquest.system.locks import is_held, locked
from inquest.system.text import last_lines, one_line

Progress = Callable[[str], None]

QUIET_SECONDS = 5.0
_STOP_SECONDS = 30.0
_OUTPUTS = ("result", "errors")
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


def can_outlive_command() -> bool:
    """False in Claude Code's sandbox on Linux, which ends every process of a shell call with the call."""
    return not (sys.platform == "linux" and os.environ.get("SANDBOX_RUNTIME"))


def is_running(folder: Path) -> bool:
    return is_held(folder / "lock")


def stage(folder: Path) -> str:
    """The last thing that the worker said it was doing."""
    return last_lines(read_or_empty(folder / "progress"), 1)


def start_or_join(job: Job, wait: float | None, show: Progress) -> Any | None:
    """The job's result, or None when `wait` runs out first and the job goes on.

    Where a job can't go on alone, `wait` has no effect. Claude Code moves a long call to the background.
    Every caller that is waiting when the job ends gets the result. The first to take it removes the job,
    so a later call runs afresh. The others read it from the files that they opened when they joined.
    """
    worker, run_id, wait = None, None, wait if can_outlive_command() else None
    with ExitStack() as files:
        try:
            with locked(_jobs_lock(job.folder)):
                can_join = is_running(job.folder) or read_or_empty(job.folder / "result")
                if not can_join or read_or_empty(job.folder / "key") != job.key:
                    stop(job.folder)
                    worker = _start(job)
                run_id = _run_id(job.folder)
                outputs = [files.enter_context((job.folder / name).open("rb")) for name in _OUTPUTS]
            has_ended = _wait_for(job.folder, run_id, wait, show)
        except KeyboardInterrupt:
            if run_id in (None, _run_id(job.folder)):
                stop(job.folder)
            raise
        _detach(worker)
        if not has_ended:
            return None
        if worker:
            worker.wait()
        result, errors = (file.read().decode(errors="replace") for file in outputs)
    with locked(_jobs_lock(job.folder)):
        was_replaced = _run_id(job.folder) != run_id
        if not was_replaced:
            shutil.rmtree(job.folder, ignore_errors=True)
    return _value_of(result, errors, was_replaced)


def _jobs_lock(folder: Path) -> Path:
    return folder.with_name("jobs.lock")


def _run_id(folder: Path) -> str:
    """A random id that tells this run of a job from the next one with the same key."""
    return read_or_empty(folder / "run")


def _wait_for(folder: Path, run_id: str, wait: float | None, show: Progress) -> bool:
    """Whether the run ended within `wait` seconds. Its progress is shown meanwhile."""
    began, shown = time.monotonic(), ""
    while is_running(folder) and _run_id(folder) == run_id:
        spent = time.monotonic() - began
        if wait is not None and spent >= wait:
            return False
        if spent > QUIET_SECONDS and stage(folder) != shown:
            shown = stage(folder)
            show(shown)
        time.sleep(min(0.004 + spent / 100, 0.05))
    return True


def stop(folder: Path) -> None:
    """End the folder's job, if it has one, and forget it."""
    if is_running(folder):
        # Asked through a file: in a sandbox the worker's process id means another process, or none.
        (folder / "stop").touch()
        with locked(folder / "lock", _STOP_SECONDS):
            pass
    shutil.rmtree(folder, ignore_errors=True)


def _start(job: Job) -> subprocess.Popen[bytes]:
    """Start the worker, and return once it holds its lock."""
    write_atomic(job.folder / "key", job.key)
    write_atomic(job.folder / "run", os.urandom(8).hex())
    (job.folder / "result").write_bytes(b"")
    with (job.folder / "errors").open("wb") as errors:
        worker = subprocess.Popen(
            [sys.executable, "-I", "-c", _WORKER, str(Path(__file__).resolve().parents[2])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    assert worker.stdin and worker.stdout
    # The request goes through a pipe, not a file, since a command may hold a credential.
    worker.stdin.write(json.dumps([str(job.folder), job.entry, job.request]).encode() + b"\n")
    worker.stdin.flush()
    with worker.stdout:
        worker.stdout.readline()
    return worker


def _detach(worker: subprocess.Popen[bytes] | None) -> None:
    """Tell the worker that it may outlive this process."""
    if worker and worker.stdin:
        with suppress(OSError), worker.stdin:
            worker.stdin.write(b"go on\n")


def _value_of(result: str, errors: str, was_replaced: bool) -> Any:
    """What the job returned. Raises what it raised, or the reason why it has no result."""
    if not result.endswith("\n"):
        if was_replaced and not errors:
            raise Refused("replaced", "Another command took over this run.", "Run it again.")
        if not errors:
            raise Refused("interrupted", "The run was ended before it finished.", "Run it again.")
        raise RuntimeError(errors if os.environ.get("INQUEST_TRACEBACK") else one_line(last_lines(errors, 1)))
    ((kind, value),) = json.loads(result).items()
    if kind == "value":
        return value
    raise {"refused": Refused, "bad_input": BadInput, "system": OSError}[kind](*value)


def work() -> None:
    """The worker process's entry point."""
    signal.signal(signal.SIGTERM, _interrupt_once)
    name, entry, request = json.loads(_line_from_starter())
    folder = Path(name)
    with suppress(KeyboardInterrupt), locked(folder / "lock"):
        os.write(1, b"\n")
        threading.Thread(target=_end_with_starter, daemon=True).start()
        threading.Thread(target=_end_when_asked, args=(folder,), daemon=True).start()
        result = json.dumps(_outcome(folder, entry, request))
        # Written in place, because callers have the file open. The line end shows that it is complete.
        (folder / "result").write_bytes(result.encode() + b"\n")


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
        import traceback

        # Written while the lock is held, because callers read it as soon as the lock is free.
        os.write(2, traceback.format_exc().encode(errors="replace"))
        raise SystemExit(1) from None


def _line_from_starter() -> bytes:
    """A line of standard input. Unbuffered, since a thread waiting in a buffered read aborts the exit."""
    line = b""
    while not line.endswith(b"\n") and (more := os.read(0, 2**16)):
        line += more
    return line


def _end_with_starter() -> None:
    if not _line_from_starter():
        _end_worker()


def _end_when_asked(folder: Path) -> None:
    while not (folder / "stop").exists():
        time.sleep(0.05)
    _end_worker()


def _end_worker() -> None:
    if sys.platform == "win32":  # It has no such signal. The commands' job objects end them with the worker.
        os._exit(1)
    else:
        os.kill(os.getpid(), signal.SIGTERM)


def _interrupt_once(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt
