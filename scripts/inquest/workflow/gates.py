"""The hooks' objections: to an edit that the case's mode forbids, a stop with no proof, or a false report.

Each function returns the reason and what to do instead, or "" to let the work go on.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from inquest.case import events
from inquest.case.events import Goal
from inquest.case.state import Case
from inquest.case.views.reports import ReportKind, kind_of
from inquest.execution.roles import Role, role_of
from inquest.system.folders import STORE
from inquest.system.text import listed, one_line
from inquest.workflow.cases import OpenCase

MOST_HOLDS = 2

_CLAIM = re.compile(r"^[#*_ \t]{0,20}(DEBUG[ _]COMPLETE|ROOT[ _]CAUSE[ _]FOUND)", re.MULTILINE)


def edit_objection(open_cases: list[OpenCase], path: str) -> str:
    """Why the file may not be edited. With several cases the edit may be for any, so all must object."""
    target = Path(os.path.realpath(path))
    near = [open_case for open_case in open_cases if target.is_relative_to(open_case.root)]
    reasons = [_mode_objection(open_case) if _is_source(target, open_case.root) else "" for open_case in near]
    return reasons[-1] if reasons and all(reasons) else ""


def _is_source(target: Path, root: Path) -> bool:
    inside = target.relative_to(root)
    return STORE not in inside.parts and role_of(inside.as_posix()) is Role.SOURCE


def _mode_objection(open_case: OpenCase) -> str:
    case = open_case.case
    scratch = f"Throwaway scripts go in {open_case.layout.scratch}."
    if case.goal is Goal.DIAGNOSE:
        return (
            f"Case {case.debug_id} is diagnose-only, so source files stay as they are. {scratch} "
            f"If the user has asked for a fix, run `inquest resume --debug-id {case.debug_id} "
            "--goal find_and_fix`, then edit."
        )
    if case.started.tdd and not case.reproduction:
        return (
            f"Case {case.debug_id} is test-first, and no failing test is recorded yet. Write the test, run "
            f"`inquest repro --debug-id {case.debug_id} -- CMD`, then edit. {scratch}"
        )
    return ""


def stop_objection(open_case: OpenCase) -> str:
    """Why the conversation may not stop yet. A case objects at most `MOST_HOLDS` times."""
    # The proof's machinery is slow to import, and the edit gate has no need of it.
    from inquest.workflow.freshness import unproved_edits
    from inquest.workflow.verify import is_running

    if not _may_hold(open_case.case) or is_running(open_case):
        return ""
    edits = unproved_edits(open_case)
    granted: list[events.Event] = []

    def spend(case: Case) -> list[events.Event]:
        if _may_hold(case):
            granted.append(events.StopHeld())
        return granted

    if edits:
        open_case.decide(spend)
    return _proof_request(open_case.case, open_case.id_flag, edits) if granted else ""


def _may_hold(case: Case) -> bool:
    waiting = case.checkpoint or case.in_cycle
    return (
        case.is_open and case.goal is Goal.FIX and not waiting and len(case.all(events.StopHeld)) < MOST_HOLDS
    )


def _proof_request(case: Case, flag: str, edits: Sequence[str]) -> str:
    """The message that asks for a proof.

    `flag` is empty where it can be, since the skill pre-approves only a bare `verify`.
    """
    first = "" if case.reproduction else f"`inquest repro{flag} -- CMD`, then "
    names = listed([one_line(path, 120) for path in edits])
    return (
        f"Case {case.debug_id} has edits that no proof covers: {names}. "
        f"Before you call it fixed, run {first}`inquest verify{flag}`. If it can't be proved, say so "
        f"and take an honest exit: `inquest checkpoint{flag} --type human-verify --ask '…'`, "
        "`inquest close … --unproved 'why'`, or `inquest abandon --why '…'`."
    )


def report_objection(case: Case, message: str) -> str:
    claimed = {ReportKind(claim.replace(" ", "_")) for claim in _CLAIM.findall(message)}
    true = kind_of(case)
    if not claimed or true in claimed:
        return ""
    return (
        f"You report {min(claimed).heading}, but the journal of {case.debug_id} says {true.heading}. "
        f"Finish the case if you can (`inquest status --debug-id {case.debug_id}` says what is next). "
        f"Either way, end with the output of `inquest report --debug-id {case.debug_id}`, unchanged."
    )
