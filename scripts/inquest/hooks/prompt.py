"""UserPromptSubmit: the three notices. It runs on every prompt, so all that is heavy is imported on need."""

from __future__ import annotations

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
    "if it is the same bug, `inquest resume --debug-id {id}` keeps what was found."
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
    reply = context("UserPromptSubmit", "\n\n".join(filter(None, notices)))
    if problems := preferences.new_problems():
        reply["systemMessage"] = "Inquest's settings: " + "\n".join(problems[:10])
    return reply


def _wants_more_effort(prompt: str, words: str, preferences: Preferences) -> bool:
    return is_heavy(prompt) or (preferences.matches("heavy", words) and "ultracode" not in words.lower())


def _debugging_notice(payload: Payload, markers: list[Marker]) -> str:
    """The notice for a bug report. It names this conversation's open case once, and never another's."""
    own = [marker for marker in markers if marker.owner == payload.session]
    for marker in reversed(own or [marker for marker in markers if not marker.owner]):
        if memory.has("pointed", payload.session, marker.debug_id):
            return ""
        if marker.load(payload.session):
            notice = (OWN_CASE if own else FREE_CASE).format(id=marker.debug_id)
            return notice if memory.claim("pointed", payload.session, marker.debug_id) else ""
    return DEBUGGING
