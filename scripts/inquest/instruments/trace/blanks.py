"""Why a trace saw nothing."""

from __future__ import annotations

from inquest.instruments.trace.events import Events
from inquest.instruments.trace.model import Blank, Point, Request
from inquest.instruments.trace.points import OTHER_LANGUAGES, PYTHON
from inquest.system.files import read_text
from inquest.system.processes import Outcome

_NO_STATEMENT = ("#", "//", "/*", "* ", '"""', "else:", "finally:", "global ", "nonlocal ")


def explain(request: Request, events: Events, outcome: Outcome) -> Blank:
    if not events.started:
        message = "The command started no Python or Node process that could be traced."
        causes = "Python's -I, -E and -S, a cleared environment and containers keep the probe out."
        return Blank("not_traced", message, f"{causes} For another language: {OTHER_LANGUAGES}")
    if request.points:
        return unhit(request.points[0], request, events)
    pick = "Pick a line with `--at FILE:LINE`."
    if request.calls:
        return Blank("no_calls", "None of the project's functions was called.", pick)
    if outcome.timed_out:
        return Blank("no_crash", "It didn't crash: it was still running at the time limit.", pick)
    if outcome.ok:
        return Blank("no_crash", "It didn't crash, so there are no values to show.", pick)
    message = "It failed, but no error was seen to pass through the project's code."
    return Blank("no_crash", message, f"Give its output to `inquest diagnose`. {pick}")


def unhit(point: Point, request: Request, events: Events) -> Blank:
    if str(point.path) not in events.loaded:
        other = "an installed copy" if point.path.suffix in PYTHON else "a build with no source map"
        advice = f"Check that this command uses that file, and not {other}."
        return Blank("never_ran", f"{point.name} never ran: the file was not loaded.", advice)
    text = read_text(point.path).split("\n")[point.line - 1].strip()
    if not text.strip("{}()[];,") or text.startswith(_NO_STATEMENT):
        return Blank("never_ran", f"{point.name} never ran: it holds no statement.", "Pick a line that does.")
    if request.when:
        return Blank(
            "never_ran",
            f"{point.name} never ran with `{request.when}` true.",
            "If it should have, drop --when.",
        )
    advice = "Probe the branch above it, or see which functions run with `--calls` alone."
    return Blank("never_ran", f"{point.name} never ran, though its file was loaded.", advice)
