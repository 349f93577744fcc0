"""Turning what the user did in a window into steps."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Any

from inquest.execution.workspace import RunSpec
from inquest.instruments import logins
from inquest.instruments.browse import drive
from inquest.instruments.browse.model import (
    BrowseRequest,
    Login,
    PageStep,
    StepResult,
    StepsFile,
    StepStatus,
    Visit,
)
from inquest.instruments.pages import page_text
from inquest.system.errors import BadInput
from inquest.system.redaction import MASK, mask
from inquest.system.text import encodable

_FIELDS = ("target", "text", "role", "by", "near", "nth")
_TIME_TO_LOAD = 120.0


@dataclass(frozen=True)
class RecordedVisit:
    file: StepsFile
    visit: Visit


def record(request: BrowseRequest, spec: RunSpec, debug_id: str) -> RecordedVisit:
    """Open a window, and wait until the user closes it or the time limit ends."""
    saved = logins.new_login(debug_id)
    plan = {"record": {"login": str(saved), "limitMs": spec.timeout * 1000}}
    visit, events = drive(request, replace(spec, timeout=spec.timeout + _TIME_TO_LOAD), plan)
    recorded = next((event for event in events if event["event"] == "recorded"), None)
    if recorded is None:
        message = f"Nothing was recorded, since {visit.problem}."
        raise BadInput("no_page", message, "Check the address, and that its server runs. --serve starts it.")
    steps = tuple(map(_step, recorded["steps"]))
    file = StepsFile(steps)
    if login := recorded.get("login"):
        count = login["steps"]
        file = StepsFile(steps[count:], Login(steps[:count], saved.stem, mask(login["path"])))
    results = tuple(StepResult(page_text(step.title), step.action, StepStatus.OK) for step in steps)
    warnings = [f"A step is missing: {page_text(why)}." for why in recorded["lost"]]
    warnings += (
        f"Step {number} finds its element by position, so a change to the page may make it take another."
        for number, step in enumerate(steps, 1)
        if step.nth
    )
    if recorded["timed_out"]:
        warnings.append("The window was still open at the time limit, and was closed.")
    return RecordedVisit(file, replace(visit, steps=results, warnings=(*warnings, *visit.warnings)))


def _step(event: dict[str, Any]) -> PageStep:
    """The step, with a variable's name in place of a secret."""
    fields = {name: event[name] for name in _FIELDS if name in event}
    step = PageStep(event["action"], **fields)
    if step.action == "fill" and (event.get("isSecret") or MASK in mask(step.text)):
        name = re.sub(r"[^A-Z0-9]+", "_", step.target.upper()).strip("_")[:30] or "PASSWORD"
        step = replace(step, text=f"{{env:BROWSE_{name}}}")
    return replace(step, target=encodable(mask(step.target)), near=encodable(mask(step.near)))
