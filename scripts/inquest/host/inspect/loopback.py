"""A stand-in for the model's endpoint, on this machine only."""

from __future__ import annotations

import json
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from socketserver import StreamRequestHandler, ThreadingTCPServer

from inquest.host.inspect.messages import ModelRequest


@dataclass(frozen=True)
class Response:
    body: bytes
    status: int = 200


NOT_FOUND = Response(b"{}", 404)

Answer = Callable[[ModelRequest], Response]


class _Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64
    answer: Answer


class _Handler(StreamRequestHandler):
    """A minimal HTTP handler for Claude Code alone.

    `http.server` is slow to import, which delays a capture.
    """

    server: _Server

    def handle(self) -> None:
        # The host may be stopped at any point of the exchange.
        with suppress(OSError, ValueError):
            opening = self._line()
            pairs = (line.partition(":") for line in iter(self._line, ""))
            headers = {name.lower(): value.strip() for name, _, value in pairs}
            body = self.rfile.read(int(headers.get("content-length", 0)))
            if opening.startswith(("POST /v1/messages ", "POST /v1/messages?")):
                self._send(
                    self.server.answer(ModelRequest(json.loads(body), headers.get("x-claude-code-agent-id")))
                )
            else:
                self._send(NOT_FOUND)

    def _line(self) -> str:
        return self.rfile.readline(2**16).decode("latin-1").strip()

    def _send(self, response: Response) -> None:
        kind = "text/event-stream" if response.status == 200 else "application/json"
        headers = f"Content-Type: {kind}\r\nContent-Length: {len(response.body)}\r\nConnection: close"
        self.wfile.write(f"HTTP/1.1 {response.status} \r\n{headers}\r\n\r\n".encode() + response.body)


@contextmanager
def serve(answer: Answer) -> Iterator[str]:
    """Answer each request for a message, each on a thread of its own. Yields the base URL."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.answer = answer
        stopping = threading.Event()

        def accept() -> None:
            while not stopping.is_set():
                server.handle_request()

        thread = threading.Thread(target=accept, daemon=True)
        thread.start()
        port = server.socket.getsockname()[1]
        try:
            yield f"http://127.0.0.1:{port}"
        finally:
            # One last connection wakes the loop at once, where `shutdown` would wait out a poll.
            stopping.set()
            socket.create_connection(("127.0.0.1", port)).close()
            thread.join()
