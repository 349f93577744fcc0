"""Making a copy hold one tree, by writing only what differs."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from inquest.system.copies import disk, kinds
from inquest.system.copies.mirror import Mirror
from inquest.system.snapshots import Entry, Snapshots
from inquest.system.snapshots.objects import LINK

_SECOND = 10**9
# Longer than a tick of the clock that dates files, so that a write after `show` always shows.
_TICK = 0.011


@dataclass
class Ledger:
    """What a copy held when it was last shown: the tree, and a stamp of each of its files."""

    born: int = field(default_factory=lambda: (int(time.time()) - 2) * _SECOND)
    tree: str = ""
    stamps: dict[str, int] = field(default_factory=dict)
    filled_in: int = 0
    dated: dict[str, int] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> Ledger:
        with suppress(OSError, ValueError, TypeError):
            return cls(**json.loads(path.read_bytes()))
        return cls()

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(vars(self)), encoding="ascii")


class Contents:
    def __init__(self, snapshots: Snapshots, root: Path, ledger: Ledger, mirror: Mirror) -> None:
        self._snapshots, self._ledger, self._mirror = snapshots, ledger, mirror
        self._project, self._root = str(snapshots.root), str(root)
        if ledger.tree and not snapshots.has(ledger.tree):
            ledger.tree = ""

    def show(self, tree: str, ignored: Iterable[str], spared: Collection[str]) -> None:
        """Hold `tree` and the user's `ignored` paths. Of everything else, only `spared` stays."""
        ledger = self._ledger
        shown, ledger.tree = ledger.tree, ""  # If this is interrupted, nothing is known.
        stamps = ledger.stamps = ledger.stamps if shown else {}
        writes = {} if shown else self._snapshots.objects.entries(tree)
        for change in self._snapshots.changes(shown, tree) if shown else ():
            stamps.pop(change.path, None)
            if entry := change.new:
                writes[change.path] = entry
        files = stamps.keys() | writes.keys()
        folders = folders_of(files)
        mirrored = set(self._beside(ignored, files, folders))
        folders |= folders_of(mirrored)
        if spoiled := stamps.keys() - self._sweep(folders, {*mirrored, *spared}):
            entries = self._snapshots.objects.entries(tree)
            writes.update({path: entries[path] for path in spoiled})
            ledger.dated.update({path: max(ledger.dated.get(path, 0), int(time.time())) for path in spoiled})
        for folder in folders_of(mirrored):
            os.makedirs(f"{self._root}/{folder}", exist_ok=True)
        self._write(writes)
        self._mirror.update((f"{self._project}/{path}", f"{self._root}/{path}") for path in mirrored)
        ledger.tree = tree

    def _beside(self, ignored: Iterable[str], files: set[str], folders: set[str]) -> Iterator[str]:
        """What is ignored today may be tracked in another tree, and then the tree has its way."""
        for path in ignored:
            if path in folders:
                if not os.path.islink(source := f"{self._project}/{path}"):
                    names = disk.listing(source).keys() - {kinds.BYTECODE, ".git"}
                    yield from self._beside((f"{path}/{name}" for name in names), files, folders)
            elif path not in files and files.isdisjoint(folders_of([path])):
                yield path

    def _sweep(self, folders: set[str], spared: set[str]) -> set[str]:
        """Remove what doesn't belong or has been written to, and name the tree's files that are intact."""
        stamps, intact, waiting = self._ledger.stamps, set(), [""]
        while waiting:
            prefix = waiting.pop()
            for name, entry in disk.listing(f"{self._root}/{prefix}").items():
                path, facts = prefix + name, entry.stat(follow_symlinks=False)
                if stamps.get(path) == _stamp(facts):
                    intact.add(path)
                elif path in folders and disk.is_folder(facts):
                    disk.open_up(entry.path, facts)
                    waiting.append(f"{path}/")
                elif path not in spared and not (disk.is_folder(facts) and _is_cache(entry)):
                    disk.remove(entry.path)
        return intact

    def _write(self, writes: dict[str, Entry]) -> None:
        if not writes:
            return
        self._snapshots.objects.extract(writes, Path(self._root))
        for path, entry in writes.items():
            target = f"{self._root}/{path}"
            if entry.mode == LINK:
                self._retarget(path, target)
            elif self._ledger.filled_in:
                self._date(path, target)
            self._ledger.stamps[path] = _stamp(os.lstat(target))
        self._ledger.filled_in = self._ledger.filled_in or int(time.time())
        time.sleep(_TICK)

    def _retarget(self, path: str, target: str) -> None:
        if os.path.islink(target):
            written = os.readlink(target)
            if (wanted := self._mirror.destination(f"{self._project}/{path}", written)) != written:
                os.unlink(target)
                disk.link(wanted, target)

    def _date(self, path: str, target: str) -> None:
        """Now, which makes builders rebuild. A script also gets a second that it has never had before."""
        moment = time.time_ns()
        if path.endswith(kinds.INTERPRETED):
            moment = max(moment, (self._ledger.dated.get(path, self._ledger.filled_in) + 1) * _SECOND)
            self._ledger.dated[path] = moment // _SECOND
        os.utime(target, ns=(moment, moment))


def folders_of(paths: Iterable[str]) -> set[str]:
    """Every folder on the way to these paths, but for the root."""
    found: set[str] = set()
    while paths := {path.rpartition("/")[0] for path in paths} - found - {""}:
        found.update(paths)
    return found


def _stamp(facts: os.stat_result) -> int:
    return hash((facts.st_mtime_ns, facts.st_ctime_ns, facts.st_size, facts.st_mode))


def _is_cache(folder: os.DirEntry[str]) -> bool:
    return folder.name == kinds.BYTECODE or os.path.exists(f"{folder.path}/CACHEDIR.TAG")
