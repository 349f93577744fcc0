"""The first commit at which a command fails."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from inquest.execution.costs import Measure
from inquest.instruments.bisect.trials import Mark, Tester, Trial, Version
from inquest.instruments.carried_files import new_and_named, tests_among
from inquest.system import git
from inquest.system.errors import BadInput, Refused


@dataclass(frozen=True)
class FirstBad:
    """The first bad commit or, where skipped commits hide it, all `candidates`, oldest first.

    `same_since` is where the bad end's failure begins, if the first bad commit fails in another way.
    For a cost, `step` compares the first bad commit with its parent.
    """

    candidates: tuple[str, ...]
    failure: str
    carried: tuple[str, ...]
    skipped: int
    same_since: str = ""
    step: Measure | None = None

    @property
    def commit(self) -> str | None:
        return self.candidates[0] if len(self.candidates) == 1 else None


def first_bad(tester: Tester, good: str, bad: str) -> FirstBad:
    root = tester.snapshots.root
    if not _between(root, [good], bad):
        message = f"The bad commit {bad[:10]} is not newer than the good one, {good[:10]}."
        raise BadInput("no_range", message, "Give an older commit as --good, or use `bisect --changes`.")
    history = _History(tester)
    history.check_ends(good, bad)
    candidates, same_since = history.search(bad, lambda trial: trial.mark is Mark.BAD), ""
    end = history.trials[bad]
    if not history.trials[candidates[-1]].fails_like(end):
        # Perhaps a build that was broken for a while, and mended before the real fault came.
        later = history.search(bad, lambda trial: trial.fails_like(end))
        parents = git.git(root, "rev-parse", f"{later[0]}^@").decode().split()
        if all(history.judge(parent).mark is not Mark.BAD for parent in parents):
            candidates = later
        else:
            same_since = later[-1]
    step = None
    if (
        tester.measure
        and len(candidates) == 1
        and (parent := git.ask(root, "rev-parse", f"{candidates[0]}^"))
    ):
        step = tester.compare(history.version(parent.strip()), history.version(candidates[0])).measure
    skipped = sum(trial.mark is Mark.SKIPPED for trial in history.trials.values())
    failure = history.trials[candidates[-1]].signature.text
    return FirstBad(candidates, failure, tuple(sorted(history.carried)), skipped, same_since, step)


class _History:
    """The commits tried so far. Uncommitted tests and untracked files go along to each."""

    def __init__(self, tester: Tester) -> None:
        self._tester, self._snapshots, self._root = tester, tester.snapshots, tester.snapshots.root
        self.trials: dict[str, Trial] = {}
        self._today = self._snapshots.take()
        self._uncommitted = self._snapshots.changes(self._snapshots.of_revision("HEAD"), self._today)
        self.carried = tests_among(change for change in self._uncommitted if not change.deleted)
        self._untracked = {change.path for change in self._uncommitted if change.added}

    def judge(self, commit: str, note: str = "") -> Trial:
        if commit not in self.trials:
            self.trials[commit] = self._tester.judge(f"{commit[:10]}{note}", *self.version(commit))
        return self.trials[commit]

    def version(self, commit: str) -> Version:
        tree = self._snapshots.of_revision(commit)
        lacking = {change.path for change in self._snapshots.changes(tree, self._today) if change.added}
        return self._snapshots.compose(tree, self._today, self.carried | (self._untracked & lacking)), commit

    def check_ends(self, good: str, bad: str) -> None:
        if self._tester.spec.measure:  # Costs compare only if every commit is given the same work.
            self._carry_committed_tests(good)
            self._tester.calibrate(self.version(good), self.version(bad))
        self._require_bad(bad)
        trial = self.judge(good, " (the good end)")
        if trial.run.missing and self._carry_committed_tests(good):
            del self.trials[good]
            trial = self.judge(good, " (the good end, with today's tests)")
        if trial.mark is Mark.SKIPPED:
            raise self._tester.untestable(trial, f"the good end, {good[:10]}")
        if trial.mark is Mark.BAD:
            message = f"The good end, {good[:10]}, fails too: {trial.signature.text}."
            advice = "Try an older --good. If the command needs a build, make the build part of it."
            raise Refused("good_is_bad", message, advice)
        for fork in (git.ask(self._root, "merge-base", "--all", good, bad) or "").split():
            if self.judge(fork, " (where the two ends fork)").mark is Mark.BAD:
                message = f"It fails at {fork[:10]} already, and was mended on the way to the good end."
                raise Refused(
                    "fork_is_bad", message, f"Look for that fix: `git log {fork[:10]}..{good[:10]}`."
                )

    def search(self, bad: str, is_bad: Callable[[Trial], bool]) -> tuple[str, ...]:
        while True:
            skipped = {commit for commit, trial in self.trials.items() if trial.mark is Mark.SKIPPED}
            failing = {commit for commit, trial in self.trials.items() if is_bad(trial)}
            goods = list(self.trials.keys() - skipped - failing)
            left = _between(self._root, goods, bad)
            if (oldest := next(filter(failing.__contains__, left))) != bad:
                bad = oldest
            elif skipped.issuperset(left[:-1]):
                return tuple(left)
            else:
                chosen = (
                    _halfway(self._root, goods, bad) if skipped.isdisjoint(left) else _clear_of(skipped, left)
                )
                self.judge(chosen, f" ({len(left)} commits left)")

    def _require_bad(self, bad: str) -> None:
        trial, where = self.judge(bad, " (the bad end)"), f"the bad end, {bad[:10]}"
        edited = any(change.path not in self.carried and not change.added for change in self._uncommitted)
        advice = "Your uncommitted edits may be the cause: try `bisect --changes`." if edited else ""
        self._tester.require_failure(trial, where, f"The command passes at {where}.", advice)

    def _carry_committed_tests(self, good: str) -> bool:
        """Carry along the tests committed after the good end, and say whether there were any."""
        changes = self._snapshots.changes(self._snapshots.of_revision(good), self._today)
        tests = tests_among(change for change in changes if not change.deleted) - self.carried
        scripts = new_and_named(changes, self._tester.spec.command, self._root) - self._untracked
        self.carried |= tests
        self._untracked |= scripts
        return bool(tests or scripts)


def _between(root: Path, goods: list[str], bad: str) -> list[str]:
    """What may be the first bad commit, oldest first."""
    return _list(root, goods, bad, "--topo-order", "--reverse")


def _halfway(root: Path, goods: list[str], bad: str) -> str:
    """The commit whose result rules out about half, as git counts it across merges."""
    return next(commit for commit in _list(root, goods, bad, "--bisect-all") if commit != bad)


def _clear_of(skipped: set[str], left: list[str]) -> str:
    """The middle of the longest stretch with no skipped commit, since those come in runs."""
    stretches = (
        list(group) for was_skipped, group in groupby(left[:-1], skipped.__contains__) if not was_skipped
    )
    longest = max(stretches, key=len)
    return longest[len(longest) // 2]


def _list(root: Path, goods: list[str], bad: str, *options: str) -> list[str]:
    wanted = "".join(f"^{good}\n" for good in goods) + f"{bad}\n"
    rows = git.git(root, "rev-list", *options, "--stdin", stdin=wanted.encode()).splitlines()
    return [row.split()[0].decode() for row in rows]
