"""The cycle loop as code: what a debugger's return is worth, and what its manager does next."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from inquest.case import events
from inquest.case.events import HypothesisStatus
from inquest.case.state import Case
from inquest.case.views.reports import Kind, kind_of
from inquest.system.errors import Refused

NO_REPORT = "NO_REPORT"


class Action(str, Enum):
    BEGIN = "begin"
    WAIT = "wait"
    ASK_USER = "ask_user"
    REVIEW = "review"
    REPORT = "report"


@dataclass(frozen=True)
class Return:
    kind: str
    warning: str = ""


def judge_return(case: Case, claimed: str) -> Return:
    """Anything that isn't one of the four reports is a lost cycle. A false DEBUG COMPLETE is refused."""
    name = "_".join(claimed.strip("#*` \n").upper().replace("-", " ").split())
    truth = kind_of(case)
    if name not in Kind.__members__ or name == Kind.IN_PROGRESS:
        told = "" if name in (NO_REPORT, Kind.IN_PROGRESS) else "That is none of the four reports. "
        return Return(NO_REPORT, f"{told}The cycle is spent; what the debugger recorded is kept.")
    if name == Kind.DEBUG_COMPLETE and truth is not Kind.DEBUG_COMPLETE:
        raise Refused(
            "not_complete",
            f"DEBUG COMPLETE needs a case closed with a fix, and {case.debug_id} is {truth.heading}.",
            f"`inquest cycle end --debug-id {case.debug_id} --return {truth.value}`",
        )
    backed = name in (truth, Kind.INVESTIGATION_INCONCLUSIVE) or (
        name == Kind.ROOT_CAUSE_FOUND and case.with_fate(HypothesisStatus.CONFIRMED)
    )
    return Return(name, "" if backed else f"The journal doesn't back that return: it says {truth.heading}.")


def action_of(case: Case) -> Action:
    if case.in_cycle:
        return Action.WAIT
    if case.checkpoint:
        return Action.ASK_USER
    if kind_of(case) is Kind.DEBUG_COMPLETE and case.started.specialist and not case.last(events.Reviewed):
        return Action.REVIEW
    return Action.BEGIN if case.is_open and not case.out_of_cycles else Action.REPORT
