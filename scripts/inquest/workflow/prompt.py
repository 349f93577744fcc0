"""Extracting a prompt as the host really assembles it."""

from __future__ import annotations

import os
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inquest.host import plugins
from inquest.host.inspect.capture import CapturedRequest, Delegation, LaunchOptions, record
from inquest.host.inspect.messages import texts
from inquest.host.inspect.output import Notice
from inquest.host.install import bundle
from inquest.system.errors import BadInput
from inquest.system.files import write_atomic

if TYPE_CHECKING:
    from inquest.workflow.agents import ListedAgent


@dataclass(frozen=True)
class Prompt:
    """A captured prompt.

    `context` holds each piece of the first messages: instructions, notices, lists and the task.
    """

    name: str
    source: str
    path: Path | None
    model: str
    system: str
    context: tuple[str, ...]
    tools: tuple[dict[str, Any], ...]
    notices: tuple[Notice, ...]
    host_version: str
    warnings: tuple[str, ...]

    @property
    def raw(self) -> str:
        return "\n\n".join([self.system, *self.context])


def of_main(launch: LaunchOptions) -> Prompt:
    return _prompt(capture(launch), launch.cwd, "main", "main")


def of_agent(launch: LaunchOptions, name: str, entry: ListedAgent | None) -> Prompt:
    """An agent's prompt. With no `entry`, the name is a built-in agent's."""
    if entry is None:
        return _prompt(capture(launch, Delegation(name)), launch.cwd, name, "built-in")
    agent, warnings = entry.agent, [*entry.warnings, *entry.agent.notes]
    definition = {**agent.values, "prompt": agent.body}
    delegation = Delegation(agent.name, definition if entry.shadowed_by else None)
    if definition.pop("isolation", None):
        # A worktree would be a write to the user's refs. Only plugins' own names may have a colon.
        delegation = Delegation(agent.name.replace(":", "-"), definition)
        warnings.append("It was captured without `isolation`, so the prompt lacks the worktree's details.")
    found = _prompt(capture(launch, delegation), launch.cwd, agent.name, agent.source.value)
    return replace(found, path=agent.path, warnings=(*warnings, *found.warnings))


def capture(launch: LaunchOptions, delegation: Delegation | None = None) -> CapturedRequest:
    """Record a request, with the installed copy of Inquest if there is one, else with the running copy."""
    with nullcontext() if plugins.copies(launch.cwd) else bundle.runnable() as plugin:
        return record(launch, plugin, delegation)


def destination(name: str) -> Path:
    path = Path(os.path.realpath(os.path.expanduser(name)))
    if path.exists() and not path.is_file():
        raise BadInput("bad_output", f"--output {name} is not a regular file.", "Give a file's name.")
    return path


def save(prompt: Prompt, path: Path) -> None:
    """Save the prompt so that only its owner can read it, since it holds their private instructions."""
    write_atomic(path, prompt.raw, mode=0o600)


def _prompt(taken: CapturedRequest, cwd: Path, name: str, source: str) -> Prompt:
    request = taken.request
    context = tuple(text for message in request.messages for text in texts(message["content"]))
    return Prompt(
        name=name,
        source=source,
        path=None,
        model=request.model,
        system=request.system,
        context=context,
        tools=tuple(request.body.get("tools", ())),
        notices=tuple(each for each in taken.output.notices if any(each.text in text for text in context)),
        host_version=str(taken.output.start.get("claude_code_version", "")),
        warnings=tuple(_install_warnings(cwd)),
    )


def _install_warnings(cwd: Path) -> list[str]:
    copies = plugins.copies(cwd)
    if not copies:
        return ["Inquest is not installed here, so this copy was loaded for the capture alone."]
    return [] if copies[0].enabled else ["Inquest is installed but turned off, so the prompt has none of it."]
