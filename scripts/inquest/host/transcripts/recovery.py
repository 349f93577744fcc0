"""What an interrupted conversation left in its transcripts: unrecorded results, and unreturned findings."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from inquest.host.transcripts.invocations import invocations, shell_line
from inquest.host.transcripts.reading import Row, agent_transcripts, rows_backwards, text_of
from inquest.system.bare_json import object_at, read_object, text_at
from inquest.system.places import head_of
from inquest.system.redaction import mask
from inquest.system.text import encodable, one_line, plain

MOST_NOTES = 60
NOTE_LIMIT = 4000

_NOTIFICATION = re.compile(
    r"<task-id>([\w-]{1,80})</task-id>.{0,1000}?<status>(\w{1,20})</status>", re.DOTALL
)
_LAUNCHED = "Async agent launched"
_NO_FINDINGS = ("Skill", "TodoWrite", "ToolSearch")


@dataclass(frozen=True)
class RecoveredNote:
    """What the model said, with no `call`, or what a tool call returned. Both are masked and cut to size."""

    text: str
    call: str = ""


@dataclass(frozen=True)
class RecoveredWork:
    """One agent's notes. The main conversation has no `agent`."""

    notes: tuple[RecoveredNote, ...]
    agent: str = ""
    task: str = ""
    in_background: bool = False


def recover_work(transcript: str) -> list[RecoveredWork]:
    """The main conversation's work, then that of each subagent which never returned its findings."""
    threads = _threads(transcript)
    settled = {name for rows in threads.values() for name in _finished_ids(rows)}
    launched = {name for rows in threads.values() for name in _launched(rows)}
    files = agent_transcripts(transcript)
    found = [RecoveredWork(_notes(threads.pop(""), keep_words=False))]
    for agent, rows in threads.items():
        meta = read_object(head_of(files.get(agent, "").removesuffix(".jsonl") + ".meta.json"))
        if rows and settled.isdisjoint((agent, text_at(meta, "toolUseId"))):
            task = "" if rows[0].is_assistant else _masked_and_cut(rows[0].text)
            found.append(RecoveredWork(_notes(rows, keep_words=True), agent, task, agent in launched))
    return found


def _threads(transcript: str) -> dict[str, list[Row]]:
    """Each agent's rows, oldest first. Older hosts kept a subagent's rows among the conversation's own."""
    threads: dict[str, list[Row]] = {"": []}
    for row in rows_backwards(transcript):
        agent = (text_at(row.fields, "agentId") or "subagent") if row.of_agent else ""
        threads.setdefault(agent, []).append(row)
    threads.update(
        {agent: list(rows_backwards(path)) for agent, path in agent_transcripts(transcript).items()}
    )
    return {agent: rows[::-1] for agent, rows in threads.items()}


def _launched(rows: list[Row]) -> Iterator[str]:
    results = (object_at(row.fields, "toolUseResult") for row in rows)
    return (text_at(result, "agentId") for result in results if result.get("isAsync"))


def _finished_ids(rows: list[Row]) -> Iterator[str]:
    """The ids of agents and calls that succeeded, or whose failure the model has since answered."""
    last_answer = max((at for at, row in enumerate(rows) if row.by_model), default=-1)
    for at, row in enumerate(rows):
        for agent, status in _NOTIFICATION.findall("" if row.is_assistant else _notifications(row)):
            if status == "completed" or at < last_answer:
                yield agent
        for result in row.blocks("tool_result"):
            if not text_of(result).startswith(_LAUNCHED) and (not result.get("is_error") or at < last_answer):
                names = (
                    text_at(result, "tool_use_id"),
                    text_at(object_at(row.fields, "toolUseResult"), "agentId"),
                )
                yield from filter(None, names)


def _notifications(row: Row) -> str:
    return row.text if row.text.startswith("<task-notification") else ""


def _notes(rows: list[Row], *, keep_words: bool) -> tuple[RecoveredNote, ...]:
    """What came after the last command that wrote to a journal. With `keep_words`, all that was said too."""
    calls = {text_at(call, "id"): call for row in rows for call in row.blocks("tool_use")}
    said: list[tuple[str, str]] = []
    for row in rows:
        if row.by_model and row.text.strip():
            said.append((row.text, ""))
        elif "<result>" in _notifications(row):
            said.append((row.text.partition("<result>")[2].rpartition("</result>")[0], "A subagent's return"))
        for result in row.blocks("tool_result"):
            call = calls.get(text_at(result, "tool_use_id"), {})
            if _recorded(call) and not result.get("is_error"):
                said = [note for note in said[-MOST_NOTES:] if keep_words and not note[1]]
            elif call.get("name") not in _NO_FINDINGS and not text_of(result).startswith(_LAUNCHED):
                said.append((text_of(result), _described(call)))
    return tuple(
        RecoveredNote(_masked_and_cut(text), one_line(_masked_and_cut(call), 300))
        for text, call in said[-MOST_NOTES:]
    )


def _recorded(call: dict[str, Any]) -> bool:
    line = shell_line(text_at(call, "name"), object_at(call, "input"))
    return any(one.writes for one in invocations(line))


def _described(call: dict[str, Any]) -> str:
    given = object_at(call, "input")
    subject = (
        text_at(given, "command") or text_at(given, "file_path") or json.dumps(given, ensure_ascii=False)
    )
    return f"{text_at(call, 'name') or 'A tool'}: {subject}"


def _masked_and_cut(text: str) -> str:
    """The text cut to size. It is masked before the last cut, since half a credential isn't recognised."""
    return _ends(mask(encodable(plain(_ends(text, 10 * NOTE_LIMIT)))), NOTE_LIMIT).strip()


def _ends(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit // 2]}\n[…]\n{text[-limit // 2 :]}"
