"""Copying and removing files quickly. Paths are strings here, since there may be a million."""

from __future__ import annotations

import os
import shutil
import stat
import sys
from contextlib import suppress

_FICLONE = 0x40049409


class Cloner:
    """Shares a file's blocks until either side is written, where the file system can; else copies them."""

    def __init__(self) -> None:
        self._can_clone = True

    def copy(self, source: str, target: str, mode: int, moment: int) -> None:
        """`target` must not exist."""
        self._can_clone = _copy(source, target, self._can_clone)
        stamp(target, mode, moment)


def stamp(path: str, mode: int, moment: int) -> None:
    os.chmod(path, stat.S_IMODE(mode))
    os.utime(path, ns=(moment, moment))


if sys.platform == "linux":
    import fcntl

    def _copy(source: str, target: str, clone: bool) -> bool:
        reader = os.open(source, os.O_RDONLY)
        try:
            writer = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            try:
                return _transfer(reader, writer, clone)
            except OSError:
                shutil.copyfile(source, target)
                return False
            finally:
                os.close(writer)
        finally:
            os.close(reader)

    def _transfer(reader: int, writer: int, clone: bool) -> bool:
        if clone:
            with suppress(OSError):
                fcntl.ioctl(writer, _FICLONE, reader)
                return True
        while os.sendfile(writer, reader, None, 2**30):
            pass
        return False

elif sys.platform == "darwin":
    import ctypes

    _SYSTEM = ctypes.CDLL(None)

    def _copy(source: str, target: str, clone: bool) -> bool:
        if clone and _SYSTEM.clonefile(os.fsencode(source), os.fsencode(target), 0) == 0:
            return True
        shutil.copyfile(source, target)
        return False

else:

    def _copy(source: str, target: str, clone: bool) -> bool:
        shutil.copyfile(source, target)
        return False


def listing(folder: str) -> dict[str, os.DirEntry[str]]:
    """A folder's entries by name. One that is gone or closed to us has none."""
    try:
        with os.scandir(folder) as entries:
            return {entry.name: entry for entry in entries}
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return {}


def names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return []


def is_link(facts: os.stat_result) -> bool:
    """A symbolic link or, on Windows, a junction, which is how npm links a workspace there."""
    return stat.S_ISLNK(facts.st_mode) or getattr(facts, "st_reparse_tag", 0) == 0xA0000003


def is_folder(facts: os.stat_result) -> bool:
    return stat.S_ISDIR(facts.st_mode) and not is_link(facts)


def status(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def link(target: str, path: str) -> None:
    if sys.platform == "win32":
        import _winapi

        # A junction needs no privilege, unlike a symbolic link.
        if os.path.isdir(folder := os.path.join(os.path.dirname(path), target)):
            _winapi.CreateJunction(os.path.abspath(folder), path)
            return
    os.symlink(target, path)


def remove(path: str) -> None:
    """Remove whatever is there, read-only or not. A link goes, and what it leads to stays."""
    facts = status(path)
    if facts is None:
        return
    if not is_folder(facts):
        if sys.platform == "win32" and not is_link(facts):
            os.chmod(path, stat.S_IWRITE)
        os.unlink(path)
        return
    make_writable(path, facts)
    for entry in listing(path).values():
        if sys.platform != "win32" and not entry.is_dir(follow_symlinks=False):
            os.unlink(entry.path)
        else:
            remove(entry.path)
    os.rmdir(path)


def make_writable(folder: str, facts: os.stat_result) -> None:
    if facts.st_mode & stat.S_IRWXU != stat.S_IRWXU:
        os.chmod(folder, stat.S_IMODE(facts.st_mode) | stat.S_IRWXU)
