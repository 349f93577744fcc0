import os
import subprocess
import threading
from functools import partial
from http.server import ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.browser.shop import Handler
from tests.support import tools
from tests.support.shared import REPOSITORY

DRIVER = REPOSITORY / ".tools" / "browser-driver" / "browser"


@pytest.fixture
def driver():
    """The driver, as `.ci/run` installed it with `setup --browser`."""
    tools.need("node", "chromium")
    if not DRIVER.is_dir():
        pytest.skip("the browser driver is not installed")
    home = Path(os.environ["INQUEST_HOME"])
    home.mkdir(exist_ok=True)
    (home / "browser").symlink_to(DRIVER)


@pytest.fixture
def site(project):
    """A server for the project's files. Its `posted` has the path and the body of each POST."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(project.root)))
    server.posted, server.url = [], f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def screen(monkeypatch):
    tools.need("Xvfb", "xdotool")
    words = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        yield
        server.terminate()
