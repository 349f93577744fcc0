"""Running any command with every runner's reader listening."""

from __future__ import annotations

import re
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from inquest.execution.runners.absence import is_absent
from inquest.execution.runners.cargo import Cargo
from inquest.execution.runners.go import Go
from inquest.execution.runners.junit import JUnit
from inquest.execution.runners.node import Node
from inquest.execution.runners.python import Python
from inquest.execution.runners.reader import MESSAGE_LIMIT, Launch, Reader, Report
from inquest.execution.runners.results import TestResult, TestRun
from inquest.execution.runners.tap import Tap
from inquest.system import processes
from inquest.system.commands import TIMEOUT, Command
from inquest.system.folders import relative
from inquest.system.redaction import mask
from inquest.system.text import clip, encodable, plain

READERS: tuple[type[Reader], ...] = (Python, Node, Go, Cargo, JUnit, Tap)

_REPEAT = re.compile(r" \(#\d+\)$")


def run_tests(
    command: Command,
    *,
    root: Path,
    timeout: float = TIMEOUT,
    env: Mapping[str, str] | None = None,
    log: Path | None = None,
    match: str | None = None,
    only: Sequence[str] = (),
) -> TestRun:
    """Run any command. `only` names the tests to run, in order, where the runner lets itself be told."""
    root = root.resolve()
    names = tuple(dict.fromkeys(_REPEAT.sub("", name) for name in only))
    with tempfile.TemporaryDirectory(prefix="inquest-run-") as folder:
        launch = Launch(command, root, Path(folder), env or {}, names)
        readers = [kind(launch) for kind in READERS]
        for reader in readers:
            launch = reader.prepare(launch)

        def feed(text: str) -> None:
            for reader in readers:
                reader.feed(text)

        outcome = processes.run(
            launch.command, timeout=timeout, env=launch.env, log=log, match=match, on_text=feed
        )
        reports = _reports(readers)
    results = tuple(_unique((result for report in reports for result in report.results), root))
    complete = not outcome.timed_out and all(report.complete for report in reports)
    failed = any(result.status.is_failure for result in results)
    empty = bool(reports) and not results and all(report.missing for report in reports)
    return TestRun(
        outcome,
        reports[0].runner if reports else None,
        results,
        missing=not failed and (empty or is_absent(command, outcome)),
        complete=complete,
        narrowed=bool(names and reports) and all(report.narrowed for report in reports),
    )


def _reports(readers: list[Reader]) -> list[Report]:
    found = [report for reader in readers if not reader.last_resort for report in reader.reports()]
    for reader in readers:
        if reader.last_resort and not found:
            found = list(reader.reports())
    return found


def _unique(results: Iterable[TestResult], root: Path) -> Iterator[TestResult]:
    """Masked, free of the project's own path, and numbered where a name repeats."""
    seen: Counter[str] = Counter()
    for result in results:
        name = _safe(result.id.replace(str(root), "."))
        seen[name] += 1
        yield TestResult(
            name if seen[name] == 1 else f"{name} (#{seen[name]})",
            result.status,
            result.file and relative(root / result.file, root),
            _safe(result.error_type),
            clip(_safe(result.message).strip(), MESSAGE_LIMIT),
        )


def _safe(text: str) -> str:
    return text and mask(encodable(plain(text)))
