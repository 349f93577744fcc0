"""Detecting interrupted work. No event reports it reliably, so it is inferred when the user comes back."""

from __future__ import annotations

import os
import time

from inquest.hooks import memory
from inquest.hooks.payload import Marker, Payload
from inquest.host.transcripts import reading
from inquest.host.transcripts.liveness import SessionRegistry
from inquest.host.transcripts.reading import SILENCE, START, Ending
from inquest.system.places import names_in

IN_USE_SECONDS = 10 * 60
# With no case, a new conversation looks no further back than this for a subagent's findings.
RECENT_SECONDS = 24 * 3600


class Interruption:
    """A point where work may have been cut off.

    With no `cause` the turn ended normally, and only an agent in the background can have been cut off.
    """

    def __init__(self, session: str, transcript: str, ending: Ending, markers: list[Marker]) -> None:
        self.session = session
        self.transcript = transcript
        self.cause = ending.cause
        self.key = f"{session}:{ending.anchor}"
        self.markers = markers


def salvage_notice(payload: Payload, markers: list[Marker]) -> str:
    ending = reading.ending_of(payload.transcript, payload.text("prompt"), payload.text("prompt_id"))
    others = {marker.owner for marker in markers}
    if ending is None or ending.anchor == START:
        others.add(_previous_conversation(payload.transcript))
    found = [_other(payload, session, markers) for session in sorted(others - {payload.session, ""})]
    found.insert(0, _own(payload, ending, markers) if ending else None)
    fresh = [one for one in found if one and not memory.has("salvage", payload.root, one.key)]
    if not fresh:
        return ""
    from inquest.hooks.recovery import recover

    return recover(payload, fresh)


def _own(payload: Payload, ending: Ending, markers: list[Marker]) -> Interruption | None:
    own = [marker for marker in markers if marker.owner in (payload.session, "")]
    if not (ending.has_agents or (own and ending.cause)):
        return None
    if ending.cause in (SILENCE, ""):
        # The same process can't have been killed: the user is typing while the turn, or an agent, runs.
        restarted = SessionRegistry(payload.session, payload.transcript).restarted_since(ending.at)
        if restarted is False or (restarted is None and not ending.cause):
            return None
    return Interruption(payload.session, payload.transcript, ending, own)


def _previous_conversation(transcript: str) -> str:
    """The latest conversation in the same folder that had subagents, whose findings need no case."""
    folder = os.path.dirname(transcript)
    names = set(names_in(folder))
    ages = [(_age(os.path.join(folder, f"{name}.jsonl")), name) for name in names if f"{name}.jsonl" in names]
    age, session = min(ages, default=(0, ""))
    return session if age < RECENT_SECONDS else ""


def _other(payload: Payload, session: str, markers: list[Marker]) -> Interruption | None:
    transcript = reading.transcript_of(session, payload.transcript)
    ending = reading.ending_of(transcript) or Ending(SILENCE, START)
    if not (ending.cause or ending.has_agents):
        return None
    theirs = [marker for marker in markers if marker.owner == session]
    journals = [os.path.join(one.store, "cases", one.debug_id, "journal.jsonl") for one in theirs]
    written = [transcript, *reading.agent_transcripts(transcript).values(), *journals]
    idle = min(map(_age, written)) >= IN_USE_SECONDS
    live = SessionRegistry(payload.session, payload.transcript).is_live(session)
    if live is False and not transcript:  # It may run under another configuration folder.
        live = None
    if not is_inactive(ending.cause, live, idle):
        return None
    return Interruption(session, transcript, ending, theirs)


def is_inactive(cause: str, live: bool | None, idle: bool) -> bool:
    """Whether another conversation has stopped working. `live` is None when that can't be looked up."""
    visibly_stopped = cause not in (SILENCE, "")
    if live is None:
        return visibly_stopped or idle
    return not live or (visibly_stopped and idle)


def _age(path: str) -> float:
    try:
        return abs(time.time() - os.path.getmtime(path))
    except OSError:
        return float("inf")
