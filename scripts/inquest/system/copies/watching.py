"""Finding what has changed on disk since a moment, by the time that no program can set back.

`find` looks at files several times faster than Python does, so it is used where there is one.
"""

from __future__ import annotations

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence

from inquest.system.copies import disk

SECOND = 10**9
# The clock that dates files lags the real one by less than this.
TICK = 12 * 10**6

_FOLDERS_A_CALL = 1000


def mark(folder: str) -> int:
    """A moment after every write so far in `folder`'s file system, and before any to come."""
    moment = time.time_ns()
    whole_seconds = os.lstat(folder).st_ctime_ns % SECOND == 0
    time.sleep((2 * SECOND if whole_seconds else TICK) / SECOND)
    return moment


def changed_in(folders: Sequence[str], since: int) -> set[str]:
    """Which of these folders, and of what is directly in them, have been changed."""
    changed: set[str] = set()
    for start in range(0, len(folders), _FOLDERS_A_CALL):
        some = folders[start : start + _FOLDERS_A_CALL]
        found = _find(some, since, ("-maxdepth", "1"), ())
        if found is None:
            paths = [*some, *(f"{folder}/{name}" for folder in some for name in disk.listing(folder))]
            found = [path for path in paths if _is_newer(disk.look(path), since)]
        changed.update(found)
    return changed


def is_untouched(folder: str, since: int) -> bool:
    """True only when it is sure that nothing has changed, at any depth."""
    return _find([folder], since, (), ("-quit",)) == []


def _is_newer(facts: os.stat_result | None, since: int) -> bool:
    # On Windows the "change time" is the time of creation.
    return facts is None or max(facts.st_ctime_ns, facts.st_mtime_ns if os.name == "nt" else 0) > since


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
