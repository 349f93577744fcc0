"""IJFW's state file, with the table of hypotheses that lies beside it."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from inquest.case import events
from inquest.case.events import Event, Goal, HypothesisStatus
from inquest.interop import markdown
from inquest.interop.model import FileContents, ForeignCase, check_depth, parse_time, read_document
from inquest.system.text import one_line

TABLE_SUFFIX = "HYPOTHESES.md"

_MAX_CYCLES = 100
_MAPPED_KEYS = ("session_id", "symptoms", "root_cause", "fix", "specialist_review", "user_decisions")


def read(path: Path, text: str) -> FileContents | None:
    """The case in a state file, or None when the text is not a state file."""
    text = re.sub(r"\A\s*```\w*\n|\n```\s*\Z", "", text)
    if not text.lstrip().startswith(("{", "[")) or (
        path.suffix.lower() != ".json" and "session_id" not in text
    ):
        return None
    check_depth(text)
    try:
        parsed = json.loads(text, strict=False)
    except ValueError as error:
        raise ValueError(f"it is not valid JSON ({error})") from error
    state = {key.lower(): value for key, value in parsed.items()} if isinstance(parsed, dict) else {}
    if not state.get("session_id") or not state.keys() & {"symptoms", "hypotheses_file", "max_cycles"}:
        return None
    table = _table_beside(path)
    status, symptom = (
        markdown.normalise(_text(state.get("status"))),
        _text(state.get("symptoms") or state["session_id"]),
    )
    diagnosis = markdown.normalise(_text(state.get("goal"))) == Goal.DIAGNOSE or (
        status == "resolved" and not state.get("fix")
    )
    started = events.Started(
        one_line(symptom, 80),
        symptom,
        _text(state["session_id"]),
        goal=Goal.DIAGNOSE if diagnosis else Goal.FIX,
        tdd=_text(state.get("tdd_mode")).lower() == "true",
        max_cycles=_count(state.get("max_cycles")) or 6,
    )
    record = (*_hypotheses(table), *_history(state), *_final_events(status, state))
    rest = {
        key: value for key, value in state.items() if key not in _MAPPED_KEYS and value not in (None, "", [])
    }
    prose = [line for line in table.split("\n") if line.strip() and not line.lstrip().startswith("|")]
    case = ForeignCase(
        "ijfw",
        f"{text}\n{table}",
        started,
        tuple((event, None) for event in record),
        "\n".join([*(f"{key}: {_text(value)}" for key, value in rest.items()), *prose]),
        parse_time(state.get("created_at")),
        parse_time(state.get("updated_at")),
        _text(state.get("debug_id")),
    )
    return FileContents(cases=(case,))


def _text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _count(value: Any) -> int:
    number = re.match(r"\d{1,9}", _text(value).strip())
    return min(int(number[0]), _MAX_CYCLES) if number else 0


def _table_beside(path: Path) -> str:
    """The text of the table of hypotheses. `hypotheses_file` is ignored, since it could point anywhere."""
    wanted = (re.sub(r"(?i)(?:state\.)?json$", "", path.name) + TABLE_SUFFIX).lower()
    beside = [other for other in path.parent.iterdir() if other.name.lower() == wanted]
    return read_document(beside[0]) if beside else ""


def _hypotheses(table: str) -> Iterator[Event]:
    lines = (line.strip() for line in table.split("\n") if line.lstrip().startswith("|"))
    rows = [
        [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line.strip("|"))]
        for line in lines
    ]
    rows = [row for row in rows if "".join(row).strip("-: ")]
    names = [markdown.normalise(cell) for cell in rows[0]] if rows else []
    for number, row in enumerate(rows[1:], 1):
        cells = dict(zip(names, row))
        written = cells.pop("status", "")
        status = next(
            (status for status in HypothesisStatus if markdown.normalise(written).startswith(status.value)),
            HypothesisStatus.OPEN,
        )
        text = cells.pop("hypothesis", "") or " ".join(row)
        others = [*(cell for name, cell in cells.items() if name), *row[len(names) :]]
        said = [*others, *([written] if markdown.normalise(written) != status.value else [])]
        evidence = "; ".join(cell for cell in said if cell.strip("-— "))
        yield events.Proposed(
            f"H{number}",
            text,
            test=evidence if status in (HypothesisStatus.OPEN, HypothesisStatus.TESTING) else "",
        )
        if status is not HypothesisStatus.OPEN:
            yield events.Judged(f"H{number}", status, evidence)


def _history(state: dict[str, Any]) -> Iterator[Event]:
    given = state.get("user_decisions") or []
    decisions = [
        one if isinstance(one, dict) else {"answer": one}
        for one in (given if isinstance(given, list) else [given])
    ]
    last = _count(state.get("cycle"))
    for cycle in range(last + 1):
        if cycle:
            yield events.CycleBegan()
            yield events.CycleEnded(_text(state.get("last_debugger_return")) if cycle == last else "")
        for one in decisions:
            if min(_count(one.get("cycle")), last) == cycle:
                others = [_text(value) for key, value in one.items() if key not in ("cycle", "prompt")]
                yield events.Asked(events.CheckpointType.DECISION, _text(one.get("prompt")))
                yield events.Answered(" ".join(others))
    if hint := _text(state.get("specialist_hint")):
        yield events.Diagnosed("", specialist_hint=hint)
    if review := _text(state.get("specialist_review")):
        yield events.Reviewed(review)


def _final_events(status: str, state: dict[str, Any]) -> Iterator[Event]:
    cause, fix = _text(state.get("root_cause")), _text(state.get("fix") or state.get("suggested_fix"))
    if status == "resolved":
        yield events.Closed("", 0, fix, cause)
        return
    if cause or fix:
        yield events.Step(cause or "imported", "resolution so far", fix)
    if status == "abandoned":
        yield events.Abandoned("It was abandoned before it was imported.")
    elif status == "awaiting_user":
        yield events.Asked(
            events.CheckpointType.DECISION, "This case was waiting for you. How should it go on?"
        )
