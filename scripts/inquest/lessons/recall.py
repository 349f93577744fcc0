"""Finding the lessons that are related to a symptom, and whether their code has changed since."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from inquest.lessons import index, store
from inquest.lessons.lesson import CodeLocation, Lesson
from inquest.lessons.similarity import Query, similarity
from inquest.lessons.store import StoredLesson
from inquest.system import git
from inquest.system.errors import BadInput
from inquest.system.files import read_text
from inquest.system.records import with_masked_paths
from inquest.system.redaction import mask

# Beside a much better lesson, a weak one is a distraction.
_SHARE_OF_BEST = 0.5
_CANDIDATES = 40


@dataclass(frozen=True)
class RelatedLesson:
    """A lesson as replies show it.

    `drift` says how the lesson's code has moved or gone, and is empty when it hasn't.
    """

    id: str
    title: str
    path: Path
    root_cause: CodeLocation
    proved: bool
    cause: str
    fix: str
    ruled_out: tuple[str, ...]
    caveats: tuple[str, ...]
    drift: str


def recall(root: Path, query: Query, most: int = 3) -> tuple[list[RelatedLesson], list[str]]:
    """The related lessons, best first, and a sentence for each file that was skipped."""
    found = index.candidates(root, query.keys, max(most, _CANDIDATES))
    scores = ((similarity(query, one, found.rarity), one.id) for one in found.profiles)
    ranked = sorted((-score, name) for score, name in scores if score)[:most]
    names = [name for score, name in ranked if score <= _SHARE_OF_BEST * ranked[0][0]]
    return [summarise(root, store.read(store.path_of(root, name))) for name in names], found.problems


def summarise(root: Path, stored: StoredLesson, *, follow: bool = True) -> RelatedLesson:
    """The lesson as replies show it. Without `follow`, a file that is gone isn't searched for."""
    lesson = stored.lesson
    return RelatedLesson(
        stored.id,
        lesson.title,
        stored.path,
        with_masked_paths(lesson.root_cause),
        lesson.proved,
        lesson.cause,
        lesson.fix,
        lesson.ruled_out or (() if lesson.debug_id else lesson.counter_evidence),
        lesson.caveats,
        mask(_drift(root, lesson, follow)),
    )


def source_lines(root: Path, file: str) -> list[str] | None:
    """A project file's lines, stripped. None when it is missing, or lies outside the project."""
    try:
        path = (root / file).resolve()
        if path.is_relative_to(root) and path.is_file():
            return [line.strip() for line in read_text(path).split("\n")]
    except (BadInput, ValueError, OSError):
        pass
    return None


def _drift(root: Path, lesson: Lesson, follow: bool) -> str:
    file, line = lesson.root_cause.file, lesson.root_cause.line
    lines = source_lines(root, file)
    if not file or (lines is not None and not lesson.anchor):
        return ""
    if lines is not None and lesson.anchor in lines:
        return (
            ""
            if lines[line - 1 : line] == [lesson.anchor]
            else f"moved to {file}:{lines.index(lesson.anchor) + 1}"
        )
    if follow and len(lesson.anchor) >= 12 and lesson.anchor.isprintable():
        places = (
            git.ask(
                root,
                "grep",
                "--untracked",
                "-IlF",
                "-e",
                lesson.anchor,
                "--",
                ":(exclude,glob)**/.inquest/**",
            )
            or ""
        )
        if len(places.splitlines()) == 1:
            return f"moved to {places}"
    return f"{file} is gone" if lines is None else f"that line is gone from {file}"
