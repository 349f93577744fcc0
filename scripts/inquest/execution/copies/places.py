"""Where copies live, who is using each, and when one is deleted."""

from __future__ import annotations

import hashlib
import os
import stat
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from inquest.execution.copies.disk import remove
from inquest.system.errors import BadInput
from inquest.system.folders import data_folder
from inquest.system.locks import is_held, locked

KEPT_SECONDS = 3 * 24 * 3600

_OWNER = "owner.lock"
# Names the project. It exists only while a kept copy is idle, so one whose owner was killed has none.
_IDLE = "resting"


@contextmanager
def claim(root: Path, keep: str) -> Iterator[Path]:
    """A folder for one copy, held until the block ends. If a kept one is busy, a temporary one is used."""
    parent = _copies_folder(root)
    with ExitStack() as stack:
        with locked(parent / "shelf.lock"):
            abandoned = [_rename_for_deletion(place) for place in parent.iterdir() if _is_abandoned(place)]
            kept = bool(keep) and not is_held(parent / _name(root, keep) / _OWNER)
            place = parent / (_name(root, keep) if kept else os.urandom(6).hex())
            if not kept:
                stack.callback(_delete, place)
            stack.enter_context(locked(place / _OWNER))
            (place / _IDLE).unlink(missing_ok=True)
        for folder in abandoned:
            _delete(folder)
        try:
            yield place
        finally:
            if kept:
                with suppress(OSError):
                    (place / _IDLE).write_bytes(os.fsencode(root))


def discard(root: Path, keep: str) -> None:
    parent = _copies_folder(root)
    place = parent / _name(root, keep)
    with locked(parent / "shelf.lock"):
        if not place.exists() or is_held(place / _OWNER):
            return
        place = _rename_for_deletion(place)
    _delete(place)


def outside_copy(place: Path, folder: Path) -> Path:
    """Where the copy at `place` keeps its version of a folder from outside the project."""
    parent = place / "outside" / _name(folder, "")
    parent.mkdir(parents=True, exist_ok=True)
    return parent / folder.name


def _copies_folder(root: Path) -> Path:
    """This user's private folder of copies. Its real path is used, since that is what programs print."""
    user = "" if sys.platform == "win32" else f"-{os.getuid()}"
    for base in (Path(tempfile.gettempdir()), data_folder()):
        parent = base.resolve() / f"inquest-copies{user}"
        if not parent.is_relative_to(root):
            parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if _is_private(parent):
                return parent
    message = f"There is no private temporary folder outside {root} to copy the project to."
    raise BadInput("no_place_for_copy", message, "Set TMPDIR to a folder of your own outside the project.")


def _is_private(folder: Path) -> bool:
    facts = folder.lstat()
    if sys.platform == "win32":
        return stat.S_ISDIR(facts.st_mode)
    return stat.S_ISDIR(facts.st_mode) and facts.st_uid == os.getuid() and not facts.st_mode & 0o022


def _name(root: Path, keep: str) -> str:
    return hashlib.sha256(os.fsencode(f"{root}\0{keep}")).hexdigest()[:12]


def _is_abandoned(place: Path) -> bool:
    if not place.is_dir() or is_held(place / _OWNER):
        return False
    try:
        project = os.fsdecode((place / _IDLE).read_bytes())
        return not os.path.isdir(project) or time.time() - (place / _IDLE).stat().st_mtime > KEPT_SECONDS
    except OSError:
        return True


def _rename_for_deletion(place: Path) -> Path:
    """Free the name at once, so that the slow removal needs no lock."""
    aside = place.with_name(os.urandom(6).hex())
    with suppress(OSError):
        (place / _IDLE).unlink(missing_ok=True)
        place.rename(aside)
    return aside


def _delete(place: Path) -> None:
    with suppress(OSError):  # What stays behind is abandoned, and the next claim tries again.
        remove(str(place))
