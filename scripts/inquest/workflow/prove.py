"""Proving a fix with no case. Nothing is written in the project."""

from __future__ import annotations

import hashlib
import os
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from inquest.proof import unrecorded
from inquest.proof.bench import Bench
from inquest.proof.claim import Claim, Options, Proof, Reproduction
from inquest.readers.runners import find_suite
from inquest.system import git
from inquest.system.folders import data_folder
from inquest.system.jobs import Progress
from inquest.system.records import from_json, to_json
from inquest.system.snapshots import Snapshots
from inquest.workflow.proving import Patience, awaited, unless_overtaken


@dataclass(frozen=True)
class _Request:
    root: Path
    commit: str
    reproduction: Reproduction
    options: Options


def prove(
    root: Path, base: str | None, reproduction: Reproduction, options: Options, patience: Patience
) -> Proof:
    commit = git.commit_of(root, base) if base and base != "HEAD" else git.head(root) or ""
    request = _Request(root, commit, reproduction, options)
    with tempfile.TemporaryDirectory(prefix="inquest-proof-") as home:
        tree = Snapshots(root, Path(home)).take()
    folder = data_folder() / "jobs" / hashlib.sha256(os.fsencode(root)).hexdigest()[:16]
    return awaited(folder, (request, tree), f"{__name__}:perform", request, patience)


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
