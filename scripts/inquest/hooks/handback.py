"""SubagentStop: send a debugger back, once, when its journal doesn't support what it reports."""

from __future__ import annotations

from inquest.hooks import memory
from inquest.hooks.payload import Answer, Payload, hold
from inquest.hooks.preferences import Preferences
from inquest.workflow import delegation, gates


def answer(payload: Payload) -> Answer:
    if payload.text("agent_type") != delegation.DEBUGGER or not Preferences(payload.root).is_on("stop"):
        return {}
    message = payload.text("last_assistant_message")
    open_case = delegation.reported_case(payload.agent, message, payload.cases())
    reason = gates.report_objection(open_case.case, message) if open_case else ""
    first_time = (
        reason and not payload.fields.get("stop_hook_active") and memory.claim("handback", payload.agent)
    )
    return hold(reason) if first_time else {}
