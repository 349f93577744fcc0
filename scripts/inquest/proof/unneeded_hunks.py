"""The hunks that the reproduction passes without: often what is left of a wrong guess."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Collection

from inquest.execution.roles import Role, role_of
from inquest.proof.bench import Bench
from inquest.proof.claim import Spot
from inquest.system import hunks

MOST_HUNKS = 12
SECONDS = 15.0


def unneeded(
    bench: Bench, old: str, new: str, paths: Collection[str], passes: Callable[[str], bool], seconds: float
) -> tuple[Spot, ...]:
    """Drop each hunk in turn, for good where the tree still `passes`. One try takes about `seconds`.

    The search ends when its time is up, so a hunk that isn't listed may still be needless.
    """
    snapshots = bench.snapshots
    code = [path for path in paths if role_of(path) is Role.SOURCE]
    every = hunks.hunks(snapshots, old, new, code)
    if not 1 < len(every) <= MOST_HUNKS:
        return ()
    bench.tell(f"Looking for needless hunks among {len(every)}")
    bare, needed = snapshots.compose(new, old, code), list(every)
    deadline = time.monotonic() + SECONDS - seconds
    for hunk in every:
        rest = [other for other in needed if other is not hunk]
        if rest and time.monotonic() < deadline and passes(hunks.apply(snapshots, bare, rest)):
            needed = rest
    return tuple(Spot(hunk.file, hunk.line) for hunk in every if hunk not in needed and not _is_prose(hunk))


def _is_prose(hunk: hunks.Hunk) -> bool:
    """Of course a comment isn't needed, and it is no wrong guess either."""
    lines = (*hunk.removed, *hunk.added)
    return bool(lines) and all(re.match(rb"\s*(?:#[ \n]|//|/\*|\* |$)", line) for line in lines)
