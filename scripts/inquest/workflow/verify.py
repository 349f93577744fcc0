"""Proving the open case's fix, and recording the result."""

from __future__ import annotations

import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from inquest.case import events, rules
from inquest.execution.runners import find_suite
from inquest.execution.signature import Signature
from inquest.proof import own_files
from inquest.proof.bench import Bench
from inquest.proof.claim import Claim, Options, Proof, Red, Reproduction
from inquest.system import jobs, trust
from inquest.system.commands import Command
from inquest.system.errors import Refused
from inquest.system.records import from_json, to_json
from inquest.system.redaction import mask
from inquest.system.text import clip
from inquest.workflow import freshness
from inquest.workflow.cases import OpenCase
from inquest.workflow.proving import WaitOptions, awaited, unless_overtaken

DIFF_LIMIT = 20_000


@dataclass(frozen=True)
class _Request:
    root: Path
    debug_id: str
    session: str
    claim: Claim
    red: Red


def verify(open_case: OpenCase, options: Options, wait_options: WaitOptions) -> Proof:
    """The job records the proof itself, so `open_case` is out of date afterwards."""
    began = time.monotonic()
    proof, asked_of = _attend(open_case, options, wait_options)
    if not _is_of_other_files(open_case, proof, asked_of):
        return proof
    left = wait_options.seconds and max(wait_options.seconds - (time.monotonic() - began), 0)
    afresh = OpenCase(open_case.root, open_case.case.debug_id, open_case.session)
    return _attend(afresh, options, replace(wait_options, seconds=left))[0]


def _attend(open_case: OpenCase, options: Options, wait_options: WaitOptions) -> tuple[Proof, str]:
    """Start the job or join it. With its proof comes the tree that there was on asking."""
    rules.require_open(open_case.case)
    rules.require_answered(open_case.case)
    seen = _reproduction_of(open_case)
    claim = Claim(
        _replayed(open_case, seen, options),
        freshness.baseline_of(open_case),
        open_case.snapshots.take(),
        options,
    )
    claim = _with_suite(open_case, claim, seen)
    signature = from_json(Signature, seen.fingerprint)
    red = Red(seen.tree, signature, seen.failures, seen.runs, seen.own_files, freshness.written(open_case))
    request = _Request(open_case.root, open_case.case.debug_id, open_case.session, claim, red)
    identity = (replace(claim, tree=""), replace(red, written=()), _work_so_far(open_case, claim.tree, red))
    return awaited(_job_folder(open_case), identity, f"{__name__}:perform", request, wait_options), claim.tree


def _is_of_other_files(open_case: OpenCase, proof: Proof, asked_of: str) -> bool:
    """A job is joined whatever new data files hold, since its run may be writing them. Now that is known."""

    def edited(tree: str) -> set[str]:
        return {one.path for one in open_case.snapshots.changes(proof.tree, tree)}.difference(proof.written)

    # A file that a run had only for a while is gone from a second snapshot.
    return bool(proof.tree and (paths := edited(asked_of)) and paths & edited(open_case.snapshots.take()))


def is_running(open_case: OpenCase) -> bool:
    return jobs.is_running(_job_folder(open_case))


def stop(open_case: OpenCase) -> None:
    """End the case's proof, if one is running."""
    jobs.stop(_job_folder(open_case))


def perform(given: Any, tell: jobs.Progress) -> Any:
    """The job's own work."""
    from inquest.proof import recorded  # Slow to import, and of no use to a command that joins or closes.

    request = from_json(_Request, given)
    open_case = OpenCase(request.root, request.debug_id, request.session)
    seen = open_case.case.reproduction
    scripts = own_files.digests(request.red.own_files, open_case.root)  # An edit from here on makes it stale.
    with Bench(open_case.snapshots, request.debug_id, tell) as bench:
        proof = recorded.judge(bench, request.claim, request.red, freshness.cache_of(open_case))
    proof = unless_overtaken(proof, open_case.snapshots)
    event = replace(_event(open_case, request, proof), own_files=scripts)
    # A reproduction that was given meanwhile is not the one that this proves.
    open_case.decide(lambda case: [event] if case.reproduction == seen else [])
    return to_json(proof)


def _job_folder(open_case: OpenCase) -> Path:
    return open_case.layout.folder / "job"


def _reproduction_of(open_case: OpenCase) -> events.Reproduced:
    seen = open_case.case.reproduction
    if seen is None:
        raise Refused(
            "no_reproduction", "No command has been seen to fail, so nothing can be proved.", open_case.next
        )
    if not open_case.snapshots.has(seen.tree):
        raise _not_given_here(open_case, seen.command)
    return seen


def _replayed(open_case: OpenCase, seen: events.Reproduced, options: Options) -> Reproduction:
    command = _recalled(open_case, seen.key, seen.command)
    serve = _recalled(open_case, seen.serve_key, seen.serve) if seen.serve_key else None
    # A longer limit is meant for the suite when hanging is the bug.
    timeout = seen.timeout if seen.hang else options.timeout or seen.timeout
    return Reproduction(command, timeout, seen.match or None, serve, seen.ready or None, seen.hang, seen.once)


def _recalled(open_case: OpenCase, key: str, text: str) -> Command:
    command = trust.recall(open_case.root, key)
    if command is None:
        raise _not_given_here(open_case, text)
    return command


def _not_given_here(open_case: OpenCase, text: str) -> Refused:
    message = f"The stored command `{clip(text, 200)}` was not given in this checkout, so it won't be run."
    following = f"Read it, and if it is safe give it again: `inquest repro{open_case.id_flag} -- CMD`."
    return Refused("untrusted_command", message, following)


def _with_suite(open_case: OpenCase, claim: Claim, seen: events.Reproduced) -> Claim:
    """A bare `verify` runs only a suite that the user gave, or that `repro` named."""
    if claim.options.suite or claim.options.no_suite:
        return claim
    given = open_case.case.proof.suite_key if open_case.case.proof else ""
    if key := given or seen.suite_key:
        options = replace(claim.options, suite=_recalled(open_case, key, seen.suite))
        return replace(claim, options=options, suite_was_found=seen.suite_was_found and not given)
    found = find_suite(open_case.workdir, open_case.root)
    reason = f"`repro` found none. To run the one there is now, add --suite {found.text!r}" if found else ""
    return replace(
        claim, options=replace(claim.options, no_suite=reason or "none was found. Give one with --suite CMD")
    )


def _work_so_far(open_case: OpenCase, tree: str, red: Red) -> list[Any]:
    """The edits since red, less whatever a run under way may be writing."""
    changes = open_case.snapshots.changes(red.tree, tree)
    edits = [
        one for one in changes if own_files.is_code(one.path) or not (one.added or one.path in red.written)
    ]
    return [edits, own_files.digests(red.own_files, open_case.root)]


def _event(open_case: OpenCase, request: _Request, proof: Proof) -> events.Verified:
    patch = open_case.snapshots.patch(request.red.tree, proof.tree, proof.fix_files)
    suite = None if request.claim.suite_was_found else request.claim.options.suite
    earlier = open_case.case.proof.suite_key if open_case.case.proof else ""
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
        suite_key=trust.remember(open_case.root, suite) if suite else earlier,
    )
