"""Whether a run of the reproduction is red, green or says nothing, and repeating runs to find out."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path

from inquest.execution.runners import Status, TestResult, TestRun
from inquest.execution.shell import simple_commands
from inquest.execution.signature import signature_of, stable_id
from inquest.proof.model import Reproduction
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.jobs import Progress
from inquest.system.processes import NOT_FOUND
from inquest.system.redaction import MASK, is_same_but_for_masks, mask
from inquest.system.text import last_lines, listed, one_line

_ID_SEPARATORS = ("::", " > ", ".", "/")
_NO_CONNECTION = re.compile(
    r"ECONN(?:REFUSED|RESET)|ERR_CONNECTION_(?:REFUSED|RESET)|Connection(?:Refused|Reset)Error"
    r"|[Cc]onnection (?:refused|reset by peer)|curl: \((?:7|52|56)\)"
)
_CURL_CANNOT_CONNECT = (7, 52, 56)
_SHELL_BUILTINS = ("cd", "export", "source", ".", "set", "exec")


@dataclass(frozen=True)
class RedRuns:
    """Some runs of the reproduction, `failures` of them red. `run` is the first red one, else the last."""

    run: TestRun
    failures: int = 1
    runs: int = 1


def look_for_red(
    reproduction: Reproduction, runs: int, attempt: Callable[[], TestRun], tell: Progress
) -> RedRuns:
    """Make `runs` attempts, or only one if that is invalid. One with side effects is the last."""
    failures = 0
    for number in range(1, runs + 1):
        tell(numbered("Looking for the failure", number, runs))
        run = attempt()
        if not failures:
            shown = run
        failures += is_red(reproduction, run)
        if run.page.side_effects:
            shown = replace(shown, page=replace(shown.page, side_effects=run.page.side_effects))
        if run.page.side_effects or (number == 1 and why_invalid(reproduction, run)):
            break
    return RedRuns(shown, failures, number)


def numbered(stage: str, number: int, runs: int) -> str:
    return f"{stage} ({number} of {runs})" if runs > 1 else stage


def is_red(reproduction: Reproduction, run: TestRun) -> bool:
    if why_invalid(reproduction, run):
        return False
    if reproduction.measure:
        return True  # Whether it costs too much is for the user to say, and for the paired runs to show.
    if run.outcome.timed_out:
        return True
    return run.outcome.matched is not None if reproduction.match else run.outcome.exit_code != 0


def why_invalid(reproduction: Reproduction, run: TestRun) -> str:
    """Why the run says nothing about the bug, or "" when it does say something."""
    outcome = run.outcome
    if outcome.timed_out:
        return "" if reproduction.hang else f"it was stopped after {reproduction.timeout:g} s"
    if run.page.problem:
        return run.page.problem
    if outcome.could_not_start:
        return f"it could not start (exit {outcome.exit_code}): {last_line(run)}"
    if run.missing:
        return f"its test or script is missing, or no test ran: {last_line(run)}"
    if reproduction.measure and not outcome.ok:
        return f"it exits {outcome.exit_code}, so it can't be measured: {last_line(run)}"
    return ""


def advice_for_invalid(run: TestRun) -> str:
    if run.outcome.timed_out:
        return "If hanging is the bug, add --hang and a short --timeout. Otherwise raise --timeout."
    if run.page.advice:
        return run.page.advice
    if "The build failed" in last_line(run):
        return "Mend the command in --build. If the build's failure is the bug, give it as the reproduction."
    if "Permission denied" in run.outcome.output:
        return "If the file's mode is the bug, put `test -x FILE &&` before the command."
    if run.outcome.usage and not run.missing:
        return "With --slow or --memory, give a command that only does the work, and exits 0 on both sides."
    return "Check the command's spelling, its paths and its folder."


def why_not_green(
    reproduction: Reproduction, run: TestRun, root: Path, must_pass: Collection[str] = ()
) -> str:
    """Why the run isn't green, or "" when it is. `must_pass` are the tests that failed in the red run."""
    if reason := why_invalid(reproduction, run):
        return reason
    if not run.outcome.ok or run.outcome.matched is not None:
        return signature_of(run, root).text
    passing = [result for result in run.results if result.status is Status.PASSED]
    if not run.complete:
        return "it exits 0, but the test runner was stopped before its end"
    if unmet := [name for name in must_pass if not any(is_part_of(one, name) for one in passing)]:
        statuses = {result.id: result.status.value for result in run.results}
        return "it exits 0, but " + listed(
            [f"{name} is {statuses.get(name, 'not run')}" for name in unmet], 3
        )
    return "it exits 0, but no test passed" if run.runner and not passing else ""


def is_part_of(test: TestResult, name: str) -> bool:
    """Whether `name` is this test, or its file or package, under which a failure to load is reported."""
    if MASK in name and is_same_but_for_masks(name, test.id):
        return True
    if name == test.file or stable_id(name) == stable_id(test.id):
        return True
    return any(test.id.startswith(name + mark) for mark in _ID_SEPARATORS)


def could_not_connect(run: TestRun) -> bool:
    """Whether the run failed because a server refused or dropped its connection."""
    is_silent_curl = run.outcome.exit_code in _CURL_CANNOT_CONNECT and not run.outcome.output.strip()
    return not run.outcome.ok and (is_silent_curl or bool(_NO_CONNECTION.search(run.outcome.output)))


def is_unreported_load_error(run: TestRun, root: Path, report: str) -> bool:
    """Whether the only failure is an import or a test file's loading, which the bug report doesn't name."""
    signature = signature_of(run, root)
    unloaded = [one.status is Status.ERROR and one.id == one.file for one in run.failures]
    if not (all(unloaded) if unloaded else signature.is_of_an_import):
        return False
    names = [signature.error_type, *re.findall(r"'([^' ]{1,80})'", signature.line)]
    return not set(re.findall(r"\w+", report.lower())) & {"import", *map(str.lower, names)}


def require_program(command: Command, run: TestRun) -> None:
    """Raise BadInput if the command's program doesn't exist. Any other failure to start is a result."""
    if run.outcome.exit_code != NOT_FOUND:
        return
    words = next(filter(None, simple_commands(command)), [""])
    program = next((word for word in words if "=" not in word), "")
    path = command.cwd / program if os.sep in program else program
    if program in ("", *_SHELL_BUILTINS) or f"{program}: " not in run.outcome.output or shutil.which(path):
        return
    message = f"There is no program {mask(one_line(program))!r}."
    if not command.shell and " " in program:
        raise BadInput("no_program", message, "Give the words unquoted, or a shell line as `sh -c '…'`.")
    raise BadInput("no_program", message, "Check its spelling and the PATH, or install it.")


def failure_text(test: TestResult) -> str:
    """A failed test's error on one line, which as a rule has the expected value and the actual one."""
    text = ": ".join(filter(None, (test.error_type, test.message.removeprefix(f"{test.error_type}: "))))
    return one_line(mask(text), 200) or "no message"


def last_line(run: TestRun) -> str:
    return one_line(last_lines(run.outcome.output, 1), 160) or "it printed nothing"
