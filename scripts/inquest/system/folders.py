"""Where things are: the project, its store, the plugin, and Inquest's own per-user folders."""

from __future__ import annotations

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from inquest.system.errors import BadInput
from inquest.system.places import STORE, data_path, root_path, store_path

__all__ = [
    "STORE",
    "data_folder",
    "is_private",
    "plugin_root",
    "project_root",
    "relative",
    "state_folder",
    "store_of",
    "typed_path",
]


def project_root(start: Path) -> Path:
    if not start.is_dir():
        raise BadInput("no_folder", f"There is no folder {start}.", "Check the path.")
    return Path(root_path(str(start)))


def store_of(root: Path) -> Path:
    return Path(store_path(str(root)))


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


def state_folder(name: str) -> Path:
    """A folder among Inquest's own data or, where a sandbox forbids writing there, a temporary one."""
    import tempfile  # Slow to import.

    for folder in (data_folder() / name, Path(tempfile.gettempdir(), f"inquest-{name}{user_suffix()}")):
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if os.access(folder, os.W_OK) and (folder.parent == data_folder() or is_private(folder)):
                return folder
    message = f"Neither {data_folder()} nor a private temporary folder can be written."
    raise BadInput("file_system", message, "Set INQUEST_HOME to a folder of your own.")


def user_suffix() -> str:
    """What keeps users apart in the temporary folder. On Windows each has their own."""
    if sys.platform == "win32":
        return ""
    return f"-{os.getuid()}"


def is_private(folder: Path) -> bool:
    """Whether this is a real folder that only this user can write to."""
    facts = folder.lstat()
    if sys.platform == "win32":
        return stat.S_ISDIR(facts.st_mode)
    return stat.S_ISDIR(facts.st_mode) and facts.st_uid == os.getuid() and not facts.st_mode & 0o022
