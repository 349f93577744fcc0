"""The proof's rules: observations in, six checks and a verdict out. Nothing here runs a command."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from inquest.execution.roles import Role, role_of
from inquest.proof.checks.challenge import check_counterexamples, reruns
from inquest.proof.checks.red_green import check_green, check_red
from inquest.proof.checks.revert import check_revert, revert_run
from inquest.proof.checks.suite import check_suite
from inquest.proof.checks.tamper import check_only_tests_changed, check_tamper, is_rigged
from inquest.proof.model import (
    Caveat,
    Check,
    CheckStatus,
    Excerpt,
    Proof,
    Verdict,
    all_six,
    deciding_check,
    failed,
    passed,
    warned,
)
from inquest.proof.observations import Observations
from inquest.system.redaction import mask
from inquest.system.text import last_lines, listed

# No further run can improve on these verdicts.
_FINAL = (Verdict.NOT_FIXED, Verdict.NOT_REPRODUCED)


def decide(seen: Observations) -> Proof:
    checks = _with_counterexamples(seen)
    if seen.edited_meanwhile:
        detail = f"It passed, but {listed(seen.edited_meanwhile)} changed while the proof ran."
        advice = "Run this again, and edit nothing until it ends."
        checks = all_six([*checks, failed("green", Verdict.INCONCLUSIVE, detail, advice)])
    return Proof(
        tree=seen.claim.tree,
        checks=checks,
        fix_files=seen.fix_files,
        caveats=(*(caveat for check in checks for caveat in check.caveats), *_caveats(seen)),
        excerpts=tuple(_excerpts(seen)),
        warnings=tuple(_warnings(seen)),
        written=tuple(sorted(seen.written.difference(seen.fix_files))),
        clean_runs=_clean_runs(seen),
        # A command that is measured passes on both sides, so its passing shows nothing.
        observed=deciding_check(checks).allows.holds
        if seen.claim.reproduction.measure
        else _is_observed(checks),
        measure=seen.paired.measure if seen.paired else None,
        challenges=reruns(seen),
    )


def is_decided(seen: Observations) -> bool:
    """Whether the runs that are still to come could make no difference to the verdict."""
    if seen.green and seen.why_not_green(seen.green.run):
        return True
    checks = (check_red(seen), check_green(seen), *check_counterexamples(seen))
    return is_rigged(seen) or any(check.allows in _FINAL for check in checks if check)


def _with_counterexamples(seen: Observations) -> tuple[Check, ...]:
    """The six checks. A counterexample fails one of them, unless that has failed as badly by itself."""
    checks = {check.name: check for check in all_six(_checks(seen))}
    for check in check_counterexamples(seen):
        if checks[check.name].allows is not check.allows:
            checks[check.name] = replace(check, caveats=checks[check.name].caveats)
    return tuple(checks.values())


def _checks(seen: Observations) -> list[Check | None]:
    checks = [
        check_red(seen),
        check_green(seen),
        check_revert(seen),
        check_tamper(seen),
        _check_leftovers(seen),
    ]
    if is_decided(seen):
        return checks
    return [*checks, check_suite(seen), check_only_tests_changed(seen) if seen.corrects_only_tests else None]


def _check_leftovers(seen: Observations) -> Check:
    found = [f"{one.file}:{one.line} ({mask(one.text)})" for one in seen.leftovers]
    if found:
        return warned("leftovers", f"Looks like debugging that was left in: {listed(found, 3)}.")
    return passed("leftovers", "No probe or debug print was added.")


def _caveats(seen: Observations) -> Iterator[Caveat]:
    yield from (Caveat("known_gap", gap) for gap in seen.claim.known_gaps)
    if seen.reads_only_text:
        detail = "The reproduction searches the source's text: a comment alone changes its result."
        yield Caveat("source_text_only", detail)
    for path in _taken_as_source(seen):
        if role_of(path) is Role.SUPPORT and seen.claim.roles.role_of(path) is Role.SUPPORT:
            yield Caveat(
                "tests_changed", f"{path} lies among the tests, and --only made it the fix.", path, 1
            )
    yield from (replace(caveat, detail=mask(caveat.detail)) for caveat in seen.caveats)


def _taken_as_source(seen: Observations) -> list[str]:
    return [edit.path for edit in seen.edits if edit.overruled_role and edit.path in seen.fix_files]


def _warnings(seen: Observations) -> Iterator[str]:
    if seen.red_runs and seen.red and seen.red.signature.is_of_an_import:
        yield "Without the fix it fails at an import, which may show only that code is new."
    if seen.changes.others:
        yield f"Left in place by --only, and not judged: {listed(seen.changes.others)}."
    if overruled := _taken_as_source(seen):
        yield f"Taken as source, though its name says otherwise: {listed(overruled)}."


def _excerpts(seen: Observations) -> Iterator[Excerpt]:
    runs = {
        "red": seen.red_runs and seen.red_runs.run,
        "green": seen.green and seen.green.run,
        "revert": revert_run(seen),
    }
    for name, run in runs.items():
        if run:
            yield Excerpt(name, run.outcome.exit_code, last_lines(run.outcome.output, 30), run.page.picture)


def _clean_runs(seen: Observations) -> int:
    if seen.green is None:
        return 0
    return seen.green.number - 1 if seen.why_not_green(seen.green.run) else seen.green.number


def _is_observed(checks: tuple[Check, ...]) -> bool:
    red, green, revert, _, tamper, _ = checks
    verdict = deciding_check(checks).allows
    turned_green = red.status is green.status is CheckStatus.PASS and tamper.status is not CheckStatus.FAIL
    return verdict.holds or (turned_green and verdict is Verdict.INCONCLUSIVE and not revert.blames_tests)
