"""`bun test`, read from its output."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from inquest.execution import shell
from inquest.execution.injection import Launch
from inquest.execution.runners.model import Reader, Report, Runner, Status, TestResult, Words, files_in
from inquest.system.files import read_or_empty
from inquest.system.text import plain

_MANIFESTS = ("bun.lock", "bun.lockb", "bunfig.toml")
_START = re.compile(r"(.{0,200}?)bun test v\d")
_FILE = re.compile(r"(?:::group::)?(\S.{0,500}\.[cm]?[jt]sx?):")
_RESULT = re.compile(r"(\((?:pass|fail|skip|todo)\)|[✓✗»✎]) (.{1,1000}?)(?: \[[\d.]+m?s\])?")
_STATUSES = {"(pass)": Status.PASSED, "✓": Status.PASSED, "(fail)": Status.FAILED, "✗": Status.FAILED}
_ERROR = re.compile(r"(?:error|(\w{0,60}Error)): (.*)")
_SUMMARY = re.compile(r"\d+ tests? (?:skipped|todo|failed):")
_END = re.compile(r"Ran \d+ tests? across |Bailed out after |error: regex .* matched 0 tests")


@dataclass
class _Process:
    """What one `bun test` has printed so far."""

    results: list[TestResult] = field(default_factory=list)
    file: str = ""
    error: tuple[str, str] = ("", "")
    is_outside_test: bool = False
    is_in_summary: bool = False
    complete: bool = False


class Bun(Reader):
    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._processes: list[_Process] = []
        self._running: dict[str, _Process] = {}  # By what a task runner puts before each of its lines.

    def prepare(self, launch: Launch) -> Launch:
        """Bun leaves out the tests that pass when it finds that an AI agent started it."""
        words = (word for call in shell.calls(launch.command) for word in call.words)
        uses_bun = any(map(launch.nearest, _MANIFESTS)) or "bun" in map(shell.program_name, words)
        return launch.with_env(AGENT="0") if uses_bun else launch

    def feed(self, text: str) -> None:
        for line in plain(text).splitlines() if self._running or "bun test" in text else ():
            if start := _START.match(line):
                self._running[start[1]] = _Process()
                self._processes.append(self._running[start[1]])
            elif prefixes := [prefix for prefix in self._running if line.startswith(prefix)]:
                prefix = max(prefixes, key=len)
                self._read(prefix, line[len(prefix) :])

    def reports(self) -> Iterable[Report]:
        started = (process for process in self._processes if process.file or process.complete)
        return [Report("bun", tuple(one.results), one.complete, not one.results) for one in started]

    def _read(self, prefix: str, line: str) -> None:
        process = self._running[prefix]
        if _END.match(line):
            self._running.pop(prefix).complete = True
        elif process.is_in_summary or _SUMMARY.fullmatch(line):
            process.is_in_summary = True  # It repeats results.
        elif file := _FILE.fullmatch(line):
            process.file = file[1]
        elif line == "# Unhandled error between tests":
            process.is_outside_test = True
        elif error := _ERROR.match(line):
            process.error = (error[1] or "", error[2])
            if process.is_outside_test:
                self._add(prefix, "", Status.ERROR)
        elif result := _RESULT.fullmatch(line):
            self._add(prefix, result[2], _STATUSES.get(result[1], Status.SKIPPED))

    def _add(self, prefix: str, title: str, status: Status) -> None:
        process = self._running[prefix]
        name = " > ".join(filter(None, (prefix + process.file, title))) or "bun"
        error = process.error if status.is_failure else ("", "")
        process.results.append(TestResult(name, status, self.path_of(process.file), *error))
        process.error, process.is_outside_test = ("", ""), False


def _test_files(folder: Path, root: Path) -> Words:
    tests = islice(files_in(folder, "*[._]test.*", "*[._]spec.*"), 200)
    return ("bun", "test") if any("bun:test" in read_or_empty(path) for path in tests) else ()


def _find_suite(folder: Path, root: Path) -> Words:
    return _test_files(folder, root) if any((folder / name).is_file() for name in _MANIFESTS) else ()


BUN = Runner(
    name="bun",
    programs="bun",
    test_words="test",
    settings=r"bunfig\.toml",
    selecting="-t= --test-name-pattern= --only",
    weakening="-u --update-snapshots --pass-with-no-tests --retry=",
    other_flags="--timeout= --preload= --rerun-each= --reporter= --reporter-outfile= --seed=",
    no_such_test=(r"^The following filters did not match any test files",),
    find_suite=_find_suite,
    find_loose_tests=_test_files,
    reader=Bun,
)
RUNNERS = (BUN,)
