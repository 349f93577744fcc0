"""Remembering which notices the hooks have given, as empty files outside the project."""

from __future__ import annotations

import os
import time

from inquest.system.places import data_path, names_in

# The host deletes a conversation after 30 days, and with it any need to remember.
_KEPT_SECONDS = 45 * 24 * 3600


def is_capture() -> bool:
    """Whether `inquest prompt extract` runs the host, in which case nothing is written or used up."""
    return bool(os.environ.get("INQUEST_CAPTURE"))


def folder(name: str) -> str:
    return os.path.join(os.environ.get("CLAUDE_PLUGIN_DATA") or data_path(), name)


def file_name(*parts: str) -> str:
    """A safe file name for any text. It is a remainder by a large prime, as `hashlib` is slow to import."""
    number = int.from_bytes("\n".join(parts).encode("utf-8", "replace"), "big")
    return f"{number % (2**128 - 159):032x}"


def has(*key: str) -> bool:
    return os.path.exists(os.path.join(folder("said"), file_name(*key)))


def claim(*key: str) -> bool:
    """Whether this is the first call with these names, even in a race.

    Always true where nothing can be written.
    """
    if has(*key):
        return False
    if is_capture():
        return True
    try:
        os.makedirs(folder("said"), exist_ok=True)
        _remove_expired()
        os.close(os.open(os.path.join(folder("said"), file_name(*key)), os.O_CREAT | os.O_EXCL, 0o600))
    except OSError:
        return not has(*key)
    return True


def _remove_expired() -> None:
    for name in names_in(folder("said")):
        path = os.path.join(folder("said"), name)
        try:
            if time.time() - os.path.getmtime(path) > _KEPT_SECONDS:
                os.unlink(path)
        except FileNotFoundError:  # Another hook was quicker.
            continue
