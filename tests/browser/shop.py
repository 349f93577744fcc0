"""The server and the pages that the browser's tests share."""

import shlex
import sys
from http.server import SimpleHTTPRequestHandler

from tests.support.projects import LAUNCH

PASSWORD, COOKIE, TOKEN = "plum-tart & cream", "crumbs4everyone", "lemon5curd"
INQUEST = [sys.executable, str(LAUNCH)]
SERVE = f"{shlex.quote(sys.executable)} -m http.server --bind 127.0.0.1 {{port}}"
SERVED = "http://127.0.0.1:{port}/"

CART = {
    "index.html": '<!doctype html><button>Add</button><p>Empty</p><script src="cart.js"></script>',
    "cart.js": """\
        const cart = { lines: [] };
        document.querySelector("button").onclick = function add() {
          cart.items.push("tea");
          document.querySelector("p").textContent = "1 item";
        };
        """,
}


class Handler(SimpleHTTPRequestHandler):
    def do_POST(self):
        self.server.posted.append((self.path, self.rfile.read(int(self.headers["Content-Length"])).decode()))
        is_logged_in = COOKIE in self.headers.get("Cookie", "")
        status = {"/order": 400, "/me": 200 if is_logged_in else 401}.get(self.path, 200)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        if self.path == "/login":
            self.send_header("Set-Cookie", f"visit={COOKIE}; HttpOnly")
        self.end_headers()
        self.wfile.write(b'{"error": "qty must be a number"}' if status == 400 else b"{}")

    def log_message(self, *_):
        pass


def leaks(*places):
    """The secrets that are in any of these texts, or in any file in these folders."""
    texts = [place for place in places if isinstance(place, str)]
    files = (path for place in places if not isinstance(place, str) for path in place.rglob("*"))
    texts += (path.read_text(errors="replace") for path in files if path.is_file())
    return [secret for secret in (PASSWORD[:9], COOKIE, TOKEN) if any(secret in text for text in texts)]
