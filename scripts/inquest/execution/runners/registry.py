"""The list of runners, and the questions that are answered from their records."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from inquest.execution import shell
from inquest.execution.injection import upwards
from inquest.execution.runners.model import Runner, selects_tests, without_selection
from inquest.execution.runners.others import make_suite
from inquest.system.commands import Command
from inquest.system.processes import Outcome

# The files that define `RUNNERS`. Where several runners find a suite in one folder, the first is used.
FILES = (
    "npm",
    "task_runners",
    "python",
    "node",
    "bun",
    "deno",
    "go",
    "cargo",
    "ruby",
    "phpunit",
    "ctest",
    "playwright",
    "browse",
    "others",
    "junit",
    "tap",
)
RUNNERS: tuple[Runner, ...] = tuple(
    runner for file in FILES for runner in import_module(f"{__package__}.{file}").RUNNERS
)

# What shells and launchers say of a missing program. A program's own "no such file" is a real failure.
_NO_SUCH_PROGRAM = (
    r"^error: Failed to spawn: `",
    r"^Command not found: ",
    r"^(?:ruby: No such file or directory --|Could not open input file:)",
    r"^Error: Unable to access jarfile|^error: file not found: ",
    r"^(?:\S{0,20}/)?(?:da)?sh: \d+: (?:cannot open|Can't open) ",
)
_NO_CLASS = re.compile(r"^Error: Could not find or load main class (\S{1,300})", re.MULTILINE)
# With these, a runner's name in a command is only mentioned.
_NOT_RUNNING = {"echo", "printf", "grep", "cat", "ls", "cd", "rm", "mkdir", "which", "command", "test", "["}
_NOT_A_RUN = {"install", "add", "show", "--version", "--help"}
_STOPS_EARLY = {"-x", "--exitfirst", "--bail", "-failfast", "--failfast", "--fail-fast"}
_CHANGES_THE_MACHINE = {"install", "sudo", "docker", "docker-compose", "podman"}


def runner_in(words: Sequence[str]) -> tuple[Runner, Sequence[str]] | None:
    """The runner that a simple command starts, with its arguments. In `npm exec jest` it is the last."""
    found = None
    for at, word in enumerate(words):
        program, arguments = shell.program_name(word), words[at + 1 :]
        named = [runner for runner in RUNNERS if program in runner.programs.split()]
        if not named:
            continue
        # `bun test` is a runner, and `bun run test` a script.
        direct = (one for one in named if not one.runs_scripts and one.test_words in arguments[:1])
        runner = next(direct, named[0])
        needed = f"{runner.test_words} {runner.subcommands}".split()
        if runner.runs_scripts or not runner.test_words or set(needed).intersection(arguments):
            found = runner, arguments
    return found


def is_narrowed(command: Command) -> bool:
    """Whether a command selects only part of a project's tests."""
    found = filter(None, map(runner_in, shell.simple_commands(command)))
    return any(runner.selecting and selects_tests(runner, rest, command.cwd) for runner, rest in found)


def whole_command(command: Command) -> Command | None:
    """The command without the arguments that select tests, or None if it has none that can be taken out."""
    for call in (call for call in shell.calls(command) if call.script is None):
        runner, arguments = runner_in(call.words) or (None, ())
        if runner and runner.selecting and selects_tests(runner, arguments, call.cwd):
            kept = without_selection(runner, arguments, call.cwd)
            if command.words[-len(arguments) :] == tuple(arguments):
                return replace(command, words=(*command.words[: -len(arguments)], *kept))
            spelled = r"\s+".join(f"['\"]?{re.escape(word)}['\"]?" for word in arguments)
            found = [*re.finditer(rf"(?<=\s){spelled}(?=$|[\s;&|)])", command.words[-1])]
            if found:
                line = (
                    command.words[-1][: found[-1].start()]
                    + shlex.join(kept)
                    + command.words[-1][found[-1].end() :]
                )
                return replace(command, words=(*command.words[:-1], line.rstrip()))
    return None


def selects_behind_script(command: Command) -> bool:
    """Whether a package script, make target or shell script that the command runs selects tests."""
    found = ((runner_in(call.words), call.cwd) for call in shell.calls(command) if call.script)
    return any(one and one[0].selecting and selects_tests(*one, cwd) for one, cwd in found)


def stops_early(command: Command) -> bool:
    """Whether the command or its scripts tell a runner to stop at the first failure."""
    found = filter(None, (runner_in(call.words) for call in shell.calls(command)))
    return any(_STOPS_EARLY.intersection(arguments) for _, arguments in found)


def expected_runner(command: Command) -> str:
    """The name of a runner that the command or its scripts start, and whose results Inquest can read."""
    for call in shell.calls(command):
        words = shell.from_program(call.words)
        found = runner_in(words)
        if not found or words[0] in _NOT_RUNNING or _NOT_A_RUN.intersection(words):
            continue
        runner, arguments = found
        runs_tests = not runner.test_words or set(runner.test_words.split()).intersection(arguments)
        if runs_tests and (runner.reader or runner.plugin):
            return runner.name
    return ""


def is_absent(command: Command, outcome: Outcome) -> bool:
    """Whether a command failed because it, or its test, doesn't exist, and not because of a bug."""
    if outcome.ok or outcome.timed_out:
        return False
    if outcome.could_not_start:
        return True
    text = outcome.output
    if "Traceback (most recent call last)" in text:
        return False  # The program ran, and it was a child of its own that was missing.
    patterns = (*_NO_SUCH_PROGRAM, *(pattern for runner in RUNNERS for pattern in runner.no_such_test))
    no_class = _NO_CLASS.search(text)
    return bool(
        re.search("|".join(patterns), text, re.MULTILINE) or (no_class and no_class[1] in command.text)
    )


def find_suite(folder: Path, root: Path) -> Command | None:
    """The nearest suite that a manifest declares, from `folder` up to `root`; else loose test files."""
    folders = upwards(folder, root)
    # From inside a test folder, the suite is still run from the folder that holds it.
    outside_tests = [place for place in folders[:-1] if place.name not in ("test", "tests")] + folders[-1:]
    searches = [(place, runner.find_suite) for place in folders for runner in RUNNERS]
    searches += [(place, runner.find_loose_tests) for place in outside_tests for runner in RUNNERS]
    for place, finder in searches:
        if finder and (words := finder(place, root)):
            return _make_target_or(Command(words, place), root)
    return None


def _make_target_or(bare: Command, root: Path) -> Command:
    """The Makefile's test target, which may set up what the tests need, if it checks no less than `bare`."""
    words = make_suite(bare.cwd, root)
    if not words or bare.words[0] in shell.PACKAGE_MANAGERS:
        return bare
    target = Command(words, bare.cwd)
    calls = [shell.from_program(call.words) for call in shell.calls(target)]
    used = {word for call in calls for word in call}
    stops = used & _STOPS_EARLY or ("--no-fail-fast" in bare.words and "--no-fail-fast" not in used)
    if stops or used & _CHANGES_THE_MACHINE or not expected_runner(target):
        return bare
    # Make would take these from the PATH, where the project's own Python may not be.
    has_own_python = bare.words[0] != "python" and expected_runner(bare) in ("pytest", "unittest")
    for call in filter(runner_in, calls):
        misses_python = has_own_python and call[0] in ("python", "python3", "pytest")
        if misses_python or is_narrowed(Command(tuple(call), bare.cwd)):
            return bare
    return target
