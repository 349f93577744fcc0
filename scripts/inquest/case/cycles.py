"""The rules of the debugger loop: whether a debugger's report is valid, and what the manager does next."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from inquest.case.events import HypothesisStatus
from inquest.case.state import Case
from inquest.case.views.reports import ReportKind, kind_of
from inquest.system.errors import Refused

NO_REPORT = "NO_REPORT"


class ManagerAction(str, Enum):
    BEGIN = "begin"
    WAIT = "wait"
    ASK_USER = "ask_user"
    REVIEW = "review"
    REPORT = "report"


@dataclass(frozen=True)
class DebuggerReturn:
    kind: str
    warning: str = ""


def judge_return(case: Case, claimed: str) -> DebuggerReturn:
    """The kind of report that a debugger returned.

    Anything but the four reports uses up the cycle, and a DEBUG COMPLETE that the journal doesn't support is
    refused.
    """
    name = "_".join(claimed.strip("#*` \n").upper().replace("-", " ").split())
    truth = kind_of(case)
    if name not in ReportKind.__members__ or name == ReportKind.IN_PROGRESS:
        told = "" if name in (NO_REPORT, ReportKind.IN_PROGRESS) else "That is none of the four reports. "
        return DebuggerReturn(NO_REPORT, f"{told}The cycle is spent; what the debugger recorded is kept.")
    if name == ReportKind.DEBUG_COMPLETE and truth is not ReportKind.DEBUG_COMPLETE:
        raise Refused(
            "not_complete",
            f"DEBUG COMPLETE needs a case closed with a fix, and {case.debug_id} is {truth.heading}.",
            f"`inquest cycle end --debug-id {case.debug_id} --return {truth.value}`",
        )
    backed = name in (truth, ReportKind.INVESTIGATION_INCONCLUSIVE) or (
        name == ReportKind.ROOT_CAUSE_FOUND and case.with_status(HypothesisStatus.CONFIRMED)
    )
    return DebuggerReturn(
        name, "" if backed else f"The journal doesn't back that return: it says {truth.heading}."
    )


def action_of(case: Case) -> ManagerAction:
    if case.in_cycle:
        return ManagerAction.WAIT
    if case.checkpoint:
        return ManagerAction.ASK_USER
    if kind_of(case) is ReportKind.DEBUG_COMPLETE and case.awaits_challenge:
        return ManagerAction.REVIEW
    return ManagerAction.BEGIN if case.is_open and not case.out_of_cycles else ManagerAction.REPORT
