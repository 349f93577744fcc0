"""A user's server, running for as long as a command needs it."""

from __future__ import annotations

import os
import socket
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import IO
from urllib.parse import urlsplit

from inquest.system.capture import Capture
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.process_group import ProcessGroup
from inquest.system.process_table import with_descendants
from inquest.system.processes import OnTimeout
from inquest.system.redaction import mask
from inquest.system.text import last_lines, one_line

PORT = "{port}"

_LONGEST_START = 120.0
_STARTING_UP = (502, 503)
_QUIET_SECONDS = 0.4
_LONGEST_SETTLING = 3.0
_OUTPUT_LIMIT = 2**20


class NoServer(Exception):
    """The server didn't come up. The message says why, and `output` is what it printed."""

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output


class Server:
    """A server that is ready. Its output counts from now, and up to the command's time limit."""

    def __init__(self, port: int, output: IO[bytes], group: ProcessGroup) -> None:
        self.port, self._output, self._group = port, output, group
        self._start = _size(output)
        self._end: int | None = None

    def output(self) -> str:
        """What it printed, masked. It gets a moment to finish, since many log an error after answering."""
        deadline, size = time.monotonic() + _LONGEST_SETTLING, -1
        while self._end is None and size != _size(self._output) and time.monotonic() < deadline:
            size = _size(self._output)
            time.sleep(_QUIET_SECONDS)
        return _masked(_read(self._output, self._start, self._end))

    def peak_bytes(self) -> int:
        """The peak memory of its largest process so far."""
        family = with_descendants([self._group.process.pid, *self._group.members()])
        return max((one.peak_bytes for one in family), default=0)

    def joining(self, on_timeout: OnTimeout) -> OnTimeout:
        """`on_timeout`, changed so that it also gets what the server prints after the time limit."""

        def with_server(late_output: Callable[[], str]) -> None:
            end = self._end = _size(self._output)
            on_timeout(lambda: late_output() + _read(self._output, end).decode(errors="replace"))

        return with_server


def check_ready(url: str) -> None:
    try:
        parts = urlsplit(url.replace(PORT, "1"))
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or len(url.split()) != 1:
        example = f"Give one such as http://127.0.0.1:{PORT}/health."
        raise BadInput("bad_url", f"--ready {one_line(url)} is not an HTTP address.", example)


def on_port(command: Command, port: int) -> Command:
    return replace(command, words=tuple(word.replace(PORT, str(port)) for word in command.words))


@contextmanager
def serving(command: Command, ready: str | None, env: Mapping[str, str], timeout: float) -> Iterator[Server]:
    """Run the server, which gets its port as `{port}` and as $PORT. With no `ready`, wait on the port."""
    port = _free_port()
    url = ready.replace(PORT, str(port)) if ready else None
    if url and _answers(url):
        raise NoServer(f"something else already answers at {mask(url)}; stop it, or use {PORT}")
    with ExitStack() as stack:
        output = stack.enter_context(tempfile.TemporaryFile())
        try:
            group = stack.enter_context(
                ProcessGroup(on_port(command, port), {**env, "PORT": str(port)}, output)
            )
        except OSError as error:
            raise NoServer(f"{error.filename}: {error.strerror}") from error
        limit = min(timeout, _LONGEST_START)
        deadline = time.monotonic() + limit
        while not (_answers(url) if url else is_listening(port)):
            # A launcher may exit 0 and leave the server running behind it.
            if code := group.process.poll():
                raise _failure(f"it exited with {code}", output)
            if time.monotonic() > deadline:
                raise _failure(f"it was not ready within {limit:g} s", output)
            time.sleep(0.05)
        yield Server(port, output, group)


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    try:
        socket.create_connection(("localhost", port), timeout=1).close()
    except OSError:
        return False
    return True


def _answers(url: str) -> bool:
    """Whether the address answers, even with an error page. It uses no proxy and follows no redirect."""
    from http.client import HTTPConnection, HTTPException, HTTPSConnection

    parts = urlsplit(url)
    kind = HTTPSConnection if parts.scheme == "https" else HTTPConnection
    connection = kind(parts.hostname or "", parts.port, timeout=5)
    try:
        connection.request("GET", (parts.path or "/") + (f"?{parts.query}" if parts.query else ""))
        return connection.getresponse().status not in _STARTING_UP
    except (OSError, HTTPException):
        return False
    finally:
        connection.close()


def _failure(what: str, output: IO[bytes]) -> NoServer:
    printed = _masked(_read(output, 0))
    return NoServer(f"{what}: {one_line(last_lines(printed, 3)) or 'it printed nothing'}", printed)


def _size(output: IO[bytes]) -> int:
    return os.fstat(output.fileno()).st_size


def _read(output: IO[bytes], start: int, end: int | None = None) -> bytes:
    """The end of that part of the file. The server writes at the file's position, so that is left alone."""
    end = _size(output) if end is None else end
    start = max(start, end - _OUTPUT_LIMIT)
    if sys.platform != "win32":
        return os.pread(output.fileno(), max(end - start, 0), start)
    output.seek(start)
    return output.read()[: end - start]


def _masked(printed: bytes) -> str:
    capture = Capture(None, None, None)
    capture.feed(printed)
    return capture.finish()
