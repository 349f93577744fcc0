"""A diagnosis as text."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from inquest.execution.roles import Role, role_of
from inquest.instruments.diagnose.model import Category, Cause, Diagnosis, Place
from inquest.system.text import clip, counted, one_line

_FRAME_LINES = 12


def summary(diagnosis: Diagnosis) -> str:
    """The diagnosis in at most six lines."""
    origin = diagnosis.origin
    lines = [f"Error: {diagnosis.error}"]
    if origin:
        lines.append(f"Origin: {origin}{_basis(diagnosis)}")
        lines += [f"    {row.text.strip()}" for row in diagnosis.source if row.line == origin.line]
    lines += [_cause_line(cause) for cause in diagnosis.causes[-1:]]
    # A new test is always the last thing changed, which says nothing of the bug.
    if origin and diagnosis.last_change and role_of(origin.file) is Role.SOURCE:
        lines.append(f"Last change: {diagnosis.last_change}")
    lines += _class_line(diagnosis)
    return "\n".join(clip(line, 200) for line in lines)


def report(diagnosis: Diagnosis) -> str:
    causes = diagnosis.causes if len(diagnosis.causes) <= 4 else (*diagnosis.causes[:3], diagnosis.causes[-1])
    lines = [
        f"Error ({diagnosis.language}): {diagnosis.error}",
        *_class_line(diagnosis),
        *_origin(diagnosis),
        *map(_cause_line, causes),
        *_frames(diagnosis.frames),
        *(f"Also in the text: {one_line(other, 120)}" for other in diagnosis.other_errors[:3]),
    ]
    return "\n".join(clip(line, 280) for line in lines)


def _class_line(diagnosis: Diagnosis) -> list[str]:
    """Nothing for `logic`, which is what is left when the error points nowhere."""
    is_telling = diagnosis.category is not Category.LOGIC
    return [f"Class: {diagnosis.category.value} ({diagnosis.category_reason})"] if is_telling else []


def _basis(diagnosis: Diagnosis) -> str:
    return " (the first place in the project that the text names)" if diagnosis.origin_is_mention else ""


def _cause_line(cause: Cause) -> str:
    return f"Cause: {one_line(str(cause), 120)}" + (f" ({cause.origin})" if cause.origin else "")


def _origin(diagnosis: Diagnosis) -> list[str]:
    origin = diagnosis.origin
    if origin is None:
        return ["Origin: none, since no frame is in the project's own code."]
    if not origin.found:
        return [f"Origin: {origin} (judged by its path: no such file is in this project)"]
    lines = [f"Origin: {origin}{_basis(diagnosis)}"]
    lines += [
        f"{'>' if row.line == origin.line else ' '} {row.line:>4} {row.text}" for row in diagnosis.source
    ]
    if origin.line and not diagnosis.source:
        lines.append("That line can't be shown. The trace may be from another version of the file.")
    if diagnosis.last_change:
        lines.append(f"Last change: {diagnosis.last_change}")
    return lines


def _frames(frames: Sequence[Place]) -> list[str]:
    """The project's frames one by one, with repeats and runs of library frames folded."""
    lines = []
    for place, group in groupby(frames, key=lambda frame: frame if frame.in_project else None):
        run = list(group)
        if place:
            lines.append(f"  {place}" + (f" ({len(run)} times)" if len(run) > 1 else ""))
        else:
            lines.append(f"  [{counted(len(run), 'outside frame')}, from {run[0]}]")
    if len(lines) > _FRAME_LINES:
        lines[_FRAME_LINES - 1 :] = ["  … (--json lists them all)"]
    return ["Frames, innermost first:", *lines] if len(frames) > 1 else []
