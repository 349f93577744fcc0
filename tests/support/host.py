"""The real Claude Code, with an empty environment, a home of its own, a dummy key and a scripted model.

    from tests.support.host import RATE_LIMIT, STALL, Heavy, Host, agent, bash, tool

    def test_it(tmp_path, project):
        host = Host(tmp_path / "home", project.root)        # loads this checkout with --plugin-dir
        turn = host.run("Fix the crash", [bash("inquest list"), "Fixed."], allow=["Bash"])
        assert "inquest:debug" in turn.requests[0].text
        assert "Next:" in turn.results[0]
        host.run("Go on", resume=turn.session_id)

A script is a list of replies, or a function of the request that returns one. When it runs out or
returns None, the model says "Done.". A reply is one of:

    "text"                                  ends the turn
    bash("ls"), agent("inquest:debugger", "Go."), tool("Edit", file_path=..., ...)
    ["text", bash("a"), bash("b")]          several blocks at once: parallel calls
    lambda request: ...                     any reply, decided when its turn comes; it may assert
    RATE_LIMIT                              HTTP 429
    STALL                                   no answer; the host is then killed with SIGKILL
    Heavy(reply)                            reports a full context, so the host compacts next

`agents={"marker": script}` scripts each subagent whose system prompt, else whose first message, holds
the marker. A subagent runs in the background unless its call has `run_in_background=False`. Requests
for a summary (`Heavy`, or the prompt "/compact" with `resume`) take nothing from any script: they are
answered with `summary`.

A request has `system`, `messages`, `tools` (names), `model`, `body`, `agent_id` (None in the main
conversation), `text` (all of it), `first` and `latest` (before the model's first reply, after its last),
`results` and `result` (the last tool's), and `is_compaction`.

`Host(..., plugin=None)` loads no plugin; `host.install()` then installs it as users do, from a git
marketplace over HTTP. `host.cli("plugin", "list")` runs a subcommand, `host.write({name: content})`
writes in the home folder, and `host.env` is the environment, open to changes. Whoever starts the binary
by other means adds `confined(url)` to it.
"""

import importlib.util
import json
import os
import subprocess
import tempfile
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

import pytest

from inquest.host.inspect.loopback import serve
from tests.support.marketplace import copy_of_checkout, served
from tests.support.model import RATE_LIMIT, STALL, Heavy, Model, agent, bash, tool
from tests.support.shared import REPOSITORY

__all__ = ["RATE_LIMIT", "STALL", "Heavy", "Host", "Turn", "agent", "bash", "binary", "tool"]

KEY = "dummy-key-for-tests"
PLUGIN_ID = "inquest@inquest"

_INHERITED = ("PATH", "TMPDIR", "INQUEST_HOME", "INQUEST_TRACEBACK", "XDG_CONFIG_HOME", "SYSTEMROOT")


def binary():
    """The Claude Code that the development dependencies carry, never one from the PATH."""
    package = importlib.util.find_spec("claude_agent_sdk") or pytest.skip("claude-agent-sdk is not installed")
    return Path(package.origin).parent / "_bundled" / ("claude.exe" if os.name == "nt" else "claude")


def confined(url):
    """Variables that keep the host on this server. Without them even `plugin list` calls its provider."""
    return {"ANTHROPIC_BASE_URL": url, "HTTPS_PROXY": url, "NO_PROXY": "127.0.0.1,localhost"}


@dataclass
class Turn:
    """One run of `claude -p`. `events` is its stream-json output, hook events included."""

    code: int
    events: list
    err: str
    session_id: str
    seen: list

    @property
    def requests(self):
        """The main conversation's. `seen` has those of subagents and compactions too."""
        return [each for each in self.seen if not each.agent_id and not each.is_compaction]

    @property
    def agent_requests(self):
        return [each for each in self.seen if each.agent_id]

    @property
    def results(self):
        """What each of the main conversation's tool calls returned, in order."""
        return [result for request in self.requests for result in request.results]

    @property
    def text(self):
        """The final answer."""
        return self._endings[-1].get("result", "") if self._endings else ""

    @property
    def denials(self):
        """The tool calls for which the user would have been asked: `{tool_name, tool_input}`."""
        return [denial for ending in self._endings for denial in ending["permission_denials"]]

    @property
    def _endings(self):
        return [event for event in self.events if event["type"] == "result"]


class Host:
    def __init__(self, home, cwd, plugin=REPOSITORY):
        self.home, self.cwd, self.plugin = Path(home), Path(cwd), plugin
        self.binary = binary()
        (self.home / ".claude").mkdir(parents=True, exist_ok=True)
        self.env = {
            **{name: os.environ[name] for name in _INHERITED if name in os.environ},
            "HOME": str(self.home),
            "USERPROFILE": str(self.home),
            "SHELL": "/bin/bash",
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def write(self, files):
        """Write in the home folder. A dict is written as JSON."""
        for name, content in files.items():
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_text(json.dumps(content) if isinstance(content, dict) else content)

    def run(
        self,
        prompt,
        script=(),
        *,
        agents=None,
        summary="We were at work.",
        allow=(),
        mode="manual",
        resume=None,
        session_id=None,
        flags=(),
        env=None,
        kill_when=None,
        timeout=120,
    ):
        """One `claude -p`. `allow` holds permission rules; `resume` is an id, or True for `--continue`.

        The host gets SIGKILL once the model stalls, or once `kill_when()` is true.
        """
        words = ["-p", "--output-format", "stream-json", "--verbose", "--include-hook-events"]
        words += ["--permission-mode", mode, *(["--plugin-dir", self.plugin] if self.plugin else [])]
        if resume:
            words += ["--continue"] if resume is True else ["--resume", resume]
        else:
            words += ["--session-id", session_id or uuid.uuid4()]
        words += [*flags, *(["--allowedTools", *allow] if allow else []), "--", prompt]
        model = Model(script, agents or {}, summary)
        code, out, err = self._execute(words, model, env or {}, kill_when or model.stalled.is_set, timeout)
        if model.failures:
            raise model.failures[0]
        events = [json.loads(line) for line in out.split("\n")[:-1] if line.startswith("{")]
        ids = [event["session_id"] for event in events if "session_id" in event]
        return Turn(code, events, err, ids[-1] if ids else "", model.seen)

    def cli(self, *words, check=True):
        """A subcommand such as `plugin list --json`, and its standard output."""
        code, out, err = self._execute(words, Model((), {}, ""), {}, lambda: False, 120)
        assert not (check and code), out + err
        return out

    def install(self, scope="user"):
        """Install the working tree from a git marketplace. Returns the host's cached copy."""
        self.plugin = None
        with served(copy_of_checkout(self.home.with_name(f"{self.home.name}-marketplace")).root) as url:
            self.cli("plugin", "marketplace", "add", url, "--scope", scope)
            self.cli("plugin", "install", PLUGIN_ID, "--scope", scope)
        return self.installed()

    def installed(self):
        plugins = json.loads(self.cli("plugin", "list", "--json"))
        return next(Path(plugin["installPath"]) for plugin in plugins if plugin["id"] == PLUGIN_ID)

    def _execute(self, words, model, env, should_kill, timeout):
        with serve(model) as url, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            process = subprocess.Popen(
                [self.binary, *map(str, words)],
                cwd=self.cwd,
                env={**self.env, **confined(url), **env},
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
            )
            deadline = time.monotonic() + timeout
            try:
                while process.poll() is None and not should_kill():
                    assert time.monotonic() < deadline, f"Claude Code ran for more than {timeout} s"
                    time.sleep(0.02)
            finally:
                process.kill()
                process.wait()
                model.released.set()
            out.seek(0)
            err.seek(0)
            return (
                process.returncode,
                out.read().decode(errors="replace"),
                err.read().decode(errors="replace"),
            )
