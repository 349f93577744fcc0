"""Claude Code's own folders and settings. They are only read here; changes go through its subcommands."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any

from inquest.system.bare_json import object_at
from inquest.system.errors import BadInput
from inquest.system.files import read_text
from inquest.system.folders import project_root

_SIZE_LIMIT = 64 * 2**20  # `.claude.json` grows with every project.
_MANAGED_FOLDERS = {
    "darwin": "/Library/Application Support/ClaudeCode",
    "win32": r"C:\Program Files\ClaudeCode",
}


def user_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def managed_folder() -> Path:
    return Path(_MANAGED_FOLDERS.get(sys.platform, "/etc/claude-code"))


def project_folders(cwd: Path) -> list[Path]:
    """Each `.claude` that the host searches for agents and skills, nearest first."""
    found = []
    for folder in (cwd, *cwd.parents):
        if folder == Path.home().resolve():
            break
        found.append(folder / ".claude")
        if os.path.exists(folder / ".git"):
            break
    return [folder for folder in found if folder != user_folder().resolve()]


def managed_files() -> list[Path]:
    folder = managed_folder()
    pieces = sorted(folder.glob("managed-settings.d/*.json"))
    return [folder / "managed-settings.json", *pieces, user_folder() / "remote-settings.json"]


def settings_files(cwd: Path) -> list[Path]:
    """Claude Code's settings files, the lowest precedence first."""
    local = (folder / ".claude" / "settings.local.json" for folder in (cwd, project_root(cwd)))
    files = [user_folder() / "settings.json", cwd / ".claude" / "settings.json", *local, *managed_files()]
    return list(dict.fromkeys(files))


def setting(cwd: Path, key: str) -> tuple[Any, Path | None]:
    """A setting's value, and the file that sets it."""
    for path in reversed(settings_files(cwd)):
        if key in (values := read_object(path)):
            return values[key], path
    return None, None


def merged(cwd: Path, key: str) -> dict[str, Any]:
    """A setting whose entries add up across the files, such as `env`."""
    tables = (object_at(read_object(path), key) for path in settings_files(cwd))
    return {name: value for each in tables for name, value in each.items()}


def mcp_servers(cwd: Path) -> dict[str, Any]:
    """The servers declared for the user and for this project, by name."""
    state = read_object(Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json")
    root = project_root(cwd)
    holders = [state, read_object(root / ".mcp.json"), object_at(state, "projects", root.as_posix())]
    return {name: server for holder in holders for name, server in object_at(holder, "mcpServers").items()}


def parse_object(path: Path) -> dict[str, Any]:
    """The JSON object in a file. Raises ValueError, with the reason, unless it holds one or is blank."""
    try:
        value = json.loads(read_text(path, _SIZE_LIMIT).strip() or "{}")
    except BadInput as error:
        raise ValueError(error.message) from error
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error
    if not isinstance(value, dict):
        raise ValueError("it is not a JSON object")
    return value


def read_object(path: Path) -> dict[str, Any]:
    """The JSON object in a file. It is empty if the file is missing or malformed, as it is for the host."""
    try:
        return parse_object(path)
    except ValueError:
        return {}
