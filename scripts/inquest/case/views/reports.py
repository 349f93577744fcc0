"""A case's report. Its kind follows from the journal, so no agent can choose it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum

from inquest.case import events
from inquest.case.events import Assurance, CheckpointType, HypothesisStatus
from inquest.case.evidence import evidence_of, focus_of, root_cause_of
from inquest.case.guidance import next_step
from inquest.case.layout import Layout
from inquest.case.state import Case
from inquest.system.text import clip, counted, listed, markdown_text, one_line

# A report goes back into its caller's context. debug.md has the rest.
_MOST_ITEMS = 5


class ReportKind(str, Enum):
    ROOT_CAUSE_FOUND = "ROOT_CAUSE_FOUND"
    DEBUG_COMPLETE = "DEBUG_COMPLETE"
    INVESTIGATION_INCONCLUSIVE = "INVESTIGATION_INCONCLUSIVE"
    CHECKPOINT_REACHED = "CHECKPOINT_REACHED"
    IN_PROGRESS = "IN_PROGRESS"

    @property
    def heading(self) -> str:
        return self.value.replace("_", " ")


def kind_of(case: Case) -> ReportKind:
    if case.closed:
        return ReportKind.ROOT_CAUSE_FOUND if case.is_diagnosed else ReportKind.DEBUG_COMPLETE
    if case.checkpoint:
        return ReportKind.CHECKPOINT_REACHED
    spent = case.out_of_cycles and not case.in_cycle
    return ReportKind.INVESTIGATION_INCONCLUSIVE if spent or not case.is_open else ReportKind.IN_PROGRESS


def report(layout: Layout, case: Case) -> str:
    case = case.for_display
    kind = kind_of(case)
    parts = [
        f"## {kind.heading}",
        f"**Debug Session:** {markdown_text(str(layout.debug_file))}",
        *_BODIES[kind](case),
    ]
    return "\n\n".join(parts) + "\n"


def _root_cause_found(case: Case) -> list[str]:
    assert case.closed
    cause = [f"{case.closed.file}:{case.closed.line}"] if case.closed.file else []
    changed = [f"{path} (edited, though this was only a diagnosis)" for path in case.closed.files_changed]
    return [
        _label("Root Cause", root_cause_of(case)),
        _items("Evidence Summary", _evidence(case) or [case.closed.verification]),
        _items("Files Involved", cause + changed),
        _label("Suggested Fix Direction", case.closed.fix),
    ]


def _debug_complete(case: Case) -> list[str]:
    closed = case.closed
    assert closed
    unmarked = closed.assurance is Assurance.NONE and not closed.verification.startswith("Not proved")
    review = case.last(events.Reviewed)
    return [
        _label("Root Cause", root_cause_of(case)),
        _label("Fix Applied", closed.fix),
        _label("Verification", f"Not proved. {closed.verification}" if unmarked else closed.verification),
        *_coverage(case),
        _label("Files Changed", listed(closed.files_changed, 10)),
        _label("Commit", closed.commit or "uncommitted"),
        *([_label("Specialist Review", review.text)] if review else []),
    ]


def _coverage(case: Case) -> list[str]:
    """What lies beyond the proof: the challenges that the fix passes, and what it is known to get wrong."""
    held, gaps = case.challenges.held, case.known_gaps()
    none_held = "none" if case.challenges.by_id else "the fix was not challenged"
    return [
        _items("Challenged And Held", held) if held else _label("Challenged And Held", none_held),
        _items("Known Gaps", gaps, len(gaps), size=700),
    ]


def _inconclusive(case: Case) -> list[str]:
    spent = events.Abandoned(
        f"All {case.max_cycles} cycles are used.", recommend="Raise the cap, or abandon it."
    )
    ending = case.ending if isinstance(case.ending, events.Abandoned) else spent
    left = [one.text for one in case.hypotheses.values() if one.status is not HypothesisStatus.REFUTED]
    return [
        _items("What Was Checked", _evidence(case)),
        _items("Hypotheses Eliminated", _eliminated(case)),
        _items("Remaining Possibilities", [*left, ending.remaining] if ending.remaining else left),
        *(_coverage(case) if case.challenges.by_id else []),
        _label("Stopped Because", ending.why),
        _label("Recommendation", ending.recommend),
    ]


def _checkpoint_reached(case: Case) -> list[str]:
    asked = case.checkpoint
    assert asked
    ask, options, awaiting = _CHECKPOINT_WORDS[asked.type]
    if asked.type is CheckpointType.VERIFY:
        how = case.started.reproduction or f"Do again what showed the bug: {case.started.symptom}"
        details = [_items(options, asked.options or [how]), _label("What to report", "whether it is gone")]
    elif asked.type is CheckpointType.ACTION:
        why = _label("Why", "it takes access or hands that the agent doesn't have")
        details = [why, _items(options, asked.options or [asked.ask])]
    else:
        details = [_items(options, asked.options or ["Answer in your own words."], len(asked.options) or 1)]
    return [
        _label("Type", asked.type.value),
        *_state(case),
        "### Checkpoint Details",
        _label(ask, asked.ask),
        *details,
        "### Awaiting",
        awaiting,
    ]


def _in_progress(case: Case) -> list[str]:
    return [
        _label("Status", case.status.value),
        *_state(case),
        _items("Hypotheses Eliminated", _eliminated(case)),
        *(_coverage(case) if case.challenges.by_id else []),
        _label("Next", next_step(case, named=True)),
    ]


def _state(case: Case) -> list[str]:
    evidence = counted(len(evidence_of(case)), "evidence entry", "evidence entries")
    eliminated = counted(len(_eliminated(case)), "hypothesis", "hypotheses")
    return [
        _label("Progress", f"{evidence}, {eliminated} eliminated"),
        "### Investigation State",
        _label("Current Hypothesis", focus_of(case).hypothesis),
        _items("Evidence So Far", _evidence(case)),
    ]


def _evidence(case: Case) -> list[str]:
    return [
        f"{one.id} ({'captured' if one.captured else 'asserted'}) {one_line(one.checked, 90)}"
        + (f" → {one_line(one.found)}" if one.found else "")
        for one in evidence_of(case)
    ]


def _eliminated(case: Case) -> list[str]:
    return [
        f"{one_line(one.text, 120)}: {one.evidence}" for one in case.with_status(HypothesisStatus.REFUTED)
    ]


def _fitted(text: str, size: int) -> str:
    """One line of at most `size` bytes, which track tokens in any script."""
    line = one_line(text, size)
    return clip(line, len(line.encode(errors="replace")[:size].decode(errors="ignore")))


def _label(name: str, text: str) -> str:
    return f"**{name}:** {markdown_text(_fitted(text, 700)) or 'none recorded'}"


def _items(name: str, texts: Sequence[str], most: int = _MOST_ITEMS, size: int = 210) -> str:
    if not texts:
        return _label(name, "")
    earlier = [f"{len(texts) - most} earlier, in debug.md"] if len(texts) > most else []
    return f"**{name}:**\n" + "\n".join(
        f"- {markdown_text(_fitted(text, size))}" for text in (*earlier, *texts[-most:])
    )


_CHECKPOINT_WORDS = {
    CheckpointType.VERIFY: (
        "What to check",
        "How",
        "The user's word that it is fixed, or what they still see.",
    ),
    CheckpointType.ACTION: ("What to do", "Steps", "The user's word that it is done, and what it showed."),
    CheckpointType.DECISION: ("Question", "Options", "The user's choice."),
}

_BODIES: dict[ReportKind, Callable[[Case], list[str]]] = {
    ReportKind.ROOT_CAUSE_FOUND: _root_cause_found,
    ReportKind.DEBUG_COMPLETE: _debug_complete,
    ReportKind.INVESTIGATION_INCONCLUSIVE: _inconclusive,
    ReportKind.CHECKPOINT_REACHED: _checkpoint_reached,
    ReportKind.IN_PROGRESS: _in_progress,
}
