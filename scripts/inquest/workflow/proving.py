"""What `verify` and `prove` share: the request, the choice of suite, and the background job."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from inquest.execution.roles import Role
from inquest.proof.edits import RoleOverrides
from inquest.proof.model import CHECKS, SUITE_STAGE, Claim, Proof, Verdict, skipped
from inquest.system import jobs, settings
from inquest.system.commands import Command
from inquest.system.records import from_json, to_json

NO_SUITE_FOUND = "none was found. Give one with --suite CMD"


@dataclass(frozen=True)
class WaitOptions:
    """How long to wait for a proof, with None for no limit, and where to report progress meanwhile."""

    seconds: float | None
    show: jobs.Progress


@dataclass(frozen=True)
class ProofRequest:
    """What a proof's job is given. A case's proof has its `debug_id`; one with no case has `base_commit`."""

    root: Path
    claim: Claim
    debug_id: str = ""
    session: str = ""
    base_commit: str = ""


def configured_roles(root: Path) -> RoleOverrides:
    """The `[roles]` table of the settings."""
    return RoleOverrides({pattern: Role(name) for pattern, name in settings.load(root).roles.items()})


def with_settings(claim: Claim, root: Path) -> Claim:
    return replace(claim, roles=configured_roles(root), suite_budget=settings.load(root).suite_budget)


def with_suite(claim: Claim, suite: Command | None, was_found: bool, why_none: str = NO_SUITE_FOUND) -> Claim:
    """The claim with the suite to run when the flags name none."""
    options = replace(claim.options, suite=suite, no_suite="" if suite else why_none)
    return replace(claim, options=options, suite_was_found=was_found)


def await_proof(
    folder: Path, identity: Any, entry: str, request: ProofRequest, wait: WaitOptions, notice: str
) -> Proof:
    """The proof, or one that says it is still running. The same `identity` joins a job that is under way.

    A `notice` is shown before the job starts, and again among the warnings.
    """
    notices = (notice,) if notice else ()
    if notice:
        wait.show(notice)
    key = hashlib.sha256(json.dumps(to_json(identity)).encode()).hexdigest()
    result = jobs.start_or_join(jobs.Job(folder, key, entry, to_json(request)), wait.seconds, wait.show)
    if result is not None:
        proof = from_json(Proof, result)
        return replace(proof, warnings=(*proof.warnings, *notices, *settings.load(request.root).problems))
    stage = jobs.stage(folder) or "Starting"
    detail = f"Not done yet. {stage}."
    advice = "Run the same command again to wait for it. An edit meanwhile starts it afresh."
    if stage.startswith(SUITE_STAGE):
        advice += " If the whole suite takes many minutes, give the part that concerns the fix: --suite CMD."
    return Proof(
        "", tuple(skipped(name, detail, Verdict.RUNNING, advice) for name in CHECKS), warnings=notices
    )
