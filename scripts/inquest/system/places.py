"""The paths of the project and of Inquest's data, as strings, because `pathlib` is too slow for the hooks."""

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
    """The folder of this user's Inquest files. Shell commands can't find the host's plugin data folder."""
    base = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_DATA_HOME")
    base = base or os.path.join(os.path.expanduser("~"), ".local", "share")
    return os.environ.get("INQUEST_HOME") or os.path.join(base, "inquest")


def names_in(folder: str) -> "list[str]":
    """The sorted names in a folder, or none when it is missing or unreadable."""
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def head_of(path: str, size: int = 2**16) -> bytes:
    """The first `size` bytes of a regular file, or none when it is missing or unreadable."""
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(size)
    except OSError:
        pass
    return b""
