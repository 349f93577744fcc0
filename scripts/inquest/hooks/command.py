"""PreToolUse on a subagent's shell command: keep it from writing to another agent's case."""

from __future__ import annotations

from inquest.hooks.payload import Answer, Payload, refusal
from inquest.hooks.preferences import Preferences
from inquest.system.bare_json import text_at
from inquest.workflow import delegation


def answer(payload: Payload) -> Answer:
    if not Preferences(payload.root).is_on("modes") or not delegation.investigates(
        payload.text("agent_type")
    ):
        return {}
    return refusal(
        delegation.trespass(payload.agent, text_at(payload.tool_input, "command"), payload.cases())
    )
