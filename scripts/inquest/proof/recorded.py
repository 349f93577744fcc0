"""Judging a fix whose reproduction was seen to fail earlier. Green is seen in the project itself."""

from __future__ import annotations

import tempfile
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from inquest.execution.runners import TestRun
from inquest.execution.signature import same_failure, signature_of
from inquest.proof import earlier_tests, green, own_files, revert
from inquest.proof.bench import Bench
from inquest.proof.claim import Claim, Proof, Red
from inquest.proof.hearing import Hearing
from inquest.proof.parts import edits_between, outputs, split
from inquest.proof.red import check_red, is_red, runs_owed
from inquest.proof.verdict import Verdict, skipped

_NOT_AGAIN = skipped(
    "green",
    "The command has side effects (--once), so it wasn't run again.",
    Verdict.INCONCLUSIVE,
    "If running it again is safe, add --rerun. Otherwise ask the user at a human-verify checkpoint.",
)
_NOT_IN_A_COPY = skipped(
    "revert", "The command has side effects (--once), so it never runs in a copy.", Verdict.INCONCLUSIVE
)


def judge(bench: Bench, claim: Claim, red: Red, cache: Path) -> Proof:
    """`cache` is the folder where `own_files.keep` saved the reproduction's files."""
    snapshots, reproduction = bench.snapshots, claim.reproduction
    scripts = own_files.edits_since(red.own_files, bench.root, cache)
    may_run = claim.options.rerun or not reproduction.once
    run, clean = _run_in_place(bench, claim, red) if may_run else (None, 0)
    # The proof is of the tree as that run left it, which the control then tries in a copy.
    before, claim = claim.tree, replace(claim, tree=snapshots.take())
    bench.written.update(red.written, outputs(snapshots, before, claim.tree))
    kept = {*red.own_files, *bench.written}
    hearing = Hearing(bench, claim, split(snapshots, red.tree, claim.tree, kept, claim.options.only), kept)
    since_red = edits_between(snapshots, red.tree, claim.tree, kept) if red.tree != claim.baseline else []
    hearing.review.read([*since_red, *scripts], scripts=red.own_files)
    hearing.review.bypass(own_files.dropped(red.own_files, reproduction.command, bench.root))
    hearing.add(check_red(red, "before the fix"), _NOT_AGAIN)
    owed = [name for name in red.signature.tests if not hearing.review.may_be_renamed(name)]
    if run:
        hearing.runs["green"] = run
        hearing.add(green.check_green(clean, green.flaw(reproduction, run, bench.root, owed), run, red))
    if not (hearing.is_decided or hearing.corrects_tests_alone):
        _take_out(hearing, red, owed)
    return hearing.conclude(cache, clean, steady=red.failures == red.runs)


def _run_in_place(bench: Bench, claim: Claim, red: Red) -> tuple[TestRun, int]:
    reproduction = claim.reproduction
    runs = 1 if reproduction.once else runs_owed(red, claim.options.runs)
    with tempfile.TemporaryDirectory(prefix="inquest-bytecode-") as folder:
        env = {"PYTHONPYCACHEPREFIX": folder} if _may_have_stale_bytecode(bench, red.tree, claim.tree) else {}
        return green.repeat(bench, reproduction, runs, lambda: bench.in_place(reproduction, env))


def _may_have_stale_bytecode(bench: Bench, old: str, new: str) -> bool:
    """Python trusts bytecode whose source has the same size and time, which a small, quick edit can leave."""
    changes = [one for one in bench.snapshots.changes(old, new) if one.path.endswith(".py") and one.old_blob]
    blobs = [blob for one in changes if one.new_blob for blob in (one.old_blob, one.new_blob)]
    sizes = bench.snapshots.objects.sizes(blobs) if blobs else []
    return any(before == after for before, after in zip(sizes[::2], sizes[1::2]))


def _take_out(hearing: Hearing, red: Red, owed: Collection[str]) -> None:
    if hearing.claim.reproduction.once:
        reverted = revert.Reverted(_NOT_IN_A_COPY)
    elif hearing.parts.fix:
        reverted = _in_a_copy(hearing, red, owed)
    else:
        reverted = revert.nothing_to_take_out(hearing.parts)
    hearing.add(reverted.check)
    hearing.blames_tests = reverted.blames_tests


def _in_a_copy(hearing: Hearing, red: Red, owed: Collection[str]) -> revert.Reverted:
    bench, reproduction, parts = hearing.bench, hearing.claim.reproduction, hearing.parts
    bench.tell("Running the reproduction in a copy, with the fix")
    control = bench.in_copy(reproduction, hearing.claim.tree)
    if problem := green.flaw(reproduction, control, bench.root, owed):
        return revert.Reverted(revert.control_failed(problem))
    different = None
    for number in range(1, runs_owed(red, hearing.claim.options.runs) + 1):
        bench.tell("Running the reproduction in a copy, without the fix" + f" (run {number})" * (number > 1))
        run = hearing.runs["revert"] = bench.in_copy(reproduction, parts.unfixed)
        if is_red(reproduction, run) and _is_the_bug(hearing, red, run):
            return revert.Reverted(revert.fails_again(signature_of(run, bench.root), number))
        different = run if not run.outcome.ok else different
    if different:
        return earlier_tests.second_try(hearing, red, different)
    if revert.is_faithful(bench, reproduction, parts):
        return revert.passes_without(parts)
    return revert.Reverted(revert.never_loaded(bench, reproduction, parts), blames_tests=bool(parts.tests))


def _is_the_bug(hearing: Hearing, red: Red, run: TestRun) -> bool:
    """A test that has since been corrected or renamed can't be expected to fail in the same words."""
    if same_failure(red.signature, signature_of(run, hearing.bench.root)):
        return True
    tests = red.signature.tests
    return bool(tests and run.failures) and all(map(hearing.review.may_be_renamed, tests))
