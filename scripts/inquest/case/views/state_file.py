"""state.json: IJFW's keys, then ours."""

from __future__ import annotations

from pathlib import PurePosixPath
from typing import Any

from inquest.case import events
from inquest.case.evidence import focus_of, root_cause_of
from inquest.case.journal import FORMAT_VERSION, stamp
from inquest.case.layout import Layout
from inquest.case.state import Case
from inquest.system.records import to_json
from inquest.system.text import one_line

_HINTS = {
    "python": ".py .pyi",
    "typescript": ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte",
    "go": ".go",
    "rust": ".rs",
    "jvm": ".java .kt .scala .groovy",
    "c": ".c .h .cc .cpp .cxx .hpp",
    "sql": ".sql",
}


def state_of(layout: Layout, case: Case) -> dict[str, Any]:
    case = case.for_display
    returned, review = case.last(events.CycleEnded), case.last(events.Reviewed)
    closed, fixed = case.last(events.Closed), None if case.is_diagnosed else case.closed
    proof = _picked(case.proof, "verdict", "checks", "fix_files", "tree")
    state = {
        "session_id": case.started.slug,
        "created_at": stamp(case.created_at),
        "updated_at": stamp(case.updated_at),
        "status": case.status,
        "cycle": case.cycle,
        "max_cycles": case.max_cycles,
        "goal": case.goal,
        "tdd_mode": case.started.tdd,
        "symptoms": one_line(case.started.symptom, 2000),
        "hypotheses_file": layout.hypotheses_file,
        "specialist_hint": specialist_hint(case) or None,
        "last_debugger_return": returned and returned.returned,
        "root_cause": root_cause_of(case) or None,
        "fix": fixed and fixed.fix,
        "specialist_review": review and review.text,
        "user_decisions": [
            {"cycle": one.cycle, "prompt": one.asked.ask, "answer": one.answered.text}
            for one in case.decisions
        ],
        "debug_id": case.debug_id,
        "format_version": FORMAT_VERSION,
        "slug": case.started.slug,
        "title": case.started.title,
        "issue_id": case.started.issue_id or None,
        "debug_file": layout.debug_file,
        "state_path": layout.state_file,
        "scratch_dir": layout.scratch,
        "time_budget_minutes": case.started.time_budget_minutes,
        "specialist_dispatch_enabled": case.started.specialist,
        "category": case.category or None,
        "focus": focus_of(case),
        "steps": [
            {"step_index": index, "at": stamp(entry.at), **vars(step)}
            for index, (step, entry) in enumerate(case.timed(events.Step), 1)
        ],
        "hypotheses": [{**vars(one), "at": stamp(one.at)} for one in case.hypotheses.values()],
        "reproduction": _picked(
            case.reproduction, "command", "signature", "failures", "runs", "once", "suite"
        ),
        "proof": proof and {**proof, "caveats": case.caveats(case.proof)},
        "challenges": [
            {
                "challenge_id": name,
                "claim": one.latest.claim,
                "result": one.latest.result,
                "state": one.status,
            }
            for name, one in case.challenges.by_id.items()
        ],
        "known_gaps": case.known_gaps(),
        "passes": case.passes,
        "checkpoint": _picked(case.checkpoint, "type", "ask", "options"),
        "suggested_fix": closed.fix if closed and closed is not fixed else None,
        "assurance": case.closed and case.closed.assurance,
        "lesson_path": layout.root / closed.lesson if closed and closed.lesson else None,
    }
    return dict(to_json(state))


def specialist_hint(case: Case) -> str:
    """The language of the fix, else that of the error."""
    closed = case.last(events.Closed)
    for file in (*(case.proof.fix_files if case.proof else ()), *([closed.file] if closed else ())):
        for hint, suffixes in _HINTS.items():
            if PurePosixPath(file).suffix in suffixes.split():
                return hint
    return next(filter(None, (one.specialist_hint for one in reversed(case.all(events.Diagnosed)))), "")


def _picked(event: events.Event | None, *names: str) -> dict[str, Any] | None:
    return {name: getattr(event, name) for name in names} if event else None
