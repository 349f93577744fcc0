"""What `claude -p --output-format stream-json` printed: its events, and any plain lines among them."""

from __future__ import annotations

import json
from dataclasses import dataclass
from typing import Any

from inquest.system.bare_json import object_at


@dataclass(frozen=True)
class Notice:
    """Context that a hook added."""

    event: str
    text: str


@dataclass(frozen=True)
class Output:
    events: tuple[dict[str, Any], ...]
    lines: tuple[str, ...]

    @classmethod
    def parse(cls, text: str) -> Output:
        parsed = [(line, _object(line)) for line in text.split("\n") if line.strip()]
        return cls(
            tuple(event for _, event in parsed if event), tuple(line for line, event in parsed if not event)
        )

    @property
    def start(self) -> dict[str, Any]:
        """What the host loaded: `plugins`, `skills`, `mcp_servers`, `claude_code_version` and more."""
        return next(iter(self._of("init")), {})

    @property
    def notices(self) -> list[Notice]:
        notices = []
        for event in self._of("hook_response"):
            printed = str(event.get("stdout", "")).strip()
            answer = _object(printed)
            text = (
                printed
                if answer is None
                else object_at(answer, "hookSpecificOutput").get("additionalContext")
            )
            if text and event.get("outcome") == "success":
                notices.append(Notice(str(event.get("hook_event")), str(text)))
        return notices

    @property
    def message(self) -> str:
        """The host's own account of why it stopped, or of what it was waiting for."""
        endings = [event for event in self.events if event.get("type") == "result"]
        said = [str(event.get("result") or event.get("errors") or "") for event in endings]
        fine = {
            event.get("hook_id") for event in self._of("hook_response") if event.get("outcome") == "success"
        }
        others = [event for event in self._of("hook_started") if event.get("hook_id") not in fine]
        hooks = [f"A {event.get('hook_event')} hook failed or was still running." for event in others]
        return " ".join([*self.lines[-5:], *said, *hooks])

    def _of(self, subtype: str) -> list[dict[str, Any]]:
        return [event for event in self.events if event.get("subtype") == subtype]


def _object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
