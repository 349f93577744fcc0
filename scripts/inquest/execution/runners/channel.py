"""The side channel: files of JSON lines, written from inside a runner by the code in `injected/`.

A test can print anything, but what it prints never reaches these files.
"""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from inquest.execution.runners.reader import Launch, Report
from inquest.execution.runners.results import Status, TestResult

VARIABLE = "INQUEST_CHANNEL"


def install(launch: Launch, suffix: str) -> Launch:
    """Copy one language's injected files to the run's folder, and tell them what is asked."""
    for source in Path(__file__).with_name("injected").glob(f"*{suffix}"):
        shutil.copyfile(source, launch.folder / source.name)
    request = {"root": str(launch.root), "only": launch.only}
    (launch.folder / "request.json").write_text(json.dumps(request), encoding="ascii")
    return launch.with_env(**{VARIABLE: str(launch.folder)})


def read(folder: Path, language: str) -> Iterator[Report]:
    """One report for each runner process, in the order that they started."""
    for path in sorted(folder.glob(f"{language}-*.jsonl")):
        facts: dict[str, Any] = {}
        results = []
        for event in _events(path):
            if "id" in event:
                results.append(TestResult(**{**event, "status": Status(event["status"])}))
            else:
                facts.update(event)
        if "runner" in facts:
            yield Report(results=tuple(results), **{"complete": False, **facts})


def _events(path: Path) -> Iterator[dict[str, Any]]:
    with path.open(encoding="utf-8", errors="replace") as lines:
        # A process that was killed may leave half a line.
        yield from (json.loads(line) for line in lines if line.endswith("}\n"))
