"""Where copies live, who is using each, and when one is deleted."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from inquest.execution.copies import disk
from inquest.system.errors import BadInput, InquestError
from inquest.system.files import read_or_empty
from inquest.system.folders import data_folder, is_private, store_of, user_suffix
from inquest.system.locks import is_held, locked

KEPT_SECONDS = 3 * 24 * 3600
KEPT_GB = 5.0
# The copy's state. A copy is kept only if its user leaves this file in it.
STATE = "ledger"

_OWNER = "owner.lock"
# Names the path that the copy is kept for: its case's marker, or else its project. It exists only while a
# kept copy is idle, so one whose owner was killed has none.
_IDLE = "resting"
_SIZE = "size"


@contextmanager
def claim(root: Path, keep: str) -> Iterator[Path]:
    """A folder for one copy, held until the block ends. If a kept one is busy, a temporary one is used."""
    parent, marker = _copies_folder(root), store_of(root) / "open" / keep
    kept_for = marker if marker.is_file() else root
    with ExitStack() as stack:
        with locked(parent / "shelf.lock"):
            abandoned = _set_abandoned_aside(parent)
            kept = bool(keep) and not is_held(parent / _name(root, keep) / _OWNER)
            place = parent / (_name(root, keep) if kept else os.urandom(6).hex())
            stack.callback(lambda: _keep_within_cap(parent) if kept else _delete(place))
            stack.enter_context(locked(place / _OWNER))
            (place / _IDLE).unlink(missing_ok=True)
        for folder in abandoned:
            _delete(folder)
        try:
            yield place
        finally:
            if kept and (place / STATE).exists() and kept_for.exists():
                with suppress(OSError):
                    (place / _SIZE).write_text(str(disk.size_of(str(place))))
                    (place / _IDLE).write_bytes(os.fsencode(kept_for))


def discard(root: Path, keep: str) -> None:
    """Free a kept copy's name at once. Its files go in the background."""
    with suppress(OSError, InquestError):  # One that stays is abandoned, and the next claim removes it.
        parent = _copies_folder(root)
        place = parent / _name(root, keep)
        with locked(parent / "shelf.lock"):
            if place.exists() and not is_held(place / _OWNER):
                disk.remove_in_background(str(_rename_for_deletion(place)))


def remove_abandoned(root: Path) -> list[Path]:
    """Remove the copies, of any project, that nothing will use again. Returns where they were."""
    parent = _copies_folder(root)
    with locked(parent / "shelf.lock"):
        abandoned = _set_abandoned_aside(parent)
    for folder in abandoned:
        _delete(folder)
    return abandoned


def _keep_within_cap(parent: Path) -> None:
    """Remove abandoned copies, and the least recently used of those that together pass the cap."""
    with locked(parent / "shelf.lock"):
        unwanted, room = _set_abandoned_aside(parent), _cap(parent)
        for note in sorted(parent.glob(f"*/{_IDLE}"), key=lambda note: -note.stat().st_mtime_ns):
            recorded = read_or_empty(note.with_name(_SIZE))
            size = int(recorded) if recorded.isdecimal() else disk.size_of(str(note.parent))
            if size <= room:
                room -= size
            elif not is_held(note.with_name(_OWNER)):
                unwanted.append(_rename_for_deletion(note.parent))
    for folder in unwanted:
        _delete(folder)


def _cap(parent: Path) -> float:
    """The most bytes that kept copies may take. A small disk, such as one in memory, allows less."""
    given = os.environ.get("INQUEST_KEEP_GB", "")
    if re.fullmatch(r"\d+\.?\d*|\.\d+", given):
        return float(given) * 2**30
    return min(KEPT_GB * 2**30, shutil.disk_usage(parent).total / 4)


def _set_abandoned_aside(parent: Path) -> list[Path]:
    return [_rename_for_deletion(place) for place in list(parent.iterdir()) if _is_abandoned(place)]


def outside_copy(place: Path, folder: Path) -> Path:
    """Where the copy at `place` keeps its version of a folder from outside the project."""
    parent = place / "outside" / _name(folder, "")
    parent.mkdir(parents=True, exist_ok=True)
    return parent / folder.name


def _copies_folder(root: Path) -> Path:
    """This user's private folder of copies. Its real path is used, since that is what programs print."""
    for base in (Path(tempfile.gettempdir()), data_folder()):
        parent = base.resolve() / f"inquest-copies{user_suffix()}"
        if not parent.is_relative_to(root):
            parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if is_private(parent):
                return parent
    message = f"There is no private temporary folder outside {root} to copy the project to."
    raise BadInput("no_place_for_copy", message, "Set TMPDIR to a folder of your own outside the project.")


def _name(root: Path, keep: str) -> str:
    return hashlib.sha256(os.fsencode(f"{root}\0{keep}")).hexdigest()[:12]


def _is_abandoned(place: Path) -> bool:
    if not place.is_dir() or is_held(place / _OWNER):
        return False
    try:
        kept_for = os.fsdecode((place / _IDLE).read_bytes())
        return not os.path.exists(kept_for) or time.time() - (place / _IDLE).stat().st_mtime > KEPT_SECONDS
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
        disk.remove(str(place))
