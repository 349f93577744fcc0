"""Reading an error, and finding where it starts in the project."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from inquest.instruments.diagnose.categories import classify, specialist_for
from inquest.instruments.diagnose.model import Category, Cause, Diagnosis, Error, Place
from inquest.instruments.diagnose.places import FrameMatcher, in_notebook, last_change, source_around
from inquest.instruments.diagnose.report import summary
from inquest.readers.traces import Raised, Trace, Weight, read_places, read_traces
from inquest.system.redaction import mask
from inquest.system.text import encodable, one_line

__all__ = ["Category", "Cause", "Diagnosis", "Error", "Place", "diagnose", "summary"]

FRAME_LIMIT = 200


def diagnose(text: str, root: Path) -> Diagnosis | None:
    """The diagnosis of the text's most likely error, or None when it holds no error."""
    traces = read_traces(text)
    known = _diagnosis(traces, root) if traces else None
    if known and known.origin and (known.origin.found or traces[0].weight >= Weight.RAISED):
        return replace(known, origin=in_notebook(known.origin, text, root))
    named = _in_project(read_places(text), root)
    if not named:
        return known
    guess = _diagnosis(named, root)
    category, reason = classify([guess.error.message])  # Its type is only a level, such as "error".
    guess = replace(guess, category=category, category_reason=reason, origin_is_mention=True)
    # A reader's error is kept if it has a stack, or stands above the place as the head of one would.
    if known and not known.origin and (known.frames or traces[0].at <= named[0].at):
        return replace(
            known,
            origin=guess.origin,
            source=guess.source,
            last_change=guess.last_change,
            origin_is_mention=True,
        )
    return guess


def _in_project(traces: Sequence[Trace], root: Path) -> list[Trace]:
    matcher = FrameMatcher(root, [trace.error.frames[0] for trace in traces])
    return [trace for trace in traces if matcher.place(trace.error.frames[0]).found]


def _diagnosis(traces: Sequence[Trace], root: Path) -> Diagnosis:
    trace = traces[0]
    matcher = FrameMatcher(root, trace.all_frames)
    error, *causes = (_placed(raised, matcher) for raised in (trace.error, *trace.causes))
    # A framework's wrapper may have none of the user's frames, while the error that it wraps does.
    origin = next((link.origin for link in (error, *causes) if link.origin), None)
    chain = [str(link) for link in (error, *causes)]
    category, reason = classify(chain)
    return Diagnosis(
        language=trace.language,
        error=Error(error.type, error.message),
        frames=error.frames,
        origin=origin,
        causes=tuple(causes),
        category=category,
        category_reason=reason,
        specialist_hint=specialist_for(trace.language, chain),
        source=source_around(root, origin) if origin else (),
        last_change=last_change(root, origin) if origin else None,
        other_errors=_others(traces),
    )


def _safe(text: str) -> str:
    return one_line(encodable(mask(text)), 500)


def _placed(raised: Raised, matcher: FrameMatcher) -> Cause:
    places = [matcher.place(frame) for frame in raised.frames]
    origin = next((place for place in places if place.in_project), None)
    return Cause(_safe(raised.type), _safe(raised.message), tuple(places[:FRAME_LIMIT]), origin)


def _others(traces: Sequence[Trace]) -> tuple[str, ...]:
    """The text's other errors, each once. Two readers may both have seen the one that was chosen."""
    seen = {raised.message for raised in (traces[0].error, *traces[0].causes)}
    others = {
        str(Error(trace.error.type, trace.error.message)): None
        for trace in traces[1:]
        if trace.weight >= Weight.RAISED and trace.error.frames and trace.error.message not in seen
    }
    return tuple(_safe(text) for text in list(others)[:10])
