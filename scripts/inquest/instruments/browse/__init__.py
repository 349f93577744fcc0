"""Loading a page in the user's own browser, with a new profile, and doing or recording steps in it.

`driver/main.cjs` does that. Besides the events of `instruments/pages.py`, it writes:
    step           number status detail changed sent ran code isSecret
    page           url outline digest helpers loginCode    the page as it was left
    recorded       steps login lost timed_out url outline
    side_effect    what refused
    stopped_early  why                            the page didn't load, or stopped answering
    broken         why                            the driver itself failed
"""

from __future__ import annotations

import base64
import json
import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from inquest.execution.workspace import RunSpec, Workspace
from inquest.instruments import logins
from inquest.instruments.browse.model import (
    BrowseRequest,
    FunctionRun,
    PageStep,
    StepResult,
    StepStatus,
    Visit,
)
from inquest.instruments.browse.steps import is_secret_label, variable_in
from inquest.instruments.pages import DRIVER, evidence_in, page_events, page_text
from inquest.instruments.trace import probe_options, recording_of
from inquest.instruments.trace.events import read_events
from inquest.instruments.trace.model import Recording
from inquest.system import browser
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.folders import relative
from inquest.system.processes import Outcome
from inquest.system.redaction.known_values import env_settings
from inquest.system.text import last_lines, one_line

Event = dict[str, Any]

_TIME_TO_END = 60.0  # After the steps' own limit, for the driver to save what it saw.
_LONGEST_LOAD = 90.0


def browse(request: BrowseRequest, spec: RunSpec) -> Visit:
    """`spec` gives the folder, the time limit and the server. Its command is not used."""
    steps, start = _with_login(request)
    plan = {**start, "steps": [_planned(step) for step in steps]}
    variables = {name: _variable(name) for step in steps if (name := variable_in(step.text))}
    visit = drive(request, spec, plan, steps, variables)[0]
    if start and (visit.problem or visit.failed_check):
        warning = "It began from the saved login. If that has expired, set the password's variable."
        return replace(visit, warnings=(*visit.warnings, warning))
    return visit


def drive(
    request: BrowseRequest,
    spec: RunSpec,
    plan: dict[str, Any],
    steps: Sequence[PageStep] = (),
    env: dict[str, str] | None = None,
) -> tuple[Visit, list[Event]]:
    """Run the driver, with `plan` added to what the request gives."""
    root, here = request.probe.root, spec.command.cwd
    logins.forget_logins()
    with tempfile.TemporaryDirectory(prefix="inquest-browse-") as name:
        folder = Path(name)
        picture = folder / "page.jpg"
        pictures: list[dict[str, Any]] = (
            [{"path": str(picture), "quality": 60}] if request.wants_picture else []
        )
        if request.screenshot:
            pictures.append({"path": str(request.screenshot), "fullPage": True})
        whole = {
            **probe_options(request.probe, name),
            **tools(here),
            "root": str(root),
            "folder": name,
            "pageLimit": request.probe.limit,
            "patienceMs": request.patience * 1000,
            "loadMs": min(spec.timeout, _LONGEST_LOAD) * 1000,
            "limitMs": min(spec.timeout * 1000, 2**31 - 1),
            "mayAct": request.may_act,
            "pictures": pictures,
            "steps": [],
            **plan,
        }
        (folder / "plan.json").write_text(json.dumps(whole), encoding="utf-8")
        command = Command(("node", str(DRIVER), str(folder / "plan.json"), request.url), here)
        driver = replace(spec, command=command, timeout=spec.timeout + _TIME_TO_END)
        outcome = Workspace(root).run(driver, env=env, read_tests=False, keep_server_output=True).outcome
        events = page_events(folder)
        _require_a_page(events, outcome)
        probe = request.probe
        values = recording_of(probe, Command(("node",), here), read_events(folder), outcome)
        visit = _visit(steps, events, values if probe.points else replace(values, no_hits=None), root)
        if picture.exists():
            visit = replace(visit, picture=base64.b64encode(picture.read_bytes()).decode())
    return visit, events


def tools(here: Path) -> dict[str, str]:
    """Where the driver's packages and the browser are. Raises BadInput if one is missing."""
    return {
        "playwright": str(browser.require_package(browser.PLAYWRIGHT, here)),
        "maps": str(browser.require_package(browser.SOURCE_MAPS, here)),
        "browser": browser.require_browser(),
    }


def _with_login(request: BrowseRequest) -> tuple[tuple[PageStep, ...], dict[str, Any]]:
    """The steps to do, and how to start: by logging in if the password is at hand, else already logged in."""
    login = request.login
    if login is None:
        return request.steps, {}
    names = filter(None, (variable_in(step.text) for step in login.steps))
    saved = logins.saved_login(login.saved)
    if saved and not all(map(_value_of, names)):
        skipped = [_planned(step) for step in login.steps]
        return request.steps, {"login": str(saved), "path": login.path, "loginSteps": skipped}
    return (*login.steps, *request.steps), {}


def _value_of(name: str) -> str:
    given = os.environ.get(name) or logins.kept_password(name)
    return given or next((value for key, value in env_settings() if key == name), "")


def _variable(name: str) -> str:
    if value := _value_of(name):
        return value
    following = (
        f"Ask the user to set {name}, or to put it in a .env file that git ignores. Don't ask for its value."
    )
    raise BadInput("no_variable", f"A step types the variable {name}, which isn't set.", following)


def _planned(step: PageStep) -> dict[str, Any]:
    return {**vars(step), "variable": variable_in(step.text), "isSecret": is_secret_label(step.target)}


def _require_a_page(events: Sequence[Event], outcome: Outcome) -> None:
    if any(event["event"] == "page" for event in events):
        return
    said = next((event["why"] for event in events if event["event"] == "broken"), "")
    if outcome.output.startswith("The server didn't start"):
        raise BadInput("no_server", one_line(outcome.output, 600), "Mend the command in --serve.")
    cause = (
        "it ran out of time" if outcome.timed_out else page_text(said or last_lines(outcome.output, 4), 600)
    )
    following = (
        "Check that Node.js is 20 or later, and that the browser starts. INQUEST_BROWSER names another."
    )
    raise BadInput("no_browser", f"The browser could not be driven: {cause}", following)


def _visit(steps: Sequence[PageStep], events: Sequence[Event], values: Recording, root: Path) -> Visit:
    def named(name: str) -> list[Event]:
        return [event for event in events if event["event"] == name]

    def effects(refused: bool) -> tuple[str, ...]:
        return tuple({page_text(one["what"]): 0 for one in named("side_effect") if one["refused"] is refused})

    done = [*named("step"), *({"status": "not_run"} for _ in steps)][: len(steps)]
    results = tuple(_result(step, event, root) for step, event in zip(steps, done))
    page = (*named("page"), *named("recorded"))[-1]
    problems = [
        *(f"the page can't be used: {page_text(one['why'])}" for one in named("stopped_early")),
        *(
            f"step {number}, {one.step}, can't be done: {one.detail}"
            for number, one in enumerate(results, 1)
            if one.status is StepStatus.IMPOSSIBLE
        ),
    ]
    return Visit(
        steps=results,
        evidence=evidence_in(events, root),
        hits=values.hits,
        counts=values.counts,
        no_hits=values.no_hits,
        server_output=values.outcome.server_output,
        url=page_text(page["url"]),
        outline=tuple(page_text(line, 200) for line in page["outline"]),
        digest=page.get("digest", ""),
        problem="".join(problems[:1]),
        side_effects=effects(refused=False),
        refused=effects(refused=True),
        warnings=(*_warnings(steps, done), *values.warnings),
        code=(*page.get("loginCode", ()), *(event.get("code", "") for event in done)),
        helpers=page.get("helpers", {}),
    )


def _result(step: PageStep, event: Event, root: Path) -> StepResult:
    ran = (
        FunctionRun(
            relative(Path(one["file"]), root),
            one["line"],
            page_text(one["function"], 60),
            tuple(dict.fromkeys(map(tuple, one["skipped"]))),
        )
        for one in event.get("ran", ())
    )
    return StepResult(
        step=page_text(step.title),
        action=step.action,
        status=StepStatus(event["status"]),
        detail=page_text(event.get("detail", "")),
        changed=tuple(page_text(line, 200) for line in event.get("changed", ())),
        sent=tuple(page_text(line, 200) for line in event.get("sent", ())),
        ran=tuple(ran) if "ran" in event else None,
    )


def _warnings(steps: Sequence[PageStep], done: Sequence[Event]) -> list[str]:
    if any(event.get("isSecret") and not variable_in(step.text) for step, event in zip(steps, done)):
        return ["A password is written out in the steps. Give it as {env:NAME}, so that it is never stored."]
    return []
