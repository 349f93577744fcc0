"""What the steps of one proof share."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from inquest.execution.runners import TestRun
from inquest.execution.shell import named_files
from inquest.execution.workspace import RunSpec, Workspace
from inquest.proof import shared_state
from inquest.proof.changes import edits_between
from inquest.proof.edits import Edit
from inquest.proof.model import Claim
from inquest.system.jobs import Progress


class ProofContext:
    """Runs a proof's commands in the copy, and keeps track of the files that they write.

    `cache` is a folder that lasts as long as the case. It holds the reproduction's own files as they were
    when it failed, and the suite's results on the baseline.
    """

    def __init__(self, workspace: Workspace, reproduction: RunSpec, cache: Path, tell: Progress) -> None:
        self._workspace, self._reproduction = workspace, reproduction
        self.snapshots, self.cache, self.tell = workspace.snapshots, cache, tell
        # The files that the reproduction's command names, and those that are its own and no part of the fix.
        self.named = tuple(named_files(reproduction.command, workspace.root))
        self.scripts: Sequence[str] = ()
        # New files of the fix that a run may turn out to write, and the files that runs have written.
        self.watched: Sequence[str] = ()
        self.written: set[str] = set()
        self.has_migration = False

    def edits(self, claim: Claim, since: str, but: Sequence[str] = ()) -> tuple[Edit, ...]:
        """The edits from the tree `since` to the claim's, less `but` and the files that runs wrote."""
        return edits_between(self.snapshots, since, claim.tree, claim.roles, {*but, *self.written})

    def reproduce(self, tree: str) -> TestRun:
        return self.run(self._reproduction, tree)

    def run(self, spec: RunSpec, tree: str, *, only: Sequence[str] = (), collect: bool = False) -> TestRun:
        """Run in the copy. When the fix has a migration, each run starts from a database without it."""
        plugins, before = [], None
        if self.has_migration:
            plugins = [shared_state.OWN_TEST_DATABASE]
            before = partial(shared_state.restore_databases, self.cache, self._workspace.copy.root)
        run = self._workspace.run(
            spec, tree, only=only, collect=collect, watch=self.watched, plugins=plugins, before=before
        )
        self.written.update(run.written)
        return run
