"""Running the user's command in a copy, again and again, and saying how each run went."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from inquest.execution import costs
from inquest.execution.runners import TestRun
from inquest.execution.signature import Signature, signature_of
from inquest.execution.workspace import RunSpec, Workspace
from inquest.system.errors import BadInput, Refused
from inquest.system.text import last_lines, one_line

SKIP_CODE = 125
_COST_TRIES = 3

# A tree, and the commit that git in the copy sees as HEAD.
Version = tuple[str, str]


class Mark(Enum):
    GOOD = "passes"
    BAD = "fails"
    SKIPPED = "can't be tested"


@dataclass(frozen=True)
class Trial:
    mark: Mark
    signature: Signature
    run: TestRun

    def fails_like(self, other: Trial) -> bool:
        """Whether both fail with the same tests and kind of error. The values in a message may differ."""
        ours, theirs = self.signature, other.signature
        if self.mark is not Mark.BAD or ours.matched:
            return self.mark is Mark.BAD
        if ours.tests and theirs.tests:
            return not set(zip(ours.tests, ours.error_types)).isdisjoint(
                zip(theirs.tests, theirs.error_types)
            )
        return (ours.hung, ours.error_type) == (theirs.hung, theirs.error_type)


class Tester:
    """Runs one command on many trees. A tree is bad when any of `repeats` runs fails or prints the match."""

    def __init__(self, workspace: Workspace, spec: RunSpec, repeats: int, say: Callable[[str], None]) -> None:
        self.workspace, self.snapshots, self.spec = workspace, workspace.snapshots, spec
        self.runs = 0
        self.measure: costs.Measure | None = None
        self._repeats, self._say = repeats, say

    def judge(self, label: str, tree: str, commit: str = "") -> Trial:
        if self.measure:
            return self._judge_cost(label, (tree, commit), self.measure)
        return self.repeat(label, lambda: self.trial(self.workspace.run(self.spec, tree, commit=commit)))

    def calibrate(self, good: Version, bad: Version) -> None:
        """For a cost, measure the two ends. A tree then counts as the end that it is nearer to."""
        if not self.spec.measure:
            return
        paired = self.compare(good, bad)
        if paired.measure is None:
            is_good = bool(paired.after and not paired.after[-1].outcome.ok)
            run = (paired.after if is_good else paired.before)[-1]
            trial = Trial(Mark.SKIPPED, signature_of(run, self.workspace.root), run)
            raise self.untestable(trial, f"the {'good' if is_good else 'bad'} end")
        if not paired.measure.is_clear:
            message = f"The good end is not clearly better: from the bad end to it, {paired.measure.text}."
            raise Refused("bad_is_good", message, "Give the command a larger input, or try an older --good.")
        self.measure = paired.measure

    def compare(self, good: Version, bad: Version) -> costs.PairedRuns:
        """Paired runs, in which the bad version is the one before."""
        assert self.spec.measure

        def attempt(is_good: bool, pair: int) -> TestRun:
            self._say(
                f"run {self.runs + 1}: measuring the {'good' if is_good else 'bad'} side of pair {pair}"
            )
            return self._measured(good if is_good else bad)

        metrics = costs.metrics_for(self.spec.measure, bool(self.spec.serve))
        return costs.run_pairs(metrics, attempt, lambda run: run.missing or not run.outcome.ok)

    def _judge_cost(self, label: str, version: Version, ends: costs.Measure) -> Trial:
        """A busy machine only adds to a cost, so one low run makes a tree good."""
        limit, least, mark = math.sqrt(ends.before * ends.after), math.inf, Mark.BAD
        for _ in range(max(self._repeats, _COST_TRIES)):
            run = self._measured(version)
            usage = run.outcome.usage
            if run.outcome.timed_out:
                break
            if run.missing or not (run.outcome.ok and usage):
                mark = Mark.SKIPPED
                break
            if (least := min(least, ends.kind.of(usage))) < limit:
                mark = Mark.GOOD
                break
        said = f"its {ends.kind.words} is {ends.kind.shown(least)}" if least < math.inf else ""
        self._say(f"run {self.runs}: {label}: {mark.value}" + (f" ({said})" if said else ""))
        return Trial(mark, Signature(cost=said or "it runs out of time"), run)

    def _measured(self, version: Version) -> TestRun:
        self.runs += 1
        return self.workspace.run(self.spec, version[0], commit=version[1])

    def repeat(self, label: str, attempt: Callable[[], Trial]) -> Trial:
        """The first attempt that isn't good, or the last."""
        for _ in range(self._repeats):
            trial = attempt()
            if trial.mark is not Mark.GOOD:
                break
        self._say(f"run {self.runs}: {label}: {trial.mark.value}")
        return trial

    def trial(self, run: TestRun) -> Trial:
        """Count a run, and mark it."""
        self.runs += 1
        return Trial(_mark(run, self.spec), signature_of(run, self.workspace.root), run)

    def require_failure(self, trial: Trial, where: str, message: str, advice: str) -> None:
        """Raise unless the trial fails. `message` and `advice` are for one that passes."""
        if trial.mark is Mark.SKIPPED:
            raise self.untestable(trial, where)
        if trial.mark is Mark.GOOD:
            raise Refused(
                "bad_is_good", message, f"{advice} If it fails only sometimes, add --runs 20.".strip()
            )

    def untestable(self, trial: Trial, where: str) -> BadInput:
        outcome = trial.run.outcome
        said = one_line(last_lines(outcome.output, 2)) or "no output"
        message = f"The command can't test {where} (exit {outcome.exit_code}: {said})."
        return BadInput(
            "untestable", message, "Check that the command, and the test that it names, run there."
        )


def _mark(run: TestRun, spec: RunSpec) -> Mark:
    outcome = run.outcome
    if outcome.matched is not None:
        return Mark.BAD
    if outcome.exit_code == SKIP_CODE or outcome.could_not_start or run.missing:
        return Mark.SKIPPED
    return Mark.GOOD if outcome.ok or (spec.match and not outcome.timed_out) else Mark.BAD
