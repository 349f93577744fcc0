"""Running a reproduction, and recording how it fails."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

from inquest.case import events, rules
from inquest.execution.runners import find_suite
from inquest.execution.signature import signature_of
from inquest.proof import own_files, red
from inquest.proof.bench import Bench, noticing_writes
from inquest.proof.claim import Reproduction
from inquest.proof.green import flaw
from inquest.proof.parts import outputs, split
from inquest.system import trust
from inquest.system.commands import Command
from inquest.system.jobs import Progress
from inquest.system.records import to_json
from inquest.system.redaction import mask
from inquest.system.text import last_lines
from inquest.workflow import freshness, leads
from inquest.workflow.cases import OpenCase


@dataclass(frozen=True)
class Attempt:
    """`on_baseline`: it passes now, and was seen to fail in a copy without the edits made since `start`.

    `may_be_set_up`: it only fails to load, with an error that the case doesn't tell of.
    """

    event: events.Reproduced
    sighting: red.Sighting
    on_baseline: bool
    leads: leads.Leads
    may_be_set_up: bool


@dataclass(frozen=True)
class _Seen:
    sighting: red.Sighting
    tree: str
    own: list[str]
    written: list[str]
    on_baseline: bool = False


def repro(
    open_case: OpenCase, reproduction: Reproduction, runs: int, suite: Command | None, tell: Progress
) -> Attempt:
    rules.require_open(open_case.case)
    baseline, log = freshness.baseline_of(open_case), open_case.new_log("repro")
    with Bench(open_case.snapshots, open_case.case.debug_id, tell) as bench:
        seen = _in_place(bench, reproduction, runs, baseline, log)
        red.require_program(reproduction.command, seen.sighting.run)
        if not (
            reproduction.once
            or flaw(reproduction, seen.sighting.run, open_case.root)
            or seen.sighting.failures
        ):
            seen = _on_baseline(bench, reproduction, runs, baseline, seen) or seen
    event = _with_suite(open_case, _event(open_case, reproduction, seen), suite)
    open_case.record(event)
    output = seen.sighting.run.outcome.output
    found = leads.gather(open_case, output, event.signature) if event.reproduced else leads.Leads("", [])
    started = open_case.case.started
    report = f"{started.title} {started.symptom} {started.errors}"
    is_doubtful = event.reproduced and red.is_unreported_load_error(seen.sighting.run, open_case.root, report)
    return Attempt(event, seen.sighting, seen.on_baseline, found, is_doubtful)


def _in_place(bench: Bench, reproduction: Reproduction, runs: int, baseline: str, log: Path) -> _Seen:
    snapshots, root = bench.snapshots, bench.root
    before, written = snapshots.take(), set[str]()
    # Not an ignored file, which is missing from the baseline too: that is build output or a dependency.
    added = {change.path for change in snapshots.changes(baseline, before) if change.added}
    own = own_files.own_files(reproduction.command, root, added.__contains__)
    with noticing_writes(root, own, written):
        sighting = red.look(bench, reproduction, runs, lambda: bench.in_place(reproduction, log=log))
    after = snapshots.take()
    written.update(outputs(snapshots, before, after))
    return _Seen(sighting, after, [path for path in own if path not in written], sorted(written))


def _on_baseline(
    bench: Bench, reproduction: Reproduction, runs: int, baseline: str, now: _Seen
) -> _Seen | None:
    """Today's tests on the baseline's source, in a copy where today's source passes."""
    parts = split(bench.snapshots, baseline, now.tree, {*now.own, *now.written})
    if not parts.fix:
        return None
    sighting = red.look(bench, reproduction, runs, lambda: bench.in_copy(reproduction, parts.unfixed))
    if not sighting.failures or flaw(reproduction, bench.in_copy(reproduction, now.tree), bench.root):
        return None
    return replace(now, sighting=sighting, tree=parts.unfixed, on_baseline=True)


def _event(open_case: OpenCase, reproduction: Reproduction, seen: _Seen) -> events.Reproduced:
    root, serve, sighting = open_case.root, reproduction.serve, seen.sighting
    signature = signature_of(sighting.run, root)
    return events.Reproduced(
        command=mask(reproduction.command.text),
        key=trust.remember(root, reproduction.command),
        reproduced=sighting.failures > 0,
        failures=sighting.failures,
        runs=sighting.runs,
        signature=signature.text if sighting.failures else "",
        fingerprint=to_json(signature),
        tests=signature.tests,
        tree=seen.tree,
        folder=open_case.short(reproduction.command.cwd),
        match=reproduction.match or "",
        hang=reproduction.hang,
        once=reproduction.once,
        timeout=reproduction.timeout,
        serve=mask(serve.text) if serve else "",
        serve_key=trust.remember(root, serve) if serve else "",
        ready=reproduction.ready or "",
        output=last_lines(sighting.run.outcome.output, 30),
        log=open_case.short(sighting.run.outcome.log),
        own_files=own_files.keep(seen.own, root, freshness.cache_of(open_case)),
        written=tuple(dict.fromkeys([*freshness.written(open_case), *seen.written])),
    )


def _with_suite(open_case: OpenCase, event: events.Reproduced, given: Command | None) -> events.Reproduced:
    """A suite that the user gave earlier in the case stays until they give another."""
    runs = (entry.event for entry in open_case.case.entries)
    earlier = [
        one.suite_key
        for one in runs
        if isinstance(one, events.Verified)
        or (isinstance(one, events.Reproduced) and not one.suite_was_found)
    ]
    given = given or trust.recall(open_case.root, next(filter(None, reversed(earlier)), ""))
    suite = (
        given
        or find_suite(open_case.workdir, open_case.root)
        or find_suite(open_case.root / event.folder, open_case.root)
    )
    if suite is None:
        return event
    key = trust.remember(open_case.root, suite)
    return replace(event, suite=mask(suite.text), suite_key=key, suite_was_found=given is None)
