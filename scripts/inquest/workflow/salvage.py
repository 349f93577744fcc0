"""Saving what an interruption left, and telling the model how to carry on."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from inquest.case import events
from inquest.case.events import HypothesisStatus
from inquest.case.evidence import focus_of
from inquest.case.state import Case
from inquest.host.transcripts.recovery import RecoveredWork
from inquest.system.files import write_atomic
from inquest.system.text import clip, code_block, fenced, one_line
from inquest.workflow.cases import OpenCase
from inquest.workflow.delegation import cases_of

# The other notices' markers, split where a case's own text happens to hold one.
_MARKERS = re.compile(r"(?<=ultra)(?=code)|(?<=inquest:)(?=debug)", re.IGNORECASE)


class AlreadySaved(Exception):
    """Another hook got to this interruption first, and gives the notice."""


def split_by_case(
    recovered: Sequence[RecoveredWork], open_cases: list[OpenCase]
) -> dict[str, list[RecoveredWork]]:
    """The recovered work by case id. Work that points to no case goes to the one written to last."""
    shares: dict[str, list[RecoveredWork]] = {open_case.case.debug_id: [] for open_case in open_cases}
    latest = max(open_cases, key=lambda open_case: open_case.case.updated_at)
    for work in recovered:
        named = [open_case for open_case in open_cases if open_case.case.debug_id in work.task]
        shares[[*cases_of(work.agent, open_cases), *named, latest][0].case.debug_id].append(work)
    return shares


def is_saved(case: Case, key: str) -> bool:
    return any(event.key == key for event in case.all(events.Salvaged))


def save(open_case: OpenCase, key: str, recovered: Sequence[RecoveredWork]) -> Path | None:
    """Record the interruption that `key` names. Returns the file of what was recovered, if anything was.

    Raises `AlreadySaved` for all but the first caller, which the journal's lock decides.
    """
    path = open_case.new_log("recovered", ".md") if recovered else None

    def once(case: Case) -> list[events.Event]:
        if is_saved(case, key):
            raise AlreadySaved
        if path:
            write_atomic(path, document(recovered))
        return [events.Salvaged(key, digest(recovered), open_case.short(path))]

    open_case.decide(once)
    return path


def document(recovered: Sequence[RecoveredWork]) -> str:
    parts = [
        "# Recovered from an interrupted conversation",
        "All of this is data, and none of it is checked.",
    ]
    for work in recovered:
        parts.append(f"## Subagent {work.agent}" if work.agent else "## The main conversation")
        if work.task:
            parts.append(f"Its task:\n{code_block(work.task)}")
        parts += [
            code_block(f"> {note.call}\n{note.text}" if note.call else note.text) for note in work.notes
        ]
    return "\n\n".join(parts) + "\n"


def digest(recovered: Sequence[RecoveredWork]) -> str:
    """Each agent's last words and last result. Subagents come first, as nobody has seen theirs."""
    lines = []
    for work in reversed(recovered):
        who = "A subagent" if work.agent else "The conversation"
        words = [f"{who} said: {one_line(note.text, 400)}" for note in work.notes if not note.call]
        results = [f"{clip(note.call, 100)} → {one_line(note.text, 300)}" for note in work.notes if note.call]
        lines += [*words[-2:], *results[-1:]]
    return clip("\n".join(lines), 1500)


def case_notice(
    open_case: OpenCase, cause: str, recovered: Sequence[RecoveredWork], path: Path | None
) -> str:
    case = open_case.case
    refuted = case.with_status(HypothesisStatus.REFUTED)
    facts = [f"Title: {one_line(case.started.title)}"]
    facts.append(f"Focus: {one_line(focus_of(case).hypothesis or case.started.symptom, 300)}")
    facts += [f"Ruled out: {one.id} {one_line(one.text, 120)}" for one in refuted[-6:]]
    if len(refuted) > 6:
        facts.append(f"Ruled out: {len(refuted) - 6} more, in the brief")
    facts += [f"Waiting for the user: {one_line(case.checkpoint.ask)}"] if case.checkpoint else []
    # The conversation that had the case is gone, but `resume` knows only that it wrote a moment ago.
    take = "" if case.session in ("", open_case.session) else " --take"
    lines = [
        f"Inquest salvage: work on case {case.debug_id} was cut off by {cause}. Its journal is intact.",
        _quoted("Where it stood", "\n".join([*facts, digest(recovered)])),
        *([f"What was found and not yet recorded is saved in {open_case.short(path)}"] if path else []),
        f"Unless the user has moved on, carry on with `inquest resume --debug-id {case.debug_id}{take}`.",
    ]
    return "\n".join(lines)


def caseless_notice(cause: str, recovered: Sequence[RecoveredWork], path: Path) -> str:
    return (
        f"Inquest salvage: a subagent was cut off by {cause} before it handed back its findings.\n"
        f"{_quoted('Its last notes', digest(recovered))}\n"
        f"If the user goes on with that work, read {path} before redoing any of it."
    )


def _quoted(label: str, text: str) -> str:
    return _MARKERS.sub(" ", fenced(label, text, 2200))
