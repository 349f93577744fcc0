"""The working tree as a git repository of its own, and that repository served over loopback HTTP."""

import json
import os
import shutil
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.projects import Project
from tests.support.shared import REPOSITORY


def copy_of_checkout(folder):
    """A new repository with the checkout's tracked and unignored files in one commit."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=REPOSITORY, text=True).split("\0"):
        if (REPOSITORY / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(REPOSITORY / name, folder / name)
    copy = Project(folder)
    copy.commit(message="Release")
    return copy


def release(copy, version):
    """Commit a new version number, which the host needs to see an update."""
    old = json.loads(copy.read(".claude-plugin/plugin.json"))["version"]
    for name in (".claude-plugin/plugin.json", "plugin.json", "scripts/inquest/__init__.py"):
        copy.replace(name, f'"{old}"', f'"{version}"')
    copy.commit(message=f"Release {version}")


@contextmanager
def served(repository):
    """The repository's URL. Git's own backend serves it, since a shallow clone needs the smart protocol."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _GitHandler) as server:
        server.repository = repository
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/inquest.git"
        finally:
            server.shutdown()


class _GitHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.repository),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": path.replace("/inquest.git", "/.git", 1),
            "QUERY_STRING": query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        done = subprocess.run(["git", "http-backend"], input=body, env=variables, capture_output=True)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + done.stdout)

    do_POST = do_GET

    def log_message(self, *_):
        pass
