"""A stand-in for the model's endpoint, on this machine only."""

from __future__ import annotations

import json
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from inquest.host.messages import Request


@dataclass(frozen=True)
class Response:
    body: bytes
    status: int = 200


Answer = Callable[[Request], Response]


class _Server(ThreadingTCPServer):
    """Not `HTTPServer`, which looks its own name up in DNS and can stall for seconds on macOS."""

    daemon_threads = True
    answer: Answer


class _Handler(BaseHTTPRequestHandler):
    server: _Server

    def do_POST(self) -> None:
        # The host may be stopped at any point of the exchange.
        with suppress(ConnectionError, json.JSONDecodeError):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.path.partition("?")[0] != "/v1/messages":
                self._send(Response(b"{}", 404))
                return
            self._send(self.server.answer(Request(json.loads(body), self.headers["x-claude-code-agent-id"])))

    def _send(self, response: Response) -> None:
        self.send_response(response.status)
        self.send_header(
            "Content-Type", "text/event-stream" if response.status == 200 else "application/json"
        )
        self.send_header("Content-Length", str(len(response.body)))
        self.end_headers()
        self.wfile.write(response.body)

    def log_message(self, *_: object) -> None:
        pass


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
