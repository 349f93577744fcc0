"""Running a reproduction, and recording how it fails."""

from __future__ import annotations

from dataclasses import dataclass, replace

from inquest.case import events, rules
from inquest.execution import costs
from inquest.execution.copies.ignored import large_ignored_notice
from inquest.execution.runners import TestRun, find_suite
from inquest.execution.runners.browse import BROWSE, NO_UNCAUGHT_ERROR
from inquest.execution.side_effects import OutsideWatch
from inquest.execution.signature import signature_of
from inquest.execution.workspace import Workspace
from inquest.instruments.browse.steps import without_passwords
from inquest.instruments.profile import ProfileResult, profile
from inquest.instruments.stacks import run_with_stacks, with_native_stack
from inquest.proof import own_files, shared_state
from inquest.proof.changes import edits_between, outputs, split
from inquest.proof.context import ProofContext
from inquest.proof.model import Claim, Options, Reproduction
from inquest.proof.other_code import OtherCode, other_code
from inquest.proof.runs import RedRuns, is_unreported_load_error, look_for_red, require_program, why_not_green
from inquest.system import trust
from inquest.system.commands import Command
from inquest.system.jobs import Progress
from inquest.system.records import to_json
from inquest.system.redaction import mask
from inquest.system.text import last_lines, listed
from inquest.workflow import freshness, preparation, reproductions, suggestions
from inquest.workflow.cases import OpenCase
from inquest.workflow.proving import configured_roles

# Tracing memory can make a program a hundred times slower, and its first minute shows what grows.
PROFILE_SECONDS = 60.0


@dataclass(frozen=True)
class ReproResult:
    """What `repro` recorded, and the run that it shows.

    `on_baseline`: it passes now, and was seen to fail in a copy without the edits made since `start`.
    `may_be_set_up`: it only fails to load, with an error that the bug report doesn't mention.
    `changed_outside`: the files and folders outside the project that changed while it ran.
    `other_code`: what it seems to run in place of the project's files.
    `profile`: where the cost comes from, when that is the bug and it is still there.
    """

    event: events.Reproduced
    run: TestRun
    on_baseline: bool
    suggestions: suggestions.Suggestions
    may_be_set_up: bool
    changed_outside: tuple[str, ...]
    other_code: tuple[OtherCode, ...] = ()
    profile: ProfileResult | None = None


@dataclass(frozen=True)
class _Runs:
    """The runs on `tree`. `scripts` are the reproduction's own files, and `written` what the runs wrote.

    `outside` is what changed outside the project meanwhile.
    """

    red: RedRuns
    tree: str
    scripts: list[str]
    written: list[str]
    outside: tuple[str, ...]
    on_baseline: bool = False
    profile: ProfileResult | None = None


def repro(
    open_case: OpenCase, reproduction: Reproduction, runs: int, suite: Command | None, tell: Progress
) -> ReproResult:
    rules.require_open(open_case.case)
    root, command = open_case.root, without_passwords(reproduction.command, open_case.case.debug_id)
    reproduction = replace(reproduction, command=command)
    with Workspace(open_case.snapshots, keep=open_case.case.debug_id) as workspace:
        made = _in_project(open_case, workspace, reproduction, runs, tell)
        require_program(reproduction.command, made.red.run)
        if (effects := made.red.run.page.side_effects) and not reproduction.once:
            reproduction = replace(reproduction, once=True)
            open_case.warnings.append(
                f"It acted outside this machine ({listed(effects, 2)}), so it counts as --once. If the bug "
                "doesn't depend on that, give it again with `browse --no-side-effects`."
            )
        may_be_fixed = reproduction.measure or not made.red.failures
        if may_be_fixed and not (reproduction.once or why_not_green(reproduction, made.red.run, root)):
            made = _on_baseline(open_case, workspace, reproduction, made, tell) or made
    event, run = _with_suite(open_case, _event(open_case, reproduction, made), suite), made.red.run
    open_case.record(event)
    if not event.reproduced:
        return ReproResult(event, run, False, suggestions.Suggestions("", []), False, made.outside)
    if event.tests == (NO_UNCAUGHT_ERROR,):
        open_case.warnings.append(
            "No check of the page failed, so hiding the error would pass. Add an --expect that fails."
        )
    if made.profile and not made.on_baseline and (small := _small_leak(made.profile, run)):
        open_case.warnings.append(small)
    if not reproduction.once and (notice := large_ignored_notice(open_case.snapshots)):
        open_case.warnings.append(notice)
    elif not reproduction.once and open_case.case.goal is events.Goal.FIX:
        options = Options(trust.recall(root, event.suite_key))
        preparation.begin(open_case, Claim(reproduction, "", "", options).suite)
    # A page's failed check has no error to read, and the lines around it would be taken for one.
    has_no_error = run.runner == BROWSE.name and NO_UNCAUGHT_ERROR not in event.tests
    found = suggestions.gather(open_case, "" if has_no_error else run.outcome.output, event.signature)
    started = open_case.case.started
    report = f"{started.title} {started.symptom} {started.errors}"
    may_be_set_up = is_unreported_load_error(run, root, report)
    others = (one for one in other_code(open_case.snapshots, made.tree, reproduction, run) if one.is_likely)
    profiled = None if made.on_baseline else made.profile
    return ReproResult(
        event, run, made.on_baseline, found, may_be_set_up, made.outside, tuple(others), profiled
    )


def _small_leak(found: ProfileResult, run: TestRun) -> str:
    """A warning if even a perfect fix might not lower the peak by enough to count."""
    usage, rule = run.outcome.usage, costs.RULES[costs.Metric.PEAK_MEMORY]
    if not (usage and found.is_memory and found.outcome.ok and found.hotspots != found.settled):
        return ""
    grown = sum(one.amount for one in found.hotspots)
    if rule.is_better(usage.peak_bytes, usage.peak_bytes - grown / 2):
        return ""
    return (
        f"What grew ({grown / 1e6:.1f} MB) is a small part of the peak ({usage.peak_bytes / 1e6:,.0f} MB), "
        "so `verify` may see no clear gain. Run `repro` again with more repeats of the work."
    )


def _in_project(
    open_case: OpenCase, workspace: Workspace, reproduction: Reproduction, runs: int, tell: Progress
) -> _Runs:
    snapshots, baseline, log = (
        open_case.snapshots,
        freshness.baseline_of(open_case),
        open_case.new_log("repro"),
    )
    before, written = snapshots.take(), set[str]()
    # An ignored file is missing from the baseline too, but that is build output or a dependency.
    added = {change.path for change in snapshots.changes(baseline, before) if change.added}
    scripts = own_files.own_files(reproduction.command, open_case.root, added.__contains__)

    def attempt() -> TestRun:
        run = run_with_stacks(workspace, reproduction, log=log, watch=scripts)
        written.update(run.written)
        return run

    # A migration that was written since the last reproduction may already have been applied.
    last = open_case.case.reproduction
    since = snapshots.changes(last.tree, before) if last and snapshots.has(last.tree) else ()
    if not any(shared_state.is_migration(change.path) for change in since):
        shared_state.save_databases(open_case.root, snapshots.paths(before), freshness.cache_of(open_case))
    watch = None if reproduction.once else OutsideWatch(snapshots, reproduction.command)
    red, found = look_for_red(reproduction, runs, attempt, tell), None
    if reproduction.measure and red.failures:
        limit = min(reproduction.timeout, max(PROFILE_SECONDS, 2 * red.run.outcome.seconds))
        tell(f"Running it again with the profiler, for at most {limit:.0f} s")
        found = profile(
            workspace,
            replace(reproduction, measure=None, build=None, timeout=limit),
            reproduction.measure is costs.Cost.MEMORY,
        )
    if not reproduction.once:
        red = replace(red, run=with_native_stack(workspace, reproduction, red.run))
    after = snapshots.take()
    outside = tuple(watch.changed(after)) if watch else ()
    written.update(outputs(snapshots, before, after))
    # Code that the run itself rewrote, as a formatter does, failed as it was before.
    rewritten = [change.path for change in snapshots.changes(before, after) if change.path not in written]
    tree, own = snapshots.compose(after, before, rewritten), [path for path in scripts if path not in written]
    return _Runs(red, tree, own, sorted(written), outside, profile=found)


def _on_baseline(
    open_case: OpenCase, workspace: Workspace, reproduction: Reproduction, now: _Runs, tell: Progress
) -> _Runs | None:
    """Today's tests on the baseline's source, if they fail in a copy where today's source passes.

    A cost counts as a failure if today's source has clearly less of it.
    """
    snapshots, baseline, root = open_case.snapshots, open_case.case.baseline, open_case.root
    edits = edits_between(snapshots, baseline, now.tree, configured_roles(root), {*now.scripts, *now.written})
    changes = split(snapshots, baseline, now.tree, edits)
    if not changes.fix:
        return None
    preparation.wait(open_case)
    if reproduction.measure:
        paired = costs.run_pairs(
            costs.metrics_for(reproduction.measure, bool(reproduction.serve)),
            lambda has_fix, _: workspace.run(reproduction, now.tree if has_fix else changes.unfixed),
            lambda run: why_not_green(reproduction, run, root),
        )
        if not (paired.measure and paired.measure.is_clear):
            return None
        return replace(now, red=RedRuns(paired.before[0]), tree=changes.unfixed, on_baseline=True)
    context = ProofContext(workspace, reproduction, freshness.cache_of(open_case), tell)
    context.fix = changes.fix
    red = look_for_red(reproduction, now.red.runs, lambda: context.reproduce(changes.unfixed), tell)
    if not red.failures or why_not_green(reproduction, context.reproduce(now.tree), root):
        return None
    return replace(now, red=red, tree=changes.unfixed, on_baseline=True)


def _event(open_case: OpenCase, reproduction: Reproduction, made: _Runs) -> events.Reproduced:
    red, signature = made.red, signature_of(made.red.run, open_case.root)
    return replace(
        reproductions.to_event(open_case, reproduction, reproduced=red.failures > 0),
        failures=red.failures,
        runs=red.runs,
        signature=signature.text if red.failures else "",
        fingerprint=to_json(signature),
        tests=signature.tests,
        tree=made.tree,
        output=last_lines(red.run.outcome.output, 30),
        log=open_case.short(red.run.outcome.log),
        own_files=own_files.keep(made.scripts, open_case.root, freshness.cache_of(open_case)),
        written=tuple(dict.fromkeys([*freshness.written(open_case), *made.written])),
    )


def _with_suite(open_case: OpenCase, event: events.Reproduced, given: Command | None) -> events.Reproduced:
    """The event with its suite: the one that the user gave last in this case, else one that is found."""
    root = open_case.root
    earlier = [
        one.suite_key
        for one in (entry.event for entry in open_case.case.entries)
        if isinstance(one, events.Verified)
        or (isinstance(one, events.Reproduced) and not one.suite_was_found)
    ]
    given = given or trust.recall(root, next(filter(None, reversed(earlier)), ""))
    suite = given or find_suite(open_case.workdir, root) or find_suite(root / event.folder, root)
    if suite is None:
        return event
    return replace(
        event, suite=mask(suite.text), suite_key=trust.remember(root, suite), suite_was_found=given is None
    )
