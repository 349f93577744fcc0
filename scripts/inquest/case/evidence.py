"""A case's evidence and focus, in one shape whichever events they came from."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime

from inquest.case import events
from inquest.case.events import HypothesisStatus
from inquest.case.state import Case
from inquest.system.text import last_lines


@dataclass(frozen=True)
class Evidence:
    """`captured` evidence is what Inquest saw for itself. The rest was only asserted."""

    id: str
    at: datetime
    captured: bool
    checked: str
    found: str
    implication: str = ""
    log: str = ""


@dataclass(frozen=True)
class Focus:
    hypothesis: str = ""
    test: str = ""
    expecting: str = ""
    next_action: str = ""


def evidence_of(case: Case) -> list[Evidence]:
    found: list[Evidence] = []
    for entry in case.entries:
        if told := _told(case, entry.event):
            found.append(Evidence(f"E{len(found) + 1}", entry.at, *told))
    return found


def _told(case: Case, event: events.Event) -> tuple[bool, str, str, str, str] | None:
    if isinstance(event, events.Step):
        against = event.counter_evidence and f"Against: {event.counter_evidence}"
        spec = event.spec and f"Spec: {event.spec}"
        found = "\n".join(filter(None, (event.evidence, against, spec)))
        planned = event.next and f"Next: {event.next}"
        implication = "\n".join(filter(None, (event.implication, planned)))
        return False, f"{event.action} (hypothesis: {event.hypothesis})", found, implication, ""
    if (
        isinstance(event, events.Judged)
        and event.fate is HypothesisStatus.CONFIRMED
        and event.id in case.hypotheses
    ):
        return False, case.hypotheses[event.id].text, event.evidence, f"{event.id} is confirmed", ""
    if isinstance(event, events.Captured):
        code = "" if event.exit_code is None else f"exit {event.exit_code}\n"
        return True, f"{event.source}: {event.checked}", code + event.found, "", event.log
    if isinstance(event, events.Reproduced):
        found = event.signature if event.reproduced else last_lines(event.output, 5)
        rate = f"failed {event.failures} of {event.runs}" if event.reproduced else "not reproduced"
        return True, f"repro: {event.command}", found, rate, event.log
    if isinstance(event, events.Verified):
        faults = [f"{check.name}: {check.detail}" for check in event.checks if check.status == "fail"]
        return True, f"verify: {', '.join(event.fix_files)}", "\n".join([event.verdict, *faults]), "", ""
    if isinstance(event, events.Challenged):
        return (
            True,
            f"challenge {event.id}: {event.claim}",
            f"{event.result}\n{event.failure}".strip(),
            "",
            "",
        )
    if isinstance(event, events.Moved):
        return True, "git", event.summary, "", ""
    if isinstance(event, events.Salvaged) and event.text:
        return False, "recovered from an interrupted conversation", event.text, "", event.path
    return None


def focus_of(case: Case) -> Focus:
    """The hypothesis under test, else a confirmed one, else the one that the latest step named."""
    latest = case.latest_of(events.Step, events.Judged)
    step = latest if isinstance(latest, events.Step) else events.Step("", "")
    for one in (
        *case.with_status(HypothesisStatus.TESTING),
        *reversed(case.with_status(HypothesisStatus.CONFIRMED)),
    ):
        return Focus(f"{one.id} ({one.status.value}): {one.text}", one.test, one.expecting, step.next)
    return Focus(step.hypothesis, step.action, "", step.next)


def root_cause_of(case: Case) -> str:
    """What `close` was told, else the confirmed hypothesis. A reopened case keeps its diagnosis."""
    if closed := case.last(events.Closed):
        place = f"{closed.file}:{closed.line}" if closed.file and closed.line else closed.file
        return f"{closed.root_cause} ({place})" if closed.root_cause and place else closed.root_cause or place
    return "; ".join(hypothesis.text for hypothesis in case.with_status(HypothesisStatus.CONFIRMED))
