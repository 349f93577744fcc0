"""debug.md, in GSD's layout, and HYPOTHESES.md, in IJFW's."""

from __future__ import annotations

import json
import textwrap

from inquest.case import events
from inquest.case.events import CheckpointType, HypothesisStatus
from inquest.case.evidence import Evidence, evidence_of, focus_of, root_cause_of
from inquest.case.guidance import next_step
from inquest.case.journal import stamp
from inquest.case.state import Case
from inquest.system.text import one_line, plain


def debug_file(case: Case) -> str:
    case = case.for_display
    sections = {
        "Current Focus": _focus(case),
        "Symptoms": _symptoms(case.started),
        "Eliminated": "\n".join(
            _item(hypothesis=one.text, evidence=one.evidence, timestamp=stamp(one.at))
            for one in case.with_status(HypothesisStatus.REFUTED)
        ),
        "Evidence": "\n".join(map(_evidence, evidence_of(case))),
        "Resolution": _resolution(case),
    }
    extras = {
        "Open Hypotheses": "\n".join(_item(hypothesis=one.text, test=one.test) for one in case.ranking),
        "Checkpoints": _checkpoints(case),
        "Challenges": "\n".join(
            _item(challenge=one.text, status=one.status.value) for one in case.challenges.by_id.values()
        ),
        "Known Gaps": "\n".join(_item(gap=gap) for gap in case.known_gaps()),
        "Specialist Review": "\n".join(_quoted(review.text) for review in case.all(events.Reviewed)),
        "Imported Notes": "\n".join(
            _quoted(one.unplaced) for one in case.all(events.Imported) if one.unplaced
        ),
    }
    sections.update({name: body for name, body in extras.items() if body})
    front = _keys(
        status=_status(case),
        trigger=json.dumps(case.started.symptom, ensure_ascii=False),
        created=stamp(case.created_at),
        updated=stamp(case.updated_at),
        debug_id=case.debug_id,
    )
    bodies = "".join(f"\n## {name}\n\n{body}".rstrip() + "\n" for name, body in sections.items())
    return f"---\n{front}---\n\n# {one_line(case.started.title)}\n{bodies}"


def hypotheses_file(case: Case) -> str:
    rows = [("#", "hypothesis", "status", "evidence", "refuted_by"), ("---",) * 5]
    for one in case.hypotheses.values():
        evidence = ("", one.evidence) if one.status is HypothesisStatus.REFUTED else (one.evidence, "")
        rows.append((one.id, one.text, one.status.value, *evidence))
    cells = ([" ".join(cell.split()).replace("|", "\\|") for cell in row] for row in rows)
    return "# Hypotheses\n\n" + "".join(f"| {' | '.join(row)} |\n" for row in cells)


def _status(case: Case) -> str:
    if case.checkpoint and case.checkpoint.type is CheckpointType.VERIFY:
        return "awaiting_human_verify"
    return "diagnosed" if case.is_diagnosed else case.status.value


def _focus(case: Case) -> str:
    focus = focus_of(case)
    following = (focus.next_action or next_step(case)) if case.is_open else ""
    return _keys(
        hypothesis=focus.hypothesis, test=focus.test, expecting=focus.expecting, next_action=following
    )


def _symptoms(started: events.Started) -> str:
    return _keys(
        expected=started.expected,
        actual=started.actual or started.symptom,
        errors=started.errors,
        reproduction=started.reproduction,
        started=started.timeline,
    )


def _evidence(one: Evidence) -> str:
    source = "captured by Inquest" if one.captured else "asserted"
    return _item(
        timestamp=stamp(one.at),
        checked=one.checked,
        found=one.found,
        implication=one.implication,
        source=f"{one.id}, {source}" + (f", in {one.log}" if one.log else ""),
    )


def _resolution(case: Case) -> str:
    closed = case.last(events.Closed) or events.Closed("", 0, "")
    keys = _keys(
        root_cause=root_cause_of(case),
        fix=closed.fix,
        verification=closed.verification,
        files_changed=json.dumps(closed.files_changed, ensure_ascii=False),
    )
    if isinstance(case.ending, events.Abandoned):
        keys += _keys(
            abandoned=case.ending.why, remaining=case.ending.remaining, recommend=case.ending.recommend
        )
    return keys


def _checkpoints(case: Case) -> str:
    answered = [(one.asked, one.answered.text) for one in case.decisions]
    return "\n".join(
        _item(asked=asked.ask, options="\n".join(asked.options), answer=answer)
        for asked, answer in answered + ([(case.checkpoint, "")] if case.checkpoint else [])
    )


def _keys(**values: str) -> str:
    """`key: value` lines.

    A value of several lines is indented, so that it can't pass for a heading or a key.
    """
    lines = []
    for key, value in values.items():
        text = plain(value).strip()
        block = "|\n" + textwrap.indent(text, "    ") if len(text.splitlines()) > 1 else text
        lines.append(f"{key}: {block}".rstrip() + "\n")
    return "".join(lines)


def _item(**values: str) -> str:
    return "- " + textwrap.indent(_keys(**values), "  ").lstrip()


def _quoted(text: str) -> str:
    return textwrap.indent(plain(text).strip(), "> ", lambda _: True) + "\n"
