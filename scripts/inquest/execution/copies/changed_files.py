"""Finding what has changed on disk since a moment, by the time that no program can set back.

`find` looks at files several times faster than Python does, so it is used where there is one.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from functools import partial

from inquest.execution.copies import disk
from inquest.system.threads import LANES, together

SECOND = 10**9
# The clock that dates files lags the real one by less than this.
TICK = 12 * 10**6

_FOLDERS_A_CALL = 1000
_FOLDERS_WORTH_A_LANE = 100
# Linux lets a program read that clock: CLOCK_REALTIME_COARSE.
_FILE_CLOCK = 5


def mark(folder: str) -> int:
    """A moment after every write so far in `folder`'s file system, and before any to come."""
    moment = time.time_ns()
    if os.lstat(folder).st_ctime_ns % SECOND == 0:
        time.sleep(2)
    elif sys.platform == "linux":
        while moment - SECOND < time.clock_gettime_ns(_FILE_CLOCK) <= moment:
            time.sleep(0.001)
    else:
        time.sleep(TICK / SECOND)
    return moment


def changed_in(folders: Sequence[str], since: int) -> set[str]:
    """Which of these folders, and of what is directly in them, have been changed."""
    lanes = min(LANES, len(folders) // _FOLDERS_WORTH_A_LANE + 1)
    shares = together([partial(_changed_in, folders[lane::lanes], since) for lane in range(lanes)])
    return {path for share in shares for path in share}


def is_untouched(*folders: tuple[str, int]) -> bool:
    """True only when it is sure that nothing in any folder has changed since its moment, at any depth."""
    searches = [partial(_find, [folder], since, (), ("-quit",)) for folder, since in folders]
    return all(found == [] for found in together(searches))


def is_newer(path: str, since: int) -> bool:
    facts = disk.status(path)
    if facts is None:
        return True
    rounding = 0 if facts.st_ctime_ns % SECOND else 2 * SECOND
    # On Windows the "change time" is the time of creation.
    return max(facts.st_ctime_ns, facts.st_mtime_ns if os.name == "nt" else 0) + rounding > since


def _changed_in(folders: Sequence[str], since: int) -> list[str]:
    changed = []
    for start in range(0, len(folders), _FOLDERS_A_CALL):
        some = folders[start : start + _FOLDERS_A_CALL]
        found = _find(some, since, ("-maxdepth", "1"), ())
        if found is None:
            paths = [*some, *(f"{folder}/{name}" for folder in some for name in disk.names(folder))]
            found = [path for path in paths if is_newer(path, since)]
        changed += found
    return changed


def _find(
    folders: Sequence[str], since: int, before: Sequence[str], after: Sequence[str]
) -> list[str] | None:
    if os.name == "nt":
        return None
    with tempfile.NamedTemporaryFile(prefix="inquest-moment-") as moment:
        os.utime(moment.name, ns=(since, since))
        words = ["find", *folders, *before, "-cnewer", moment.name, "-print0", *after]
        try:
            done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True)
        except OSError:
            return None
    return None if done.returncode else os.fsdecode(done.stdout).split("\0")[:-1]
