"""Proving the open case's fix, and recording the result."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from inquest.case import events, rules
from inquest.proof import own_files
from inquest.proof.bench import Bench
from inquest.proof.claim import Claim, Options, Proof, Red, Reproduction
from inquest.readers.runners import find_suite
from inquest.readers.signature import Signature
from inquest.system import jobs, trust
from inquest.system.commands import Command
from inquest.system.errors import Refused
from inquest.system.records import from_json, to_json
from inquest.system.redaction import mask
from inquest.system.text import clip
from inquest.workflow import freshness
from inquest.workflow.cases import Handle
from inquest.workflow.proving import Patience, awaited, unless_overtaken

DIFF_LIMIT = 20_000


@dataclass(frozen=True)
class _Request:
    root: Path
    debug_id: str
    session: str
    claim: Claim
    red: Red


def verify(handle: Handle, options: Options, patience: Patience) -> Proof:
    """The job records the proof itself, so `handle` is out of date afterwards."""
    began = time.monotonic()
    proof, asked_of = _attend(handle, options, patience)
    if not _is_of_other_files(handle, proof, asked_of):
        return proof
    left = patience.seconds and max(patience.seconds - (time.monotonic() - began), 0)
    afresh = Handle(handle.root, handle.case.debug_id, handle.session)
    return _attend(afresh, options, replace(patience, seconds=left))[0]


def _attend(handle: Handle, options: Options, patience: Patience) -> tuple[Proof, str]:
    """Start the job or join it. With its proof comes the tree that there was on asking."""
    rules.require_open(handle.case)
    rules.require_answered(handle.case)
    seen = _reproduction_of(handle)
    claim = Claim(
        _replayed(handle, seen, options), freshness.baseline_of(handle), handle.snapshots.take(), options
    )
    claim = _with_suite(handle, claim, seen)
    signature = from_json(Signature, seen.fingerprint)
    red = Red(seen.tree, signature, seen.failures, seen.runs, seen.own_files, freshness.written(handle))
    request = _Request(handle.root, handle.case.debug_id, handle.session, claim, red)
    identity = (replace(claim, tree=""), replace(red, written=()), _work_so_far(handle, claim.tree, red))
    return awaited(_job_folder(handle), identity, f"{__name__}:perform", request, patience), claim.tree


def _is_of_other_files(handle: Handle, proof: Proof, asked_of: str) -> bool:
    """A job is joined whatever new data files hold, since its run may be writing them. Now that is known."""

    def edited(tree: str) -> set[str]:
        return {one.path for one in handle.snapshots.changes(proof.tree, tree)}.difference(proof.written)

    # A file that a run had only for a while is gone from a second snapshot.
    return bool(proof.tree and (paths := edited(asked_of)) and paths & edited(handle.snapshots.take()))


def is_running(handle: Handle) -> bool:
    return jobs.is_running(_job_folder(handle))


def stop(handle: Handle) -> None:
    """End the case's proof, if one is running."""
    jobs.stop(_job_folder(handle))


def perform(given: Any, tell: jobs.Progress) -> Any:
    """The job's own work."""
    from inquest.proof import recorded  # Slow to import, and of no use to a command that joins or closes.

    request = from_json(_Request, given)
    handle = Handle(request.root, request.debug_id, request.session)
    seen = handle.case.reproduction
    scripts = own_files.digests(request.red.own_files, handle.root)  # An edit from here on makes it stale.
    with Bench(handle.snapshots, request.debug_id, tell) as bench:
        proof = recorded.judge(bench, request.claim, request.red, freshness.cache_of(handle))
    proof = unless_overtaken(proof, handle.snapshots)
    event = replace(_event(handle, request, proof), own_files=scripts)
    # A reproduction that was given meanwhile is not the one that this proves.
    handle.decide(lambda case: [event] if case.reproduction == seen else [])
    return to_json(proof)


def _job_folder(handle: Handle) -> Path:
    return handle.layout.folder / "job"


def _reproduction_of(handle: Handle) -> events.Reproduced:
    seen = handle.case.reproduction
    if seen is None:
        raise Refused(
            "no_reproduction", "No command has been seen to fail, so nothing can be proved.", handle.next
        )
    if not handle.snapshots.has(seen.tree):
        raise _not_given_here(handle, seen.command)
    return seen


def _replayed(handle: Handle, seen: events.Reproduced, options: Options) -> Reproduction:
    command = _recalled(handle, seen.key, seen.command)
    serve = _recalled(handle, seen.serve_key, seen.serve) if seen.serve_key else None
    # A longer limit is meant for the suite when hanging is the bug.
    timeout = seen.timeout if seen.hang else options.timeout or seen.timeout
    return Reproduction(command, timeout, seen.match or None, serve, seen.ready or None, seen.hang, seen.once)


def _recalled(handle: Handle, key: str, text: str) -> Command:
    command = trust.recall(handle.root, key)
    if command is None:
        raise _not_given_here(handle, text)
    return command


def _not_given_here(handle: Handle, text: str) -> Refused:
    message = f"The stored command `{clip(text, 200)}` was not given in this checkout, so it won't be run."
    following = f"Read it, and if it is safe give it again: `inquest repro{handle.id_flag} -- CMD`."
    return Refused("untrusted_command", message, following)


def _with_suite(handle: Handle, claim: Claim, seen: events.Reproduced) -> Claim:
    """A bare `verify` runs only a suite that the user gave, or that `repro` named."""
    if claim.options.suite or claim.options.no_suite:
        return claim
    given = handle.case.proof.suite_key if handle.case.proof else ""
    if key := given or seen.suite_key:
        options = replace(claim.options, suite=_recalled(handle, key, seen.suite))
        return replace(claim, options=options, suite_was_found=seen.suite_was_found and not given)
    found = find_suite(handle.workdir, handle.root)
    reason = f"`repro` found none. To run the one there is now, add --suite {found.text!r}" if found else ""
    return replace(
        claim, options=replace(claim.options, no_suite=reason or "none was found. Give one with --suite CMD")
    )


def _work_so_far(handle: Handle, tree: str, red: Red) -> list[Any]:
    """The edits since red, less whatever a run under way may be writing."""
    changes = handle.snapshots.changes(red.tree, tree)
    edits = [
        one for one in changes if own_files.is_code(one.path) or not (one.added or one.path in red.written)
    ]
    return [edits, own_files.digests(red.own_files, handle.root)]


def _event(handle: Handle, request: _Request, proof: Proof) -> events.Verified:
    patch = handle.snapshots.patch(request.red.tree, proof.tree, proof.fix_files)
    suite = None if request.claim.suite_was_found else request.claim.options.suite
    earlier = handle.case.proof.suite_key if handle.case.proof else ""
    return events.Verified(
        verdict=proof.verdict.value,
        tree=proof.tree,
        checks=tuple(events.CheckResult(one.name, one.status.value, one.detail) for one in proof.checks),
        fix_files=proof.fix_files,
        caveats=proof.caveats,
        runs=tuple(events.RunResult(one.name, one.exit_code, one.output) for one in proof.excerpts),
        diff=clip(mask(patch[: 4 * DIFF_LIMIT].decode(errors="replace")), DIFF_LIMIT),
        caveat_details=tuple(note.detail for note in proof.notes),
        observed=proof.observed,
        written=proof.written,
        suite_key=trust.remember(handle.root, suite) if suite else earlier,
    )
