"""Where things are, as plain strings: the prompt hook can't afford to import `pathlib`."""

import os

STORE = ".inquest"


def root_path(start: str) -> str:
    """Git's top level. With no repository, the nearest folder that has a store, else `start`."""
    start = os.path.realpath(start)
    for marker in (".git", STORE):
        folder, below = start, ""
        while folder != below:
            if os.path.exists(os.path.join(folder, marker)):
                return folder
            folder, below = os.path.dirname(folder), folder
    return start


def data_path() -> str:
    """Inquest's own files for this user. The host's plugin data folder is unknown to shell commands."""
    base = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_DATA_HOME")
    base = base or os.path.join(os.path.expanduser("~"), ".local", "share")
    return os.environ.get("INQUEST_HOME") or os.path.join(base, "inquest")


def names_in(folder: str) -> "list[str]":
    """Sorted. A folder that is missing or unreadable has none."""
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def head_of(path: str, size: int = 2**16) -> bytes:
    """The start of a regular file. One that is missing or unreadable is empty."""
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(size)
    except OSError:
        pass
    return b""
