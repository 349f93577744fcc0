"""What `browse` does around a visit: a recording's background job, and reporting to a proof."""

from __future__ import annotations

import hashlib
import json
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from inquest.execution.runners.browse import NO_UNCAUGHT_ERROR, send_results
from inquest.execution.runners.model import PageRun, Status, TestResult
from inquest.execution.workspace import RunSpec
from inquest.instruments.browse import tools
from inquest.instruments.browse.model import BrowseRequest, StepStatus, Visit
from inquest.instruments.browse.recording import record
from inquest.instruments.browse.steps import steps_text
from inquest.system import browser, jobs
from inquest.system.errors import BadInput
from inquest.system.files import write_atomic
from inquest.system.folders import data_folder
from inquest.system.records import from_json, to_json
from inquest.system.redaction import add_project
from inquest.system.text import listed

_STATUSES = {StepStatus.OK: Status.PASSED, StepStatus.FAILED: Status.FAILED}


@dataclass(frozen=True)
class RecordRequest:
    request: BrowseRequest
    spec: RunSpec
    path: Path
    debug_id: str = ""


def await_recording(asked: RecordRequest, wait: float | None, show: jobs.Progress) -> Visit | None:
    """The visit, or None while the window is still open. Asking again joins that window."""
    name = hashlib.sha256(os.fsencode(asked.path)).hexdigest()[:16]
    folder = data_folder() / "jobs" / f"record-{name}"
    if not folder.exists():
        _require_a_window(asked)
    key = hashlib.sha256(json.dumps([str(asked.path), asked.request.url]).encode()).hexdigest()
    result = jobs.start_or_join(jobs.Job(folder, key, f"{__name__}:perform", to_json(asked)), wait, show)
    return None if result is None else from_json(Visit, result)


def perform(given: Any, tell: jobs.Progress) -> Any:
    """The job's entry point. It saves the steps itself, so they are kept even if nobody asks for them."""
    asked = from_json(RecordRequest, given)
    add_project(str(asked.request.probe.root))
    tell("Show the bug in the window, then close it")
    recorded = record(asked.request, asked.spec, asked.debug_id)
    if recorded.visit.steps:
        write_atomic(asked.path, steps_text(recorded.file))
    return to_json(recorded.visit)


def _require_a_window(asked: RecordRequest) -> None:
    if not browser.has_screen():
        following = "Ask the user what they do, and give that as steps: --click NAME, --fill LABEL=TEXT."
        raise BadInput("no_screen", "There is no screen here on which to open a window.", following)
    if asked.path.exists():
        message = f"{asked.path} exists, and a recording would replace it."
        raise BadInput("file_exists", message, "Replay it with --steps, or record to another file.")
    tools(asked.spec.command.cwd)


def with_refusals(visit: Visit, was_chosen: bool) -> Visit:
    """The visit, as one that says nothing if it was kept from acting on another machine against its will."""
    if was_chosen or not visit.refused:
        return visit
    problem = (
        f"it would have side effects outside this machine ({listed(visit.refused, 2)}), which were refused"
    )
    return replace(visit, problem=problem)


def report_to_proof(visit: Visit, advice: str) -> None:
    results = [
        TestResult(f"browse > {step.step}", _STATUSES[step.status])
        for step in visit.steps
        if step.is_check and step.status in _STATUSES
    ]
    errors = visit.evidence.uncaught
    status, message = (Status.FAILED, errors[0].message) if errors else (Status.PASSED, "")
    results.append(TestResult(NO_UNCAUGHT_ERROR, status, message=message))
    page = PageRun(
        visit.problem, advice if visit.problem else "", visit.side_effects, visit.digest, visit.picture
    )
    send_results([] if visit.problem else results, page)
