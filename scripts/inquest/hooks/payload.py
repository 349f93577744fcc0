"""What the host tells a hook, and the shapes in which a hook answers."""

from __future__ import annotations

import os

from inquest.system.bare_json import object_at, read_object, text_at
from inquest.system.places import data_path, head_of, names_in, root_path, store_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from inquest.workflow.cases import OpenCase

Answer = dict[str, object]


class Marker:
    """An open case, as far as is known without its journal. `owner` is its conversation, or ""."""

    def __init__(self, root: str, debug_id: str) -> None:
        self.root = root
        self.debug_id = debug_id
        self.store = store_path(root)
        self.path = os.path.join(self.store, "open", debug_id)
        self.owner = head_of(self.path, 200).decode("utf-8", "replace").strip()

    def load(self, session: str) -> OpenCase | None:
        """The case itself, or None if it has ended or can't be read. This makes the slow imports."""
        from pathlib import Path

        from inquest.system.errors import InquestError
        from inquest.workflow.cases import OpenCase

        try:
            open_case = OpenCase(Path(self.root), self.debug_id, session)
        except (InquestError, OSError):
            return None
        return open_case if open_case.case.is_open else None


class Payload:
    """The JSON that the host gives a hook. A field that is missing, or of the wrong type, is empty."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.session = self.text("session_id")
        self.agent = self.text("agent_id")
        self.transcript = os.path.expanduser(self.text("transcript_path"))
        self.tool_input = object_at(fields, "tool_input")
        self.cwd = self.text("cwd") or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()
        self.root = root_path(self.cwd)

    def text(self, key: str) -> str:
        return text_at(self.fields, key)

    def markers(self) -> list[Marker]:
        """The open cases of this folder and of the conversation's first, with those that `--workdir` put
        elsewhere.
        """
        roots = dict.fromkeys([self.root, root_path(os.environ.get("CLAUDE_PROJECT_DIR") or self.root)])
        places = [(root, name) for root in roots for name in names_in(os.path.join(store_path(root), "open"))]
        pointers = os.path.join(data_path(), "elsewhere")
        for name in names_in(pointers):
            pointer = read_object(head_of(os.path.join(pointers, name)))
            if text_at(pointer, "origin") in roots:
                places.append((text_at(pointer, "root"), name))
        found = [Marker(root, name) for root, name in dict.fromkeys(places) if name.startswith("dbg_")]
        return [marker for marker in found if os.path.isfile(marker.path)]

    def left_open(self, markers: list[Marker]) -> list[Marker]:
        """Those whose conversation has ended. Right after `/clear`, an unknown one counts as ended."""
        others = [marker for marker in markers if marker.owner != self.session]
        if not others:
            return []
        from inquest.host.transcripts.liveness import SessionRegistry

        registry = SessionRegistry(self.session, self.transcript)
        ended = (False, None) if self.text("source") == "clear" else (False,)
        return [marker for marker in others if not marker.owner or registry.is_live(marker.owner) in ended]

    def cases(self, *, or_unowned: bool = False) -> list[OpenCase]:
        """This conversation's open cases. One that nobody owns counts once this conversation writes to it."""
        near = [marker.load(self.session) for marker in self.markers() if marker.owner in (self.session, "")]
        open_cases = [one for one in near if one and one.case.session in (self.session, "")]
        own = [
            one
            for one in open_cases
            if self.session and any(e.session == self.session for e in one.case.entries)
        ]
        return own or (open_cases if or_unowned else [])


def context(event: str, text: str) -> Answer:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}} if text else {}


def refusal(reason: str) -> Answer:
    """An answer that denies the tool call. With no reason it is empty, since no hook approves a call."""
    decision = {
        "hookEventName": "PreToolUse",
        "permissionDecision": "deny",
        "permissionDecisionReason": reason,
    }
    return {"hookSpecificOutput": decision} if reason else {}


def hold(reason: str) -> Answer:
    return {"decision": "block", "reason": reason} if reason else {}
