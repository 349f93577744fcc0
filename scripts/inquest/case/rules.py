"""Which events a case allows next. Each passes through `require_allowed`, under the journal's lock."""

from __future__ import annotations

from datetime import datetime, timedelta

from inquest.case import events
from inquest.case.events import CheckpointType, Event, Goal, HypothesisStatus
from inquest.case.state import Case, Hypothesis
from inquest.system.errors import BadInput, Refused
from inquest.system.text import listed, one_line

PASSES = 3
IN_USE = timedelta(minutes=10)

# These tell of the work round a case, and may arrive after it has ended.
_AFTER_THE_END = (
    events.CycleEnded,
    events.Reviewed,
    events.Salvaged,
    events.Delegated,
    events.Imported,
    events.Moved,
)


def require_allowed(case: Case, event: Event) -> None:
    """Raise if the event is out of order."""
    reopens = isinstance(event, events.Resumed) and event.goal is Goal.FIX
    if isinstance(event, (events.Challenged, events.Dismissed)):
        require_fix_to_challenge(case)
    elif not (isinstance(event, _AFTER_THE_END) or (reopens and _may_reopen(case))):
        require_open(case)
    if isinstance(event, (events.Asked, events.CycleBegan)):
        require_answered(case)
    if isinstance(event, events.Judged):
        _require_valid_judgement(case, event)
    elif isinstance(event, events.Answered) and not case.checkpoint:
        raise Refused(
            "no_checkpoint",
            "No question is waiting.",
            "Ask one with `inquest checkpoint --type decision --ask '…'`.",
        )
    elif isinstance(event, events.CycleEnded) and not case.in_cycle:
        raise Refused("no_cycle", "No debugger is out.", f"`inquest cycle begin --debug-id {case.debug_id}`")
    elif isinstance(event, events.CycleBegan) and case.out_of_cycles:
        raise Refused(
            "max_cycles",
            f"All {case.max_cycles} cycles are used, and the case is still open.",
            f"Give the user `inquest report --debug-id {case.debug_id}`. "
            "If they want more, `inquest resume --max-cycles N` raises the cap.",
        )


def _may_reopen(case: Case) -> bool:
    return case.is_diagnosed or bool(case.closed and case.challenges.standing)


def require_fix_to_challenge(case: Case) -> None:
    """A fix may be challenged while its case is open, and also after the case was closed with it."""
    if case.is_diagnosed or not case.closed:
        require_open(case)


def checkpoint_due(case: Case) -> Event | None:
    """The checkpoint to open after three failed fixes, if it is due. Each answer allows three more."""
    granted = PASSES * (1 + sum(decision.asked.after_passes for decision in case.decisions))
    if case.passes < granted or case.checkpoint or not case.is_open:
        return None
    options = (
        f"Keep going: {PASSES} more passes, from a new hypothesis",
        "Take the edits back with `inquest undo`, and investigate afresh",
        "Stop: `inquest abandon` keeps what was learned",
    )
    ask = f"{case.passes} attempted fixes have failed their proof. How should this go on?"
    return events.Asked(CheckpointType.DECISION, ask, options, after_passes=True)


def require_open(case: Case) -> None:
    if case.is_diagnosed:
        following = f"To fix it: `inquest resume --debug-id {case.debug_id} --goal find_and_fix`."
        raise Refused("case_ended", f"{case.debug_id} is diagnosed and closed.", following)
    if not case.is_open:
        message = f"{case.debug_id} is already {case.status.value}."
        raise Refused("case_ended", message, "Read it with `inquest report`, or `inquest start` another.")


def require_answered(case: Case) -> None:
    if case.checkpoint:
        message = f"The case waits for the user: {one_line(case.checkpoint.ask)}"
        raise Refused("awaiting_user", message, "Ask them, then `inquest answer 'their words'`.")


def hypothesis_named(case: Case, name: str) -> Hypothesis:
    found = case.hypotheses.get(name.upper()) or case.hypotheses.get(f"H{name}")
    if found is None:
        known = f"It has {listed(list(case.hypotheses), 12)}." if case.hypotheses else "It has none yet."
        message = f"The case has no hypothesis {name!r}. {known}"
        raise BadInput("unknown_hypothesis", message, "Add one with `inquest hypothesis add '…'`.")
    return found


def _require_valid_judgement(case: Case, event: events.Judged) -> None:
    hypothesis = hypothesis_named(case, event.id)
    if hypothesis.status is HypothesisStatus.REFUTED:
        message = f"{hypothesis.id} is already refuted: {one_line(hypothesis.evidence)}"
        raise Refused(
            "already_refuted", message, "If new evidence revives it, add it again and say what changed."
        )
    if event.fate is not HypothesisStatus.TESTING:
        return
    for other in case.with_status(HypothesisStatus.TESTING):
        if other.id != hypothesis.id:
            raise Refused(
                "one_at_a_time",
                f"{other.id} is still under test, and two experiments at once can't be told apart.",
                f"`inquest hypothesis confirm {other.id} --evidence '…'`, or `refute` it.",
            )


def minutes_spent(case: Case, at: datetime) -> float:
    """The minutes since the start or the latest resume, less those spent waiting for the user."""
    spent, since, counting = timedelta(), case.bound.at, False
    for entry in case.entries:
        counting = counting or entry is case.bound
        if counting and isinstance(entry.event, (events.Asked, events.Answered)):
            if isinstance(entry.event, events.Asked):
                spent += max(entry.at - since, timedelta())
            since = entry.at
    if not case.checkpoint:
        spent += max(at - since, timedelta())
    return spent.total_seconds() / 60


def budget_warning(case: Case, at: datetime) -> str:
    spent, budget = minutes_spent(case, at), case.started.time_budget_minutes
    return f"{spent:.0f} minutes are spent, past the budget of {budget:g}." if spent >= budget else ""


def used_elsewhere(case: Case, session: str, at: datetime) -> bool:
    """Whether the case is another conversation's, and that one wrote to it in the last ten minutes."""
    if case.session in ("", session):
        return False
    latest = next(entry.at for entry in reversed(case.entries) if entry.session == case.session)
    return abs(at - latest) < IN_USE
