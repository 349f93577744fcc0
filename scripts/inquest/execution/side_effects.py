"""Noticing what a run changed outside the project, where no copy can be relied on to contain it."""

from __future__ import annotations

import os
import re
import tempfile
from collections import deque
from contextlib import suppress
from pathlib import Path

from inquest.execution.copies import changed_files, disk, kinds, neighbours
from inquest.execution.copies.ignored import links_in, survey_with_ignored
from inquest.execution.copies.relocation import is_within
from inquest.execution.shell import named_files
from inquest.system.commands import Command
from inquest.system.files import read_or_empty
from inquest.system.folders import data_folder
from inquest.system.snapshots import Snapshots

MOST_WATCHED = 10_000

# Tools write to these whatever a command does.
_CACHES = frozenset(
    {".cache", ".npm", ".cargo", ".rustup", ".m2", ".claude", ".git", kinds.BYTECODE, *kinds.BULKY}
)
_ABSOLUTE_PATH = re.compile(r"(?<![\w.~}])/+([\w.@+-]+(?:/[\w.@+-]+)+)")
_NOT_SETTINGS = ("HOME", "OLDPWD", "TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME")
# Every program has a folder in these, so each is watched by its own name.
_IN_HOME = (".config", ".local", ".local/share", ".local/state")
_NOT_DATA = ("/dev", "/proc", "/sys", "/usr", "/bin", "/run")


class OutsideWatch:
    """Watches the project's neighbours, the home folder, and where the project's links and settings lead.

    Other programs write to the first two all the time, so a change there counts only under a name that the
    project, its settings or the command mentions.
    """

    def __init__(self, snapshots: Snapshots, command: Command) -> None:
        self._snapshots, root = snapshots, snapshots.root
        found, ignored = survey_with_ignored(snapshots)
        settings = [path for path in (*ignored, *found.files) if path.rpartition("/")[2].startswith(".env")]
        files = (root / path for path in (*settings, *named_files(command, root)))
        small = (path for path in files if path.is_file() and path.stat().st_size <= 2**20)
        self._texts = "\n".join([command.text, *map(read_or_empty, small)])
        self._unwatched = (str(root), os.path.realpath(data_folder()))
        home = Path(os.path.realpath(os.path.expanduser("~")))
        self._shared = {str(root.parent), str(home), *(str(home / name) for name in _IN_HOME)}
        named = {os.path.realpath(f"/{path}") for path in _ABSOLUTE_PATH.findall(self._texts)[:100]}
        self._known = {
            path
            for path in (*neighbours.link_targets(root, links_in(root, found, ignored)), *named)
            if not any(is_within(path, folder) for folder in (*self._unwatched, *_NOT_DATA))
            if not any(
                is_within(one, path) for one in (*self._shared, os.path.realpath(tempfile.gettempdir()))
            )
        }
        self._before, self._began = self._tops(), changed_files.mark(str(root))

    def changed(self, tree: str) -> list[str]:
        """The watched files and folders that have changed since the watch began. `tree` is the project."""
        now = self._tops()
        changed = (self._before ^ now) | self._written(now)
        return sorted(path for path in changed if path in self._known or self._is_mentioned(path, tree))

    def _tops(self) -> set[str]:
        beside = (os.path.join(folder, name) for folder in self._shared for name in disk.names(folder))
        return {path for path in (*beside, *self._known) if os.path.lexists(path) and self._is_watched(path)}

    def _is_watched(self, path: str) -> bool:
        name = os.path.basename(path)
        if name in _CACHES or name.startswith("inquest-") or neighbours.is_guarded(path):
            return False
        return path not in self._unwatched and path not in self._shared

    def _written(self, tops: set[str]) -> set[str]:
        """Those with a change at any depth. The search is breadth first, and has a limit."""
        written, own_output, temporary = set[str](), _own_output(), os.path.realpath(tempfile.gettempdir())
        waiting = deque((top, os.path.realpath(top)) for top in sorted(tops))
        queued = len(waiting)
        while waiting:
            top, path = waiting.popleft()
            facts = None if top in written or path in (temporary, *self._unwatched) else disk.status(path)
            if facts is None or (facts.st_dev, facts.st_ino) in own_output:
                continue
            if max(facts.st_ctime_ns, facts.st_mtime_ns if os.name == "nt" else 0) > self._began:
                written.add(top)
            elif disk.is_folder(facts) and queued < MOST_WATCHED:
                inside = (os.path.join(path, name) for name in disk.names(path)[: MOST_WATCHED // 10])
                watched = [(top, one) for one in inside if self._is_watched(one)]
                waiting.extend(watched)
                queued += len(watched)
        return written

    def _is_mentioned(self, path: str, tree: str) -> bool:
        name = Path(path).name
        if re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-])", self._texts):
            return True
        variables = (value for name, value in os.environ.items() if name not in _NOT_SETTINGS)
        if any(os.path.normpath(value) == path for value in variables):
            return True
        literal = re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", name)
        in_a_path = f"[/\"']{literal}([/\"'[:space:];)]|$)"
        return self._snapshots.objects.attempt("grep", "-qIE", "-e", in_a_path, tree).returncode == 0


def _own_output() -> set[tuple[int, int]]:
    """The files that Inquest's own output is redirected to."""
    found = set()
    for descriptor in (1, 2):
        with suppress(OSError):
            facts = os.fstat(descriptor)
            found.add((facts.st_dev, facts.st_ino))
    return found
