"""A recorded login's cookies, and a reproduction's passwords: kept outside the project, for their owner."""

from __future__ import annotations

import json
import os
import re
import time
from contextlib import suppress
from pathlib import Path

from inquest.system.files import read_or_empty, write_atomic
from inquest.system.folders import data_folder

KEPT_SECONDS = 7 * 24 * 3600

_KEPT = "BROWSE_KEPT_"


def new_login(debug_id: str) -> Path:
    """Where to save one. Its stem is the name by which a steps file asks for it."""
    _folder().mkdir(parents=True, exist_ok=True, mode=0o700)
    return _folder() / f"{debug_id or 'no-case'}-{os.urandom(6).hex()}.json"


def saved_login(name: str) -> Path | None:
    path = _folder() / f"{name}.json"
    return path if re.fullmatch(r"[\w-]{1,100}", name) and path.is_file() else None


def keep_password(debug_id: str, password: str) -> str:
    """Save a password until the case ends, and return the name of the variable that stands for it."""
    path = new_login(debug_id)
    write_atomic(path, json.dumps(password), mode=0o600)
    return _KEPT + path.stem.rpartition("-")[2]


def kept_password(variable: str) -> str:
    for path in (
        _folder().glob(f"*-{variable.removeprefix(_KEPT)}.json") if variable.startswith(_KEPT) else ()
    ):
        with suppress(ValueError):
            return str(json.loads(read_or_empty(path)))
    return ""


def forget_logins(debug_id: str = "") -> None:
    """Delete the case's logins, and any that is more than a week old."""
    for path in _folder().glob("*.json"):
        with suppress(OSError):
            if path.stem.rpartition("-")[0] == debug_id or time.time() - path.stat().st_mtime > KEPT_SECONDS:
                path.unlink()


def _folder() -> Path:
    return data_folder() / "logins"
