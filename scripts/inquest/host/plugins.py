"""The plugins that Claude Code has for a folder, read from its files so that nothing is started."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inquest.host import configuration
from inquest.host.configuration import read_object
from inquest.system.bare_json import object_at, objects_at
from inquest.system.folders import project_root, typed_path

NAME = "inquest"
MANIFEST = ".claude-plugin/plugin.json"


@dataclass(frozen=True)
class Plugin:
    """An installed plugin. `root` is the folder that the host runs it from."""

    id: str
    root: Path
    enabled: bool

    @property
    def manifest(self) -> dict[str, Any]:
        return read_object(self.root / MANIFEST)

    @property
    def name(self) -> str:
        return str(self.manifest.get("name") or self.id.partition("@")[0])


def installed(cwd: Path) -> list[Plugin]:
    """The installed plugins, in the order in which the host prefers those of one name."""
    switches = configuration.merged(cwd, "enabledPlugins")
    listed = {**os.environ, **configuration.merged(cwd, "env")}.get("CLAUDE_CODE_PLUGIN_DIRS", "")
    inline = [typed_path(path) for path in str(listed).split(os.pathsep) if path]
    among_skills = [
        path.parents[1] for path in sorted(configuration.user_folder().glob(f"skills/*/{MANIFEST}"))
    ]
    return [
        *(_unlisted(root, "inline", switches) for root in inline),
        *(Plugin(id, root, bool(switches.get(id))) for id, root in _from_marketplaces(cwd)),
        *(_unlisted(root, "skills-dir", switches) for root in among_skills),
    ]


def copies(cwd: Path) -> list[Plugin]:
    """Each install of Inquest, those that are turned on first."""
    return sorted((each for each in installed(cwd) if each.name == NAME), key=lambda each: not each.enabled)


def marketplaces() -> dict[str, Any]:
    return read_object(configuration.user_folder() / "plugins" / "known_marketplaces.json")


def records(id: str) -> list[dict[str, Any]]:
    """A plugin's install records: one for each scope and project that it was installed in."""
    return objects_at(_registry(), id)


def _registry() -> dict[str, Any]:
    installs = read_object(configuration.user_folder() / "plugins" / "installed_plugins.json")
    return object_at(installs, "plugins")


def _unlisted(root: Path, origin: str, switches: dict[str, Any]) -> Plugin:
    id = f"{read_object(root / MANIFEST).get('name') or root.name}@{origin}"
    return Plugin(id, root, bool(switches.get(id, True)))


def _from_marketplaces(cwd: Path) -> Iterator[tuple[str, Path]]:
    known = marketplaces()
    for id in _registry():
        by_project = {str(record.get("projectPath")): record for record in records(id)}
        places = [place for place in map(str, (cwd, project_root(cwd), None)) if place in by_project]
        if places:
            yield id, _root(by_project[places[0]], object_at(known, id.partition("@")[2]))


def _root(record: dict[str, Any], marketplace: dict[str, Any]) -> Path:
    """The folder that a plugin runs from.

    One in a marketplace that is a folder runs in place, not from the cache.
    """
    inside = object_at(record, "entryDeclarations").get("relativeSource")
    if object_at(marketplace, "source").get("source") == "directory" and isinstance(inside, str):
        return Path(str(marketplace.get("installLocation")), inside)
    return Path(str(record.get("installPath")))
