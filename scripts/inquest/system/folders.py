"""Where things are: the project, its store, the plugin, and Inquest's own per-user folders."""

from __future__ import annotations

import os
from pathlib import Path

from inquest.system.errors import BadInput
from inquest.system.places import STORE, data_path, root_path

__all__ = ["STORE", "data_folder", "plugin_root", "project_root", "relative", "typed_path"]


def project_root(start: Path) -> Path:
    if not start.is_dir():
        raise BadInput("no_folder", f"There is no folder {start}.", "Check the path.")
    return Path(root_path(str(start)))


def typed_path(text: str) -> Path:
    """A path as typed, with a leading `~` expanded.

    `Path.expanduser` raises on a name such as `~$draft.csv`.
    """
    return Path(os.path.expanduser(text))


def relative(path: Path, root: Path) -> str:
    """`path` from `root` with forward slashes, or whole when it lies elsewhere."""
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def plugin_root() -> Path:
    """The folder with `skills/`, `agents/` and `hooks/`. A wheel carries it inside the package."""
    package = Path(__file__).resolve().parents[1]
    return package / "plugin" if (package / "plugin").is_dir() else package.parents[1]


def data_folder() -> Path:
    return Path(data_path())
