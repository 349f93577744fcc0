"""The hunks that the reproduction passes without: often what is left of a wrong guess."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Sequence

from inquest.execution.roles import Role
from inquest.proof.edits import Edit
from inquest.proof.model import SourceLine
from inquest.system import hunks
from inquest.system.snapshots import Snapshots

MOST_HUNKS = 12
SECONDS = 15.0


def unneeded_hunks(
    snapshots: Snapshots,
    old: str,
    new: str,
    edits: Sequence[Edit],
    passes: Callable[[str], bool],
    seconds: float,
) -> tuple[SourceLine, ...]:
    """Drop each hunk in turn, and leave it out if the tree still `passes`. One try takes about `seconds`.

    The search ends when its time is up, so a hunk that isn't listed may still be unneeded.
    """
    code = [edit.path for edit in edits if edit.role is Role.SOURCE]
    every = hunks.hunks(snapshots, old, new, code)
    if not 1 < len(every) <= MOST_HUNKS:
        return ()
    bare, needed = snapshots.compose(new, old, code), list(every)
    deadline = time.monotonic() + SECONDS - seconds
    for hunk in every:
        rest = [other for other in needed if other is not hunk]
        if rest and time.monotonic() < deadline and passes(hunks.apply(snapshots, bare, rest)):
            needed = rest
    unneeded = (hunk for hunk in every if hunk not in needed and not _is_only_comments(hunk))
    return tuple(SourceLine(hunk.file, hunk.line) for hunk in unneeded)


def _is_only_comments(hunk: hunks.Hunk) -> bool:
    lines = (*hunk.removed, *hunk.added)
    return bool(lines) and all(re.match(rb"\s*(?:#[ \n]|//|/\*|\* |$)", line) for line in lines)
