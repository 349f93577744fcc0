"""UserPromptSubmit: the three notices. It runs on every prompt, so all that is heavy is imported on need."""

from __future__ import annotations

import os

from inquest.hooks import memory
from inquest.hooks.classifier import is_debugging, is_heavy
from inquest.hooks.classifier.prose import typed
from inquest.hooks.interruptions import salvage_notice
from inquest.hooks.payload import Answer, Marker, Payload, context
from inquest.hooks.preferences import Preferences

DEBUGGING = (
    "This reads like a bug report. If it is one, call the `inquest:debug` skill before editing: "
    "it reproduces the failure, finds the cause and proves the fix."
)
OWN_CASE = (
    "Case {id} is open. If this is the same bug, carry on from `inquest brief --debug-id {id}`. "
    "For another bug, call the `inquest:debug` skill."
)
FREE_CASE = (
    "This reads like a bug report, so call the `inquest:debug` skill. Case {id} is already open: "
    "if it is the same bug, `inquest resume --debug-id {id}{take}` keeps what was found."
)
GRANTS_ENDED = (
    "If you carry on with case {id}, call the `inquest:debug` skill again first. Its permissions ended with "
    "the last turn, and without them the user is asked about each step."
)
HEAVY = (
    "This looks like a large task across many files. Tell the user in one line that `/effort ultracode` "
    "(high effort, with workflows) may suit it and costs more. The choice is theirs: carry on as you are."
)


def on_prompt(payload: Payload) -> Answer:
    prompt = payload.text("prompt")
    if not prompt.strip() or prompt.lstrip().startswith("<task-notification"):
        return {}
    preferences = Preferences(payload.root)
    markers = payload.markers()
    notices = [salvage_notice(payload, markers)] if preferences.is_on("salvage") else []
    words = typed(prompt)
    if words and not preferences.matches("ignore", words):
        if preferences.is_on("debugging") and (
            is_debugging(prompt) or preferences.matches("debugging", words)
        ):
            notices.append(_debugging_notice(payload, markers))
        if preferences.is_on("heavy") and _wants_more_effort(prompt, words, preferences):
            notices.append(HEAVY if memory.claim("heavy", payload.session) else "")
    if words and not any(notices) and preferences.is_on("debugging"):
        notices.append(_grants_notice(payload, markers))
    reply = context("UserPromptSubmit", "\n\n".join(filter(None, notices)))
    if problems := preferences.new_problems():
        reply["systemMessage"] = "Inquest's settings: " + "\n".join(problems[:10])
    return reply


def _wants_more_effort(prompt: str, words: str, preferences: Preferences) -> bool:
    return is_heavy(prompt) or (preferences.matches("heavy", words) and "ultracode" not in words.lower())


def _grants_notice(payload: Payload, markers: list[Marker]) -> str:
    """The notice for a reply in the middle of a case, in a mode that asks. It is given once for each step."""
    own = [marker for marker in markers if marker.owner == payload.session]
    if len(own) != 1 or payload.text("permission_mode") not in ("default", "manual"):
        return ""
    journal = os.path.join(own[0].store, "cases", own[0].debug_id, "journal.jsonl")
    is_new = os.path.isfile(journal) and memory.claim(
        "grants", own[0].debug_id, str(os.path.getsize(journal))
    )
    return GRANTS_ENDED.format(id=own[0].debug_id) if is_new else ""


def _debugging_notice(payload: Payload, markers: list[Marker]) -> str:
    """The notice for a bug report. It names an open case once, and never a running conversation's."""
    own = [marker for marker in markers if marker.owner == payload.session]
    for marker in reversed(own or payload.left_open(markers)):
        if memory.has("pointed", payload.session, marker.debug_id):
            return ""
        if marker.load(payload.session):
            notice = (OWN_CASE if own else FREE_CASE).format(
                id=marker.debug_id, take=" --take" if marker.owner else ""
            )
            return notice if memory.claim("pointed", payload.session, marker.debug_id) else ""
    return DEBUGGING
