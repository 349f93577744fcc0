"""Which of today's files go along to an older tree, so that today's test can run there."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from inquest.execution.roles import Role, role_of
from inquest.execution.shell import named_files
from inquest.system.commands import Command
from inquest.system.snapshots import Change

_TESTING = (Role.TEST, Role.SUPPORT, Role.SNAPSHOT, Role.SETTINGS)


def tests_among(changes: Iterable[Change]) -> set[str]:
    return {change.path for change in changes if role_of(change.path) in _TESTING}


def new_and_named(changes: Iterable[Change], command: Command, root: Path) -> set[str]:
    """The added files that the command names, as a path or as a Python module."""
    named = named_files(command, root)
    return {change.path for change in changes if change.added and change.path in named}
