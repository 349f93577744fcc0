"""Reading GSD's debug files and knowledge base. Text that fits no field of a case is kept as written."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path

from inquest.case import events
from inquest.case.events import Event, Goal, HypothesisStatus
from inquest.interop import gsd_keys, markdown
from inquest.interop.model import FileContents, ForeignCase, check_depth, digest, parse_time
from inquest.lessons.lesson import CodeLocation, Lesson
from inquest.system.text import one_line, slugify

TimedEvent = tuple[Event, "datetime | None"]


def read_debug_file(path: Path, text: str) -> FileContents | None:
    """The case in a debug file, or None when the text is not a debug file."""
    preamble, title, parts, unplaced = _split_sections(text)
    front, stray = markdown.values(preamble, gsd_keys.FRONT)
    marked = "trigger" in front or re.match("(?i)debug", title)
    if len(parts.keys() - {"fix", "verification"}) < (1 if marked else 2):
        return None
    check_depth(preamble)
    symptoms, unkeyed_text = markdown.values(parts["symptoms"], gsd_keys.SYMPTOMS)
    resolution = _resolution(parts)
    status = markdown.normalise(front.get("status", "").split("\n")[0] or path.parent.name)
    slug = front.get("slug", "").split("\n")[0] or re.sub("(?i)^debug-", "", path.stem)
    title = re.sub(r"(?i)^debug(?: session| report)?\s*[:—-]\s*", "", title) or slug
    symptom = _joined(front.get("trigger"), unkeyed_text) or symptoms.get("actual") or title
    diagnosis = status.startswith(gsd_keys.DIAGNOSED) or front.get("goal", "").lower() == Goal.DIAGNOSE
    started = events.Started(
        one_line(title),
        symptom,
        slug,
        goal=Goal.DIAGNOSE if diagnosis else Goal.FIX,
        expected=symptoms.get("expected", ""),
        actual=symptoms.get("actual", "") or unkeyed_text,
        errors=symptoms.get("errors", ""),
        reproduction=_joined(symptoms.get("reproduction"), markdown.value(parts["reproduction"])),
        timeline=symptoms.get("started", ""),
    )
    ending = _final_event(status, resolution)
    claims = [] if isinstance(ending, events.Closed) else _unproved_resolution(resolution)
    record = [*_hypotheses(parts), *_evidence(parts["evidence"]), *claims, *_focus(parts["focus"])]
    if review := markdown.value(parts["review"]):
        record.append((events.Reviewed(review), None))
    kept = [
        preamble.strip() if front else stray,
        f"status: {resolution['status']}" if resolution["status"] else "",
    ]
    case = ForeignCase(
        "gsd",
        text,
        started,
        (*record, *([(ending, parse_time(front.get("updated")))] if ending else [])),
        "\n\n".join(filter(None, (*kept, *unplaced))),
        parse_time(front.get("created")),
        parse_time(front.get("updated")),
        front.get("debug_id", ""),
    )
    return FileContents(cases=(case,))


def _split_sections(text: str) -> tuple[str, str, dict[str, str], list[str]]:
    """The text before any section, the title, the known sections by name, and the others whole."""
    spans = markdown.headings(text)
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
        resolving = name in gsd_keys.RESOLUTION and current in ("resolution", *gsd_keys.RESOLUTION)
        if first and span.level > max(first.level, 2) and not resolving:
            parts[current].append(f"- {span.name}{content}" if current else heading + content)
            continue
        current = name
        if markdown.normalise(span.name) not in gsd_keys.SECTIONS:  # Its own words are kept too.
            parts[""].append(heading)
        parts[name].append(content.strip("\n"))
    unplaced = parts.pop("", [])
    joined = defaultdict(str, {name: "\n".join(bodies) for name, bodies in parts.items()})
    return re.sub(r"(?m)^---[ \t]*$", "", preamble), titles[0].name if titles else "", joined, unplaced


def _section(heading: str) -> str:
    name = markdown.normalise(heading).lstrip("0123456789_")
    fitting = [spelling for spelling in gsd_keys.SECTIONS if f"{name}_".startswith(f"{spelling}_")]
    return gsd_keys.SECTIONS[max(fitting, key=len)] if fitting else ""


def _entries(text: str, known: Mapping[str, str]) -> Iterator[tuple[dict[str, str], str]]:
    """Each list entry's keys and its unkeyed text. A run of one-key bullets is one entry."""
    spans = markdown.items(text)
    pending, unkeyed_text = markdown.values(text[: spans[0].head if spans else len(text)], known)
    for span in spans:
        found, lead = markdown.values(text[span.head : span.end], known)
        lead = lead and markdown.value(lead[span.start - span.head :] if lead[0] in "-*+0123456789" else lead)
        if len(found) == 1 and not lead and pending and found.keys().isdisjoint(pending):
            pending.update(found)
            continue
        if unkeyed_text or any(pending.values()):
            yield pending, unkeyed_text
        pending, unkeyed_text = found, lead
    if unkeyed_text or any(pending.values()):
        yield pending, unkeyed_text


def _joined(*texts: str | None) -> str:
    return "\n".join(filter(None, texts))


def _hypotheses(parts: Mapping[str, str]) -> Iterator[TimedEvent]:
    listed = [
        (HypothesisStatus.REFUTED, entry) for entry in _entries(parts["eliminated"], gsd_keys.ELIMINATED)
    ]
    listed += [(HypothesisStatus.OPEN, entry) for entry in _entries(parts["hypotheses"], gsd_keys.ELIMINATED)]
    for number, (status, (found, unkeyed_text)) in enumerate(listed, 1):
        text, at = _joined(unkeyed_text, found.get("hypothesis")), parse_time(found.get("timestamp"))
        if status is HypothesisStatus.OPEN and re.search(gsd_keys.REFUTED, text[:80]):
            status = HypothesisStatus.REFUTED
        elif status is HypothesisStatus.OPEN and re.search(gsd_keys.CONFIRMED, text[:80]):
            status = HypothesisStatus.CONFIRMED
        evidence = _joined(found.get("evidence"), _timestamp_note(found, at))
        yield (
            events.Proposed(
                f"H{number}", text or evidence, test=evidence if status is HypothesisStatus.OPEN else ""
            ),
            at,
        )
        if status is not HypothesisStatus.OPEN:
            yield events.Judged(f"H{number}", status, evidence or "as imported"), at


def _timestamp_note(found: Mapping[str, str], at: datetime | None) -> str:
    """The text of the `timestamp` key, or "" when it holds only a time."""
    stamp = found.get("timestamp", "")
    return "" if at and len(stamp.split()) == 1 else stamp


def _evidence(text: str) -> Iterator[TimedEvent]:
    for found, unkeyed_text in _entries(text, gsd_keys.EVIDENCE):
        at = parse_time(found.get("timestamp"))
        seen = _joined(unkeyed_text, found.get("found"), found.get("source"), _timestamp_note(found, at))
        yield (
            events.Step("imported", found.get("checked") or "noted", seen, "", found.get("implication", "")),
            at,
        )


def _focus(text: str) -> Iterator[TimedEvent]:
    found, unkeyed_text = markdown.values(text, gsd_keys.FOCUS)
    if unkeyed_text or any(found.values()):
        expecting = found.get("expecting") and f"Expecting: {found['expecting']}"
        hypothesis = _joined(unkeyed_text, found.get("hypothesis")) or "none yet"
        action, following = found.get("test") or "focus", found.get("next_action", "")
        yield events.Step(hypothesis, action, implication=expecting or "", next=following), None


def _resolution(parts: Mapping[str, str]) -> dict[str, str]:
    found, unkeyed_text = markdown.values(parts["resolution"], gsd_keys.RESOLUTION)
    resolution = {
        key: _joined(found.get(key), markdown.value(parts[key])) for key in set(gsd_keys.RESOLUTION.values())
    }
    unkeyed = "fix" if resolution["root_cause"] else "root_cause"
    return {**resolution, unkeyed: _joined(unkeyed_text, resolution[unkeyed])}


def _final_event(status: str, resolution: Mapping[str, str]) -> Event | None:
    if status.startswith(gsd_keys.RESOLVED + gsd_keys.DIAGNOSED):
        return events.Closed(
            file="",
            line=0,
            fix=resolution["fix"],
            root_cause=resolution["root_cause"],
            verification=resolution["verification"],
            files_changed=markdown.listed_values(resolution["files_changed"]),
        )
    if status.startswith(gsd_keys.ABANDONED):
        return events.Abandoned(f"Its status was {status} when it was imported.")
    if status.startswith(gsd_keys.AWAITING):
        return events.Asked(
            events.CheckpointType.VERIFY, f"Is the bug gone? {one_line(resolution['fix'], 400)}"
        )
    return None


def _unproved_resolution(resolution: Mapping[str, str]) -> list[TimedEvent]:
    """A step with the cause and fix that an open case has written down, which are not yet proved."""
    claims = [
        f"{key}: {resolution[key]}" for key in ("fix", "verification", "files_changed") if resolution[key]
    ]
    if not (claims or resolution["root_cause"]):
        return []
    return [
        (events.Step(resolution["root_cause"] or "imported", "resolution so far", "\n".join(claims)), None)
    ]


def read_knowledge_base(path: Path, text: str) -> FileContents | None:
    """One lesson for each `## slug — summary`, or None when the text is not a knowledge base."""
    tops = [span for span in markdown.headings(text) if span.level <= 2]
    ends = [span.head for span in tops[1:]] + [len(text)]
    entries = [(span.name, text[span.start : end]) for span, end in zip(tops, ends) if span.level == 2]
    keyed = [(name, body, markdown.values(body, gsd_keys.KNOWLEDGE)[0]) for name, body in entries]
    titled = bool(tops) and tops[0].level == 1 and markdown.normalise(tops[0].name).endswith("knowledge_base")
    if not (titled or any("error_patterns" in found for _, _, found in keyed)):
        return None
    if re.search(r"(?m)^<{7} ", text):
        raise ValueError("it has unresolved merge conflicts")
    return FileContents(lessons=tuple(_lesson(*entry) for entry in keyed))


def _lesson(heading: str, body: str, found: dict[str, str]) -> tuple[str, Lesson]:
    slug, *summary = re.split(r"\s(?:[—–]|--?)\s", heading, maxsplit=1)
    files = markdown.listed_values(found.get("files_changed", ""))
    lesson = Lesson(
        title=summary[0] if summary else heading,
        symptom=found.get("error_patterns", ""),
        root_cause=CodeLocation(files[0].split()[0].strip("`") if files and files[0].strip() else ""),
        cause=found.get("root_cause", ""),
        fix=found.get("fix", ""),
        verification="Imported from GSD; not checked by Inquest.",
        files_changed=files,
        date=found.get("date", ""),
        body=f"# {heading}\n\n{body.strip().removesuffix('---')}",
    )
    return f"{slugify(slug) or 'lesson'}-{digest(heading + body.strip().removesuffix('---'))[:6]}", lesson
