"""Running the user's command in a copy, again and again, and saying how each run went."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from inquest.execution.runners import TestRun
from inquest.execution.signature import Signature, signature_of
from inquest.execution.workspace import RunSpec, Workspace
from inquest.system.errors import BadInput, Refused
from inquest.system.text import last_lines, one_line

SKIP_CODE = 125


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
        self._repeats, self._say = repeats, say

    def judge(self, label: str, tree: str, commit: str = "") -> Trial:
        return self.repeat(label, lambda: self.trial(self.workspace.run(self.spec, tree, commit=commit)))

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
