"""Reading the host's transcripts from their end, and telling how the last turn ended.

The format is the host's own and undocumented, so a row that isn't understood is passed over. The prompt
hook reads a transcript on many prompts, so nothing slow is imported here.
"""

from __future__ import annotations

import os

from inquest.system.bare_json import object_at, objects_at, read_object, text_at
from inquest.system.places import names_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

READ_LIMIT = 32 * 2**20

# The anchor of a conversation in which the model has not yet spoken.
START = "start"

RATE_LIMIT, API_ERROR, ESCAPE, SILENCE = "a rate limit", "an API error", "Esc", "a kill or a closed terminal"

# The host writes these as the user's rows, though no turn of the model follows from them.
_ASIDES = ("<task-notification", "<command-name", "<local-command", "<bash-input", "<bash-stdout")


class Row:
    """One message, of the user or of the model."""

    def __init__(self, fields: dict[str, Any], offset: int) -> None:
        self.fields = fields
        self.id = text_at(fields, "uuid") or str(offset)
        self.message = object_at(fields, "message")
        self.text = text_of(self.message)
        self.is_assistant = fields["type"] == "assistant"
        self.is_error = bool(fields.get("isApiErrorMessage")) or (
            self.is_assistant and self.text.startswith("API Error")
        )
        self.by_model = self.is_assistant and not self.is_error and self.message.get("model") != "<synthetic>"
        self.of_agent = bool(fields.get("isSidechain"))

    def blocks(self, kind: str) -> list[dict[str, Any]]:
        return [block for block in objects_at(self.message, "content") if block.get("type") == kind]

    @property
    def is_outside_turn(self) -> bool:
        """Whether the host wrote this row by itself, so that it is no part of a turn."""
        if self.is_assistant:
            return not (self.by_model or self.is_error)
        return bool(self.fields.get("isMeta") or self.fields.get("isCompactSummary")) or self.text.startswith(
            _ASIDES
        )

    @property
    def cause(self) -> str:
        """What cut the turn off, if this is its last row. "" for a turn that ended normally."""
        if self.is_error:
            limited = self.fields.get("error") == "rate_limit" or "429" in self.text
            return RATE_LIMIT if limited else API_ERROR
        if not self.is_assistant:
            return ESCAPE if self.text.startswith("[Request interrupted") else SILENCE
        more = self.blocks("tool_use") or self.message.get("stop_reason") == "tool_use" or not self.text
        return SILENCE if more and self.message.get("stop_reason") != "end_turn" else ""


class Ending:
    """How a conversation's last turn ended. `anchor` names the model's last message, and so stays the same
    until the model gets further.

    `at` is that message's time, or a later prompt's, as the host wrote it: UTC in ISO 8601.
    """

    def __init__(self, cause: str, anchor: str, at: str = "", has_agents: bool = False) -> None:
        self.cause = cause
        self.anchor = anchor
        self.at = at
        self.has_agents = has_agents


def text_of(holder: dict[str, Any]) -> str:
    """The text of a message or of a tool's result."""
    blocks = [text_at(block, "text") for block in objects_at(holder, "content")]
    return text_at(holder, "content") or "\n".join(filter(None, blocks))


def ending_of(path: str, prompt: str = "", prompt_id: str = "") -> Ending | None:
    """How the last turn ended, or None if there is none. The prompt being submitted is no part of it."""
    cause, at, has_agents = None, "", bool(agent_transcripts(path))
    for row in rows_backwards(path):
        has_agents = has_agents or row.of_agent
        is_current = prompt and row.text == prompt and row.fields.get("promptId", prompt_id) == prompt_id
        if row.of_agent or row.is_outside_turn or (is_current and cause is None and not row.is_assistant):
            continue
        cause = row.cause if cause is None else cause
        if not row.blocks("tool_result"):  # On a resume the host writes results for the calls that had none.
            at = at or text_at(row.fields, "timestamp")
        if row.by_model:
            return Ending(cause, row.id, at, has_agents)
    return None if cause is None else Ending(cause, START, at, has_agents)


def rows_backwards(path: str) -> Iterator[Row]:
    for offset, line in _lines_backwards(path):
        if b'"user"' in line or b'"assistant"' in line:
            fields = read_object(line)
            if fields.get("type") in ("user", "assistant"):
                yield Row(fields, offset)


def _lines_backwards(path: str) -> Iterator[tuple[int, bytes]]:
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return
    with open(path, "rb") as file:
        end = file.seek(0, os.SEEK_END)
        floor, size = max(end - READ_LIMIT, 0), 2**14
        while end > floor:
            start = file.seek(max(end - size, floor))
            lines = file.read(end - start).split(b"\n")
            # The first line may be partial. It is read again with the next, larger piece.
            for line in reversed(lines[start > floor :]):
                end -= len(line) + 1
                yield end + 1, line
            size *= 2
            if start == floor:
                return


def agent_transcripts(path: str) -> dict[str, str]:
    """Each subagent's transcript, by the agent's id."""
    folder = os.path.join(path.removesuffix(".jsonl"), "subagents")
    names = [name for name in names_in(folder) if name.endswith(".jsonl")] if path else []
    return {name.removeprefix("agent-").removesuffix(".jsonl"): os.path.join(folder, name) for name in names}


def transcript_of(session: str, own: str) -> str:
    """Another conversation's transcript, found from this one's. It may have begun in another folder."""
    here = os.path.dirname(own)
    name = os.path.basename(session) + ".jsonl"
    if os.path.isfile(os.path.join(here, name)):
        return os.path.join(here, name)
    projects = os.path.dirname(here)
    paths = (os.path.join(projects, folder, name) for folder in names_in(projects))
    return next(filter(os.path.isfile, paths), "")
