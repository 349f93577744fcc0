"""A user's server, running for as long as a command needs it."""

from __future__ import annotations

import socket
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import IO
from urllib.parse import urlsplit

from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.process_group import ProcessGroup
from inquest.system.redaction import mask
from inquest.system.text import last_lines, one_line

PORT = "{port}"

_LONGEST_START = 120.0
_STARTING_UP = (502, 503)


class NoServer(Exception):
    """The server didn't come up. The message says why."""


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
def serving(command: Command, ready: str | None, env: Mapping[str, str], timeout: float) -> Iterator[int]:
    """Run the server, and yield its port (`{port}` and $PORT) once `ready`, or else the port, answers."""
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
                raise NoServer(f"it exited with {code}: {_end_of_output(output)}")
            if time.monotonic() > deadline:
                raise NoServer(f"it was not ready within {limit:g} s: {_end_of_output(output)}")
            time.sleep(0.05)
        yield port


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


def _end_of_output(output: IO[bytes]) -> str:
    output.seek(max(0, output.seek(0, 2) - 4000))
    return one_line(last_lines(mask(output.read().decode(errors="replace")), 3)) or "it printed nothing"
