"""Friction notes: what got in the way, one file each in the inbox."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from inquest.readers.front_matter import split_front_matter
from inquest.system.errors import BadInput
from inquest.system.files import read_text, write_atomic
from inquest.system.folders import store_of
from inquest.system.privacy import protect_store
from inquest.system.redaction import mask
from inquest.system.words import terms

_ALIKE = 0.6


@dataclass(frozen=True)
class FrictionNote:
    """One note. `source` is `step` for a debugger's complaint, and `inquest` for Inquest's own failure."""

    text: str
    source: str
    debug_id: str
    at: str
    path: Path


@dataclass(frozen=True)
class FrictionGroup:
    text: str
    source: str
    count: int
    debug_ids: tuple[str, ...]
    paths: tuple[Path, ...]


def write(root: Path, text: str, source: str, debug_id: str = "") -> Path:
    now = datetime.now(timezone.utc)
    path = store_of(root) / "inbox" / f"friction-{now:%Y%m%d-%H%M%S-%f}-{os.urandom(2).hex()}.md"
    values = {"format_version": 1, "source": source, "debug_id": debug_id, "at": f"{now:%Y-%m-%dT%H:%M:%SZ}"}
    front = "".join(f"{key}: {json.dumps(value)}\n" for key, value in values.items())
    protect_store(root)
    write_atomic(path, f"---\n{front}---\n\n{mask(text)}\n")
    return path


def read_all(root: Path) -> tuple[list[FrictionNote], list[str]]:
    notes, problems = [], []
    for path in sorted((store_of(root) / "inbox").glob("*.md")):
        try:
            values, body = split_front_matter(read_text(path))
        except (ValueError, BadInput) as error:
            problems.append(f"The note {path} was skipped: {str(error).rstrip('.')}.")
            continue
        source, debug_id, at = (str(values.get(key) or "") for key in ("source", "debug_id", "at"))
        notes.append(FrictionNote(body.strip(), source, debug_id, at, path))
    return notes, problems


def grouped(notes: list[FrictionNote]) -> list[FrictionGroup]:
    """The notes in groups that say much the same, the largest first."""
    groups: list[tuple[set[str], list[FrictionNote]]] = []
    for note in notes:
        words = {term for term in terms(note.text) if not term.isdigit()} or {note.text}
        alike = (members for first, members in groups if len(first & words) >= _ALIKE * len(first | words))
        if members := next(alike, None):
            members.append(note)
        else:
            groups.append((words, [note]))
    return sorted((_summary(members) for _, members in groups), key=lambda group: -group.count)


def _summary(notes: list[FrictionNote]) -> FrictionGroup:
    cases = tuple(dict.fromkeys(note.debug_id for note in notes if note.debug_id))
    return FrictionGroup(
        notes[-1].text, notes[-1].source, len(notes), cases, tuple(note.path for note in notes)
    )
