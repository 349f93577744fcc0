"""Checks that run the install: its command, each of its hooks, and a throwaway conversation."""

from __future__ import annotations

import json
import shlex
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from inquest.host.configuration import read_object
from inquest.host.inspect.output import Output
from inquest.host.install.checks import HealthCheck, failed, passed, reinstall, warning
from inquest.host.plugins import NAME, Plugin
from inquest.system import processes
from inquest.system.bare_json import object_at, objects_at
from inquest.system.commands import Command
from inquest.system.folders import STORE
from inquest.system.text import last_lines, one_line

SKILL = "inquest:debug"
BUG_REPORT = "The app crashes with a TypeError when I log in. Fix this bug."

_SLOW = 2.0
_TIMEOUT = 15.0
_PYTHON_REMEDY = "Put Python 3.9 or later on the PATH, or name it in INQUEST_PYTHON."
# One payload serves every event, with what each hook's shell guard looks for before it starts Python.
_PAYLOAD = {
    "session_id": "inquest-doctor",
    "prompt": BUG_REPORT,
    "source": "resume",
    "command_name": "debug",
    "command_source": "bundled",
    "expansion_type": "slash_command",
    "agent_id": "doctor",
    "tool_input": {"command": "inquest --version"},
}
_MUST_NAME_THE_SKILL = ("UserPromptSubmit", "UserPromptExpansion")


def launcher(copy: Plugin) -> HealthCheck:
    path = copy.root / "bin" / "inquest"
    outcome = processes.run(
        Command.of_line(f"{shlex.quote(path.as_posix())} --version", copy.root), timeout=_TIMEOUT
    )
    if outcome.ok:
        return passed(f"{path} answers in {outcome.seconds * 1000:.0f} ms.")
    remedy = _PYTHON_REMEDY if "Python 3.9" in outcome.output else reinstall(copy)
    return failed(f"{path} doesn't run: {_said(outcome)}", remedy)


def hooks(copy: Plugin) -> HealthCheck:
    path = copy.root / "hooks" / "hooks.json"
    wired = list(_hook_commands(read_object(path)))
    if not set(_MUST_NAME_THE_SKILL) <= {event for event, _ in wired}:
        return failed(f"{path} is missing or damaged.", reinstall(copy))
    times: dict[str, float] = {}
    for event, line in wired:
        outcome = _try_hook(copy.root, event, line)
        if fault := _fault(outcome, event in _MUST_NAME_THE_SKILL and event not in times):
            remedy = f"{_PYTHON_REMEDY} If it is there: {reinstall(copy)}"
            return failed(f"The {event} hook {fault}", remedy)
        times[event] = max(outcome.seconds, times.get(event, 0))
    detail = ", ".join(f"{event} {seconds * 1000:.0f} ms" for event, seconds in times.items()) + "."
    if times["UserPromptSubmit"] > _SLOW:
        return warning(detail, "Every prompt waits for that. Name a quicker INQUEST_PYTHON.")
    return passed(detail)


def conversation(copy: Plugin, output: Output, expects_notice: bool) -> HealthCheck:
    """Check how the host used the install when it was given `BUG_REPORT`."""
    errors = [each for each in objects_at(output.start, "plugin_errors") if NAME in str(each.get("plugin"))]
    if errors:
        detail = f"Claude Code says: {one_line(str(errors[0].get('message')), 400)}"
        return failed(detail, reinstall(copy))
    if SKILL not in output.start.get("skills", ()):
        detail = f"Claude Code started without the skill {SKILL}."
        return failed(detail, "`claude plugin list` says why it wasn't loaded.")
    if expects_notice and not any(SKILL in notice.text for notice in output.notices):
        remedy = "Look in the settings for a pattern or a variable that silences it."
        return warning("A plain bug report drew no notice.", remedy)
    return passed(f"Claude Code loads {SKILL}.")


def _hook_commands(document: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each event with a shell line that it runs."""
    events = object_at(document, "hooks")
    for event in events:
        for group in objects_at(events, event):
            yield from ((event, str(entry.get("command"))) for entry in objects_at(group, "hooks"))


def _try_hook(root: Path, event: str, line: str) -> processes.Outcome:
    """Run a hook in a made-up project that seems to have an open case, with every switch on."""
    with tempfile.TemporaryDirectory(prefix="inquest-") as folder:
        project = Path(folder)
        (project / STORE / "open").mkdir(parents=True)
        (project / STORE / "open" / "dbg_doctor").touch()
        (project / "payload").write_text(json.dumps({**_PAYLOAD, "hook_event_name": event, "cwd": folder}))
        env = {
            "CLAUDE_PLUGIN_ROOT": root.as_posix(),
            "CLAUDE_PROJECT_DIR": folder,
            "XDG_CONFIG_HOME": folder,
            "INQUEST_DEBUGGING": "on",
            "INQUEST_REDIRECT": "on",
            "INQUEST_IGNORE_PATTERNS": "",
            "INQUEST_CAPTURE": "1",
            "INQUEST_TRACEBACK": "1",
        }
        return processes.run(Command.of_line(f"exec <payload; {line}", project), timeout=_TIMEOUT, env=env)


def _fault(outcome: processes.Outcome, must_name_skill: bool) -> str:
    if not outcome.ok or "Traceback (most recent" in outcome.output:
        return f"fails: {_said(outcome)}"
    if must_name_skill and SKILL not in outcome.output:
        return "gives no notice for a plain bug report."
    return ""


def _said(outcome: processes.Outcome) -> str:
    if outcome.timed_out:
        return f"no answer in {_TIMEOUT:g} seconds."
    return one_line(last_lines(outcome.output, 2), 400) or f"exit code {outcome.exit_code}."
