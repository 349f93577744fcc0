"""JUnit XML that a command writes while it runs: Maven, Gradle and many more."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat

from inquest.execution.runners.model import (
    MESSAGE_LIMIT,
    Reader,
    Report,
    Runner,
    Status,
    TestResult,
)

# Where reports go. Walking the whole project would cost more than many a test run.
_PLACES = (
    "*.xml",
    *(
        f"{folder}/*.xml"
        for folder in ("build", "out", "reports", "test-results", "test-reports", "build/logs")
    ),
    *(f"{'*/' * depth}target/*-reports/TEST-*.xml" for depth in range(2)),
    *(f"{'*/' * depth}build/test-results/*/*.xml" for depth in range(2)),
    "target/nextest/*/*.xml",
)
_STATUSES = {"failure": Status.FAILED, "error": Status.ERROR, "skipped": Status.SKIPPED}
_TYPE = re.compile(r"(?:\w+\.)*(\w+(?:Error|Exception))\b")


class JUnit(Reader):
    last_resort = True

    def reports(self) -> Iterable[Report]:
        # The file system's own clock, which may lag behind the process's.
        started = (self.launch.folder / "request.json").stat().st_mtime_ns
        cwd = self.launch.command.cwd
        named = [cwd / name for name in re.findall(r"[^\s='\"]{1,500}\.xml\b", self.launch.command.text)]
        paths = sorted({*named, *(path for place in _PLACES for path in cwd.glob(place))})
        fresh = [path for path in paths if os.path.isfile(path) and path.stat().st_mtime_ns >= started]
        results = tuple(result_of(case) for path in fresh for case in cases(path))
        return [Report("junit", results)] if results else []


def cases(path: Path) -> Iterator[ElementTree.Element]:
    """Each `testcase` in the file, as far as it can be read."""
    with suppress(ElementTree.ParseError, OSError, ValueError, LookupError), path.open("rb") as file:
        yield from cases_in(file)


def cases_in(file: IO[bytes]) -> Iterator[ElementTree.Element]:
    """Each `testcase`, read as a stream. Entities could blow a file up, and no report declares any."""
    if _has_doctype(file):
        raise ValueError("it has a DOCTYPE, which no test report has")
    file.seek(0)
    for _, element in ElementTree.iterparse(file):
        if element.tag == "testcase":
            yield element
        if element.tag in ("testcase", "system-out", "system-err"):
            element.clear()


def _has_doctype(file: IO[bytes]) -> bool:
    """Whether one stands before the first element. After it, a DOCTYPE is only text that a test printed."""
    seen: list[str] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda *_: seen.append("element")
    parser.StartDoctypeDeclHandler = lambda *_: seen.append("doctype")
    with suppress(expat.ExpatError):
        while not seen and (block := file.read(64)):
            parser.Parse(block)
    return seen[:1] == ["doctype"]


def result_of(case: ElementTree.Element) -> TestResult:
    name = ".".join(filter(None, (case.get("classname"), case.get("name"))))
    detail = next((child for tag in _STATUSES for child in case.findall(tag)), None)
    if detail is None:
        status = Status.SKIPPED if case.get("status") in ("notrun", "disabled") else Status.PASSED
        return TestResult(name, status, case.get("file", ""))
    if detail.tag == "skipped":
        status = Status.XFAILED if "xfail" in detail.get("type", "") else Status.SKIPPED
        return TestResult(name, status, case.get("file", ""))
    message = (detail.get("message") or detail.text or "").strip()[:MESSAGE_LIMIT]
    named = _TYPE.match(message)
    kind = detail.get("type", "").rpartition(".")[2] or (named[1] if named else "")
    return TestResult(name, _STATUSES[detail.tag], case.get("file", ""), kind, message)


JUNIT = Runner(name="junit", settings=r"testng\.xml|junit-platform\.properties", reader=JUnit)
RUNNERS = (JUNIT,)
