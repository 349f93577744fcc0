"""One handler for each hook but the prompt's, named as in hooks.json.

The imports of `workflow` and `case` are slow, so they are made inside the handlers that need them.
"""

from __future__ import annotations

import os

from inquest.hooks import memory
from inquest.hooks.payload import Answer, Payload, context, hold, refusal
from inquest.hooks.preferences import Preferences
from inquest.system.bare_json import objects_at, read_object, text_at

_ENDED = ("completed", "failed", "killed", "stopped")
# Background tasks that may never end, such as a dev server. Any other kind is an agent at work.
_OPEN_ENDED = ("shell", "monitor")
_MODES_THAT_ASK = ("default", "manual", "acceptEdits", "plan")
_BROAD_APPROVAL = (
    "Inquest: `inquest repro`, `run`, `prove` and others run whatever command they are given. "
    '"Don\'t ask again" for one of them would allow every shell command, so answer with a plain Yes.'
)


def on_expansion(payload: Payload) -> Answer:
    """UserPromptExpansion: send a bare `/debug` to Inquest's skill.

    The launcher lets only the host's bundled `/debug` through. With no settings, it answers by itself.
    """
    from inquest.system.folders import plugin_root

    if not Preferences(payload.root).is_on("redirect"):
        return {}
    return read_object((plugin_root() / "hooks" / "redirect.json").read_bytes())


def on_skill(payload: Payload) -> Answer:
    """One of the plugin's skills has loaded: tell the user what "don't ask again" would cover.

    It has to come this early. The host shows a hook's message about a command only after its dialog.
    """
    name = payload.text("command_name") or text_at(payload.tool_input, "skill")
    if not name.startswith("inquest:") or payload.text("permission_mode") not in _MODES_THAT_ASK:
        return {}
    is_due = Preferences(payload.root).is_on("debugging") and memory.claim("approval", payload.session)
    return {"systemMessage": _BROAD_APPROVAL} if is_due else {}


def on_session(payload: Payload) -> Answer:
    """SessionStart: after a compaction or a resume, give the open case's brief. After `/clear`, name it."""
    if not Preferences(payload.root).is_on("brief"):
        return {}
    if payload.text("source") == "clear":
        return context("SessionStart", _left_open(payload))
    from inquest.case.views.brief import brief
    from inquest.system.text import listed
    from inquest.workflow.delegation import cases_of

    if payload.text("source") not in ("compact", "resume"):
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


def _left_open(payload: Payload) -> str:
    """The latest case that no running conversation has. One line, since the user may have moved on."""
    from inquest.system.text import one_line

    loaded = (marker.load(payload.session) for marker in payload.left_open(payload.markers()))
    cases = [one.case for one in loaded if one]
    if not cases:
        return ""
    case = max(cases, key=lambda one: one.updated_at)
    return (
        f"Case {case.debug_id} ({one_line(case.started.slug, 60)}) is still open. If the user returns to "
        f"that bug, `inquest resume --debug-id {case.debug_id} --take` gives back what was found."
    )


def on_edit(payload: Payload) -> Answer:
    """PreToolUse on the editing tools: hold back source edits in a diagnose-only or test-first case."""
    path = text_at(payload.tool_input, "file_path") or text_at(payload.tool_input, "notebook_path")
    open_cases = payload.cases() if path and Preferences(payload.root).is_on("modes") else []
    if not open_cases:
        return {}
    from inquest.workflow import delegation, gates

    binding = delegation.cases_being_edited(payload.agent, payload.text("agent_type"), open_cases)
    return refusal(gates.edit_objection(binding, os.path.join(payload.cwd, os.path.expanduser(path))))


def on_command(payload: Payload) -> Answer:
    """PreToolUse on a subagent's shell command: keep it from writing to another agent's case."""
    from inquest.workflow import delegation

    if not Preferences(payload.root).is_on("modes") or not delegation.investigates(
        payload.text("agent_type")
    ):
        return {}
    return refusal(delegation.command_objection(payload.agent, _shell_line(payload), payload.cases()))


def on_delegation(payload: Payload) -> Answer:
    """PostToolUse on a subagent's shell command: record which case it works on.

    A subagent shares its conversation's id, so only a hook can tell its commands from the main one's.
    """
    from inquest.workflow import delegation

    preferences = Preferences(payload.root)
    has_use = preferences.is_on("modes") or preferences.is_on("stop")
    if has_use and not memory.is_capture() and delegation.investigates(payload.text("agent_type")):
        command, output = _shell_line(payload), str(payload.fields.get("tool_response"))
        delegation.record_delegation(payload.agent, command, output, payload.cases())
    return {}


def _shell_line(payload: Payload) -> str:
    from inquest.host.transcripts.invocations import shell_line

    return shell_line(payload.text("tool_name"), payload.tool_input)


def on_stop(payload: Payload) -> Answer:
    """Stop: ask for a proof, or an honest exit, when the conversation's case has an unproved edit."""
    waiting = any(
        task.get("status") not in _ENDED and task.get("type") not in _OPEN_ENDED
        for task in objects_at(payload.fields, "background_tasks")
    )
    if waiting or memory.is_capture() or not Preferences(payload.root).is_on("stop"):
        return {}
    for open_case in reversed(payload.cases()):
        from inquest.workflow import gates

        if reason := gates.stop_objection(open_case):
            return hold(reason)
    return {}


def on_handback(payload: Payload) -> Answer:
    """SubagentStop: send a debugger back, once, when its journal doesn't support what it reports."""
    from inquest.workflow import delegation, gates

    if payload.text("agent_type") != delegation.DEBUGGER or not Preferences(payload.root).is_on("stop"):
        return {}
    message = payload.text("last_assistant_message")
    open_case = delegation.reported_case(payload.agent, message, payload.cases())
    reason = gates.report_objection(open_case.case, message) if open_case else ""
    first_time = (
        reason and not payload.fields.get("stop_hook_active") and memory.claim("handback", payload.agent)
    )
    return hold(reason) if first_time else {}
