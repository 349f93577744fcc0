"""For `compare`: records the set-up of a Python process (3.7 or later), and each project line it runs."""

from __future__ import annotations

import atexit
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

_MOST_LINES = 500_000
_INSTALLED = ("site-packages", "dist-packages", "node_modules")
_write, _status = os.write, os.fstat  # Tests replace them with mocks.


class _LineLog:
    """Writes a row for each line run, at once, so that a crash or a kill loses none."""

    def __init__(self, root: str, path: str) -> None:
        self._root, self._left = root + os.sep, _MOST_LINES
        self._descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self._inode = _status(self._descriptor).st_ino
        self._names: dict[str, str] = {}

    def enter(self, frame: FrameType, _event: str, _argument: Any) -> Any:
        file = frame.f_code.co_filename
        if file not in self._names:
            path = os.path.abspath(file)
            is_own = path.startswith(self._root) and not any(
                name in path[len(self._root) :] for name in _INSTALLED
            )
            # A launcher such as `.venv/bin/tox` may lie in the project, and is none of its code.
            is_own = is_own and os.path.dirname(path) != os.path.dirname(sys.executable)
            self._names[file] = path[len(self._root) :] if is_own and not file.startswith("<") else ""
        return self._step if self._names[file] else None

    def _step(self, frame: FrameType, event: str, _argument: Any) -> Any:
        if event == "line":
            self._left -= 1
            row = f"{frame.f_lineno}\t{frame.f_code.co_name}\t{self._names[frame.f_code.co_filename]}\n"
            try:
                if _status(self._descriptor).st_ino != self._inode:
                    raise OSError  # Its number now stands for one of the program's own files.
                _write(self._descriptor, row.encode("utf-8", "surrogateescape") if self._left else b"cut\n")
            except OSError:  # The program closed every descriptor, as a daemon does.
                self._left = 0
            if not self._left:
                sys.settrace(None)
        return self._step


def _write_setup(path: str, variables: dict[str, str]) -> None:
    packages: dict[str, str] = {}
    for folder in filter(os.path.isdir, sys.path):
        for entry in os.listdir(folder) if os.access(folder, os.R_OK) else ():
            stem, _, ending = entry.rpartition(".")
            if ending in ("dist-info", "egg-info") and "-" in stem:
                name, version = stem.split("-")[:2]
                packages.setdefault(name.lower().replace("_", "-"), version)
    facts = {"variables": variables, "tools": {"python": sys.version.split()[0]}, "packages": packages}
    with open(path, "w", encoding="ascii") as file:
        file.write(ascii(facts))


def install(request: dict[str, Any]) -> None:
    stem = os.path.join(request["options"]["compare"]["folder"], f"{time.time_ns()}-{os.getpid()}")
    _write_setup(f"{stem}.python", dict(os.environ))
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: sys.settrace(None))
    atexit.register(sys.settrace, None)
    sys.settrace(_LineLog(request["root"], f"{stem}.lines").enter)
