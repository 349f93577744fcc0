"""Where things are: the project, its store, the plugin, and Inquest's own per-user folders."""

from __future__ import annotations

import os
from pathlib import Path

from inquest.system.errors import BadInput

STORE = ".inquest"


def project_root(start: Path) -> Path:
    """Git's top level. With no repository, the nearest folder that has a store, else `start`."""
    if not start.is_dir():
        raise BadInput("no_folder", f"There is no folder {start}.", "Check the path.")
    start = start.resolve()
    for marker in (".git", STORE):
        for folder in (start, *start.parents):
            if (folder / marker).exists():
                return folder
    return start


def relative(path: Path, root: Path) -> str:
    """`path` from `root` with forward slashes, or whole when it lies elsewhere."""
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def plugin_root() -> Path:
    """The folder with `skills/`, `agents/` and `hooks/`. A wheel carries it inside the package."""
    package = Path(__file__).resolve().parents[1]
    return package / "plugin" if (package / "plugin").is_dir() else package.parents[1]


def data_folder() -> Path:
    """Inquest's own files for this user. The host's plugin data folder is unknown to shell commands."""
    if chosen := os.environ.get("INQUEST_HOME"):
        return Path(chosen)
    base = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_DATA_HOME")
    return (Path(base) if base else Path.home() / ".local" / "share") / "inquest"
