"""Values from a running Python or Node program, with no edit to it."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from inquest.execution.injection import RunPlugin
from inquest.execution.workspace import RunSpec, Workspace
from inquest.instruments.stacks import run_with_stacks, with_native_stack
from inquest.instruments.trace.events import Event, Events, read_events
from inquest.instruments.trace.failures import failures
from inquest.instruments.trace.model import Hit, HitCount, HitKind, Recording, TraceRequest
from inquest.instruments.trace.no_hits import explain, explain_point
from inquest.instruments.trace.values import safe, secrets_among, shown, without
from inquest.system.commands import Command
from inquest.system.errors import BadInput
from inquest.system.folders import relative
from inquest.system.processes import Outcome
from inquest.system.text import last_lines, one_line

_SHORT = 60


def trace(request: TraceRequest, spec: RunSpec) -> Recording:
    if request.when and not request.points:
        raise BadInput("usage", "--when needs a line to test it at.", "Add `--at FILE:LINE`.")
    with tempfile.TemporaryDirectory(prefix="inquest-probe-") as folder:
        workspace, probe = Workspace(request.root), RunPlugin("probe", probe_options(request, folder))
        run = run_with_stacks(workspace, spec, [probe], read_tests=False, leave_caches=False)
        outcome = with_native_stack(workspace, spec, run).outcome
        events = read_events(Path(folder))
    if outcome.could_not_start and not events.started:
        said = one_line(last_lines(outcome.output, 1))
        raise BadInput("cannot_run", f"The command couldn't start: {said}", "Check its name and the PATH.")
    return recording_of(request, spec.command, events, outcome)


def probe_options(request: TraceRequest, folder: str) -> dict[str, object]:
    """What a probe is told, so that it records what is asked for as events in `folder`."""
    return {
        "points": [[str(point.path), point.line] for point in request.points],
        "watches": [*request.watches, *filter(None, [request.when])],
        "when": request.when,
        "calls": request.calls,
        "limit": request.limit,
        "events": folder,
    }


def recording_of(request: TraceRequest, command: Command, events: Events, outcome: Outcome) -> Recording:
    root, probed = request.root, events.hits()
    frames = [{**crash, **frame} for crash in failures(events, outcome) for frame in crash["frames"]]
    secrets = secrets_among(event["values"] for event in (*probed, *frames))
    output, served = without(secrets, outcome.output), without(secrets, outcome.server_output)
    outcome = replace(outcome, output=output, server_output=served)
    crash = tuple(_hit(frame, request, secrets) for frame in frames)
    lines_first = sorted(probed, key=lambda event: event["event"] == "call")
    hits = (*(() if request.points else crash), *(_hit(event, request, secrets) for event in lines_first))
    counts = tuple(
        HitCount(
            relative(Path(file), root), line, HitKind(kind), number, (kind, file, line) in events.stopped
        )
        for (kind, file, line), number in events.counts.items()
    )
    missed = [point for point in request.points if ("line", str(point.path), point.line) not in events.counts]
    warnings = tuple(
        explain_point(point, request, command, events).message for point in missed[0 if hits else 1 :]
    )
    warnings += tuple(
        f"`{safe(expression, secrets)}` blocked the thread that evaluated it, so the program may have hung "
        "because of it. Leave it out, or watch a field in place of a call."
        for expression in sorted(events.blocked)
    )
    is_answered = hits or (
        any(stack.frames for stack in outcome.stacks) and not (request.points or request.calls)
    )
    no_hits = None if is_answered else explain(request, command, events, outcome)
    return Recording(hits, crash, counts, outcome, warnings, no_hits)


def _in_order(event: Event, request: TraceRequest) -> dict[str, str]:
    """What was asked for, then the short values as they were declared, then the long ones."""
    values: dict[str, str] = event["values"]
    asked = (*request.watches, request.when)
    names = sorted(values, key=lambda name: (name not in asked, len(values[name]) > _SHORT))
    return {name: values[name] for name in names}


def _hit(event: Event, request: TraceRequest, secrets: Sequence[str]) -> Hit:
    return Hit(
        file=relative(Path(event["file"]), request.root),
        line=event["line"],
        function=safe(event["function"], ()),
        values=shown(_in_order(event, request), secrets),
        kind=HitKind(event["event"]),
        number=event.get("number", 1),
        process=event["process"],
        thread=safe(event.get("thread", ""), ()),
        error=safe(event.get("error", ""), secrets),
    )
