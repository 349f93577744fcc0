"""What `verify` and `prove` share: a proof runs as a job, so that it can outlast a shell call."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from inquest.proof import staleness
from inquest.proof.claim import Proof
from inquest.proof.verdict import CHECKS, Verdict, all_six, failed, skipped
from inquest.system import jobs
from inquest.system.records import from_json, to_json
from inquest.system.snapshots import Snapshots
from inquest.system.text import listed


@dataclass(frozen=True)
class WaitOptions:
    """How long to wait, with None for no limit, and where to tell of progress meanwhile."""

    seconds: float | None
    show: jobs.Progress


def awaited(folder: Path, identity: Any, entry: str, request: Any, wait_options: WaitOptions) -> Proof:
    """The proof, or one that says it is still running. The same `identity` joins a job under way."""
    key = hashlib.sha256(json.dumps(to_json(identity)).encode()).hexdigest()
    result = jobs.start_or_join(
        jobs.Job(folder, key, entry, to_json(request)), wait_options.seconds, wait_options.show
    )
    if result is not None:
        return from_json(Proof, result)
    detail = f"Not done yet. {jobs.stage(folder) or 'Starting'}."
    advice = "Run the same command again to wait for it. An edit meanwhile starts it afresh."
    return Proof("", tuple(skipped(name, detail, Verdict.RUNNING, advice) for name in CHECKS))


def unless_overtaken(proof: Proof, snapshots: Snapshots) -> Proof:
    """A proof that went stale while it ran must not be reported as if it held for the files as they are."""
    if not proof.verdict.holds:
        return proof
    stale, _ = staleness.since(snapshots, proof.tree, snapshots.take(), proof.fix_files, proof.written)
    if not stale:
        return proof
    detail = f"It passed, but {listed(stale)} changed while the proof ran."
    overtaken = failed(
        "green", Verdict.INCONCLUSIVE, detail, "Run this again, and edit nothing until it ends."
    )
    return replace(proof, checks=all_six([*proof.checks, overtaken]), observed=False)
