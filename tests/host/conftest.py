"""The command, run with the test host's home folder and a server that stands for the user's provider."""

import json
import os
import socketserver
import subprocess
import sys
import threading

import pytest

from tests.support.host import Host, confined
from tests.support.projects import LAUNCH, Answer


class Provider(socketserver.ThreadingTCPServer):
    """Notes the first line of whatever reaches it, and refuses."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.heard = []

    def finish_request(self, request, _):
        self.heard.append(request.recv(65536).split(b"\r\n")[0])
        request.sendall(b"HTTP/1.0 404 Not Found\r\n\r\n")


@pytest.fixture
def provider():
    with Provider() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def host(tmp_path, project):
    return Host(tmp_path / "home", project.root, plugin=None)


@pytest.fixture
def inquest(host, provider):
    """`claude` on its PATH is the bundled one. It has no key."""

    def run(*words, text=False, env=None, program=(sys.executable, LAUNCH)):
        variables = {**host.env, **confined(provider.url)}
        variables["PATH"] = os.pathsep.join([str(host.binary.parent), variables["PATH"]])
        del variables["ANTHROPIC_API_KEY"]
        done = subprocess.run(
            [*map(str, (*program, *words)), *([] if text else ["--json"])],
            cwd=host.cwd,
            env={**variables, **(env or {})},
            capture_output=True,
            text=True,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert text or json.loads(done.stdout)
        return Answer(done.returncode, done.stdout, done.stderr)

    return run
