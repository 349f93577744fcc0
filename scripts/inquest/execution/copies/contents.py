"""Making a copy hold one tree, by writing only what differs."""

from __future__ import annotations

import os
import time
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from inquest.execution.copies import changed_files, disk, kinds
from inquest.execution.copies.changed_files import SECOND
from inquest.execution.copies.mirror import Mirror
from inquest.execution.copies.state import CopyState
from inquest.system.snapshots import Entry, Snapshots
from inquest.system.snapshots.objects import LINK
from inquest.system.threads import together


class Contents:
    def __init__(self, snapshots: Snapshots, root: Path, state: CopyState, mirror: Mirror) -> None:
        self._snapshots, self._state, self._mirror = snapshots, state, mirror
        self._project, self._root = str(snapshots.root), str(root)
        if state.tree and not snapshots.has(state.tree):
            state.tree = ""

    def show(self, tree: str, ignored: Iterable[str], preserved: Collection[str]) -> None:
        """Hold `tree` and the user's `ignored` paths. Of everything else, only `preserved` stays."""
        state = self._state
        shown, state.tree = state.tree, ""  # If this is interrupted, nothing is known.
        if not shown:
            state.files_in, state.folders = {}, {}
        edits = self._edits(shown, tree)
        writes = {path: entry for path, entry in edits.items() if entry}
        self._record_edits(edits)
        folders = {"", *state.files_in, *folders_of(state.files_in)}
        mirrored = set(self._beside(ignored, folders))
        folders |= folders_of(mirrored)
        moved = folders_of([*edits, *mirrored.symmetric_difference(state.mirrored)])
        if overwritten := self._remove_strays(edits, folders, moved, {*mirrored, *preserved}):
            entries = self._snapshots.objects.entries(tree)
            writes.update({path: entries[path] for path in overwritten})
            state.dated.update(
                {path: max(state.dated.get(path, 0), int(time.time())) for path in overwritten}
            )
        for folder in {"", *folders_of(mirrored)}:
            os.makedirs(self._at(folder), exist_ok=True)
        pairs = [(f"{self._project}/{path}", self._at(path)) for path in mirrored]
        together([lambda: self._mirror.update(pairs), lambda: self._write(writes)])
        state.mirrored = list(mirrored)
        state.folders = {folder: _identity(self._at(folder)) for folder in folders}
        state.tree, state.shown_at = tree, changed_files.mark(self._root)

    def _at(self, path: str) -> str:
        return f"{self._root}/{path}" if path else self._root

    def _edits(self, shown: str, tree: str) -> dict[str, Entry | None]:
        if shown:
            return {change.path: change.new for change in self._snapshots.changes(shown, tree)}
        return dict(self._snapshots.objects.entries(tree))

    def _record_edits(self, edits: dict[str, Entry | None]) -> None:
        files_in = self._state.files_in
        for path, entry in edits.items():
            paths = files_in.setdefault(folder := path.rpartition("/")[0], set())
            (paths.add if entry else paths.discard)(path)
            if not paths:
                del files_in[folder]

    def _is_file(self, path: str) -> bool:
        return path in self._state.files_in.get(path.rpartition("/")[0], ())

    def _beside(self, ignored: Iterable[str], folders: set[str]) -> Iterator[str]:
        """What is ignored today may be tracked in another tree, and then the tree has its way."""
        for path in ignored:
            if path in folders:
                if not os.path.islink(source := f"{self._project}/{path}"):
                    names = disk.listing(source).keys() - {kinds.BYTECODE, ".git"}
                    yield from self._beside((f"{path}/{name}" for name in names), folders)
            elif not any(map(self._is_file, (path, *folders_of([path])))):
                yield path

    def _remove_strays(
        self, edited: Collection[str], folders: set[str], moved: set[str], preserved: set[str]
    ) -> set[str]:
        """Remove what doesn't belong or has been written to, and name the unedited files to put back."""
        unreplaced = self._unreplaced_folders()
        found = changed_files.changed_in([self._at(folder) for folder in unreplaced], self._state.shown_at)
        changed = {path[len(self._root) + 1 :] for path in found}
        to_check = folders & (moved | changed | folders_of(changed) | (folders - unreplaced) | {""})
        held = (path for folder in to_check for path in self._state.files_in.get(folder, ()))
        lacking = {path for path in held if path not in edited}
        for folder in sorted(to_check):  # Parents first, so that no listing goes through a stray link.
            for name, entry in disk.listing(self._at(folder)).items():
                path = f"{folder}/{name}" if folder else name
                if path in lacking and path not in changed:
                    lacking.discard(path)
                elif path not in preserved and not _is_wanted_folder(entry, path in folders):
                    disk.remove(entry.path)
        return lacking

    def _unreplaced_folders(self) -> set[str]:
        """The folders that are still the same ones. One that a run has replaced is removed."""
        unreplaced = set()
        for folder, identity in sorted(self._state.folders.items()):
            if _identity(self._at(folder)) == identity:
                unreplaced.add(folder)
            else:
                disk.remove(self._at(folder))
        return unreplaced

    def _write(self, writes: dict[str, Entry]) -> None:
        if not writes:
            return
        self._snapshots.objects.extract(writes, Path(self._root))
        for path, entry in writes.items():
            if entry.mode == LINK:
                self._retarget(path)
            elif self._state.filled_in:
                self._date(path)
        self._state.filled_in = self._state.filled_in or int(time.time())

    def _retarget(self, path: str) -> None:
        if os.path.islink(target := self._at(path)):
            written = os.readlink(target)
            if (wanted := self._mirror.destination(f"{self._project}/{path}", written)) != written:
                os.unlink(target)
                disk.link(wanted, target)

    def _date(self, path: str) -> None:
        """Now, which makes builders rebuild. A script also gets a second that it has never had before."""
        moment = time.time_ns()
        if path.endswith(kinds.INTERPRETED):
            moment = max(moment, (self._state.dated.get(path, self._state.filled_in) + 1) * SECOND)
            self._state.dated[path] = moment // SECOND
        os.utime(self._at(path), ns=(moment, moment))


def folders_of(paths: Iterable[str]) -> set[str]:
    """Every folder on the way to these paths, but for the root."""
    found: set[str] = set()
    while paths := {path.rpartition("/")[0] for path in paths} - found - {""}:
        found.update(paths)
    return found


def _identity(folder: str) -> list[int]:
    facts = disk.status(folder)
    return [facts.st_ino, facts.st_mode] if facts else []


def _is_wanted_folder(entry: os.DirEntry[str], is_listed: bool) -> bool:
    """One of the tree's, or a cache that its tool validates, which saves the next run time."""
    if not disk.is_folder(entry.stat(follow_symlinks=False)):
        return False
    return is_listed or entry.name == kinds.BYTECODE or os.path.exists(f"{entry.path}/CACHEDIR.TAG")
