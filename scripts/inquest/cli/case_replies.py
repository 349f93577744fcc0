"""What the commands that act on a case share: finding it, and answering with its state and next step."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Mapping
from typing import Any

from inquest.case import journal, rules
from inquest.case.guidance import next_step
from inquest.case.state import Case
from inquest.case.views.brief import brief
from inquest.case.views.state_file import state_of
from inquest.cli import flags
from inquest.cli.reply import Reply
from inquest.system.text import one_line
from inquest.workflow import selection
from inquest.workflow.cases import OpenCase


def case_of(args: Namespace, *, or_ended: bool = False) -> OpenCase:
    return selection.find(flags.root(args), args.debug_id, or_ended=or_ended)


def case_reply(
    open_case: OpenCase, text: str, fields: Mapping[str, Any] | None = None, following: str = ""
) -> Reply:
    common = {"debug_id": open_case.case.debug_id, "status": open_case.case.status}
    return Reply({**common, **(fields or {})}, text, following or open_case.next, open_case.warnings)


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
    fields = {**state_of(layout, case), "brief": brief(layout, case)}
    return case_reply(open_case, brief(layout, case, with_next=False), fields, next_step(case, named=True))


def over_budget(open_case: OpenCase, advice: str = "") -> bool:
    """Whether the time budget is spent. If so, the reply gets a warning."""
    if warning := rules.budget_warning(open_case.case, journal.now()):
        open_case.warnings.append(f"{warning} {advice}".strip())
    return bool(warning)
