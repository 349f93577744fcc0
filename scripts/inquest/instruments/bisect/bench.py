"""Running the user's command in a copy, again and again, and saying how each run went."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum

from inquest.execution.copies import Copy
from inquest.execution.runners import TestRun, run_tests
from inquest.execution.signature import Signature, signature_of
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.snapshots import Snapshots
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
        """Loosely: the values in a message may differ, the kind of error and the tests may not."""
        ours, theirs = self.signature, other.signature
        if self.mark is not Mark.BAD or ours.matched:
            return self.mark is Mark.BAD
        if ours.tests and theirs.tests:
            return not set(zip(ours.tests, ours.error_types)).isdisjoint(
                zip(theirs.tests, theirs.error_types)
            )
        return (ours.hung, ours.error_type) == (theirs.hung, theirs.error_type)


@dataclass(frozen=True)
class Test:
    """What tells bad from good. It is bad when any of `repeats` runs fails or, with `match`, prints that."""

    command: Command
    timeout: float
    repeats: int = 1
    match: str | None = None


class Bench:
    def __init__(self, snapshots: Snapshots, copy: Copy, test: Test, say: Callable[[str], None]) -> None:
        self.snapshots, self.copy, self.test = snapshots, copy, test
        self.runs = 0
        self._say = say

    def judge(self, label: str, tree: str, commit: str = "") -> Trial:
        def attempt() -> Trial:
            self.copy.show(tree, commit=commit)
            return self.run(self.copy.translate(self.test.command))

        return self.repeat(label, attempt)

    def repeat(self, label: str, attempt: Callable[[], Trial]) -> Trial:
        for _ in range(self.test.repeats):
            trial = attempt()
            if trial.mark is not Mark.GOOD:
                break
        self._say(f"run {self.runs}: {label}: {trial.mark.value}")
        return trial

    def run(self, command: Command, only: Sequence[str] = ()) -> Trial:
        """One run of a command that has been translated, on whatever the copy holds."""
        self.runs += 1
        test, root = self.test, self.copy.root
        run = run_tests(
            command, root=root, timeout=test.timeout, env=self.copy.env, match=test.match, only=only
        )
        return Trial(_mark(run, test), signature_of(run, root), run)

    def untestable(self, trial: Trial, where: str) -> BadInput:
        outcome = trial.run.outcome
        said = one_line(self.copy.restore(last_lines(outcome.output, 2))) or "no output"
        message = f"The command can't test {where} (exit {outcome.exit_code}: {said})."
        return BadInput(
            "untestable", message, "Check that the command, and the test that it names, run there."
        )


def _mark(run: TestRun, test: Test) -> Mark:
    outcome = run.outcome
    if outcome.matched is not None:
        return Mark.BAD
    if outcome.exit_code == SKIP_CODE or outcome.could_not_start or run.missing:
        return Mark.SKIPPED
    return Mark.GOOD if outcome.ok or (test.match and not outcome.timed_out) else Mark.BAD
