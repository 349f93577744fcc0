"""What is known about a test runner, how its results are read, and what a run of tests comes to."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from fnmatch import fnmatch
from functools import cached_property
from itertools import islice
from pathlib import Path, PurePath

from inquest.execution import shell
from inquest.execution.injection import Launch, RunPlugin
from inquest.system.processes import Outcome

MESSAGE_LIMIT = 2_000

Words = tuple[str, ...]
# From a folder and the project's root, the command that runs the tests there, or no words.
SuiteFinder = Callable[[Path, Path], Words]

_FILE_LIMIT = 50_000
_TEST_FOLDERS = {"", "test", "tests", "testing", "spec", "specs", "__tests__", "src", "lib"}
_NOT_OURS = {"node_modules", "venv", "target", "vendor", "build", "dist", "site-packages", "__pycache__"}


class Status(Enum):
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"  # In set-up, collection or compilation.
    SKIPPED = "skipped"
    XFAILED = "xfailed"

    @property
    def is_failure(self) -> bool:
        return self in (Status.FAILED, Status.ERROR)


@dataclass(frozen=True)
class TestResult:
    """`id` is unique within a run, and the same in a copy of the project. `file` is from the root."""

    id: str
    status: Status
    file: str = ""
    error_type: str = ""
    message: str = ""


@dataclass(frozen=True)
class PageRun:
    """What `browse` adds to its results. `problem` says why they mean nothing, and `advice` what to do.

    `digest` is of the page's outline at the end, and `picture` is that page as a JPEG in base64.
    """

    problem: str = ""
    advice: str = ""
    side_effects: tuple[str, ...] = ()
    digest: str = ""
    picture: str = ""


@dataclass(frozen=True)
class TestRun:
    """One run of a command, with each test's result. With no `runner`, there is only the exit code.

    `missing`: the test, its file or the runner doesn't exist, or nothing was collected.
    `complete`: the runner reached its own end. `narrowed`: it ran only the tests asked for.
    `collected`: the ids of tests that were listed and not run. `written`: the watched files that it wrote.
    `expected_runner`: a runner that the command names, from which no results came.
    """

    outcome: Outcome
    runner: str | None = None
    results: tuple[TestResult, ...] = ()
    missing: bool = False
    complete: bool = True
    narrowed: bool = False
    collected: tuple[str, ...] = ()
    written: tuple[str, ...] = ()
    expected_runner: str = ""
    page: PageRun = PageRun()

    @property
    def failures(self) -> tuple[TestResult, ...]:
        return tuple(result for result in self.results if result.status.is_failure)


@dataclass(frozen=True)
class Report:
    """What one runner's process reported, with fields as in `TestRun`. A command may start several."""

    runner: str
    results: tuple[TestResult, ...]
    complete: bool = True
    missing: bool = False
    narrowed: bool = False
    collected: tuple[str, ...] = ()
    page: PageRun | None = None


class Reader:
    """Reads results from a run's output or files. Each run of any command gets a new one.

    A `last_resort` is asked only when no other reader has a report.
    """

    last_resort = False

    def __init__(self, launch: Launch) -> None:
        self.launch = launch

    def prepare(self, launch: Launch) -> Launch:
        """The launch, with any flag or variable that makes the runner print its results."""
        return launch

    def feed(self, text: str) -> None:
        """Take a block of whole lines of the raw output."""

    def reports(self) -> Iterable[Report]:
        """What was read: nothing, if this runner didn't run, or if its results come from inside it."""
        return ()

    def path_of(self, printed: str) -> str:
        """The file that the runner named from its own folder, or "" if it can't be found."""
        paths = (folder / printed for folder in self._folders)
        return next((os.path.normpath(path) for path in paths if os.path.isfile(path)), "")

    @cached_property
    def _folders(self) -> list[Path]:
        folders = [call.cwd for call in shell.calls(self.launch.command)]
        return list(dict.fromkeys(reversed(folders)))


@dataclass(frozen=True)
class Runner:
    """All that Inquest knows about one test runner. docs/runners.md explains each field.

    Words and flags are separated by spaces. A flag that takes a value ends in `=`.
    """

    name: str
    programs: str = ""
    test_words: str = ""  # If given, the program runs tests only with one of these, as in `go test`.
    subcommands: str = ""  # Other words that name no test.
    runs_scripts: bool = False  # It starts what the project defines, as npm and make do.
    settings: str = ""  # A pattern for the names of its settings files, in lower case.
    selecting: str = ""  # Flags that run only some tests.
    weakening: str = ""  # Flags that run none, or let a failure through.
    demanding: str = ""  # Flags without which it checks less.
    folder_flags: str = ""  # Flags whose value is the folder of tests.
    other_flags: str = ""  # Only those that take a value matter.
    no_such_test: tuple[str, ...] = ()  # Patterns for a line that says the test or script doesn't exist.
    find_suite: SuiteFinder | None = None  # By a manifest in the folder.
    find_loose_tests: SuiteFinder | None = None  # By test files alone, when no runner finds a manifest.
    reader: type[Reader] | None = None
    plugin: RunPlugin | None = None  # Reports from inside the runner's process.
    coverage: bool = False  # Its plugin tells `locate` which test is running.

    @property
    def flags_with_value(self) -> set[str]:
        flags = " ".join((self.selecting, self.weakening, self.demanding, self.other_flags)).split()
        return {flag[:-1] for flag in flags if flag.endswith("=")}


def flag_names(flags: str) -> set[str]:
    """The flags in one of a runner's fields, without their `=`."""
    return {flag.rstrip("=") for flag in flags.split()}


def selects_tests(runner: Runner, arguments: Sequence[str], cwd: Path) -> bool:
    """Whether the arguments that follow a runner's program make it run only some of the tests."""
    return without_selection(runner, arguments, cwd) != list(arguments)


def without_selection(runner: Runner, arguments: Sequence[str], cwd: Path) -> list[str]:
    """The arguments that follow a runner's program, less those that select tests."""
    selecting, rest, kept = flag_names(runner.selecting), iter(arguments), []
    with_value = runner.flags_with_value | flag_names(runner.folder_flags)
    no_tests = f"{runner.test_words} {runner.subcommands}".split()
    for word in rest:
        has_value = word in with_value or (word == "run" and runner.runs_scripts)
        is_joined_k = "-k" in selecting and re.match(r"-[qvxs]*k", word)
        value = list(islice(rest, 1)) if has_value or (is_joined_k and word.endswith("k")) else []
        if word.partition("=")[0] in selecting or is_joined_k:
            continue
        if has_value or word[:1] in "-+" or word in no_tests or _is_whole(word, cwd):
            kept += [word, *value]
    return kept


def _is_whole(word: str, cwd: Path) -> bool:
    """Whether an argument names all the tests: their folder, a package beside it, or a glob over it."""
    path = PurePath(word)
    if path.is_relative_to(cwd):
        path = path.relative_to(cwd)
    if path.name.startswith("*"):
        path = PurePath(*(part for part in path.parent.parts if part != "**"))
    is_package = len(path.parts) == 1 and (cwd / path / "__init__.py").is_file()
    return path.name in _TEST_FOLDERS or str(path) == "..." or is_package


def suite_if(manifest: str, tests: str, command: str) -> SuiteFinder:
    """A finder that gives `command` for a folder in which both globs match something."""

    def find(folder: Path, root: Path) -> Words:
        return tuple(command.split()) if any(folder.glob(manifest)) and any(folder.glob(tests)) else ()

    return find


def files_in(folder: Path, *patterns: str) -> Iterator[Path]:
    """The project's own files at any depth whose names match, without dependencies and build output."""
    seen = 0
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _NOT_OURS)
        yield from (Path(parent, name) for name in sorted(names) if any(fnmatch(name, p) for p in patterns))
        seen += len(names)
        if seen > _FILE_LIMIT:
            return
