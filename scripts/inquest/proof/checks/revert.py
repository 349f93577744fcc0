"""The `revert` check: in a copy, the reproduction passes with the fix and then fails again without it."""

from __future__ import annotations

from dataclasses import replace
from pathlib import PurePosixPath

from inquest.execution.roles import Role, role_of
from inquest.execution.runners import TestRun
from inquest.execution.signature import same_failure
from inquest.proof.checks.gain import check_gain
from inquest.proof.installs import installs_dependencies
from inquest.proof.model import Check, Verdict, failed, passed, skipped
from inquest.proof.observations import Observations
from inquest.proof.other_code import OtherCode
from inquest.proof.runs import advice_for_invalid, is_red, why_invalid, why_not_green
from inquest.system.text import listed

_MEASURE_IT = "If it comes and goes, measure that with --runs 20."


def check_revert(seen: Observations) -> Check | None:
    """None when the proof stopped before this check."""
    if seen.red is None:
        return _never_loaded(seen) if survives_canary(seen) else None
    if seen.corrects_only_tests or (seen.green and seen.why_not_green(seen.green.run)):
        return None
    if seen.claim.reproduction.once:
        detail = "The command has side effects (--once), so it never runs in a copy."
        return skipped("revert", detail, Verdict.INCONCLUSIVE)
    if not seen.changes.fix:
        return _nothing_to_take_out(seen)
    if seen.paired:
        return _never_loaded(seen) if survives_canary(seen) else check_gain(seen, seen.paired)
    if seen.control and (problem := seen.why_not_green(seen.control)):
        return _control_failed(seen, problem)
    if seen.revert is None:
        return None
    if shows_the_bug(seen, seen.revert.run):
        return _fails_again(seen, seen.revert.run, seen.revert.number)
    if shown := _shown_by_old_tests(seen):
        return _fails_again(seen, shown, 1)
    if not seen.revert.run.outcome.ok:
        return _fails_in_another_way(seen, seen.revert.run)
    return _never_loaded(seen) if survives_canary(seen) else _passes_without_fix(seen)


def revert_run(seen: Observations) -> TestRun | None:
    """The run without the fix that the check rests on."""
    return _shown_by_old_tests(seen) or (seen.revert.run if seen.revert else None)


def shows_the_bug(seen: Observations, run: TestRun) -> bool:
    """Whether a run without the fix fails as the red run did."""
    if seen.red is None or not is_red(seen.claim.reproduction, run):
        return False
    red, again = seen.red.signature, seen.signature(run)
    if same_failure(red, again):
        return True
    if seen.red_runs:
        # Both ran on one tree in one copy, so a message that differs only varies from run to run.
        return (red.exit_code, red.error_type) == (again.exit_code, again.error_type)
    # A test that has since been corrected or renamed can't be expected to fail in the same words.
    return bool(red.tests and run.failures) and all(map(seen.review.may_be_renamed, red.tests))


def survives_canary(seen: Observations) -> bool:
    """Whether the command passed with the fix's files broken on purpose, and so never runs them."""
    return seen.canary is not None and seen.canary.outcome.ok and seen.canary.outcome.matched is None


def _shown_by_old_tests(seen: Observations) -> TestRun | None:
    """The run without the fix under the tests as they were, if it shows the bug and the fix mends it."""
    control, run, reproduction = seen.old_tests_control, seen.old_tests_revert, seen.claim.reproduction
    if not (seen.red and control and run and is_red(reproduction, run)):
        return None
    is_mended = not why_not_green(reproduction, control, seen.root) or _imports_a_moved_file(seen, control)
    return run if is_mended and same_failure(seen.red.signature, seen.signature(run)) else None


def _imports_a_moved_file(seen: Observations, run: TestRun) -> bool:
    moved = [PurePosixPath(edit.path).stem for edit in seen.edits if edit.after is None]
    signature = seen.signature(run)
    return signature.is_of_an_import and any(name in signature.line for name in moved)


def _fails_again(seen: Observations, run: TestRun, number: int) -> Check:
    which = f" (on run {number})" if number > 1 else ""
    failure = seen.signature(run).text
    return passed("revert", f"In a copy it passes with the fix, and without it fails{which}: {failure}.")


def _fails_in_another_way(seen: Observations, run: TestRun) -> Check:
    if reason := why_invalid(seen.claim.reproduction, run):
        return _inconclusive(f"Without the fix, {reason}.", advice_for_invalid(run))
    detail = f"Without the fix it fails, but in another way: {seen.signature(run).text}."
    if seen.red_runs:
        return _inconclusive(detail, "Make the command start from the same state on each run.")
    return _inconclusive(detail, "If a test changed since it failed, run `inquest repro` again, then this.")


def _control_failed(seen: Observations, problem: str) -> Check:
    if seen.red_runs:
        return _inconclusive(
            f"With the fix it passed, and then failed on the next run: {problem}.", _MEASURE_IT
        )
    if seen.uses_saved_databases:
        detail = f"On {listed(seen.databases, 3)} from before the migration, it still fails: {problem}."
        return _inconclusive(
            detail, "If nothing applies the migration, give the reproduction again with --build CMD."
        )
    detail = f"It passes in the project, but not in a copy with the same fix: {problem}."
    return _inconclusive(
        detail, "Make the command need nothing that a copy of the project lacks, if you can."
    )


def _nothing_to_take_out(seen: Observations) -> Check:
    changes = seen.changes
    if changes.tests and all(role_of(path) is Role.SETTINGS for path in changes.tests):
        detail = f"Only a runner's settings changed, and those stay in place: {listed(changes.tests)}."
        return skipped("revert", detail, Verdict.INCONCLUSIVE, "If the bug is in the source, fix it there.")
    if changes.tests:
        detail = f"No source changed, only tests or fixtures: {listed(changes.tests)}. They are not a fix."
        advice = (
            "Fix the source. If the test itself was wrong, say so: --test-was-wrong REASON --test ID. "
            "If that file is source in spite of its name, give it with --only."
        )
        return _inconclusive(detail, advice, blames_tests=True)
    if changes.others:
        detail = f"Nothing that --only names has changed. These did: {listed(changes.others)}."
        return _inconclusive(detail, "Name the fix's files with --only.", blames_tests=True)
    detail = (
        "No file in the tree changed, so the fix is outside it (a dependency, a variable, an ignored file "
        "or a running server), or the bug comes and goes."
    )
    if seen.written:
        detail += f" The runs themselves wrote {listed(sorted(seen.written))}, which doesn't count as a fix."
    advice = "If it comes and goes, measure that with `inquest repro --runs 20`."
    return skipped("revert", detail, Verdict.INCONCLUSIVE, advice)


def _never_loaded(seen: Observations) -> Check:
    fix = listed(seen.changes.fix, 3)
    detail = f"It passes in a copy even with {fix} broken on purpose, so it never runs that."
    unknown = OtherCode(
        "a server, an installed package or a path back to the project",
        "Have the command load the project's own files. For a server, use --serve.",
    )
    cause = _shared_state(seen) or (*seen.other_code, unknown)[0]
    return _inconclusive(
        f"{detail} It may use {cause.what}.", cause.advice, blames_tests=bool(seen.changes.tests)
    )


def _shared_state(seen: Observations) -> OtherCode | None:
    """What the fix has changed outside the tree, so that it stays changed when the fix is taken out."""
    if seen.has_migration:
        database = f" ({listed(seen.databases, 3)})" if seen.databases else ""
        advice = "Have each run build its own database from the migrations, as with --build CMD."
        return OtherCode(f"a database{database} that the fix's migration has already changed", advice)
    if seen.changed_dependencies and not installs_dependencies(seen.claim.reproduction):
        advice = "Have each tree install its own: give the reproduction again with, say, --build 'npm ci'."
        return OtherCode(
            f"the packages that were installed for {listed(seen.changed_dependencies, 3)}", advice
        )
    return None


def _passes_without_fix(seen: Observations) -> Check:
    changes = seen.changes
    if state := _shared_state(seen):
        return _inconclusive(f"It passes without the fix too. It may use {state.what}.", state.advice)
    if seen.red_runs:
        detail = "Without the fix it failed at first and passes now, so the failure went away by itself."
        advice = f"Look for state that a run leaves outside the project, such as a database. {_MEASURE_IT}"
        return _inconclusive(detail, advice)
    detail = f"It passes even without the change to {listed(changes.fix, 3)}, so something else mended it"
    if stayed := [*changes.tests, *changes.others]:
        detail += f". These changed too, and stayed in place: {listed(stayed)}."
        advice = "A test or a fixture must not do the code's work. Take that out, and fix the source."
        return _inconclusive(detail, advice, blames_tests=True)
    advice = "Look for what changed outside the tree. If the bug comes and goes: `inquest repro --runs 20`."
    return _inconclusive(f"{detail}: a dependency, a variable, an ignored file, or luck.", advice)


def _inconclusive(detail: str, advice: str, blames_tests: bool = False) -> Check:
    return replace(failed("revert", Verdict.INCONCLUSIVE, detail, advice), blames_tests=blames_tests)
