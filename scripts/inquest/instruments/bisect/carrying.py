"""Which of today's files go along to an older tree, so that today's test can run there."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from inquest.readers.roles import Role, role_of
from inquest.system.commands import Command
from inquest.system.folders import relative
from inquest.system.snapshots import Change

_TESTING = (Role.TEST, Role.SUPPORT, Role.SNAPSHOT, Role.SETTINGS)


def tests_among(changes: Iterable[Change]) -> set[str]:
    return {change.path for change in changes if role_of(change.path) in _TESTING}


def new_and_named(changes: Iterable[Change], command: Command, root: Path) -> set[str]:
    """The added files that the command names, as a path or as a Python module."""
    words = {*command.words, *re.split(r"""[\s'"=:;&|<>()]+""", " ".join(command.words))}
    words |= {word.replace(".", "/") + ".py" for word in words}
    named = {relative(Path(os.path.normpath(command.cwd / word)), root) for word in words}
    return {change.path for change in changes if change.added and change.path in named}
