"""The paths of the project and of Inquest's data, as strings, because `pathlib` is too slow for the hooks."""

import os

STORE = ".inquest"


def root_path(start: str) -> str:
    """Git's top level. With no repository, the nearest folder that has a store, else `start`."""
    folders, limits = [os.path.realpath(start)], ceilings()
    while folders[-1] not in limits and (parent := os.path.dirname(folders[-1])) not in (
        *limits,
        folders[-1],
    ):
        folders.append(parent)
    for marker in (".git", STORE):
        for folder in folders:
            if os.path.exists(os.path.join(folder, marker)):
                return folder
    return folders[0]


def ceilings() -> "tuple[str, str]":
    """The home folder and the file system's root, which the search for a project never climbs into.

    A repository there holds dotfiles or a whole machine, and is not the project of the folders below it.
    """
    return os.path.realpath(os.path.expanduser("~")), os.path.abspath(os.sep)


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
