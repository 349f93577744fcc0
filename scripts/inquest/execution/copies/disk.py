"""Copying and removing files quickly. Paths are strings here, since there may be a million."""

from __future__ import annotations

import errno
import os
import shutil
import stat
import subprocess
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress

_FICLONE = 0x40049409
_BLOCK = 2**20
_DEEPEST_REMOVED = 10


class Cloner:
    """Shares a file's blocks until either side is written, where the file system can; else copies them."""

    def __init__(self) -> None:
        self._can_clone = True

    def can_clone(self, source: str, target: str) -> bool:
        """Find out by trying. `target` must not exist, and doesn't afterwards."""
        self._can_clone = self._can_clone and _clone(source, target)
        remove(target)
        return self._can_clone

    def copy(self, source: str, target: str, facts: os.stat_result, moment: int) -> None:
        """`target` must not exist. `facts` are those of `source`."""
        if not (self._can_clone and _clone(source, target)):
            self._can_clone = False
            is_sparse = allocated(facts) + _BLOCK < facts.st_size
            (_copy_sparse if is_sparse else _copy)(source, target)
        stamp(target, facts.st_mode, moment)


def stamp(path: str, mode: int, moment: int) -> None:
    os.chmod(path, stat.S_IMODE(mode))
    os.utime(path, ns=(moment, moment))


if sys.platform == "win32":
    _copy_sparse = shutil.copyfile

else:

    def _copy_sparse(source: str, target: str) -> None:
        """Copy only the parts that hold data, so that the holes between them stay holes."""
        with open(source, "rb", buffering=0) as reader, open(target, "wb") as writer:
            size, end = os.fstat(reader.fileno()).st_size, 0
            while (start := _next_data(reader.fileno(), end)) is not None:
                end = reader.seek(start, os.SEEK_HOLE)
                writer.seek(start)
                for at in range(start, end, _BLOCK):
                    writer.write(os.pread(reader.fileno(), min(_BLOCK, end - at), at))
            writer.truncate(size)

    def _next_data(descriptor: int, start: int) -> int | None:
        try:
            return os.lseek(descriptor, start, os.SEEK_DATA)
        except OSError as error:
            if error.errno != errno.ENXIO:
                raise
            return None


if sys.platform == "linux":
    import fcntl

    def _clone(source: str, target: str) -> bool:
        with open(source, "rb") as reader, open(target, "xb") as writer, suppress(OSError):
            fcntl.ioctl(writer, _FICLONE, reader.fileno())
            return True
        return False

    def _copy(source: str, target: str) -> None:
        """As `shutil.copyfile`, with fewer system calls."""
        reader = os.open(source, os.O_RDONLY)
        try:
            writer = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
            try:
                while os.sendfile(writer, reader, None, 2**30):
                    pass
            except OSError:
                shutil.copyfile(source, target)
            finally:
                os.close(writer)
        finally:
            os.close(reader)

elif sys.platform == "darwin":
    import ctypes

    _SYSTEM = ctypes.CDLL(None)
    _copy = shutil.copyfile

    def _clone(source: str, target: str) -> bool:
        return bool(_SYSTEM.clonefile(os.fsencode(source), os.fsencode(target), 0) == 0)

else:
    _copy = shutil.copyfile

    def _clone(source: str, target: str) -> bool:
        return False


def allocated(facts: os.stat_result) -> int:
    """A file's size, less its holes."""
    return min(facts.st_size, getattr(facts, "st_blocks", facts.st_size) * 512)


def walk(top: str) -> Iterator[tuple[str, os.stat_result]]:
    """`top` and all that is in it, nearest first. Links are not followed."""
    waiting = deque([top])
    while waiting:
        if facts := status(path := waiting.popleft()):
            yield path, facts
            if is_folder(facts):
                with suppress(OSError):
                    waiting.extend(os.path.join(path, name) for name in os.listdir(path))


def size_of(folder: str) -> int:
    """The space that a folder takes. `du` is several times faster than Python, so it is asked first."""
    with suppress(OSError, ValueError, IndexError):
        return int(subprocess.run(["du", "-sk", folder], capture_output=True).stdout.split()[0]) * 1024
    return sum(allocated(facts) for _, facts in walk(folder))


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
    waiting = [path]
    while waiting:
        _remove(waiting.pop(), os.path.dirname(path), 0, waiting)


def _remove(path: str, top: str, depth: int, waiting: list[str]) -> None:
    """A deep folder is moved up to `top` and left `waiting`, since paths and the stack have limits."""
    facts = status(path)
    if facts is None:
        return
    if not is_folder(facts):
        if sys.platform == "win32" and not is_link(facts):
            os.chmod(path, stat.S_IWRITE)
        os.unlink(path)
        return
    make_writable(path, facts)
    if depth == _DEEPEST_REMOVED:
        waiting.append(os.path.join(top, os.urandom(6).hex()))
        os.rename(path, waiting[-1])
        return
    for entry in listing(path).values():
        if sys.platform != "win32" and not entry.is_dir(follow_symlinks=False):
            os.unlink(entry.path)
        else:
            _remove(entry.path, top, depth + 1, waiting)
    os.rmdir(path)


def remove_in_background(folder: str) -> None:
    """Start removing a folder, and return at once. Without a POSIX shell it is removed here."""
    if os.name == "nt":
        remove(folder)
        return
    line = '(rm -rf "$1" || { chmod -R u+rwx "$1"; rm -rf "$1"; }) &'
    quiet = subprocess.DEVNULL
    words = ["sh", "-c", line, "sh", folder]
    subprocess.run(words, cwd=os.sep, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def make_writable(folder: str, facts: os.stat_result) -> None:
    if facts.st_mode & stat.S_IRWXU != stat.S_IRWXU:
        os.chmod(folder, stat.S_IMODE(facts.st_mode) | stat.S_IRWXU)
