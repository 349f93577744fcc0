"""Taking the fix out in a copy, and knowing when the copy can't be believed."""

from __future__ import annotations

from dataclasses import dataclass

from inquest.execution.roles import Role, role_of
from inquest.execution.runners import TestRun
from inquest.execution.signature import Signature, signature_of
from inquest.proof.bench import Bench
from inquest.proof.claim import Reproduction
from inquest.proof.own_files import is_code
from inquest.proof.parts import Parts
from inquest.proof.red import obstacle, remedy
from inquest.proof.verdict import Check, Verdict, failed, passed, skipped
from inquest.system.text import listed

# A syntax error in any language or data format, shells included.
_CANARY = b") ] } \"'` inquest canary: this file was broken on purpose\n"
_BUILD_FOLDERS = ("dist", "build", "out", "lib", "target", "bin")


@dataclass(frozen=True)
class Reverted:
    """`blames_tests`: it was a change to the tests, not the fix, that turned the reproduction green."""

    check: Check
    blames_tests: bool = False


def fails_again(signature: Signature, tries: int) -> Check:
    which = f" (on run {tries})" if tries > 1 else ""
    return passed(
        "revert", f"In a copy it passes with the fix, and without it fails{which}: {signature.text}."
    )


def fails_otherwise(bench: Bench, reproduction: Reproduction, run: TestRun) -> Check:
    if reason := obstacle(reproduction, run):
        return _undecided(f"Without the fix, {reason}.", remedy(run))
    detail = f"Without the fix it fails, but in another way: {signature_of(run, bench.root).text}."
    return _undecided(detail, "If a test changed since it failed, run `inquest repro` again, then this.")


def control_failed(problem: str) -> Check:
    detail = f"It passes in the project, but not in a copy with the same fix: {problem}."
    return _undecided(detail, "Make the command need nothing that a copy of the project lacks, if you can.")


def nothing_to_take_out(parts: Parts) -> Reverted:
    """It was red and is green, though no source file changed."""
    if parts.tests and all(role_of(path) is Role.SETTINGS for path in parts.tests):
        detail = f"Only a runner's settings changed, and those stay in place: {listed(parts.tests)}."
        return Reverted(
            skipped("revert", detail, Verdict.INCONCLUSIVE, "If the bug is in the source, fix it there.")
        )
    if parts.tests:
        detail = f"No source changed, only tests or fixtures: {listed(parts.tests)}. They are not a fix."
        advice = "Fix the source. If the test itself was wrong, say so: --test-was-wrong REASON --test ID."
        return Reverted(_undecided(detail, advice), blames_tests=True)
    if parts.others:
        detail = f"Nothing that --only names has changed. These did: {listed(parts.others)}."
        return Reverted(_undecided(detail, "Name the fix's files with --only."), blames_tests=True)
    detail = (
        "No file in the tree changed, so the fix is outside it (a dependency, a variable, an ignored file "
        "or a running server), or the bug comes and goes."
    )
    advice = "If it comes and goes, measure that with `inquest repro --runs 20`."
    return Reverted(skipped("revert", detail, Verdict.INCONCLUSIVE, advice))


def is_faithful(bench: Bench, reproduction: Reproduction, parts: Parts) -> bool:
    """Whether the command notices when the reverted files are broken on purpose.

    Code alone is broken where there is any: a broken manifest would stop a command that runs a stale build.
    """
    bench.tell("It passes without the fix. Checking that the copy is what runs")
    targets = [path for path in parts.fix if is_code(path)] or parts.fix
    run = bench.in_copy(reproduction, bench.snapshots.overlay(parts.unfixed, dict.fromkeys(targets, _CANARY)))
    return not run.outcome.ok or run.outcome.matched is not None


def never_loaded(bench: Bench, reproduction: Reproduction, parts: Parts) -> Check:
    """It passes with the fix's files broken."""
    detail = f"It passes in a copy even with {listed(parts.fix, 3)} broken on purpose, so it never runs that."
    places = {bench.root, reproduction.command.cwd}
    built = [name for name in _BUILD_FOLDERS if any((place / name).is_dir() for place in places)]
    built = [name for name in built if not any(path.startswith(f"{name}/") for path in parts.fix)]
    if built:
        detail += f" It may run a stale build in {built[0]}/, which the command doesn't rebuild."
        return _undecided(detail, "Put the build step in the reproduction's command, and try again.")
    detail += " It may use a running server, an installed package or a path back to the project."
    return _undecided(detail, "Have the command load the project's own files. For a server, use --serve.")


def passes_without(parts: Parts) -> Reverted:
    """It failed before, and now passes without the fix in a copy that is faithful."""
    detail = f"It passes even without the change to {listed(parts.fix, 3)}, so something else mended it"
    if stayed := [*parts.tests, *parts.others]:
        detail += f". These changed too, and stayed in place: {listed(stayed)}."
        advice = "A test or a fixture must not do the code's work. Take that out, and fix the source."
        return Reverted(_undecided(detail, advice), blames_tests=True)
    advice = "Look for what changed outside the tree. If the bug comes and goes: `inquest repro --runs 20`."
    return Reverted(_undecided(f"{detail}: a dependency, a variable, an ignored file, or luck.", advice))


def _undecided(detail: str, advice: str) -> Check:
    return failed("revert", Verdict.INCONCLUSIVE, detail, advice)
