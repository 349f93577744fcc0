"""The tests that make another test fail when they run before it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from inquest.execution.runners import Status, TestResult
from inquest.instruments.bisect.reduction import minimise
from inquest.instruments.bisect.trials import Mark, Tester, Trial
from inquest.system.errors import BadInput, Refused
from inquest.system.text import counted, listed, one_line

MOST_GROUPS = 5


@dataclass(frozen=True)
class Pollution:
    """The tests that break `victim`. Each group does so by itself, and needs all of its tests."""

    victim: str
    groups: tuple[tuple[str, ...], ...]
    failure: str


def polluters(tester: Tester, name: str) -> Pollution:
    suite = _Suite(tester, name)
    if suite.fails_after([]):
        message = f"{suite.victim} fails alone too: {suite.failure}."
        advice = "The order isn't the cause, unless it needs another test to run first. Use `inquest repro`."
        raise Refused("fails_alone", message, advice)
    groups: list[tuple[str, ...]] = []
    # Those before it come first: a test that runs later might also clean up after the polluter.
    for pool in (suite.before, suite.before + suite.after):
        while len(groups) < MOST_GROUPS:
            rest = [test for test in pool if not any(test in group for group in groups)]
            if not suite.fails_after(rest):
                break
            groups.append(tuple(minimise(rest, suite.fails_after)))
    if not groups:
        message = f"{suite.victim} passes after all of the other tests, run one at a time."
        raise Refused(
            "no_polluter", message, "It may be a race, or flaky: add --runs 20, or use `repro --runs`."
        )
    return Pollution(suite.victim, tuple(groups), suite.failure)


class _Suite:
    def __init__(self, tester: Tester, name: str) -> None:
        self._tester, self._tree = tester, tester.snapshots.take()
        self._known: dict[tuple[str, ...], bool] = {}
        self.failure = ""
        whole = tester.repeat("the whole suite", lambda: self._run(()))
        if whole.mark is Mark.SKIPPED:
            raise tester.untestable(whole, "the suite")
        ran = [result.id for result in whole.run.results if result.status is not Status.SKIPPED]
        if not ran:
            raise _cannot_select()
        self.victim = _named(name, ran)
        self.before, self.after = ran[: ran.index(self.victim)], ran[ran.index(self.victim) + 1 :]

    def fails_after(self, tests: list[str]) -> bool:
        if (key := tuple(tests)) not in self._known:
            label = f"after {counted(len(tests), 'test')}" if tests else "alone"
            trial = self._tester.repeat(label, lambda: self._judge([*tests, self.victim]))
            self._known[key] = trial.mark is Mark.BAD
        return self._known[key]

    def _judge(self, tests: list[str]) -> Trial:
        """Run these tests, and mark the trial by the victim's result alone."""
        trial = self._run(tests)
        if not trial.run.narrowed:
            raise _cannot_select()
        result = next((result for result in trial.run.results if result.id == self.victim), None)
        if result is None or not result.status.is_failure:
            return replace(trial, mark=Mark.GOOD if result else Mark.SKIPPED)
        self.failure = _described(result)
        return replace(trial, mark=Mark.BAD)

    def _run(self, only: Sequence[str]) -> Trial:
        tester = self._tester
        return tester.trial(tester.workspace.run(tester.spec, self._tree, only=only))


def _named(name: str, tests: list[str]) -> str:
    """The test with that id, or whose id ends with it or holds it, however its parts are separated."""
    wanted, spelled = _spelling(name), {test: _spelling(test) for test in tests}
    for matches in (
        [test for test in tests if test == name],
        [test for test in tests if spelled[test].endswith(wanted) or wanted.endswith(spelled[test])],
        [test for test in tests if name in test],
    ):
        if len(matches) == 1:
            return matches[0]
        if matches:
            message = f"{name!r} fits {len(matches)} tests: {listed(matches)}."
            raise BadInput("ambiguous_test", message, "Give one of those ids.")
    message = f"The command ran no test called {name!r}. It ran {listed(tests, 3)}."
    raise BadInput("unknown_test", message, "Give an id of that form, and a command that doesn't stop early.")


def _spelling(name: str) -> str:
    return "".join(f"/{part}" for part in re.split(r"\.py\b|::| > |[./\\]", name) if part)


def _described(result: TestResult) -> str:
    return (
        one_line(": ".join(filter(None, (result.error_type, result.message.partition("\n")[0])))) or "failed"
    )


def _cannot_select() -> BadInput:
    message = "Inquest can't tell this command which tests to run."
    return BadInput("unknown_runner", message, "Call the test runner itself, with no filter of its own.")
