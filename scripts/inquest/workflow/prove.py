"""Proving a fix with no case. Nothing is written in the project."""

from __future__ import annotations

import hashlib
import os
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from inquest.execution.copies.ignored import large_ignored_notice
from inquest.execution.runners import find_suite
from inquest.execution.workspace import Workspace
from inquest.proof.model import Claim, Options, Proof, Reproduction
from inquest.system import git
from inquest.system.folders import state_folder
from inquest.system.jobs import Progress
from inquest.system.records import from_json, to_json
from inquest.system.snapshots import Snapshots
from inquest.workflow.proving import ProofRequest, WaitOptions, await_proof, with_settings, with_suite


def prove(
    root: Path, base: str | None, reproduction: Reproduction, options: Options, wait: WaitOptions
) -> Proof:
    commit = git.commit_of(root, base) if base and base != "HEAD" else git.head(root) or ""
    with tempfile.TemporaryDirectory(prefix="inquest-proof-") as home:
        snapshots = Snapshots(root, Path(home))
        tree, notice = snapshots.take(), large_ignored_notice(snapshots)
    claim = with_settings(Claim(reproduction, "", tree, options), root)
    request = ProofRequest(root, claim, base_commit=commit)
    return await_proof(_job_folder(root), request, f"{__name__}:perform", request, wait, notice)


def perform(given: Any, tell: Progress) -> Any:
    """The job's entry point. It takes its own snapshots, in a store that goes when the job does."""
    from inquest.proof.experiment import Experiment  # Slow to import, and only the job needs it.

    request = from_json(ProofRequest, given)
    with tempfile.TemporaryDirectory(prefix="inquest-proof-") as home:
        snapshots = Snapshots(request.root, Path(home, "snapshots"))
        claim = replace(
            request.claim, baseline=snapshots.of_revision(request.base_commit), tree=snapshots.take()
        )
        if not claim.options.names_suite:
            claim = with_suite(
                claim, find_suite(claim.reproduction.command.cwd, request.root), was_found=True
            )
        with Workspace(snapshots) as workspace:
            return to_json(Experiment(workspace, claim, Path(home), tell).prove())


def _job_folder(root: Path) -> Path:
    return state_folder("jobs") / hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
