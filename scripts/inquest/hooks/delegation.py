"""PostToolUse on a subagent's shell command: note which case it took up.

A subagent shares its conversation's id, so only a hook can tell its commands from the main conversation's.
"""

from __future__ import annotations

from inquest.hooks import memory
from inquest.hooks.payload import Answer, Payload
from inquest.hooks.preferences import Preferences
from inquest.system.bare_json import text_at
from inquest.workflow import delegation


def answer(payload: Payload) -> Answer:
    preferences = Preferences(payload.root)
    has_use = preferences.is_on("modes") or preferences.is_on("stop")
    if has_use and not memory.is_capture() and delegation.investigates(payload.text("agent_type")):
        command, output = text_at(payload.tool_input, "command"), str(payload.fields.get("tool_response"))
        delegation.take_up(payload.agent, command, output, payload.cases())
    return {}
