"""The difference between two snapshots, in pieces that can be applied one by one."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from io import BytesIO

from inquest.system.snapshots import Change, Entry, Snapshots
from inquest.system.snapshots.objects import LINK

_HEADER = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


@dataclass(frozen=True)
class Hunk:
    """Adjacent changed lines: `removed`, from index `start` of the old file, gave way to `added`.

    `line` is where that is in the new file. A hunk with no lines is a change of mode or, when `whole`,
    a file that was added or deleted, a link or a binary file.
    """

    file: str
    line: int
    change: Change
    start: int = 0
    removed: tuple[bytes, ...] = ()
    added: tuple[bytes, ...] = ()
    whole: bool = False

    @property
    def summary(self) -> str:
        if self.removed or self.added:
            return f"-{len(self.removed)} +{len(self.added)}"
        if not self.whole:
            return f"mode {self.change.new_mode[-3:]}"
        return "new file" if self.change.added else "deleted" if self.change.deleted else "replaced"


def hunks(snapshots: Snapshots, old: str, new: str, paths: Iterable[str] | None = None) -> tuple[Hunk, ...]:
    chosen = None if paths is None else set(paths)
    changes = (change for change in snapshots.changes(old, new) if chosen is None or change.path in chosen)
    return tuple(hunk for change in changes for hunk in hunks_of(snapshots, change))


def apply(snapshots: Snapshots, old: str, chosen: Iterable[Hunk]) -> str:
    """The tree `old`, which the hunks were found against, with only these applied."""
    by_change = defaultdict(list)
    for hunk in chosen:
        by_change[hunk.change].append(hunk)
    edits = {change.path: patched(snapshots, change, own) for change, own in by_change.items()}
    return snapshots.objects.edit(old, edits)


def hunks_of(snapshots: Snapshots, change: Change) -> list[Hunk]:
    """The hunks of one changed file."""
    whole = [Hunk(change.path, 1, change, whole=True)]
    if change.added or change.deleted or LINK in (change.old_mode, change.new_mode):
        return whole
    found = [Hunk(change.path, 1, change)] if change.old_mode != change.new_mode else []
    if change.old_blob == change.new_blob:
        return found
    options = ("--no-ext-diff", "--no-textconv", "--no-color", "--unified=0", "--inter-hunk-context=0")
    headers = _HEADER.findall(snapshots.objects.git("diff", *options, change.old_blob, change.new_blob))
    if not headers:
        return whole
    before, after = _lines(snapshots, change.old_blob), _lines(snapshots, change.new_blob)
    for header in headers:
        out, into = _span(*header[:2]), _span(*header[2:])
        line = max(1, min(into.start + 1, len(after)))
        found.append(Hunk(change.path, line, change, out.start, tuple(before[out]), tuple(after[into])))
    return found


def _span(first: bytes, count: bytes) -> slice:
    """The start and length in a hunk's header.

    It counts from 1, and names an empty range by the line before it.
    """
    length = int(count or 1)
    start = int(first) - 1 if length else int(first)
    return slice(start, start + length)


def patched(snapshots: Snapshots, change: Change, chosen: list[Hunk]) -> Entry | None:
    """The change's old file with these hunks applied."""
    if chosen[0].whole:
        return change.new
    content, mode = _lines(snapshots, change.old_blob), change.old_mode
    for hunk in sorted(chosen, key=lambda hunk: (hunk.start, len(hunk.removed)), reverse=True):
        if hunk.removed or hunk.added:
            content[hunk.start : hunk.start + len(hunk.removed)] = hunk.added
        else:
            mode = change.new_mode
    return Entry(mode, snapshots.objects.add(b"".join(content)))


def _lines(snapshots: Snapshots, blob: str) -> list[bytes]:
    return BytesIO(snapshots.objects.git("cat-file", "blob", blob)).readlines()
