"""A case as one self-contained web page. It has no script, and loads nothing."""

from __future__ import annotations

import os
import re
from base64 import b64encode
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from html import escape
from pathlib import Path
from typing import Any

from inquest.case import events
from inquest.case.challenges import ChallengeStatus
from inquest.case.evidence import root_cause_of
from inquest.case.journal import stamp
from inquest.case.layout import Layout
from inquest.case.state import Case
from inquest.case.views.reports import kind_of
from inquest.system.files import SIZE_LIMIT
from inquest.system.places import head_of
from inquest.system.text import last_lines, plain

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_RUNS = {"red": "Before the fix", "green": "With the fix", "revert": "With the fix taken out"}
_DIFF_LINES = (("+++", "file"), ("---", "file"), ("diff ", "file"), ("+", "add"), ("-", "del"), ("@@", "at"))

_DESCRIPTIONS: dict[type[events.Event], Callable[[Any], tuple[str, str, str]]] = {
    events.Started: lambda e: ("Opened", e.title, e.errors),
    events.Resumed: lambda e: ("Resumed", e.goal.value if e.goal else "", ""),
    events.Step: lambda e: ("Step", f"{e.action} ({e.hypothesis})", f"{e.evidence}\n{e.counter_evidence}"),
    events.Proposed: lambda e: (f"{e.id} added", e.text, ""),
    events.Judged: lambda e: (f"{e.id} {e.fate.value}", e.evidence, ""),
    events.Captured: lambda e: (e.source.capitalize(), e.checked, e.found),
    events.Reproduced: lambda e: ("Reproduced" if e.reproduced else "Not reproduced", e.command, e.signature),
    events.Verified: lambda e: ("Verified", e.verdict.replace("_", " "), ", ".join(e.fix_files)),
    events.Challenged: lambda e: (f"{e.id} {e.result}", e.claim, e.failure),
    events.Dismissed: lambda e: (f"{e.id} dismissed", e.why, ""),
    events.Undone: lambda e: ("Undone", ", ".join(e.paths), ""),
    events.Asked: lambda e: ("Asked the user", e.ask, "\n".join(e.options)),
    events.Answered: lambda e: ("The user answered", e.text, ""),
    events.Closed: lambda e: ("Closed", e.fix, ""),
    events.Abandoned: lambda e: ("Abandoned", e.why, e.recommend),
    events.CycleBegan: lambda e: ("A debugger went out", "", ""),
    events.CycleEnded: lambda e: ("The debugger returned", e.returned, ""),
    events.Reviewed: lambda e: ("Reviewed", "", ""),
    events.Salvaged: lambda e: ("Salvaged", "after an interruption", e.text),
    events.Imported: lambda e: ("Imported", f"from {e.format}", e.unplaced),
}


class _Html(str):
    """Markup that `_tag` made. Any other string is text, and is escaped."""


def _tag(name: str, *children: str | Iterable[str], kind: str = "") -> _Html:
    flat = (item for child in children for item in ([child] if isinstance(child, str) else child))
    inside = "".join(item if isinstance(item, _Html) else escape(plain(item)) for item in flat)
    attribute = f' class="{escape(kind)}"' if kind else ""
    return _Html(f"<{name}{attribute}>{inside}</{name}>")


def page(case: Case, root: Path) -> str:
    """The case as HTML. Paths in it are relative to `root`, since the page may be shared."""
    case = case.for_display
    style = Path(__file__).with_name("page.css").read_text(encoding="utf-8")
    sections = {
        "Proof": _proof(case),
        "The page": _pictures(case, Layout(root, case.debug_id).logs),
        "Challenged and held": _challenges(case, ChallengeStatus.HELD, ChallengeStatus.MENDED),
        "Known gaps": _known_gaps(case),
        "The fix": _diff(case.proof.diff) if case.proof and case.proof.diff else [],
        "Hypotheses": _hypotheses(case),
        "Specialist review": [_tag("p", review.text, kind="prose") for review in case.all(events.Reviewed)],
        "Timeline": _timeline(case),
    }
    body = [_tag("section", _tag("h2", name), parts) for name, parts in sections.items() if parts]
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"{_tag('title', case.started.title)}<style>\n{style}</style></head>\n"
        f"{_tag('body', _tag('main', _header(case), body))}</html>\n"
    ).replace(escape(f"{root}{os.sep}"), "")


def _badge(text: str) -> _Html:
    return _tag("span", text.replace("_", " "), kind=f"badge {text}")


def _header(case: Case) -> _Html:
    closed = case.closed
    outcome = "diagnosed" if case.is_diagnosed else closed.assurance.value if closed else case.status.value
    facts = {
        "Symptom": case.started.symptom,
        "Root cause": root_cause_of(case),
        "Suggested fix" if case.is_diagnosed else "Fix": closed.fix if closed else "",
        "Verification": closed.verification if closed and outcome != "proved" else "",
        "Waiting for": case.checkpoint.ask if case.checkpoint else "",
        "Stopped because": case.ending.why if isinstance(case.ending, events.Abandoned) else "",
    }
    badges = ["not_proved" if outcome == "none" else outcome, *case.caveats(case.proof)]
    return _tag(
        "header",
        _tag("p", f"{kind_of(case).heading} · {case.debug_id}", kind="quiet"),
        _tag("h1", case.started.title, " ", map(_badge, badges)),
        _tag("dl", *((_tag("dt", name), _tag("dd", text)) for name, text in facts.items() if text)),
    )


def _proof(case: Case) -> list[_Html]:
    red, proof = case.reproduction, case.proof
    command = [_tag("p", "Reproduction: ", _tag("code", red.command))] if red else []
    if not proof:
        return command + ([_tag("pre", last_lines(red.output, 25))] if red else [])
    runs = (
        _tag(
            "figure",
            _tag("figcaption", _RUNS.get(run.name, run.name), _tag("span", f"exit {run.exit_code}")),
            _tag("pre", last_lines(re.sub(r"(?m)^[-=_]{20,}\n", "", run.output), 25) or "(no output)"),
            kind="failed" if run.exit_code else "passed",
        )
        for run in (*_first_failure(red, proof), *proof.runs)
    )
    checks = [(check.name, _badge(check.status), check.detail) for check in proof.checks]
    verdict = _tag("p", "Verdict: ", _badge(proof.verdict))
    return [*command, _tag("div", runs, kind="runs"), _table(("Check", "Result", "Detail"), checks), verdict]


def _pictures(case: Case, logs: Path) -> list[_Html]:
    """The page as `browse` left it, without the fix and with it."""
    runs = {run.name: run.picture for run in case.proof.runs} if case.proof else {}
    figures = []
    for name, caption, kind in (("revert", "Without the fix", "failed"), ("green", "With the fix", "passed")):
        if data := head_of(str(logs / Path(runs.get(name, "")).name), SIZE_LIMIT):
            image = _Html(f'<img alt="{caption}" src="data:image/jpeg;base64,{b64encode(data).decode()}">')
            figures.append(_tag("figure", _tag("figcaption", caption), image, kind=kind))
    return [_tag("div", figures, kind="runs pictures")] if len(figures) == 2 else []


def _first_failure(red: events.Reproduced | None, proof: events.Verified) -> list[events.RunResult]:
    """The red run, taken from the reproduction when the proof doesn't hold one."""
    if red is None or any(run.name == "red" for run in proof.runs):
        return []
    return [events.RunResult("red", red.fingerprint.get("exit_code", 1), red.output)]


def _challenges(case: Case, *statuses: ChallengeStatus) -> list[_Html]:
    rows = [
        (
            one.latest.id,
            _badge(one.status.value),
            _tag("div", one.latest.claim, _more(one.why or one.latest.failure), _more(one.latest.script)),
        )
        for one in case.challenges.with_status(*statuses)
    ]
    return [_table(("#", "Status", "Claim"), rows)] if rows else []


def _known_gaps(case: Case) -> list[_Html]:
    told = [_tag("p", gap, kind="prose") for gap in (case.closed.known_gaps if case.closed else ())]
    return [*_challenges(case, ChallengeStatus.STANDING, ChallengeStatus.DISMISSED), *told]


def _diff(diff: str) -> list[_Html]:
    lines = (
        _tag(
            "span",
            line + "\n",
            kind=next((kind for start, kind in _DIFF_LINES if line.startswith(start)), ""),
        )
        for line in diff.splitlines()
        if not line.startswith("index ")
    )
    return [_tag("pre", lines, kind="diff")]


def _hypotheses(case: Case) -> list[_Html]:
    rows = [
        (one.id, _badge(one.status.value), _tag("div", one.text, _tag("p", one.evidence, kind="quiet")))
        for one in case.hypotheses.values()
    ]
    return [_table(("#", "Status", "Hypothesis and evidence"), rows)] if rows else []


def _timeline(case: Case) -> list[_Html]:
    items = (
        _tag(
            "li",
            _tag("time", stamp(row.at)[5:-1].replace("T", " ")),
            _tag("div", _tag("b", row.what), " ", row.about, _more(row.detail)),
        )
        for row in _timeline_rows(case)
    )
    return [_tag("ol", items), _tag("p", "Times are UTC.", kind="quiet")]


def _more(detail: str) -> str:
    if "\n" not in detail.strip():
        return _tag("p", detail, kind="quiet") if detail else ""
    return _tag("details", _tag("summary", "Details"), _tag("pre", detail))


def _table(heads: Iterable[str], rows: Iterable[Iterable[str]]) -> _Html:
    body = (_tag("tr", (_tag("td", cell) for cell in row)) for row in rows)
    return _tag("table", _tag("thead", _tag("tr", (_tag("th", head) for head in heads))), _tag("tbody", body))


@dataclass(frozen=True)
class _TimelineRow:
    at: datetime
    what: str
    about: str
    detail: str


def _timeline_rows(case: Case) -> list[_TimelineRow]:
    told = ((entry, _DESCRIPTIONS.get(type(entry.event))) for entry in case.entries)
    return [_TimelineRow(entry.at, *tell(entry.event)) for entry, tell in told if tell]
