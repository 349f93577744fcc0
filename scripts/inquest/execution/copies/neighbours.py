"""What a run reaches from the project by `..` or through a link. A copy gets its own of the small ones."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from inquest.execution.copies import disk, kinds
from inquest.execution.copies.places import outside_copy
from inquest.execution.copies.relocation import Relocation, is_within

MOST_NEIGHBOURS = 500
MOST_ENTRIES = 3000
MOST_BYTES = 50 * 2**20

_MOST_MEASURED = 10 * MOST_ENTRIES
# Looking into one of these in the home folder makes macOS ask the user for permission.
_GUARDED_ON_MACOS = ("Desktop", "Documents", "Downloads", "Library", "Movies", "Music", "Pictures")


class Neighbours:
    """The stand-ins, in the copy at `place`, for the project's neighbours and for where its links lead.

    Each stand-in is a copy or a link. `copied` maps the real paths to the copies, which a mirror fills.
    `stand_ins` maps the real paths to where a link in the project must lead.
    """

    def __init__(
        self,
        project: Path,
        place: Path,
        links: Iterable[str],
        relocation: Relocation,
        shared: Collection[str],
    ) -> None:
        beside = place / "in"
        names = disk.names(str(project.parent))
        passed_over = (project.name, ".git", place.parent.name)
        names = [name for name in names if name not in passed_over] if len(names) <= MOST_NEIGHBOURS else []
        for name in set(disk.names(str(beside))) - {project.name, *names}:
            disk.remove(str(beside / name))
        sources = {str(beside / name): str(project.parent / name) for name in sorted(names)}
        wanted = [path for path in sources if _is_plain_neighbour(sources[path])]
        # Node looks for packages in every folder above, which is how a worktree in a checkout finds them.
        disk.remove(str(place / "node_modules"))
        above = (folder / "node_modules" for folder in project.parent.parents)
        if packages := next(filter(os.path.isdir, above), None):
            sources[str(place / "node_modules")] = str(packages)
        self.stand_ins = {os.path.realpath(sources[path]): path for path in wanted}
        targets = [one for one in link_targets(project, links) if relocation.path(one) == one]
        for target in sorted(targets):
            if not any(is_within(target, folder) and folder in targets for folder in self.stand_ins):
                own = self.stand_ins.get(target) or str(outside_copy(place, Path(target)))
                self.stand_ins[target], sources[own] = own, target
        candidates = [
            real
            for real in sorted(self.stand_ins, key=lambda real: real not in targets)
            if relocation.path(real) == real
            and not any(is_within(str(one), real) for one in (place, project))
            if not any(is_within(real, os.path.realpath(folder)) for folder in shared)
        ]
        self.copied = {real: self.stand_ins[real] for real in _small_ones(candidates)}
        for path in sources.keys() - self.copied.values():
            with suppress(OSError):
                disk.remove(path)
                copied = self.copied.get(os.path.realpath(sources[path]))
                disk.link(copied or relocation.path(sources[path]), path)


def link_targets(project: Path, links: Iterable[str]) -> list[str]:
    """The folders and data files outside the project that these links in it lead to."""
    targets = dict.fromkeys(os.path.realpath(project / link) for link in links)
    return [
        target
        for target in targets
        if not is_within(target, str(project)) and not is_within(str(project), target)
        if os.path.isdir(target) or (os.path.isfile(target) and not os.access(target, os.X_OK))
    ]


def is_guarded(path: str) -> bool:
    folder, name = os.path.split(path)
    return sys.platform == "darwin" and name in _GUARDED_ON_MACOS and folder == os.path.expanduser("~")


def _is_plain_neighbour(path: str) -> bool:
    """Not hidden, as settings and keys are, and not another project."""
    if os.path.basename(path).startswith(".") or is_guarded(path):
        return False
    return not os.path.lexists(f"{path}/.git")


def _small_ones(paths: Iterable[str]) -> list[str]:
    """As many as the limits allow, smallest first."""
    sizes, measured = {}, 0
    for path in paths:
        if measured >= _MOST_MEASURED or kinds.is_bulky(path) or kinds.is_worktree(path):
            continue
        found = [facts for _, facts in islice(disk.walk(path), MOST_ENTRIES + 1)]
        measured += len(found)
        # A socket or a pipe can't be copied, and leads to a program that knows only the real one.
        if found and all(
            stat.S_ISREG(one.st_mode) or disk.is_folder(one) or disk.is_link(one) for one in found
        ):
            sizes[path] = len(found), sum(map(disk.allocated, found))
    chosen, entries, size = [], 0, 0
    for path in sorted(sizes, key=lambda one: max(sizes[one][0] / MOST_ENTRIES, sizes[one][1] / MOST_BYTES)):
        if entries + sizes[path][0] <= MOST_ENTRIES and size + sizes[path][1] <= MOST_BYTES:
            chosen.append(path)
            entries, size = entries + sizes[path][0], size + sizes[path][1]
    return chosen
