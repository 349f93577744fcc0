"""What is remembered about a copy from one run to the next."""

from __future__ import annotations

import json
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from inquest.execution.copies.changed_files import SECOND
from inquest.system.files import write_atomic


@dataclass
class CopyState:
    """Moments are in nanoseconds. With no `tree`, nothing is known of the files."""

    born: int = field(default_factory=lambda: (int(time.time()) - 2) * SECOND)
    tree: str = ""
    shown_at: int = 0
    # The paths of the tree's files, by their folder.
    files_in: dict[str, set[str]] = field(default_factory=dict)
    mirrored: list[str] = field(default_factory=list)
    # Each folder's inode and mode, which tell it from another that was moved into its place.
    folders: dict[str, list[int]] = field(default_factory=dict)
    # The whole second of the first filling, and the latest that each script has been dated since.
    filled_in: int = 0
    dated: dict[str, int] = field(default_factory=dict)
    # For each bulky folder: its source's inode, and when its last update began and ended.
    updates: dict[str, list[int]] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path) -> CopyState:
        with suppress(OSError, ValueError, TypeError):
            state = cls(**json.loads(path.read_bytes()))
            state.files_in = {folder: set(paths) for folder, paths in state.files_in.items()}
            return state
        return cls()

    def save(self, path: Path) -> None:
        write_atomic(path, json.dumps(vars(self), default=list))
