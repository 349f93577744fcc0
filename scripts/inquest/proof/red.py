"""Seeing the reproduction fail."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from inquest.execution.runners import Status, TestRun
from inquest.execution.shell import simple_commands
from inquest.execution.signature import signature_of
from inquest.proof import flakiness
from inquest.proof.bench import Bench
from inquest.proof.claim import Red, Reproduction
from inquest.proof.verdict import Check, passed
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.processes import NOT_FOUND
from inquest.system.redaction import mask
from inquest.system.text import last_lines, one_line


@dataclass(frozen=True)
class Sighting:
    """Some runs of the reproduction. `run` is the first that was red, else the last."""

    run: TestRun
    failures: int
    runs: int


def is_red(reproduction: Reproduction, run: TestRun) -> bool:
    if obstacle(reproduction, run):
        return False
    if run.outcome.timed_out:
        return True
    return run.outcome.matched is not None if reproduction.match else run.outcome.exit_code != 0


def obstacle(reproduction: Reproduction, run: TestRun) -> str:
    """Why the run says nothing about the bug, or "" when it does."""
    outcome = run.outcome
    if outcome.timed_out:
        return "" if reproduction.hang else f"it was stopped after {reproduction.timeout:g} s"
    if outcome.could_not_start:
        return f"it could not start (exit {outcome.exit_code}): {last_words(run)}"
    return f"its test or script is missing, or no test ran: {last_words(run)}" if run.missing else ""


def is_unreported_load_error(run: TestRun, root: Path, report: str) -> bool:
    """Whether nothing ran but an import or a test file that failed, which the bug's report doesn't name."""
    signature = signature_of(run, root)
    unloaded = [one.status is Status.ERROR and one.id == one.file for one in run.failures]
    if not (all(unloaded) if unloaded else signature.is_of_an_import):
        return False
    names = [signature.error_type, *re.findall(r"'([^' ]{1,80})'", signature.line)]
    return not set(re.findall(r"\w+", report.lower())) & {"import", *map(str.lower, names)}


def remedy(run: TestRun) -> str:
    """The way past a run's obstacle."""
    if run.outcome.timed_out:
        return "If hanging is the bug, add --hang and a short --timeout. Otherwise raise --timeout."
    if "Permission denied" in run.outcome.output:
        return "If the file's mode is the bug, put `test -x FILE &&` before the command."
    return "Check the command's spelling, its paths and its folder."


def look(bench: Bench, reproduction: Reproduction, runs: int, attempt: Callable[[], TestRun]) -> Sighting:
    """Make `runs` attempts, or only one if it can't start."""
    failures = 0
    for number in range(1, runs + 1):
        bench.tell("Looking for the failure" + f" ({number} of {runs})" * (runs > 1))
        run = attempt()
        if not failures:
            shown = run
        failures += is_red(reproduction, run)
        if number == 1 and obstacle(reproduction, run):
            break
    return Sighting(shown, failures, number)


def check_red(red: Red, when: str) -> Check:
    rate = f" in {red.failures} of {red.runs} runs" if red.runs > 1 else ""
    return passed("red", f"It failed {when}{rate}: {red.signature.text}.")


def runs_owed(red: Red, asked: int) -> int:
    return max(asked, flakiness.runs_needed(red.failures, red.runs))


def require_program(command: Command, run: TestRun) -> None:
    """A program that doesn't exist is bad input, where any other failure to start is an answer."""
    if run.outcome.exit_code != NOT_FOUND:
        return
    words = next(filter(None, simple_commands(command)), [""])
    program = next((word for word in words if "=" not in word), "")
    path = command.cwd / program if os.sep in program else program
    if (
        program
        and f"{program}: " in run.outcome.output
        and not shutil.which(path)
        and not _is_builtin(program)
    ):
        message = f"There is no program {mask(one_line(program))!r}."
        if not command.shell and " " in program:
            raise BadInput("no_program", message, "Give the words unquoted, or a shell line as `sh -c '…'`.")
        raise BadInput("no_program", message, "Check its spelling and the PATH, or install it.")


def _is_builtin(program: str) -> bool:
    return program in ("cd", "export", "source", ".", "set", "exec")


def last_words(run: TestRun) -> str:
    return one_line(last_lines(run.outcome.output, 1), 160) or "it printed nothing"
