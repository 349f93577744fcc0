"""A loaded case: its state, its files, and recording what happens to it."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from inquest.case import store
from inquest.case.events import Event
from inquest.case.guidance import next_step
from inquest.case.layout import Layout
from inquest.case.state import Case
from inquest.system.commands import Command
from inquest.system.folders import relative, store_of
from inquest.system.privacy import protect_existing_store
from inquest.system.redaction import add_project
from inquest.system.snapshots import Snapshots


def conversation() -> str:
    """The id of the Claude Code conversation that runs this command, or "" outside one."""
    return os.environ.get("CLAUDE_CODE_SESSION_ID", "")


def snapshots_of(root: Path) -> Snapshots:
    return Snapshots(root, store_of(root) / "snapshots")


class OpenCase:
    """A case that a command works on.

    `case` is the state as of the last read or write. `warnings` are for the reply.
    """

    def __init__(self, root: Path, debug_id: str, session: str | None = None) -> None:
        protect_existing_store(root)
        add_project(str(root))
        self.root = root
        self.layout = Layout(root, debug_id)
        self.session = conversation() if session is None else session
        loaded = store.load(self.layout)
        self.case = loaded.case
        self.warnings = list(loaded.warnings)

    @cached_property
    def snapshots(self) -> Snapshots:
        return snapshots_of(self.root)

    @property
    def workdir(self) -> Path:
        return self.root / self.case.started.workdir

    def record(self, *events: Event) -> None:
        """Append the events, all or none. Raises if the case's rules refuse one."""
        self.decide(lambda _: events)

    def decide(self, choose: Callable[[Case], Sequence[Event]]) -> None:
        """Like `record`, for events that depend on the state: `choose` sees it under the lock."""
        loaded = store.change(self.layout, self.session, choose)
        self.case = loaded.case
        self.warnings += [warning for warning in loaded.warnings if warning not in self.warnings]

    def new_log(self, name: str, suffix: str = ".log") -> Path:
        self.layout.logs.mkdir(exist_ok=True)
        return self.layout.logs / f"{len(self.case.entries):03}-{name}-{os.urandom(2).hex()}{suffix}"

    def short(self, path: Path | None) -> str:
        """The path relative to the project's root, as events hold it."""
        return relative(path, self.root) if path else ""

    def folder_for(self, given: Path) -> Path:
        """The folder to run in: `given` if it is in the project, else the one where the case was started."""
        return given if given.is_relative_to(self.root) else self.workdir

    def in_case_folder(self, command: Command) -> Command:
        """The command, moved to the case's folder if it was given outside the project."""
        return replace(command, cwd=self.folder_for(command.cwd))

    @property
    def needs_id(self) -> bool:
        """Whether a command with no `--debug-id` could miss this case."""
        if self.case.in_cycle or self.case.started.batch or self.case.session not in ("", self.session):
            return True
        others = [Layout(self.root, one) for one in store.marked_open(self.root) if one != self.case.debug_id]
        return any(
            not self.session or store.owner(other) in (self.session, self.case.session) for other in others
        )

    @property
    def id_flag(self) -> str:
        """What to put after a command's name in a `Next:` line."""
        return f" --debug-id {self.case.debug_id}" if self.needs_id else ""

    @property
    def next(self) -> str:
        return next_step(self.case, self.needs_id)
