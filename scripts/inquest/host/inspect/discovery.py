"""Every agent that Claude Code would find from a folder, and which of two with one name wins."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from inquest.host import configuration
from inquest.host.inspect import definitions
from inquest.host.inspect.definitions import Agent, Skipped, Source
from inquest.host.plugins import Plugin

BUILT_IN = ("Explore", "Plan", "claude", "general-purpose", "statusline-setup")


class Scope(Enum):
    USER = "user"
    PROJECT = "project"
    BOTH = "both"

    def covers(self, source: Source) -> bool:
        return self is Scope.BOTH or (self is Scope.PROJECT) == (source is Source.PROJECT)


@dataclass(frozen=True)
class AgentDefinitions:
    """Every scope's definitions, by name. Of those that share a name, the host uses the first."""

    agents: dict[str, list[Agent]]
    skipped: tuple[Skipped, ...]

    def within(self, scope: Scope) -> list[Agent]:
        same_name = (self.agents[name] for name in sorted(self.agents, key=str.casefold))
        return [agent for each in same_name for agent in each if scope.covers(agent.source)]


def discover(cwd: Path, plugins: Sequence[Plugin]) -> AgentDefinitions:
    folders = [
        (Source.MANAGED, configuration.managed_folder() / ".claude"),
        *((Source.PROJECT, folder) for folder in configuration.project_folders(cwd)),
        (Source.USER, configuration.user_folder()),
    ]
    found = [
        definitions.read(path, source) for source, folder in folders for path in _files(folder / "agents")
    ]
    loaded = {plugin.name: plugin for plugin in reversed(plugins) if plugin.enabled}
    found += (each for plugin in loaded.values() for each in _of_plugin(plugin))
    agents: dict[str, list[Agent]] = {}
    for each in found:
        if isinstance(each, Agent):
            agents.setdefault(each.name, []).append(each)
    return AgentDefinitions(agents, tuple(each for each in found if isinstance(each, Skipped)))


def _of_plugin(plugin: Plugin) -> Iterator[Agent | Skipped]:
    """A plugin's agents.

    A manifest that lists agents turns the default folder off. Subfolders become part of the name.
    """
    name, listed = plugin.name, plugin.manifest.get("agents", "agents")
    for entry in listed if isinstance(listed, list) else [listed]:
        place = plugin.root / str(entry)
        for path in [place] if os.path.isfile(place) else _files(place):
            prefix = ":".join([name, *path.relative_to(place).parts[:-1], ""])
            yield definitions.read(path, Source.PLUGIN, prefix)


def _files(top: Path) -> list[Path]:
    """Markdown files at any depth. Links are followed, each folder once."""
    found: list[Path] = []
    seen = set()
    for folder, subfolders, names in os.walk(top, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        found += (Path(folder, name) for name in names if name.lower().endswith(".md"))
    return sorted(filter(os.path.isfile, found))
