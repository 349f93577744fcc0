"""The brief: all that an empty context needs to carry a case on, at a size that doesn't grow with it."""

from __future__ import annotations

from collections.abc import Sequence

from inquest.case import events
from inquest.case.events import Goal, HypothesisStatus
from inquest.case.evidence import evidence_of, focus_of, root_cause_of
from inquest.case.guidance import next_step
from inquest.case.layout import Layout
from inquest.case.state import Case
from inquest.system.text import fenced, one_line

# In UTF-8 bytes, which track tokens in any script: about three to a token at worst for prose.
_RECORD_BYTES = 4400


def brief(layout: Layout, case: Case, *, with_next: bool = True) -> str:
    case = case.for_display
    scales = (1, 0.7, 0.5, 0.35, 0.2)
    records = ("\n".join(_record(case, scale)) for scale in scales)
    record = next((one for one in records if len(one.encode()) <= _RECORD_BYTES), None)
    lines = [
        f"Inquest case {case.debug_id}: {case.status.value}, goal {case.goal.value}.",
        *_rules(case),
        f"Scratch folder, for throwaway scripts: {layout.scratch}",
        f"All evidence, and all that is ruled out, is in {layout.debug_file}",
        fenced("The record so far", record or "\n".join(_record(case, 0.1)), _RECORD_BYTES),
    ]
    if with_next:
        lines.append(f"Next: {next_step(case, named=True)}")
    return "\n".join(lines)


def _rules(case: Case) -> list[str]:
    said = [f"Give every `inquest` command `--debug-id {case.debug_id}`. Don't redo what is recorded here."]
    if case.goal is Goal.DIAGNOSE:
        said.append("Diagnose only: find the cause and edit no source.")
    elif case.started.tdd and not case.reproduction:
        said.append("Test first: edit no source until `repro` has recorded a failing test.")
    if case.in_cycle:
        said.append(f"This is cycle {case.cycle} of {case.max_cycles}.")
    return said


def _record(case: Case, scale: float) -> list[str]:
    started, focus, red, proof = case.started, focus_of(case), case.reproduction, case.proof
    review = case.last(events.Reviewed)
    facts = {
        "Title": started.title,
        "Symptom": started.symptom,
        "Expected": started.expected,
        "Actual": started.actual,
        "Errors": started.errors,
        "To reproduce": "" if red else started.reproduction,
        "Since": started.timeline,
        "Class": "" if case.category == "logic" else case.category,
        "Reproduction": red and f"{red.command} (in {red.folder})",
        "It fails with": red and red.signature,
        "Root cause": root_cause_of(case),
        "Focus": focus.hypothesis,
        "Its test": focus.test,
        "Expecting": focus.expecting,
        "Planned next": focus.next_action,
        "Last verdict": proof and f"{proof.verdict}, for {', '.join(proof.fix_files) or 'no files'}",
        "Review": review and review.text,
        "Waiting for the user": case.checkpoint and case.checkpoint.ask,
    }
    lines = [f"{name}: {one_line(value, int(700 * scale))}" for name, value in facts.items() if value]
    answers = [f"{one_line(one.asked.ask, int(400 * scale))} → {one.answered.text}" for one in case.decisions]
    standing = [
        f"{one.text}: `{one.latest.reproduction.command}` → {one.latest.failure}"
        for one in case.challenges.standing
        if one.latest.reproduction
    ]
    # An answer such as "B" means nothing without them.
    offered = case.decisions[-1].asked.options if case.decisions else ()
    refuted = [
        f"{one.id} {one_line(one.text, 140)} ({one.evidence})"
        for one in case.with_status(HypothesisStatus.REFUTED)
    ]
    evidence = [
        f"{one.id} {one_line(one.checked, int(160 * scale))} → {one.found} {one.implication}"
        for one in evidence_of(case)[-8:]
    ]
    return [
        *lines,
        *_section("Counterexamples that stand", standing, 4, int(900 * scale)),
        *_section("The user answered", answers, 4, int(900 * scale)),
        *_section("The options of the last question", offered, 6, int(300 * scale)),
        *_section("Ruled out", refuted, max(int(20 * scale), 4), int(260 * scale**0.5)),
        *_section(
            "Open, best last", [f"{one.id} {one.text}" for one in case.ranking[::-1]], 4, int(200 * scale)
        ),
        *_section("Latest evidence", evidence, max(int(8 * scale), 3), int(400 * scale)),
    ]


def _section(name: str, items: Sequence[str], most: int, width: int) -> list[str]:
    if not items:
        return []
    more = f" ({len(items) - most} more are in debug.md)" if len(items) > most else ""
    return [f"{name}{more}:", *(f"- {one_line(item, width)}" for item in items[-most:])]
