"""Choosing, of all the errors that the probes saw, those that made the command fail."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Sequence

from inquest.instruments.trace.events import Event, Events
from inquest.instruments.trace.values import safe
from inquest.readers.traces import Trace, Weight, read_traces
from inquest.system.processes import Outcome
from inquest.system.text import plain

_SHOWN = 3
_OPENING = 30
_MESSAGE = 200


def failures(events: Events, outcome: Outcome) -> list[Event]:
    """The errors that ended a process, a thread or a test, else the caught ones that were printed."""
    if events.crashes:
        # A pool catches its worker's error, and raises it again in the parent.
        latest = {event["error"]: event for event in events.caught}
        workers = (latest.get(event["error"]) for event in events.crashes)
        parents = {event["process"] for event in events.crashes}
        chosen = [*(event for event in workers if event and event["process"] not in parents), *events.crashes]
    else:
        served = _printed(events.caught, outcome.server_output) if outcome.server_output else []
        chosen = [
            *served,
            *(event for event in _printed(events.caught, outcome.output) if event not in served),
        ]
    return sorted(chosen, key=lambda event: event["time"])[:_SHOWN]


def _printed(caught: Iterable[Event], output: str) -> list[Event]:
    """The caught errors that the output reports.

    A retry, an expected error and the failure may all be worded alike, so the printed stacks decide first:
    those of failed tests, if there are any. Only without a stack that fits does the wording alone decide.
    """
    text = " ".join(plain(output).split())
    mentioned = [event for event in caught if _message(event)[:_OPENING] in text]
    traces = read_traces(output) if mentioned else []
    failed = [trace for trace in traces if trace.weight is Weight.FATAL]
    matches = (_best_match(trace, mentioned, text) for trace in failed or traces)
    chosen = list(filter(None, matches)) or [event for event in mentioned if _message(event) in text]
    # The last of each, where one error was thrown again and again.
    return list({(event["error"], *_places(event)): event for event in chosen or mentioned}.values())


def _best_match(trace: Trace, events: Sequence[Event], text: str) -> Event | None:
    """The error that was thrown at a line of this stack, and has the most in common with it."""
    printed = {(posixpath.basename(frame.file), frame.line) for frame in trace.all_frames}
    return max(
        (event for event in events if _places(event)[0] in printed),
        key=lambda event: (_message(event) in text, len(printed.intersection(_places(event))), event["time"]),
        default=None,
    )


def _places(event: Event) -> list[tuple[str, int]]:
    return [(posixpath.basename(frame["file"]), frame["line"]) for frame in event["frames"]]


def _message(event: Event) -> str:
    """The error without its type, which a test runner may leave out."""
    error: str = event["error"]
    return " ".join(safe(error.partition(": ")[2] or error, ()).split())[:_MESSAGE]
