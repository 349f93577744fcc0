"""The lessons' folder. Its files are the truth, whoever wrote or edited them."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from inquest.lessons.lesson import Lesson, parse, render
from inquest.system.errors import BadInput
from inquest.system.files import read_text, write_atomic
from inquest.system.folders import STORE

SIZE_LIMIT = 512 * 1024


@dataclass(frozen=True)
class Shelved:
    id: str
    path: Path
    lesson: Lesson


def folder(root: Path) -> Path:
    return root / STORE / "lessons"


def listing(root: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder(root)) as entries:
            return [one for one in entries if one.name[-3:].lower() == ".md" and one.name[0] != "."]
    except OSError:
        return []


def read(path: Path) -> Shelved:
    try:
        return Shelved(path.stem, path, parse(read_text(path, SIZE_LIMIT)))
    except (ValueError, BadInput) as error:
        message = f"The lesson {path} was skipped: {str(error).rstrip('.')}."
        raise BadInput("malformed_lesson", message, "Mend the file, or delete it.") from error


def read_all(root: Path) -> tuple[list[Shelved], list[str]]:
    """The lessons by name, and a sentence for each file that isn't one."""
    lessons, problems = [], []
    for path in sorted(Path(entry.path) for entry in listing(root)):
        try:
            lessons.append(read(path))
        except BadInput as error:
            problems.append(error.message)
    return lessons, problems


def write(root: Path, lesson_id: str, lesson: Lesson) -> Path:
    path = folder(root) / f"{lesson_id}.md"
    write_atomic(path, render(lesson), sync=True)
    return path
