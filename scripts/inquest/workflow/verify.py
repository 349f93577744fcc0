"""Proving the open case's fix, and recording the result."""

from __future__ import annotations

import base64
import shlex
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from inquest.case import events, rules
from inquest.case.challenges import ChallengeStatus
from inquest.case.state import Case
from inquest.execution.copies.ignored import large_ignored_notice
from inquest.execution.runners import find_suite
from inquest.execution.signature import Signature
from inquest.execution.workspace import Workspace
from inquest.proof import own_files
from inquest.proof.model import Challenge, Claim, Excerpt, Options, Proof, Red
from inquest.system import jobs, trust
from inquest.system.errors import Refused
from inquest.system.files import write_atomic
from inquest.system.records import from_json, to_json
from inquest.system.redaction import mask
from inquest.system.text import clip
from inquest.workflow import freshness, preparation, reproductions
from inquest.workflow.cases import OpenCase
from inquest.workflow.proving import ProofRequest, WaitOptions, await_proof, with_settings, with_suite

DIFF_LIMIT = 20_000


def verify(open_case: OpenCase, options: Options, wait: WaitOptions) -> Proof:
    """The job records the proof itself, so `open_case` is out of date afterwards."""
    began = time.monotonic()
    proof, tree_when_asked = _start_or_join(open_case, options, wait)
    if not _ran_on_older_files(open_case, proof, tree_when_asked):
        return proof
    left = wait.seconds and max(wait.seconds - (time.monotonic() - began), 0)
    reloaded = OpenCase(open_case.root, open_case.case.debug_id, open_case.session)
    return _start_or_join(reloaded, options, replace(wait, seconds=left))[0]


def perform(given: Any, tell: jobs.Progress) -> Any:
    """The job's entry point."""
    from inquest.proof.experiment import Experiment  # Slow to import, and only the job needs it.

    request = from_json(ProofRequest, given)
    open_case = OpenCase(request.root, request.debug_id, request.session)
    claim, reproduced = request.claim, open_case.case.reproduction
    assert claim.red
    scripts = own_files.digests(claim.red.own_files, open_case.root)  # An edit from here on makes it stale.
    preparation.wait(open_case)
    with Workspace(open_case.snapshots, keep=request.debug_id) as workspace:
        proof = Experiment(workspace, claim, freshness.cache_of(open_case), tell).prove()
    if freshness.baseline_of(open_case) != claim.baseline:
        message = "Git moved while the proof ran, so its result was not recorded."
        raise Refused("git_moved", message, f"`inquest verify{open_case.id_flag}`")
    event = replace(_event(open_case, claim, claim.red, proof), own_files=scripts)
    # A reproduction that was given meanwhile is not the one that this proves.
    open_case.decide(
        lambda case: [*_changed_challenges(case, proof), event] if case.reproduction == reproduced else []
    )
    return to_json(proof)


def is_running(open_case: OpenCase) -> bool:
    return jobs.is_running(open_case.layout.job)


def stop(open_case: OpenCase) -> None:
    """End the case's proof and the making of its copy, if they are running."""
    preparation.stop(open_case)
    jobs.stop(open_case.layout.job)


def _start_or_join(open_case: OpenCase, options: Options, wait: WaitOptions) -> tuple[Proof, str]:
    """The proof, and the project's tree at the time of this call."""
    rules.require_open(open_case.case)
    rules.require_answered(open_case.case)
    claim, red = _claim(open_case, options)
    request = ProofRequest(open_case.root, claim, open_case.case.debug_id, open_case.session)
    # The identity leaves out whatever a job under way may be writing.
    identity = (
        replace(claim, tree="", red=replace(red, written=())),
        _edits_since_red(open_case, claim.tree, red),
    )
    is_first = not (open_case.case.last(events.Verified) or claim.reproduction.once)
    notice = large_ignored_notice(open_case.snapshots) if is_first else ""
    proof = await_proof(open_case.layout.job, identity, f"{__name__}:perform", request, wait, notice)
    return proof, claim.tree


def _claim(open_case: OpenCase, options: Options) -> tuple[Claim, Red]:
    event = open_case.case.reproduction
    if event is None:
        message = "No command has been seen to fail, so nothing can be proved."
        raise Refused("no_reproduction", message, open_case.next)
    if not open_case.snapshots.has(event.tree):
        raise reproductions.untrusted(open_case, event.command)
    reproduction = reproductions.from_event(open_case, event)
    # When hanging is the bug, a longer limit is meant for the suite.
    if options.timeout and not reproduction.hang:
        reproduction = replace(reproduction, timeout=options.timeout)
    baseline, tree = freshness.baseline_of(open_case), open_case.snapshots.take()
    event = freshness.after_moves(open_case, open_case.case.reproduction or event)
    signature = from_json(Signature, event.fingerprint)
    red = Red(
        event.tree,
        signature,
        event.failures,
        event.runs,
        event.own_files,
        (*freshness.written(open_case), *open_case.case.challenges.scripts),
    )
    claim = with_settings(Claim(reproduction, baseline, tree, options, red), open_case.root)
    claim = replace(
        claim, challenges=tuple(_challenges(open_case)), known_gaps=open_case.case.challenges.dismissed
    )
    return claim if options.names_suite else _with_stored_suite(open_case, claim, event), red


def _challenges(open_case: OpenCase) -> Iterator[Challenge]:
    """The case's challenges that were not dismissed. One from another checkout is run only if given again."""
    statuses = (ChallengeStatus.STANDING, ChallengeStatus.HELD, ChallengeStatus.MENDED)
    for state in open_case.case.challenges.with_status(*statuses):
        event, stands = state.latest, state.status is ChallengeStatus.STANDING
        if event.reproduction and trust.recall(open_case.root, event.key):
            cache = freshness.cache_of(open_case)
            edited = own_files.edited(event.own_files, open_case.root)
            yield Challenge(
                id=event.id,
                claim=event.claim,
                spec=reproductions.from_event(open_case, event.reproduction),
                stands=stands,
                fails_without_fix=event.fails_without_fix,
                tree=event.tree,
                tests=event.tests if stands else (),
                test_files=event.test_files if stands and open_case.snapshots.has(event.tree) else (),
                edited_scripts={path: open_case.short(cache / event.own_files[path]) for path in edited},
            )
        elif stands:
            message = f"The counterexample {event.id} was not given in this checkout, so it won't be run."
            advice = (
                "Read it in `inquest challenge --list --json`. If it is safe, give it to `challenge` again."
            )
            raise Refused("untrusted_command", message, advice)


def _changed_challenges(case: Case, proof: Proof) -> Iterator[events.Challenged]:
    for name, rerun in proof.challenges.items():
        latest = case.challenges.by_id[name].latest
        if (latest.result, latest.failure) != (rerun.result.value, rerun.failure):
            yield replace(latest, result=rerun.result.value, failure=rerun.failure, output="", differences=())


def _with_stored_suite(open_case: OpenCase, claim: Claim, event: events.Reproduced) -> Claim:
    """A bare `verify` is pre-approved, so it runs only a suite that the user gave or that `repro` named."""
    given = open_case.case.proof.suite_key if open_case.case.proof else ""
    if key := given or event.suite_key:
        suite = reproductions.trusted_command(open_case, key, event.suite)
        return with_suite(claim, suite, was_found=event.suite_was_found and not given)
    if found := find_suite(open_case.workdir, open_case.root):
        why_none = f"`repro` found none. To run the one there is now, add --suite {shlex.quote(found.text)}"
        return with_suite(claim, None, True, why_none)
    return with_suite(claim, None, True)


def _edits_since_red(open_case: OpenCase, tree: str, red: Red) -> list[Any]:
    changes = open_case.snapshots.changes(red.tree, tree)
    edits = [
        one for one in changes if own_files.is_code(one.path) or not (one.added or one.path in red.written)
    ]
    return [edits, own_files.digests(red.own_files, open_case.root)]


def _ran_on_older_files(open_case: OpenCase, proof: Proof, tree_when_asked: str) -> bool:
    """Whether a job that this call joined ran on data files that had been edited since it began."""

    def edited(tree: str) -> set[str]:
        return {one.path for one in open_case.snapshots.changes(proof.tree, tree)}.difference(proof.written)

    # A file that a run had only for a while is gone from a second snapshot.
    return bool(
        proof.tree and (paths := edited(tree_when_asked)) and paths & edited(open_case.snapshots.take())
    )


def _run_result(open_case: OpenCase, excerpt: Excerpt) -> events.RunResult:
    picture = open_case.new_log(excerpt.name, ".jpg") if excerpt.picture else None
    if picture:
        write_atomic(picture, base64.b64decode(excerpt.picture), mode=0o600)
    return events.RunResult(excerpt.name, excerpt.exit_code, excerpt.output, picture.name if picture else "")


def _event(open_case: OpenCase, claim: Claim, red: Red, proof: Proof) -> events.Verified:
    patch = open_case.snapshots.patch(red.tree, proof.tree, proof.fix_files)
    suite = None if claim.suite_was_found else claim.options.suite
    earlier = open_case.case.proof.suite_key if open_case.case.proof else ""
    return events.Verified(
        verdict=proof.verdict.value,
        tree=proof.tree,
        checks=tuple(events.CheckResult(one.name, one.status.value, one.detail) for one in proof.checks),
        fix_files=proof.fix_files,
        caveats=proof.caveat_names,
        runs=tuple(_run_result(open_case, one) for one in proof.excerpts),
        diff=clip(mask(patch[: 4 * DIFF_LIMIT].decode(errors="replace")), DIFF_LIMIT),
        caveat_details=tuple(caveat.detail for caveat in proof.caveats if caveat.name != "known_gap"),
        observed=proof.observed,
        written=proof.written,
        suite_key=trust.remember(open_case.root, suite) if suite else earlier,
    )
