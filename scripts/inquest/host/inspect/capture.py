"""Starting a throwaway Claude Code, and recording the first request that it makes."""

from __future__ import annotations

import json
import os
import re
import shutil
import tempfile
import threading
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inquest.host import configuration
from inquest.host.configuration import read_object
from inquest.host.inspect.loopback import NOT_FOUND, Response, serve
from inquest.host.inspect.messages import ModelRequest, ToolCall, stream
from inquest.host.inspect.output import Output
from inquest.system.bare_json import object_at
from inquest.system.commands import Command
from inquest.system.errors import BadInput, Refused
from inquest.system.process_group import ProcessGroup
from inquest.system.text import one_line

GREETING = "Hello."

_GRACE = 3.0
# A surrounding conversation's marks, which would make the throwaway host take itself for a part of it.
_INHERITED = ("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_CODE_SESSION_ID", "CLAUDE_ENV_FILE")

# What chooses a provider or a way to reach it. `CLAUDE_CODE_USE_` is matched whole, so that a provider
# which a later release adds is off too; switches for tools share the prefix and are left alone.
_ROUTES = re.compile(
    r"(?i)(?:https?|all)_proxy|ANTHROPIC_(?:\w*BASE_URL|UNIX_SOCKET)|CLAUDE_CODE_USE_(?!\w*_TOOL$|NATIVE_)\w+"
)
_CREDENTIALS = re.compile(
    r"ANTHROPIC_(?:\w*(?:KEY|TOKEN|TOKEN_FILE)|CUSTOM_HEADERS|PROFILE|FEDERATION_\w+)"
    r"|CLAUDE_CODE_(?:OAUTH_\w+|\w+_FILE_DESCRIPTOR)"
)
# Blanked even where no file that is read here sets them: the host has other sources of settings.
_ALWAYS = (
    *(f"CLAUDE_CODE_USE_{provider}" for provider in ("BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "GATEWAY")),
    *("ANTHROPIC_UNIX_SOCKET", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS"),
    *("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"),
)


@dataclass(frozen=True)
class LaunchOptions:
    claude: Path
    cwd: Path
    timeout: float
    prompt: str = GREETING
    model: str | None = None


@dataclass(frozen=True)
class Delegation:
    """The agent to call. A `definition`, in the form that `--agents` takes, beats those in files."""

    name: str
    definition: dict[str, Any] | None = None


class _Recorder:
    """A stand-in for the model.

    It leaves the wanted request unanswered, so that no user's Stop hook fires.
    """

    def __init__(self, task: str, delegation: Delegation | None) -> None:
        self.request: ModelRequest | None = None
        self.refusal = ""
        self.settled, self.ended = threading.Event(), threading.Event()
        self._task, self._delegation, self._delegated = task, delegation, False

    def __call__(self, request: ModelRequest) -> Response:
        if request.is_side_request or (request.agent_id and not self._delegated):
            return NOT_FOUND
        if self._delegation and not self._delegated:
            self._delegated = True
            call = {"subagent_type": self._delegation.name, "prompt": self._task, "description": "Capture"}
            return Response(stream([ToolCall("Agent", {**call, "run_in_background": False})], request.model))
        if self._delegation and not request.agent_id:
            self.refusal = request.failure
        else:
            self.request = self.request or request
        if self.request or self.refusal:
            self.settled.set()
        self.ended.wait()
        return NOT_FOUND


def record(
    launch: LaunchOptions, plugin: Path | None, delegation: Delegation | None = None
) -> tuple[ModelRequest, Output]:
    """The main conversation's first request or, with `delegation`, that subagent's, and the host's output."""
    recorder = _Recorder(launch.prompt, delegation)
    with serve(recorder) as url, _session() as (session, scratch):
        settings = routing_overrides(url, launch.cwd)
        words = [str(launch.claude), "-p", "--no-session-persistence", "--session-id", session]
        words += ["--output-format", "stream-json", "--verbose", "--include-hook-events"]
        words += _flags(launch, plugin, delegation, settings, scratch)
        command = Command((*words, "--", GREETING if delegation else launch.prompt), launch.cwd)
        blanked = {name: "" for name in _INHERITED if name in os.environ}
        env = {**blanked, **settings["env"], "CLAUDE_CODE_TMPDIR": str(scratch)}
        in_time = _run(command, env, scratch / "output", recorder, launch.timeout)
        output = Output.parse((scratch / "output").read_text("utf-8", "replace"))
    if recorder.request is None:
        raise _failure(launch, recorder.refusal, output, in_time)
    return recorder.request, output


def _flags(
    launch: LaunchOptions,
    plugin: Path | None,
    delegation: Delegation | None,
    settings: dict[str, Any],
    scratch: Path,
) -> list[str]:
    flags = ["--plugin-dir", str(plugin)] if plugin else []
    flags += [f"--model={launch.model}"] if launch.model else []
    if delegation:  # In auto mode the call would wait for a second model's approval.
        settings = {**settings, "permissions": {"defaultMode": "default"}}
    files = {"--settings": settings}
    if delegation and delegation.definition:
        files["--agents"] = {delegation.name: delegation.definition}
    for flag, content in files.items():
        path = scratch / f"{flag[2:]}.json"
        path.write_text(json.dumps(content, default=str), encoding="utf-8")
        flags += [flag, str(path)]
    return flags


def _run(command: Command, env: dict[str, str], output: Path, recorder: _Recorder, timeout: float) -> bool:
    """Whether the recorder was satisfied, or the host ended, in time."""

    def watch() -> None:
        group.process.wait()
        recorder.ended.set()
        recorder.settled.set()

    with output.open("wb") as file, ProcessGroup(command, env, file) as group:
        threading.Thread(target=watch, daemon=True).start()
        try:
            return recorder.settled.wait(min(timeout, threading.TIMEOUT_MAX))
        finally:
            # Asked first: a host that is killed leaves its lock, socket and session files behind.
            group.process.terminate()
            recorder.ended.wait(_GRACE)


@contextmanager
def _session() -> Iterator[tuple[str, Path]]:
    """A session's id and a scratch folder. The host stores a few things by id, even with no transcript."""
    session = str(uuid.uuid4())
    with tempfile.TemporaryDirectory(prefix="inquest-") as scratch:
        try:
            yield session, Path(scratch)
        finally:
            for pattern in (f"projects/*/{session}", f"session-env/{session}"):
                for folder in list(configuration.user_folder().glob(pattern)):
                    shutil.rmtree(folder, ignore_errors=True)
                    with suppress(OSError):
                        folder.parent.rmdir()


def _failure(launch: LaunchOptions, refusal: str, output: Output, in_time: bool) -> BadInput:
    said = one_line(refusal or output.message, 600)
    quoted = f": {said}" if said else ", and said nothing."
    if refusal:
        following = "See `inquest agents --scope both`, and the permission rules for Agent."
        return BadInput("agent_refused", f"Claude Code would not start the agent{quoted}", following)
    if not in_time:
        message = f"Claude Code sent no request within the timeout of {launch.timeout:g} seconds{quoted}"
        return BadInput("timeout", message, "Raise --timeout, or look for a slow hook or MCP server.")
    message = f"Claude Code ended before it sent a request{quoted}"
    return BadInput("host_failed", message, "Mend what it names, then run this again.")


def routing_overrides(url: str, cwd: Path) -> dict[str, Any]:
    """Settings that send all of the host's requests to the recorder, whatever the user has configured.

    They are for `--settings`, and their `env` goes in the process's environment too.
    """
    refuse_if_managed(configuration.managed_files())
    names = [*os.environ, *configuration.merged(cwd, "env"), *_ALWAYS]
    variables = {
        **{name: "" for name in names if _ROUTES.fullmatch(name) or _CREDENTIALS.fullmatch(name)},
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "inquest-capture-needs-no-key",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "CLAUDE_CODE_ENABLE_TELEMETRY": "0",
        "CLAUDE_CODE_MAX_RETRIES": "0",
        "INQUEST_CAPTURE": "1",
    }
    return {"env": variables, "apiKeyHelper": ""}


def refuse_if_managed(files: Iterable[Path]) -> None:
    """Raise if an organisation's settings fix where requests go, since `--settings` can't override those."""
    for path in files:
        for name, value in object_at(read_object(path), "env").items():
            if _ROUTES.fullmatch(name) and value not in ("", "0", "false", 0):
                message = f"{path} sets {name}, so a capture could reach a provider. Nothing was started."
                raise Refused("managed_route", message, "`inquest prompt show NAME` starts nothing.")
