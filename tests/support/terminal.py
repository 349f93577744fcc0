"""The real Claude Code in a real terminal, which tmux provides. `tests.support.host` explains scripts."""

import shlex
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from inquest.host.inspect.loopback import serve
from tests.support.host import KEY, confined
from tests.support.model import Model
from tests.support.tools import need

_PATIENCE = 180
_ROWS, _COLUMNS = 60, 400


class Terminal:
    def __init__(self, socket, model):
        self._socket, self.model = socket, model

    def tmux(self, *words, check=True):
        command = ["tmux", "-f", "/dev/null", "-S", self._socket, *words]
        return subprocess.run(command, capture_output=True, text=True, check=check).stdout

    @property
    def screen(self):
        return self.tmux("capture-pane", "-p", "-J")

    def wait_until(self, condition):
        deadline = time.monotonic() + _PATIENCE
        while not condition():
            assert time.monotonic() < deadline and not self.model.failures, self.screen
            time.sleep(0.1)

    def wait_for(self, text):
        self.wait_until(lambda: text in self.screen)

    def press(self, key):
        self.tmux("send-keys", key)

    def say(self, prompt):
        self.tmux("send-keys", "-l", prompt)
        self.wait_for(prompt)
        self.press("Enter")


@contextmanager
def terminal(host, script, *flags):
    """A conversation that is ready for its first prompt, past the questions of a first start."""
    need("tmux")
    answers = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [KEY[-20:]], "rejected": []},
        "projects": {str(host.cwd): {"hasTrustDialogAccepted": True}},
    }
    host.write({".claude.json": answers})
    model, titles = Model(script, {}, ""), Model((), {}, "")

    def answer(request):
        """The host also asks for the conversation's title, with no tools."""
        return (model if request.tools else titles)(request)

    # A socket's path has to be short, so it isn't under the test's folder.
    with serve(answer) as url, tempfile.TemporaryDirectory(dir="/tmp") as folder:
        window = Terminal(str(Path(folder, "socket")), model)
        variables = {**host.env, **confined(url), "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        words = ["env", "-i", *(f"{name}={value}" for name, value in variables.items()), str(host.binary)]
        words += ["--permission-mode", "manual", "--plugin-dir", str(host.plugin), *flags]
        size = ("-x", str(_COLUMNS), "-y", str(_ROWS))
        window.tmux("new-session", "-d", *size, "-c", str(host.cwd), shlex.join(words))
        try:
            window.wait_for("for shortcuts")
            yield window
        finally:
            window.tmux("kill-server", check=False)
            model.released.set()
