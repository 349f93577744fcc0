"""Keeping real copies of the user's ignored files up to date.

A link would let a run write to the user's file. A hard link would too, so nothing is shared.
"""

from __future__ import annotations

import errno
import os
import shlex
import shutil
import stat
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from inquest.execution.copies import changed_files, disk, kinds
from inquest.execution.copies.relocation import Relocation, is_within
from inquest.execution.copies.state import CopyState
from inquest.system.errors import BadInput
from inquest.system.folders import STORE
from inquest.system.snapshots.survey import DEEPEST
from inquest.system.text import in_megabytes
from inquest.system.threads import LANES, together

MOST_COPIED = 20 * 2**30

_BATCH = 200


class _Job(NamedTuple):
    source: str
    target: str
    facts: os.stat_result
    bulky: bool


class Mirror:
    """Copies ignored files. None is dated after the copy was made, so sources are newer than old builds.

    `stand_ins` maps real paths outside the project to where links to them must lead. `largest` is the source
    that has had the most to copy, with its size.
    """

    def __init__(
        self, relocation: Relocation, state: CopyState, shared: set[str], stand_ins: Mapping[str, str]
    ) -> None:
        self._stand_ins, self._top = stand_ins, ""
        self.largest = ("", 0)
        self._relocation, self._state, self._shared = relocation, state, shared
        self._cloner = disk.Cloner()
        self._checked: set[str] = set()
        self._begun: dict[str, list[int]] = {}

    def update(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Make each target, whose parent folder exists, the same as its source."""
        jobs: list[_Job] = []
        for source, target in pairs:
            self._top, earlier = source, len(jobs)
            self._compare(source, target, disk.status(source), disk.status(target), False, jobs)
            size = sum(disk.allocated(job.facts) for job in jobs[earlier:])
            self.largest = max(self.largest, (source, size), key=lambda one: one[1])
        self._require_room(jobs)
        together([lambda: self._copy_all(jobs)] * min(LANES, len(jobs) // _BATCH + 1))
        if self._begun:
            ended = changed_files.mark(next(iter(self._begun)))
            self._state.updates.update({target: [*update, ended] for target, update in self._begun.items()})
            self._begun.clear()

    def destination(self, source: str, written: str) -> str:
        """What the link at `source`, which reads `written`, must read in the copy."""
        whole = os.path.normpath(os.path.join(os.path.dirname(source), written))
        homes = (home for home in self._relocation.moves if is_within(source, home))
        if not os.path.isabs(written) and any(is_within(whole, home) for home in homes):
            return written
        if (moved := self._relocation.path(whole)) != whole or not self._stand_ins:
            return moved
        real = os.path.realpath(whole)
        folder = max((one for one in self._stand_ins if is_within(real, one)), key=len, default="")
        return self._stand_ins[folder] + real[len(folder) :] if folder else whole

    def _require_room(self, jobs: list[_Job]) -> None:
        """Refuse before copying, so that the disk doesn't fill up under other programs."""
        if not jobs:
            return
        sizes = [disk.allocated(job.facts) for job in jobs]
        data = sum(size for size, job in zip(sizes, jobs) if not job.bulky)
        fits = sum(sizes) <= shutil.disk_usage(os.path.dirname(jobs[0].target)).free
        if (fits and data <= MOST_COPIED) or self._cloner.can_clone(jobs[0].source, jobs[0].target):
            return
        if not fits:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        message = (
            f"The ignored files take {in_megabytes(data)}, and a copy holds at most "
            f"{in_megabytes(MOST_COPIED)}. The largest part is {self.largest[0]}."
        )
        raise BadInput(
            "too_large", message, f"If runs only read it, set INQUEST_SHARE={shlex.quote(self.largest[0])}."
        )

    def _compare(
        self,
        source: str,
        target: str,
        theirs: os.stat_result | None,
        ours: os.stat_result | None,
        bulky: bool,
        jobs: list[_Job],
    ) -> None:
        if source in self._shared:
            _link(source, target, ours)
        elif theirs and stat.S_ISREG(theirs.st_mode):
            job = _Job(source, target, theirs, bulky)
            if not (ours and self._is_current(job, ours)):
                if ours:
                    disk.remove(target)
                jobs.append(job)
        elif theirs and disk.is_link(theirs):
            _link(self.destination(source, os.readlink(source)), target, ours)
        elif theirs and disk.is_folder(theirs):
            if not (ours and disk.is_folder(ours)):
                disk.remove(target)
                os.mkdir(target)
            elif target in self._checked:
                return
            else:
                disk.make_writable(target, ours)
            self._compare_folder(source, target, bulky, jobs)
        else:
            disk.remove(target)

    def _compare_folder(self, source: str, target: str, bulky: bool, jobs: list[_Job]) -> None:
        if source.count(os.sep, len(self._top)) > DEEPEST:
            message = f"{self._top} has folders nested more than {DEEPEST} deep, which is too deep to copy."
            advice = f"Delete it, or if runs only read it, set INQUEST_SHARE={shlex.quote(self._top)}."
            raise BadInput("too_deep", message, advice)
        if not bulky and kinds.is_bulky(source):
            bulky = True
            if not self._needs_update(source, target):
                return
        theirs, ours = disk.listing(source), disk.listing(target)
        if ".git" in theirs and kinds.is_worktree(source):
            theirs = {}
        for name in [STORE] if bulky else [STORE, kinds.BYTECODE]:
            theirs.pop(name, None)
        for name in ours.keys() - theirs.keys():
            disk.remove(ours[name].path)
        for name, entry in theirs.items():
            # An editable install's finder is rewritten, and its bytecode would still name the project.
            if name.startswith(kinds.POINTER_STARTS) and name.endswith(".pyc"):
                continue
            with suppress(FileNotFoundError):  # The user's tools are free to delete it meanwhile.
                held = ours[name].stat(follow_symlinks=False) if name in ours else None
                facts = entry.stat(follow_symlinks=False)
                self._compare(entry.path, f"{target}{os.sep}{name}", facts, held, bulky, jobs)

    def _needs_update(self, source: str, target: str) -> bool:
        """Whether a bulky folder has changed on either side. It is asked once each time a copy is opened."""
        self._checked.add(target)
        now = [os.lstat(source).st_ino, time.time_ns() - changed_files.TICK]
        inode, began, ended = self._state.updates.get(target, (0, 0, 0))
        if inode == now[0] and changed_files.is_untouched((target, ended), (source, began)):
            return False
        self._state.updates.pop(target, None)
        self._begun[target] = now
        return True

    def _is_current(self, job: _Job, ours: os.stat_result) -> bool:
        """Whether neither the user's file nor the copy's has been changed since it was copied."""
        return (
            ours.st_mode == job.facts.st_mode
            and ours.st_mtime_ns == self._time(job)
            and max(job.facts.st_ctime_ns, job.facts.st_mtime_ns) < ours.st_ctime_ns
            and (ours.st_size == job.facts.st_size or self._may_point(job))
        )

    def _time(self, job: _Job) -> int:
        if job.source.endswith(kinds.INTERPRETED):
            return job.facts.st_mtime_ns
        return min(job.facts.st_mtime_ns, self._state.born)

    def _may_point(self, job: _Job) -> bool:
        return job.facts.st_size <= kinds.LARGEST_REWRITTEN and (
            not job.bulky or kinds.is_pointer(job.source)
        )

    def _copy_all(self, jobs: list[_Job]) -> None:
        """Several threads share `jobs`. One that fails or is interrupted leaves the others none."""
        try:
            with suppress(IndexError):
                while True:
                    self._copy(jobs.pop())
        finally:
            jobs.clear()

    def _copy(self, job: _Job) -> None:
        # A file that is gone, or that the user can't read, is of no use to their command either.
        with suppress(FileNotFoundError, PermissionError):
            if self._may_point(job) and self._rewrite(job):
                disk.stamp(job.target, job.facts.st_mode, self._time(job))
            else:
                self._cloner.copy(job.source, job.target, job.facts, self._time(job))

    def _rewrite(self, job: _Job) -> bool:
        """Copy a text file with the project's path replaced. False for one that isn't text."""
        with open(job.source, "rb") as file:
            start = file.read(1024)
            if b"\0" in start or b"\0" in (content := start + file.read()):
                return False
        text = self._relocation.forward(content.decode("utf-8", "surrogateescape"))
        Path(job.target).write_bytes(text.encode("utf-8", "surrogateescape"))
        return True


def _link(destination: str, path: str, held: os.stat_result | None) -> None:
    if not (held and disk.is_link(held) and os.readlink(path) == destination):
        disk.remove(path)
        disk.link(destination, path)
