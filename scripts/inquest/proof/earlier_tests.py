"""Taking the fix out when the tests have come to need it, as by importing a name that it adds or moves."""

from __future__ import annotations

from pathlib import PurePosixPath

from inquest.execution.runners import TestRun
from inquest.execution.signature import same_failure, signature_of
from inquest.proof import green, revert
from inquest.proof.claim import Red
from inquest.proof.hearing import Hearing
from inquest.proof.parts import is_test_side
from inquest.proof.red import is_red


def second_try(hearing: Hearing, red: Red, different: TestRun) -> revert.Reverted:
    """Without the fix it failed in a `different` way. The tests as they were when it was red can decide."""
    bench, reproduction, parts = hearing.bench, hearing.claim.reproduction, hearing.parts
    if parts.tests:
        bench.tell("Running the reproduction in a copy, with the tests as they were")
        fixed = bench.snapshots.compose(hearing.claim.tree, red.tree, [*filter(is_test_side, parts.tests)])
        control = bench.in_copy(reproduction, fixed)
        run = bench.in_copy(reproduction, bench.snapshots.compose(fixed, red.tree, parts.fix))
        signature = signature_of(run, bench.root)
        is_mended = not green.flaw(reproduction, control, bench.root) or _misses_a_file(hearing, control)
        if is_mended and is_red(reproduction, run) and same_failure(red.signature, signature):
            hearing.runs["revert"] = run
            return revert.Reverted(revert.fails_again(signature, 1))
    return revert.Reverted(revert.fails_otherwise(bench, reproduction, different))


def _misses_a_file(hearing: Hearing, run: TestRun) -> bool:
    """Whether the old tests only fail to load a file that the fix has moved."""
    gone = [PurePosixPath(edit.path).stem for edit in hearing.edits if edit.after is None]
    signature = signature_of(run, hearing.bench.root)
    return signature.is_of_an_import and any(name in signature.line for name in gone)
