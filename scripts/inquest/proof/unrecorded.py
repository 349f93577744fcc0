"""Judging a fix with no record of the bug. Red is the run without the fix, and it all runs in a copy."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from inquest.execution.signature import signature_of
from inquest.proof import green, own_files, red, revert
from inquest.proof.bench import Bench
from inquest.proof.claim import Claim, Proof, Red
from inquest.proof.hearing import Hearing
from inquest.proof.parts import split
from inquest.proof.verdict import Check, Verdict, failed, skipped

_NO_PAST = (
    "The project has no commit, so there is no version without the fix to try.",
    "Commit the code as it was. Or `inquest start` a case before you fix it, which needs no commit.",
)


def judge(bench: Bench, claim: Claim, cache: Path) -> Proof:
    snapshots, reproduction = bench.snapshots, claim.reproduction
    has_past = claim.baseline != snapshots.objects.empty_tree
    claim = claim if has_past else replace(claim, baseline=claim.tree)
    # A new file that only one of the project's scripts names may well be what the fix added.
    added = (change.path for change in snapshots.changes(claim.baseline, claim.tree) if change.added)
    given = {path for path in added if Path(path).stem in reproduction.command.text}
    kept = own_files.own_files(reproduction.command, bench.root, given.__contains__)
    hearing = Hearing(
        bench, claim, split(snapshots, claim.baseline, claim.tree, kept, claim.options.only), kept
    )
    seen = _see_red(hearing) if has_past else None
    if not has_past:
        hearing.add(failed("red", Verdict.INCONCLUSIVE, *_NO_PAST))
    clean = _see_green(hearing, seen)
    if has_past and not seen:
        _explain_no_red(hearing)
    return hearing.conclude(cache, clean, steady=bool(seen and seen.failures == seen.runs))


def _see_red(hearing: Hearing) -> Red | None:
    bench, claim, parts = hearing.bench, hearing.claim, hearing.parts
    reproduction, tree = claim.reproduction, parts.unfixed
    if hearing.corrects_tests_alone:
        tree = bench.snapshots.compose(tree, claim.baseline, parts.tests)
    sighting = red.look(bench, reproduction, claim.options.runs, lambda: bench.in_copy(reproduction, tree))
    hearing.runs["red"] = hearing.runs["revert"] = sighting.run
    if not sighting.failures:
        return None
    seen = Red(tree, signature_of(sighting.run, bench.root), sighting.failures, sighting.runs)
    hearing.add(
        red.check_red(seen, "with the old tests" if hearing.corrects_tests_alone else "without the fix")
    )
    if seen.signature.is_of_an_import:
        hearing.warnings.append(
            "Without the fix it fails at an import, which may show only that code is new."
        )
    return seen


def _see_green(hearing: Hearing, seen: Red | None) -> int:
    bench, claim, reproduction = hearing.bench, hearing.claim, hearing.claim.reproduction
    runs = red.runs_owed(seen, claim.options.runs) if seen else 1
    run, clean = green.repeat(bench, reproduction, runs, lambda: bench.in_copy(reproduction, claim.tree))
    red.require_program(reproduction.command, run)
    tests = seen.signature.tests if seen else ()
    problem = green.flaw(
        reproduction, run, bench.root, [one for one in tests if not hearing.review.may_be_renamed(one)]
    )
    hearing.runs["green"] = run
    hearing.add(green.check_green(clean, problem, run, seen))
    if seen and not problem:
        again = revert.fails_again(seen.signature, 1)
        hearing.add(again if hearing.parts.fix else revert.nothing_to_take_out(hearing.parts).check)
    return clean


def _explain_no_red(hearing: Hearing) -> None:
    reproduction, without, with_fix = hearing.claim.reproduction, hearing.runs["red"], hearing.runs["green"]
    reason = red.obstacle(reproduction, without)
    if reason and without.missing and with_fix.missing:
        hearing.add(
            failed("red", Verdict.NOT_REPRODUCED, f"It never ran: {reason}.", red.remedy(without)),
            skipped("green", "It can't run with the fix either.", Verdict.NOT_REPRODUCED),
        )
    elif reason:
        hearing.add(failed("red", Verdict.INCONCLUSIVE, f"Without the fix, {reason}.", red.remedy(without)))
    elif hearing.is_decided:
        hearing.add(_never_failed(hearing))
    else:
        _ask_the_canary(hearing)


def _ask_the_canary(hearing: Hearing) -> None:
    bench, reproduction, parts = hearing.bench, hearing.claim.reproduction, hearing.parts
    if not parts.fix or not hearing.runs["red"].outcome.ok or revert.is_faithful(bench, reproduction, parts):
        hearing.add(_never_failed(hearing))
    else:
        doubt = skipped("red", "It was never seen to fail, but the copy may be why.", Verdict.INCONCLUSIVE)
        hearing.add(doubt, revert.never_loaded(bench, reproduction, parts))


def _never_failed(hearing: Hearing) -> Check:
    match = hearing.claim.reproduction.match
    detail = "Without the fix its output doesn't match --match." if match else "It passes without the fix."
    advice = "Give a command that fails without the fix. For a bug that comes and goes, add --runs 20."
    if not hearing.parts.fix:
        detail = "It never failed, and no source file differs from the base."
        advice = "If the fix is already committed, name the commit before it with --base."
    elif hearing.parts.tests:
        detail += " Changes to tests and fixtures stayed in place."
    return failed("red", Verdict.NOT_REPRODUCED, detail, advice)
