"""CTest, read from the line that it prints as each test ends."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from inquest.execution.injection import Launch
from inquest.execution.runners.model import Reader, Report, Runner, Status, TestResult, Words
from inquest.system.files import read_or_empty

_LINE = re.compile(
    r"^ {0,9}(?:\d+/\d+ )?Test +#\d+: (?P<name>.{1,500}?) \.{2,}(?P<verdict>.{1,300}?) +[\d.]+ sec\r?$"
    r"|^(?P<end>\d+% tests passed|No tests were found!!!)",
    re.MULTILINE,
)
_STATUSES = {
    "Passed": Status.PASSED,
    "Skipped": Status.SKIPPED,
    "Not Run (Disabled)": Status.SKIPPED,
    "Not Run": Status.ERROR,
}
_ENABLES_TESTS = re.compile(r"(?im)^\s*(?:enable_testing\s*\(|include\s*\(\s*CTest\b)")
_BUILD_FOLDERS = ("build", "*", "build/*", "out/build/*")


class CTest(Reader):
    def __init__(self, launch: Launch) -> None:
        super().__init__(launch)
        self._open: dict[str, TestResult] = {}  # With `--repeat`, a test's last line counts.
        self._reports: list[Report] = []

    def feed(self, text: str) -> None:
        for line in _LINE.finditer(text) if "Test " in text or " tests " in text else ():
            if not line["end"]:
                verdict = " ".join(line["verdict"].replace("*", " ").split())
                status = _STATUSES.get(verdict, Status.FAILED)
                message = verdict if status.is_failure else ""
                self._open[line["name"]] = TestResult(line["name"], status, message=message)
            elif self._open or line["end"].startswith("No"):
                self._reports.append(Report("ctest", tuple(self._open.values()), missing=not self._open))
                self._open = {}

    def reports(self) -> Iterable[Report]:
        unfinished = [Report("ctest", tuple(self._open.values()), complete=False)] if self._open else []
        return self._reports + unfinished


def _find_suite(folder: Path, root: Path) -> Words:
    """CTest builds nothing. A build folder that exists is used, since it holds the user's options."""
    lists = read_or_empty(folder / "CMakeLists.txt")
    if not (_ENABLES_TESTS.search(lists) and re.search(r"(?im)^\s*project\s*\(", lists)):
        return ()
    caches = (cache for place in _BUILD_FOLDERS for cache in sorted(folder.glob(f"{place}/CMakeCache.txt")))
    build = shlex.quote(next((cache.parent.relative_to(folder).as_posix() for cache in caches), "build"))
    return ("sh", "-c", f"cmake -S . -B {build} && cmake --build {build} && cd {build} && ctest")


CTEST = Runner(
    name="ctest",
    programs="ctest",
    selecting="-R= --tests-regex= -E= --exclude-regex= -L= --label-regex= -LE= -I= --rerun-failed",
    weakening="-N --show-only",
    other_flags="-j= --parallel= --test-dir= -C= --preset= --timeout= --output-junit= --repeat=",
    find_suite=_find_suite,
    reader=CTest,
)
RUNNERS = (CTEST,)
