"""What `start` and `repro` add to their replies: a diagnosis, similar past lessons, and a hint."""

from __future__ import annotations

import re
from dataclasses import dataclass

from inquest.case import events
from inquest.instruments.diagnose import diagnose, summary
from inquest.lessons.recall import RelatedLesson, recall
from inquest.lessons.similarity import Query
from inquest.system.files import read_or_empty, write_atomic
from inquest.system.text import fenced, one_line
from inquest.workflow.cases import OpenCase

_HINTS = (
    (
        r"(?:pass|work)\w* (?:\w+ ){0,5}(?:alone|by itself|in isolation|on its own)"
        r"|order.dependen|単体[でだ]|单独",
        "If it fails only after other tests, `inquest bisect --order TEST -- TEST_CMD` names them.",
    ),
    (
        r"(?:which|what|the) commit|last.good|worked (?:at|in|on) (?:v?\d|commit|tag)|どのコミット|哪个提交",
        "Given a commit that worked, `inquest bisect --good REV -- CMD` finds the one that broke it.",
    ),
    (
        r"flak[ye]|intermittent|not every time|race condition|(?:one|\d+) (?:runs? |times? )?in \d"
        r"|たまに|偶尔",
        "If it comes and goes, give `repro` the flag `--runs 20`, and suspect concurrency.",
    ),
    (
        r"\bh[au]ngs?\b|\bhanging|deadlock|freezes|freezing|\bstuck|never (?:end|finish|return|exit|complete)"
        r"|固ま|卡死|死锁",
        "If it hangs, `inquest repro --hang --timeout 10 -- CMD` shows where each thread and task waits.",
    ),
    (
        r"\bOOM(?:\b|kill)|out of memory|MemoryError"
        r"|\b(?:memory|heap|RSS|RAM)\b.{0,60}(?:leak|grow|climb|ris[ei]|creep|up\b|[GM]i?B)"
        r"|(?:leak|eat|us(?:e|ing))s?\w* .{0,30}\b(?:memory|RAM)\b|メモリリーク|内存泄",
        "If memory is the bug, `inquest repro --memory -- CMD` shows what grows. CMD only repeats the work.",
    ),
    (
        r"\bslow|sluggish|takes? (?:\w+ ){0,3}(?:forever|ages|long|minutes|hours)|quadratic|100% CPU"
        r"|遅い|很慢|太慢",
        "If time is the bug, `inquest repro --slow -- CMD` shows where it goes. CMD only does the work.",
    ),
)


@dataclass(frozen=True)
class Suggestions:
    """The text for the reply, empty when there is nothing to say, and the lessons that it names."""

    text: str
    lessons: list[RelatedLesson]


def gather(open_case: OpenCase, output: str, signature: str = "") -> Suggestions:
    """Read the error in `output` and record what it says. Problems go to the case's warnings.

    The text describes a lesson once in a case.
    """
    started = open_case.case.started
    diagnosis = diagnose(output, open_case.root)
    files: tuple[str, ...] = ()
    if diagnosis:
        origin = diagnosis.origin
        error = one_line(": ".join(filter(None, (diagnosis.error.type, diagnosis.error.message))), 300)
        place = (origin.file, origin.line or 0) if origin else ("", 0)
        open_case.record(events.Diagnosed(error, diagnosis.category.value, diagnosis.specialist_hint, *place))
        signature, files = error, place[:1] if origin else ()
    told = f"{started.title}\n{started.symptom[:1000]}\n{started.actual[:500]}"
    lessons, problems = recall(
        open_case.root, Query(told if diagnosis else f"{told}\n{started.errors}", signature, files)
    )
    open_case.warnings += problems[:3]
    read = fenced("From the error's text", summary(diagnosis)) if diagnosis else ""
    return Suggestions("\n".join(filter(None, (read, describe(_not_yet_shown(open_case, lessons))))), lessons)


def _not_yet_shown(open_case: OpenCase, lessons: list[RelatedLesson]) -> list[RelatedLesson]:
    note = open_case.layout.folder / "lessons-shown"
    shown = read_or_empty(note).splitlines()
    if fresh := [one for one in lessons if one.id not in shown]:
        write_atomic(note, "\n".join([*shown, *(one.id for one in fresh)]))
    return fresh


def describe(lessons: list[RelatedLesson]) -> str:
    if not lessons:
        return ""
    return fenced("Past lessons, as leads to test", "\n".join(map(_described, lessons)), 4000)


def _described(lesson: RelatedLesson) -> str:
    place = f"{lesson.root_cause.file}:{lesson.root_cause.line}" if lesson.root_cause.file else ""
    assurance = ", ".join(["proved" if lesson.proved else "not proved", *lesson.caveats])
    facts = {
        "cause": " ".join(filter(None, (place, lesson.cause))),
        "its code": lesson.drift,
        "fix": lesson.fix,
        "ruled out": "; ".join(one_line(text, 100) for text in lesson.ruled_out),
    }
    lines = [f"  {name}: {one_line(text, 300)}" for name, text in facts.items() if text]
    return "\n".join([f"{lesson.id} ({assurance}): {one_line(lesson.title, 100)}", *lines])


def hint_for(symptom: str) -> str:
    """A sentence on the instrument that the symptom's words call for. Most symptoms call for none."""
    return next((hint for words, hint in _HINTS if re.search(words, symptom[:2000], re.IGNORECASE)), "")
