"""The fewest uncommitted hunks that make a command fail."""

from __future__ import annotations

from dataclasses import dataclass

from inquest.instruments.bisect.reduction import minimise
from inquest.instruments.bisect.trials import Mark, Tester
from inquest.instruments.carried_files import new_and_named, tests_among
from inquest.system.errors import Refused
from inquest.system.hunks import Hunk, apply, hunks
from inquest.system.text import counted


@dataclass(frozen=True)
class BreakingHunks:
    hunks: tuple[Hunk, ...]
    total: int
    failure: str


def breaking_hunks(tester: Tester, revision: str) -> BreakingHunks:
    snapshots = tester.snapshots
    committed, today = snapshots.of_revision(revision), snapshots.take()
    if committed == today:
        message = f"Nothing has changed since {revision}."
        raise Refused("no_changes", message, "Search the commits: `inquest bisect --good REV -- CMD`.")
    if tester.spec.measure:
        changes = snapshots.changes(committed, today)
        work = new_and_named(changes, tester.spec.command, snapshots.root) | tests_among(changes)
        tester.calibrate((snapshots.compose(committed, today, work), ""), (today, ""))
    whole = tester.judge("all of the changes", today)
    message = "The command passes with all of the changes."
    tester.require_failure(whole, "the working tree", message, "Give one that fails.")
    base = _passing_base(tester, revision, committed, today)
    every = hunks(snapshots, base, today)

    def breaks(chosen: list[Hunk]) -> bool:
        label = f"{len(chosen)} of {counted(len(every), 'hunk')}"
        return bool(chosen) and tester.judge(label, apply(snapshots, base, chosen)).fails_like(whole)

    return BreakingHunks(tuple(minimise(every, breaks)), len(every), whole.signature.text)


def _passing_base(tester: Tester, revision: str, committed: str, today: str) -> str:
    """A tree that passes: the revision with today's tests or, if the fault is in those, fewer of them."""
    snapshots = tester.snapshots
    changes = snapshots.changes(committed, today)
    named = new_and_named(changes, tester.spec.command, snapshots.root)
    tests = tests_among(changes)
    new_tests = tests_among(change for change in changes if change.added)
    trials = []
    for base in dict.fromkeys(
        snapshots.compose(committed, today, named | more) for more in (tests, new_tests, set[str]())
    ):
        trials.append(tester.judge(f"{revision} without the changes", base))
        if trials[-1].mark is Mark.GOOD and base != today:
            return base
    failed = [trial for trial in trials if trial.mark is Mark.BAD]
    if not failed:
        raise tester.untestable(trials[0], revision)
    message = f"It fails on {revision} too, without the changes: {failed[-1].signature.text}."
    raise Refused("good_is_bad", message, "Search the commits: `inquest bisect --good REV -- CMD`.")
