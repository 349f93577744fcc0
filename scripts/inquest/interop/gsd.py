"""GSD's debug files, read loosely. What has no place in a case is kept as it was written."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path

from inquest.case import events
from inquest.case.events import Event, Goal, HypothesisStatus
from inquest.interop import gsd_words as words
from inquest.interop import loose
from inquest.interop.foreign import ForeignCase, Found, check_depth, time_of
from inquest.system.text import one_line

Timed = tuple[Event, "datetime | None"]


def read(path: Path, text: str) -> Found | None:
    """None when the text is not one of these."""
    preamble, title, parts, unplaced = _divide(text)
    front, stray = loose.values(preamble, words.FRONT)
    marked = "trigger" in front or re.match("(?i)debug", title)
    if len(parts.keys() - {"fix", "verification"}) < (1 if marked else 2):
        return None
    check_depth(preamble)
    symptoms, told = loose.values(parts["symptoms"], words.SYMPTOMS)
    resolution = _resolution(parts)
    status = loose.normal(front.get("status", "").split("\n")[0] or path.parent.name)
    slug = front.get("slug", "").split("\n")[0] or re.sub("(?i)^debug-", "", path.stem)
    title = re.sub(r"(?i)^debug(?: session| report)?\s*[:—-]\s*", "", title) or slug
    symptom = _joined(front.get("trigger"), told) or symptoms.get("actual") or title
    diagnosis = status.startswith(words.DIAGNOSED) or front.get("goal", "").lower() == Goal.DIAGNOSE
    started = events.Started(
        one_line(title),
        symptom,
        slug,
        goal=Goal.DIAGNOSE if diagnosis else Goal.FIX,
        expected=symptoms.get("expected", ""),
        actual=symptoms.get("actual", "") or told,
        errors=symptoms.get("errors", ""),
        reproduction=_joined(symptoms.get("reproduction"), loose.value(parts["reproduction"])),
        timeline=symptoms.get("started", ""),
    )
    ending = _ending(status, resolution)
    claims = [] if isinstance(ending, events.Closed) else _cause_so_far(resolution)
    record = [*_hypotheses(parts), *_evidence(parts["evidence"]), *claims, *_focus(parts["focus"])]
    if review := loose.value(parts["review"]):
        record.append((events.Reviewed(review), None))
    kept = [
        preamble.strip() if front else stray,
        f"status: {resolution['status']}" * bool(resolution["status"]),
    ]
    case = ForeignCase(
        "gsd",
        text,
        started,
        (*record, *([(ending, time_of(front.get("updated")))] if ending else [])),
        "\n\n".join(filter(None, (*kept, *unplaced))),
        time_of(front.get("created")),
        time_of(front.get("updated")),
        front.get("debug_id", ""),
    )
    return Found(cases=(case,))


def _divide(text: str) -> tuple[str, str, dict[str, str], list[str]]:
    """The text before any section, the title, the known sections by name, and the others whole."""
    spans = loose.headings(text)
    first = next((span for span in spans if span.level > 1 or _section(span.name)), None)
    body = first.head if first else len(text)
    titles = [span for span in spans if span.head < body]
    preamble = text[: titles[0].head] + text[titles[0].start : body] if titles else text[:body]
    parts: dict[str, list[str]] = defaultdict(list)
    current = ""
    for span in spans[len(titles) :]:
        name, heading, content = (
            _section(span.name),
            text[span.head : span.start],
            text[span.start : span.end],
        )
        resolving = name in words.RESOLUTION and current in ("resolution", *words.RESOLUTION)
        if first and span.level > max(first.level, 2) and not resolving:
            parts[current].append(f"- {span.name}{content}" if current else heading + content)
            continue
        current = name
        if loose.normal(span.name) not in words.SECTIONS:  # Its own words are kept too.
            parts[""].append(heading)
        parts[name].append(content.strip("\n"))
    unplaced = parts.pop("", [])
    joined = defaultdict(str, {name: "\n".join(bodies) for name, bodies in parts.items()})
    return re.sub(r"(?m)^---[ \t]*$", "", preamble), titles[0].name if titles else "", joined, unplaced


def _section(heading: str) -> str:
    name = loose.normal(heading).lstrip("0123456789_")
    fitting = [spelling for spelling in words.SECTIONS if f"{name}_".startswith(f"{spelling}_")]
    return words.SECTIONS[max(fitting, key=len)] if fitting else ""


def _entries(text: str, known: Mapping[str, str]) -> Iterator[tuple[dict[str, str], str]]:
    """Each list entry's keys and its unkeyed text. A run of one-key bullets is one entry."""
    spans = loose.items(text)
    pending, told = loose.values(text[: spans[0].head if spans else len(text)], known)
    for span in spans:
        found, lead = loose.values(text[span.head : span.end], known)
        lead = lead and loose.value(lead[span.start - span.head :] if lead[0] in "-*+0123456789" else lead)
        if len(found) == 1 and not lead and pending and found.keys().isdisjoint(pending):
            pending.update(found)
            continue
        if told or any(pending.values()):
            yield pending, told
        pending, told = found, lead
    if told or any(pending.values()):
        yield pending, told


def _joined(*texts: str | None) -> str:
    return "\n".join(filter(None, texts))


def _hypotheses(parts: Mapping[str, str]) -> Iterator[Timed]:
    listed = [(HypothesisStatus.REFUTED, entry) for entry in _entries(parts["eliminated"], words.ELIMINATED)]
    listed += [(HypothesisStatus.OPEN, entry) for entry in _entries(parts["hypotheses"], words.ELIMINATED)]
    for number, (fate, (found, told)) in enumerate(listed, 1):
        text, at = _joined(told, found.get("hypothesis")), time_of(found.get("timestamp"))
        if fate is HypothesisStatus.OPEN and re.search(words.REFUTED, text[:80]):
            fate = HypothesisStatus.REFUTED
        elif fate is HypothesisStatus.OPEN and re.search(words.CONFIRMED, text[:80]):
            fate = HypothesisStatus.CONFIRMED
        evidence = _joined(found.get("evidence"), _undated(found, at))
        yield (
            events.Proposed(
                f"H{number}", text or evidence, test=evidence if fate is HypothesisStatus.OPEN else ""
            ),
            at,
        )
        if fate is not HypothesisStatus.OPEN:
            yield events.Judged(f"H{number}", fate, evidence or "as imported"), at


def _undated(found: Mapping[str, str], at: datetime | None) -> str:
    """A timestamp's value, where it is more than a time."""
    stamp = found.get("timestamp", "")
    return "" if at and len(stamp.split()) == 1 else stamp


def _evidence(text: str) -> Iterator[Timed]:
    for found, told in _entries(text, words.EVIDENCE):
        at = time_of(found.get("timestamp"))
        seen = _joined(told, found.get("found"), found.get("source"), _undated(found, at))
        yield (
            events.Step("imported", found.get("checked") or "noted", seen, "", found.get("implication", "")),
            at,
        )


def _focus(text: str) -> Iterator[Timed]:
    found, told = loose.values(text, words.FOCUS)
    if told or any(found.values()):
        expecting = found.get("expecting") and f"Expecting: {found['expecting']}"
        hypothesis = _joined(told, found.get("hypothesis")) or "none yet"
        action, following = found.get("test") or "focus", found.get("next_action", "")
        yield events.Step(hypothesis, action, implication=expecting or "", next=following), None


def _resolution(parts: Mapping[str, str]) -> dict[str, str]:
    found, told = loose.values(parts["resolution"], words.RESOLUTION)
    resolution = {
        key: _joined(found.get(key), loose.value(parts[key])) for key in set(words.RESOLUTION.values())
    }
    unkeyed = "fix" if resolution["root_cause"] else "root_cause"
    return {**resolution, unkeyed: _joined(told, resolution[unkeyed])}


def _ending(status: str, resolution: Mapping[str, str]) -> Event | None:
    if status.startswith(words.RESOLVED + words.DIAGNOSED):
        return events.Closed(
            file="",
            line=0,
            fix=resolution["fix"],
            root_cause=resolution["root_cause"],
            verification=resolution["verification"],
            files_changed=loose.listed_values(resolution["files_changed"]),
        )
    if status.startswith(words.ABANDONED):
        return events.Abandoned(f"Its status was {status} when it was imported.")
    if status.startswith(words.AWAITING):
        return events.Asked(
            events.CheckpointType.VERIFY, f"Is the bug gone? {one_line(resolution['fix'], 400)}"
        )
    return None


def _cause_so_far(resolution: Mapping[str, str]) -> list[Timed]:
    """An open case may have a cause and a fix written down. They are claims until they are proved here."""
    claims = [
        f"{key}: {resolution[key]}" for key in ("fix", "verification", "files_changed") if resolution[key]
    ]
    if not (claims or resolution["root_cause"]):
        return []
    return [
        (events.Step(resolution["root_cause"] or "imported", "resolution so far", "\n".join(claims)), None)
    ]
