"""The paths of the project and of Inquest's data, as strings, because `pathlib` is too slow for the hooks."""

import os

STORE = ".inquest"
# The file that marks a store in a subfolder as that of the whole project.
IN_SUBFOLDER = "in-subfolder"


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


def store_path(root: str) -> str:
    """The project's store. It is at the top, unless that can't be written and the working folder can.

    A sandbox may allow only the subfolder that Claude Code was started in. The store is then there.
    """
    try:
        folder = os.getcwd()
    except OSError:  # The working folder was deleted.
        folder = root
    below = []
    while folder.startswith(os.path.join(root, "")) and folder != root:
        below.append(folder)
        folder = os.path.dirname(folder)
    places = [one for one in below if os.path.exists(os.path.join(one, STORE, IN_SUBFOLDER))]
    if below and not any(os.access(one, os.W_OK) for one in (root, os.path.join(root, STORE))):
        places += [one for one in reversed(below) if os.access(one, os.W_OK)]
    return os.path.join(places[0] if places else root, STORE)


def in_store(path: str) -> bool:
    """Whether a path with forward slashes leads into a store."""
    return f"/{STORE}/" in f"/{path}/"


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
