"""What `setup` can add to Claude Code. Each addition can tell whether it is present, and remove itself."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from inquest.host import configuration, executable, plugins
from inquest.host.install import bundle, pinned
from inquest.system.bare_json import object_at
from inquest.system.browser import driver_folder
from inquest.system.files import write_atomic
from inquest.system.folders import data_folder
from inquest.system.libraries import library_folder

PLUGIN_ID = f"{plugins.NAME}@{plugins.NAME}"
MCP_SERVERS = {
    "sequential-thinking": "@modelcontextprotocol/server-sequential-thinking",
    "context7": "@upstash/context7-mcp",
}

# It forwards, where a copy of the skill would go stale and lose `${CLAUDE_PLUGIN_ROOT}`.
ALIAS = """\
---
name: debug
description: Find a bug's root cause, fix it, and prove the fix, with Inquest.
argument-hint: "[what goes wrong]"
disable-model-invocation: true
allowed-tools: Skill(inquest:debug)
---

Call the Skill tool with `inquest:debug`, and follow it for this problem:

$ARGUMENTS
"""


class Addition(Protocol):
    @property
    def title(self) -> str: ...

    def is_present(self) -> bool:
        """Whether its place is taken, by it or by something of the user's."""

    def is_ours(self) -> bool:
        """Whether what is there is still what `add` made."""

    def add(self) -> None: ...

    def remove(self) -> None: ...


@dataclass(frozen=True)
class Client:
    """Claude Code's subcommands. The executable is looked for only when one is needed."""

    given: str | None
    cwd: Path

    def __call__(self, *words: str) -> None:
        executable.call(executable.find(self.given), self.cwd, *words)


def plugin_folder() -> Path:
    return data_folder() / "plugin"


class PluginFolder:
    """A copy of the plugin. The host would cache a whole checkout, and a wheel's environment may go away."""

    @property
    def title(self) -> str:
        return f"the plugin's files in {plugin_folder()}"

    def is_present(self) -> bool:
        return bundle.is_current(plugin_folder())

    def is_ours(self) -> bool:
        return plugin_folder().is_dir()

    def add(self) -> None:
        with bundle.replacing(plugin_folder()) as draft:
            bundle.assemble(draft)

    def remove(self) -> None:
        shutil.rmtree(plugin_folder())


@dataclass(frozen=True)
class Marketplace:
    """The plugin's marketplace. It is always declared for the user, as its path is useless to a teammate."""

    client: Client

    @property
    def title(self) -> str:
        return f"the marketplace {plugins.NAME}, in {configuration.user_folder() / 'settings.json'}"

    def is_present(self) -> bool:
        return plugins.NAME in plugins.marketplaces()

    def is_ours(self) -> bool:
        path = object_at(plugins.marketplaces(), plugins.NAME, "source").get("path")
        return isinstance(path, str) and Path(path).resolve() == plugin_folder().resolve()

    def add(self) -> None:
        self.client("plugin", "marketplace", "add", str(plugin_folder().resolve()))

    def remove(self) -> None:
        self.client("plugin", "marketplace", "remove", plugins.NAME)


@dataclass(frozen=True)
class Install:
    client: Client
    scope: str

    @property
    def title(self) -> str:
        where = "" if self.scope == "user" else f" of {self.client.cwd}"
        return f"the plugin {PLUGIN_ID}, in the {self.scope} settings{where}"

    def is_present(self) -> bool:
        project = None if self.scope == "user" else str(self.client.cwd)
        places = [(record.get("scope"), record.get("projectPath")) for record in plugins.records(PLUGIN_ID)]
        return (self.scope, project) in places

    def is_ours(self) -> bool:
        return self.is_present() and self.client.cwd.is_dir()

    def add(self) -> None:
        self.client("plugin", "install", PLUGIN_ID, "--scope", self.scope)

    def remove(self) -> None:
        self.client("plugin", "uninstall", PLUGIN_ID, "--scope", self.scope)


class DebugAlias:
    @property
    def title(self) -> str:
        return f"a /debug that calls Inquest, in {self._path}"

    def is_present(self) -> bool:
        return debug_definition(configuration.user_folder()) is not None

    def is_ours(self) -> bool:
        return self._path.is_file() and self._path.read_bytes() == ALIAS.encode()

    def add(self) -> None:
        write_atomic(self._path, ALIAS)

    def remove(self) -> None:
        self._path.unlink()
        with suppress(OSError):
            self._path.parent.rmdir()

    @property
    def _path(self) -> Path:
        return configuration.user_folder() / "skills" / "debug" / "SKILL.md"


@dataclass(frozen=True)
class McpServer:
    client: Client
    name: str

    @property
    def title(self) -> str:
        return f"the MCP server {self.name} (npx -y {MCP_SERVERS[self.name]}), for the user"

    def is_present(self) -> bool:
        return self.name in configuration.mcp_servers(self.client.cwd)

    def is_ours(self) -> bool:
        server = object_at(configuration.mcp_servers(self.client.cwd), self.name)
        return server.get("args") == self._words[1:] and not server.get("env")

    def add(self) -> None:
        self.client("mcp", "add", "--scope", "user", self.name, "--", *self._words)

    def remove(self) -> None:
        self.client("mcp", "remove", "--scope", "user", self.name)

    @property
    def _words(self) -> list[str]:
        """The server's command line. On Windows `npx` is a batch file, which only `cmd` can start."""
        return [*(["cmd", "/c"] if os.name == "nt" else []), "npx", "-y", MCP_SERVERS[self.name]]


class Libraries:
    @property
    def title(self) -> str:
        return f"the optional libraries, in {library_folder()}"

    def is_present(self) -> bool:
        return pinned.is_installed()

    def is_ours(self) -> bool:
        return library_folder().parent.is_dir()

    def add(self) -> None:
        pinned.install()

    def remove(self) -> None:
        shutil.rmtree(library_folder().parent)


class BrowserDriver:
    @property
    def title(self) -> str:
        return f"the browser driver, in {driver_folder()}"

    def is_present(self) -> bool:
        return pinned.has_driver()

    def is_ours(self) -> bool:
        return driver_folder().is_dir()

    def add(self) -> None:
        pinned.install_driver()

    def remove(self) -> None:
        shutil.rmtree(driver_folder())


def debug_definition(folder: Path) -> Path | None:
    """The file in a `.claude` folder that takes the name /debug from the bundled skill."""
    paths = (folder / "skills" / "debug" / "SKILL.md", folder / "commands" / "debug.md")
    return next((path for path in paths if os.path.lexists(path)), None)
