"""Reading the tests' results from one run of any command, with every runner's reader and plugin."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from inquest.execution.injection import Launch
from inquest.execution.runners import registry
from inquest.execution.runners.model import MESSAGE_LIMIT, PageRun, Report, Status, TestResult, TestRun
from inquest.system.files import json_lines
from inquest.system.folders import relative
from inquest.system.processes import Outcome
from inquest.system.records import from_json
from inquest.system.redaction import mask
from inquest.system.text import clip, encodable, plain


class ResultReader:
    """Run `launch` with `plugins` injected, `feed` it the output, and `finish` while its folder exists."""

    def __init__(self, launch: Launch) -> None:
        runners = registry.RUNNERS
        self._given = launch
        self._readers = [runner.reader(launch) for runner in runners if runner.reader]
        self.plugins = [runner.plugin for runner in runners if runner.plugin]
        self.launch = launch.with_env(INQUEST_CHANNEL=str(launch.folder))
        for reader in self._readers:
            self.launch = reader.prepare(self.launch)

    def feed(self, text: str) -> None:
        for reader in self._readers:
            reader.feed(text)

    def finish(self, outcome: Outcome) -> TestRun:
        command, root, reports = self._given.command, self._given.root, self._reports()
        found = [result for report in reports for result in report.results]
        listed = [name for report in reports for name in report.collected]
        ids = list(_unique([*(result.id for result in found), *listed], root))
        results = tuple(_cleaned(result, name, root) for result, name in zip(found, ids))
        failed = any(result.status.is_failure for result in results)
        empty = bool(reports) and not ids and all(report.missing for report in reports)
        return TestRun(
            outcome,
            reports[0].runner if reports else None,
            results,
            missing=not failed and (empty or registry.is_absent(command, outcome)),
            complete=not outcome.timed_out and all(report.complete for report in reports),
            narrowed=bool(self._given.only and reports) and all(report.narrowed for report in reports),
            collected=tuple(ids[len(found) :]),
            expected_runner="" if reports else registry.expected_runner(command),
            page=_last_page([report.page for report in reports if report.page]),
        )

    def _reports(self) -> list[Report]:
        found = list(_plugin_reports(self._given.folder))
        found += [report for reader in self._readers if not reader.last_resort for report in reader.reports()]
        for reader in self._readers:
            if reader.last_resort and not found:
                found = list(reader.reports())
        return found


def without_repeat_number(test_id: str) -> str:
    """The id as the runner knows it, without the ` (#2)` that tells tests of one name apart."""
    return re.sub(r" \(#\d+\)$", "", test_id)


def _plugin_reports(folder: Path) -> list[Report]:
    """A report for each runner's process, in the order that they started. None if a plugin failed.

    Plugins write to files, which nothing that a test prints can reach.
    """
    reports = []
    for path in sorted(folder.glob("results-*.jsonl")):
        facts: dict[str, Any] = {"complete": False}
        results = []
        for event in json_lines(path):
            if "id" in event:
                results.append(TestResult(**{**event, "status": Status(event["status"])}))
            else:
                facts.update(event)
        if "broken" in facts:
            return []
        if "page" in facts:
            facts["page"] = from_json(PageRun, facts["page"])
        if "runner" in facts:
            reports.append(Report(results=tuple(results), **facts))
    return reports


def _last_page(pages: list[PageRun]) -> PageRun:
    """The last of a command's visits, or the first that had a problem, with the side effects of all."""
    chosen = next((page for page in pages if page.problem), pages[-1] if pages else PageRun())
    return replace(chosen, side_effects=tuple(effect for page in pages for effect in page.side_effects))


def _unique(names: Iterable[str], root: Path) -> Iterator[str]:
    """Ids that are masked, free of the project's own path, and numbered where a name repeats."""
    seen: Counter[str] = Counter()
    for name in (_safe(name.replace(str(root), ".")) for name in names):
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} (#{seen[name]})"


def _cleaned(result: TestResult, name: str, root: Path) -> TestResult:
    file = result.file and relative(root / result.file, root)
    message = clip(_safe(result.message).strip(), MESSAGE_LIMIT)
    return TestResult(name, result.status, file, _safe(result.error_type), message)


def _safe(text: str) -> str:
    return text and mask(encodable(plain(text)))
