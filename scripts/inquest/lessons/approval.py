"""Approving a lesson's reproduction to run here. A lesson can come from anyone, and can change in a merge."""

from __future__ import annotations

import json
from pathlib import Path

from inquest.lessons.lesson import Replay
from inquest.system import trust
from inquest.system.commands import Command
from inquest.system.records import to_json


def approve(root: Path, replay: Replay) -> None:
    trust.remember(root, _as_command(root, replay))


def is_approved(root: Path, replay: Replay) -> bool:
    return trust.recall(root, trust.key_of(root, _as_command(root, replay))) is not None


def _as_command(root: Path, replay: Replay) -> Command:
    """A command made of all that decides what runs, so that any edit needs a new approval."""
    what = (
        replay.command,
        replay.folder,
        replay.key,
        replay.serve,
        replay.ready,
        replay.once,
        replay.scripts,
    )
    return Command(("lesson", json.dumps(to_json(what), sort_keys=True)), root)
