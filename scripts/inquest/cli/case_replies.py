"""What the commands that act on a case share: finding it, and answering with its state and next step."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from inquest.case import journal, rules
from inquest.case.guidance import is_ready_to_close, next_step
from inquest.case.state import Case
from inquest.case.views.brief import brief
from inquest.case.views.state_file import state_of
from inquest.cli import flags
from inquest.cli.reply import Reply
from inquest.system.errors import InquestError
from inquest.system.text import one_line
from inquest.workflow import selection
from inquest.workflow.cases import OpenCase


def case_of(args: Namespace, *, or_ended: bool = False) -> OpenCase:
    return selection.find(flags.root(args), args.debug_id, or_ended=or_ended)


def case_reply(
    open_case: OpenCase, text: str, fields: Mapping[str, Any] | None = None, following: str = ""
) -> Reply:
    common = {"debug_id": open_case.case.debug_id, "status": open_case.case.status}
    return Reply(
        {**common, **(fields or {})},
        text,
        following or _next(open_case, open_case.needs_id),
        open_case.warnings,
    )


def _next(open_case: OpenCase, named: bool) -> str:
    """The next step. Before it says to close, it checks that the files are still those that were judged."""
    is_stale = False
    if is_ready_to_close(open_case.case):
        from inquest.workflow.freshness import unproved_edits  # Slow to import, and seldom needed.

        with suppress(OSError, InquestError):
            is_stale = bool(unproved_edits(open_case))
    return next_step(open_case.case, named, is_stale)


def row_of(case: Case) -> dict[str, str]:
    """A case as every list of cases shows it."""
    return {
        "debug_id": case.debug_id,
        "slug": case.started.slug,
        "title": case.started.title,
        "status": case.status.value,
        "updated_at": journal.stamp(case.updated_at),
    }


def line_of(case: Case) -> str:
    return (
        f"{case.debug_id}  {case.status.value:<13}  {case.started.slug}: {one_line(case.started.title, 70)}"
    )


def brief_reply(open_case: OpenCase) -> Reply:
    layout, case = open_case.layout, open_case.case
    text, following = brief(layout, case, with_next=False), _next(open_case, named=True)
    fields = {**state_of(layout, case), "brief": f"{text}\nNext: {following}"}
    return case_reply(open_case, text, fields, following)


def over_budget(open_case: OpenCase, advice: str = "") -> bool:
    """Whether the time budget is spent. If so, the reply gets a warning."""
    if warning := rules.budget_warning(open_case.case, journal.now()):
        open_case.warnings.append(f"{warning} {advice}".strip())
    return bool(warning)
