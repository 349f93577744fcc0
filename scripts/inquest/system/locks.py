"""File locks that the system releases when their holder dies, so that none goes stale."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from inquest.system.errors import Refused

if sys.platform == "win32":
    from inquest.system import windows_api

    def _acquire(descriptor: int, shared: bool = False) -> bool:
        return windows_api.try_lock(descriptor, shared)

else:
    import fcntl

    def _acquire(descriptor: int, shared: bool = False) -> bool:
        try:
            fcntl.flock(descriptor, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True


@contextmanager
def locked(path: Path, wait: float = 60) -> Iterator[None]:
    """Hold the lock at `path`, waiting up to `wait` seconds for it. It is not re-entrant."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        deadline = time.monotonic() + wait
        while not _acquire(descriptor):
            if time.monotonic() >= deadline:
                raise Refused(
                    "busy", f"Another Inquest command holds {path}.", "Run it again when that ends."
                )
            time.sleep(0.01)
        yield
    finally:
        os.close(descriptor)


def is_held(path: Path) -> bool:
    """Whether a live process holds the lock. Creates nothing."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except OSError:
        return False
    try:
        return not _acquire(descriptor, shared=True)  # So that two who ask don't take each other for it.
    finally:
        os.close(descriptor)
