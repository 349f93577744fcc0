"""Stop: ask for a proof, or an honest exit, when the conversation's case has an unproved edit."""

from __future__ import annotations

from inquest.hooks import memory
from inquest.hooks.payload import Answer, Payload, hold
from inquest.hooks.preferences import Preferences
from inquest.system.bare_json import objects_at

_ENDED = ("completed", "failed", "killed", "stopped")


def answer(payload: Payload) -> Answer:
    waiting = any(task.get("status") not in _ENDED for task in objects_at(payload.fields, "background_tasks"))
    if waiting or memory.is_capture() or not Preferences(payload.root).is_on("stop"):
        return {}
    for open_case in reversed(payload.cases()):
        from inquest.workflow import gates

        if reason := gates.stop_objection(open_case):
            return hold(reason)
    return {}
