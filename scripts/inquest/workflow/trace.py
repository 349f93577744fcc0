"""`trace`: run a command under the probes, and record what they saw."""

from __future__ import annotations

from inquest.instruments.trace import trace
from inquest.instruments.trace.model import Recording, Request
from inquest.instruments.trace.report import report
from inquest.system.commands import Command
from inquest.workflow import findings
from inquest.workflow.findings import Finding


def trace_command(
    request: Request, command: Command, timeout: float, case: str | None
) -> tuple[Recording, Finding]:
    open_case = findings.case_for(request.root, case)
    recording = trace(request, command, timeout)
    places = ", ".join(point.name for point in request.points) or (
        "the calls" if request.calls else "the crash"
    )
    short, whole = report(recording, brief=True), report(recording, brief=False)
    checked = f"{places} under `{command.text}`"
    return recording, findings.keep(open_case, "trace", checked, short, whole if whole != short else "")
