"""Commands that were given in this checkout, and so may be run again.

Journals and lessons travel, so they hold only a command's masked text and its key. The command itself
is in a private file that records its own inode and time. A moved project keeps both. A clone, an
archive or a copy doesn't, so what arrives that way is not run until someone gives it again.
"""

from __future__ import annotations

import hashlib
import json
import os
from pathlib import Path

from inquest.system.commands import Command
from inquest.system.files import replace_file, write_atomic
from inquest.system.folders import relative, store_of
from inquest.system.privacy import protect_store


def remember(root: Path, command: Command) -> str:
    """Trust the command from now on, and return its key."""
    key, record = key_of(root, command), _record(root, command)
    if recall(root, key) is None:
        protect_store(root)
        draft = _path(root, f"{key}-{os.getpid()}")
        write_atomic(draft, "", mode=0o600)
        made = draft.stat()
        with draft.open("w", encoding="utf-8") as file:
            json.dump({**record, "root": str(root), "stamp": _stamp(made)}, file)
            file.flush()
            os.fsync(file.fileno())
        os.utime(draft, ns=(made.st_atime_ns, made.st_mtime_ns))
        replace_file(draft, _path(root, key))
    return key


def key_of(root: Path, command: Command) -> str:
    return hashlib.sha256(json.dumps(_record(root, command)).encode()).hexdigest()[:20]


def recall(root: Path, key: str) -> Command | None:
    """The command, with a moved project's old path replaced. None when it wasn't given here."""
    if not key.isalnum():
        return None
    try:
        record = json.loads(_path(root, key).read_bytes())
        if record["stamp"] != _stamp(_path(root, key).stat()):
            return None
        words = tuple(word.replace(record["root"], str(root)) for word in record["words"])
        return Command(words, root / record["folder"], record["shell"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _record(root: Path, command: Command) -> dict[str, object]:
    return {"words": command.words, "shell": command.shell, "folder": relative(command.cwd, root)}


def _path(root: Path, key: str) -> Path:
    return store_of(root) / "commands" / f"{key}.json"


def _stamp(status: os.stat_result) -> list[int]:
    return [status.st_ino, status.st_mtime_ns]
