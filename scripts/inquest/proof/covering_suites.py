"""Running every suite that covers a fix, with the build and the server that it needs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from inquest.execution.runners import Status, TestRun
from inquest.execution.workspace import RunSpec
from inquest.proof.checks.suite import compare
from inquest.proof.context import ProofContext
from inquest.proof.observations import Observations, SuiteRuns
from inquest.proof.other_code import running_servers
from inquest.proof.other_suites import (
    concerned_packages,
    own_runner_gap,
    own_runner_suite,
    package_builds,
    package_suites,
)
from inquest.proof.shared_state import is_migration
from inquest.proof.suite import Baseline, run_suite
from inquest.system.commands import Command
from inquest.system.text import listed


def run_suites(context: ProofContext, seen: Observations) -> Observations:
    """Run the suite. Unless the user chose it, also run the other tests that cover the fix."""
    claim = seen.claim
    if not (claim.suite or claim.suite_was_found):
        return seen
    found, concerned = concerned_packages(context.snapshots, seen)
    build = package_builds(context.snapshots, seen, found, concerned)
    if claim.suite:
        seen = replace(seen, suite=_run(context, seen, claim.suite, build))
    gaps = []
    for folder, spec in list(package_suites(seen, found, concerned)):
        if seen.suite_timed_out:
            break
        if claim.suite_was_found:
            seen = replace(seen, other_suites=(*seen.other_suites, _run(context, seen, spec, build)))
        elif any(one.file for one in seen.results_with_fix):
            gaps.append(f"The fix concerns the package in {folder}, and the suite ran none of its tests.")
    if seen.suite_timed_out:
        return seen
    if claim.suite_was_found and (own := own_runner_suite(seen)):
        seen = replace(seen, other_suites=(*seen.other_suites, _run(context, seen, own, build)))
    else:
        gaps.append(own_runner_gap(seen))
    if build and any(runs.spec.build != build for runs in seen.suites):
        gaps.append(f"`{build.text}` fails on both sides, so other packages were tested on an old build.")
    gaps += [*_foreign_servers(seen), _unread_migrations(context, seen)]
    return replace(seen, suite_gaps=(*seen.suite_gaps, *filter(None, dict.fromkeys(gaps))))


def _run(context: ProofContext, seen: Observations, spec: RunSpec, build: Command | None) -> SuiteRuns:
    """With `build`, unless that can't be made. With the reproduction's server, if more tests then pass."""
    # The edits that --only set aside are on both sides, so that the fix isn't blamed for them.
    tree = context.snapshots.compose(seen.claim.baseline, seen.claim.tree, seen.changes.others)

    def attempt(spec: RunSpec) -> SuiteRuns:
        return run_suite(context, seen, spec, Baseline(context.run, spec, tree, context.cache))

    runs = attempt(replace(spec, build=build) if build else spec)
    before, now = runs.baseline_ending, runs.now.outcome
    if build and now.could_not_start and before and before.exit_code == now.exit_code:
        runs = attempt(spec)
    reproduction = seen.claim.reproduction
    if reproduction.serve and not spec.serve and not runs.now.outcome.ok:
        served = attempt(replace(runs.spec, serve=reproduction.serve, ready=reproduction.ready))
        return max(
            runs, served, key=lambda one: (one.now.outcome.ok, _passing(one.now), _passing_before(one))
        )
    return runs


def _passing(run: TestRun) -> int:
    return sum(one.status is Status.PASSED for one in run.results)


def _passing_before(runs: SuiteRuns) -> int:
    return sum(one.status is Status.PASSED for one in runs.before.values())


def _foreign_servers(seen: Observations) -> Iterator[str]:
    """A server that Inquest didn't start has the same code on both sides."""
    for runs in seen.suites:
        if compare(runs).old_failures or runs.now.runner == "playwright":
            for server in running_servers(seen.root, runs.spec, runs.now):
                if server.is_likely or runs.now.failures:
                    yield f"The suite may use {server.what}, which runs the same code on both sides. Stop it."


def _unread_migrations(context: ProofContext, seen: Observations) -> str:
    """A sentence if no suite notices when the fix's migrations are broken on purpose, or ""."""
    paths = [path for path in seen.changes.fix if is_migration(path) and (seen.root / path).exists()]
    if not paths or not seen.suites or context.reproduction_migrates:
        return ""
    context.tell("Checking that the suite applies the migration")
    tree = context.broken(seen.claim.tree, paths)
    for runs in seen.suites:
        if compare(runs).regressed or seen.signature(context.run(runs.spec, tree)) != seen.signature(
            runs.now
        ):
            return ""
    return (
        f"The suite ends the same way with {listed(paths, 3)} broken on purpose, so it may have run on "
        "another schema. Have the suite or --build apply the migrations to a new database."
    )
