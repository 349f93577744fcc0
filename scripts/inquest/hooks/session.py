"""SessionStart: after a compaction or a resume, give the open case's brief."""

from __future__ import annotations

from inquest.case.views.brief import brief
from inquest.hooks.payload import Answer, Payload, context
from inquest.hooks.preferences import Preferences
from inquest.system.text import listed
from inquest.workflow.delegation import cases_of


def answer(payload: Payload) -> Answer:
    if payload.text("source") not in ("compact", "resume") or not Preferences(payload.root).is_on("brief"):
        return {}
    open_cases = payload.cases(or_unowned=True)
    open_cases = cases_of(payload.agent, open_cases) if payload.agent else open_cases
    if not open_cases:
        return {}
    # The host cuts a hook's context at 10,000 characters, which is room for one whole brief.
    *others, latest = sorted(open_cases, key=lambda open_case: open_case.case.updated_at)
    lines = ["This conversation has an open case.", brief(latest.layout, latest.case)]
    if others:
        names = listed([f"{one.case.debug_id} ({one.case.started.slug})" for one in others], 20)
        lines.append(f"Also open: {names}. `inquest brief --debug-id ID` gives each.")
    return context("SessionStart", "\n".join(lines))
