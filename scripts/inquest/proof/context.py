"""What the steps of one proof share."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from inquest.execution.runners import TestRun
from inquest.execution.shell import named_files
from inquest.execution.workspace import RunSpec, Workspace
from inquest.proof import shared_state
from inquest.proof.changes import edits_between
from inquest.proof.edits import Edit
from inquest.proof.model import Claim
from inquest.system.jobs import Progress

# A syntax error in any language or data format, shells included.
_CANARY = b") ] } \"'` inquest canary: this file was broken on purpose\n"


class ProofContext:
    """Runs a proof's commands in the copy, and keeps track of the files that they write.

    `cache` is a folder that lasts as long as the case. It holds the reproduction's own files as they were
    when it failed, and the suite's results on the baseline.
    """

    def __init__(self, workspace: Workspace, reproduction: RunSpec, cache: Path, tell: Progress) -> None:
        self._workspace, self.reproduction = workspace, reproduction
        self.snapshots, self.cache, self.tell = workspace.snapshots, cache, tell
        # The files that the reproduction's command names, and those that are its own and no part of the fix.
        self.named = tuple(named_files(reproduction.command, workspace.root))
        self.scripts: Sequence[str] = ()
        # New files of the fix that a run may turn out to write, and the files that runs have written.
        self.watched: Sequence[str] = ()
        self.written: set[str] = set()
        # The files of the fix, and whether it is the reproduction that applies its migration.
        self.fix: Sequence[str] = ()
        self.reproduction_migrates = False

    def edits(self, claim: Claim, since: str, but: Sequence[str] = ()) -> tuple[Edit, ...]:
        """The edits from the tree `since` to the claim's, less `but` and the files that runs wrote."""
        return edits_between(self.snapshots, since, claim.tree, claim.roles, {*but, *self.written})

    def reproduce(self, tree: str) -> TestRun:
        return self.run(self.reproduction, tree)

    def broken(self, tree: str, paths: Sequence[str]) -> str:
        """`tree` with these files broken on purpose. A command that doesn't notice never reads them."""
        return self.snapshots.overlay(tree, dict.fromkeys(paths, _CANARY))

    def run(self, spec: RunSpec, tree: str, *, only: Sequence[str] = (), collect: bool = False) -> TestRun:
        """Run in the copy. When the fix has a migration, each run starts from a database without it."""

        def before() -> None:
            if self.reproduction_migrates and spec.command != self.reproduction.command:
                self.reproduce(tree)
            elif any(map(shared_state.is_migration, self.fix)):
                shared_state.restore_databases(self.cache, self._workspace.copy.root)

        plugins = [shared_state.own_test_database(self.fix)]
        run = self._workspace.run(
            spec, tree, only=only, collect=collect, watch=self.watched, plugins=plugins, before=before
        )
        self.written.update(run.written)
        return run
