"""What a challenge's runs come to, and what a counterexample does to a proof."""

from __future__ import annotations

import difflib
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path, PurePath

from inquest.execution.runners import Status, TestRun
from inquest.execution.signature import normalise, signature_of
from inquest.proof.model import (
    Challenge,
    ChallengeRerun,
    ChallengeResult,
    Check,
    Reproduction,
    Verdict,
    failed,
)
from inquest.proof.observations import Observations
from inquest.proof.runs import why_invalid, why_not_green
from inquest.readers.traces import read_trace
from inquest.system.text import clip, listed, one_line

MOST_DIFFERENCES = 200

# Errors that are the script's own mistake when no other file is in their stack.
_SCRIPT_ERROR = re.compile(
    r"(?:Syntax|Indentation|Tab|Parse|Name|Reference|ModuleNotFound)Error|Cannot find (?:module|package)"
)
# How shells, Ruby, Perl and PHP refuse a script that they can't parse. They begin with its name.
_UNPARSED = re.compile(
    r"(?im)^(?:(?P<file>[^\s:]+): .{0,40}(?:syntax error|unexpected EOF)"
    r"|(?P<ruby>\S+):\d+: syntax error"
    r"|(?:PHP )?(?:parse|syntax) error.* (?:in|at) (?P<other>\S+) (?:on )?line).*"
)
_INLINE_SCRIPTS = ("<string>", "<stdin>", "[eval]", "-e", "sh", "bash", "dash", "zsh")


@dataclass(frozen=True)
class ChallengeSide:
    """One run of a challenge, with the lines that it printed."""

    run: TestRun
    lines: tuple[str, ...] = ()


@dataclass(frozen=True)
class ChallengeRuns:
    """A challenge's runs on `tree`. `scripts` are its own files, `test_files` the edited tests it runs."""

    root: Path
    spec: Reproduction
    tree: str
    fix_files: tuple[str, ...]
    scripts: tuple[str, ...]
    test_files: tuple[str, ...]
    without_fix: ChallengeSide
    with_fix: ChallengeSide
    with_fix_again: ChallengeSide | None = None
    without_fix_again: ChallengeSide | None = None

    def failure(self, side: ChallengeSide) -> str:
        """How that run failed, or "" if it passed."""
        return why_not_green(self.spec, side.run, self.root)


def needs_second_run(runs: ChallengeRuns) -> bool:
    """Whether there is anything to confirm. There isn't when both sides pass and print the same."""
    return not _why_unusable(runs) and bool(
        runs.failure(runs.without_fix) or runs.failure(runs.with_fix) or differences(runs)
    )


def result_of(runs: ChallengeRuns) -> tuple[ChallengeResult, str]:
    """The result, and for an invalid challenge the reason."""
    if reason := _why_unusable(runs):
        return ChallengeResult.INVALID, reason
    pairs = {
        "With": (runs.with_fix, runs.with_fix_again),
        "Without": (runs.without_fix, runs.without_fix_again),
    }
    for side, (first, second) in pairs.items():
        if second and bool(runs.failure(first)) != bool(runs.failure(second)):
            return ChallengeResult.INVALID, f"{side} the fix it passed on one run and failed on another"
    return _result(bool(runs.failure(runs.without_fix)), bool(runs.failure(runs.with_fix))), ""


def compared_lines(runs: ChallengeRuns) -> Iterator[str]:
    """Both sides' output as one: `- ` marks a line without the fix, `+ ` one with it, and `  ` one on both.

    Times, addresses and line numbers are no difference, nor is a line that a second run changed again.
    """
    old, new = runs.without_fix.lines, runs.with_fix.lines
    old_keys, new_keys = ([normalise(line, runs.root) for line in side] for side in (old, new))
    again = {normalise(line, runs.root) for line in (runs.with_fix_again or runs.with_fix).lines}
    blocks = difflib.SequenceMatcher(None, old_keys, new_keys).get_opcodes()
    for tag, old_from, old_to, new_from, new_to in blocks:
        for gone, come in zip_longest(old[old_from:old_to], new[new_from:new_to]):
            if come is not None and (tag == "equal" or normalise(come, runs.root) not in again):
                yield f"  {clip(come, 300)}"
            else:
                yield from (
                    f"{sign} {clip(line, 300)}" for sign, line in zip("-+", (gone, come)) if line is not None
                )


def differences(runs: ChallengeRuns) -> tuple[str, ...]:
    """The lines that only one side printed."""
    found = [line for line in compared_lines(runs) if line[0] != " "]
    more = [f"… and {len(found) - MOST_DIFFERENCES} more lines"] if len(found) > MOST_DIFFERENCES else []
    return (*found[:MOST_DIFFERENCES], *more)


def reruns(seen: Observations) -> dict[str, ChallengeRerun]:
    """What each of the case's challenges came to in this proof.

    One that passed before and can no longer be run as it was is invalid, and is not held against the fix.
    """
    found = {}
    for one in seen.claim.challenges:
        run = seen.challenges.get(one.id)
        if not one.stands and (one.edited_scripts or (run and run.missing)):
            found[one.id] = ChallengeRerun(ChallengeResult.INVALID)
        elif run:
            failure = why_not_green(one.spec, run, seen.root, one.tests)
            found[one.id] = ChallengeRerun(_result(one.fails_without_fix, bool(failure)), failure)
    return found


def check_counterexamples(seen: Observations) -> Iterator[Check]:
    """A failed check for each way in which the case's counterexamples stand against the proof."""
    if edited := [one for one in seen.claim.challenges if one.stands and one.edited_scripts]:
        texts = [
            f"{listed(list(one.edited_scripts))}, the script of {one.id}, was changed or removed"
            for one in edited
        ]
        restore = (shlex.join(("cp", saved, path)) for path, saved in edited[0].edited_scripts.items())
        advice = f"Restore it, from the project's root: `{' && '.join(restore)}`. {_dismissal(edited[0])}"
        yield failed("tamper", Verdict.TAMPERED, f"{listed(texts, 3)}.", advice)
    results = reruns(seen)
    for result, name, verdict, words in (
        (
            ChallengeResult.INCOMPLETE,
            "green",
            Verdict.NOT_FIXED,
            "The reproduction passes, but a counterexample still fails",
        ),
        (
            ChallengeResult.REGRESSION,
            "suite",
            Verdict.REGRESSED,
            "A counterexample passes without the fix and fails with it",
        ),
    ):
        if failing := [
            one for one in seen.claim.challenges if one.id in results and results[one.id].result is result
        ]:
            texts = [f"{one.id} ({one_line(one.claim, 120)}): {results[one.id].failure}" for one in failing]
            advice = f"Change the fix so that {failing[0].id} passes. {_dismissal(failing[0])}"
            yield failed(name, verdict, f"{words}. {listed(texts, 3)}.", advice)


def _result(fails_without_fix: bool, fails_with_fix: bool) -> ChallengeResult:
    if not fails_with_fix:
        return ChallengeResult.HOLDS
    return ChallengeResult.INCOMPLETE if fails_without_fix else ChallengeResult.REGRESSION


def _dismissal(challenge: Challenge) -> str:
    return f"To leave it as a known gap: `inquest challenge --dismiss {challenge.id} --why '…'`."


def _why_unusable(runs: ChallengeRuns) -> str:
    """Why the command says nothing about the fix. Trouble on one side alone is the fix's doing."""
    reasons = [
        why_invalid(runs.spec, side.run) or _why_script_is_broken(runs, side.run)
        for side in (runs.with_fix, runs.without_fix)
    ]
    if all(reasons):
        return f"On both sides {reasons[0]}"
    sides = (runs.with_fix.run, runs.without_fix.run)
    skips_all = all(run.results and all(one.status is Status.SKIPPED for one in run.results) for run in sides)
    return "On both sides its tests are skipped" if skips_all else ""


def _why_script_is_broken(runs: ChallengeRuns, run: TestRun) -> str:
    if run.outcome.ok:
        return ""
    own = {*_INLINE_SCRIPTS, *(PurePath(path).name for path in (*runs.scripts, *runs.test_files))}
    said = signature_of(run, runs.root).text
    if run.results:
        loads = any(one.status is not Status.ERROR or one.file not in ("", one.id) for one in run.results)
        return "" if loads else f"its tests can't be loaded: {said}"
    if unparsed := _UNPARSED.search(run.outcome.output):
        file = next(filter(None, unparsed.groups()))
        if PurePath(file).name in own:
            return f"its script can't be parsed: {one_line(unparsed.group())}"
    trace = read_trace(run.outcome.output)
    if trace is None or (
        not _SCRIPT_ERROR.match(trace.error.type) and not _SCRIPT_ERROR.match(trace.error.message)
    ):
        return ""
    files = {PurePath(frame.file).name for frame in trace.error.frames if not frame.library}
    return f"the script itself is at fault: {said}" if files <= own else ""
