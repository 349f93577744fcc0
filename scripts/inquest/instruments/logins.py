"""The cookies and storage of a recorded login. They stay outside the project, for their owner only."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from inquest.system.folders import data_folder

KEPT_SECONDS = 7 * 24 * 3600


def new_login(debug_id: str) -> Path:
    """Where to save one. Its stem is the name by which a steps file asks for it."""
    _folder().mkdir(parents=True, exist_ok=True, mode=0o700)
    return _folder() / f"{debug_id or 'no-case'}-{os.urandom(6).hex()}.json"


def saved_login(name: str) -> Path | None:
    path = _folder() / f"{name}.json"
    return path if re.fullmatch(r"[\w-]{1,100}", name) and path.is_file() else None


def forget_logins(debug_id: str = "") -> None:
    """Delete the case's logins, and any that is more than a week old."""
    for path in _folder().glob("*.json"):
        with suppress(OSError):
            if path.stem.rpartition("-")[0] == debug_id or time.time() - path.stat().st_mtime > KEPT_SECONDS:
                path.unlink()


def _folder() -> Path:
    return data_folder() / "logins"
