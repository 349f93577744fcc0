"""Extracting a prompt as the host really assembles it."""

from __future__ import annotations

import os
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from inquest.host import plugins
from inquest.host.inspect.capture import Delegation, LaunchOptions, record
from inquest.host.inspect.messages import ModelRequest
from inquest.host.inspect.output import Output
from inquest.host.install import bundle
from inquest.system.errors import BadInput
from inquest.system.files import write_atomic

if TYPE_CHECKING:
    from inquest.workflow.agents import ListedAgent


@dataclass(frozen=True)
class Prompt:
    """A captured request, and whose prompt it holds. `path` is the agent's definition, if it has one."""

    name: str
    source: str
    request: ModelRequest
    output: Output
    warnings: list[str]
    path: Path | None = None


def of_main(launch: LaunchOptions) -> Prompt:
    return _capture(launch, "main", "main")


def of_agent(launch: LaunchOptions, name: str, entry: ListedAgent | None) -> Prompt:
    """An agent's prompt. With no `entry`, the name is a built-in agent's."""
    if entry is None:
        return _capture(launch, name, "built-in", Delegation(name))
    agent, warnings = entry.agent, [*entry.warnings, *entry.agent.notes]
    definition = {**agent.values, "prompt": agent.body}
    delegation = Delegation(agent.name, definition if entry.shadowed_by else None)
    if definition.pop("isolation", None):
        # A worktree would be a write to the user's refs. Only plugins' own names may have a colon.
        delegation = Delegation(agent.name.replace(":", "-"), definition)
        warnings.append("It was captured without `isolation`, so the prompt lacks the worktree's details.")
    found = _capture(launch, agent.name, agent.source.value, delegation)
    return replace(found, path=agent.path, warnings=warnings + found.warnings)


def _capture(launch: LaunchOptions, name: str, source: str, delegation: Delegation | None = None) -> Prompt:
    """Record a request, with the installed copy of Inquest if there is one, else with the running copy."""
    copies, warnings = plugins.copies(launch.cwd), []
    if not copies:
        warnings.append("Inquest is not installed here, so this copy was loaded for the capture alone.")
    elif not copies[0].enabled:
        warnings.append("Inquest is installed but turned off, so the prompt has none of it.")
    with nullcontext() if copies else bundle.runnable() as plugin:
        request, output = record(launch, plugin, delegation)
    return Prompt(name, source, request, output, warnings)


def destination(name: str) -> Path:
    path = Path(os.path.realpath(os.path.expanduser(name)))
    if path.exists() and not path.is_file():
        raise BadInput("bad_output", f"--output {name} is not a regular file.", "Give a file's name.")
    return path


def save(prompt: Prompt, path: Path) -> None:
    """Save the prompt so that only its owner can read it, since it holds their private instructions."""
    write_atomic(path, "\n\n".join([prompt.request.system, *prompt.request.context]), mode=0o600)
