"""PreToolUse on the editing tools: hold back source edits in a diagnose-only or test-first case."""

from __future__ import annotations

import os

from inquest.hooks.payload import Answer, Payload, refusal
from inquest.hooks.preferences import Preferences
from inquest.system.bare_json import text_at


def answer(payload: Payload) -> Answer:
    path = text_at(payload.tool_input, "file_path") or text_at(payload.tool_input, "notebook_path")
    open_cases = payload.cases() if path and Preferences(payload.root).is_on("modes") else []
    if not open_cases:
        return {}
    from inquest.workflow import delegation, gates

    binding = delegation.binding_cases(payload.agent, payload.text("agent_type"), open_cases)
    return refusal(gates.edit_objection(binding, os.path.join(payload.cwd, os.path.expanduser(path))))
