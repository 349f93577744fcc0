"""Saving an interruption's work and writing its notice. It is slow, so it runs once for each interruption."""

from __future__ import annotations

from pathlib import Path

from inquest.hooks import memory
from inquest.hooks.interruptions import Interruption
from inquest.hooks.payload import Payload
from inquest.host.transcripts.reading import SILENCE
from inquest.host.transcripts.recovery import RecoveredWork, recover_work
from inquest.system.errors import InquestError
from inquest.system.files import write_atomic
from inquest.system.text import listed
from inquest.workflow import salvage
from inquest.workflow.cases import OpenCase

# The host cuts a hook's context at 10,000 characters, and a case's notice is up to 3,000.
_MOST_IN_FULL = 3


def recover(payload: Payload, interruptions: list[Interruption]) -> str:
    notices: dict[str, str] = {}
    for interruption in interruptions:
        notices.update(_recover(payload, interruption))
        memory.claim("salvage", payload.root, interruption.key)
    names = [name for name, notice in notices.items() if notice]
    parts = [notices[name] for name in names[:_MOST_IN_FULL]]
    if rest := names[_MOST_IN_FULL:]:
        parts.append(f"Also cut off and saved: {listed(rest, 20)}. Resume each in the same way.")
    return "\n\n".join(parts)


def _recover(payload: Payload, interruption: Interruption) -> dict[str, str]:
    """The notices, by case id or file."""
    all_work = recover_work(interruption.transcript)
    if not (interruption.cause or any(work.in_background for work in all_work)):
        return {}
    recovered = [work for work in all_work if work.notes]
    loaded = filter(None, (marker.load(payload.session) for marker in interruption.markers))
    open_cases = [open_case for open_case in loaded if _was_cut_off(open_case, interruption, recovered)]
    if not open_cases:
        return _without_a_case(interruption, recovered)
    shares = salvage.split_by_case(recovered, open_cases)
    return {one.case.debug_id: _into_case(one, interruption, shares[one.case.debug_id]) for one in open_cases}


def _was_cut_off(open_case: OpenCase, interruption: Interruption, recovered: list[RecoveredWork]) -> bool:
    case = open_case.case
    if case.checkpoint and (interruption.session == open_case.session or not interruption.transcript):
        return False  # It only waits for the user's answer.
    wrote = any(entry.session == interruption.session for entry in case.entries)
    return wrote or case.debug_id in salvage.document(recovered)


def _into_case(open_case: OpenCase, interruption: Interruption, recovered: list[RecoveredWork]) -> str:
    if salvage.is_saved(open_case.case, interruption.key):
        return ""
    try:
        path = None if memory.is_capture() else salvage.save(open_case, interruption.key, recovered)
    except salvage.AlreadySaved:
        return ""
    except (OSError, InquestError):  # The store can't be written, so the plugin's own folder stands in.
        if not memory.claim("unsaved", open_case.case.debug_id, interruption.key):
            return ""
        path = _save_outside_project(interruption.key + open_case.case.debug_id, recovered)
    return salvage.case_notice(open_case, interruption.cause or SILENCE, recovered, path)


def _without_a_case(interruption: Interruption, recovered: list[RecoveredWork]) -> dict[str, str]:
    """The notice when no case is open.

    Only a subagent's findings need one: the rest is in the conversation.
    """
    agents = [work.agent for work in recovered if work.agent]
    if not agents or not memory.claim("findings", interruption.key, *agents):
        return {}
    path = _save_outside_project(interruption.key, recovered)
    cause = interruption.cause or SILENCE
    return {str(path): salvage.caseless_notice(cause, recovered, path)} if path else {}


def _save_outside_project(key: str, recovered: list[RecoveredWork]) -> Path | None:
    path = Path(memory.folder("recovered"), memory.file_name(key) + ".md")
    try:
        if not memory.is_capture():
            write_atomic(path, salvage.document(recovered), mode=0o600)
    except OSError:
        return None
    return path
