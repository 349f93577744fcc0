"""Making the runs of a proof, for `verify` and for `prove`. Start at `Experiment.prove`."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from inquest.execution import costs
from inquest.execution.runners import TestRun
from inquest.execution.runners.browse import MAY_ACT
from inquest.execution.workspace import RunSpec, Workspace
from inquest.proof import checks, flakiness, installs, own_files, runs, shared_state
from inquest.proof.changes import Changes, outputs, since_proof, split
from inquest.proof.checks.revert import shows_the_bug
from inquest.proof.context import ProofContext
from inquest.proof.control import suite_is_control, suite_may_be_control
from inquest.proof.covering_suites import run_suites
from inquest.proof.fix_review import find_unneeded_hunks, review_fix
from inquest.proof.leftovers import find_leftovers
from inquest.proof.model import Claim, Proof, Red, Verdict
from inquest.proof.observations import NumberedRun, Observations
from inquest.proof.old_tests import run_old_tests
from inquest.proof.other_code import OtherCode, other_code
from inquest.proof.tamper.review import Review
from inquest.system.commands import Command
from inquest.system.jobs import Progress

# How often, and how many seconds apart, to try again while a server seems to be reloading.
_RELOAD_TRIES, _RELOAD_PAUSE = 5, 1.0


class Experiment:
    """The runs for one claim. Each step takes the observations so far, and returns them with its own."""

    def __init__(self, workspace: Workspace, claim: Claim, cache: Path, tell: Progress) -> None:
        self._workspace, self._snapshots, self._root = workspace, workspace.snapshots, workspace.root
        self._cache, self._tell, self._reproduction = cache, tell, claim.reproduction
        self._context = ProofContext(workspace, claim.reproduction, cache, tell)
        roles = replace(claim.roles, sources=claim.options.only, scripts=self._context.named)
        self._claim = replace(claim, roles=roles)

    def prove(self) -> Proof:
        claim = self._claim
        seen = self._green_in_project(claim, claim.red) if claim.red else self._red_and_green_in_copy(claim)
        if seen.green and seen.why_not_green(seen.green.run):
            seen = self._look_for_other_code(seen, seen.green.run)
        elif claim.red:
            seen = self._install_for_each_tree(seen)
        revert, suites = self._take_fix_out, partial(run_suites, self._context)
        for step in (
            self._run_challenges,
            *((suites, revert) if suite_may_be_control(seen) else (revert, suites)),
        ):
            if not checks.is_decided(seen):
                seen = step(seen)
        seen = review_fix(self._context, run_old_tests(self._context, seen))
        proof = checks.decide(seen)
        if not proof.verdict.holds:
            return proof
        unneeded = find_unneeded_hunks(self._context, seen) if proof.verdict is Verdict.PROVED else ()
        seen = replace(seen, edited_meanwhile=self._edited_meanwhile(proof))
        return replace(checks.decide(seen), unneeded_hunks=unneeded)

    def _green_in_project(self, claim: Claim, red: Red) -> Observations:
        """How `verify` begins: the case has seen red, and green must be seen in the project itself."""
        scripts = own_files.edits_since(red.own_files, self._root, self._cache)
        green = None
        if claim.options.rerun or not self._reproduction.once:
            with tempfile.TemporaryDirectory(prefix="inquest-bytecode-") as folder:
                env = {"PYTHONPYCACHEPREFIX": folder} if self._may_have_stale_bytecode(red.tree) else {}
                env.update(MAY_ACT if claim.options.rerun else {})
                green = self._repeat_green(red, partial(self._run_in_project, claim, env))
        # The proof is of the tree as that run left it, which the control then tries in a copy.
        before, claim = claim.tree, replace(claim, tree=self._snapshots.take())
        self._context.written.update(red.written, outputs(self._snapshots, before, claim.tree))
        seen = self._read_edits(claim, red.tree, tuple(red.own_files))
        since_red = (
            () if red.tree == claim.baseline else self._context.edits(claim, red.tree, tuple(red.own_files))
        )
        bypassed = own_files.dropped(red.own_files, self._reproduction.command, self._root)
        review = seen.review.with_edits([*since_red, *scripts], red.own_files)
        return replace(seen, review=replace(review, bypassed=tuple(bypassed)), green=green)

    def _run_in_project(self, claim: Claim, env: Mapping[str, str]) -> TestRun:
        """Run the reproduction, and again for a while if its server seems to be reloading after the edit."""
        seen = Observations(self._root, claim, Changes())
        changed = [one.path for one in self._snapshots.changes(claim.baseline, claim.tree)]
        # A kept test database would pass over a migration that was edited after it had been applied.
        plugin = shared_state.own_test_database(changed)
        plugins = [plugin] if any(plugin.options.values()) else []
        attempt = partial(self._workspace.run, self._reproduction, env=env, plugins=plugins)
        for _ in range(0 if self._reproduction.once else _RELOAD_TRIES):
            run = attempt()
            if not seen.lost_its_server(run):
                return run
            time.sleep(_RELOAD_PAUSE)
        return attempt()

    def _red_and_green_in_copy(self, claim: Claim) -> Observations:
        """How `prove` begins: nothing is recorded, so red is the run without the fix."""
        command = self._reproduction.command
        has_commit = claim.baseline != self._snapshots.objects.empty_tree
        claim = claim if has_commit else replace(claim, baseline=claim.tree)
        # A new file that only one of the project's scripts names may well be what the fix added.
        added = (
            change.path for change in self._snapshots.changes(claim.baseline, claim.tree) if change.added
        )
        given = {path for path in added if Path(path).stem in command.text}
        seen = self._read_edits(
            claim, claim.baseline, own_files.own_files(command, self._root, given.__contains__)
        )
        if has_commit:
            seen = self._install_for_each_tree(seen)
            tree = seen.changes.unfixed
            if seen.corrects_only_tests:
                tree = self._snapshots.compose(tree, claim.baseline, seen.changes.tests)
            red_runs = runs.look_for_red(
                self._reproduction, claim.options.runs, lambda: self._context.reproduce(tree), self._tell
            )
            seen = replace(seen, red_runs=red_runs)
        green = self._repeat_green(seen.red, lambda: self._context.reproduce(claim.tree))
        runs.require_program(command, green.run)
        seen = replace(seen, green=green)
        passes_on_both_sides = seen.red_runs and not seen.red and seen.red_runs.run.outcome.ok
        if passes_on_both_sides and seen.changes.fix and not seen.why_not_green(green.run):
            return self._run_canary(seen)
        return seen

    def _read_edits(self, claim: Claim, since: str, scripts: Sequence[str]) -> Observations:
        """Sort the edits made since the tree `since`, and read all edits for tampering and leftovers.

        `scripts` are the reproduction's own files, which are no part of the fix.
        """
        edits = self._context.edits(claim, claim.baseline)
        own = [edit for edit in edits if edit.path not in scripts]
        later = own if since == claim.baseline else self._context.edits(claim, since, scripts)
        changes = split(self._snapshots, since, claim.tree, later, claim.options.only)
        added = (edit.path for edit in edits if edit.before is None)
        self._context.watched = [
            path for path in added if path in changes.fix and not own_files.is_code(path)
        ]
        self._context.scripts = tuple(scripts)
        # A case compares its scripts with what they were when they failed, and not with the baseline.
        review = Review(claim.options.tests).with_edits(
            own if claim.red else edits, scripts, self._context.named
        )
        leftovers = find_leftovers([edit for edit in own if edit.path not in changes.others])
        seen = Observations(self._root, claim, changes, edits, review, leftovers)
        self._context.fix = changes.fix
        if not seen.has_migration:
            return seen
        saved = shared_state.saved_databases(self._cache)
        databases = saved or shared_state.ignored_databases(self._root, self._snapshots.paths(claim.tree))
        return replace(seen, databases=tuple(databases), uses_saved_databases=bool(saved))

    def _install_for_each_tree(self, seen: Observations) -> Observations:
        """When the fix is a pin, have each run in the copy first install the packages of its own tree."""
        spec, install = self._reproduction, installs.install_command(self._root, seen.pins)
        if (
            install is None
            or spec.once
            or (spec.build and installs.installs_dependencies(RunSpec(spec.build)))
        ):
            return seen
        self._tell("Installing the dependencies in a copy, without the fix and with it")
        if not self._context.run(RunSpec(install), seen.changes.unfixed).outcome.ok:
            return seen
        self._context.run(RunSpec(install), seen.claim.tree)
        if spec.build:
            build = installs.line_in(spec.build.cwd, self._root, spec.build.text)
            install = Command.of_line(f"{install.text} && {build}", self._root)
        self._context.reproduction = spec = replace(spec, build=install)
        return replace(seen, claim=replace(seen.claim, reproduction=spec))

    def _repeat_green(self, red: Red | None, attempt: Callable[[], TestRun]) -> NumberedRun:
        needed = 1 if red is None or self._reproduction.once else self._runs_needed(red)
        for number in range(1, needed + 1):
            self._tell(runs.numbered("Running the reproduction with the fix", number, needed))
            run = attempt()
            if runs.why_not_green(self._reproduction, run, self._root):
                break
        return NumberedRun(run, number)

    def _run_challenges(self, seen: Observations) -> Observations:
        """Run the case's challenges with the fix. One that stands has its tests as they were then."""
        made = {}
        for one in (one for one in seen.claim.challenges if not one.edited_scripts):
            self._tell(f"Running the challenge {one.id}")
            tree = seen.claim.tree
            made[one.id] = self._context.run(
                one.spec, self._snapshots.compose(tree, one.tree, one.test_files) if one.test_files else tree
            )
        return replace(seen, challenges=made)

    def _take_fix_out(self, seen: Observations) -> Observations:
        """In the copy, run with the fix and then without. A failure that went away by itself stays away."""
        if seen.red is None or self._reproduction.once or not seen.changes.fix or seen.corrects_only_tests:
            return seen
        if self._reproduction.measure:
            return self._compare_costs(seen, self._reproduction.measure)
        red, needed = seen.red, self._runs_needed(seen.red)
        if not suite_is_control(seen):
            self._tell("Running the reproduction in a copy, with the fix")
            control = self._context.reproduce(seen.claim.tree)
            seen = replace(seen, control=control)
            if seen.why_not_green(control):
                return seen
        if seen.uses_saved_databases and not seen.claim.reproduction.build:
            copy = self._workspace.copy.root
            self._context.reproduction_migrates = shared_state.changed_saved_databases(self._cache, copy)
        other_failure = None
        for number in range(1, needed + 1):
            self._tell(runs.numbered("Running the reproduction in a copy, without the fix", number, needed))
            revert = NumberedRun(self._context.reproduce(seen.changes.unfixed), number)
            if shows_the_bug(seen, revert.run):
                return replace(seen, revert=revert)
            other_failure = other_failure if revert.run.outcome.ok else revert
        seen = replace(seen, revert=other_failure or revert)
        if seen.red_runs:
            return seen
        return self._take_fix_out_under_old_tests(seen, red) if other_failure else self._run_canary(seen)

    def _compare_costs(self, seen: Observations, cost: costs.Cost) -> Observations:
        def attempt(has_fix: bool, pair: int) -> TestRun:
            self._tell(f"Measuring the reproduction {'with' if has_fix else 'without'} the fix (pair {pair})")
            return self._context.reproduce(seen.claim.tree if has_fix else seen.changes.unfixed)

        metrics = costs.metrics_for(cost, bool(self._reproduction.serve))
        paired = costs.run_pairs(metrics, attempt, seen.why_not_green)
        seen = replace(seen, paired=paired)
        return self._run_canary(seen) if paired.measure and not paired.measure.is_clear else seen

    def _take_fix_out_under_old_tests(self, seen: Observations, red: Red) -> Observations:
        """For tests that have come to need the fix, as by importing a name that it adds or moves."""
        if not seen.changes.tests:
            return seen
        self._tell("Running the reproduction in a copy, with the tests as they were")
        edited = [edit.path for edit in self._context.edits(seen.claim, red.tree) if edit.is_test_side]
        fixed = self._snapshots.compose(seen.claim.tree, red.tree, edited)
        unfixed = self._snapshots.compose(fixed, red.tree, seen.changes.fix)
        return replace(
            seen,
            old_tests_control=self._context.reproduce(fixed),
            old_tests_revert=self._context.reproduce(unfixed),
        )

    def _look_for_other_code(self, seen: Observations, failed: TestRun) -> Observations:
        """A reproduction that still fails may be running a stale build, a server or another checkout."""
        if self._reproduction.once or not seen.changes.fix or not shows_the_bug(seen, failed):
            return seen
        if seen.claim.red and (installed := self._install_for_each_tree(seen)) is not seen:
            return replace(seen, with_install=self._context.reproduce(installed.claim.tree))
        # A failure that prints nothing would look the same with the files broken, whatever it runs.
        is_telling = failed.outcome.output.strip() and not failed.outcome.timed_out
        if not is_telling:
            return seen
        if migrations := [path for path in seen.changes.fix if shared_state.is_migration(path)]:
            advice = "Give the reproduction again with the command that migrates in --build."
            cause = OtherCode("a database that the migration hasn't been applied to", advice)
            return self._run_canary(replace(seen, other_code=(cause,)), migrations)
        others = other_code(self._snapshots, seen.claim.tree, self._reproduction, failed, seen.changes.fix)
        return self._run_canary(replace(seen, other_code=others)) if others else seen

    def _run_canary(self, seen: Observations, files: Sequence[str] = ()) -> Observations:
        """Break the fix's files on purpose, to learn whether the command runs them at all."""
        self._tell("Checking that the command runs the fix's files")
        # Code alone, where there is any: a broken manifest would also stop a command that runs a stale build.
        files = files or [path for path in seen.changes.fix if own_files.is_code(path)] or seen.changes.fix
        run = self._context.reproduce(self._context.broken(seen.changes.unfixed, files))
        others = seen.other_code or other_code(
            self._snapshots, seen.claim.tree, self._reproduction, run, files
        )
        return replace(seen, canary=run, canary_files=tuple(files), other_code=others)

    def _edited_meanwhile(self, proof: Proof) -> tuple[str, ...]:
        now = self._snapshots.take()
        return since_proof(
            self._snapshots, proof.tree, now, proof.fix_files, proof.written, self._claim.roles
        )[0]

    def _may_have_stale_bytecode(self, old: str) -> bool:
        """Whether a Python file kept its size, so that Python may trust bytecode from before the edit."""
        edits = self._snapshots.changes(old, self._claim.tree)
        changed = [one for one in edits if one.path.endswith(".py") and one.old_blob and one.new_blob]
        blobs = [blob for one in changed for blob in (one.old_blob, one.new_blob)]
        sizes = self._snapshots.objects.sizes(blobs) if blobs else []
        return any(before == after for before, after in zip(sizes[::2], sizes[1::2]))

    def _runs_needed(self, red: Red) -> int:
        return max(self._claim.options.runs, flakiness.runs_needed(red.failures, red.runs))
