"""Proving a fix with no case. Nothing is written in the project."""

from __future__ import annotations

import hashlib
import os
import tempfile
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from inquest.execution.runners import find_suite
from inquest.proof import unrecorded
from inquest.proof.bench import Bench
from inquest.proof.claim import Claim, Options, Proof, Reproduction
from inquest.system import git
from inquest.system.folders import data_folder
from inquest.system.jobs import Progress
from inquest.system.records import from_json, to_json
from inquest.system.snapshots import Snapshots
from inquest.workflow.proving import WaitOptions, awaited, unless_overtaken


@dataclass(frozen=True)
class _Request:
    root: Path
    commit: str
    reproduction: Reproduction
    options: Options


def prove(
    root: Path, base: str | None, reproduction: Reproduction, options: Options, wait_options: WaitOptions
) -> Proof:
    commit = git.commit_of(root, base) if base and base != "HEAD" else git.head(root) or ""
    request = _Request(root, commit, reproduction, options)
    with tempfile.TemporaryDirectory(prefix="inquest-proof-") as home:
        tree = Snapshots(root, Path(home)).take()
    return awaited(_job_folder(root), (request, tree), f"{__name__}:perform", request, wait_options)


def _job_folder(root: Path) -> Path:
    """In Inquest's own folder. Where a sandbox forbids that, a job can run but can't be joined."""
    name = hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
    with suppress(OSError):
        (data_folder() / "jobs").mkdir(parents=True, exist_ok=True)
        if os.access(data_folder() / "jobs", os.W_OK):
            return data_folder() / "jobs" / name
    return Path(tempfile.mkdtemp(prefix="inquest-jobs-"), name)


def perform(given: Any, tell: Progress) -> Any:
    """The job's own work."""
    request = from_json(_Request, given)
    with tempfile.TemporaryDirectory(prefix="inquest-proof-") as home:
        snapshots = Snapshots(request.root, Path(home, "snapshots"))
        claim = Claim(
            request.reproduction, snapshots.of_revision(request.commit), snapshots.take(), request.options
        )
        with Bench(snapshots, "", tell) as bench:
            proof = unrecorded.judge(bench, _with_suite(claim, request.root), Path(home))
        return to_json(unless_overtaken(proof, snapshots))


def _with_suite(claim: Claim, root: Path) -> Claim:
    if claim.options.suite or claim.options.no_suite:
        return claim
    suite = find_suite(claim.reproduction.command.cwd, root)
    options = replace(claim.options, suite=suite, no_suite="none was found. Give one with --suite CMD")
    return replace(claim, options=options, suite_was_found=True)
