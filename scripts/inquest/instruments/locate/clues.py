"""What speaks against a function besides coverage: the stack trace, and recent changes."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from inquest.instruments.locate.spectrum import is_source
from inquest.readers.traces import Frame, read_traces
from inquest.system import git

TRACE_LIMIT = 20
FILE_LIMIT = 200

# A revision to compare the working tree with, how much a difference from it counts, and its name.
_AGES = (
    ("HEAD", 1.0, "uncommitted change"),
    ("HEAD~1", 0.7, "changed in the last commit"),
    ("HEAD~3", 0.4, "changed in the last 3 commits"),
    ("HEAD~10", 0.2, "changed in the last 10 commits"),
)
_HUNK = re.compile(
    r"^(?:diff --git .*\n(?:[a-z].*\n)*--- .*\n\+\+\+ b/(.*)|@@ -\S+ \+(\d+)(?:,(\d+))? @@)", re.M
)

Stack = tuple[Frame, ...]


@dataclass(frozen=True)
class RecentEdit:
    file: str
    first: int
    last: int
    weight: float
    label: str


def stacks(output: str, cwd: Path, root: Path) -> list[Stack]:
    """For each error in the output, its frames in the project's source: the first cause's innermost first."""
    found = []
    for trace in read_traces(output)[:TRACE_LIMIT]:
        frames = (frame for raised in (*reversed(trace.causes), trace.error) for frame in raised.frames)
        found.append(tuple(filter(None, (_in_source(frame, cwd, root) for frame in frames))))
    return [stack for stack in found if stack]


def _in_source(frame: Frame, cwd: Path, root: Path) -> Frame | None:
    if not frame.line or not os.path.isfile(cwd / frame.file):
        return None
    path = (cwd / frame.file).resolve()
    file = path.relative_to(root).as_posix() if path.is_relative_to(root) else ""
    return replace(frame, file=file) if file and is_source(file) else None


def changes(root: Path, files: Collection[str]) -> list[RecentEdit]:
    paths = [f":(literal){file}" for file in sorted(files)[:FILE_LIMIT]]
    if not git.head(root):
        return []
    new = git.ask(root, "ls-files", "-z", "--others", "--exclude-standard", "--", *paths) or ""
    found = [RecentEdit(file, 1, 2**31, *_AGES[0][1:]) for file in new.split("\0") if file]
    for revision, weight, label in _AGES:
        # Unlike `git diff`, this never refreshes the index.
        patch = git.ask(root, "-c", "core.quotePath=off", "diff-index", "-p", "-U0", revision, "--", *paths)
        found += (RecentEdit(*hunk, weight, label) for hunk in _hunks(patch or ""))
    return found


def _hunks(patch: str) -> Iterator[tuple[str, int, int]]:
    """The file, first and last line of each hunk. A deletion counts as the two lines around it."""
    file = ""
    for name, start, count in _HUNK.findall(patch):
        if name:
            file = name.rstrip("\t")
        else:
            yield file, int(start), int(start) + (1 if count == "0" else int(count or 1) - 1)
