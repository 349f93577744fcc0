"""`deno test`, read from its output."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from inquest.execution.injection import Launch
from inquest.execution.runners.model import Reader, Report, Runner, Status, TestResult, Words, files_in
from inquest.system.files import read_or_empty
from inquest.system.text import plain

_MANIFESTS = ("deno.json", "deno.jsonc")
_FILE = re.compile(r"running \d+ tests? from (?:\./)?(.+)")
# A step is indented under its test. With `--parallel`, each line names its file and its parents instead.
_TEST = re.compile(
    r"(?:(?:\./)?(?P<file>\S{1,500}\.[cm]?[jt]sx?) => )?(?P<indent> {0,40})(?P<name>.{1,1000}?) \.\.\."
    r"(?: (?P<verdict>ok|FAILED|ignored|cancelled|INCOMPLETE)(?: \([^()]{1,60}\)){0,2})?"
)
_STATUSES = {"ok": Status.PASSED, "ignored": Status.SKIPPED}
_UNCAUGHT = re.compile(r"Uncaught error from (?:\./)?(.+) FAILED")
_FAILURE = re.compile(r"(.{1,1000}) => \S.{0,500}:\d+:\d+")
_ERROR = re.compile(r"error: (?:\(in promise\) )?(?:(\w{0,60}Error): )?(.*)")
_END = re.compile(r"(?:ok|FAILED) \| \d+ passed")


class Deno(Reader):
    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._active = "deno" in launch.command.text or any(map(launch.nearest, _MANIFESTS))
        self._reports: list[Report] = []
        self._results: list[TestResult] = []
        self._titles: list[str] = []
        self._file = self._explained = ""
        self._is_test_output = False

    def feed(self, text: str) -> None:
        self._active = self._active or bool(_FILE.search(text))
        for line in plain(text).splitlines() if self._active else ():
            if line.endswith(("output -------", "output end -----")):
                self._is_test_output = line.endswith("output -------")
            elif not self._is_test_output or _ends_parallel_output(line):
                self._is_test_output = False
                self._read(line)

    def reports(self) -> Iterable[Report]:
        unfinished = [Report("deno", tuple(self._results), complete=False)] if self._file else []
        return self._reports + unfinished

    def _read(self, line: str) -> None:
        if file := _FILE.fullmatch(line):
            self._file = file[1]
        elif uncaught := _UNCAUGHT.fullmatch(line):
            self._file = uncaught[1]
            self._results.append(TestResult(self._file, Status.ERROR, self.path_of(self._file)))
        elif (test := _TEST.fullmatch(line)) and (test["file"] or self._file):
            self._file = test["file"] or self._file
            self._titles[len(test["indent"]) // 2 :] = test["name"].split(" ... ")
            if test["verdict"]:
                status = _STATUSES.get(test["verdict"], Status.FAILED)
                name = " > ".join((self._file, *self._titles))
                self._results.append(TestResult(name, status, self.path_of(self._file)))
        elif failure := _FAILURE.fullmatch(line):
            self._explained = " > " + failure[1].replace(" ... ", " > ")
        elif self._explained and (error := _ERROR.match(line)):
            self._explain(error[1] or "", error[2])
        elif _END.match(line):
            self._reports.append(Report("deno", tuple(self._results), missing=not self._results))
            self._results, self._file, self._explained = [], "", ""

    def _explain(self, kind: str, message: str) -> None:
        """Errors are printed after all the results, each under its test's name."""
        for at, result in enumerate(self._results):
            if result.status.is_failure and not result.message and result.id.endswith(self._explained):
                self._results[at] = replace(result, error_type=kind, message=message)
                break
        self._explained = ""


def _ends_parallel_output(line: str) -> bool:
    """With `--parallel`, what a test printed may have no closing line."""
    test = _TEST.fullmatch(line)
    return bool((test and test["file"]) or _UNCAUGHT.fullmatch(line) or _END.match(line))


def _find_suite(folder: Path, root: Path) -> Words:
    """The project's task, since it grants the permissions that the tests need."""
    manifest = "".join(read_or_empty(folder / name) for name in _MANIFESTS)
    task = re.search(r'"test"\s*:\s*(?:\{[^{}]*"command"\s*:\s*)?"([^"]*)', manifest)
    if task and "--watch" not in task[1]:
        return ("deno", "task", "test")
    return ("deno", "test") if manifest and any(files_in(folder, "*[._]test.*", "test.*")) else ()


DENO = Runner(
    name="deno",
    programs="deno",
    test_words="test",
    subcommands="task",
    selecting="--filter= --ignore=",
    weakening="--no-run --permit-no-files --update",
    other_flags="-c= --config= --reporter= --junit-path= --import-map=",
    no_such_test=(
        r"^error: No test modules found",
        r"^error: Import 'file:[^\n]{1,500}[._]test\.\w+' failed, not found",
    ),
    find_suite=_find_suite,
    reader=Deno,
)
RUNNERS = (DENO,)
