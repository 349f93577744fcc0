"""Running a user's command: no input, a time limit, bounded output, and no child left behind."""

from __future__ import annotations

import hashlib
import os
import queue
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from inquest.system.capture import Capture
from inquest.system.commands import TIMEOUT, Command
from inquest.system.files import read_or_empty
from inquest.system.pages import PageEvidence
from inquest.system.process_group import ProcessGroup
from inquest.system.redaction import add_command
from inquest.system.stacks import Stack

CANNOT_EXECUTE = 126
NOT_FOUND = 127
_KILLED = 137
USAGE_LAUNCHER = str(Path(__file__).with_name("usage_launcher.py"))

# How long to wait for a descendant that couldn't be ended, and still holds the pipe.
_GRACE = 1.0
_LATE_OUTPUT_LIMIT = 8 * 2**20

# Called at the time limit, before the kill, with a function that gives what has been printed since then.
OnTimeout = Callable[[Callable[[], str]], None]


@dataclass(frozen=True)
class Usage:
    """What a command used, with the children that it waited for. The peak is that of its largest process."""

    seconds: float
    cpu_seconds: float = 0.0
    peak_bytes: float = 0.0
    output_digest: str = ""

    @property
    def text(self) -> str:
        return f"it takes {self.seconds:.3g} s and peaks at {self.peak_bytes / 1e6:,.0f} MB"


@dataclass(frozen=True)
class Outcome:
    """How a command ended.

    `exit_code` is a shell's: 128 + N for signal N. `output` is masked, plain and bounded, and so is
    `server_output`. That, `stacks`, `pages` and `usage` are filled in only for a run that asks for them.
    """

    exit_code: int
    output: str
    seconds: float
    timed_out: bool = False
    matched: str | None = None
    log: Path | None = None
    stacks: tuple[Stack, ...] = ()
    server_output: str = ""
    usage: Usage | None = None
    pages: PageEvidence = field(default_factory=PageEvidence)

    @property
    def ok(self) -> bool:
        return self.exit_code == 0 and not self.timed_out

    @property
    def could_not_start(self) -> bool:
        return self.exit_code in (CANNOT_EXECUTE, NOT_FOUND)


def run(
    command: Command,
    *,
    timeout: float = TIMEOUT,
    env: Mapping[str, str] | None = None,
    log: Path | None = None,
    match: str | None = None,
    on_text: Callable[[str], None] | None = None,
    on_timeout: OnTimeout | None = None,
) -> Outcome:
    """Run with `env` added to Inquest's own. A program that can't start exits 126 or 127, as in a shell.

    `match` is looked for in all of the output. `on_text` gets all of it too, raw and unmasked, in
    blocks of whole lines. Nothing that the command prints or returns during `on_timeout` is in the outcome.
    """
    add_command(command.text, str(command.cwd))
    started = time.monotonic()
    with ExitStack() as stack:
        if log:
            log.parent.mkdir(parents=True, exist_ok=True)
        capture = Capture(stack.enter_context(log.open("wb")) if log else None, match, on_text)
        try:
            group = stack.enter_context(ProcessGroup(command, env or {}, subprocess.PIPE))
        except OSError as error:
            code = NOT_FOUND if isinstance(error, FileNotFoundError) else CANNOT_EXECUTE
            return Outcome(code, f"{error.filename or command.argv[0]}: {error.strerror}\n", 0.0)
        timed_out = _read_output(group, capture, timeout, on_timeout)
        code = group.process.wait()
        seconds = time.monotonic() - started
        if timed_out and on_timeout:
            code, seconds = _KILLED, timeout
        return Outcome(
            code if code >= 0 else 128 - code, capture.finish(), seconds, timed_out, capture.matched, log
        )


def run_measured(command: Command, *, on_text: Callable[[str], None], **options: Any) -> Outcome:
    """`run`, with `usage` in the outcome of a command that ended by itself. Windows tells only the time."""
    digest = hashlib.sha256()

    def digest_and_pass_on(text: str) -> None:
        digest.update(text.encode(errors="replace"))
        on_text(text)

    if sys.platform == "win32":
        outcome = run(command, on_text=digest_and_pass_on, **options)
        return replace(outcome, usage=Usage(outcome.seconds, output_digest=digest.hexdigest()))
    add_command(command.text, str(command.cwd))
    with tempfile.TemporaryDirectory(prefix="inquest-usage-") as folder:
        report = Path(folder, "usage")
        launched = Command((sys.executable, "-IS", USAGE_LAUNCHER, str(report), *command.argv), command.cwd)
        outcome = run(launched, on_text=digest_and_pass_on, **options)
        figures = read_or_empty(report).split()
    if outcome.timed_out or len(figures) != 3:
        return outcome
    seconds, cpu_seconds, peak = map(float, figures)
    return replace(outcome, usage=Usage(seconds, cpu_seconds, peak, digest.hexdigest()))


def _read_output(group: ProcessGroup, capture: Capture, timeout: float, on_timeout: OnTimeout | None) -> bool:
    """Feed the output to `capture` on this thread, where a pattern can be timed. True on a timeout."""
    chunks: queue.Queue[bytes] = queue.Queue(maxsize=16)
    ended, expired = threading.Event(), threading.Event()
    late = bytearray()

    def read() -> None:
        assert group.process.stdout
        with group.process.stdout as pipe:
            while chunk := os.read(pipe.fileno(), 2**16):
                if not (on_timeout and expired.is_set()):
                    chunks.put(chunk)
                elif len(late) < _LATE_OUTPUT_LIMIT:
                    late.extend(chunk)
        chunks.put(b"")

    def reap() -> None:
        group.process.wait()
        timer.cancel()
        timer.join()
        group.kill()
        ended.set()

    def expire() -> None:
        expired.set()
        try:
            if on_timeout:
                on_timeout(lambda: bytes(late).decode(errors="replace"))
        finally:
            group.kill()

    timer = threading.Timer(min(timeout, threading.TIMEOUT_MAX), expire)
    for thread in (timer, threading.Thread(target=read), threading.Thread(target=reap)):
        thread.daemon = True
        thread.start()
    while True:
        was_over = ended.is_set()
        with suppress(queue.Empty):
            if chunk := chunks.get(timeout=_GRACE):
                capture.feed(chunk)
                continue
            was_over = True
        if was_over:
            ended.wait()
            return expired.is_set()
