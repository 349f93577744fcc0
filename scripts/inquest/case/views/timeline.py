"""A case's events, each told in a line."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from inquest.case import events
from inquest.case.state import Case

_TELLINGS: dict[type[events.Event], Callable[[Any], tuple[str, str, str]]] = {
    events.Started: lambda e: ("Opened", e.title, e.errors),
    events.Resumed: lambda e: ("Resumed", e.goal.value if e.goal else "", ""),
    events.Step: lambda e: ("Step", f"{e.action} ({e.hypothesis})", f"{e.evidence}\n{e.counter_evidence}"),
    events.Proposed: lambda e: (f"{e.id} added", e.text, ""),
    events.Judged: lambda e: (f"{e.id} {e.fate.value}", e.evidence, ""),
    events.Captured: lambda e: (e.source.capitalize(), e.checked, e.found),
    events.Reproduced: lambda e: ("Reproduced" if e.reproduced else "Not reproduced", e.command, e.signature),
    events.Verified: lambda e: ("Verified", e.verdict.replace("_", " "), ", ".join(e.fix_files)),
    events.Undone: lambda e: ("Undone", ", ".join(e.paths), ""),
    events.Asked: lambda e: ("Asked the user", e.ask, "\n".join(e.options)),
    events.Answered: lambda e: ("The user answered", e.text, ""),
    events.Closed: lambda e: ("Closed", e.fix, ""),
    events.Abandoned: lambda e: ("Abandoned", e.why, e.recommend),
    events.CycleBegan: lambda e: ("A debugger went out", "", ""),
    events.CycleEnded: lambda e: ("The debugger returned", e.returned, ""),
    events.Reviewed: lambda e: ("Reviewed", "", ""),
    events.Salvaged: lambda e: ("Salvaged", "after an interruption", e.text),
    events.Imported: lambda e: ("Imported", f"from {e.format}", e.unplaced),
}


@dataclass(frozen=True)
class Moment:
    at: datetime
    what: str
    about: str
    detail: str


def timeline(case: Case) -> list[Moment]:
    told = ((entry, _TELLINGS.get(type(entry.event))) for entry in case.entries)
    return [Moment(entry.at, *tell(entry.event)) for entry, tell in told if tell]
